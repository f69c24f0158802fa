import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import fbeta_score

from tests.labs.kit import reference, solved

LAB = "20-anomaly-detection"


@pytest.fixture
def X():
    rng = np.random.default_rng(0)
    return rng.exponential(size=(60, 4)) @ rng.normal(size=(4, 4)) + 3


def test_fit_and_surprise_match_scipy(X):
    lab = reference(LAB)
    means, spreads = np.transpose([stats.norm.fit(x) for x in X.T])
    assert_allclose(lab.fit_gaussians(X, 1e-6), [means, spreads**2])
    assert_allclose(lab.fit_gaussians(np.ones((3, 2)), 0.1)[1], 0.1)
    far = 100 * X
    assert_allclose(lab.surprise(far, means, spreads**2), -stats.norm.logpdf(far, means, spreads))


def test_p_values_are_ranks_among_the_normal_scores():
    normal, new = np.random.default_rng(0).integers(8, size=30), np.arange(-1, 10)
    ranks = [stats.rankdata(-np.append(normal, score), "max")[-1] for score in new]
    assert_allclose(reference(LAB).p_values(normal, new), np.divide(ranks, 31))


@pytest.mark.parametrize("beta", [0.5, 1, 3])
def test_no_threshold_has_a_better_f_in_scikit_learn(beta):
    rng = np.random.default_rng(0)
    y = (rng.random(80) < 0.2).astype(int)
    scores = np.round(rng.normal(3 * y, 2))
    threshold, f = reference(LAB).best_threshold(y, scores, beta)
    every = {t: fbeta_score(y, scores >= t, beta=beta) for t in np.unique(scores)}
    assert_allclose([every[threshold], max(every.values())], f)


def test_shape_matches_scipy(X):
    assert_allclose(reference(LAB).skew_and_kurtosis(X), [stats.skew(X), stats.kurtosis(X)])


@pytest.mark.parametrize("power", [-0.5, 0, 0.3, 1])
def test_squash_is_box_cox_mirrored(power):
    x = np.geomspace(0.01, 1e4, 20)
    wanted = stats.boxcox(1 + x, power)
    assert_allclose(reference(LAB).squash(np.array([x, -x]), power), [wanted, -wanted])


def test_whitened_lengths_are_the_full_gaussian_up_to_a_constant(X):
    W, mean = reference(LAB).whitening(X), X.mean(axis=0)
    assert_allclose(np.cov((X @ W).T, bias=True), np.eye(4), atol=1e-10)
    gaussian = stats.multivariate_normal(mean, np.cov(X.T, bias=True))
    halves = np.sum(((X - mean) @ W) ** 2, axis=1) / 2
    assert_allclose(halves, gaussian.logpdf(mean) - gaussian.logpdf(X))


def test_disagreement_is_the_residual_of_a_regression_on_the_others(X):
    lab = reference(LAB)
    gaps = lab.disagreement(X, X.mean(axis=0), lab.whitening(X))
    for d, x in enumerate(X.T):
        others = np.delete(X, d, axis=1)
        residuals = x - LinearRegression().fit(others, x).predict(others)
        assert_allclose(gaps[:, d], residuals / residuals.std())


def test_p_values_keep_the_promise_that_the_gaussians_break():
    theory, ranks = solved(LAB).promises.values()
    assert np.mean(theory <= 0.001) == pytest.approx(0.02, abs=0.003)
    for rate in (0.001, 0.01, 0.1):
        assert np.mean(ranks <= rate) < rate + 3 * np.sqrt(2 * rate / len(ranks))


def test_spikes_set_the_width_until_they_are_squashed():
    lab = solved(LAB)
    spiky = stats.kurtosis(lab.healthy) > 1000
    assert np.flatnonzero(spiky).tolist() == [1, 3, 5]
    assert stats.kurtosis(lab.tamed(lab.healthy))[spiky].max() < 5
    f2, f7 = lab.healthy[:, 1], lab.healthy[:, 6]
    assert np.mean(np.abs(f2) <= 5) > 0.98
    assert f2.std() == pytest.approx(40, abs=3)
    assert np.abs(stats.zscore(lab.healthy)).max() > 80
    skews = [stats.skew(lab.squash(f7, power)) for power in (1, 0.75, 0.5, 0.25)]
    assert np.all(np.diff([*skews, 0]) < 0)


def test_the_two_repairs_remove_about_a_third_of_the_misses():
    errors = solved(LAB).errors
    before, after = errors["per sensor", "raw"], errors["full covariance", "three logarithms"]
    assert before[0] == pytest.approx(60, abs=3)
    assert after[0] / before[0] == pytest.approx(2 / 3, abs=0.05)
    assert abs(after[1] - before[1]) <= 3
    assert min(f1 for *_, f1 in errors.values()) > 0.96


def test_anomalies_in_training_mask_one_another():
    lab = solved(LAB)
    faults = lab.X_valid[lab.y_valid == 1]
    clean, dirty = (lab.full_covariance(X) for X in (lab.healthy, lab.shuttle.X[lab.train]))
    assert np.median(dirty(faults)) < np.median(clean(faults)) / 3


def test_only_the_full_covariance_sees_a_drift_and_only_in_a_predictable_sensor():
    lab = solved(LAB)

    def rung(X):
        return [np.mean(lab.p_values(lab.usual[k], m(X)) <= 0.01) for k, m in lab.monitors.items()]

    in_f3, in_f6 = (lab.tamed(lab.unseen + 4 * np.eye(9)[d]) for d in (2, 5))
    assert_allclose(rung(in_f3), [0.01, 1], atol=0.005)
    assert_allclose(rung(in_f6), 0.01, atol=0.005)
    assert np.mean(np.abs(lab.disagreement(in_f3, lab.centre, lab.W)).argmax(axis=1) == 2) > 0.98
    f1, f3, f7 = lab.healthy[:, [0, 2, 6]].T
    assert 8 < f3.std() < 9
    assert np.mean(np.abs(f3 - f1 - f7) <= 1) > 0.99
