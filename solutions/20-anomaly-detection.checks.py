"""Checks for anomaly detection."""

import numpy as np

from autograde.checking import Checks, Property, Reject

lab = Checks()


def readings(rng, N, D):
    return rng.normal(rng.uniform(-5, 20, D), np.geomspace(1.5, 9, D), (N, D))


def training(N, D):
    return lambda rng: {"X": readings(rng, N, D), "floor": rng.uniform(0.01, 0.05)}


def stuck_sensor(rng):
    case = training(6, 3)(rng)
    case["X"][:, 1] = rng.integers(2, 9)
    return case


fit_gaussians = lab.exercise(
    "fit_gaussians",
    main={"three sensors": training(7, 3), "more sensors than records": training(4, 6)},
    edge={"a sensor that never moves": stuck_sensor, "one record": training(1, 3)},
    hints=[
        "Each sensor is a column, and is fitted without looking at the others.",
        r"$v_d$ is the larger of `floor` and $\frac1N\sum_n (x_{nd} - m_d)^2$.",
        "`mean` and `var` take `axis=0`. `np.maximum` compares entry by entry.",
    ],
    explanation="""
        `np.var` divides by N, which is the maximum-likelihood estimate. The floor leaves every
        ordinary sensor alone. A sensor that never moved gets a very narrow bell, so its first
        movement is a large but finite surprise, and not a division by zero.
    """,
)


@fit_gaussians.mistake("You return standard deviations. The variance is their square.")
def deviations(X, floor):
    return X.mean(axis=0), np.maximum(X.std(axis=0), floor)


@fit_gaussians.mistake("""Your variance divides by N − 1, which is right under another
    convention. Maximum likelihood divides by N.""")
def unbiased(X, floor):
    squares = np.sum((X - X.mean(axis=0)) ** 2, axis=0)
    return X.mean(axis=0), np.maximum(squares / (len(X) - 1), floor)


@fit_gaussians.mistake("""You add `floor` to every variance, which is right under another
    convention. Here only the variances below it change.""")
def added(X, floor):
    return X.mean(axis=0), X.var(axis=0) + floor


@fit_gaussians.mistake("A sensor that never moves gets variance 0. Raise it to `floor`.")
def no_floor(X, floor):
    return X.mean(axis=0), X.var(axis=0)


@fit_gaussians.also_right
def sensor_by_sensor(X, floor):
    means = [sum(x) / len(x) for x in X.T]
    return means, [max(floor, (x - m) @ (x - m) / len(x)) for x, m in zip(X.T, means)]


# ---------------------------------------------------------------------------------------------


def bells(N, D, spread=2):
    def draw(rng):
        means, variances = rng.uniform(-5, 20, D), rng.uniform(1.5, 9, D)
        X = means + spread * np.sqrt(variances) * rng.normal(size=(N, D))
        return {"X": X, "means": means, "variances": variances}

    return draw


surprise = lab.exercise(
    "surprise",
    main={"three sensors": bells(5, 3), "more sensors than records": bells(2, 4)},
    edge={"readings far out": bells(4, 3, spread=150), "one sensor": bells(4, 1)},
    hints=[
        "Take the logarithm on paper, so that the program never forms the density.",
        r"$s_d = (x_d - m_d)^2 / 2v_d + \frac12\log(2\pi v_d)$, with no sum over $d$.",
        "`X - means` subtracts a `(D,)` vector from every row. You need `np.log` and `np.pi`.",
    ],
    explanation="""
        The density underflows to 0 at about 39 standard deviations, and beyond that every
        reading would look equally bad. The surprise is only a parabola. Its second term is the
        same for all records, so it changes no ranking. Keeping the sensors apart lets you see
        afterwards which one caused an alarm.
    """,
)


@surprise.mistake("This is the log-density. The surprise is its negative: high when unusual.")
def log_density(X, means, variances):
    return -lab.reference.surprise(X, means, variances)


@surprise.mistake("You square `variances`, as if they were standard deviations. Use them as given.")
def squared_variances(X, means, variances):
    return lab.reference.surprise(X, means, variances**2)


