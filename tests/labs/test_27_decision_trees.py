import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.inspection import partial_dependence
from sklearn.metrics import homogeneity_score, mutual_info_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from labkit import accuracy
from labkit.trees import children, classify, count_leaves
from tests.labs.kit import reference, solved

LAB = "27-decision-trees"


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    # scikit-learn rounds features to single precision.
    X = rng.normal(size=(400, 3)).astype(np.float32).astype(float)
    return X, np.argmax(X + rng.normal(size=X.shape), axis=1)


def depth(tree):
    return max((1 + depth(child) for child in children(tree)), default=0)


def as_dicts(fitted, node=0):
    tree = fitted.tree_
    shares = tree.value[node, 0]
    if len(shares) == 1:
        shares = np.append(shares, 1 - shares)
    counts = np.rint(shares * tree.n_node_samples[node])
    if tree.children_left[node] < 0:
        return {"counts": counts}
    return {
        "counts": counts,
        "feature": tree.feature[node],
        "threshold": tree.threshold[node],
        "left": as_dicts(fitted, tree.children_left[node]),
        "right": as_dicts(fitted, tree.children_right[node]),
    }


def test_the_scores_match_scipy_and_scikit_learn(problem):
    X, y = problem
    lab, x = reference(LAB), np.digitize(X[:, 0], [-1, 0, 0.5])
    assert_allclose(lab.entropy(y), stats.entropy(np.bincount(y), base=2))
    assert_allclose(lab.information_gain(x, y), mutual_info_score(x, y) / np.log(2))
    assert_allclose(lab.gain_ratio(x, y), homogeneity_score(x, y))


def test_id3_on_binary_features_predicts_as_scikit_learn(problem):
    X, y = (problem[0] > 0).astype(int), problem[1]
    lab, fitted = reference(LAB), DecisionTreeClassifier(criterion="entropy").fit(X, y)
    tree = lab.id3(X, y, 3, lab.information_gain)
    assert tree["feature"] == fitted.tree_.feature[0]
    assert count_leaves(tree) == fitted.get_n_leaves()
    assert_array_equal(classify(tree, X), fitted.predict(X))


def test_gini_and_the_best_split_match_a_stump_of_scikit_learn(problem):
    X, y = problem
    stump = DecisionTreeClassifier(max_depth=1).fit(X, y).tree_
    assert_allclose(reference(LAB).gini(stump.value[:, 0] * 7), stump.impurity)
    assert_allclose(reference(LAB).best_split(X, y), (stump.feature[0], stump.threshold[0]))


@pytest.mark.parametrize("max_depth", [1, 2, 3])
def test_cart_gives_the_probabilities_of_scikit_learn(problem, max_depth):
    X, y = problem
    lab, fitted = reference(LAB), DecisionTreeClassifier(max_depth=max_depth, random_state=0)
    tree = lab.cart(X, y, 3, max_depth)
    assert_allclose([lab.class_shares(tree, x) for x in X], fitted.fit(X, y).predict_proba(X))


@pytest.mark.parametrize("known", [0, 1, 2])
def test_missing_values_are_averaged_out_as_in_partial_dependence(problem, known):
    X, y = problem
    # Its weighted descent exists for regression only, so the tree predicts the share of class 0.
    fitted = DecisionTreeRegressor(max_depth=5, random_state=0).fit(X, y == 0)
    values = {known: X[:20, known]}
    expected = partial_dependence(fitted, X, [known], custom_values=values, method="recursion")
    gappy = np.where(np.arange(3) == known, X[:20], np.nan)
    shares = [reference(LAB).class_shares(as_dicts(fitted), x)[0] for x in gappy]
    assert_allclose(shares, expected["average"][0])


@pytest.mark.parametrize("alpha", [0.0031, 0.0073, 0.021, 0.5])
def test_pruning_matches_scikit_learn(problem, alpha):
    X, y = problem
    whole, cut = (DecisionTreeClassifier(ccp_alpha=a, random_state=0).fit(X, y) for a in (0, alpha))
    tree, cost = reference(LAB).prune(as_dicts(whole), alpha, len(y))
    assert count_leaves(tree) == cut.get_n_leaves()
    assert_array_equal(classify(tree, X), cut.predict(X))
    assert_allclose(cost, cut.tree_.impurity[cut.apply(X)].mean() + alpha * cut.get_n_leaves())


def test_the_specimen_number_wins_on_gain_and_loses_on_the_ratio():
    lab = solved(LAB)
    assert sorted(lab.gains, key=lab.gains.get)[-2:] == ["odor", "specimen number"]
    assert_allclose([lab.gains["odor"], lab.gains["specimen number"]], [0.86, 0.96], atol=0.005)
    assert lab.ratios["specimen number"] < lab.ratios["odor"] / 5


def test_three_questions_sort_every_mushroom_and_the_ratio_needs_more():
    lab = solved(LAB)
    by_gain, by_ratio = lab.keys.values()
    assert depth(by_gain) == 3 < depth(by_ratio)
    assert_array_equal(classify(by_gain, lab.mushrooms.X), lab.mushrooms.y)
    at_once = sum(child["counts"].sum() for child in children(by_gain) if not children(child))
    assert at_once / len(lab.y_mush) == pytest.approx(0.5, abs=0.02)
    second = max(children(by_ratio), key=depth)
    assert min(child["counts"].sum() for child in children(second)) == 7


def test_two_questions_name_the_penguins_and_more_do_not_help():
    lab = solved(LAB)
    X, y = lab.birds[:, [0, 2]], lab.species
    trees = [lab.cart(X[lab.train], y[lab.train], 3, d) for d in (2, 3, 4)]
    scores = [accuracy(y[lab.test], classify(tree, X[lab.test])) for tree in trees]
    assert max(scores) == scores[0] == pytest.approx(0.95, abs=0.005)


def test_taking_both_branches_copes_best_with_gaps():
    both, filled, right = (np.array(scores[1:-1]) for scores in solved(LAB).coping.values())
    assert (both > filled + 0.02).all() and (filled > right).all()


def test_pruning_trades_training_error_for_test_error():
    lab = solved(LAB)
    leaves = np.mean([[count_leaves(tree) for tree in row] for row in lab.pruned], axis=0)
    training, test = lab.errors.T
    assert leaves[0] > 50 and training[0] < 0.025 and test[0] > 0.25
    assert_allclose(test[(leaves > 1) & (leaves < 7)], 0.22, atol=0.01)
    assert list(leaves[-2:]) == [2, 1] and test[-2] == test.min()
