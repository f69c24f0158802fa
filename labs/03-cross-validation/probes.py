"""Callables, drivers and properties for this lab's checks."""

import copy
import math

import numpy as np


def made_up_model(X_train, y_train, X_new):
    """Predictions that depend on every training row, though not on their order."""
    weights = np.arange(1, X_train.shape[1] + 1)
    return np.mean(y_train * np.cos(X_train @ weights)) + np.sin(X_new @ weights)


def made_up_choice(X, y):
    return np.argsort(np.sin(y @ X))[:3]


def made_up_score(degree, lam, twist):
    """A rugged landscape, in which the best λ depends on the degree."""
    return 900 + 100 * math.sin(twist * (degree + 0.3) * (math.log(lam) - 1.7))


def watch_deals(split, rng, **sizes):
    """Deal twice from one state of the generator, then several times from later states."""

    def deal(rng):
        parts = split(*sizes.values(), rng)
        return None if parts is None else [np.asarray(part).tolist() for part in parts]

    again = deal(copy.deepcopy(rng))
    return {"deals": [deal(rng) for _ in range(12)], "again": again}


def _fault_in_deals(got, N, n_parts, fault_in_sizes):
    deals = got["deals"]
    for parts in deals:
        if parts is None:
            return "Your function returns `None`. Is a `return` missing?"
        if len(parts) != n_parts or not all(isinstance(part, list) for part in parts):
            return f"Return {n_parts} arrays of row numbers."
        rows = [row for part in parts for row in part]
        if not all(type(row) is int for row in rows):
            return "Row numbers must be integers, so that they can index an array."
        if len(set(rows)) < len(rows):
            return "A row appears twice. Shuffle the rows once, and cut that one order into parts."
        if set(rows) != set(range(N)):
            return f"The parts must hold exactly the rows 0 to {N - 1}; yours hold {len(rows)}."
        if fault := fault_in_sizes([len(part) for part in parts]):
            return fault
    if got["again"] != deals[0]:
        return "Your shuffle does not come from `rng`. Draw from it, and from nothing else."
    # Leave-one-out has the same folds however it is shuffled.
    groupings = {frozenset(map(frozenset, parts)) for parts in deals}
    if len(groupings) == 1 and n_parts < N:
        return "The same rows end up together every time. Shuffle with `rng` before you cut."
    return None


def is_split(got, expected, N, n_valid, n_test, **_):
    wanted = [N - n_valid - n_test, n_valid, n_test]

    def fault(sizes):
        return sizes != wanted and f"Train, valid and test need {wanted} rows; yours have {sizes}."

    return _fault_in_deals(got, N, 3, fault)


def are_folds(got, expected, N, k, **_):
    def fault(sizes):
        return np.ptp(sizes) > 1 and f"Your folds have sizes {sizes}; they may differ by 1 at most."

    return _fault_in_deals(got, N, k, fault)


def watch_search(random_search, twist, max_degree, lam_min, lam_max, n_trials, rng):
    """Run a search on a made-up score that notes what it is asked."""

    def run(n_trials, rng):
        trials = []

        def score(degree, lam):
            trials.append((float(degree), float(lam), made_up_score(degree, lam, twist)))
            return trials[-1][2]

        return random_search(score, max_degree, lam_min, lam_max, n_trials, rng), trials

    first, again = (run(3, copy.deepcopy(rng))[1] for _ in range(2))
    best, trials = run(n_trials, rng)
    uses_rng = first == again != run(3, rng)[1]
    # Summaries keep the stored results small.
    degrees, lams, scores = np.reshape(trials, (-1, 3)).T
    return {
        "best": best,
        "calls": len(trials),
        "uses rng": uses_rng,
        "degrees": np.unique(degrees),
        "distinct λ": len(set(lams)),
        "λ quantiles": np.quantile(lams, np.linspace(0, 1, 21)) if trials else None,
        "lowest": trials[scores.argmin()][:2] if trials else None,
    }


def is_random_search(got, expected, max_degree, lam_min, lam_max, n_trials, **_):
    if got["best"] is None:
        return "Your function returns `None`. Is a `return` missing?"
    if got["calls"] != n_trials:
        return f"You call `score` {got['calls']} times in {n_trials} trials; call it once a trial."
    degrees, allowed = set(got["degrees"]), set(range(1, max_degree + 1))
    if degrees - allowed:
        return f"You try degree {min(degrees - allowed):g}; draw whole numbers, 1 to {max_degree}."
    levels = np.log(got["λ quantiles"] / lam_min) / np.log(lam_max / lam_min)
    if not np.all(np.abs(levels - 0.5) <= 0.5 + 1e-9):
        return "You try a λ that is not between `lam_min` and `lam_max`."
    if not got["uses rng"]:
        return "Your trials do not come from `rng`. Draw from it, and make no other generator."
    if got["distinct λ"] < 0.9 * n_trials:
        return "You try the same λ again and again. Draw a new one in every trial."
    # In 300 fair trials, either of these happens less than once in ten million runs.
    if n_trials >= 300:
        if allowed - degrees:
            return f"Degree {min(allowed - degrees)} never comes up in {n_trials} trials."
        if np.abs(levels - np.linspace(0, 1, 21)).max() > 0.175:
            return "Your values of log λ are not spread evenly between the two limits."
    if np.shape(got["best"]) != (2,) or not np.allclose(got["best"], got["lowest"], atol=0):
        return "Return the pair `(degree, lam)` that had the lowest score among your trials."
    return None


def use_twice(with_selection, first, second):
    """Build one model and call it on two sets of data, as two folds would."""
    model = with_selection(made_up_choice, made_up_model)
    if not callable(model):
        raise TypeError("`with_selection` must return a function. Is a `return` missing?")
    return [model(*first), model(*second)]
