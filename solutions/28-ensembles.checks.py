"""Checks for ensembles."""

import numpy as np

from autograde.checking import Checks, Probe, Property, Reject

lab = Checks()


def signs(rng, *shape):
    return rng.choice([-1, 1], shape)


def jury(M, N):
    return lambda rng: {"votes": signs(rng, M, N), "alphas": rng.uniform(0.05, 1.2, M) ** 2}


def even_split(rng):
    votes = np.column_stack([signs(rng, 4, 6), rng.permutation([1, 1, -1, -1])])
    return {"votes": votes, "alphas": np.ones(4)}


weighted_vote = lab.exercise(
    "weighted_vote",
    main={"five voters": jury(5, 14), "nine voters": jury(9, 12)},
    edge={"a tie": even_split, "one voter": jury(1, 6)},
    compare=Property("agrees_but_for_ties"),
    hints=[
        "Because the votes are ±1, adding them up tells you which side is heavier.",
        r"For sample $n$, look at the sign of $\sum_m \alpha_m \text{votes}_{mn}$.",
        "`alphas @ votes` has all N sums. `np.where` can turn them into ±1; `np.sign` gives 0 in "
        "a tie.",
    ],
    explanation="""
        With labels ±1, counting is a matrix product. Only the sign is kept, so the weights need
        not sum to 1. The size of the sum is useful too: divided by the total weight, it says
        how nearly unanimous the vote was.
    """,
)


@weighted_vote.mistake("Every voter counts the same in your vote. Multiply each by its weight.")
def unweighted(votes, alphas):
    return np.where(votes.sum(axis=0) > 0, 1, -1)


@weighted_vote.mistake("`np.sign` gives 0 in a tie, which is neither class. Choose +1 or −1 there.")
def abstains(votes, alphas):
    return np.sign(alphas @ votes)


@weighted_vote.also_right
def weigh_both_sides(votes, alphas):
    return [1 if alphas[v == 1].sum() >= alphas[v == -1].sum() else -1 for v in votes.T]


# ---------------------------------------------------------------------------------------------


def samples(rng, N, D):
    return {"X": rng.normal(size=(N, D)), "y": rng.normal(size=N)}


def named_rows(rng, N, D):
    # Whole numbers survive the nudge, so the property can still tell which row is which.
    return {"X": rng.integers(50, size=(N, D)) * 1.0, "y": rng.choice(999, N, replace=False) * 1.0}


def bags(N, D, n_models):
    # Enough models that a fair draw misses a row less than once in ten million runs.
    return lambda rng: named_rows(rng, N, D) | {"n_models": n_models, "rng": rng}


bagging = lab.exercise(
    "bagging",
    main={"seven rows": bags(7, 3, 18), "five rows": bags(5, 2, 19)},
    driver="watch_bags",
    compare=Property("is_bagging", same_form=False),
    hints=[
        "Draw row numbers, not rows. The same numbers pick from `X`, pick from `y` and say what "
        "is in the bag.",
        r"For each model draw $N$ numbers from $0, \dots, N - 1$, independently, so that repeats "
        "can occur.",
        "`rows = rng.integers(N, size=N)`. Start from `np.zeros((n_models, N), dtype=bool)` and "
        "set `in_bag[m, rows] = True`.",
    ],
    explanation="""
        Without replacement, N rows out of N would be the same data in another order, and every
        tree would be the same. A repeated row simply counts twice in the fit. No model depends
        on another, so bagging can use as many processors as it has models.
    """,
)


def bagging_with(draw):
    def bag(fit, X, y, n_models, rng):
        models, in_bag = [], np.zeros((n_models, len(y)), dtype=bool)
        for m in range(n_models):
            rows = draw(rng, len(y))
            models.append(fit(X[rows], y[rows]))
            in_bag[m, rows] = True
        return models, in_bag

    return bag


@bagging.mistake("""You draw without replacement, so every model gets the same rows in another
    order. A bootstrap sample has repeats.""")
def shuffles(*arguments):
    return bagging_with(lambda rng, N: rng.permutation(N))(*arguments)


@bagging.mistake("Your matrix marks the rows that a model missed. `in_bag` marks those it saw.")
def marks_the_missed(*arguments):
    models, in_bag = lab.reference.bagging(*arguments)
    return models, ~in_bag


@bagging.also_right
def by_multiplicities(*arguments):
    def draw(rng, N):
        return np.repeat(np.arange(N), rng.multinomial(N, np.full(N, 1 / N)))

    return bagging_with(draw)(*arguments)


