"""Checks for support vector machines."""

import numpy as np

from autograde.checking import Checks, Property, Reject

lab = Checks()
SIGNS = "dividing by a label of ±1 is the same as multiplying by it"


def labelled(rng, N, D):
    X = np.column_stack([np.ones(N), rng.normal(size=(N, D - 1))])
    return {"X": X, "y": rng.permutation(np.resize([1, -1], N))}


def with_margins(margins, D):
    """Samples whose margins are near the given ones, in a random order."""

    def draw(rng):
        case = labelled(rng, len(margins), D)
        w = rng.uniform(0.5, 1.5, D) * rng.choice([-1, 1], D)
        wanted = rng.permutation(margins) + rng.uniform(-0.03, 0.03, len(margins))
        case["X"][:, -1] += (wanted * case["y"] - case["X"] @ w) / w[-1]
        return case | {"w": w}

    return draw


def penalised(draw):
    return lambda rng: draw(rng) | {"lam": rng.uniform(0.1, 0.4)}


def margins_of(X, y, w):
    return y * (X @ w)


def weights_of(X, y, alpha, lam):
    return (alpha * y) @ X / (lam * len(y))


SHAPES = {
    "tall matrix": with_margins([-1.6, -0.4, 0.3, 0.7, 1.4, 1.8, 2.6], 3),
    "wide matrix": with_margins([-0.8, 0.4, 1.3, 2.4, 3], 6),
}

# ---------------------------------------------------------------------------------------------


def zero_scores(rng):
    # Whole numbers, so that the scores are exactly zero however they are computed.
    X = np.column_stack([np.ones(5), rng.permutation(5)[0] + np.array([0, 0, 1, 2, -1])])
    return {"X": X, "y": np.array([1, -1, 1, 1, 1]), "w": np.array([-X[0, 1], 1])}


linear_accuracy = lab.exercise(
    "linear_accuracy",
    main=SHAPES | {"many samples": lambda rng: labelled(rng, 61, 2) | {"w": rng.normal(size=2)}},
    edge={"scores of exactly 0": zero_scores},
    hints=[
        "You need no predictions. One number for each sample already says whether it is right.",
        r"Find the share of samples with $y_n x_n^\top w > 0$.",
        "A comparison gives an array of booleans, and `np.mean` of it is the share of `True`.",
    ],
    explanation="""
        The product with the label folds both classes into one test. The strict inequality
        matters at w = 0, where training starts: with `>=` that useless classifier would score
        100%.
    """,
)


@linear_accuracy.mistake("A margin of exactly 0 counts as right in your version. Use `>`.")
def zero_is_right(X, y, w):
    return np.mean(margins_of(X, y, w) >= 0)


@linear_accuracy.mistake("""You compare the labels with `True` and `False`, which is right under
    another convention, with labels 0 and 1. Here they are −1 and 1.""")
def zero_one_labels(X, y, w):
    return np.mean((X @ w > 0) == y)


@linear_accuracy.mistake("You return the number of right answers. Divide it by N.")
def counted(X, y, w):
    return np.sum(margins_of(X, y, w) > 0)


@linear_accuracy.also_right
def by_signs(X, y, w):
    return sum(np.sign(x @ w) == label for x, label in zip(X, y)) / len(y)


# ---------------------------------------------------------------------------------------------

surrogate_losses = lab.exercise(
    "surrogate_losses",
    main={
        "both sides": lambda rng: {"margins": np.array([-2, -1, 0, 1, 2]) + rng.random(5)},
        "all correct": lambda rng: {"margins": np.array([3, 0, 1, 2]) + rng.random(4)},
    },
    edge={"margins of ±1000": lambda rng: {"margins": rng.uniform(900, 1100, 2) * [-1, 1]}},
    hints=[
        "Each loss works entry by entry, and nothing is averaged. All three must be 1 at m = 0.",
        r"$\log_2 u = \ln u / \ln 2$. The other two are both functions of $1 - m$.",
        "`np.maximum(0, a)` compares each entry with 0, whereas `np.max` reduces an array.",
    ],
    explanation="""
        In natural logarithms the logistic loss is 0.69 at m = 0, so a narrow miss would cost
        less than the one error that it is. Dividing by ln 2 makes it an upper bound, and does
        not move its minimum.
    """,
)


