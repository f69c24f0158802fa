import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from labkit import accuracy
from tests.labs.kit import reference, slopes, solved

LAB = "06-logistic-regression"


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    return rng.normal(size=(40, 3)), rng.integers(2, size=40), rng.normal(size=3)


@pytest.mark.filterwarnings("error")
def test_sigmoid_matches_scipy_without_overflow():
    z = np.linspace(-1000, 1000, 2001)
    assert_allclose(reference(LAB).sigmoid(z), expit(z), atol=1e-300)


def test_loss_matches_scikit_learn(problem):
    X, y, w = problem
    assert_allclose(reference(LAB).logistic_loss(X, y, w), log_loss(y, expit(X @ w)))


@pytest.mark.parametrize("lam", [0, 0.3])
def test_derivatives_match_finite_differences(problem, lam):
    X, y, w = problem
    objective = reference(LAB).penalised_logistic
    _, gradient, hessian = objective(X, y, w, lam)
    assert_allclose(gradient, slopes(lambda w: objective(X, y, w, lam)[0], w), atol=1e-8)
    assert_allclose(hessian, slopes(lambda w: objective(X, y, w, lam)[1], w), atol=1e-8)


def test_both_steps_lead_to_the_fit_of_scikit_learn():
    lab = solved(LAB)
    X, y = lab.X_all, lab.y_all

    def fit(C):
        return LogisticRegression(C=C, fit_intercept=False, tol=1e-12).fit(X, y).coef_[0]

    assert_allclose(lab.w_fit, fit(1e12), atol=1e-5)
    assert_allclose(lab.walk(lab.newton_step, X, y, 0.1, 8)[-1], fit(1 / (0.1 * 507)), atol=1e-6)


def test_five_in_six_are_right_and_the_stranger_is_a_coin_toss():
    lab = solved(LAB)
    assert accuracy(lab.y_all, lab.X_all @ lab.w_fit > 0) == pytest.approx(5 / 6, abs=0.02)
    assert lab.stranger == pytest.approx(0.5, abs=0.02)


def test_newton_needs_six_steps_in_any_units_and_descent_does_not():
    (descent, newton), (raw_descent, raw_newton) = (r.values() for r in solved(LAB).races.values())
    assert_allclose(newton, raw_newton, rtol=1e-10)
    assert newton[6] - newton[-1] < 1e-14 < 1e-8 < descent[-1] - newton[-1]
    assert raw_descent[-1] - newton[-1] > 0.2


def test_weights_diverge_on_separable_data_unless_penalised():
    lab = solved(LAB)
    free, held = (
        lab.walk(lab.newton_step, lab.X_all[lab.few], lab.y_all[lab.few], lam, 20)
        for lam in (0, 0.03)
    )
    assert np.diff(np.linalg.norm(free, axis=1)).min() > 0.5
    assert_allclose(held[-1], held[-2])
    unseen = lab.X_all[lab.others], lab.y_all[lab.others]
    assert (
        lab.logistic_loss(*unseen, held[-1]) < np.log(2) < lab.logistic_loss(*unseen, free[-1]) / 10
    )
