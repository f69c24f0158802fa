from dataclasses import replace
from itertools import permutations
from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import jensenshannon
from scipy.special import expit, log_expit
from scipy.stats import entropy, wasserstein_distance
from sklearn.preprocessing import label_binarize

from labkit.autodiff import tanh
from labkit.gan import CENTRES, SPREAD, Player, coverage, hits, players
from labkit.network import RMSProp, mlp
from tests.labs.kit import reference, slopes, solved

LAB = "22-gan"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.filterwarnings("error")
def test_divergences_match_scipy_with_empty_bins():
    lab = reference(LAB)
    for p, q in permutations(np.array([[1, 2, 7, 0], [5, 0, 5, 0], [3, 3, 3, 1]]) / 10, 2):
        assert_allclose(lab.kl_divergence(p, q), entropy(p, q))
        assert_allclose(lab.js_divergence(p, q), jensenshannon(p, q) ** 2)


def test_wasserstein_matches_scipy(rng):
    a, b = rng.normal(size=(2, 30))
    assert_allclose(reference(LAB).wasserstein_1d(a, b), wasserstein_distance(a, b))


def test_the_optimal_discriminator_minimises_each_term(rng):
    def best(p, q):
        return minimize_scalar(lambda d: -p * np.log(d) - q * np.log(1 - d), bounds=(0, 1)).x

    p, q = rng.dirichlet(np.ones(5), 2)
    assert_allclose(reference(LAB).optimal_discriminator(p, q), list(map(best, p, q)), atol=1e-4)


def judge_loss(real, fake):
    return -log_expit(real).mean() - log_expit(-fake).mean()


def forger_loss(fake, saturating):
    return log_expit(-fake).mean() if saturating else -log_expit(fake).mean()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("saturating", [False, True])
def test_losses_match_scipy_and_finite_differences(saturating):
    lab, real, fake = reference(LAB), np.array([-1000, 0.3, 1000]), np.array([1000, -1000, 2, -0.7])
    loss, G_real, G_fake = lab.discriminator_loss(real, fake)
    assert_allclose(loss, judge_loss(real, fake))
    assert_allclose(G_real, slopes(lambda r: judge_loss(r, fake), real), atol=1e-6)
    assert_allclose(G_fake, slopes(lambda f: judge_loss(real, f), fake), atol=1e-6)
    loss, G = lab.generator_loss(fake, saturating)
    assert_allclose(loss, forger_loss(fake, saturating))
    assert_allclose(G, slopes(lambda f: forger_loss(f, saturating), fake), atol=1e-6)


def stepped_by_differences(player, loss):
    parameters = list(player.network.parameters)

    def along(i):
        def moved(part):
            changed = [*parameters[:i], part, *parameters[i + 1 :]]
            return loss(replace(player, network=replace(player.network, parameters=changed)))

        return slopes(moved, parameters[i])

    return player.step([along(i) for i in range(len(parameters))])


@pytest.mark.parametrize("saturating", [False, True])
@pytest.mark.parametrize("extra", [0, 8], ids=["plain", "conditional"])
def test_a_round_is_two_steps_in_turn_by_finite_differences(rng, saturating, extra):
    lab, (X, noise) = reference(LAB), rng.normal(size=(2, 5, 2))
    G, D = (Player(mlp([2 + extra, 3, k], rng, tanh), RMSProp(0.5, floor=1)) for k in (2, 1))
    if extra:
        G, D = (player.told(lab.with_labels, np.array([7, 0, 3, 3, 1])) for player in (G, D))
    new_D = stepped_by_differences(D, lambda D: judge_loss(D(X), D(G(noise))))
    new_G = stepped_by_differences(G, lambda G: forger_loss(new_D(G(noise)), saturating))
    for got, wanted in zip(lab.gan_round(G, D, X, noise, saturating), (new_G, new_D)):
        for a, b in zip(got.network.parameters, wanted.network.parameters):
            assert_allclose(a, b, atol=1e-8)


def test_margins_are_each_players_least_curvature_over_all_directions(rng):
    hessian = rng.normal(size=(4, 4))
    hessian += hessian.T
    angles = np.linspace(0, np.pi, 5000)
    moves = np.column_stack([np.cos(angles), np.sin(angles)])
    first, second = (
        np.sum(m @ hessian * m, axis=1) for m in (moves @ np.eye(2, 4, k) for k in (0, 2))
    )
    found = reference(LAB).nash_margins(np.array([3.0, 0, 0, -4]), hessian, 2)
    assert_allclose(found, [5, first.min(), -second.max()], atol=1e-5)


def test_labels_match_scikit_learn(rng):
    X, labels = rng.normal(size=(4, 2)), np.array([3, 0, 3, 1])
    wanted = np.column_stack([X, label_binarize(labels, classes=range(5))])
    assert_allclose(reference(LAB).with_labels(X, labels, 5), wanted)


def test_js_is_flat_for_narrow_bumps_and_a_classifier_measures_it():
    lab = solved(LAB)
    found, far = lab.separations(0.1), np.abs(lab.shifts) > 1
    assert_allclose(np.array(found["JS"])[far], np.log(2), atol=1e-5)
    assert_allclose(found["Wasserstein"], np.abs(lab.shifts), atol=1e-12)
    assert np.array(found["KL"])[far].min() > 40
    exact = jensenshannon(lab.p_line, lab.q_line) ** 2
    assert lab.js_by_classifier == pytest.approx(exact, abs=0.005)


def assert_covers_then_collapses(balanced, lopsided, noise):
    (before, share), (after, still) = (coverage(G(noise)) for G, _ in (balanced, lopsided))
    assert before == 8
    assert after <= 5
    assert share > 0.8
    assert still > 0.5


def test_balanced_play_covers_the_ring_and_a_fast_generator_collapses():
    lab = solved(LAB)
    assert_covers_then_collapses(lab.balanced[3000], lab.lopsided[600], lab.test_noise)
    assert np.abs(expit(lab.balanced[3000][1](lab.X_real)) - 0.5).mean() < 0.1
    generator, discriminator = lab.lopsided[600]
    abandoned = hits(generator(lab.test_noise)).mean(axis=0) < 0.03
    assert np.mean(discriminator(CENTRES[abandoned]) > 0) > 0.5


def test_a_shorter_game_does_the_same_under_another_seed():
    lab = solved(LAB)
    with mock.patch.dict(lab.play.__globals__, SEED=1):
        balanced = lab.play(players(np.random.default_rng(1)), (0.0015, 0.004), 2000, "")[2000]
        lopsided = lab.play(balanced, (0.006, 0.00006), 600, "")[600]
    assert_covers_then_collapses(balanced, lopsided, lab.test_noise)


def test_an_equilibrium_need_not_attract_simultaneous_steps():
    lab = solved(LAB)

    def squares(c, in_turns):
        return np.sum(lab.orbit(c, in_turns) ** 2, axis=1)

    assert_allclose(squares(0, False), 1.04 ** np.arange(151))
    assert_allclose(squares(0, True), 1, atol=0.15)
    assert_allclose(squares(0.05, False), 1.0201 ** np.arange(151))
    assert squares(0.05, True)[-1] < 0.1


def test_requests_are_met_only_when_the_discriminator_is_told():
    lab = solved(LAB)
    alone, both = (hits(p)[np.arange(1000), lab.modes].mean() for p in lab.ordered.values())
    assert alone < 0.4
    assert both > 0.97
    points = lab.ordered["both told"]
    assert SPREAD / 3 < np.mean([points[lab.modes == k].std(axis=0) for k in range(8)]) < SPREAD