@surrogate_losses.mistake("""Your logistic loss uses the natural logarithm, which is right under
    another convention. To bound the 0-1 loss it needs base 2: divide by `np.log(2)`.""")
def natural_logarithm(margins):
    square, logistic, hinge = lab.reference.surrogate_losses(margins)
    return square, logistic * np.log(2), hinge


@surrogate_losses.mistake("""Your hinge is max(0, −m), the perceptron's loss, which is content with
    any positive margin. The SVM asks for a margin of 1.""")
def perceptron(margins):
    return *lab.reference.surrogate_losses(margins)[:2], np.maximum(0, -margins)


@surrogate_losses.mistake("exp(−m) overflows at m = −1000. `np.logaddexp` avoids forming it.")
def overflows(margins):
    return (1 - margins) ** 2, np.log2(1 + np.exp(-margins)), np.maximum(0, 1 - margins)


@surrogate_losses.also_right
def in_base_two(margins):
    hinge = np.where(margins < 1, 1 - margins, 0)
    return [(margins - 1) ** 2, np.logaddexp2(0, -margins * np.log2(np.e)), hinge]


# ---------------------------------------------------------------------------------------------

svm_primal_objective = lab.exercise(
    "svm_primal_objective",
    main={name: penalised(draw) for name, draw in SHAPES.items()},
    edge={
        "no trespassers": penalised(with_margins([1.2, 2, 3, 4], 2)),
        "one sample": penalised(with_margins([-0.5], 3)),
    },
    hints=[
        "Find the N margins, turn each into a loss, average, and add the penalty once.",
        r"With $m = y \odot Xw$: the mean of $\max(0, 1 - m_n)$, plus $\frac\lambda2 w^\top w$.",
        "`y * (X @ w)` needs its brackets. `np.maximum` works entry by entry.",
    ],
    explanation="""
        The maximum is taken before the mean, so that an easy sample cannot pay off the debt of
        a hard one. At w = 0 every hinge is 1 and P = 1, so any run that ends above 1 has done
        harm. Libraries often minimise ‖w‖²/2 + C × the summed hinge, which is the same problem
        with C = 1 / (λN).
    """,
)


@svm_primal_objective.mistake("""You sum the hinge losses, which is right under another convention.
    Our losses are means: divide that sum by N.""")
def summed(X, y, w, lam):
    return np.sum(np.maximum(0, 1 - margins_of(X, y, w))) + lam / 2 * w @ w


@svm_primal_objective.mistake("""Your penalty is λ‖w‖², which is right under another convention.
    Ours is (λ/2)‖w‖².""")
def without_the_half(X, y, w, lam):
    return lab.reference.svm_primal_objective(X, y, w, 2 * lam)


@svm_primal_objective.mistake("""You leave the intercept unpenalised, which is right under another
    convention. Here the penalty covers all of w.""")
def free_intercept(X, y, w, lam):
    return lab.reference.svm_primal_objective(X, y, w, lam) - lam / 2 * w[0] ** 2


@svm_primal_objective.mistake("""Margins above 1 earn a negative loss in your version. Cut each
    1 − m off at 0 before you average.""")
def uncut(X, y, w, lam):
    return np.mean(1 - margins_of(X, y, w)) + lam / 2 * w @ w


@svm_primal_objective.also_right
def trespassers_only(X, y, w, lam):
    debts = [1 - label * x @ w for x, label in zip(X, y) if label * x @ w < 1]
    return sum(debts) / len(y) + lam * np.linalg.norm(w) ** 2 / 2


# ---------------------------------------------------------------------------------------------


def one_sample(margin, label, N, D):
    def draw(rng):
        case = penalised(with_margins([margin] * N, D))(rng)
        return case | {"n": int(rng.choice(np.flatnonzero(case["y"] == label)))}

    return draw


def at_the_corner(rng):
    X, w = rng.integers(1, 5, (4, 3)).astype(float), rng.integers(1, 4, 3).astype(float)
    X[:, 0] = 1
    w[0] = -1 - X[2, 1:] @ w[1:]
    return {"X": X, "y": np.array([1, 1, -1, -1]), "w": w, "lam": rng.uniform(0.1, 0.4), "n": 2}


