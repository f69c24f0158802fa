import functools
import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize
from sklearn.metrics import zero_one_loss

from labkit.classifier import untrained
from tests.labs.kit import reference, slopes, solved

LAB = "15-adversarial"
W, B = np.array([1.5, -2.0, 0.5]), 0.1
CORNERS = np.array(list(itertools.product([-1, 1], repeat=3)))


def linear(X, w=W):
    return X @ w + B, lambda g: np.outer(g, w)


@pytest.fixture
def problem():
    """Images far enough from 0 and 1 that no attack here is clipped."""
    return np.random.default_rng(0).uniform(0.3, 0.7, (12, 3)), np.resize([1, -1], 12)


def in_ball(objective, eps):
    inside = {"type": "ineq", "fun": lambda d: eps**2 - d @ d}
    return optimize.minimize(objective, np.zeros(3), constraints=inside, tol=1e-13).x


def test_input_gradient_matches_finite_differences(problem):
    X, y = problem
    model = untrained([3, 6], np.random.default_rng(0), 0.01)
    expected = slopes(lambda X: np.log1p(np.exp(-y * model(X)[0])).sum(), X)
    assert_allclose(reference(LAB).input_gradient(model, X, y), expected, atol=1e-8)


def test_fgsm_solves_its_linear_programme():
    x, g = np.array([0.05, 0.5, 0.95]), np.array([-1, -0.1, 3])
    limits = np.column_stack([np.maximum(x - 0.2, 0), np.minimum(x + 0.2, 1)])
    assert_allclose(
        reference(LAB).fgsm(x[None], g[None], 0.2)[0], optimize.linprog(-g, bounds=limits).x
    )


def test_l2_step_and_projections_match_constrained_solvers(problem):
    lab, X = reference(LAB), problem[0]
    best = in_ball(lambda d: -d @ W, 0.2)
    assert_allclose(lab.l2_step(X, np.tile(W, (12, 1)), 0.2), X + best, atol=1e-5)
    changes = X[::-1] - X
    nearest = [in_ball(lambda d, c=c: np.sum((d - c) ** 2), 0.25) for c in changes]
    assert_allclose(lab.project(X + changes, X, 0.25, 2), X + nearest, atol=1e-5)
    nearest = [optimize.lsq_linear(np.eye(3), c, (-0.1, 0.1), "bvls").x for c in changes]
    assert_allclose(lab.project(X + changes, X, 0.1, np.inf), X + nearest)


@pytest.mark.parametrize("norm", [2, np.inf])
def test_formula_and_pgd_find_the_worst_case_of_a_search(problem, norm):
    lab, (X, y) = reference(LAB), problem
    changes = 0.05 * CORNERS
    if norm == 2:
        changes = np.outer([1, -1], in_ball(lambda d: d @ W, 0.05))
    worst = np.min([y * linear(X + d)[0] for d in changes], axis=0)
    assert_allclose(lab.worst_margins(X, y, W, B, 0.05, norm), worst, atol=1e-6)
    attacked = lab.pgd(linear, X, y, 0.05, 0.02, 5, norm)
    assert_allclose(y * linear(attacked)[0], worst, atol=1e-6)
    risk = lab.adversarial_risk(linear, X, y, [X + d for d in changes])
    assert risk == pytest.approx(zero_one_loss(y, y * np.sign(worst)))
    assert 0 < risk < 1


def test_adversarial_training_descends_the_exact_robust_loss(problem):
    X, y = problem

    def model_of(w):
        return functools.partial(linear, w=w)

    def loss(w, X, changes):
        return np.max([np.logaddexp(0, -y * linear(X + d, w)[0]) for d in changes], axis=0).mean()

    def learn(model, X, _):
        w = model.keywords["w"]
        return model_of(w - slopes(lambda w: loss(w, X, [0]), w))

    expected = W
    for _ in range(3):
        expected = expected - slopes(lambda w: loss(w, X, 0.1 * CORNERS), expected)
    rows = [np.arange(12)] * 3
    trained = reference(LAB).adversarial_training(model_of(W), learn, X, y, rows, 0.1, 0.06, 2)
    assert_allclose(trained.keywords["w"], expected, atol=1e-7)


def test_chosen_changes_break_the_network_and_random_ones_do_not():
    lab = solved(LAB)
    versions = lab.retouched(0.1)
    risk = {
        name: lab.adversarial_risk(lab.models["network"], images, lab.y_test, [])
        for name, images in versions.items()
    }
    assert risk["original"] == pytest.approx(0.05, abs=0.015)
    assert risk["random signs"] < 0.2 < 0.8 < risk["FGSM"]
    lengths = np.linalg.norm(versions["FGSM"] - lab.X_test, axis=1)
    assert lengths.mean() == pytest.approx(2, abs=0.25)


def test_pgd_beats_fgsm_on_the_network_only():
    lab = solved(LAB)
    at, network = lab.budgets.index(0.1), lab.plain["network"]
    assert lab.plain["linear"]["PGD"] == lab.plain["linear"]["FGSM"]
    assert network["FGSM"][at] < network["PGD"][at] == pytest.approx(0.93, abs=0.03)
    assert lab.plain["linear"]["PGD"][at] > 0.9


def test_no_attack_exceeds_the_certificate():
    for _, risks in solved(LAB).bounds.values():
        gaps = np.subtract(risks["your formula"], risks["PGD"])
        assert gaps.min() == 0 < 0.1 < gaps.max()


def test_scaling_the_scores_only_hides_the_gradient():
    lab = solved(LAB)
    direct, borrowed = (
        lab.adversarial_risk(lab.loud, lab.X_test, lab.y_test, [attempt])
        for attempt in (lab.direct, lab.borrowed)
    )
    assert direct < 0.1 < 0.9 < borrowed


@pytest.mark.parametrize(("name", "risk", "price"), [("network", 0.2, 0), ("linear", 0.3, 0.04)])
def test_adversarial_training_helps_at_a_small_price(name, risk, price):
    lab = solved(LAB)
    at, (ordinary, hardened) = lab.budgets.index(0.1), lab.compared[name].values()
    assert hardened[at] == pytest.approx(risk, abs=0.05)
    assert np.all(np.less(hardened[1:], ordinary[1:]))
    assert hardened[0] - ordinary[0] == pytest.approx(price, abs=0.02)
    assert hardened[-1] > hardened[at] + 0.2


def test_the_defence_withstands_longer_and_borrowed_attacks():
    lab = solved(LAB)
    model, X, y = lab.hardened["network"], lab.X_test, lab.y_test
    # Small scores rule out a gradient that rounds to 0.
    longer = lab.pgd(model.scaled(0.01), X, y, 0.1, 0.01, 40, np.inf)
    assert lab.adversarial_risk(model, X, y, [longer, lab.borrowed]) < 0.25


def test_the_hardened_gradient_rests_on_far_fewer_pixels():
    ordinary, hardened = (
        np.mean(np.abs(G).sum(axis=1) ** 2 / (G**2).sum(axis=1)) for G in solved(LAB).maps.values()
    )
    assert hardened < ordinary / 2
