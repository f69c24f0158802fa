"""Checks for cross-validation."""

import math

import numpy as np

from autograde.checking import Checks, Probe, Property

lab = Checks()


def piles(n_valid, n_test):
    return lambda rng: {
        "N": int(rng.integers(17, 40)),
        "n_valid": n_valid,
        "n_test": n_test,
        "rng": rng,
    }


three_way_split = lab.exercise(
    "three_way_split",
    main={"more for validation": piles(5, 3), "more for testing": piles(2, 6)},
    edge={"no test rows": piles(4, 0)},
    driver="watch_deals",
    compare=Property("is_split", same_form=False),
    hints=[
        "Shuffle all the row numbers once, like a pack of cards, and cut the pack in two places.",
        "With `n_train = N - n_valid - n_test`, the cuts are at `n_train` and at "
        "`n_train + n_valid`.",
        "`rng.permutation(N)` shuffles. Take three slices of it, or call `np.split` with the two "
        "cuts. Beware that `order[-0:]` is the whole array.",
    ],
    explanation="""
        Cutting one permutation makes overlaps and omissions impossible, which three separate
        draws would not. Returning row numbers lets the same split index `X`, `y` and anything
        else that has a row for each sample. A random split suits independent samples; rows
        from one patient or one week should stay together.
    """,
)


@three_way_split.mistake("""You cut the rows as they lie. Data often comes sorted, by date or by
    label, so shuffle with `rng` first.""")
def unshuffled(N, n_valid, n_test, rng):
    return np.split(np.arange(N), [N - n_valid - n_test, N - n_test])


@three_way_split.mistake("""You return the test rows before the validation rows. The order is
    train, valid, test.""")
def test_before_valid(N, n_valid, n_test, rng):
    return lab.reference.three_way_split(N, n_test, n_valid, rng)


@three_way_split.mistake("""With `n_test` = 0, the slice `[-n_test:]` is the whole array, because
    −0 is 0. Count the cuts from the front.""")
def negative_slices(N, n_valid, n_test, rng):
    order = rng.permutation(N)
    return order[: -n_valid - n_test], order[-n_valid - n_test : -n_test], order[-n_test:]


@three_way_split.also_right
def by_shuffled_labels(N, n_valid, n_test, rng):
    labels = np.repeat([2, 1, 0], [n_test, n_valid, N - n_valid - n_test])
    rng.shuffle(labels)
    return [np.flatnonzero(labels == pile) for pile in range(3)]


# ---------------------------------------------------------------------------------------------


def samples(rng, N, D):
    return {"model": Probe("made_up_model"), "X": rng.normal(size=(N, D)), "y": rng.normal(2, 2, N)}


def held_out(N, D, n_train, n_held):
    def draw(rng):
        order = rng.permutation(N)
        return samples(rng, N, D) | {"train": order[:n_train], "held_out": order[-n_held:]}

    return draw


held_out_error = lab.exercise(
    "held_out_error",
    main={"all rows in use": held_out(9, 2, 6, 3), "some rows in neither": held_out(12, 3, 5, 4)},
    edge={"one held-out row": held_out(6, 2, 5, 1), "the training error": held_out(5, 2, 5, 5)},
    hints=[
        "The model gets the features and targets of the training rows, and only the features of "
        "the held-out rows. Their targets are for marking.",
        r"With $\hat y$ the model's predictions, return $\sqrt{\text{mean}\,(y - \hat y)^2}$ over "
        "the held-out rows.",
        "`X[train]` picks rows. Call `model` once, then use `np.mean` and `np.sqrt`.",
    ],
    explanation="""
        `y[held_out]` is never passed to the model, so the model cannot cheat, whatever it does
        inside. Passing the training rows as `held_out` gives the training error. In terms of
        the squared loss L of lab 1, the RMSE is √(2L): it ranks models in the same way, and has
        the unit of `y`.
    """,
)


@held_out_error.mistake("You return the mean squared error. Take its square root.")
def without_the_root(model, X, y, train, held_out):
    return lab.reference.held_out_error(model, X, y, train, held_out) ** 2


