"""Checks for logistic regression."""

import numpy as np

from autograde.checking import Checks, Reject

lab = Checks()


def labelled(N, D):
    def draw(rng):
        X = np.column_stack([np.ones(N), rng.normal(size=(N, D - 1))])
        y = rng.permutation(np.arange(N) % 2)
        return {"X": X, "y": y, "w": rng.normal(scale=0.7, size=D)}

    return draw


def huge_scores(rng):
    """Scores of 800 to 1200 in size, on the right and the wrong side for each label."""
    case = labelled(5, 3)(rng)
    w = case["w"]
    if abs(w[2]) < 0.3:
        raise Reject
    scores = rng.uniform(800, 1200, 5) * [1, -1, 1, -1, 0]
    case["X"][:, 2] += (scores - case["X"] @ w) / w[2]
    return case | {"y": np.array([1, 1, 0, 0, 1])}


def with_setting(draw, name, low, high):
    return lambda rng: draw(rng) | {name: rng.uniform(low, high)}


SHAPES = {"tall matrix": labelled(7, 3), "wide matrix": labelled(4, 6)}
HARD = {"scores of ±1000": huge_scores, "one sample": labelled(1, 3)}


def probabilities(X, w):
    return lab.reference.sigmoid(X @ w)


# ---------------------------------------------------------------------------------------------

sigmoid = lab.exercise(
    "sigmoid",
    main={
        "a vector": lambda rng: {"z": rng.uniform(0.2, 4, 4) * [1, -1, -1, 1]},
        "a matrix": lambda rng: {"z": rng.normal(scale=3, size=(2, 3))},
    },
    edge={"scores of ±1000": lambda rng: {"z": rng.uniform(900, 1100) * np.array([-1, 0, 1])}},
    hints=[
        "Try both forms in your head at z = 1000 and z = −1000, where the exponential becomes "
        "`inf` or 0. One of them ends in `inf / inf`.",
        r"$1 / (1 + e^{-z})$ has the right limit at both ends. To avoid the warning too, use "
        r"$\sigma(z) = \exp(-\log(1 + e^{-z}))$.",
        "`np.exp` works entry by entry, and `np.logaddexp(0, t)` is a safe $\\log(1 + e^t)$.",
    ],
    explanation="""
        `1 / (1 + np.exp(-z))` passes: at z = −1000 it warns of an overflow, but 1 / ∞ is the
        right answer. The version above finds the logarithm of the sigmoid first. That is never
        positive, so its exponential cannot overflow.
    """,
)


@sigmoid.mistake("This is σ(−z): it falls as the score rises. Check the sign in the exponent.")
def mirrored(z):
    return 1 / (1 + np.exp(z))


@sigmoid.mistake("""eᶻ / (1 + eᶻ) is right on paper, but at z = 1000 it is ∞ / ∞, which is NaN.
    Use the form with one exponential.""")
def infinity_over_infinity(z):
    return np.exp(z) / (1 + np.exp(z))


@sigmoid.mistake("Python reads `1 / 1 + a` as `1 + a`. Put the denominator in brackets.")
def without_brackets(z):
    return 1 / 1 + np.exp(-z)


@sigmoid.also_right
def textbook(z):
    return 1 / (1 + np.exp(-z))


@sigmoid.also_right
def by_tanh(z):
    return (1 + np.tanh(z / 2)) / 2


# ---------------------------------------------------------------------------------------------

logistic_loss = lab.exercise(
    "logistic_loss",
    main=SHAPES,
    edge=HARD,
    hints=[
        "Work with the scores alone. You do not need `sigmoid` here.",
        r"With $z = Xw$, average $\log(e^0 + e^{z_n}) - y_n z_n$.",
        "`np.logaddexp(0, z)` is the first term for all samples at once; finish with `np.mean`.",
    ],
    explanation="""
        `logaddexp` takes the larger exponent out first, log(1 + eᶻ) = max(0, z) + log(1 + e^−|z|),
        so its exponential is at most 1. No probability is ever formed, so none can round to 0
        or 1. Clipping probabilities would hide the infinity, but it would also cap the cost of
        a confident error, which is the very thing that this loss is meant to measure.
    """,
)


@logistic_loss.mistake("""You sum over the samples, which is right under another convention. Our
    losses are means: divide by N.""")
def summed(X, y, w):
    return np.sum(np.logaddexp(0, X @ w) - y * (X @ w))


@logistic_loss.mistake("""You take logarithms of probabilities. At large scores those round to 0
    or 1, and log 0 spoils the mean. Use the form of the loss that has only scores in it.""")
def through_probabilities(X, y, w):
    p = probabilities(X, w)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


@logistic_loss.mistake("""The formula is right, but eᶻ overflows at z = 1000 before the logarithm
    can bring it back. `np.logaddexp` does both in one safe step.""")
