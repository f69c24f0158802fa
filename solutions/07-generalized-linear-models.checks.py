"""Checks for generalized linear models."""

import numpy as np

from autograde.checking import Checks, Probe

lab = Checks()

FAMILIES = ("bernoulli", "gaussian", "poisson")


def parameters(family, N):
    return lambda rng: {
        "eta": rng.permutation(np.linspace(-2, 2, N)) + rng.uniform(0.1, 0.4, N),
        "family": family,
    }


def extreme(rng):
    eta = np.array([-1000, 0, 1000]) + rng.normal(size=3)
    return {"eta": rng.permutation(eta), "family": "bernoulli"}


EACH_FAMILY = {family: parameters(family, N) for N, family in enumerate(FAMILIES, 4)}
EXTREME = {"bernoulli at ±1000": extreme}

# ---------------------------------------------------------------------------------------------

log_partition = lab.exercise(
    "log_partition",
    main=EACH_FAMILY,
    edge=EXTREME,
    hints=[
        "Take the logarithm of $p(y)/h(y)$. What multiplies $y$ is $\\eta$, and what is "
        "subtracted is $A$, still written in terms of $\\mu$.",
        r"The Gaussian gives $\mu y - \mu^2/2$ and the Poisson $y \log\mu - \mu$. In each, "
        r"replace $\mu$ by its expression in $\eta$.",
        "Branch with `if family == ...`. `np.logaddexp(0, eta)` is a safe $\\log(1 + e^\\eta)$.",
    ],
    explanation=r"""
        For the Gaussian $\eta = \mu$, so $A = \eta^2/2$. For the Poisson $\eta = \log\mu$, so
        $A = \mu = e^\eta$. Only the Bernoulli needs care: its $A$ is modest where $e^\eta$
        overflows on the way. A Poisson with $\eta = 1000$ really has a mean that no float holds.
    """,
)


@log_partition.mistake("""Your Poisson A is right as a function of the mean μ, but the argument
    is η = log μ. Write μ in terms of η.""")
def poisson_in_the_mean(eta, family):
    return eta if family == "poisson" else lab.reference.log_partition(eta, family)


@log_partition.mistake("""Your Gaussian A includes log √(2π), which is right under another
    convention. Here that constant belongs to h(y).""")
def with_the_constant(eta, family):
    return lab.reference.log_partition(eta, family) + (family == "gaussian") * np.log(2 * np.pi) / 2


@log_partition.mistake("""Your Gaussian A lacks its ½. Expand −(y − μ)² / 2 and keep the
    denominator on every term.""")
def without_the_half(eta, family):
    return eta**2 if family == "gaussian" else lab.reference.log_partition(eta, family)


@log_partition.mistake("""`np.exp(1000)` overflows before the logarithm can bring it back. Use
    `np.logaddexp` for the Bernoulli.""")
def overflows(eta, family):
    if family == "bernoulli":
        return np.log(1 + np.exp(eta))
    return lab.reference.log_partition(eta, family)


@log_partition.also_right
def from_a_table(eta, family):
    formula = {
        "bernoulli": lambda t: max(t, 0) + np.log1p(np.exp(-abs(t))),
        "gaussian": lambda t: 0.5 * t * t,
        "poisson": lambda t: np.e**t,
    }[family]
    return [formula(t) for t in eta]


# ---------------------------------------------------------------------------------------------

moments = lab.exercise(
    "moments",
    main=EACH_FAMILY,
    edge=EXTREME,
    hints=[
        "Differentiate each $A$ once for the mean, and once more for the variance. You met the "
        "Bernoulli's two derivatives in logistic regression.",
        r"$\log(1 + e^\eta)$ has the slope $\mu = 1/(1 + e^{-\eta})$, whose own slope is "
        r"$\mu(1 - \mu)$. The other two are a parabola and an exponential.",
        "`np.ones(len(eta))` makes a constant into an array. Find the Bernoulli variance from "
        "its mean, so that you never divide infinity by infinity.",
    ],
    explanation=r"""
        In terms of the mean, the variances are $\mu(1-\mu)$, $1$ and $\mu$. None has a parameter
        of its own, so choosing a family fixes how the scatter depends on the level. The solution
        writes the sigmoid as $e^{-\log(1 + e^{-\eta})}$, which does not even warn of an overflow.
    """,
)