# ---------------------------------------------------------------------------------------------


def ballots(M, N, ties=False, unjudged=0):
    def draw(rng):
        y, in_bag = signs(rng, N), np.zeros((M, N), dtype=bool)
        for n in range(N):
            judges = 0 if n < unjudged else rng.choice([2, 4] if ties else [1, 3])
            in_bag[:, n] = rng.permutation(M) >= judges
        right = rng.random((M, N)) < np.where(in_bag, 0.95, 0.6)
        return {"votes": np.where(right, y, -y), "in_bag": in_bag, "y": y}

    return draw


oob_error = lab.exercise(
    "oob_error",
    main={"seven models": ballots(7, 13), "six models": ballots(6, 17)},
    edge={"tied votes": ballots(7, 11, ties=True), "seen by all": ballots(5, 12, unjudged=3)},
    equivalent={
        "lead = y * np.mean(votes, axis=0, where=~in_bag)": "a mean has the sign of its sum"
    },
    hints=[
        "Work down each column: silence the models that saw this sample, and add up the rest.",
        r"Let $s_n$ be that sum. Sample $n$ costs 1 if $y_n s_n < 0$, and ½ if $s_n = 0$. Average "
        "over the samples that have at least one judge.",
        "`votes * ~in_bag` zeroes the silenced votes. `in_bag.all(axis=0)` finds the samples with "
        "no judge; their sum is 0 too, but they are not ties.",
    ],
    explanation="""
        The vote comes first and the error afterwards, since we are testing the ensemble and not
        its members. Each verdict rests on only about 37% of the models, so with few of them
        the estimate is pessimistic. The gap closes once that third is itself a large ensemble.
    """,
)


@oob_error.mistake("""All the models vote, including those that were trained on the sample. That
    is the training error. Count only the votes where `in_bag` is False.""")
def everyone_votes(votes, in_bag, y):
    return lab.reference.oob_error(votes, np.zeros_like(in_bag), y)


@oob_error.mistake("""This is the error of single models on the rows that they missed. Let those
    models vote on each sample first, and then count the wrong verdicts.""")
def no_vote(votes, in_bag, y):
    return np.mean((votes != y)[~in_bag])


@oob_error.mistake("""A sample that every model saw counts as a tie in your mean. It has no
    verdict: leave it out of both the sum and the count.""")
def unjudged_as_ties(votes, in_bag, y):
    return np.mean(1 - np.sign(y * (votes * ~in_bag).sum(axis=0))) / 2


@oob_error.also_right
def sample_by_sample(votes, in_bag, y):
    wrong = [np.mean(v[~saw] != t) for v, saw, t in zip(votes.T, in_bag.T, y) if not saw.all()]
    return np.mean([0.5 if share == 0.5 else share > 0.5 for share in wrong])


# ---------------------------------------------------------------------------------------------


def forest(N, D, n_trees, n_features):
    sizes = {"n_trees": n_trees, "n_features": n_features}
    return lambda rng: named_rows(rng, N, D) | sizes | {"rng": rng}


random_forest = lab.exercise(
    "random_forest",
    main={"2 of 5 features": forest(6, 5, 18, 2), "3 of 4": forest(5, 4, 17, 3)},
    edge={"all the features": forest(5, 3, 17, 3)},
    driver="watch_bags",
    compare=Property("is_forest", same_form=False),
    hints=[
        "`bagging` wants a learner of two arguments, and `fit` takes three. Define two small "
        "functions inside yours: `candidates`, and a learner that passes it on.",
        r"Each call of `candidates()` draws `n_features` of the numbers $0, \dots, D - 1$, without "
        "replacement. The tree still gets all the columns of its rows.",
        "`rng.choice(D, n_features, replace=False)` draws. Pass `candidates` itself, with no "
        "brackets: `lambda X_bag, y_bag: fit(X_bag, y_bag, candidates)`.",
    ],
    explanation="""
        Rows are drawn once a tree, with replacement, and columns once a node, without. Drawing
        the columns once a tree is another method, random subspaces: there a tree may never
        meet the best feature, whereas here it only has to wait for it.
    """,
)


def forest_with(make_candidates):
    def grow(fit, X, y, n_trees, n_features, rng):
        def fit_one(X, y):
            return fit(X, y, make_candidates(rng, X.shape[1], n_features))

        return bagging_with(lambda rng, N: rng.choice(N, N))(fit_one, X, y, n_trees, rng)

    return grow