def overflows(X, y, w):
    return np.mean(np.log(1 + np.exp(X @ w)) - y * (X @ w))


@logistic_loss.mistake("""log(1 + exp(−yz)) is right under another convention, with labels −1
    and 1. Ours are 0 and 1.""")
def signed_labels(X, y, w):
    return np.mean(np.logaddexp(0, -y * (X @ w)))


@logistic_loss.also_right
def by_margins(X, y, w):
    margins = (2 * y - 1) * (X @ w)
    return np.mean(np.maximum(-margins, 0) + np.log1p(np.exp(-np.abs(margins))))


# ---------------------------------------------------------------------------------------------

logistic_gradient = lab.exercise(
    "logistic_gradient",
    main=SHAPES,
    edge=HARD,
    hints=[
        "Find the N errors $p_n - y_n$ first. The gradient is the mean of the rows of `X`, each "
        "weighted by its error.",
        r"$\nabla L(w) = \frac1N X^\top (\sigma(Xw) - y)$.",
        "`X.T @ errors` adds up the weighted rows and has shape `(D,)`.",
    ],
    explanation="""
        Apart from the sigmoid, this is the gradient of the squared loss. Each error lies
        between −1 and 1, so the gradient stays finite however large the scores become.
    """,
)


@logistic_gradient.mistake("""With y − p you get the gradient of the log-likelihood, which we
    would climb. The loss is its negative: use p − y.""")
def of_the_likelihood(X, y, w):
    return X.T @ (y - probabilities(X, w)) / len(y)


@logistic_gradient.mistake("""This is the gradient of the summed loss, right under another
    convention. Ours is a mean: divide by N.""")
def of_the_sum(X, y, w):
    return X.T @ (probabilities(X, w) - y)


@logistic_gradient.mistake("""You compare the labels with the scores, as in linear regression.
    Pass the scores through `sigmoid` first.""")
def without_sigmoid(X, y, w):
    return X.T @ (X @ w - y) / len(y)


@logistic_gradient.also_right
def row_by_row(X, y, w):
    return np.mean([(1 / (1 + np.exp(-x @ w)) - label) * x for x, label in zip(X, y)], axis=0)


# ---------------------------------------------------------------------------------------------

gradient_step = lab.exercise(
    "gradient_step",
    main={name: with_setting(draw, "step_size", 0.1, 0.4) for name, draw in SHAPES.items()},
    hints=[
        "The gradient points uphill, and you want to go a little way down.",
        r"$w - \gamma \nabla L(w)$, where $\gamma$ is `step_size`.",
        "Call `logistic_gradient`, and return a new array: `w -= ...` would change the caller's.",
    ],
    explanation="""
        Returning a new array lets the caller keep every iterate, as the race further down
        does. With `w -= ...`, a list of iterates would hold the same array many times.
    """,
)


@gradient_step.mistake("You add the gradient, which raises the loss. Subtract it.")
def climbs(X, y, w, step_size):
    return w + step_size * lab.reference.logistic_gradient(X, y, w)


@gradient_step.mistake("You return the move alone. Return where it leads: the new weights.")
def only_the_move(X, y, w, step_size):
    return -step_size * lab.reference.logistic_gradient(X, y, w)


@gradient_step.also_right
def written_out(X, y, w, step_size):
    return w + step_size * (y - probabilities(X, w)) @ X / len(y)


# ---------------------------------------------------------------------------------------------

logistic_hessian = lab.exercise(
    "logistic_hessian",
    main=SHAPES,
    edge=HARD,
    hints=[
        r"$X^\top X$ is the sum of the $x_n x_n^\top$. You need that sum with a weight on each "
        "sample.",
        r"$H = \frac1N X^\top S X$, where $S$ is diagonal with $S_{nn} = p_n(1 - p_n)$.",
        "With the weights in `s` of shape `(N,)`, `s[:, None] * X` scales each row. It equals "
        "$SX$ without building $S$.",
    ],
    explanation="""
        `X.T` is `(D, N)`, so broadcasting multiplies its column n by the weight of sample n.
        That is XᵀS in ND operations, where `np.diag` would first write out N² numbers, nearly
        all of them zero.
    """,
)


@logistic_hessian.mistake("""This is the Hessian of the summed loss, right under another
    convention. Ours is a mean: divide by N.""")
def hessian_of_the_sum(X, y, w):
    return len(y) * lab.reference.logistic_hessian(X, y, w)


@logistic_hessian.mistake("You weight each sample by p. The slope of the sigmoid is p(1 − p).")
def weighted_by_p(X, y, w):
    return (X.T * probabilities(X, w)) @ X / len(y)


@logistic_hessian.mistake("""The weight p(1 − p) enters twice, because you scale both copies of
    X. Scale only one of them.""")
def weighted_twice(X, y, w):
    p = probabilities(X, w)
    scaled = X.T * (p * (1 - p))
    return scaled @ scaled.T / len(y)


