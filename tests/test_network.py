from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.neural_network import MLPRegressor

from labkit import autodiff as ad
from labkit.classifier import untrained
from labkit.network import Network, RMSProp, batches, mlp
from tests.labs.kit import slopes

EXPRESSIONS = {
    "broadcast sum": lambda a, b: a + b.sum(axis=0) - b.mean(axis=1, keepdims=True),
    "product and quotient": lambda a, b: a * b / (2 + b**2) + 1 / ad.exp(a) + a / 4,
    "matrices": lambda a, b: np.ones((2, 3)) @ (a @ b.T),
    "arrays on the left": lambda a, b: np.arange(4) * a - (np.ones((2, 1, 4)) - b),
    "a node used twice": lambda a, b: (c := ad.tanh(a * b)) * c + c,
    "logarithms": lambda a, b: ad.log(ad.softplus(a) + ad.sigmoid(b)).mean(),
    "corners": lambda a, b: ad.relu(a) * ad.leaky_relu(-b),
    "an unused source": lambda a, b: (a**3 + a**0).sum(axis=-1),
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("expression", EXPRESSIONS.values(), ids=EXPRESSIONS)
def test_tape_matches_finite_differences(expression, rng):
    pair = rng.normal(size=(2, 3, 4))
    sources = [ad.Node(part) for part in pair]
    result = expression(*sources)
    seed = rng.normal(size=result.value.shape)
    expected = slopes(lambda p: np.sum(seed * expression(*map(ad.Node, p)).value), pair)
    assert_allclose(ad.gradients(result, sources, seed), expected, atol=1e-7)


def test_arithmetic_has_the_values_of_numpy(rng):
    def formula(a, b):
        return (1 - a / b + 2 / a).T @ (-b).mean(axis=1, keepdims=True) - (a**2).sum()

    a, b = rng.normal(size=(2, 3, 4))
    assert_allclose(formula(ad.Node(a), ad.Node(b)).value, formula(a, b))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("activation", "oracle"),
    [
        (ad.sigmoid, expit),
        (ad.tanh, np.tanh),
        (ad.relu, lambda z: z.clip(0)),
        (ad.leaky_relu, lambda z: np.maximum(z, 0.2 * z)),
    ],
)
def test_activations_hold_at_extreme_inputs(activation, oracle):
    z = np.array([-1000, -2, 0.3, 1000])
    phi, slope = ad.on_arrays(activation)
    assert_allclose(phi(z), oracle(z))
    assert_allclose(slope(z), np.diag(slopes(oracle, z)), atol=1e-6)


def test_a_long_tape_needs_no_recursion():
    total = source = ad.Node(1.0)
    for _ in range(3000):
        total = total + source
    assert ad.gradients(total, [source]) == [3001]


def test_outputs_match_scikit_learn(rng):
    X = rng.normal(size=(9, 4))
    oracle = MLPRegressor(hidden_layer_sizes=(5, 3), random_state=0).partial_fit(X, X[:, :2])
    parameters = [p for layer in zip(oracle.coefs_, oracle.intercepts_) for p in layer]
    assert_allclose(Network(parameters)(X), oracle.predict(X))


@pytest.mark.parametrize("sizes", [[4, 2], [4, 5, 3, 2]])
def test_pull_back_gives_the_gradients_of_parameters_and_inputs(sizes, rng):
    network = mlp(sizes, rng, ad.tanh, ad.sigmoid)
    X, G = rng.normal(size=(6, 4)), rng.normal(size=(6, 2))
    found = network.forward(X)[1](G)
    assert_allclose(found.inputs, slopes(lambda X: np.sum(G * network(X)), X), atol=1e-8)
    for i, parameter in enumerate(network.parameters):

        def total(p, i=i):
            changed = [*network.parameters[:i], p, *network.parameters[i + 1 :]]
            return np.sum(G * replace(network, parameters=changed)(X))

        assert_allclose(found.parameters[i], slopes(total, parameter), atol=1e-8)


def test_wrong_shapes_are_named(rng):
    network = mlp([4, 2], rng)
    with pytest.raises(ValueError, match=r"\(N, 4\), not \(4,\)"):
        network(np.ones(4))
    with pytest.raises(ValueError, match=r"shape of the outputs, \(3, 2\)"):
        _ = network.forward(np.ones((3, 4)))[1](np.ones(2)).inputs
    with pytest.raises(ValueError, match="two matrices"):
        ad.Node(np.eye(2)) @ np.ones(2)
    with pytest.raises(ValueError, match="two positive widths"):
        mlp([4], rng)
    with pytest.raises(ValueError, match="its own shape"):
        RMSProp().update(network, network.parameters[:1])


def test_rmsprop_divides_by_the_running_root_mean_square():
    optimiser, start, units = RMSProp(0.1, memory=0.75), np.zeros(2), np.array([1, -1000])
    first = optimiser.step([start], [2.0 * units])  # mean square 1
    second = optimiser.step(first, [1.0 * units])  # and 1 again
    assert_allclose([start, *first, *second], [[0, 0], [-0.2, 0.2], [-0.3, 0.3]])


def test_each_epoch_uses_every_row_once(rng):
    rows = batches(10, 4, rng, epochs=2)
    assert [len(batch) for batch in rows] == [4, 4, 2] * 2
    first, second = np.concatenate(rows).reshape(2, 10)
    assert sorted(first) == sorted(second) == list(range(10))
    assert list(first) != list(second)


def test_a_classifier_learns_xor_and_leaves_its_earlier_self_alone(rng):
    X, y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([-1, 1, 1, -1])
    model = start = untrained([2, 16], rng, 0.02)
    first = start.learn(X, y)
    for _ in range(200):
        model = model.learn(X, y)
    assert np.min(y * model(X)[0]) > 2
    assert_allclose(model.scaled(3)(X)[0], 3 * model(X)[0])
    assert_array_equal(start.learn(X, y)(X)[0], first(X)[0])
