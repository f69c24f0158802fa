import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.metrics import log_loss
from sklearn.multiclass import OneVsRestClassifier

from labkit import accuracy
from tests.labs.kit import reference, slopes, solved

LAB = "07-generalized-linear-models"
# Each family as SciPy's distribution for a natural parameter, with log h(y).
FAMILIES = {
    "bernoulli": (lambda eta: stats.bernoulli(special.expit(eta)), np.zeros_like),
    "gaussian": (stats.norm, stats.norm.logpdf),
    "poisson": (lambda eta: stats.poisson(np.exp(eta)), lambda y: -special.gammaln(y + 1)),
}


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    return rng.normal(size=(40, 3)), rng.integers(4, size=40), rng.normal(size=(3, 4))


def logistic(N, lam):
    return LogisticRegression(C=1 / (N * lam), fit_intercept=False, tol=1e-12)


@pytest.mark.parametrize("family", FAMILIES)
def test_log_partition_moments_and_loss_match_scipy(problem, family):
    lab, (X, _, W), (distribution, log_h) = reference(LAB), problem, FAMILIES[family]
    eta = X @ W[:, 0]
    law = distribution(eta)
    y = law.rvs(random_state=0)
    log_p = law.logpdf(y) if family == "gaussian" else law.logpmf(y)
    assert_allclose(log_h(y) + eta * y - lab.log_partition(eta, family), log_p)
    assert_allclose(lab.moments(eta, family), law.stats("mv"))
    assert_allclose(lab.glm_loss(X, y, W[:, 0], family), np.mean(log_h(y) - log_p))


@pytest.mark.parametrize(
    ("family", "model"),
    [
        ("bernoulli", logistic(40, 0.2)),
        ("gaussian", Ridge(40 * 0.2, fit_intercept=False)),
        ("poisson", PoissonRegressor(alpha=0.2, fit_intercept=False, tol=1e-12)),
    ],
)
def test_one_fit_matches_three_models_of_scikit_learn(problem, family, model):
    X, y, _ = problem
    y = y % 2 if family == "bernoulli" else y
    w = reference(LAB).fit_glm(X, y, np.zeros(3), family, 0.2, 10)
    assert_allclose(w, model.fit(X, y).coef_.ravel(), atol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1, 1000])
def test_softmax_and_its_derivative_hold_at_any_scale(problem, scale):
    lab, (X, y, W) = reference(LAB), problem
    W = scale * W
    assert_allclose(lab.softmax(X @ W), special.softmax(X @ W, axis=1))
    log_p = special.log_softmax(X @ W, axis=1)
    assert_allclose(lab.softmax_loss(X, y, W), -log_p[np.arange(40), y].mean())
    measured = slopes(lambda W: lab.softmax_loss(X, y, W), W)
    assert_allclose(lab.softmax_gradient(X, y, W), measured, atol=1e-6)


def test_softmax_loss_and_one_vs_all_match_scikit_learn(problem):
    lab, (X, y, W) = reference(LAB), problem
    assert_allclose(lab.softmax_loss(X, y, W), log_loss(y, special.softmax(X @ W, axis=1)))
    apart = lab.one_vs_all(lambda X, y: logistic(40, 0.2).fit(X, y).coef_[0], X, y, 4)
    assert_allclose(
        X @ apart, OneVsRestClassifier(logistic(40, 0.2)).fit(X, y).decision_function(X)
    )


def test_the_gaussian_takes_one_step_and_the_poisson_needs_a_good_start():
    lab = solved(LAB)
    assert_allclose(lab.descents["gaussian"][1], lab.descents["gaussian"][-1])
    for losses in lab.descents.values():
        assert_allclose(losses[-2], losses[-1])
    X, y = lab.X_hours[lab.past], lab.rentals[lab.past]
    overshoot = X @ lab.fit_glm(X, y, np.zeros(X.shape[1]), "poisson", 1e-5, 1)
    assert overshoot.mean() == pytest.approx(143, abs=1.5)


def test_the_poisson_fits_better_and_only_the_gaussian_goes_below_zero():
    lab = solved(LAB)
    poisson, gaussian, y = (
        lab.expected["poisson"],
        lab.expected["gaussian"],
        lab.rentals[lab.unseen],
    )
    assert poisson.min() > 0
    assert np.mean(gaussian < 0) > 0.05
    assert np.abs(poisson - y).mean() < 0.8 * np.abs(gaussian - y).mean()
    assert lab.rentals[(lab.hour == 4) & (lab.working == 1)].mean() == pytest.approx(5, abs=1)


def test_busy_hours_scatter_four_times_as_widely_as_the_poisson_claims():
    lab = solved(LAB)
    busiest = np.array_split(np.argsort(lab.claimed_mean), 12)[-1]
    assert lab.claimed_mean[busiest].mean() == pytest.approx(400, rel=0.1)
    errors = (lab.rentals[lab.unseen] - lab.claimed_mean)[busiest]
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(80, abs=3)


def test_both_digit_models_are_accurate_but_separate_opinions_do_not_add_up():
    lab = solved(LAB)
    joint, apart = (
        accuracy(lab.y_test, (lab.X_test @ W).argmax(axis=1)) for W in (lab.W_joint, lab.W_apart)
    )
    assert joint > 0.95
    assert apart == pytest.approx(joint, abs=0.01)
    assert lab.apart.sum(axis=1).min() < 0.5 < 1.5 < lab.apart.sum(axis=1).max()
    assert set(divmod(lab.W_joint[1:, 0].argmin(), 8)) <= {3, 4}