@logistic_hessian.also_right
def outer_products(X, y, w):
    return sum(p * (1 - p) * np.outer(x, x) for x, p in zip(X, probabilities(X, w))) / len(y)


# ---------------------------------------------------------------------------------------------

PENALISED = {name: with_setting(draw, "lam", 0.1, 0.4) for name, draw in SHAPES.items()}
NO_PENALTY = {"λ = 0": lambda rng: labelled(9, 2)(rng) | {"lam": 0.0}}

penalised_logistic = lab.exercise(
    "penalised_logistic",
    main=PENALISED,
    edge=NO_PENALTY,
    hints=[
        r"Derivatives of a sum add. Write the penalty as $\frac\lambda2 \sum_d w_d^2$ and "
        "differentiate it by one weight, then by a second.",
        r"The penalty adds $\frac\lambda2 w^\top w$ to the loss, $\lambda w$ to the gradient "
        r"and $\lambda I$ to the Hessian.",
        "`w @ w` is the squared norm, and `np.eye(len(w))` is the identity matrix.",
    ],
    explanation="""
        The penalty treats each weight separately, so its mixed second derivatives are zero and
        only the diagonal of the Hessian changes. Adding λI lifts every eigenvalue by λ: for
        λ > 0 the Hessian is always invertible and the minimum is unique.
    """,
)


@penalised_logistic.mistake("""Your penalty is λ‖w‖², which is right under another convention.
    Ours is (λ/2)‖w‖², so no 2 is left in the derivatives.""")
def penalty_without_half(X, y, w, lam):
    return lab.reference.penalised_logistic(X, y, w, 2 * lam)


@penalised_logistic.mistake("""You add λ to every entry of the Hessian. It belongs on the
    diagonal only: add λ times the identity matrix.""")
def lambda_everywhere(X, y, w, lam):
    loss, gradient, _ = lab.reference.penalised_logistic(X, y, w, lam)
    return loss, gradient, lab.reference.logistic_hessian(X, y, w) + lam


@penalised_logistic.mistake("""You leave the intercept unpenalised, which is right under another
    convention. Here the penalty covers all of w.""")
def free_intercept(X, y, w, lam):
    loss, gradient, hessian = lab.reference.penalised_logistic(X, y, w, 0)
    mask = np.arange(len(w)) > 0
    return loss + lam / 2 * mask @ w**2, gradient + lam * mask * w, hessian + lam * np.diag(mask)


@penalised_logistic.also_right
def on_the_diagonal(X, y, w, lam):
    hessian = outer_products(X, y, w)
    hessian[np.diag_indices(len(w))] += lam
    return [by_margins(X, y, w) + lam * np.sum(w**2) / 2, row_by_row(X, y, w) + lam * w, hessian]


# ---------------------------------------------------------------------------------------------

newton_step = lab.exercise(
    "newton_step",
    main=PENALISED,
    edge=NO_PENALTY,
    hints=[
        "The previous exercise gives you both things that the bowl is made of.",
        r"Solve $Hd = -g$ and return $w + d$, which is $w - H^{-1} g$.",
        "`np.linalg.solve(A, b)` gives $A^{-1} b$ without forming the inverse.",
    ],
    explanation="""
        The Hessian takes the place of the step size, with a different one for each direction:
        short where the loss curves sharply and long where it is flat. `solve` is faster and
        more accurate than `inv`. Far from the minimum the bowl can be a poor guide and a full
        step can overshoot, so library solvers shorten the step until the loss falls.
    """,
)


@newton_step.mistake("Your step ignores `lam`. Use the gradient and Hessian of the penalised loss.")
def unpenalised(X, y, w, lam):
    return lab.reference.newton_step(X, y, w, 0)


@newton_step.mistake("""The penalty is in your gradient but not in your Hessian. Both must
    describe the same bowl: the Hessian gains λI.""")
def unpenalised_hessian(X, y, w, lam):
    gradient = lab.reference.penalised_logistic(X, y, w, lam)[1]
    return w - np.linalg.solve(lab.reference.logistic_hessian(X, y, w), gradient)


@newton_step.mistake("""You multiply the gradient by the Hessian. Newton's method divides by the
    curvature: solve H d = −g.""")
def multiplies(X, y, w, lam):
    _, gradient, hessian = lab.reference.penalised_logistic(X, y, w, lam)
    return w - hessian @ gradient


@newton_step.mistake("You step away from the bottom of the bowl: the move is −H⁻¹g, with a minus.")
def away(X, y, w, lam):
    return 2 * w - lab.reference.newton_step(X, y, w, lam)


@newton_step.also_right
def with_the_inverse(X, y, w, lam):
    _, gradient, hessian = on_the_diagonal(X, y, w, lam)
    return w - np.linalg.inv(hessian) @ gradient
