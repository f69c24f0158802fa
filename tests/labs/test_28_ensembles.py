import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from scipy.stats import binom
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.extmath import weighted_mode

from labkit.histogram_tree import fit_tree
from tests.labs.kit import reference, solved

LAB = "28-ensembles"


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 4))
    target = X[:, 0] + X[:, 1] * X[:, 2] + 0.5 * rng.normal(size=150)
    return X, target, np.where(target > 0, 1, -1)


def learner(kind, **settings):
    return lambda *data: kind(**settings).fit(*data).predict


def rms(errors, axis=None):
    return np.sqrt(np.mean(errors**2, axis=axis))


@pytest.mark.parametrize("max_depth", [1, 3, 30])
def test_the_given_tree_with_a_bin_for_each_sample_is_that_of_scikit_learn(problem, max_depth):
    X, y, _ = problem
    weights = np.random.default_rng(1).uniform(0.1, 2, len(y))
    tree = fit_tree(X, y, weights=weights, max_depth=max_depth, bins=len(y))
    oracle = DecisionTreeRegressor(max_depth=max_depth, random_state=0).fit(X, y, weights)
    assert_allclose(tree(X), oracle.predict(X))


def test_the_given_tree_cuts_only_its_candidates(problem):
    X, y, _ = problem
    assert_allclose(fit_tree(X, y, lambda: [2])(X), fit_tree(X[:, [2]], y)(X[:, [2]]))


def test_the_vote_is_the_weighted_mode():
    rng = np.random.default_rng(0)
    votes, alphas = rng.choice([-1, 1], (8, 50)), rng.random(8)
    mode, _ = weighted_mode(votes, alphas[:, None])
    assert_array_equal(reference(LAB).weighted_vote(votes, alphas), mode[0])


def test_bags_hold_as_many_rows_as_those_of_scikit_learn(problem):
    X, _, y = problem
    _, in_bag = reference(LAB).bagging(lambda X, y: None, X, y, 60, np.random.default_rng(0))
    theirs = BaggingClassifier(n_estimators=60, random_state=0).fit(X, y).estimators_samples_
    assert in_bag.mean() == pytest.approx(np.mean([len(set(r)) for r in theirs]) / 150, abs=0.02)


