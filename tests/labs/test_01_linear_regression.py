import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, QuantileRegressor
from sklearn.metrics import mean_absolute_error, mean_squared_error
from sklearn.preprocessing import StandardScaler

from labkit import with_ones
from tests.labs.kit import reference, slopes, solved

LAB = "01-linear-regression"

# The US economy, 1947 to 1962 (Longley 1967; NIST's reference data, in the public domain).
LONGLEY = """
60323 83 234289 2356 1590 107608 1947
61122 88.5 259426 2325 1456 108632 1948
60171 88.2 258054 3682 1616 109773 1949
61187 89.5 284599 3351 1650 110929 1950
63221 96.2 328975 2099 3099 112075 1951
63639 98.1 346999 1932 3594 113270 1952
64989 99 365385 1870 3547 115094 1953
63761 100 363112 3578 3350 116219 1954
66019 101.2 397469 2904 3048 117388 1955
67857 104.6 419180 2822 2857 118734 1956
68169 108.4 442769 2936 2798 120445 1957
66513 110.8 444546 4681 2637 121950 1958
68655 112.6 482704 3813 2552 123366 1959
69564 114.2 502601 3931 2514 125368 1960
69331 115.7 518173 4806 2572 127852 1961
70551 116.9 554894 4007 2827 130081 1962
"""
CERTIFIED = [
    -3482258.63459582,
    15.0618722713733,
    -0.0358191792925910,
    -2.02022980381683,
    -1.03322686717359,
    -0.0511041056535807,
    1829.15146461355,
]


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    return with_ones(rng.normal(size=(30, 3))), rng.normal(size=30), rng.normal(size=4)


def test_losses_match_scikit_learn(problem):
    X, y, w = problem
    assert_allclose(reference(LAB).mse_loss(X, y, w), mean_squared_error(y, X @ w) / 2)
    assert_allclose(reference(LAB).mae_loss(X, y, w), mean_absolute_error(y, X @ w))


@pytest.mark.parametrize(
    ("loss", "gradient"), [("mse_loss", "mse_gradient"), ("mae_loss", "mae_subgradient")]
)
def test_gradients_match_finite_differences(problem, loss, gradient):
    X, y, w = problem
    lab = vars(reference(LAB))
    assert_allclose(lab[gradient](X, y, w), slopes(lambda w: lab[loss](X, y, w), w), atol=1e-8)


def test_standardize_matches_scikit_learn_also_on_a_column_of_tenths(problem):
    X = np.column_stack([problem[0], np.full(30, 0.1)])
    assert_allclose(reference(LAB).standardize(X), StandardScaler().fit_transform(X), atol=1e-12)


def test_least_squares_matches_the_certified_longley_fit():
    table = np.loadtxt(LONGLEY.splitlines())
    w = reference(LAB).least_squares(with_ones(table[:, 1:]), table[:, 0])
    assert_allclose(w, CERTIFIED, rtol=1e-9)


def test_least_squares_shares_a_weight_between_repeated_columns(problem):
    X, y, _ = problem
    w = LinearRegression(fit_intercept=False).fit(X, y).coef_
    repeated = reference(LAB).least_squares(X[:, [0, 1, 2, 3, 3]], y)
    assert_allclose(repeated, [*w[:3], w[3] / 2, w[3] / 2])


def test_both_optimisers_reach_the_fit_of_scikit_learn(problem):
    X, y, w0 = problem
    lab, best = reference(LAB), LinearRegression(fit_intercept=False).fit(X, y).coef_
    assert_allclose(lab.gradient_descent(X, y, w0, 0.5, 500), best)
    rng = np.random.default_rng(0)
    assert_allclose(
        lab.minibatch_sgd(lab.mse_gradient, X, y, w0, 0.5, 64, 4000, rng), best, atol=0.03
    )


def test_ten_centimetres_go_with_ten_kilograms():
    lab = solved(LAB)
    assert round(10 * lab.w_best[1]) == 10
    assert round(np.mean(lab.height - 100 - lab.X_cm @ lab.w_best)) == 2


def test_descent_on_centimetres_explodes_or_stalls_above_the_rule_of_thumb():
    lab = solved(LAB)
    rule = lab.mse_loss(lab.X_cm, lab.weight, lab.guesses["height minus 100"])
    exploding, *stalling = lab.curves.values()
    assert exploding[-1] > 100 * exploding[0]
    assert all(rule < curve[-1] < 70 for curve in stalling)
    assert_allclose(np.linalg.eigvalsh(lab.X_cm.T @ lab.X_cm / 507), [0.003, 29_000], rtol=0.02)


def test_sixteen_times_the_batch_is_about_four_times_as_precise():
    small, large = (np.std(cloud, axis=0).mean() for cloud in solved(LAB).clouds.values())
    assert 3 < small / large < 5


def test_the_absolute_loss_resists_thirty_records_in_pounds():
    lab = solved(LAB)
    X, y = lab.X_std, lab.weight.copy()
    y[lab.short[:30]] *= 2.2046
    rng = np.random.default_rng(0)
    robust = lab.minibatch_sgd(lab.mae_subgradient, X, y, np.zeros(2), 9, 64, 800, rng)
    median = QuantileRegressor(alpha=0, fit_intercept=False).fit(X, y).coef_
    assert_allclose(robust, median, atol=0.5)
    squared = lab.least_squares(X, y)
    assert lab.mae_loss(X, lab.weight, robust) < 7.5 < 9 < lab.mae_loss(X, lab.weight, squared)
