"""Checks for naive Bayes."""

import math

import numpy as np

from autograde.checking import Checks, Reject

lab = Checks()


def tosses(rng, low, high):
    heads, tails = rng.choice(np.arange(low, high), 2, replace=False).tolist()
    return {"heads": heads, "tails": tails, "a": rng.uniform(1.3, 2.8), "b": rng.uniform(3.2, 5)}


def on_grid(size, low, high, start=0.1, **fixed):
    def draw(rng):
        thetas = np.linspace(start, 1 - start, size) + rng.uniform(-0.1, 0.1, size) * start / size
        return {"thetas": thetas} | tosses(rng, low, high) | fixed

    return draw


coin_posterior = lab.exercise(
    "coin_posterior",
    main={"a few tosses": on_grid(5, 1, 6), "more tosses": on_grid(8, 6, 15)},
    edge={
        "no tosses": on_grid(4, 1, 6, heads=0, tails=0),
        "thousands of tosses": on_grid(6, 2000, 2060, start=0.48),
    },
    hints=[
        "Find the logarithm of the unscaled posterior at each grid value. Only differences "
        "between these logarithms matter.",
        r"$\ell = (h + a - 1)\log\theta + (t + b - 1)\log(1 - \theta)$. The result is "
        r"$e^{\ell - \max\ell}$, divided by its sum.",
        "`np.log` and `np.exp` work on the whole grid, and `logs.max()` is the largest.",
    ],
    explanation=r"""
        After the largest logarithm is subtracted, the best grid value has the weight 1, so the
        sum cannot be zero. `np.logaddexp.reduce` finds $\log\sum e^\ell$ with the same care, and
        subtracting it scales in one go. Scaling at the end also spares us the Beta function and
        the binomial coefficient, neither of which depends on $\theta$.
    """,
)


@coin_posterior.mistake("""Your exponents are h + a and t + b. The Beta prior has a − 1 and b − 1,
    so that a = b = 1 is flat.""")
def exponents_too_high(thetas, heads, tails, a, b):
    return lab.reference.coin_posterior(thetas, heads, tails, a + 1, b + 1)


@coin_posterior.mistake("You scale the likelihood alone. Multiply it by the prior first.")
def no_prior(thetas, heads, tails, a, b):
    return lab.reference.coin_posterior(thetas, heads, tails, 1, 1)


@coin_posterior.mistake("""With thousands of tosses every value rounds to 0, and you divide 0 by 0.
    Take logarithms, and subtract the largest before `np.exp`.""")
def underflows(thetas, heads, tails, a, b):
    weights = thetas ** (heads + a - 1) * (1 - thetas) ** (tails + b - 1)
    return weights / weights.sum()


@coin_posterior.also_right
def relative_to_the_best(thetas, heads, tails, a, b):
    prior = np.log(thetas ** (a - 1) * (1 - thetas) ** (b - 1))
    logs = prior + heads * np.log(thetas) + tails * np.log1p(-thetas)
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()


# ---------------------------------------------------------------------------------------------

coin_estimates = lab.exercise(
    "coin_estimates",
    main={"a few tosses": lambda rng: tosses(rng, 1, 8), "many": lambda rng: tosses(rng, 20, 90)},
    edge={
        "no heads": lambda rng: tosses(rng, 2, 30) | {"heads": 0},
        "a flat prior": lambda rng: tosses(rng, 1, 30) | {"a": 1, "b": 1},
    },
    hints=[
        "Each estimate is a share of heads. They differ in how many imaginary tosses they add.",
        "The MLE adds none, the MAP estimate adds $a - 1$ heads and $b - 1$ tails, and the mean "
        "adds $a$ and $b$.",
        "Plain arithmetic will do. Bracket each denominator, and return the three with commas.",
    ],
    explanation="""
        Under a flat prior the MAP estimate is the MLE, zero included. The mean is
        $(h + 1)/(h + t + 2)$ even then, because all of the posterior's weight lies to the right
        of a peak at 0. In general the mean is a weighted average of the MLE and the prior's
        mean, with the weights $h + t$ and $a + b$.
    """,
)


@coin_estimates.mistake("""Your MAP estimate is the posterior mean. The peak comes from the
    exponents, which hold a − 1 and b − 1.""")
def mean_for_peak(heads, tails, a, b):
    mle, _, mean = lab.reference.coin_estimates(heads, tails, a, b)
    return mle, mean, mean


