import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize
from scipy.signal import lfilter
from scipy.sparse.linalg import cg
from sklearn.linear_model import LinearRegression
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer
from sklearn.preprocessing import scale

from labkit import races
from tests.labs.kit import reference, slopes, solved

LAB = "29-optimizers"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def A(rng):
    X = rng.normal(size=(9, 6))
    return X.T @ X


@pytest.mark.parametrize("sign", [1, -1])
def test_chord_gap_of_a_quadratic_has_its_closed_form(rng, A, sign):
    (a, b), ts = rng.normal(size=(2, 6)), np.array([0.1, 0.4, 0.8])
    gap = reference(LAB).chord_gap(lambda w: sign * w @ A @ w, a, b, ts)
    assert_allclose(gap, max(-sign * ts * (1 - ts) * ((a - b) @ A @ (a - b))))


def test_lowest_curvature_matches_the_hessian_of_scipy(rng):
    for w in rng.normal(size=(5, 4)):
        found = reference(LAB).lowest_curvature(optimize.rosen_der, w, 1e-5)
        assert_allclose(found, np.linalg.eigvalsh(optimize.rosen_hess(w))[0], atol=1e-5)


def test_backtracking_takes_the_longest_power_of_two_that_passes(rng):
    f, ts = optimize.rosen, 0.5 ** np.arange(40)
    for w in rng.normal(size=(10, 3)):
        g = optimize.rosen_der(w)
        passes = f((w - ts[:, None] * g).T) <= f(w) - 0.3 * ts * (g @ g)
        assert reference(LAB).backtracking(f, w, g, -g, 0.3) == ts[passes].max()


@pytest.mark.parametrize("n_steps", [1, 3, 6])
def test_conjugate_gradients_match_scipy_step_for_step(rng, A, n_steps):
    b, w0 = rng.normal(size=(2, 6))
    found = reference(LAB).conjugate_gradients(lambda v: A @ v, b, w0, n_steps)
    assert_allclose(found, cg(A, b, w0, rtol=0, maxiter=n_steps)[0])


def test_both_kinds_of_bfgs_match_scipy(rng, A):
    lab, S, v = reference(LAB), rng.normal(size=(4, 6)), rng.normal(size=6)
    U, M, oracle = S @ A, 0.3 * np.eye(6), optimize.BFGS(init_scale=0.3)
    oracle.initialize(6, "inv_hess")
    for s, u in zip(S, U):
        M = lab.bfgs_update(M, s, u)
        oracle.update(s, u)
    assert_allclose(M, oracle.get_matrix())
    assert_allclose(lab.lbfgs_product(v, S, U, 0.3), oracle.dot(v))
    assert_allclose(lab.lbfgs_product(v, S, U, 1.0), optimize.LbfgsInvHessProduct(S, U) @ v)


def test_adagrad_follows_the_cumulative_sums(rng):
    gs, w, total = rng.normal(size=(8, 3)), np.zeros(3), np.zeros(3)
    for g in gs:
        w, total = reference(LAB).adagrad_step(w, g, total, 0.1, 0.01)
    lengths = np.array([np.linalg.norm(gs[:t], axis=0) for t in range(1, 9)])
    assert_allclose(w, -0.1 * np.sum(gs / (lengths + 0.01), axis=0))


def test_adam_matches_scikit_learn(rng):
    gs, (w, m, v, theirs) = rng.normal(size=(30, 3)), np.zeros((4, 3))
    # scikit-learn adds ε before the correction, so the two agree only without it.
    oracle = AdamOptimizer([theirs], 0.1, epsilon=0)
    for t, g in enumerate(gs, 1):
        w, m, v = reference(LAB).adam_step(w, g, m, v, t, 0.1, eps=0)
        oracle.update_params([theirs], [g])
    assert_allclose(w, theirs)
    assert_allclose(m, lfilter([0.1], [1, -0.9], gs, axis=0)[-1])