@held_out_error.mistake("""You take the root of the loss with its ½. The RMSE is the root of the
    plain mean of the squared errors.""")
def with_the_half(model, X, y, train, held_out):
    return lab.reference.held_out_error(model, X, y, train, held_out) / np.sqrt(2)


@held_out_error.mistake("""You train on all of `X` and `y`, so the model has seen the rows that
    judge it. Give it only the rows `train`.""")
def trains_on_everything(model, X, y, train, held_out):
    return lab.reference.held_out_error(model, X, y, np.arange(len(y)), held_out)


@held_out_error.also_right
def one_row_at_a_time(model, X, y, train, held_out):
    misses = [y[n] - model(X[train], y[train], X[[n]])[0] for n in held_out]
    return math.hypot(*misses) / math.sqrt(len(misses))


# ---------------------------------------------------------------------------------------------


def folding(k, left_over):
    return lambda rng: {"N": k * int(rng.integers(5, 12)) + left_over, "k": k, "rng": rng}


k_fold_indices = lab.exercise(
    "k_fold_indices",
    main={"four equal folds": folding(4, 0), "three equal folds": folding(3, 0)},
    edge={
        "three rows left over": folding(5, 3),
        "leave-one-out": lambda rng: {"N": 6, "k": 6, "rng": rng},
    },
    driver="watch_deals",
    compare=Property("are_folds", same_form=False),
    hints=[
        "Shuffle once, then cut into k pieces or deal the rows round like cards.",
        "Every fold gets `N // k` rows, and `N % k` of the folds get one more.",
        "`np.array_split` allows unequal pieces, which `np.split` does not. The slices "
        "`order[i::k]` work too.",
    ],
    explanation="""
        `array_split` hands the left-over rows to the first folds, one each, so no row is lost.
        The result is a list because unequal folds do not fit in a matrix. A larger k trains
        each model on more of the data, which makes the estimate less pessimistic, and costs
        more fits; 5 and 10 are the usual choices.
    """,
)


@k_fold_indices.mistake("""Every fold has `N // k` rows, so the left-over rows are in none. Give
    them to some of the folds, one each.""")
def drops_the_rest(N, k, rng):
    return rng.permutation(N)[: N - N % k].reshape(k, -1)


@k_fold_indices.mistake("""All the left-over rows go into the last fold. Spread them, so that the
    sizes differ by at most 1.""")