@surprise.mistake("You add up the sensors. Return one surprise for each reading, shape (N, D).")
def summed(X, means, variances):
    return lab.reference.surprise(X, means, variances).sum(axis=1)


@surprise.mistake("""You form the density and then take its logarithm. Far out the density
    rounds to 0, so the surprise becomes infinite. Use the right-hand form of the formula.""")
def through_the_density(X, means, variances):
    return -np.log(np.exp(-((X - means) ** 2) / (2 * variances)) / np.sqrt(2 * np.pi * variances))


@surprise.also_right
def from_standard_scores(X, means, variances):
    spread = np.sqrt(variances)
    return [0.5 * ((x - means) / spread) ** 2 + np.log(spread * np.sqrt(2 * np.pi)) for x in X]


# ---------------------------------------------------------------------------------------------


def two_sets(N, M):
    return lambda rng: {"normal_scores": rng.normal(30, 4, N), "new_scores": rng.normal(31, 4, M)}


def repeated_scores(rng):
    normal = rng.integers(30, 35, 9)
    return {"normal_scores": normal, "new_scores": rng.choice(normal, 4)}


def beyond_both_ends(rng):
    return two_sets(6, 2)(rng) | {"new_scores": rng.normal([90, -20])}


p_values = lab.exercise(
    "p_values",
    main={"a few new scores": two_sets(11, 4), "many new scores": two_sets(6, 9)},
    edge={"equal scores": repeated_scores, "beyond both ends": beyond_both_ends},
    hints=[
        "Each new score is compared with all the normal scores, and never with another new one.",
        "Count the normal scores that are at least as high, add 1, and divide by N + 1.",
        "A loop with `np.sum(normal_scores >= score)` will do. Faster: in a sorted array, "
        "`np.searchsorted` tells how many entries lie strictly below each score.",
    ],
    explanation="""
        One sort and a binary search for each new score replace N × M comparisons. The smallest
        possible p-value is 1 / (N + 1): with 99 healthy records you cannot promise fewer than
        one false alarm in 100, however extreme the score.
    """,
)


@p_values.mistake("""You return the plain share of the normal scores, which can be 0. Count the
    new record too: add 1 to the count and to N.""")
def plain_share(normal_scores, new_scores):
    return np.mean(normal_scores >= new_scores[:, None], axis=1)


@p_values.mistake("""You count the normal scores below the new one. A high score is the unusual
    kind, and must get a small p-value.""")
def wrong_tail(normal_scores, new_scores):
    return lab.reference.p_values(-normal_scores, -new_scores)


@p_values.mistake("""A normal score equal to the new one counts too. Leaving ties out makes
    p too small, and breaks the promise.""")
def without_ties(normal_scores, new_scores):
    return (1 + np.sum(normal_scores > new_scores[:, None], axis=1)) / (len(normal_scores) + 1)


@p_values.also_right
def ranked_among_them(normal_scores, new_scores):
    return [np.mean(np.append(normal_scores, score) >= score) for score in new_scores]


# ---------------------------------------------------------------------------------------------


def f_beta(y, rings, beta):
    hits, misses, false = np.sum(rings[y == 1]), np.sum(~rings[y == 1]), np.sum(rings[y == 0])
    return (1 + beta**2) * hits / ((1 + beta**2) * hits + beta**2 * misses + false)


def best_among(candidates, y, scores, beta):
    return max(((t, f_beta(y, scores >= t, beta)) for t in candidates), key=lambda pair: pair[1])


def with_one_optimum(y, scores, beta):
    values = sorted(f_beta(y, scores >= t, beta) for t in np.unique(scores))
    if values[-1] - values[-2] < 1e-6 or values[-1] == 1:
        raise Reject
    return {"y": y, "scores": scores, "beta": beta}


def labelled(N, anomalies, betas, spike=0):
    def draw(rng):
        y = rng.permutation(np.arange(N) < anomalies).astype(int)
        scores = rng.normal(30 + 5 * y, 4)
        scores[scores.argmax()] += spike
        return with_one_optimum(y, scores, rng.uniform(*betas))

    return draw


