import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures

from labkit import with_ones
from tests.labs.kit import reference, solved

LAB = "02-ridge-and-lasso"
EXACT = {"fit_intercept": False, "tol": 1e-12, "max_iter": 100_000}


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 5)) + rng.normal(size=(30, 1))
    return X, X @ [2, 0, -1, 0, 0.5] + rng.normal(1, 1, 30)


def test_powers_match_scikit_learn():
    x = np.linspace(-2, 2, 7)
    expected = PolynomialFeatures(4).fit_transform(x[:, None])
    assert_allclose(reference(LAB).polynomial_features(x, 4), expected)


def test_both_ridges_match_scikit_learn(problem):
    (X, y), ours = problem, reference(LAB)
    plain, free = (Ridge(30 * 0.3, fit_intercept=f).fit(X, y) for f in (False, True))
    assert_allclose(ours.ridge_regression(X, y, 0.3), plain.coef_)
    assert_allclose(ours.ridge_with_intercept(with_ones(X), y, 0.3), [free.intercept_, *free.coef_])


@pytest.mark.parametrize("z", [-3, -0.4, 0.6, 2])
def test_soft_threshold_minimises_its_objective(z):
    best = minimize_scalar(lambda w: (w - z) ** 2 / 2 + 0.7 * abs(w)).x
    assert reference(LAB).soft_threshold(z, 0.7) == pytest.approx(best, abs=1e-6)


def test_lasso_and_elastic_net_match_scikit_learn(problem):
    (X, y), ours = problem, reference(LAB)
    lasso, net = Lasso(0.3, **EXACT).fit(X, y), ElasticNet(0.5, l1_ratio=0.6, **EXACT).fit(X, y)
    assert_allclose(ours.lasso_coordinate_descent(X, y, 0.3, 200), lasso.coef_, atol=1e-8)
    assert_allclose(ours.elastic_net(X, y, 0.3, 0.2, 200), net.coef_, atol=1e-8)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_selection_matches_scikit_learn(problem, direction):
    (X, y), rows = problem, np.arange(30)
    oracle = SequentialFeatureSelector(
        LinearRegression(), n_features_to_select=3, direction=direction, cv=[(rows, rows)]
    ).fit(X, y)
    search = getattr(reference(LAB), f"{direction}_selection")
    chosen = search(lambda c: -LinearRegression().fit(X[:, c], y).score(X[:, c], y), 5, 3)
    assert sorted(chosen) == oracle.get_support(indices=True).tolist()


def test_high_degrees_overfit_and_a_penalty_tames_them():
    lab = solved(LAB)
    seen, unseen = np.transpose([lab.errors(forecast) for forecast in lab.by_degree.values()])
    assert np.diff(seen).max() < 0
    assert np.ptp(unseen[1:4]) < 1 and unseen[1] + 10 < unseen[0] < unseen[5:].min()
    assert np.abs(np.linalg.lstsq(lab.X_nine[lab.pilot], lab.score[lab.pilot])[0]).max() > 1e5
    assert all(lab.errors(lab.by_price[lam])[1] < unseen[1] for lam in lab.prices[5:8])
    assert np.mean(lab.by_price[10] < lab.score) > 0.99
    assert lab.average > lab.score[lab.others].mean() + 20


def test_ridge_gains_six_points_near_the_lambda_of_the_prior():
    lab = solved(LAB)
    unseen = np.array([lab.errors(lab.X_ten @ w)[1] for w in lab.ridge])
    assert (round(unseen[0]), round(unseen.min())) == (65, 59)
    assert 0.5 < lab.ridge_lams[unseen.argmin()] / (55**2 / 40 / 15**2) < 2
    loose = dict(zip(lab.names, lab.ridge[0, 1:]))
    assert loose["cholesterol"] < -50 and loose["ldl"] > 50 and abs(loose["bmi"]) < 3


def test_three_measurements_beat_every_greedy_subset():
    lab = solved(LAB)
    assert np.array(lab.names)[lab.w_sparse != 0].tolist() == ["bmi", "blood_pressure", "ltg"]
    forward, backward = lab.subsets.values()
    assert list(map(set, forward)) == list(map(set, backward))
    assert forward[-1][8] == lab.names.index("bmi")
    error = lab.errors(lab.average + lab.Z @ lab.w_sparse)[1]
    assert error < 61 < min(lab.errors_with(columns)[1] for columns in forward)


def test_only_the_elastic_net_shares_between_copies():
    lasso, net = solved(LAB).twins.values()
    assert abs(lasso[10]) < 1 < lasso[8]
    assert net[8] == pytest.approx(net[10]) and (net == 0).any()


def test_bmi_and_ltg_survive_other_pilot_studies():
    lab = solved(LAB)
    shares = dict(zip(lab.names, np.mean(lab.kept, axis=0)))
    assert min(shares.pop("bmi"), shares.pop("ltg")) > 0.85
    assert shares.pop("blood_pressure") > 0.5 > max(shares.values())