@moments.mistake("""Your Gaussian variance is the single number 1. Return one variance for each
    entry of `eta`.""")
def one_number(eta, family):
    return (eta, 1.0) if family == "gaussian" else lab.reference.moments(eta, family)


@moments.mistake("""Your Poisson mean and variance are η. They both equal μ, and η is the
    logarithm of μ.""")
def poisson_rate(eta, family):
    return (eta, eta) if family == "poisson" else lab.reference.moments(eta, family)


@moments.mistake("""At η = 1000, exp(η) / (1 + exp(η)) is infinity over infinity. Use
    1 / (1 + exp(−η)) for the mean, and find the variance from that.""")
def infinity_over_infinity(eta, family):
    if family != "bernoulli":
        return lab.reference.moments(eta, family)
    mean = np.exp(eta) / (1 + np.exp(eta))
    return mean, mean * (1 - mean)


@moments.also_right
def by_hyperbolic_tangent(eta, family):
    if family == "poisson":
        return [np.exp(eta)] * 2
    t = np.tanh(eta / 2)
    return (eta.copy(), eta**0) if family == "gaussian" else ((1 + t) / 2, (1 - t**2) / 4)


# ---------------------------------------------------------------------------------------------


def design(rng, N, D):
    return np.column_stack([np.ones(N), rng.normal(size=(N, D - 1))])


def observed(rng, family, N, D):
    y = {
        "bernoulli": rng.permutation(np.arange(N) % 2),
        "gaussian": rng.normal(size=N),
        "poisson": rng.permutation(np.arange(N) % 4),
    }[family]
    return {"X": design(rng, N, D), "y": y.astype(float)}


def scored(family, N, D, scale=0.6):
    return lambda rng: (
        observed(rng, family, N, D) | {"w": scale * rng.normal(size=D), "family": family}
    )


glm_loss = lab.exercise(
    "glm_loss",
    main={
        "bernoulli": scored("bernoulli", 7, 3),
        "gaussian": scored("gaussian", 4, 6),
        "poisson": scored("poisson", 8, 2),
    },
    edge={"one sample": scored("gaussian", 1, 3), "huge scores": scored("bernoulli", 6, 3, 2000)},
    hints=[
        "Each sample has its own natural parameter. Find all N of them first.",
        r"With $\eta = Xw$, average $A(\eta_n) - y_n \eta_n$.",
        "`log_partition(eta, family)` and `y * eta` are both `(N,)`; finish with `np.mean`.",
    ],
    explanation=r"""
        The data meets the weights only in the term $y\eta$, which is linear, so all the curvature
        comes from $A$. Without $\log h(y)$ the value is no longer a log-likelihood: it can rank
        two sets of weights in one family, but it cannot rank two families.
    """,
)


@glm_loss.mistake("""You return the sum, which is right under another convention. Our losses are
    means: divide by N.""")
def summed(X, y, w, family):
    return lab.reference.glm_loss(X, y, w, family) * len(y)


@glm_loss.mistake("This is the log-likelihood, which we want high. The loss is its negative.")
def likelihood(X, y, w, family):
    return -lab.reference.glm_loss(X, y, w, family)


@glm_loss.mistake("""`y @ eta` is already a sum over the samples, so that term is N times too
    large. Use `y * eta` inside the mean.""")
def dot_inside_the_mean(X, y, w, family):
    return np.mean(lab.reference.log_partition(X @ w, family) - y @ (X @ w))


@glm_loss.also_right
def by_sufficient_statistic(X, y, w, family):
    return (sum(lab.reference.log_partition(X @ w, family)) - (X.T @ y) @ w) / len(y)


# ---------------------------------------------------------------------------------------------


def fitting(family, N, D, n_steps, penalised=True):
    def draw(rng):
        lam = rng.uniform(0.1, 0.4) if penalised else 0.0
        settings = {"family": family, "lam": lam, "n_steps": n_steps}
        return observed(rng, family, N, D) | {"w0": rng.uniform(-0.5, 0.5, D)} | settings

    return draw


