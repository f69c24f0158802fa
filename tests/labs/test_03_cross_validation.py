import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from labkit import tuning
from tests.labs.kit import reference, solved

LAB = "03-cross-validation"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_supplied_polynomial_is_ridge_regression(rng):
    x, y = rng.normal(size=(2, 20))
    powers = np.vander(x, 8)
    expected = Ridge(20 * 0.03, fit_intercept=False).fit(powers, y).predict(powers)
    assert_allclose(tuning.polynomial(7, 0.03)(x[:, None], y, x[:, None]), expected, atol=1e-8)


def test_splits_and_folds_are_partitions_of_the_right_sizes(rng):
    piles = reference(LAB).three_way_split(23, 5, 3, rng)
    folds = reference(LAB).k_fold_indices(23, 4, rng)
    assert list(map(len, piles)) == [15, 5, 3]
    assert list(map(len, folds)) == [len(fold) for _, fold in KFold(4).split(range(23))]
    assert sorted(np.concatenate(piles)) == sorted(np.concatenate(folds)) == list(range(23))


def test_validating_a_selecting_model_matches_a_scikit_learn_pipeline(rng):
    X, y, ours = rng.normal(size=(23, 9)), rng.normal(size=23), reference(LAB)
    splits = list(KFold(4, shuffle=True, random_state=0).split(X))
    pipeline = make_pipeline(SelectKBest(f_regression, k=3), LinearRegression())
    errors = -cross_val_score(pipeline, X, y, cv=splits, scoring="neg_root_mean_squared_error")
    model = ours.with_selection(tuning.most_correlated(3), tuning.linear)
    assert_allclose([ours.held_out_error(model, X, y, *split) for split in splits], errors)
    summary = ours.cross_validation(model, X, y, [fold for _, fold in splits])
    assert_allclose(summary, [errors.mean(), errors.std()])


def test_searches_find_the_bottom_of_a_known_bowl(rng):
    def bowl(degree, lam):
        return (degree - 3) ** 2 + (np.log10(lam) + 2) ** 2

    assert reference(LAB).grid_search(bowl, [1, 3, 5], [1e-4, 1e-3, 0.01, 1]) == (3, 0.01)
    log = tuning.Logbook(bowl)
    assert bowl(*reference(LAB).random_search(log, 5, 1e-4, 1, 1000, rng)) < 0.01
    degrees, lams, _ = zip(*log.trials)
    assert stats.kstest(lams, stats.loguniform(1e-4, 1).cdf).pvalue > 1e-3
    assert stats.chisquare(np.bincount(degrees, minlength=6)[1:]).pvalue > 1e-3


@pytest.mark.parametrize("N", [25, 100, 3000])
def test_margins_invert_the_bound_and_cover_exact_binomial_tails(N):
    ours = reference(LAB)
    for K, margin in {
        1: ours.hoeffding_margin(N, 0.05),
        9: ours.selection_margin(N, 0.05, 9),
    }.items():
        assert 2 * K * np.exp(-2 * N * margin**2) == pytest.approx(0.05)
        assert 2 * K * stats.binom.cdf(N * (0.5 - margin), N, 0.5) < 0.05


def test_the_best_of_a_thousand_coins_fails_on_34_days_in_100():
    assert stats.binom.ppf(1 - 0.5 ** (1 / 1000), 100, 0.5) == 34
    margin = reference(LAB).selection_margin
    assert_allclose([margin(100, 0.05, 1000), margin(290, 0.05, 1000)], [0.23, 0.136], atol=0.002)


def test_four_folds_choose_more_steadily_than_one_split():
    lab = solved(LAB)
    single, folded = (lab.lams[errors.argmin(axis=1)] for errors in lab.repeats.values())
    assert np.mean((folded > 0.009) & (folded < 0.03)) >= 0.9
    assert np.mean(single == 1e-4) > 0.15 and len(set(single)) >= 10
    mean, spread = lab.four_folds(0).T
    assert round(lab.lams[mean.argmin()], 2) == 0.02 and spread[0] > 5 * spread[-1]


def test_all_searches_end_close_and_the_adaptive_ones_stay_in_the_valley():
    errors = np.array([[trial.error for trial in log.trials] for log in solved(LAB).logs.values()])
    assert errors.shape == (4, 25) and errors.min(axis=1).max() < 1.03 * errors.min()
    in_valley = np.mean(errors[:, 8:] < 1.15 * errors.min(), axis=1)
    assert in_valley[:2].max() < in_valley[2:].min()


def test_the_test_error_and_its_margin():
    lab = solved(LAB)
    assert (round(lab.test_error, -1), round(lab.rentals.mean(), -2)) == (840, 3400)
    assert np.mean(np.abs(lab.rates - lab.failed.mean()) > lab.margins) < 0.01
    assert round(lab.hoeffding_margin(301, 0.05), 2) == 0.08


def test_leakage_makes_noise_look_like_a_thermometer():
    lab = solved(LAB)
    assert max(lab.leaky) < lab.no_skill < min(lab.honest)
    assert lab.leaky[-1] == pytest.approx(lab.test_error, rel=0.1)
