import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize, minimize_scalar
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import accuracy_score, hinge_loss, log_loss, mean_squared_error
from sklearn.svm import LinearSVC

from tests.labs.kit import reference, slopes, solved

LAB = "09-svm"
LAM = 0.3


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    return rng.normal(size=(40, 3)), rng.choice([-1, 1], 40), rng.normal(size=3)


def test_accuracy_and_losses_match_scikit_learn(problem):
    X, y, w = problem
    lab, scores = reference(LAB), X @ w
    assert lab.linear_accuracy(X, y, w) == accuracy_score(y, np.sign(scores))
    logistic = log_loss(y, 1 / (1 + np.exp(-scores))) / np.log(2)
    expected = mean_squared_error(y, scores), logistic, hinge_loss(y, scores)
    assert_allclose(np.mean(lab.surrogate_losses(y * scores), axis=1), expected)
    assert_allclose(lab.svm_primal_objective(X, y, w, LAM), expected[2] + LAM / 2 * np.sum(w**2))


def test_subgradients_average_to_the_slope_of_the_primal(problem):
    X, y, w = problem
    lab = reference(LAB)
    mean = np.mean([lab.stochastic_subgradient(X, y, w, LAM, n) for n in range(40)], axis=0)
    assert_allclose(mean, slopes(lambda w: lab.svm_primal_objective(X, y, w, LAM), w), atol=1e-8)


def test_sgd_takes_the_steps_of_scikit_learn(problem):
    X, y, _ = problem
    orders = np.random.default_rng(1).permuted(np.tile(np.arange(40), (3, 1)), axis=1)
    model = SGDClassifier(
        alpha=LAM,
        fit_intercept=False,
        shuffle=False,
        learning_rate="invscaling",
        eta0=1 / LAM,
        power_t=1,
    )
    path = [model.partial_fit(X[rows], y[rows], [-1, 1]).coef_[0].copy() for rows in orders]
    assert_allclose(reference(LAB).svm_sgd(X, y, LAM, orders), path)


def test_dual_is_the_bottom_of_the_bowl_and_below_the_primal(problem):
    X, y, w = problem
    lab, alpha = reference(LAB), np.random.default_rng(1).random(40)
    bowl = minimize(lambda w: np.mean(alpha * (1 - y * (X @ w))) + LAM / 2 * w @ w, w)
    assert_allclose(lab.svm_dual_objective(X, y, alpha, LAM), bowl.fun)
    assert bowl.fun < lab.svm_primal_objective(X, y, bowl.x, LAM)


def test_coordinate_update_matches_a_line_search(problem):
    X, y, _ = problem
    lab, alpha, lam = reference(LAB), np.random.default_rng(1).random(40), 0.03
    w = X.T @ (alpha * y) / (lam * 40)
    updates = np.array([lab.coordinate_update(X, y, alpha, w, lam, n) for n in range(40)])

    def depth(value, n):
        return -lab.svm_dual_objective(X, y, np.where(np.arange(40) == n, value, alpha), lam)

    searched = [minimize_scalar(depth, bounds=(0, 1), args=(n,)).x for n in range(40)]
    assert_allclose(updates, searched, atol=2e-5)
    assert {0, 1} < set(updates)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_gap_closes_at_the_fit_of_scikit_learn_in_any_order(seed):
    lab = solved(LAB)
    X, y, lam = lab.X_train, lab.y_train, lab.penalty
    orders = np.random.default_rng(seed).permuted(np.tile(np.arange(1000), (200, 1)), axis=1)
    w, alpha, gaps = lab.coordinate_ascent(X, y, lam, orders, 1e-9)
    assert -1e-14 < gaps[-1] < 1e-9 <= gaps[:-1].min()
    assert 0 <= alpha.min() <= alpha.max() <= 1
    assert_allclose(w, X.T @ (alpha * y) / (lam * 1000), atol=1e-12)
    model = LinearSVC(loss="hinge", C=1 / (lam * 1000), fit_intercept=False, tol=1e-9)
    best = model.set_params(max_iter=100_000, random_state=0).fit(X, y).coef_[0]
    # The primal is λ-strongly convex, so the gap bounds the distance to its minimum.
    assert np.linalg.norm(w - best) < np.sqrt(2 * 1e-9 / lam)


def test_the_dual_wins_the_race_although_its_gap_sometimes_grows():
    lab = solved(LAB)
    assert lab.gaps[-1] < 1e-9 < 1e-6 < min(lab.sgd_values) - lab.floor
    assert np.diff(lab.gaps).max() > 0
    for w in (lab.w_best, lab.sgd_path[-1]):
        assert lab.linear_accuracy(lab.X_test, lab.y_test, w) == pytest.approx(0.79, abs=0.005)


def test_the_error_rate_has_false_minima_under_convex_bounds():
    lab = solved(LAB)
    assert np.all(np.transpose(lab.bounds) > lab.errors)
    assert np.diff(lab.bounds, 2, axis=0).min() > -1e-12
    moves = np.sign(np.diff(lab.errors))
    assert np.sum(np.diff(moves[moves != 0]) > 0) > 1


def test_kinds_agree_with_the_multipliers_and_clear_events_can_go():
    lab = solved(LAB)
    assert_array_equal(lab.clear, lab.alpha_best == 0)
    assert_array_equal(lab.trespassing, lab.alpha_best == 1)
    assert_array_equal(lab.on_kerb, (lab.alpha_best > 0) & (lab.alpha_best < 1))
    assert lab.clear.sum() > 300
    assert_allclose(lab.w_kept, lab.w_all, atol=1e-5)


def test_a_larger_penalty_widens_the_street_until_it_holds_everyone():
    lab = solved(LAB)
    runs = [
        lab.coordinate_ascent(lab.X_few, lab.y_few, lam, lab.shuffles(400, 80), 1e-8)
        for lam in (0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1, 3)
    ]
    assert max(gaps[-1] for *_, gaps in runs) < 1e-8
    assert np.diff([np.linalg.norm(w[1:]) for w, *_ in runs]).max() < 0
    assert np.diff([np.sum(alpha == 1) for _, alpha, _ in runs]).min() > 0
    assert np.abs(lab.X_few @ runs[-1][0]).max() < 1