@random_forest.mistake("""You draw the columns once for each tree. A forest draws them at every
    node: put the draw inside `candidates`.""")
def once_a_tree(*arguments):
    return forest_with(lambda rng, D, k: rng.choice(D, k, replace=False).copy)(*arguments)


@random_forest.mistake("""A column can come up twice, which leaves the node fewer candidates. Pass
    `replace=False`.""")
def repeated_columns(*arguments):
    return forest_with(lambda rng, D, k: lambda: rng.choice(D, k))(*arguments)


@random_forest.also_right
def by_shuffling(*arguments):
    return forest_with(lambda rng, D, k: lambda: sorted(rng.permutation(D)[:k]))(*arguments)


# ---------------------------------------------------------------------------------------------


def weak_voters(N, n_rounds):
    """Column t of X is a voter that is better than chance, but not perfect, in round t."""

    def draw(rng):
        y, weights, columns = signs(rng, N), np.full(N, 1 / N), []
        for _ in range(n_rounds):
            wrong = rng.random(N) < 0.25
            error = weights @ wrong
            if not 0.05 < error < 0.45:
                raise Reject
            weights = weights / np.where(wrong, 2 * error, 2 * (1 - error))
            columns.append(np.where(wrong, -y, y))
        return {"X": np.column_stack(columns), "y": y, "n_rounds": n_rounds}

    return draw


adaboost = lab.exercise(
    "adaboost",
    main={"three rounds": weak_voters(8, 3), "four rounds": weak_voters(11, 4)},
    edge={"one round": weak_voters(7, 1)},
    driver="watch_adaboost",
    equivalent={
        "agreement = y / models[-1](X)": "dividing by ±1 is multiplying by it",
        "weights = weights * np.exp(-alphas[-1] / agreement)": "likewise",
        "error = weights[agreement < 1].sum()": "the agreement is ±1, so below 1 means −1",
    },
    hints=[
        "Each round has four steps: fit, measure the weighted error, find the model's say, and "
        "reweight the samples.",
        r"$\varepsilon$ is the sum of $w_n$ over the mistakes. After multiplying by "
        r"$e^{-\alpha y_n h(x_n)}$, dividing by the new sum is the same as dividing by $Z$.",
        "`y * model(X)` is +1 where the model is right and −1 where it is wrong, so it serves "
        "both as a mask and in `np.exp`.",
    ],
    explanation="""
        At the best α the factor Z is 2√(ε(1 − ε)), which is below 1 for any ε below ½. The
        loss starts at 1 and bounds the training error, so that error is at most the product
        of the Zs. Voters that stay a little better than a coin drive it to zero exponentially.
    """,
)


def adaboost_with(say=1, push=1, weighted=True, normalised=True):
    def boost(fit, X, y, n_rounds):
        weights, models, alphas = np.ones(len(y)) / len(y), [], []
        for _ in range(n_rounds):
            models.append(fit(X, y, weights))
            wrong = models[-1](X) != y
            error = np.average(wrong, weights=weights if weighted else None)
            alpha = np.log(1 / error - 1) / 2
            alphas.append(say * alpha)
            weights = weights * np.exp(push * np.where(wrong, alpha, -alpha))
            weights = weights / (weights.sum() if normalised else 1)
        return models, alphas

    return boost


@adaboost.mistake("""Your alphas are twice ours, which is right under another convention
    (scikit-learn's) and gives the same verdicts. Ours have a factor ½.""")
def without_the_half(*arguments):
    return adaboost_with(say=2)(*arguments)


@adaboost.mistake("""You leave the ½ out of α, so the weights move twice as far in the exponent
    as they should.""")
def overshoots(*arguments):
    return adaboost_with(say=2, push=2)(*arguments)


@adaboost.mistake("Your error counts the mistakes. It should add up their weights.")
def plain_error(*arguments):
    return adaboost_with(weighted=False)(*arguments)


@adaboost.mistake("After the first round your weights no longer sum to 1. Divide by their sum.")
def never_rescaled(*arguments):
    return adaboost_with(normalised=False)(*arguments)


@adaboost.also_right
def from_the_running_score(fit, X, y, n_rounds):
    score, models, alphas = np.zeros(len(y)), [], []
    for _ in range(n_rounds):
        weights = np.exp(-y * score) / np.exp(-y * score).sum()
        models.append(fit(X, y, weights=weights))
        alphas.append(np.arctanh(weights @ (y * models[-1](X))))
        score += alphas[-1] * models[-1](X)
    return models, alphas