fit_glm = lab.exercise(
    "fit_glm",
    main={
        "bernoulli, one step": fitting("bernoulli", 7, 3, 1),
        "gaussian, one step": fitting("gaussian", 6, 4, 1),
        "poisson, two steps": fitting("poisson", 8, 3, 2),
        "poisson, six steps": fitting("poisson", 9, 2, 6),
    },
    edge={
        "no penalty": fitting("poisson", 9, 2, 3, penalised=False),
        "more features than samples": fitting("bernoulli", 3, 5, 2),
        "no steps": fitting("gaussian", 5, 2, 0),
    },
    hints=[
        "In each step, ask `moments` for the means and variances at the current scores. The "
        "means go into the gradient and the variances into the Hessian.",
        r"$g = X^\top(\mu - y)/N + \lambda w$ and "
        r"$H = X^\top \operatorname{diag}(v) X / N + \lambda I$. Solve $Hd = g$ and subtract $d$.",
        "`(X.T * variance) @ X` needs no N × N matrix, which matters for the bikes. Use `np.eye` "
        "and `np.linalg.solve`, and write `w = w - ...` to leave `w0` alone.",
    ],
    explanation=r"""
        Each step is also a ridge regression, with sample $n$ weighted by $v_n$ and given the
        target $\eta_n + (y_n - \mu_n)/v_n$. Statisticians therefore call the method iteratively
        reweighted least squares. For the Gaussian the weights are 1 and the targets are $y$, so
        one step is enough. Libraries add a safeguard: they shorten a step that raises the loss.
    """,
)


def newton(X, y, w0, family, lam, n_steps, *, pull=1, ridge=None, weighted=True):
    ridge = np.eye(len(w0)) if ridge is None else ridge
    w = w0
    for _ in range(n_steps):
        mean, variance = lab.reference.moments(X @ w, family)
        hessian = (X.T * variance**weighted) @ X / len(y) + lam * ridge
        w = w - np.linalg.solve(hessian, X.T @ (mean - y) / len(y) + pull * lam * w)
    return w


@fit_glm.mistake("""You add the penalty to the summed loss, which is right under another
    convention. Our loss is a mean: divide the data's terms by N before you add λw and λI.""")
def penalty_on_the_sum(X, y, w0, family, lam, n_steps):
    return newton(X, y, w0, family, lam / len(y), n_steps)


@fit_glm.mistake("""Your penalty is λ‖w‖², which is right under another convention. Ours is
    half of that, with the derivatives λw and λI.""")
def doubled_penalty(X, y, w0, family, lam, n_steps):
    return newton(X, y, w0, family, 2 * lam, n_steps)


@fit_glm.mistake("The penalty is in your Hessian but not in your gradient. Add λw.")
def unpenalised_gradient(*arguments):
    return newton(*arguments, pull=0)


@fit_glm.mistake("""You add λ to every entry of the Hessian. It belongs on the diagonal:
    multiply it by `np.eye`.""")
def lam_everywhere(*arguments):
    return newton(*arguments, ridge=1)


@fit_glm.mistake("""Your Hessian uses XᵀX, which is right only for the Gaussian. Weight each
    sample by its variance.""")
def unweighted(*arguments):
    return newton(*arguments, weighted=False)


@fit_glm.also_right
def reweighted_least_squares(X, y, w0, family, lam, n_steps):
    w = w0.copy()
    for _ in range(n_steps):
        mean, variance = lab.reference.moments(X @ w, family)
        root = np.sqrt(variance)
        rows = np.vstack([root[:, None] * X, np.sqrt(len(y) * lam) * np.eye(len(w))])
        targets = np.concatenate([root * (X @ w) + (y - mean) / root, np.zeros(len(w))])
        w = np.linalg.lstsq(rows, targets)[0]
    return w


# ---------------------------------------------------------------------------------------------


def scores(N, K):
    return lambda rng: {"Z": 2 * rng.normal(size=(N, K))}


softmax = lab.exercise(
    "softmax",
    main={"three classes": scores(5, 3), "more classes than rows": scores(2, 6)},
    edge={
        "one row": scores(1, 4),
        "rows near ±1000": lambda rng: {"Z": rng.normal([[1000], [-1000], [0]], 1, (3, 4))},
        "±1000 in one row": lambda rng: {"Z": rng.normal([1000, -1000, 1000], 1, (2, 3))},
    },
    hints=[
        "Which shift leaves no score of a row above 0, and at least one at exactly 0?",
        r"With $m = \max_j z_j$ for that row, $p_k = e^{z_k - m} / \sum_j e^{z_j - m}$.",
        "Give `max` and `sum` the arguments `axis=1, keepdims=True`. Their results are then "
        "`(N, 1)`, and broadcast along the rows.",
    ],
    explanation="""
        After the shift every power is at most 1, so nothing overflows, and one of them is exactly
        1, so the sum cannot be 0. Small powers may still round to 0, which is harmless until
        someone takes their logarithm.
    """,
)


