import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binned_statistic
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, confusion_matrix, roc_curve
from sklearn.preprocessing import OneHotEncoder

from labkit import accuracy, data
from labkit.scorecard import codes, fit_scores
from tests.labs.kit import reference, solved

LAB = "16-fairness"
APPROVAL, TPR, FPR, PRECISION, OMISSION = range(5)


@pytest.fixture
def people():
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=400)
    scores = rng.random(400) ** (1 + group / 2)
    return (rng.random(400) < scores).astype(int), scores, group


def five_rates(y, decision, weights=None):
    given_truth, given_decision, joint = (
        confusion_matrix(y, decision, normalize=how, sample_weight=weights)
        for how in ("true", "pred", "all")
    )
    return [joint[:, 1].sum(), *given_truth[::-1, 1], *given_decision[1, ::-1]]


def test_means_match_scipy_with_nan_for_an_empty_group(people):
    y, scores, group = people
    wanted = binned_statistic(group[y == 1], scores[y == 1], bins=np.arange(5)).statistic
    assert_allclose(reference(LAB).mean_by_group(scores, y == 1, group, 4), wanted)


def test_audit_and_gaps_match_scikit_learn(people):
    y, scores, group = people
    decision = (scores > 0.4).astype(int)
    wanted = np.array([five_rates(y[group == a], decision[group == a]) for a in range(3)])
    rates = reference(LAB).audit(y, decision, group, 3)
    assert_allclose(rates, wanted.T)
    worst = [
        max(a[row] - b[row] for a, b in itertools.permutations(wanted, 2) for row in rows)
        for rows in ([APPROVAL], [TPR, FPR], [PRECISION, OMISSION])
    ]
    assert_allclose(reference(LAB).fairness_gaps(rates), worst)


def test_calibration_matches_scikit_learn(people):
    y, scores, group = people
    promised, observed = reference(LAB).calibration(y, scores, group, 3, 4)
    for a in range(3):
        wanted = calibration_curve(y[group == a], scores[group == a], n_bins=4)
        assert_allclose((observed[:, a], promised[:, a]), wanted)


def test_proxy_strength_is_the_score_of_the_best_of_all_rules(people):
    y, scores, _ = people
    feature = (4 * scores).astype(int)
    rules = np.array(list(itertools.product([0, 1], repeat=4)))
    best = max(balanced_accuracy_score(y, rule[feature]) for rule in rules)
    assert_allclose(reference(LAB).proxy_strength(feature, y), best)


def test_thresholds_are_where_the_roc_curve_first_reaches_the_rate(people):
    y, scores, group = people
    scores = scores.round(2)
    for a, found in enumerate(reference(LAB).group_thresholds(scores, y == 1, group, 3, 0.63)):
        _, tpr, cuts = roc_curve(y[group == a], scores[group == a], drop_intermediate=False)
        assert found == cuts[np.argmax(tpr >= 0.63)]


def test_the_coin_reaches_its_target(people):
    y, scores, _ = people
    decision = (scores > 0.4).astype(int)
    k, u = reference(LAB).coin_chances(*five_rates(y, decision)[1:3], 0.6, 0.3)
    chance = np.where(decision, k, u)
    both_outcomes = np.tile(y, 2), np.repeat([1, 0], len(y)), np.append(chance, 1 - chance)
    assert_allclose(five_rates(*both_outcomes)[1:3], [0.6, 0.3])


def test_implied_rates_match_the_counted_ones(people):
    y, scores, _ = people
    approval, tpr, fpr, precision, omission = five_rates(y, (scores > 0.4).astype(int))
    implied = reference(LAB).implied_rates(np.array([y.mean()]), tpr, fpr)
    assert_allclose(np.ravel(implied), [approval, precision, omission])


def test_the_scorecard_is_the_logistic_regression_of_scikit_learn():
    census, names, rows = data.adult(), ["age", "occupation", "capital_gain"], np.arange(2000)
    cells = np.column_stack([0 * census.y, *(codes(census, name) for name in names)])
    X = OneHotEncoder().fit_transform(cells)
    fit = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    wanted = fit.fit(X[rows], census.y[rows]).predict_proba(X)[:, 1]
    assert_allclose(fit_scores(census, names, census.y, rows), wanted, atol=2e-3)


def test_the_audit_finds_what_the_text_reports():
    lab = solved(LAB)
    assert_allclose(lab.base_rates, [0.11, 0.31], atol=0.005)
    assert_allclose(lab.findings[[APPROVAL, OMISSION]], [[0.08, 0.25], [0.05, 0.16]], atol=0.005)
    assert np.ptp(lab.findings[PRECISION]) < 0.01
    assert lab.findings[TPR, 0] < lab.findings[TPR, 1] - 0.04
    assert np.abs(lab.promised - lab.observed).max() < 0.07
    tpr = lab.by_race[TPR]
    assert 0.27 < np.ptp(tpr) < 0.3
    assert lab.earners[[tpr.argmin(), tpr.argmax()]].max() < 20


def test_removing_proxies_costs_accuracy_and_does_not_help_women():
    lab = solved(LAB)
    assert lab.ranked[:4] == ["relationship", "marital_status", "occupation", "hours_per_week"]
    right, revealed, women, men = np.transpose(lab.purge)
    assert revealed[0] == pytest.approx(0.85, abs=0.01)
    assert right[5] < right[0] - 0.03
    assert men[5] / women[5] == pytest.approx(2, abs=0.25)
    assert women[5] <= women[0]


def test_each_gap_has_its_own_best_threshold_and_only_one_closes():
    lab = solved(LAB)
    assert np.diff(np.sort(lab.cuts[lab.sweep.argmin(axis=0)])).min() > 0.04
    independence, separation, sufficiency = lab.sweep.min(axis=0)
    assert independence < 0.015 < 0.04 < min(separation, sufficiency)


def test_repairs_meet_their_targets_and_pull_precision_apart():
    lab = solved(LAB)
    before = accuracy(lab.y_test, lab.approved)
    for (name, rates), rows in zip(lab.repairs.items(), ([APPROVAL], [TPR], [TPR, FPR])):
        assert np.ptp(rates[rows], axis=1).max() < 0.045
        assert rates[PRECISION, 0] < rates[PRECISION, 1] - 0.04
        assert accuracy(lab.y_test, lab.offers[name]) > before - 0.035
    plain, tossed = (accuracy(lab.y_test, d) for d in list(lab.offers.values())[1:])
    assert tossed + 0.01 < before - 0.003 < plain
    fall = lab.findings[PRECISION, 0], lab.repairs["equal opportunity"][PRECISION, 0]
    assert_allclose(fall, [0.77, 0.69], atol=0.005)
