from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor

from labkit.autodiff import tanh
from labkit.network import Network
from tests.labs.kit import reference, slopes, solved

LAB = "12-backprop"


def tanh_slope(z):
    return np.cosh(z) ** -2


def flat(layers):
    return np.concatenate([np.ravel(part) for layer in layers for part in layer])


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    layers = [(rng.normal(size=s), rng.normal(size=s[1])) for s in pairwise([4, 5, 3, 2])]
    return rng.normal(size=(7, 4)), rng.normal(size=(7, 2)), layers


def scikit_network(X, Y, layers, **settings):
    hidden = [len(b) for _, b in layers[:-1]]
    oracle = MLPRegressor(hidden_layer_sizes=hidden, activation="tanh", **settings)
    oracle.partial_fit(X, Y)
    for (W, b), coef, intercept in zip(layers, oracle.coefs_, oracle.intercepts_):
        coef[:], intercept[:] = W, b
    return oracle


def test_tiny_network_matches_scikit_learn_and_finite_differences(problem):
    X, Y, ((W, b), (V, c), _) = problem
    lab, parameters = reference(LAB), [W, b, V[:, 0], c[0]]
    oracle = scikit_network(X, Y[:, 0], [(W, b), (V[:, :1], c[:1])])
    assert_allclose([lab.tiny_forward(x, *parameters)[1] for x in X], oracle.predict(X))
    for i, gradient in enumerate(lab.tiny_backward(X[0], 0.7, *parameters)):

        def loss(p, i=i):
            changed = [*parameters[:i], p.reshape(np.shape(parameters[i])), *parameters[i + 1 :]]
            return (lab.tiny_forward(X[0], *changed)[1] - 0.7) ** 2 / 2

        assert_allclose(np.ravel(gradient), slopes(loss, np.ravel(parameters[i])), atol=1e-7)


def test_central_differences_match_the_gradient_of_rosenbrock():
    w = np.linspace(-1, 1, 6)
    found = reference(LAB).numerical_gradient(
        lambda w: optimize.rosen(w.ravel()), w.reshape(2, 3), 1e-5
    )
    assert_allclose(found.ravel(), optimize.rosen_der(w))


def test_backprop_matches_the_tape(problem):
    X, Y, layers = problem
    outputs, pull_back = Network([p for layer in layers for p in layer], tanh).forward(X)
    found = reference(LAB).backprop(X, Y, layers, np.tanh, tanh_slope)
    assert_allclose(flat(found), flat([pull_back((outputs - Y) / 7).parameters]))


def test_forward_and_descent_match_scikit_learn(problem):
    X, Y, layers = problem
    lab = reference(LAB)
    settings = {"solver": "sgd", "momentum": 0, "alpha": 0, "shuffle": False, "batch_size": 4}
    oracle = scikit_network(X, Y, layers, learning_rate_init=0.1, **settings)
    assert_allclose(lab.forward(X, layers, np.tanh)[-1], oracle.predict(X))
    oracle.partial_fit(X, Y)
    rows = [np.arange(4), np.arange(4, 7)]
    found = lab.sgd_epoch(X, Y, layers, np.tanh, tanh_slope, rows, 0.1, 0)
    assert_allclose(flat(found), flat(zip(oracle.coefs_, oracle.intercepts_)))


def test_decay_is_the_gradient_of_the_penalty(problem):
    X, Y, layers = problem
    free, decayed = (
        flat(reference(LAB).sgd_epoch(X, Y, layers, np.tanh, tanh_slope, [np.arange(7)], 0.1, mu))
        for mu in (0, 0.3)
    )
    assert_allclose(free - decayed, 0.1 * slopes(lambda w: 0.15 * w @ w, flat(layers)), atol=1e-8)


def test_initial_weights_have_the_stated_distribution():
    for W, b in reference(LAB).initialise([400, 25, 90], 2, np.random.default_rng(0)):
        assert stats.kstest(W.ravel(), stats.norm(0, 2 / len(W) ** 0.5).cdf).pvalue > 1e-3
        assert not b.any()


def test_the_decayed_minimum_of_a_linear_model_is_ridge(problem):
    X, Y, _ = problem
    found = reference(LAB).decayed_minimum(X.T @ X / 7, np.linalg.lstsq(X, Y[:, 0])[0], 0.3)
    assert_allclose(found, Ridge(7 * 0.3, fit_intercept=False).fit(X, Y[:, 0]).coef_)


def test_the_gradient_check_tells_right_from_nearly_right():
    lab = solved(LAB)
    right, wrong = lab.gaps.values()
    assert right[np.isclose(lab.nudges, 1e-5)].item() < 1e-9 < 1e-5 < min(right[0], right[-1])
    assert wrong.min() > 1e-3


def test_gradients_vanish_with_sigmoids_and_survive_with_scaled_relus():
    through = solved(LAB).through_the_layers
    _, gradients = through("sigmoid", 1)
    assert np.log10(gradients[-1] / gradients[0]) == pytest.approx(12, abs=1)
    for gain, low, high in [(1, -4, -2), (1.41, -1, 1), (2, 2, 4)]:
        signal, _ = through("ReLU", gain)
        assert low < np.log10(signal[-1] / signal[0]) < high
    assert np.ptp(np.log10(through("ReLU", 1.41)[1])) < 1.5


def test_the_network_reads_over_nine_digits_in_ten_from_any_start():
    lab = solved(LAB)
    assert flat(lab.reader).size == 50_890
    assert lab.flat_scores[-1] == pytest.approx(0.83, abs=0.02)
    assert lab.deep_scores[-1] > 0.92
    for seed in (1, 2):
        start = lab.initialise([784, 64, 10], 1.0, np.random.default_rng(seed))
        assert lab.fit(start, "ReLU", 0.15, 6)[1][-1] > 0.9


def test_equal_units_move_but_stay_equal():
    (_, varied_scores), (((W, _), _), equal_scores) = solved(LAB).twins.values()
    assert np.ptp(W, axis=1).max() < 1e-8 < 0.01 < np.ptp(W)
    assert equal_scores[-1] < 0.3 < 0.7 < varied_scores[-1]