def normalised(powers, axis=1):
    return powers / powers.sum(axis=axis, keepdims=True)


@softmax.mistake("""The formula is right, but `np.exp` overflows on large scores. Subtract each
    row's maximum first.""")
def unshifted(Z):
    return normalised(np.exp(Z))


@softmax.mistake("""You subtract the maximum of the whole matrix. A row far below it becomes all
    zeros, and then 0 / 0. Shift each row by its own maximum.""")
def one_shift(Z):
    return normalised(np.exp(Z - Z.max()))


@softmax.mistake("""Your columns add up to 1, which is right under another convention, with one
    sample a column. Here a sample is a row: use `axis=1`.""")
def down_the_columns(Z):
    return lab.reference.softmax(Z.T).T


@softmax.also_right
def by_log_partition(Z):
    return [np.exp(z - np.logaddexp.reduce(z)) for z in Z]


# ---------------------------------------------------------------------------------------------


def labelled(rng, N, D, n_present):
    return {"X": design(rng, N, D), "y": rng.permutation(np.arange(N) % n_present)}


def multiclass(N, D, K, absent=0):
    return lambda rng: labelled(rng, N, D, K - absent) | {"W": rng.normal(size=(D, K))}


def certain(rng):
    # Class 0 wins by thousands in every row, so the other labels get a probability of exactly 0.
    case = multiclass(5, 2, 3)(rng)
    case["W"][0] += [2000, -1000, 0]
    return case


MULTICLASS = {"three classes": multiclass(7, 4, 3), "five classes": multiclass(8, 2, 5)}
AWKWARD = {
    "scores in the thousands": certain,
    "the last class is absent": multiclass(6, 2, 4, absent=1),
    "one sample": multiclass(1, 4, 3),
}

softmax_loss = lab.exercise(
    "softmax_loss",
    main=MULTICLASS,
    edge=AWKWARD,
    hints=[
        "Do not take the logarithm of your `softmax`. Work from the scores, with the same shift.",
        r"With $m$ the row's maximum, $\log\sum_k e^{z_k} = m + \log\sum_k e^{z_k - m}$.",
        "`Z[np.arange(len(y)), y]` picks one score from each row. `np.logaddexp.reduce(Z, axis=1)` "
        "finds the log of the sum safely, in one call.",
    ],
    explanation="""
        `logaddexp.reduce` folds a safe log(eᵃ + eᵇ) along each row. The result is a little above
        the row's highest score, so a sample's loss is about the distance by which its true class
        trails the leader. Clipping the probabilities would also avoid infinity, but would report
        the same loss for trailing by 50 as for trailing by 5,000.
    """,
)


def true_probabilities(X, y, W):
    return lab.reference.softmax(X @ W)[np.arange(len(y)), y]


@softmax_loss.mistake("""You take the logarithm of a probability that has rounded to 0, or of a
    sum that has overflowed. Shift the scores, and subtract the true one from the log of the
    sum.""")
def log_of_softmax(X, y, W):
    return -np.mean(np.log(true_probabilities(X, y, W)))


@softmax_loss.mistake("""You keep the probability away from 0 with a tiny number, which caps the
    loss of a badly wrong sample. Work from the scores, without forming the probability.""")
def padded_probability(X, y, W):
    return -np.mean(np.log(true_probabilities(X, y, W) + 1e-12))


@softmax_loss.mistake("""You return the sum over the samples, which is right under another
    convention. Ours is the mean.""")
def summed_cross_entropy(X, y, W):
    return lab.reference.softmax_loss(X, y, W) * len(y)


@softmax_loss.mistake("""You divide by N × K, as a mean over a whole one-hot matrix does. Each
    sample has one term, so divide by N.""")
def mean_over_classes(X, y, W):
    return lab.reference.softmax_loss(X, y, W) / W.shape[1]


@softmax_loss.mistake("""`Z[:, y]` takes every label's column from every row, an N × N matrix.
    Pair each row with its own label: `Z[np.arange(len(y)), y]`.""")
def whole_columns(X, y, W):
    Z = X @ W
    return np.mean(np.logaddexp.reduce(Z, axis=1) - Z[:, y])