# ---------------------------------------------------------------------------------------------


def boosting(N, D, n_rounds, start=None):
    def draw(rng):
        given = {"fit": Probe("made_up_fit", scale=0.7), "gradient": Probe("made_up_gradient")}
        settings = {"start": start or rng.normal(), "rate": rng.uniform(0.15, 0.4)}
        return given | samples(rng, N, D) | settings | {"n_rounds": n_rounds}

    return draw


gradient_boosting = lab.exercise(
    "gradient_boosting",
    main={"two rounds": boosting(7, 3, 2), "five rounds": boosting(6, 2, 5)},
    edge={"one round": boosting(5, 2, 1), "a whole number to start": boosting(5, 2, 3, start=2)},
    driver="boosted_predictions",
    hints=[
        "Keep the current predictions for the training rows in a vector, and bring it up to date "
        "after each new model.",
        r"Repeat: find $g$ at $f$, fit $h$ to $-g$, and set $f \leftarrow f + \eta\, h(X)$.",
        "`np.full(len(y), start)` begins. If `start` is a whole number, so is that array: write "
        "`f = f + ...`, since `+=` cannot put fractions into it.",
    ],
    explanation="""
        The running vector saves asking all the earlier models again in each round. The learner
        only ever does regression, whatever the loss: pass the gradient of the absolute loss and
        the same code ignores outliers; pass that of the logistic loss and it classifies.
    """,
)


@gradient_boosting.mistake("""You fit each model to the gradient, which points uphill, and then
    add it. Fit to the negative gradient.""")
def uphill(fit, gradient, *rest):
    return lab.reference.gradient_boosting(fit, lambda y, f: -gradient(y, f), *rest)


@gradient_boosting.mistake("""You fit to the residuals y − f, which is right for the squared loss
    only. Call the `gradient` that is passed in.""")
def always_residuals(fit, gradient, *rest):
    return lab.reference.gradient_boosting(fit, lambda y, f: f - y, *rest)


@gradient_boosting.mistake("""Your running predictions take each model's full step. Multiply it
    by `rate` there too, or later models repair a sum that nobody will use.""")
def full_steps(fit, gradient, X, y, start, rate, n_rounds):
    return lab.reference.gradient_boosting(fit, gradient, X, y, start, 1, n_rounds)


@gradient_boosting.also_right
def summing_afresh(fit, gradient, X, y, start, rate, n_rounds):
    models = []
    while len(models) < n_rounds:
        steps = sum((model(X) for model in models), np.zeros(len(y)))
        models += [fit(X, -gradient(y, start + rate * steps))]
    return models


# ---------------------------------------------------------------------------------------------


def leaf(N, lam=None):
    def draw(rng):
        penalty = rng.uniform(1.3, 3) if lam is None else lam
        return {"g": rng.normal(0.5, 1, N), "h": rng.uniform(0.1, 0.9, N), "lam": penalty}

    return draw


leaf_weight = lab.exercise(
    "leaf_weight",
    main={"four samples": leaf(4), "nine samples": leaf(9)},
    edge={"no penalty": leaf(5, lam=0.0), "one sample": leaf(1)},
    hints=[
        "A parabola that opens upwards is lowest where its slope is zero.",
        r"The slope in $v$ is $G + (H + \lambda)\, v$.",
        "`g.sum()` is $G$ and `h.sum()` is $H$. Add `lam` once, after summing.",
    ],
    explanation="""
        This is a Newton step for one number. Under the squared loss it is the sum of the
        residuals over N + λ: their mean, as if λ further samples had a residual of 0. A leaf of
        four is shrunk a lot by that, and a leaf of four hundred hardly at all.
    """,
)


@leaf_weight.mistake("The leaf should move against the gradient: a minus sign is missing.")
def with_the_gradient(g, h, lam):
    return g.sum() / (h.sum() + lam)


@leaf_weight.mistake("""You use means, or add λ to every sample, which is right under another
    convention. Here G and H are sums, and λ is added once.""")
def with_means(g, h, lam):
    return -g.mean() / (h.mean() + lam)


@leaf_weight.mistake("You divide by the number of samples. That equals H only when every h is 1.")
def counts_samples(g, h, lam):
    return -g.sum() / (len(g) + lam)


@leaf_weight.also_right
def as_a_weighted_mean(g, h, lam):
    return np.average([*(-g / h), 0], weights=[*h, lam])


# ---------------------------------------------------------------------------------------------


