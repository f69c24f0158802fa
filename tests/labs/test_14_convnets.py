import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage, stats

from labkit import accuracy
from labkit.convnet import ConvNet, Layers
from tests.labs.kit import reference, slopes, solved

LAB = "14-convnets"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("padding", [0, 1, 3])
def test_convolution_and_its_gradients_match_pytorch(rng, padding):
    torch = pytest.importorskip("torch")
    X, K = rng.normal(size=(2, 3, 6, 7)), rng.normal(size=(4, 3, 2, 5))
    inputs = [torch.tensor(array, requires_grad=True) for array in (X, K)]
    Y = torch.nn.functional.conv2d(*inputs, padding=padding)
    dY = rng.normal(size=Y.shape)
    (Y * torch.tensor(dY)).sum().backward()
    assert_allclose(reference(LAB).conv2d(X, K, padding), Y.detach())
    for got, tensor in zip(reference(LAB).conv2d_backward(X, K, padding, dY), inputs):
        assert_allclose(got, tensor.grad)


@pytest.mark.parametrize("size", [2, 3])
def test_pooling_and_its_gradient_match_pytorch_even_on_ties(rng, size):
    torch = pytest.importorskip("torch")
    lab, X = reference(LAB), rng.normal(size=(2, 3, 6, 12)).round()
    tensor = torch.tensor(X, requires_grad=True)
    Y = torch.nn.functional.max_pool2d(tensor, size)
    dY = rng.normal(size=Y.shape)
    (Y * torch.tensor(dY)).sum().backward()
    assert_allclose(lab.pool(X, size, "max"), Y.detach())
    assert_allclose(
        lab.pool(X, size, "mean"), torch.nn.functional.avg_pool2d(tensor.detach(), size)
    )
    assert_allclose(lab.max_pool_backward(X, size, dY), tensor.grad)


@pytest.mark.parametrize("training", [True, False])
def test_batch_norm_matches_pytorch(rng, training):
    torch = pytest.importorskip("torch")
    X, (gamma, beta, mean, var) = rng.normal(2, 3, (4, 3, 2, 5)), rng.uniform(1, 2, (4, 3))
    tensors = [torch.tensor(array) for array in (X, mean, var, gamma, beta)]
    expected = torch.nn.functional.batch_norm(*tensors, training=training)
    Y, new_mean, new_var = reference(LAB).batch_norm(X, gamma, beta, mean, var, training)
    assert_allclose(Y, expected)
    assert_allclose(new_mean, tensors[1])
    # PyTorch's running variance divides by 39 where ours divides by 40.
    ratio = 39 / 40 if training else 1
    assert_allclose(new_var - 0.9 * var, ratio * (tensors[2].numpy() - 0.9 * var))


def test_decay_descends_the_penalised_loss_for_kernels_only(rng):
    w = rng.normal(size=4)
    grads = dict.fromkeys(["K1", "beta1"], np.cos(w))
    stepped = reference(LAB).decay_step(dict.fromkeys(grads, w), grads, 0.2, 0.3)
    for name, lam in {"K1": 0.3, "beta1": 0}.items():
        slope = slopes(lambda w, lam=lam: np.sin(w).sum() + lam / 2 * w @ w, w)
        assert_allclose(stepped[name], w - 0.2 * slope)


def test_dropout_drops_a_share_p_and_keeps_the_mean(rng):
    dropout, X = reference(LAB).dropout, np.full(100_000, 2.0)
    Y = dropout(X, 0.3, True, rng)
    assert stats.binomtest(np.sum(Y == 0), Y.size, 0.3).pvalue > 1e-4
    assert Y.mean() == pytest.approx(2, abs=0.02)
    assert_allclose(dropout(X, 0.3, False, rng), X)


def test_shifts_are_those_of_scipy_and_equally_likely(rng):
    image = rng.normal(size=(2, 4, 5))
    Y = reference(LAB).random_shift(np.array([image] * 2000), 2, rng)
    options = [ndimage.shift(image, (0, i - 2, j - 2), order=0) for i, j in np.ndindex(5, 5)]
    counts = [np.all(option == Y, axis=(1, 2, 3)).sum() for option in options]
    assert sum(counts) == 2000
    assert stats.chisquare(counts).pvalue > 1e-4


def test_the_whole_network_matches_finite_differences(rng):
    lab = reference(LAB)
    layers = Layers(*(getattr(lab, name) for name in Layers.__dataclass_fields__))
    net = ConvNet(layers, dropout=lab.dropout, p=0.3)
    start = {name: p + rng.normal(0, 0.1, p.shape) for name, p in net.params.items()}
    X, y = rng.normal(size=(3, 1, 28, 28)), np.array([3, 0, 7])

    def evaluate(**changed):
        net.params, net.rng = start | changed, np.random.default_rng(1)
        return net.loss_and_gradients(X, y)

    grads = evaluate()[1]
    assert grads.keys() == start.keys()
    for name, value in start.items():
        d = 1e-7 * rng.normal(size=value.shape)
        rise = evaluate(**{name: value + d})[0] - evaluate(**{name: value - d})[0]
        assert_allclose(np.sum(grads[name] * d), rise / 2, rtol=1e-5)


def test_descent_recovers_the_edge_kernel():
    lab = solved(LAB)
    assert_allclose(lab.guesses[-1][0, 0], lab.edge, atol=0.05)


def test_every_pooled_map_changes_less_than_the_original():
    maps = solved(LAB).pooled
    change = {name: np.linalg.norm(b - a) / np.linalg.norm(a) for name, (a, b) in maps.items()}
    original = change.pop("no pooling")
    assert 0.1 < min(change.values()) <= max(change.values()) < 0.75 * original


def test_six_thousand_weights_read_about_97_per_cent():
    lab = solved(LAB)
    assert sum(p.size for p in lab.net.params.values()) == pytest.approx(6000, abs=50)
    assert lab.net.losses[0] == pytest.approx(np.log(10), abs=0.3)
    assert accuracy(lab.y_test, lab.predicted) == pytest.approx(0.97, abs=0.01)


def test_order_matters_only_in_training_mode():
    (mixed, mixed_training), (ordered, ordered_training) = solved(LAB).modes.values()
    assert mixed == ordered == pytest.approx(mixed_training, abs=0.01)
    assert ordered_training < mixed - 0.03


def test_on_200_digits_shifts_help_most_and_shuffling_hurts():
    seen, (plain, decay, dropout, shifts, shuffled) = np.array([*solved(LAB).trials.values()]).T
    assert seen.min() >= 0.99
    assert [decay, dropout] == pytest.approx([plain, plain], abs=0.02)
    assert shifts - plain == pytest.approx(0.03, abs=0.015)
    assert shuffled < plain - 0.1