@softmax_loss.also_right
def shifted_by_hand(X, y, W):
    rows = (z - z.max() for z in X @ W)
    return sum(np.log(np.exp(z).sum()) - z[label] for z, label in zip(rows, y)) / len(y)


# ---------------------------------------------------------------------------------------------

softmax_gradient = lab.exercise(
    "softmax_gradient",
    main=MULTICLASS,
    edge=AWKWARD,
    hints=[
        "As in every GLM, it is the features times the error of the prediction. The prediction is "
        "a row of probabilities, and the target is a one-hot row.",
        r"$\nabla L(W) = \frac1N X^\top (P - Y)$, with $P$ the softmax of $XW$ and $Y$ the "
        "one-hot targets, both $N \\times K$.",
        "`np.eye(K)[y]` builds the one-hot rows. Take K from `W.shape`, not from the labels.",
    ],
    explanation="""
        The log of the sum has the slope pₖ in score k, and the true score adds −1 in its own
        place. Each row of P − Y adds up to 0, so each row of the gradient does too. That is the
        shift of all scores again: the loss is flat in that direction, and its Hessian is
        singular without a penalty.
    """,
)


@softmax_gradient.mistake("""This is the gradient of the summed loss, right under another
    convention. Ours is a mean: divide by N.""")
def of_the_sum(X, y, W):
    return lab.reference.softmax_gradient(X, y, W) * len(y)


@softmax_gradient.mistake("""You subtract the class numbers from the probabilities. Turn each
    label into a one-hot row first.""")
def raw_labels(X, y, W):
    return X.T @ (lab.reference.softmax(X @ W) - y[:, None]) / len(y)


@softmax_gradient.mistake("""Only the true class's column gets a term from each sample. The other
    scores are in the log of the sum too, each with its probability as the slope.""")
def true_class_only(X, y, W):
    return X.T @ (np.eye(W.shape[1])[y] * (lab.reference.softmax(X @ W) - 1)) / len(y)


@softmax_gradient.also_right
def outer_products(X, y, W):
    total = np.zeros(W.shape)
    for row, label, p in zip(X, y, lab.reference.softmax(X @ W)):
        total += np.outer(row, p)
        total[:, label] -= row
    return total / len(y)


# ---------------------------------------------------------------------------------------------


def against_the_rest(N, D, K, absent=0):
    return lambda rng: (
        {"fit": Probe("made_up_fit")} | labelled(rng, N, D, K - absent) | {"n_classes": K}
    )


one_vs_all = lab.exercise(
    "one_vs_all",
    main={"three classes": against_the_rest(7, 4, 3), "five classes": against_the_rest(9, 2, 5)},
    edge={
        "two classes": against_the_rest(5, 3, 2),
        "the last class is absent": against_the_rest(6, 2, 4, absent=1),
    },
    hints=[
        "Every model sees the same `X`. Only the labels change.",
        "For class $k$, the label of sample $n$ is 1 if $y_n = k$ and 0 otherwise.",
        "`(y == k).astype(float)` makes the labels, and `np.column_stack` puts a list of vectors "
        "side by side.",
    ],
    explanation="""
        With the models as columns, `X @ W` has one score for each class, just as in the softmax
        model, and `argmax(axis=1)` predicts. The K fits are independent and could run in
        parallel. Each is lopsided, with about nine digits in ten labelled 0.
    """,
)


@one_vs_all.mistake("""Your models are the rows, which is right under another convention. Here
    they are the columns, so that `X @ W` gives the scores.""")
def as_rows(fit, X, y, n_classes):
    return lab.reference.one_vs_all(fit, X, y, n_classes).T


@one_vs_all.mistake("""You label the rest −1, which is right under another convention. This `fit`
    wants 0 and 1.""")
def signed_labels(fit, X, y, n_classes):
    return np.column_stack([fit(X, np.where(y == k, 1, -1)) for k in range(n_classes)])


@one_vs_all.mistake("""You fit only the classes that occur in `y`. Loop over `range(n_classes)`,
    so that column k is always class k.""")
def present_only(fit, X, y, n_classes):
    return np.column_stack([fit(X, y == k) for k in np.unique(y)])


@one_vs_all.also_right
def from_one_hot_columns(fit, X, y, n_classes):
    return np.transpose([fit(X, labels) for labels in np.eye(n_classes, dtype=int)[y].T])