@coin_estimates.mistake("""The MAP estimate's denominator loses 1 for the heads and 1 for the
    tails: subtract 2 there.""")
def one_subtracted(heads, tails, a, b):
    mle, _, mean = lab.reference.coin_estimates(heads, tails, a, b)
    return mle, (heads + a - 1) / (heads + tails + a + b - 1), mean


@coin_estimates.also_right
def weighted_averages(heads, tails, a, b):
    mle, trust = heads / (heads + tails), (heads + tails) / (heads + tails + a + b)
    return (
        mle,
        1 - (tails + b - 1) / (heads + a - 1 + tails + b - 1),
        (trust * mle + (1 - trust) * a / (a + b)),
    )


# ---------------------------------------------------------------------------------------------


def samples(R, N):
    return lambda rng: {"samples": rng.normal(170, 9, (R, N))}


variance_estimates = lab.exercise(
    "variance_estimates",
    main={"samples of five": samples(3, 5), "samples of three": samples(6, 3)},
    edge={"samples of two": samples(4, 2), "one sample": samples(1, 6)},
    hints=[
        "Both estimates start from the squared distances of a row's values to that row's mean.",
        "Divide their sum by $N$ for the first and by $N - 1$ for the second.",
        "`np.var` takes `axis`, and `ddof`, the number to subtract from $N$.",
    ],
    explanation="""
        `ddof=1` pays for the one number, the mean, that was fitted to the same data. NumPy
        divides by N unless told otherwise, and pandas and R by N − 1. Unbiased does not mean
        closest: the larger estimate also varies more, and on Gaussian data its mean squared
        error is the higher of the two.
    """,
)


@variance_estimates.mistake("You work down the columns. Each row is a sample: use `axis=1`.")
def down_the_columns(samples):
    return lab.reference.variance_estimates(samples.T)


@variance_estimates.mistake("You return standard deviations. The variance has no square root.")
def deviations(samples):
    return samples.std(axis=1), samples.std(axis=1, ddof=1)


@variance_estimates.mistake("""Your correction goes the wrong way. The first estimate is too
    small, so multiply it by N / (N − 1).""")
def shrunk(samples):
    return samples.var(axis=1), samples.var(axis=1) * (1 - 1 / samples.shape[1])


@variance_estimates.also_right
def from_differences(samples):
    N = samples.shape[1]
    squares = np.sum((samples[:, None] - samples[:, :, None]) ** 2, axis=(1, 2)) / 2
    return squares / N**2, squares / (N * (N - 1))


# ---------------------------------------------------------------------------------------------


def labelled(entries, sizes, D, unseen=False, alpha=None):
    def draw(rng):
        y = rng.permutation(np.repeat(np.arange(len(sizes)), rng.permutation(sizes)))
        X = entries(rng, (len(y), D))
        if unseen:
            X[:, rng.integers(D)] = 0
        if not all(X[y == k].any() for k in range(len(sizes))):
            raise Reject
        smoothing = rng.uniform(1.2, 2.8) if alpha is None else alpha
        return {"X": X, "y": y, "n_classes": len(sizes), "alpha": smoothing}

    return draw


def bits(rng, shape):
    return rng.integers(2, size=shape)


def tallies(rng, shape):
    return rng.poisson(2.5, shape)


def fitting_cases(entries):
    return {
        "main": {
            "two classes": labelled(entries, [3, 6], 4),
            "three classes": labelled(entries, [2, 3, 6], 5),
        },
        "edge": {
            "a word that never occurs": labelled(entries, [1, 4], 3, unseen=True),
            "no smoothing": labelled(entries, [2, 5], 3, alpha=0),
        },
    }


fit_bernoulli = lab.exercise(
    "fit_bernoulli",
    **fitting_cases(bits),
    hints=[
        "Take the rows of one class at a time. You need their number and their column sums.",
        r"$\theta_{kd} = (N_{kd} + \alpha)/(N_k + 2\alpha)$ and $\pi_k = N_k / N$.",
        "`X[y == k]` picks a class. Without a loop: `np.eye(K)[y]` is an (N, K) table of "
        "memberships, and its transpose times `X` holds every count.",
    ],
    explanation="""
        One product with the one-hot labels does all the counting. The 2 in the denominator is
        the number of sides of a coin, not the number of classes or of words. The rows of
        `theta` need not sum to 1: each entry is a coin of its own. Since counts add, a new email
        can be learnt without looking at the old ones again.
    """,
)


