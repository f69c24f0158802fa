import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from sklearn import metrics
from sklearn.linear_model import Perceptron, RidgeClassifier

from tests.labs.kit import reference, solved

LAB = "05-classification"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_perceptron_matches_scikit_learn_step_by_step(rng):
    X, y = rng.normal(size=(25, 3)), rng.choice([-1, 1], 25)
    model, path = Perceptron(fit_intercept=False), [np.zeros(3)]
    for x, label in zip(X, y):
        path.append(model.partial_fit([x], [label], classes=[-1, 1]).coef_[0].copy())
    w, corrections = reference(LAB).perceptron_pass(X, y, np.zeros(3))
    assert_allclose(w, path[-1])
    assert corrections == np.diff(path, axis=0).any(axis=1).sum()


def test_scores_match_scikit_learn_with_its_signed_targets(rng):
    X, y = np.c_[np.ones(30), rng.normal(size=(30, 3))], rng.integers(3, size=30)
    theirs = RidgeClassifier(1e-12, fit_intercept=False).fit(X, y).decision_function(X[:5])
    assert_allclose(reference(LAB).least_squares_scores(X, y, X[:5], 3), (theirs + 1) / 2)


def test_counts_and_their_summaries_match_scikit_learn(rng):
    lab, labels = reference(LAB), range(5)
    y, predicted = rng.integers(4, size=60), rng.integers(3, size=60)
    options = {"labels": labels, "zero_division": 0}
    C = lab.confusion_matrix(y, predicted, 5)
    assert_array_equal(C, metrics.confusion_matrix(y, predicted, labels=labels))
    theirs = metrics.precision_recall_fscore_support(y, predicted, **options)
    assert_allclose(lab.precision_recall(C), theirs[:2])
    f1 = [metrics.f1_score(y, predicted, average=kind, **options) for kind in ("micro", "macro")]
    assert_allclose(lab.f1_scores(C), f1)


def test_roc_matches_scikit_learn_and_its_area_counts_pairs(rng):
    y, scores = rng.integers(2, size=80), rng.normal(size=80).round(1)
    curve = reference(LAB).roc_curve(y, scores)
    assert_allclose(curve, metrics.roc_curve(y, scores, drop_intermediate=False)[:2])
    wins = stats.mannwhitneyu(scores[y == 1], scores[y == 0]).statistic
    assert_allclose(reference(LAB).auc(*curve), wins / (y.sum() * (1 - y).sum()))


def test_no_rule_beats_the_bayes_classifier(rng):
    joint, cost = rng.dirichlet(np.ones(12)).reshape(4, 3), rng.random((3, 3))
    risks = {
        rule: sum(p * cost[j, rule[v]] for (v, j), p in np.ndenumerate(joint))
        for rule in itertools.product(range(3), repeat=4)
    }
    rule, risk = reference(LAB).bayes_classifier(joint, cost)
    assert_allclose([risk, risks[tuple(rule)]], min(risks.values()))


def test_errors_by_group_match_scikit_learn(rng):
    groups, (y, predicted) = rng.integers(3, size=90), rng.integers(2, size=(2, 90))
    tables = [metrics.confusion_matrix(y[groups == g], predicted[groups == g]) for g in range(3)]
    ours = reference(LAB).errors_by_group(groups, y, predicted, 3)
    assert_array_equal(np.transpose(ours), [(C[1, 0], C[0, 1]) for C in tables])


def test_the_perceptron_settles_only_where_a_line_separates():
    lab = solved(LAB)
    assert len(lab.gentoo) == 274 and lab.on_penguins[-1] == 0 < min(lab.on_bank)
    rows = lab.train[:274]
    signed = lab.X_bank[rows] * (2 * lab.default[rows, None] - 1)
    search = optimize.linprog(np.zeros(21), -signed, -np.ones(274), bounds=(None, None))
    assert search.status == 2  # infeasible


def test_least_squares_is_misled_by_easy_points_and_masks_a_class():
    lab = solved(LAB)
    wrong = []
    for extra in range(0, 61, 10):
        moved, scores = lab.boundaries(extra)
        wrong.append([np.sum(np.sign(score(moved)) != lab.gentoo) for score in scores.values()])
    squares, perceptron = np.transpose(wrong)
    assert squares[-1] > squares[0] + 5 and not perceptron.any()
    assert 1 not in lab.guessed


def test_accuracy_hides_what_macro_f1_shows():
    lab = solved(LAB)
    assert lab.default.mean() == pytest.approx(0.22, abs=0.005)
    micro, macro = np.transpose(list(lab.f1.values()))
    assert_allclose(micro[[0, 2]], 0.79, atol=0.005)
    assert np.ptp(micro) < 0.04 and macro.argmax() == 3 and np.ptp(macro) > 0.2
    assert lab.C_bank[1, 0] / lab.C_bank[1].sum() == pytest.approx(6 / 7, abs=0.01)


def test_one_feature_ranks_nearly_as_well_and_its_bayes_rule_errs_less():
    lab = solved(LAB)
    assert lab.areas["age"] == pytest.approx(0.5, abs=0.02)
    assert 0 < lab.areas["least squares"] - lab.areas["months late"] < 0.02
    rule, risk = lab.bayes_classifier(lab.joint, 1 - np.eye(2))
    assert risk == pytest.approx(0.18, abs=0.005)
    assert np.mean(rule[lab.late[lab.val]] != lab.default[lab.val]) < 0.19


def test_the_avoidable_errors_are_at_two_months_late():
    lab = solved(LAB)
    errors, y, late = np.sum(lab.piles, axis=0), lab.default[lab.val], lab.late[lab.val]
    assert errors.argmax() == 0
    assert_allclose([y[late == 0].mean(), y[late == 2].mean()], [0.15, 0.72], atol=0.005)
    assert lab.score[late == 2].mean() < 0.5
    assert np.sum(y[late == 2] == 0) / errors[2] == pytest.approx(0.5, abs=0.02)
    assert lab.score.min() < 0 and lab.score.max() > 1


def test_mending_raises_recall_at_the_same_precision():
    before, after = np.array(list(solved(LAB).verdict.values()))
    assert_allclose([before[2], after[2]], [0.13, 0.32], atol=0.005)
    assert_allclose((after - before)[:2], [0.02, 0], atol=0.005)
