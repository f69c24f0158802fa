import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, stats
from sklearn import model_selection
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mean_squared_error

from tests.labs.kit import reference, solved

LAB = "04-bias-variance"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_simulated_targets_are_independent_gaussians(rng):
    f = np.array([1.0, -2, 5])
    targets = reference(LAB).simulate_fits(lambda x, y: lambda _: y, f, f, f, 0.4, 4000, rng)
    assert stats.kstest((targets - f).ravel(), "norm", (0, 0.4)).pvalue > 1e-4
    assert_allclose(np.corrcoef(targets.T), np.eye(3), atol=0.08)


def test_bias_and_variance_add_up_to_the_error_of_scikit_learn(rng):
    predictions, f = rng.normal(size=(9, 4)), rng.normal(size=4)
    bias2, variance = reference(LAB).bias_variance(predictions, f)
    assert_allclose(bias2, mean_squared_error(f, predictions.mean(axis=0)))
    assert_allclose(bias2 + variance, mean_squared_error(np.tile(f, (9, 1)), predictions))


@pytest.mark.parametrize("D", [3, 12])
def test_gain_is_the_response_to_each_target_in_turn(rng, D):
    Phi, Phi_new = rng.normal(size=(8, D)), rng.normal(size=(5, D))
    responses = LinearRegression(fit_intercept=False).fit(Phi, np.eye(8)).predict(Phi_new)
    assert_allclose(reference(LAB).noise_gain(Phi, Phi_new), np.sum(responses**2) / 5)
    assert_allclose(reference(LAB).noise_gain(Phi, Phi), min(D, 8) / 8)


def test_noise_is_the_denominator_of_an_analysis_of_variance(rng):
    groups, y = rng.choice([2, 5, 9], 30), rng.normal(size=30)
    parts = [y[groups == g] for g in (2, 5, 9)]
    between = sum(len(part) * (part.mean() - y.mean()) ** 2 for part in parts) / 2
    within = between / stats.f_oneway(*parts).statistic
    assert_allclose(reference(LAB).noise_from_repeats(groups, y), within)


def test_learning_curve_matches_scikit_learn(rng):
    X, y, sizes = rng.normal(size=(40, 3)), rng.normal(size=40), [6, 15, 30]
    split = [(np.arange(30), np.arange(30, 40))]
    _, *scores = model_selection.learning_curve(
        Ridge(), X, y, train_sizes=sizes, cv=split, scoring="neg_mean_squared_error"
    )
    ours = reference(LAB).learning_curve(
        lambda X, y: Ridge().fit(X, y).predict, X[:30], y[:30], X[30:], y[30:], sizes
    )
    assert_allclose(ours, -np.squeeze(scores))


def test_random_features_match_scikit_learn_up_to_its_scale(rng):
    X = rng.normal(size=(6, 3))
    sampler = RBFSampler(n_components=8, random_state=0).fit(X)
    ours = reference(LAB).random_features(X, sampler.random_weights_, sampler.random_offset_)
    assert_allclose(ours * np.sqrt(2 / 8), sampler.transform(X))


@pytest.mark.parametrize("P", [2, 15])
def test_closest_fit_is_where_gradient_descent_ends(rng, P):
    Phi, y, w0 = rng.normal(size=(6, P)), rng.normal(size=6), rng.normal(size=P)
    w, step_size = w0, 1 / linalg.svdvals(Phi)[0] ** 2
    for _ in range(3000):
        w = w + step_size * Phi.T @ (y - Phi @ w)
    assert_allclose(reference(LAB).closest_fit(Phi, y, w0), w, atol=1e-9)


def test_measured_error_is_a_u_made_of_the_three_parts():
    lab = solved(LAB)
    assert_allclose(lab.measured, lab.sigma**2 + lab.bias2 + lab.variance, rtol=0.03)
    assert np.argmin(lab.measured) in (5, 6)
    assert min(lab.measured) > lab.sigma**2
    assert lab.bias2[2] > 10 * lab.variance[2] and lab.variance[14] > 10 * lab.bias2[14]


def test_each_weight_costs_one_nth_of_the_noise_until_there_are_many():
    lab = solved(LAB)
    line = np.arange(1, 16) / 20
    assert_allclose(lab.gains, lab.variance / lab.sigma**2, rtol=0.25)
    assert_allclose(lab.gains[:12], line[:12], rtol=0.2)
    assert lab.gains[-1] > 3 * line[-1]


def test_the_month_more_than_halves_the_noise():
    floors = solved(LAB).floors
    assert floors["slot"] == pytest.approx(6250, abs=5)
    assert floors["slot and month"] < floors["slot"] / 2


def test_the_three_models_have_three_different_troubles():
    lab = solved(LAB)
    today, later = (
        np.array(list(lab.learning.values()))[..., lab.sizes.index(n)] for n in (350, 5000)
    )
    line, slots, weather = today
    assert_allclose([line, later[0]], 15000, rtol=0.06)
    assert slots[0] < lab.floors["slot"] < slots[1] < 1.15 * lab.floors["slot"]
    assert weather[1] > 4 * weather[0]
    assert today[:, 1].argmin() == 1 and today[:, 0].argmin() == 2
    assert_allclose(later[2], later[1] / 2, rtol=0.15)


def test_many_waves_are_calm_only_from_a_start_at_zero():
    lab = solved(LAB)

    def miss(width, start):
        return np.mean((lab.wave_fit(width, start) - lab.f_new) ** 2)

    assert miss(2000, "zero") < lab.sigma**2
    assert min(miss(20, "zero"), miss(2000, "random")) > np.var(lab.f_new)
    Phi = lab.random_features(lab.x[:, None], lab.V_line[:, :20], lab.b_line[:20])
    assert np.linalg.cond(Phi) < 1e10


def test_error_peaks_at_n_features_and_then_falls_below_the_u():
    lab = solved(LAB)
    peak = lab.widths.index(100)
    assert lab.unseen_error.argmax() == lab.wave_gain.argmax() == peak
    assert lab.seen_error[peak:].max() < 1e-12
    assert 0 < lab.unseen_error[:peak].argmin() < peak - 1
    assert lab.unseen_error[-1] < 0.7 * lab.unseen_error[:peak].min()