def coins_with(X, y, n_classes, alpha, sides):
    members = np.eye(n_classes)[y]
    return members.mean(axis=0), (members.T @ X + alpha) / (members.sum(0)[:, None] + sides * alpha)


@fit_bernoulli.mistake("""You add α to the denominator once. There are α imaginary emails with
    the word and α without it, so add 2α.""")
def one_side(X, y, n_classes, alpha):
    return coins_with(X, y, n_classes, alpha, 1)


@fit_bernoulli.mistake("""You add Dα to the denominator, as for a die with D faces. Each word is
    a coin with two sides: add 2α.""")
def many_sides(X, y, n_classes, alpha):
    return coins_with(X, y, n_classes, alpha, X.shape[1])


@fit_bernoulli.mistake("""You add Kα to the denominator. The 2 counts a coin's sides, present and
    absent, however many classes there are.""")
def a_side_for_each_class(X, y, n_classes, alpha):
    return coins_with(X, y, n_classes, alpha, n_classes)


@fit_bernoulli.mistake("""You smooth the class shares too, which is right under another
    convention. Here they are plain shares.""")
def smoothed_prior(X, y, n_classes, alpha):
    prior = (np.bincount(y) + alpha) / (len(y) + n_classes * alpha)
    return prior, lab.reference.fit_bernoulli(X, y, n_classes, alpha)[1]


@fit_bernoulli.also_right
def coin_by_coin(X, y, n_classes, alpha):
    def mean(column):
        heads, tails = np.sum(column == 1) + alpha, np.sum(column == 0) + alpha
        return heads / (heads + tails)

    theta = [[mean(column) for column in X[y == k].T] for k in range(n_classes)]
    return np.bincount(y) / len(y), theta


# ---------------------------------------------------------------------------------------------


def shares(rng, *shape):
    weights = rng.uniform(0.2, 2, shape)
    return weights / weights.sum(axis=-1, keepdims=True)


def coins(rng, K, D):
    return {"prior": shares(rng, K), "theta": rng.uniform(0.05, 0.95, (K, D))}


def emails(N, D, K):
    return lambda rng: {"X": bits(rng, (N, D))} | coins(rng, K, D)


def rare_words(rng):
    theta = rng.uniform(1e-6, 1e-5, (2, 90))
    return {"X": (rng.random((1, 90)) < 0.97).astype(int), "prior": shares(rng, 2), "theta": theta}


bernoulli_log_joint = lab.exercise(
    "bernoulli_log_joint",
    main={"two classes": emails(5, 4, 2), "three classes": emails(4, 6, 3)},
    edge={
        "none of the words": lambda rng: {"X": np.zeros((1, 4), int)} | coins(rng, 3, 4),
        "many rare words": rare_words,
    },
    hints=[
        "There are three parts: the class share, the words that are there, and those that are not.",
        r"$\log\pi + X\,(\log\theta)^\top + (1 - X)\,\big(\log(1 - \theta)\big)^\top$.",
        "`X @ np.log(theta).T` is (N, K), and a vector of shape (K,) is added to each of its rows.",
    ],
    explanation="""
        A product with zeros and ones picks out terms and adds them, so two matrix products score
        every email under every class. The logarithms are taken of single probabilities, never
        of their product. We leave out the division by $p(x)$, which is the same for all classes
        and cannot change the winner.
    """,
)


@bernoulli_log_joint.mistake("""You count only the words that are present. Each absent word adds
    log(1 − θ).""")
def present_only(X, prior, theta):
    return np.log(prior) + X @ np.log(theta).T


@bernoulli_log_joint.mistake("That is log p(x | y). Add the logarithm of the class's share.")
def likelihood_only(X, prior, theta):
    return lab.reference.bernoulli_log_joint(X, np.ones_like(prior), theta)


@bernoulli_log_joint.mistake("""You multiply the probabilities and then take the logarithm, but the
    product has already rounded to 0. Add the logarithms.""")
def logarithm_last(X, prior, theta):
    return np.log(prior * np.where(X[:, None], theta, 1 - theta).prod(axis=2))


@bernoulli_log_joint.also_right
def chosen_sides(X, prior, theta):
    return np.log(np.where(X[:, None], theta, 1 - theta)).sum(axis=2) + np.log(prior)


# ---------------------------------------------------------------------------------------------