def tied(rng):
    # The best threshold is a score that both classes share, with a normal row first and last.
    y = np.array([0, 0, 0, 0, 0, 1, 1, 0, 1, 1])
    scores = np.array([1, 2, 2, 3, 5, 5, 5, 5, 7, 8]) + rng.integers(20, 40)
    return with_one_optimum(y, scores, rng.uniform(1.3, 1.9))


best_threshold = lab.exercise(
    "best_threshold",
    main={
        "F1": labelled(14, 5, (1, 1)),
        "misses weigh more": labelled(17, 6, (2.2, 3)),
        "false alarms weigh more": labelled(12, 4, (0.55, 0.8)),
    },
    edge={"equal scores": tied, "one huge score": labelled(13, 5, (1.2, 1.8), spike=1e6)},
    compare=Property("rings_alike"),
    hints=[
        "Try each score as the threshold. For each you need two counts: how many records ring, "
        "and how many of those are anomalies.",
        r"$F_\beta = (1 + \beta^2) \cdot \text{hits} / (\beta^2 \cdot \text{anomalies} + "
        r"\text{alarms})$. The number of anomalies is the same for every threshold.",
        "A loop over `np.unique(scores)` passes. For a quick slider, get all the counts at once "
        "with `np.searchsorted`, as for the p-values, and pick with `argmax`.",
    ],
    explanation="""
        The second form of the formula never divides by zero, as precision does when nothing
        rings. `searchsorted` finds the first of several equal scores, so they ring together.
        Trying every score matters here: a single spike stretches the range so far that a grid
        of 1,000 thresholds would put nearly all the records in its first step.
    """,
)


@best_threshold.mistake("You maximise F1 whatever `beta` is. Weigh the misses by β².")
def always_f1(y, scores, beta):
    return lab.reference.best_threshold(y, scores, 1.0)


@best_threshold.mistake("You use β where the formula has β².")
def unsquared(y, scores, beta):
    return lab.reference.best_threshold(y, scores, np.sqrt(beta))


@best_threshold.mistake("""Your β² weighs the false alarms. It belongs to the misses: check that
    precision and recall have not changed places.""")
def swapped_weights(y, scores, beta):
    return lab.reference.best_threshold(y, scores, 1 / beta)


@best_threshold.mistake("""You ring when `scores > threshold`, which is right under another
    convention. Here a score equal to the threshold rings too.""")
def strictly_above(y, scores, beta):
    return max(((t, f_beta(y, scores > t, beta)) for t in scores), key=lambda pair: pair[1])


@best_threshold.mistake("""An evenly spaced grid steps over the best threshold when one score is
    huge. Try the scores themselves.""")
def on_a_grid(y, scores, beta):
    return best_among(np.linspace(scores.min(), scores.max(), 1000), y, scores, beta)


@best_threshold.mistake("""You let some records ring and not others with the same score. No
    threshold can do that: count equal scores together.""")
def splits_ties(y, scores, beta):
    order = np.argsort(-scores, kind="stable")
    f = (1 + beta**2) * np.cumsum(y[order]) / (beta**2 * y.sum() + np.arange(1, len(y) + 1))
    return scores[order][f.argmax()], f.max()


@best_threshold.also_right
def between_the_scores(y, scores, beta):
    values = np.unique(scores)
    return best_among([values[0] - 1, *(values[1:] + values[:-1]) / 2], y, scores, beta)


# ---------------------------------------------------------------------------------------------


def lopsided(N, D):
    return lambda rng: {"X": rng.exponential(rng.uniform(2, 9, D), (N, D)) * np.resize([1, -1], D)}


skew_and_kurtosis = lab.exercise(
    "skew_and_kurtosis",
    main={"three sensors": lopsided(9, 3), "more sensors than records": lopsided(5, 6)},
    edge={"one sensor": lopsided(7, 1)},
    hints=[
        "Standardise each column first, so that neither number depends on the sensor's units.",
        r"The skewness is the mean of $z^3$, and the excess kurtosis the mean of $z^4$, minus 3.",
        "`mean` and `std` with `axis=0` give one number for each column.",
    ],
    explanation="""
        The cube keeps the sign of a deviation, so two equal tails cancel. The fourth power does
        not, and it is ruled by the extremes: one reading 90 standard deviations out among
        18,000 adds over 3,600 to the kurtosis. Read such a value as "there are spikes".
    """,
)


