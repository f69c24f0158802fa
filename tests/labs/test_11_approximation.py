import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import logistic
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import rbf_kernel

from labkit.network import Network
from tests.labs.kit import reference, slopes, solved

LAB = "11-approximation"
Z = np.linspace(-5, 5, 20)


@pytest.mark.parametrize(
    ("name", "setting", "oracle"),
    [
        ("squash", "sigmoid", expit),
        ("squash", "tanh", lambda z: np.sinh(z) / np.cosh(z)),
        ("leaky_relu", 0.0, lambda z: np.clip(z, 0, None)),
        ("leaky_relu", 0.2, lambda z: np.interp(z, [-10, 0, 10], [-2, 0, 10])),
    ],
)
def test_activations_match_their_definitions_and_finite_differences(name, setting, oracle):
    value, slope = getattr(reference(LAB), name)(Z, setting)
    assert_allclose(value, oracle(Z))
    assert_allclose(slope, np.diag(slopes(oracle, Z)), atol=1e-8)


def test_maxout_matches_brute_force_and_finite_differences():
    rng = np.random.default_rng(0)
    X, W, b = rng.normal(size=(9, 3)), rng.normal(size=(3, 4)), rng.normal(size=4)

    def unit(x):
        return max(np.dot(x, w) + bias for w, bias in zip(W.T, b))

    values, gradients = reference(LAB).maxout(X, W, b)
    assert_allclose(values, [unit(x) for x in X])
    assert_allclose(gradients, [slopes(unit, x) for x in X], atol=1e-8)


def test_two_relus_reproduce_every_table_of_three_values():
    corners = np.array(list(itertools.product([0.0, 1.0], repeat=2)))
    for table in itertools.product([-2.5, 0, 1], repeat=4):
        W, b, v, c = reference(LAB).table_network(np.reshape(table, (2, 2)))
        assert_allclose(Network([W, b, v[:, None], np.array([c])])(corners)[:, 0], table)


def test_bumps_are_the_mass_of_a_logistic_distribution_and_add_up_to_the_staircase():
    x, heights = np.linspace(-0.2, 1.2, 30), np.array([2.0, -1, 0.5, 3])
    edges = np.array([-np.inf, 0.25, 0.5, 0.75, np.inf])
    mass = np.diff(logistic.cdf(edges, loc=x[:, None], scale=1 / 12))
    assert_allclose(reference(LAB).bump(x, 0.25, 0.5, 12), mass[:, 1])
    assert_allclose(reference(LAB).staircase(x, heights, 12), mass @ heights)


def test_hinges_are_exactly_linear_interpolation():
    rng = np.random.default_rng(0)
    knots, values = np.sort(rng.normal(size=8)), rng.normal(size=8)
    x = np.linspace(knots[0], knots[-1], 200)
    v, c = reference(LAB).relu_interpolant(knots, values)
    assert_allclose(c + np.clip(x[:, None] - knots[:-1], 0, None) @ v, np.interp(x, knots, values))


def test_rbf_network_matches_scikit_learn():
    rng = np.random.default_rng(0)
    X, centres, X_new = (rng.normal(size=(n, 3)) for n in (30, 5, 7))
    y, gamma = rng.normal(size=30), 1 / (2 * 1.3**2)
    fit = LinearRegression().fit(rbf_kernel(X, centres, gamma), y)
    wanted = fit.predict(rbf_kernel(X_new, centres, gamma))
    assert_allclose(reference(LAB).rbf_network(X, y, centres, 1.3, X_new), wanted)


def test_errors_keep_under_their_bounds_and_hug_them_from_32_units():
    lab = solved(LAB)
    bounds = lab.M1 / (2 * lab.widths), lab.M2 / (8 * lab.widths**2)
    wide = lab.widths >= 32
    for errors, bound, factor in zip(lab.errors.values(), bounds, (2, 4)):
        errors = np.array(errors)
        assert np.all(errors <= bound)
        assert np.all(errors[wide] > 0.7 * bound[wide])
        assert_allclose(errors[wide][:-1] / errors[wide][1:], factor, rtol=0.2)


def test_the_face_improves_slowly_with_width_and_narrow_bumps_spoil_it():
    lab = solved(LAB)
    assert np.all(np.diff(lab.misses) < 0)
    miss = dict(zip(lab.sides, lab.misses))
    assert miss[8] / 2 < miss[16]
    assert miss[20] < lab.portrait.std() / 4
    assert lab.redraw(12, 0.2)[1] > 2 * miss[12]