linear_weights = lab.exercise(
    "linear_weights",
    main={"three words": lambda rng: coins(rng, 2, 3), "six words": lambda rng: coins(rng, 2, 6)},
    edge={"one word": lambda rng: coins(rng, 2, 1)},
    hints=[
        "When a word appears, the log-odds gain the term for its presence and lose the term for "
        "its absence.",
        r"$w_d = \log\frac{\theta_{1d}}{\theta_{0d}} - \log\frac{1-\theta_{1d}}{1-\theta_{0d}}$.",
        "`theta[1] / theta[0]` gives all the ratios. `np.append(w0, others)` joins the result.",
    ],
    explanation="""
        The intercept is the log-odds of an email with none of the words, and each weight swaps
        one word's absence for its presence. Note what $w_d$ depends on: two coins, and nothing
        about any other word. A copy of a column would get the same weight again.
    """,
)


@linear_weights.mistake("""Your weights are log(θ₁ / θ₀) alone. The intercept counts every word
    as absent, so a word that appears must also take its absence term back.""")
def presence_ratio(prior, theta):
    return np.append(lab.reference.linear_weights(prior, theta)[0], np.log(theta[1] / theta[0]))


@linear_weights.mistake("""Your intercept holds only the class shares. It also has the absence
    term of every word.""")
def bare_intercept(prior, theta):
    return np.append(np.log(prior[1] / prior[0]), lab.reference.linear_weights(prior, theta)[1:])


@linear_weights.mistake("Your intercept comes last. Put it first, like the column of ones.")
def intercept_last(prior, theta):
    return np.roll(lab.reference.linear_weights(prior, theta), -1)


@linear_weights.also_right
def by_trying_each_word(prior, theta):
    D = theta.shape[1]
    odds = lab.reference.bernoulli_log_joint(np.eye(D + 1, D, -1), prior, theta) @ [-1, 1]
    return [odds[0], *(odds[1:] - odds[0])]


# ---------------------------------------------------------------------------------------------

fit_multinomial = lab.exercise(
    "fit_multinomial",
    **fitting_cases(tallies),
    hints=[
        "Pour all the documents of a class into one bag. Its die is that bag's proportions, "
        "after smoothing.",
        r"Add $\alpha$ to every total $T_{kd}$, then divide each row by its own sum.",
        "`X[y == k].sum(axis=0)` gives one class's totals. `sum(axis=1, keepdims=True)` keeps "
        "row sums in a shape that divides the rows.",
    ],
    explanation=r"""
        Smoothing first and normalising afterwards puts the $D\alpha$ in the denominator by
        itself. This is the posterior mean under a Dirichlet prior, the Beta's counterpart for
        more than two faces. A long speech has more say in its era's die than a short one,
        but the same say in $\pi$.
    """,
)


@fit_multinomial.mistake("""You divide by the number of documents, as for the coins. A die is
    rolled once for each word: divide by the class's total of words, plus Dα.""")
def per_document(X, y, n_classes, alpha):
    return coins_with(X, y, n_classes, alpha, 2)


@fit_multinomial.mistake("""Your rows do not sum to 1. Each of the D words gets α, so the
    denominator grows by Dα.""")
def alpha_once(X, y, n_classes, alpha):
    totals = np.eye(n_classes)[y].T @ X
    return np.bincount(y) / len(y), (totals + alpha) / (totals.sum(axis=1, keepdims=True) + alpha)


@fit_multinomial.mistake("Your prior is each class's share of the words. Count documents for it.")
def share_of_words(X, y, n_classes, alpha):
    theta = lab.reference.fit_multinomial(X, y, n_classes, alpha)[1]
    return np.bincount(y, X.sum(axis=1)) / X.sum(), theta


@fit_multinomial.also_right
def class_by_class(X, y, n_classes, alpha):
    groups = [X[y == k] for k in range(n_classes)]
    theta = [(group.sum(axis=0) + alpha) / (group.sum() + X.shape[1] * alpha) for group in groups]
    return [len(group) / len(X) for group in groups], theta


# ---------------------------------------------------------------------------------------------


def distributions(D, only_q=0, neither=0):
    def draw(rng):
        p = np.append(shares(rng, D), np.zeros(only_q + neither))
        q = np.append(shares(rng, D + only_q), np.zeros(neither))
        order = rng.permutation(len(p))
        return {"p": p[order], "q": q[order]}

    return draw