stochastic_subgradient = lab.exercise(
    "stochastic_subgradient",
    main={
        "misclassified": one_sample(-1.5, 1, 5, 3),
        "right, but in the street": one_sample(0.8, -1, 4, 6),
        "clear of the street": one_sample(1.2, -1, 6, 2),
    },
    edge={"a margin of exactly 1": at_the_corner},
    compare=Property("is_subgradient"),
    equivalent={"return lam * w - trespasses / y[n] * X[n]": SIGNS},
    hints=[
        "There are two cases, by the margin of sample n. The penalty contributes in both.",
        r"$\lambda w - y_n x_n$ if $m_n < 1$, and $\lambda w$ otherwise.",
        "`X[n]` is the row, and `y[n] * (X[n] @ w)` is its margin. A plain `if` will do.",
    ],
    explanation="""
        A step against this vector shrinks w a little, and adds some of yₙxₙ if the sample
        trespasses. That is the perceptron with two changes: the shrinking, and an update that
        also fires for samples that are right by too little. There is no 1/N, because the mean
        over the choice of n supplies it.
    """,
)


@stochastic_subgradient.mistake("""You react only to misclassified samples, as the perceptron does.
    The hinge has a slope for every margin below 1.""")
def only_errors(X, y, w, lam, n):
    return lam * w - (margins_of(X, y, w)[n] < 0) * y[n] * X[n]


@stochastic_subgradient.mistake("""You return zero for a sample that is clear of the street. Its
    hinge is flat, but the penalty still has the gradient λw.""")
def forgets_the_penalty(X, y, w, lam, n):
    return (margins_of(X, y, w)[n] < 1) * (lam * w - y[n] * X[n])


@stochastic_subgradient.mistake("""You multiply the hinge's part by N, which is right under another
    convention, where the losses are summed. For a mean, one term needs no scaling.""")
def for_the_sum(X, y, w, lam, n):
    return lam * w - len(y) * (margins_of(X, y, w)[n] < 1) * y[n] * X[n]


@stochastic_subgradient.also_right
def halfway_at_the_corner(X, y, w, lam, n):
    return lam * w - np.heaviside(1 - y[n] * X[n] @ w, 0.5) * y[n] * X[n]


# ---------------------------------------------------------------------------------------------


def sweeps(N, D, S):
    def draw(rng):
        orders = np.array([rng.permutation(N) for _ in range(S)])
        return labelled(rng, N, D) | {"lam": rng.uniform(0.1, 0.4), "orders": orders}

    return draw


svm_sgd = lab.exercise(
    "svm_sgd",
    main={"four sweeps": sweeps(7, 3, 4), "wide matrix": sweeps(4, 6, 3)},
    edge={"one sweep": sweeps(5, 2, 1)},
    hints=[
        "Use two loops, over the rows of `orders` and over the entries of a row, and one counter "
        "that neither of them resets.",
        r"For each `n`: raise $t$ by one, then subtract the subgradient divided by $\lambda t$.",
        "Append `w` to a list after the inner loop. `w = w - ...` makes a new array each time; "
        "with `w -= ...` you must append `w.copy()`.",
    ],
    explanation="""
        This step size is known from the Pegasos algorithm. Multiply the update by t and it reads
        t·w ← (t − 1)·w + yₙxₙ/λ for a trespasser, without the last term otherwise. So after S
        sweeps w is Σ aₙyₙxₙ / (λN), where aₙ is the share of its visits on which sample n
        trespassed. You will meet this formula again in the dual.
    """,
)


def sgd_with(step_at, X, y, lam, orders):
    w, path = np.zeros(X.shape[1]), []
    for t, n in enumerate(orders.ravel(), 1):
        w = w - step_at(t) * lab.reference.stochastic_subgradient(X, y, w, lam, n)
        path.append(w)
    return np.array(path)[len(y) - 1 :: len(y)]


@svm_sgd.mistake("Your t starts again at 1 in every sweep, which wipes out w. Let it run on.")
def restarts(X, y, lam, orders):
    return sgd_with(lambda t: 1 / (lam * ((t - 1) % len(y) + 1)), X, y, lam, orders)


