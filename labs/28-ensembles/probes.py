"""Made-up learners, drivers and properties for this lab's checks."""

import copy

import numpy as np


def agrees_but_for_ties(got, expected, votes, alphas):
    """In these cases only an even split between equal voters is a tie."""
    if not np.isin(got, [-1, 1]).all():
        return "Every verdict must be +1 or −1, in a tie too."
    tied = (np.ptp(alphas) == 0) & (2 * np.sum(votes == 1, axis=0) == len(votes))
    return None if np.array_equal(got[~tied], expected[~tied]) else ""


def made_up_fit(X, y, scale):
    """A model of no use, but one that depends on every row that it was given."""
    direction = np.sin(scale * y) @ X / len(y) + np.mean(y)
    return lambda X: np.tanh(X @ direction / 4) + scale


def made_up_gradient(y, f):
    return np.arctan(2 * f - y)


def watch_bags(ensemble, X, y, rng, **sizes):
    """Run bagging or a forest on a learner that notes the rows and columns that it is offered."""

    def run(rng):
        bags, offers, made = [], [], []

        def fit(X, y, candidates=None):
            bags.append(np.column_stack([X, y]))
            if candidates is not None:
                offers.append([np.ravel(candidates()).tolist() for _ in range(3)])
            made.append(lambda X: np.ones(len(X)))
            return made[-1]

        result = ensemble(fit, X, y, *sizes.values(), rng)
        if not isinstance(result, tuple | list) or len(result) != 2:
            return None
        seen = {"bags": bags, "offers": offers, "in_bag": np.asarray(result[1])}
        return seen | {"in order": list(result[0]) == made}

    again = run(copy.deepcopy(rng))
    other = run(np.random.default_rng(copy.deepcopy(rng).integers(2**31)))
    seen = run(rng)
    if seen is None:
        return None
    same = np.array_equal(seen["in_bag"], again["in_bag"]) and seen["offers"] == again["offers"]
    differs = not np.array_equal(seen["in_bag"], other["in_bag"])
    # The last column, y, tells the rows apart; it is kept alone to keep the record short.
    table = {tuple(row) for row in np.column_stack([X, y])}
    paired = all(tuple(row) in table for bag in seen["bags"] for row in bag)
    targets = [bag[:, -1] for bag in seen["bags"]]
    return seen | {"bags": targets, "paired": paired, "uses rng": same and differs}


def is_bagging(got, expected, y, n_models, **_):
    if got is None:
        return "Return a pair: the list of models, and then `in_bag`."
    bags, N = got["bags"], len(y)
    if len(bags) != n_models or not got["in order"]:
        return f"Call `fit` {n_models} times, and return what it gives, in that order."
    if any(len(bag) != N for bag in bags):
        return f"Each bootstrap sample must have as many rows as the data, here {N}."
    if not got["paired"]:
        return "`fit` must get whole rows of `X`, each with its own `y`."
    given = (np.array(bags)[:, :, None] == y).any(axis=1)
    if given.all():
        return "Every model sees every row. Draw the rows with replacement."
    if got["in_bag"].dtype != bool or not np.array_equal(got["in_bag"], given):
        return "`in_bag` must be Boolean, and True at [m, n] just when model m was given row n."
    if not got["uses rng"]:
        return "Your draws do not come from `rng`. Draw from it, and make no other generator."
    if (given == given[0]).all():
        return "Every model gets the same sample. Draw a new one for each."
    if not given.any(axis=0).all() or abs(given.mean() - 0.65) > 0.2:
        return "Your samples are not uniform draws from all N rows."
    return None


def is_forest(got, expected, X, y, n_trees, n_features, **_):
    if fault := is_bagging(got, expected, y, n_trees):
        return fault
    trees, D = got["offers"], X.shape[1]
    if len(trees) != n_trees:
        return "Pass your function to the learner: `fit(X_bag, y_bag, candidates)`."
    offers = [offer for tree in trees for offer in tree]
    if any(len(offer) != n_features or len(set(offer)) != n_features for offer in offers):
        return f"`candidates()` must give {n_features} column numbers, all different."
    if set(np.ravel(offers)) != set(range(D)):
        return f"The candidates must be drawn from all the columns, 0 to {D - 1}, and no others."
    if n_features < D and all(set(offer) == set(tree[0]) for tree in trees for offer in tree):
        return "A tree gets the same columns at every node. Draw inside `candidates`."
    return None


def watch_adaboost(adaboost, X, y, n_rounds):
    """The model of round t votes with column t of X, whatever the weights."""
    given = []

    def fit(X, y, weights):
        given.append(np.array(weights, dtype=float))
        column = len(given) - 1
        return lambda X: np.where(X[:, column] > 0, 1, -1)

    models, alphas = adaboost(fit, X, y, n_rounds)
    votes = np.array([model(X) for model in models])
    return {"alphas": alphas, "weights given to fit": np.array(given), "votes": votes}


def boosted_predictions(gradient_boosting, fit, gradient, X, y, start, rate, n_rounds):
    """What each of the returned models predicts, a row for each."""
    models = gradient_boosting(fit, gradient, X, y, start, rate, n_rounds)
    return None if models is None else np.array([model(X) for model in models])
