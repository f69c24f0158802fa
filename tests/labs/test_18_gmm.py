import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import rel_entr, softmax
from scipy.stats import multivariate_normal, norm
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression
from sklearn.mixture import GaussianMixture

from labkit import data, with_ones
from tests.labs.kit import reference, solved

LAB = "18-gmm"


def problem(seed=0):
    rng = np.random.default_rng(seed)
    X, roots = rng.normal(size=(150, 3)), rng.normal(size=(2, 3, 3))
    return X, rng.dirichlet([5, 5]), X[:2], roots @ roots.transpose(0, 2, 1) + np.eye(3)


def test_densities_match_scipy_even_far_out():
    X, weights, means, covs = problem()
    X = np.vstack([X, [200, 0, 0]])
    logs = np.column_stack([multivariate_normal(m, c).logpdf(X) for m, c in zip(means, covs)])
    assert_allclose(reference(LAB).gaussian_log_density(X, means[0], covs[0]), logs[:, 0])
    assert_allclose(reference(LAB).log_joint(X, weights, means, covs), logs + np.log(weights))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("n_steps", [1, 7])
def test_em_and_its_parts_match_scikit_learn(n_steps):
    lab, (X, weights, means, covs) = reference(LAB), problem()
    start = {"weights_init": weights, "means_init": means, "precisions_init": np.linalg.inv(covs)}
    oracle = GaussianMixture(2, reg_covar=0, tol=0, max_iter=n_steps, **start).fit(X)
    *fit, history = lab.em(X, weights, means, covs, n_steps)
    for got, expected in zip(fit, (oracle.weights_, oracle.means_, oracle.covariances_)):
        assert_allclose(got, expected)
    assert_allclose(lab.e_step(X, *fit), oracle.predict_proba(X))
    assert_allclose([history[-1], lab.gmm_log_likelihood(X, *fit)], oracle.score(X) * len(X))


def test_the_bound_falls_short_by_the_kl_divergence():
    lab, (X, *fit) = reference(LAB), problem()
    resp = lab.e_step(X, *fit)
    for q in (resp, resp[::-1], resp.round()):
        gap = lab.gmm_log_likelihood(X, *fit) - lab.lower_bound(X, q, *fit)
        assert_allclose(gap, rel_entr(q, resp).sum(), atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_em_never_lowers_the_likelihood(seed):
    lab, X = reference(LAB), data.faithful().X
    start = lab.m_step(X, np.random.default_rng(seed).dirichlet(np.ones(2 + seed % 3), len(X)))
    for *_, history in (lab.em(*problem(seed), 30), lab.em(X, *start, 60)):
        assert np.diff(history).min() > -1e-9
        assert history[-1] > history[0]


def test_the_floor_gives_the_likeliest_allowed_covariance():
    cov = np.array([[1.0, 1.9], [1.9, 3.7]])

    def allowed(root):
        return root.reshape(2, 2) @ root.reshape(2, 2).T + 0.3 * np.eye(2)

    def cost(root):
        return np.linalg.slogdet(allowed(root))[1] + np.trace(np.linalg.solve(allowed(root), cov))

    best = allowed(minimize(cost, np.eye(2).ravel(), tol=1e-9).x)
    assert_allclose(reference(LAB).floor_covariance(cov, 0.3), best, atol=1e-4)


def test_the_step_for_lines_is_weighted_least_squares():
    X, weights, W, _ = problem()
    y, variances = np.sin(X).sum(axis=1), np.array([0.7, 2])
    joint = weights * norm.pdf(y[:, None], X @ W.T, np.sqrt(variances))
    *new, score = reference(LAB).regression_em_step(X, y, weights, W, variances)
    assert_allclose(score, np.log(joint.sum(axis=1)).sum())
    for r, weight, w, variance in zip(softmax(np.log(joint), axis=1).T, *new):
        oracle = LinearRegression(fit_intercept=False).fit(X, y, sample_weight=r)
        assert_allclose(w, oracle.coef_)
        assert_allclose([weight, variance], [r.mean(), r @ (y - oracle.predict(X)) ** 2 / r.sum()])


def test_old_faithful_gives_the_published_fit():
    lab = solved(LAB)
    weights, means, _ = (part[np.argsort(lab.fit[0])] for part in lab.fit)
    assert lab.history[-1] == pytest.approx(-1130.264, abs=5e-4)
    assert_allclose(weights, [0.35587, 0.64413], rtol=0, atol=5e-6)
    assert_allclose(means, [[2.0364, 54.4785], [4.2897, 79.9681]], rtol=0, atol=5e-5)
    assert lab.geyser[lab.doubtful].tolist() == [2.9, 63]
    assert lab.belief[lab.short] == pytest.approx(0.8, abs=0.01)


def test_the_run_climbs_all_the_way_but_stalls_early_on():
    history = solved(LAB).history
    assert np.diff(history).min() > -1e-9
    assert history[15] - history[5] < 3 and history[-1] - history[15] > 150


def test_narrow_round_components_give_kmeans():
    lab = solved(LAB)
    oracle = KMeans(2, init=[[-1, -1], [1, 1]], n_init=1, tol=0).fit(lab.scaled)
    means, resp = lab.round_fit(0.02)
    assert_allclose(means, oracle.cluster_centers_, atol=1e-6)
    assert_allclose(resp[:, 1], oracle.labels_, atol=1e-6)


def test_the_spike_wins_only_under_a_tiny_floor_and_floored_em_still_climbs():
    lab = solved(LAB)
    real, spike = map(np.array, lab.scores.values())
    assert spike[0] > real[0] and (spike[3:5] < real[3:5]).all()
    assert_allclose(spike[0] - spike[1], np.log(1000), atol=1e-3)
    assert_allclose(real[:5], real[0])
    assert real[5] < real[4] - 1 and spike[5] < spike[4] - 1
    for labels in lab.splits.values():
        scores = [lab.gmm_log_likelihood(lab.geyser, *fit) for fit in lab.floored_em(labels, 0.1)]
        assert np.diff(scores).min() > -1e-9


def test_the_rising_lines_find_the_gentoos_but_score_slightly_lower():
    lab = solved(LAB)
    (crossing, higher), (W, lower) = lab.found.values()
    assert 1 < higher - lower < 3
    assert crossing[:, 1].prod() < 0
    assert np.polyfit(lab.mass, lab.depth, 1)[0] < 0 < W[:, 1].min()
    nearest = np.abs(lab.depth[:, None] - with_ones(lab.mass) @ W.T).argmin(axis=1)
    assert np.mean(nearest == (lab.table.y[lab.known] == 2)) > 0.99


def test_the_single_gaussian_has_the_moments_of_the_eruptions():
    lab = solved(LAB)
    np.testing.assert_allclose(lab.single[0], lab.geyser.mean(axis=0), atol=5e-4)
    np.testing.assert_allclose(lab.single[1], np.cov(lab.geyser.T, bias=True), atol=5e-4)