@svm_sgd.mistake("Python reads `1 / lam * t` as t / λ. Put the denominator in brackets.")
def growing_step(X, y, lam, orders):
    return sgd_with(lambda t: t / lam, X, y, lam, orders)


@svm_sgd.mistake("""Every row of your result is the final w. `w -= ...` changes the one array that
    your list holds many times: append a copy.""")
def one_array(X, y, lam, orders):
    return np.tile(lab.reference.svm_sgd(X, y, lam, orders)[-1], (len(orders), 1))


@svm_sgd.also_right
def by_counting_trespasses(X, y, lam, orders):
    total, path = np.zeros(X.shape[1]), []
    for t, n in enumerate(orders.ravel()):
        if t == 0 or y[n] * X[n] @ total < lam * t:
            total += y[n] * X[n]
        path.append(total / (lam * (t + 1)))
    return path[len(y) - 1 :: len(y)]


# ---------------------------------------------------------------------------------------------


def dual_point(N, D):
    return penalised(lambda rng: labelled(rng, N, D) | {"alpha": rng.uniform(0.05, 0.95, N)})


svm_dual_objective = lab.exercise(
    "svm_dual_objective",
    main={"tall matrix": dual_point(7, 3), "wide matrix": dual_point(4, 6)},
    edge={
        "one sample": dual_point(1, 3),
        "α at its bounds": lambda rng: dual_point(5, 2)(rng) | {"alpha": np.arange(5.0) % 2},
    },
    equivalent={"w = X.T @ (alpha / y) / (lam * len(y))": SIGNS},
    hints=[
        r"Build the weights $w(\alpha)$ first. The rest looks much like the primal.",
        r"$w = X^\top(\alpha \odot y) / (\lambda N)$, then $\text{mean}(\alpha) - "
        r"\frac\lambda2 w^\top w$.",
        "`alpha * y` is `(N,)`, and `X.T @` turns it into `(D,)`. Bracket the denominator.",
    ],
    explanation="""
        Going through w costs ND operations. Written out, ‖w‖² is a double sum over
        αₙαₘyₙyₘ xₙᵀxₘ / (λN)², which needs an N × N matrix but shows something remarkable: the
        dual sees the samples only through their dot products. The next lab is built on that.
    """,
)


@svm_dual_objective.mistake("""You compute Σα − ‖Xᵀ(α ⊙ y)‖² / 2λ, which is right under another
    convention, where the hinge losses are summed. For the mean, average α and divide w by λN.""")
def dual_of_the_sum(X, y, alpha, lam):
    return alpha.sum() - np.sum(((alpha * y) @ X) ** 2) / (2 * lam)


@svm_dual_objective.mistake(
    "You add the ‖w‖² term, as in the primal. In the dual it is subtracted."
)
def added(X, y, alpha, lam):
    return 2 * alpha.mean() - lab.reference.svm_dual_objective(X, y, alpha, lam)


@svm_dual_objective.mistake("The labels are missing from your w. Each row enters with αₙyₙ.")
def without_labels(X, y, alpha, lam):
    return lab.reference.svm_dual_objective(X, np.abs(y), alpha, lam)


@svm_dual_objective.also_right
def by_dot_products(X, y, alpha, lam):
    quadratic = alpha @ (np.outer(y, y) * (X @ X.T)) @ alpha
    return alpha.sum() / len(y) - quadratic / (2 * lam * len(y) ** 2)


# ---------------------------------------------------------------------------------------------


def move(X, y, w, lam, n):
    return lam * len(y) * (1 - y[n] * X[n] @ w) / np.sum(X[n] ** 2)


def top_between(low, high, label, N, D):
    def draw(rng):
        for _ in range(50):
            case = dual_point(N, D)(rng)
            X, y, lam, w = case["X"], case["y"], case["lam"], weights_of(**case)
            for n in np.flatnonzero(y == label):
                if low < case["alpha"][n] + move(X, y, w, lam, n) < high:
                    return case | {"w": w, "n": int(n)}
        raise Reject

    return draw