def swollen_last_fold(N, k, rng):
    return np.split(rng.permutation(N), N // k * np.arange(1, k))


@k_fold_indices.mistake("""Your folds are runs of neighbouring rows. Shuffle with `rng` before you
    cut.""")
def contiguous(N, k, rng):
    return np.array_split(np.arange(N), k)


@k_fold_indices.also_right
def dealt_like_cards(N, k, rng):
    order = np.argsort(rng.random(N)).tolist()
    return [sorted(order[i::k]) for i in range(k)]


# ---------------------------------------------------------------------------------------------


def folded(N, D, k):
    return lambda rng: samples(rng, N, D) | {"folds": np.array_split(rng.permutation(N), k)}


cross_validation = lab.exercise(
    "cross_validation",
    main={"three folds": folded(12, 2, 3), "four folds": folded(8, 3, 4)},
    edge={"unequal folds": folded(11, 2, 4), "leave-one-out": folded(5, 2, 5)},
    hints=[
        "Loop over the folds. Each is the held-out set once, and all the other rows are then the "
        "training set. Collect one error for each.",
        r"With $E_j$ the RMSE on fold $j$, return $\bar E = \frac1k\sum_j E_j$ and "
        r"$\sqrt{\frac1k\sum_j (E_j - \bar E)^2}$.",
        "`np.setdiff1d(np.arange(len(y)), fold)` gives the other rows. Call your "
        "`held_out_error`, then `np.mean` and `np.std`.",
    ],
    explanation="""
        The k fitted models are thrown away: what is scored is the recipe, which is afterwards
        trained once more on all the rows. The spread says how much the folds disagree. Dividing
        it by √k does not give an honest standard error, because the folds share most of their
        training rows and their errors are not independent.
    """,
)


def fold_errors(model, X, y, folds, training_rows):
    rows = np.arange(len(y))
    return [lab.reference.held_out_error(model, X, y, training_rows(rows, f), f) for f in folds]


@cross_validation.mistake("""The held-out fold is among your training rows, so this is a training
    error. Leave it out of them.""")
def never_holds_out(model, X, y, folds):
    errors = fold_errors(model, X, y, folds, lambda rows, fold: rows)
    return np.mean(errors), np.std(errors)


@cross_validation.mistake("""You train on one fold and score on the rest. It is the other way
    round: train on k − 1 folds and score on the one left.""")
def roles_swapped(model, X, y, folds):
    rows = np.arange(len(y))
    errors = [lab.reference.held_out_error(model, X, y, f, np.delete(rows, f)) for f in folds]
    return np.mean(errors), np.std(errors)


@cross_validation.mistake("""Your standard deviation divides by k − 1, which is right under
    another convention. This book divides by k, as `np.std` does by default.""")
def sample_deviation(model, X, y, folds):
    errors = fold_errors(model, X, y, folds, np.delete)
    return np.mean(errors), np.std(errors, ddof=1)


@cross_validation.also_right
def by_joining_the_other_folds(model, X, y, folds):
    errors = np.zeros(len(folds))
    for j, fold in enumerate(folds):
        train = np.concatenate(folds[:j] + folds[j + 1 :])
        errors[j] = one_row_at_a_time(model, X, y, train, fold)
    return [errors.mean(), np.sqrt(np.mean(errors**2) - errors.mean() ** 2)]


# ---------------------------------------------------------------------------------------------


def grid(n_degrees, n_lams):
    return lambda rng: {
        "score": Probe("made_up_score", twist=rng.uniform(1, 3)),
        "degrees": np.sort(rng.choice(np.arange(2, 13), n_degrees, replace=False)).tolist(),
        "lams": np.sort(10 ** rng.uniform(-4, 0, n_lams)).tolist(),
    }


grid_search = lab.exercise(
    "grid_search",
    main={"3 by 5": grid(3, 5), "6 by 4": grid(6, 4), "5 by 7": grid(5, 7)},
    edge={"one degree": grid(1, 4), "one λ": grid(3, 1)},
    hints=[
        "The best λ depends on the degree, so every degree must meet every λ.",
        "Use two nested loops, and remember the lowest score so far together with its pair.",
        "Start the lowest score at `np.inf`. Or list all the pairs and call `min` with a `key`.",
    ],
    explanation="""
        `min` with a `key` scores each pair once and returns the pair itself. Tuning one setting
        and then the other is cheaper, but fails when they interact, as here, where a higher
        degree needs a stronger penalty. If the winner lies on the edge of the grid, check
        whether the score is still falling there.
    """,
)


@grid_search.mistake("You return the pair with the highest score. The score is an error.")
def highest(score, degrees, lams):
    return lab.reference.grid_search(lambda *pair: -score(*pair), degrees, lams)


@grid_search.mistake("""`zip` pairs the first degree with the first λ, and so on, which is only
    the diagonal of the grid. Nest two loops.""")
def diagonal(score, degrees, lams):
    return min(zip(degrees, lams), key=lambda pair: score(*pair))


@grid_search.mistake("You return positions in the two lists. Return the degree and λ themselves.")
def positions(score, degrees, lams):
    degree, lam = lab.reference.grid_search(score, degrees, lams)
    return degrees.index(degree), lams.index(lam)


@grid_search.also_right
def from_a_table(score, degrees, lams):
    table = np.array([[score(degree, lam) for lam in lams] for degree in degrees])
    i, j = np.unravel_index(table.argmin(), table.shape)
    return degrees[i], lams[j]


# ---------------------------------------------------------------------------------------------


def trials(max_degree, n_trials):
    return lambda rng: {
        "twist": rng.uniform(1, 3),
        "max_degree": max_degree,
        "lam_min": 10 ** rng.uniform(-6, -3),
        "lam_max": rng.uniform(3, 30),
        "n_trials": n_trials,
        "rng": rng,
    }


random_search = lab.exercise(
    "random_search",
    main={"degrees up to 4": trials(4, 300), "degrees up to 7": trials(7, 320)},
    edge={"one trial": trials(5, 1), "only degree 1": trials(1, 6)},
    driver="watch_search",
    compare=Property("is_random_search", same_form=False),
    hints=[
        "It is your grid search with another list of pairs. For λ, draw the exponent.",
        r"Draw $u$ uniformly between $\log\lambda_{\min}$ and $\log\lambda_{\max}$, and take "
        r"$\lambda = e^u$.",
        "`rng.integers(low, high)` leaves out `high`. `rng.uniform(low, high)` draws $u$. Pair "
        "`np.log` with `np.exp`, or `np.log10` with `10 **`.",
    ],
    explanation="""
        Here `zip` is right, because each trial has a degree and a λ of its own: 25 trials see
        25 values of λ, where a square grid sees five. A uniform logarithm gives each factor of
        ten the same share of the trials, in any base. The search can also be stopped or
        extended at any point, which a grid cannot without leaving a hole.
    """,
)


@random_search.mistake("""You draw λ itself uniformly, so nine trials in ten fall in the top
    factor of ten. Draw its logarithm uniformly.""")
def uniform_lambda(score, max_degree, lam_min, lam_max, n_trials, rng):
    pairs = zip(rng.integers(1, max_degree + 1, n_trials), rng.uniform(lam_min, lam_max, n_trials))
    return min(pairs, key=lambda pair: score(*pair))


@random_search.mistake("""`max_degree` itself is never tried. `rng.integers` leaves out its upper
    end, so add 1.""")
def never_the_top_degree(score, max_degree, lam_min, lam_max, n_trials, rng):
    return lab.reference.random_search(score, max_degree - 1, lam_min, lam_max, n_trials, rng)


@random_search.also_right
def trial_by_trial(score, max_degree, lam_min, lam_max, n_trials, rng):
    best, lowest = None, math.inf
    for _ in range(n_trials):
        lam = lam_min * (lam_max / lam_min) ** rng.random()
        degree = 1 + int(max_degree * rng.random())
        if (error := score(degree, lam)) < lowest:
            best, lowest = [degree, lam], error
    return best


# ---------------------------------------------------------------------------------------------


def confidence(fewest, most):
    return lambda rng: {"N": int(rng.integers(fewest, most)), "delta": rng.uniform(0.01, 0.2)}


hoeffding_margin = lab.exercise(
    "hoeffding_margin",
    main={"a small test set": confidence(20, 90), "a large test set": confidence(2000, 9000)},
    edge={"one sample": confidence(1, 2)},
    hints=[
        "Get the exponential alone on one side, and take logarithms.",
        r"$2e^{-2N\varepsilon^2} = \delta$ gives $2N\varepsilon^2 = \ln(2/\delta)$.",
        "`np.log` is the natural logarithm. Put brackets round `2 * N` when you divide by it.",
    ],
    explanation="""
        The margin is √(ln(2/δ) / 2N). Confidence is cheap, since δ sits inside a logarithm, and
        precision is dear: half the margin takes four times the data. The model's complexity
        does not appear at all. For a loss between a and b, multiply the margin by b − a; a
        squared error has no such limits, which is why we counted failures.
    """,
)


@hoeffding_margin.mistake("""You use ln(1/δ), which is right under another convention, for a bound
    on one side only. Ours covers both sides, so the 2 in front stays.""")
def one_sided(N, delta):
    return np.sqrt(np.log(1 / delta) / (2 * N))


@hoeffding_margin.mistake("You return ε². Take the square root.")
def squared(N, delta):
    return np.log(2 / delta) / (2 * N)


@hoeffding_margin.mistake("You use the logarithm to base 10. Undoing exp takes the natural one.")
def base_ten(N, delta):
    return np.sqrt(np.log10(2 / delta) / (2 * N))


def solve_by_bisection(N, delta, K=1):
    low, high = 0, 10
    for _ in range(60):
        middle = (low + high) / 2
        too_small = 2 * K * math.exp(-2 * N * middle**2) > delta
        low, high = (middle, high) if too_small else (low, middle)
    return high


hoeffding_margin.also_right(solve_by_bisection)


def candidates(fewest, most):
    return lambda rng: confidence(50, 900)(rng) | {"K": int(rng.integers(fewest, most))}


selection_margin = lab.exercise(
    "selection_margin",
    main={"a few models": candidates(3, 9), "thousands of models": candidates(2000, 9000)},
    edge={"one model": candidates(1, 2)},
    hints=[
        "The K models share one allowance δ for being misled. How much does each get?",
        r"$2Ke^{-2N\varepsilon^2} = \delta$ is the last exercise with $\delta / K$ for $\delta$.",
        "Call your `hoeffding_margin`, or put `2 * K / delta` inside `np.log`.",
    ],
    explanation="""
        The margin is √(ln(2K/δ) / 2N). K is inside the logarithm, so at δ = 0.05 a thousand
        models widen it by a factor of only 1.7. That is why validation works at all. The true
        loss of the winner is within 2ε of the best candidate's: its own score may flatter it by
        ε, and the best candidate's may be ε too harsh.
    """,
)


@selection_margin.mistake("""You multiply the margin by K. The union bound multiplies the
    probability, so K ends up inside the logarithm.""")
def margin_times_k(N, delta, K):
    return K * lab.reference.hoeffding_margin(N, delta)


@selection_margin.mistake("""You share the N samples out among the models. Every model is scored
    on all N; it is δ that they share.""")
def shares_the_samples(N, delta, K):
    return lab.reference.hoeffding_margin(N / K, delta)


selection_margin.also_right(solve_by_bisection)

# ---------------------------------------------------------------------------------------------


def two_folds(N, D, n_new):
    def fold(rng):
        return rng.normal(size=(N, D)), rng.normal(size=N), rng.normal(size=(n_new, D))

    return lambda rng: {"first": fold(rng), "second": fold(rng)}


with_selection = lab.exercise(
    "with_selection",
    main={"six columns": two_folds(8, 6, 4), "more columns than rows": two_folds(5, 9, 2)},
    edge={"one new row": two_folds(6, 5, 1)},
    driver="use_twice",
    hints=[
        "Define a function inside `with_selection` and return it, without calling it. It can use "
        "`choose` and `model` from the function around it.",
        "The inner function asks `choose` about the training data, and keeps those same columns "
        "of both `X_train` and `X_new`.",
        "`X[:, columns]` picks columns. End the outer function with `return` and the inner "
        "function's name.",
    ],
    explanation="""
        The result is a model like any other, so `cross_validation` takes it unchanged and shows
        it only the training rows. Different folds may well choose different columns: what is
        scored is the whole recipe. Scaling, filling in missing values and even a search for λ
        can be wrapped in the same way; the last is called nested cross-validation.
    """,
)


@with_selection.mistake("""You choose the columns on the first call and keep them. Later folds
    then hold out rows that took part in the choice: choose afresh on every call.""")
def chooses_once(choose, model):
    remembered = []

    def selecting_model(X_train, y_train, X_new):
        remembered.append(choose(X_train, y_train))
        return model(X_train[:, remembered[0]], y_train, X_new[:, remembered[0]])

    return selecting_model


@with_selection.mistake("""Your model still sees every column. Pass it only the chosen ones, of
    both `X_train` and `X_new`.""")
def ignores_the_choice(choose, model):
    return model


@with_selection.also_right
def by_a_selection_matrix(choose, model):
    def selecting_model(X, y, X_new):
        keep = np.eye(X.shape[1])[choose(X, y)].T
        return model(X @ keep, y, X_new @ keep)

    return selecting_model