def split(N, n_left, lam=None, rent=0.05):
    def draw(rng):
        left, case = rng.permutation(N) < n_left, leaf(N, lam)(rng)
        return case | {"g": case["g"] + 2 * left, "left": left, "gamma": rent * rng.uniform(1, 4)}

    return draw


split_gain = lab.exercise(
    "split_gain",
    main={"3 and 4": split(7, 3), "6 and 3": split(9, 6)},
    edge={"no penalties": split(6, 2, 0.0, 0), "not worth the rent": split(5, 1, rent=30)},
    hints=[
        "The same expression appears three times: for the left rows, the right rows and all the "
        "rows. Write it once.",
        r"A leaf is worth $\frac12 G^2 / (H + \lambda)$. Add the two children, then subtract the "
        r"parent and $\gamma$.",
        "`g[left].sum()` is $G_L$ and `g[~left].sum()` is $G_R$. Square after summing.",
    ],
    explanation="""
        G is large only when a leaf's samples want to move the same way, so the gain rewards
        parting those that want to go up from those that want to go down. It needs only sums,
        which is why libraries can collect g and h in a histogram once and score every threshold
        from that. With λ > 0 it can be negative even before the rent.
    """,
)


@split_gain.mistake("""You leave out the ½, which is right under another convention: it only
    rescales γ. Our gain is the fall in the objective itself.""")
def doubled(g, h, left, lam, gamma):
    return 2 * lab.reference.split_gain(g, h, left, lam, 0) - gamma


@split_gain.mistake("You halve γ too. It stands outside the bracket.")
def half_the_rent(g, h, left, lam, gamma):
    return lab.reference.split_gain(g, h, left, lam, gamma / 2)


@split_gain.mistake("""You add up the squares of g. G² is the square of the sum, in which opposite
    pulls cancel.""")
def squares_first(g, h, left, lam, gamma):
    a, b, both = (np.sum(g[s] ** 2) / (h[s].sum() + lam) for s in (left, ~left, left | ~left))
    return (a + b - both) / 2 - gamma


@split_gain.also_right
def objective_before_and_after(g, h, left, lam, gamma):
    def objective(g, h):
        v = lab.reference.leaf_weight(g, h, lam)
        return np.sum(g * v + h * v**2 / 2) + lam * v**2 / 2 + gamma

    return objective(g, h) - objective(g[left], h[left]) - objective(g[~left], h[~left])


# ---------------------------------------------------------------------------------------------


def folded(N, D, M, K):
    def draw(rng):
        fits = [Probe("made_up_fit", scale=0.3 + 0.4 * m) for m in range(M)]
        return {"fits": fits} | samples(rng, N, D) | {"folds": rng.permutation(N) % K}

    return draw


out_of_fold = lab.exercise(
    "out_of_fold",
    main={"three folds": folded(8, 4, 2, 3), "four folds": folded(9, 2, 3, 4)},
    edge={
        "one learner": folded(6, 3, 1, 2),
        "a fold for each row": folded(5, 3, 2, 5),
        "whole-number targets": lambda rng: folded(7, 4, 2, 3)(rng) | {"y": rng.permutation(7)},
    },
    hints=[
        "Make the empty table first, and fill it a fold and a learner at a time. The rows must "
        "stay in their original order.",
        r"For fold $k$, fit to the rows with $\text{folds}_n \ne k$ and predict those with "
        r"$\text{folds}_n = k$.",
        "With `held = folds == k`, the model is `fit(X[~held], y[~held])`, and its predictions "
        "go to `table[held, m]`.",
    ],
    explanation="""
        Writing through the mask keeps row n of the table beside `y[n]`, which the second model
        relies on. The K × M models are then thrown away. For new data each learner is fitted
        once more to the whole training set, and only the way of combining them is kept.
    """,
)


@out_of_fold.mistake("""Your models are fitted to all the rows, so each has seen what it
    predicts. Fit to the rows outside the fold.""")
def in_sample(fits, X, y, folds):
    return np.column_stack([fit(X, y)(X) for fit in fits])


@out_of_fold.mistake("""Your rows come fold by fold, so they no longer line up with `y`. Write
    each prediction to the row that it belongs to.""")
def in_fold_order(fits, X, y, folds):
    return lab.reference.out_of_fold(fits, X, y, folds)[np.argsort(folds, kind="stable")]


@out_of_fold.also_right
def row_by_row(fits, X, y, folds):
    return [
        [fit(X[folds != k], y[folds != k])(x[None])[0] for fit in fits] for x, k in zip(X, folds)
    ]