coordinate_update = lab.exercise(
    "coordinate_update",
    main={
        "top inside the range": top_between(0.1, 0.9, -1, 7, 3),
        "wide matrix": top_between(0.1, 0.9, 1, 4, 6),
        "top above 1": top_between(1.1, 9, 1, 6, 2),
        "top below 0": top_between(-9, -0.05, -1, 8, 3),
    },
    hints=[
        r"Set the derivative of the gain in $\delta$ to zero. Then remember that the limits apply "
        r"to $\alpha_n + \delta$, not to $\delta$.",
        r"$\delta = \lambda N (1 - y_n x_n^\top w) / \lVert x_n\rVert^2$.",
        "`X[n] @ X[n]` is the squared length. Limit the result with `min` and `max`, or `np.clip`.",
    ],
    explanation="""
        A trespasser has 1 − m > 0 and gains influence; a sample clear of the street loses it.
        Unless it is clipped, the update moves w just far enough to put sample n exactly on the
        kerb. For one number, Python's `min` and `max` are several times faster than `np.clip`.
    """,
)


@coordinate_update.mistake("""You return the top of the parabola even when it lies outside [0, 1].
    There the dual is no lower bound: clip the result.""")
def unclipped(X, y, alpha, w, lam, n):
    return alpha[n] + move(X, y, w, lam, n)


@coordinate_update.mistake("You clip δ and return it. The new value is αₙ + δ, clipped.")
def only_delta(X, y, alpha, w, lam, n):
    return np.clip(move(X, y, w, lam, n), 0, 1)


@coordinate_update.mistake("""Your δ has λ where ours has λN. That is right under another
    convention, where the hinge losses are summed.""")
def without_n(X, y, alpha, w, lam, n):
    return np.clip(alpha[n] + move(X, y, w, lam, n) / len(y), 0, 1)


@coordinate_update.mistake("You divide by the length of the row. The parabola has its square.")
def unsquared(X, y, alpha, w, lam, n):
    return np.clip(alpha[n] + move(X, y, w, lam, n) * np.linalg.norm(X[n]), 0, 1)


@coordinate_update.also_right
def from_the_others(X, y, alpha, w, lam, n):
    others = np.arange(len(y)) != n
    pull = y[n] * (alpha * y)[others] @ X[others] @ X[n]
    return np.clip((lam * len(y) - pull) / (X[n] @ X[n]), 0, 1)


# ---------------------------------------------------------------------------------------------


def ascent_with(X, y, lam, orders, tol, fault=None):
    w, alpha, gaps = np.zeros(X.shape[1]), np.zeros(len(y)), []
    for order in orders:
        for n in order:
            alpha[n] = np.clip(alpha[n] + move(X, y, w, lam, n), 0, 1)
            if fault == "adds again":
                w = w + alpha[n] * y[n] * X[n] / (lam * len(y))
            elif fault != "stale" or n == order[-1]:
                w = weights_of(X, y, alpha, lam)
        gaps.append(trespassers_only(X, y, w, lam) - by_dot_products(X, y, alpha, lam))
        if gaps[-1] < tol:
            break
    return w, alpha, gaps


def stops_after(count, N, D, S):
    """A run whose gap first falls below tol in sweep `count`, which may lie beyond the last."""

    def draw(rng):
        for _ in range(50):
            case = sweeps(N, D, S)(rng)
            gaps = np.array(ascent_with(**case, tol=-1)[2])
            above = gaps[: count - 1].min(initial=1)
            below = gaps[count - 1] if count <= S else 0
            if above > 1e-3 and below < above / 2:
                return case | {"tol": (above + below) / 2}
        raise Reject

    return draw