@skew_and_kurtosis.mistake("""You return the plain kurtosis, which is right under another
    convention. Subtract 3, so that a Gaussian has 0.""")
def plain_kurtosis(X):
    skew, kurtosis = lab.reference.skew_and_kurtosis(X)
    return skew, kurtosis + 3


@skew_and_kurtosis.mistake("You divide by the variance. z divides by its square root.")
def by_the_variance(X):
    z = (X - X.mean(axis=0)) / X.var(axis=0)
    return np.mean(z**3, axis=0), np.mean(z**4, axis=0) - 3


@skew_and_kurtosis.also_right
def from_central_moments(X):
    second, third, fourth = (np.mean((X - X.mean(axis=0)) ** k, axis=0) for k in (2, 3, 4))
    return third / second**1.5, fourth / second**2 - 3


# ---------------------------------------------------------------------------------------------


def signed(shape, powers):
    def draw(rng):
        signs = rng.permutation(np.resize([1, -1], np.prod(shape))).reshape(shape)
        return {"x": signs * rng.lognormal(1, 1.5, shape), "power": rng.uniform(*powers)}

    return draw


squash = lab.exercise(
    "squash",
    main={
        "a root": signed((6,), (0.2, 0.45)),
        "the logarithm": lambda rng: signed((4, 3), (0, 0))(rng) | {"power": 0},
        "a negative power": signed((2, 3), (-0.9, -0.6)),
    },
    edge={
        "whole numbers and a zero": lambda rng: {
            "x": np.array([0, 3, -7, 4000]) * rng.integers(1, 9),
            "power": rng.uniform(0.2, 0.45),
        }
    },
    hints=[
        "Transform the size of each reading, and give it back its sign afterwards.",
        r"With $u = 1 + \lvert x\rvert$, the size becomes $(u^p - 1)/p$, or $\log u$ at $p = 0$.",
        "`np.abs`, `np.sign` and `np.log1p`. The power is one number, so a plain `if` will do.",
    ],
    explanation="""
        For every power the transform is increasing, keeps 0 at 0 and has slope 1 there. So it
        keeps the order of the readings, and changes only how far out the large ones lie.
        `(1 + abs(x)) ** power` is fine too; `expm1` just keeps its digits at tiny powers.
    """,
)


@squash.mistake("Negative readings come out positive. Multiply by the sign of x.")
def unsigned(x, power):
    return np.abs(lab.reference.squash(x, power))


@squash.mistake("At power 0 the general formula is 0 / 0. Use its limit there, the logarithm.")
def no_limit(x, power):
    return np.sign(x) * ((1 + np.abs(x)) ** power - 1) / power


@squash.mistake("""You do not divide by the power. Without that, a negative power reverses the
    order of the readings.""")
def undivided(x, power):
    return lab.reference.squash(x, power) * (power or 1)


@squash.also_right
def with_powers(x, power):
    u = 1.0 + np.abs(x)
    return np.copysign((u**power - 1) / power if power else np.log(u), x)


# ---------------------------------------------------------------------------------------------


def correlated(N, D):
    return lambda rng: {"X": readings(rng, N, D) @ (np.eye(D) + rng.uniform(0.2, 0.7, (D, D)))}


def almost_a_sum(rng):
    X = readings(rng, 10, 2)
    return {"X": np.column_stack([X, X.sum(axis=1) + rng.normal(0, 0.2, 10)])}