def test_the_courses_are_what_the_text_says(rng):
    lab, w = solved(LAB), rng.normal(size=2)
    assert_allclose(lab.valley.f(w), optimize.rosen(w))
    assert_allclose(lab.valley.gradient(w), optimize.rosen_der(w))
    fit = LinearRegression().fit(scale(lab.patients.X), lab.patients.y)
    assert_allclose(lab.bowl.best, fit.coef_)
    assert round(np.linalg.cond(lab.A)) == 470
    assert 0 < lab.flattest < 0.01


def test_only_the_convex_function_has_no_witness():
    norm, network, valley = map(len, solved(LAB).witnesses.values())
    assert norm == 0 < min(network, valley)


def test_the_valley_curves_downwards_inside_the_bend():
    lowest, gradient = reference(LAB).lowest_curvature, races.valley().gradient
    for x in np.linspace(-1.3, 1.3, 7):
        inside, outside = np.array([x, x**2 + 0.02]), np.array([x, x**2 - 0.02])
        assert lowest(gradient, inside, 1e-5) < 0 < lowest(gradient, outside, 1e-5)


def test_the_races_end_as_the_text_says():
    lab = solved(LAB)
    assert min(map(len, lab.slow.values())) > 2000
    assert np.diff(lab.slow[lab.valley][:100, 0]).max() > 1.5
    assert lab.bowl.gaps(lab.conjugate)[10] < races.FINISH < lab.bowl.gaps(lab.conjugate)[9]
    assert 25 < len(lab.quick[lab.valley]) < 38
    steps = {}
    for course in (lab.bowl, lab.valley):
        paths = {
            m: races.lbfgs(course, lab.backtracking, lab.lbfgs_product, m) for m in (1, 3, 10, 20)
        }
        for path in (*paths.values(), lab.slow[course], lab.quick[course]):
            assert course.gaps(path)[-1] <= races.FINISH
        steps[course] = {m: len(path) for m, path in paths.items()}
        assert 10 * steps[course][1] < len(lab.slow[course])
    assert steps[lab.valley][1] == pytest.approx(steps[lab.valley][20], rel=0.2)
    assert steps[lab.bowl][10] < 1.2 * len(lab.quick[lab.bowl]) < steps[lab.bowl][3] / 2


def test_gauss_newton_finds_the_bell_of_scipy_unless_undamped_from_a_poor_guess():
    lab = solved(LAB)
    fair, poor = lab.guesses.values()
    assert_allclose(lab.bell_jacobian(fair), slopes(lab.misses, fair).T, atol=1e-7)
    best = optimize.least_squares(lab.misses, fair, ftol=1e-14).x
    assert_allclose(best[:2], [4.8, 0.75], rtol=0.03)

    def fit(start, damping, n_steps=15):
        def step(w):
            return lab.gauss_newton_step(lab.misses, lab.bell_jacobian, w, damping)

        return races.repeat(step, start, n_steps)[-1]

    assert_allclose(fit(fair, 0), best, rtol=1e-5)
    assert_allclose(fit(fair, 0, 4), best, rtol=0.01)
    assert_allclose(fit(poor, 0.1), best, rtol=1e-3)
    assert not 0 < fit(poor, 0)[1] < 1
    assert np.linalg.norm(fit(fair, 100) - best) > 1


def test_only_the_adaptive_rules_learn_from_raw_features():
    plain, adagrad, adam = map(min, solved(LAB).spam_losses.values())
    assert max(adagrad, adam) < 0.5 < 0.65 < plain


def test_turning_the_bowl_takes_away_the_lead_of_the_adaptive_rules():
    straight, turned = (
        {name: np.linalg.norm(path[-1]) for name, path in solved(LAB).turned_paths(angle).items()}
        for angle in (0, 45)
    )
    assert_allclose(straight["gradient descent"], turned["gradient descent"])
    assert max(straight["BFGS"], turned["BFGS"]) < 1e-3
    for name in ("Adagrad", "Adam"):
        assert straight[name] < 1e-2
        assert turned[name] > 0.85 * turned["gradient descent"]