def test_the_out_of_bag_error_matches_scikit_learn(problem):
    X, _, y = problem
    oracle = BaggingClassifier(n_estimators=30, oob_score=True, random_state=0).fit(X, y)
    votes = np.array([2 * tree.predict(X) - 1 for tree in oracle.estimators_])
    in_bag = np.array([np.isin(np.arange(150), rows) for rows in oracle.estimators_samples_])
    share = oracle.oob_decision_function_[np.arange(150), (y + 1) // 2]
    expected = np.mean(share < 0.5) + np.mean(share == 0.5) / 2
    assert_allclose(reference(LAB).oob_error(votes, in_bag, y), expected)


def test_the_forest_is_as_good_as_that_of_scikit_learn():
    lab = solved(LAB)
    oracle = RandomForestRegressor(40, max_features=4, random_state=0).fit(lab.X_house, lab.y_house)
    theirs = rms(oracle.predict(lab.houses[lab.test]) - lab.price[lab.test])
    assert rms(lab.misses[4].mean(axis=0)) == pytest.approx(theirs, rel=0.05)


def test_adaboost_matches_scikit_learn(problem):
    X, _, y = problem
    lab = reference(LAB)
    models, alphas = lab.adaboost(learner(DecisionTreeClassifier, max_depth=1), X, y, 15)
    oracle = AdaBoostClassifier(n_estimators=15, random_state=0).fit(X, y)
    assert_allclose(2 * alphas, oracle.estimator_weights_)
    verdicts = lab.weighted_vote(np.array([model(X) for model in models]), alphas)
    assert_array_equal(verdicts, oracle.predict(X))


def test_gradient_boosting_matches_scikit_learn(problem):
    X, y, _ = problem
    fit = learner(DecisionTreeRegressor, max_depth=2)
    models = reference(LAB).gradient_boosting(fit, lambda y, f: f - y, X, y, y.mean(), 0.3, 20)
    oracle = GradientBoostingRegressor(learning_rate=0.3, n_estimators=20, max_depth=2).fit(X, y)
    assert_allclose(y.mean() + 0.3 * sum(model(X) for model in models), oracle.predict(X))


def test_the_best_gain_and_its_leaves_make_the_first_stump_of_scikit_learn(problem):
    X, y, lab = problem[0], problem[2] > 0, reference(LAB)
    g, h = y.mean() - y, np.full(len(y), y.var())
    sides = [x <= cut for x in X.T for cut in np.sort(x)[:-1]]
    left = max(sides, key=lambda side: lab.split_gain(g, h, side, 7.0, 0))
    steps = np.where(left, *(lab.leaf_weight(g[s], h[s], 7.0) for s in (left, ~left)))
    oracle = HistGradientBoostingClassifier(
        learning_rate=1, max_iter=1, max_depth=1, min_samples_leaf=1, l2_regularization=7.0
    ).fit(X, y)
    assert_allclose(np.log(y.sum() / np.sum(~y)) + steps, oracle.decision_function(X), rtol=1e-5)


def test_the_gain_is_the_fall_in_the_objective_minimised_numerically():
    rng = np.random.default_rng(0)
    g, h, left = rng.normal(size=9), rng.random(9), np.arange(9) < 4

    def lowest(g, h):
        return minimize_scalar(lambda v: np.sum(g * v + h * v**2 / 2) + 1.7 * v**2 / 2).fun + 0.2

    fall = lowest(g, h) - lowest(g[left], h[left]) - lowest(g[~left], h[~left])
    assert_allclose(reference(LAB).split_gain(g, h, left, 1.7, 0.2), fall)


def test_out_of_fold_predictions_match_scikit_learn(problem):
    X, y, _ = problem
    kinds, folds = (LinearRegression, KNeighborsRegressor), np.arange(150) % 4
    expected = [cross_val_predict(kind(), X, y, cv=PredefinedSplit(folds)) for kind in kinds]
    assert_allclose(reference(LAB).out_of_fold(list(map(learner, kinds)), X, y, folds).T, expected)


def test_independent_voters_follow_the_binomial_and_copying_ones_gain_nothing():
    lab = solved(LAB)
    assert_allclose(lab.juries[0.0], binom.sf(lab.sizes // 2, lab.sizes, 0.3), atol=0.02)
    assert lab.juries[0.5][-1] == pytest.approx(0.3, abs=0.02)


def test_bagging_takes_the_error_from_a_tenth_to_about_a_twentieth():
    lab = solved(LAB)
    assert np.mean(lab.on_new != lab.y_new) == pytest.approx(0.1, abs=0.01)
    for errors in lab.bagged.values():
        assert errors[-1] == pytest.approx(0.05, abs=0.01)
        assert np.ptp(errors[20:]) < 0.015


def test_fewer_candidates_make_trees_worse_and_less_alike_and_the_forest_much_the_same():
    misses = solved(LAB).misses
    alone = {k: rms(errors) for k, errors in misses.items()}
    forest = {k: rms(errors.mean(axis=0)) for k, errors in misses.items()}
    assert alone[1] > alone[2] > alone[10]
    assert forest[1] / alone[1] < forest[10] / alone[10]
    assert_allclose([forest[k] / alone[k] for k in misses], 2 / 3, atol=0.06)
    assert forest[2] == pytest.approx(forest[10], rel=0.04)


def test_adaboost_goes_on_improving_after_the_training_error_is_zero():
    training, test = solved(LAB).boosted.values()
    assert max(training[19:]) == 0
    assert test[0] == pytest.approx(0.12, abs=0.005)
    assert test[-1] < 0.04 < test[training.index(0)]


def test_a_full_step_overfits_and_small_ones_end_better():
    lab = solved(LAB)
    full, *small = (rms((f - lab.price)[:, lab.test], axis=1) for f in lab.stages.values())
    assert full.argmin() < 50 and full[-1] > full.min() + 1
    assert_allclose([errors[-1] for errors in small], 31, atol=0.6)


def test_the_penalty_turns_the_split_away_from_four_mansions():
    lab = solved(LAB)

    def best(lam, gamma):
        sides = [lab.area <= cut for cut in lab.cuts]
        return max((lab.split_gain(lab.g, lab.h, s, lam, gamma), np.sum(~s)) for s in sides)

    assert len(lab.area) == 71
    assert best(0, 0)[1] == 4 and best(100, 0)[1] > 20 and best(0, 300_000)[0] < 0


def test_only_the_honest_stack_beats_the_best_model():
    lab = solved(LAB)
    line, tree, boosted, leaky, honest = map(rms, lab.stacked.values())
    assert honest < boosted < line < tree == leaky
    assert lab.blends["stacked out of fold"].min() > 0