information = lab.exercise(
    "information",
    main={"three words": distributions(3), "seven words": distributions(7)},
    edge={
        "words that p never uses": distributions(3, only_q=2),
        "a word that neither uses": distributions(4, neither=1),
    },
    hints=[
        "The first two are averages of a surprise, both weighted by `p`. Leave out the words that "
        "`p` never uses before you take any logarithm.",
        r"$-\sum p_d\log_2 p_d$, then $-\sum p_d\log_2 q_d$, then the second minus the first.",
        "`used = p > 0` is a mask for both arrays, and `np.log2` gives bits.",
    ],
    explanation=r"""
        $p\log p$ tends to 0 with $p$, but NumPy computes $0 \cdot (-\infty)$ as NaN, hence the
        mask. It treats the two arguments differently, and so does KL, which is not symmetric: a
        model pays a little for expecting words that never come, and without limit for ruling
        out words that do.
    """,
)


@information.mistake("""You use natural logarithms, which is right under another convention (the
    unit is then the nat). For bits, use `np.log2`.""")
def in_nats(p, q):
    return tuple(np.log(2) * part for part in lab.reference.information(p, q))


@information.mistake("""Where p is 0 you compute 0 · log 0, which is NaN. Leave those words
    out.""")
def unmasked(p, q):
    entropy, cross_entropy = -p @ np.log2(p), -p @ np.log2(q)
    return entropy, cross_entropy, cross_entropy - entropy


@information.mistake("Your KL is negative. It is the cross-entropy minus the entropy.")
def negative_divergence(p, q):
    entropy, cross_entropy, divergence = lab.reference.information(p, q)
    return entropy, cross_entropy, -divergence


@information.also_right
def divergence_first(p, q):
    entropy = sum(a * math.log2(1 / a) for a in p if a)
    divergence = sum(a * math.log2(a / b) for a, b in zip(p, q) if a)
    return entropy, entropy + divergence, divergence


# ---------------------------------------------------------------------------------------------


def speeches(lengths, D, K, alike=False):
    def draw(rng):
        theta = shares(rng, K, D)
        if alike:  # so that even a long speech leaves some doubt
            theta = 0.01 * theta + 0.99 * shares(rng, D)
        X = np.array([rng.multinomial(length, theta[0]) for length in lengths])
        return {"X": X, "prior": shares(rng, K), "theta": theta}

    return draw


multinomial_posterior = lab.exercise(
    "multinomial_posterior",
    main={"two classes": speeches([5, 9, 7], 4, 2), "three classes": speeches([4, 8, 6, 9], 5, 3)},
    edge={
        "a long speech and a short one": speeches([6000, 5], 4, 3, alike=True),
        "no words": speeches([0], 4, 3),
    },
    hints=[
        "Find the scores in logarithms, then turn each row into probabilities. Adding a constant "
        "to a row does not change them.",
        r"$S = \log\pi + X(\log\theta)^\top$. Subtract each row's maximum, exponentiate, and "
        "divide by the row's sum.",
        "Pass `axis=1, keepdims=True` to both `max` and `sum`.",
    ],
    explanation="""
        This is a softmax of linear scores, so the multinomial model is linear too. It has no
        term for absent words, as a count of 0 adds nothing. The multinomial coefficient, which
        counts the orders of the words, is the same for every class and cancels. With no words
        at all, the prior comes back unchanged.
    """,
)


@multinomial_posterior.mistake("You leave out the prior. Add its logarithm to the scores.")
def flat_prior(X, prior, theta):
    return lab.reference.multinomial_posterior(X, np.ones_like(prior), theta)


@multinomial_posterior.mistake("""For the long speech every exponential rounds to 0, and you divide
    0 by 0. Subtract each row's own largest score first; one maximum for all rows is not enough.""")
def unshifted(X, prior, theta):
    joint = prior * np.exp(X @ np.log(theta).T)
    return joint / joint.sum(axis=1, keepdims=True)


@multinomial_posterior.mistake("""You return the scores, which are logarithms of joint
    probabilities. Exponentiate them and scale each row to sum to 1.""")
def scores_only(X, prior, theta):
    return np.log(prior) + X @ np.log(theta).T


@multinomial_posterior.also_right
def word_by_word(X, prior, theta):
    beliefs = np.tile(prior, (len(X), 1))
    for counts, chances in zip(X.T, theta.T):
        beliefs = beliefs * (chances / chances.max()) ** counts[:, None]
        beliefs /= beliefs.sum(axis=1, keepdims=True)
    return beliefs