whitening = lab.exercise(
    "whitening",
    main={"two sensors": correlated(7, 2), "four sensors": correlated(11, 4)},
    edge={"one sensor is almost the sum of two": almost_a_sum},
    compare=Property("whitens"),
    hints=[
        r"Find $\Sigma$, factor it, and undo the factor. Test yourself: the covariance of "
        "`X @ W` must be the identity.",
        r"Compare $L^{-1}\Sigma L^{-\top} = I$ with $W^\top \Sigma W = I$: $W = L^{-\top}$.",
        r"`np.cov(X.T, bias=True)` is $\Sigma$, and `np.linalg.cholesky` gives $L$. Mind the "
        "transpose after `np.linalg.inv`.",
    ],
    explanation="""
        With Cholesky's W, whitened sensor d is what is left of sensor d after a regression on
        the sensors before it, scaled to variance 1. The eigenvectors of Σ, each divided by the
        root of its eigenvalue, work as well. All answers differ by a rotation or a reflection,
        which keeps lengths, so they give the same scores. The directions of least variance are
        magnified most, and those are the ones that PCA would throw away.
    """,
)


@whitening.mistake("""You return L⁻¹, which whitens column vectors. Our records are rows and W
    stands on their right, so transpose it.""")
def untransposed(X):
    return lab.reference.whitening(X).T


@whitening.mistake("""Your covariance divides by N − 1, which is right under another convention
    and is the default of `np.cov`. Pass `bias=True`.""")
def unbiased_covariance(X):
    return np.linalg.inv(np.linalg.cholesky(np.cov(X.T))).T


@whitening.mistake("""You return Σ⁻¹. W appears twice in WᵀΣW, so it has to be a square root
    of that.""")
def whole_inverse(X):
    return np.linalg.inv(np.cov(X.T, bias=True))


@whitening.mistake("You factor XᵀX / N. The covariance subtracts the mean of each column first.")
def uncentred(X):
    return np.linalg.inv(np.linalg.cholesky(X.T @ X / len(X))).T


@whitening.also_right
def principal_axes(X):
    _, lengths, axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return axes.T / lengths * np.sqrt(len(X))


@whitening.also_right
def symmetric_root(X):
    values, vectors = np.linalg.eigh(np.cov(X.T, bias=True))
    return vectors / np.sqrt(values) @ vectors.T


# ---------------------------------------------------------------------------------------------


def whitened(N, D):
    def draw(rng):
        W = 2 * np.eye(D) + rng.uniform(-0.8, 0.8, (D, D))
        return {"X": readings(rng, N, D), "mean": rng.uniform(-5, 20, D), "W": W}

    return draw


disagreement = lab.exercise(
    "disagreement",
    main={"three sensors": whitened(5, 3), "more sensors than records": whitened(2, 4)},
    edge={"one record": whitened(1, 3), "one sensor": whitened(4, 1)},
    hints=[
        "Build P once. After that, one matrix product gives the slopes of all the records.",
        r"$P = WW^\top$ is symmetric, so row $n$ of $(X - m)P$ is $Pr_n$. Divide column $d$ by "
        r"$\sqrt{P_{dd}}$.",
        "`np.diag` takes the diagonal of a matrix, and `np.sqrt` its roots.",
    ],
    explanation="""
        This is the residual of a regression of each sensor on all the others, divided by its
        standard deviation: D regressions for the price of one inverse. Its square is the amount
        by which Δ² would fall if that sensor were left out. With independent sensors P is
        diagonal, and u is the ordinary standardised reading.
    """,
)


@disagreement.mistake("You use WᵀW. The inverse of the covariance is WWᵀ.")
def other_product(X, mean, W):
    return lab.reference.disagreement(X, mean, W.T)


@disagreement.mistake("""You divide by the diagonal of P, which gives the gap in the sensor's own
    units. To compare sensors, divide by its square root.""")
def in_own_units(X, mean, W):
    return (X - mean) @ W @ W.T / np.diag(W @ W.T)


@disagreement.mistake("""These are the whitened readings. Each is a mixture of sensors, so it
    cannot name one. Multiply by P = WWᵀ.""")
def only_whitened(X, mean, W):
    return (X - mean) @ W


@disagreement.also_right
def by_regression(X, mean, W):
    cov, R, columns = np.linalg.inv(W @ W.T), X - mean, []
    for d in range(len(mean)):
        rest = np.arange(len(mean)) != d
        slopes = np.linalg.solve(cov[rest][:, rest], cov[rest, d])
        columns.append((R[:, d] - R[:, rest] @ slopes) / np.sqrt(cov[d, d] - cov[d, rest] @ slopes))
    return np.column_stack(columns)