coordinate_ascent = lab.exercise(
    "coordinate_ascent",
    main={"stops on the gap": stops_after(4, 7, 3, 6), "runs out": stops_after(4, 5, 6, 3)},
    edge={"one sweep is enough": stops_after(1, 6, 2, 3)},
    equivalent={"w += (best - alpha[n]) / y[n] / (lam * N) * X[n]": SIGNS},
    hints=[
        r"The loops are those of SGD. After every update, `w` must again equal $w(\alpha)$, so "
        r"you need the old $\alpha_n$ as well as the new one.",
        r"With $\delta$ = new − old, add $\delta\, y_n x_n / (\lambda N)$ to $w$. The gap is your "
        "primal at `w` minus your dual at `alpha`.",
        "Correct `w` before you overwrite `alpha[n]`. After the inner loop, append the gap, and "
        "only then test it and `break`.",
    ],
    explanation="""
        Correcting w costs D operations, where rebuilding it from α would cost ND. The gap costs
        ND too, which is why it is measured once a sweep and not once a step. The δ in the
        correction is the change that was really made, after clipping; with any other, w and α
        drift apart.
    """,
)


@coordinate_ascent.mistake("""You bring w up to date only after a sweep, so its updates all see old
    margins and overshoot together. Correct w after every coordinate.""")
def stale_weights(X, y, lam, orders, tol):
    return ascent_with(X, y, lam, orders, tol, fault="stale")


@coordinate_ascent.mistake("""You correct w with the new αₙ, but w already holds the old one. Use
    the difference between them.""")
def adds_it_again(X, y, lam, orders, tol):
    return ascent_with(X, y, lam, orders, tol, fault="adds again")


@coordinate_ascent.mistake("You make every sweep in `orders`. Stop once the gap is below `tol`.")
def never_stops(X, y, lam, orders, tol):
    return ascent_with(X, y, lam, orders, -1)


@coordinate_ascent.also_right
def without_a_running_w(X, y, lam, orders, tol):
    return ascent_with(X, y, lam, orders, tol)


# ---------------------------------------------------------------------------------------------


def around_the_kerb(margins, D):
    return lambda rng: with_margins(margins, D)(rng) | {"tol": rng.uniform(0.1, 0.13)}


def whole_margins(rng):
    y = rng.choice([-1, 1], 6)
    X = np.column_stack([np.ones(6), y * rng.permutation([-1, 0, 1, 1, 2, 3])])
    return {"X": X, "y": y, "w": np.array([0.0, 1.0]), "tol": 0}


kinds_of_point = lab.exercise(
    "kinds_of_point",
    main={
        "tall matrix": around_the_kerb([-2, -1, 0.4, 0.8, 0.95, 1.05, 1.2, 2.5], 3),
        "wide matrix": around_the_kerb([-0.3, 0.6, 0.95, 1.05, 1.7], 6),
    },
    edge={"tol = 0": whole_margins},
    hints=[
        "The band around 1 cuts the line of margins into three pieces that do not overlap.",
        r"Clear: $m_n - 1 >$ `tol`. On the kerb: $\lvert m_n - 1\rvert \le$ `tol`. Trespassing: "
        r"$m_n - 1 < -$`tol`.",
        "Comparing an array with a number already gives a mask. `np.abs` makes the middle one.",
    ],
    explanation="""
        Trespassing is not the same as being misclassified: a margin of 0.5 is a right answer
        that still pays, and still has α = 1. Each sample on the kerb sets one linear equation
        for w, so there are as a rule at most D of them, however large N is.
    """,
)


@kinds_of_point.mistake("""Your masks overlap: a sample within `tol` of 1 is also counted as clear
    or as trespassing. Use `tol` in all three tests.""")
def overlapping(X, y, w, tol):
    m = margins_of(X, y, w)
    return m > 1, np.abs(m - 1) <= tol, m < 1


@kinds_of_point.mistake("""You use the size of the score, so a sample far on the wrong side counts
    as clear. The margin is the score times the label.""")
def unsigned(X, y, w, tol):
    return lab.reference.kinds_of_point(X, np.sign(X @ w), w, tol)


@kinds_of_point.mistake("""Only misclassified samples trespass in your version. So do those that
    are right with a margin below 1.""")
def errors_only(X, y, w, tol):
    return *lab.reference.kinds_of_point(X, y, w, tol)[:2], margins_of(X, y, w) < 0


@kinds_of_point.also_right
def by_elimination(X, y, w, tol):
    m = margins_of(X, y, w)
    on_kerb = np.isclose(m, 1, rtol=0, atol=tol)
    return [~on_kerb & (m > 1), on_kerb, ~on_kerb & (m < 1)]
