"""A small convolutional network for 28 × 28 digits, wired together from layers that it is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from labkit import Array
from labkit.autodiff import Node, exp, gradients, log, relu

Parameters = dict[str, Array]
Backward = Callable[[Array, Parameters], Array]
Dropout = Callable[[Array, float, bool, np.random.Generator], Array]
BLOCKS = ("1", "2")
SHAPES = {"K1": (8, 1, 5, 5), "K2": (16, 8, 5, 5), "K3": (10, 16, 4, 4)}
EPSILON = 1e-5


@dataclass(frozen=True)
class Layers:
    conv2d: Callable[[Array, Array, int], Array]
    conv2d_backward: Callable[[Array, Array, int, Array], tuple[Array, Array]]
    pool: Callable[[Array, int, str], Array]
    max_pool_backward: Callable[[Array, int, Array], Array]
    batch_norm: Callable[..., tuple[Array, Array, Array]]
    decay_step: Callable[[Parameters, Parameters, float, float], Parameters]


class ConvNet:
    """Twice (convolution, max pooling, batch norm, ReLU), then a convolution to ten scores."""

    def __init__(
        self, layers: Layers, seed: int = 0, dropout: Dropout | None = None, p: float = 0.0
    ) -> None:
        self.layers, self.dropout, self.p = layers, dropout, p
        self.rng = np.random.default_rng(seed)
        self.params = {
            name: 0.05 * self.rng.standard_normal(shape, np.float32)
            for name, shape in SHAPES.items()
        }
        self.running: dict[str, list[Array]] = {}
        self.losses: list[float] = []
        for block in BLOCKS:
            ones = np.ones(SHAPES["K" + block][0], np.float32)
            self.params |= {"gamma" + block: ones, "beta" + block: 0 * ones}
            self.running[block] = [0 * ones, 1 * ones]

    def fit(
        self,
        images: Array,
        y: Array,
        steps: Iterable[float],
        lam: float = 0.0,
        augment: Callable[[Array, np.random.Generator], Array] | None = None,
    ) -> "ConvNet":
        """Take one step on 25 random images for each step size in `steps`."""
        for step_size in steps:
            rows = self.rng.choice(len(y), 25, replace=False)
            batch = np.asarray(augment(images[rows], self.rng)) if augment else images[rows]
            loss, grads = self.loss_and_gradients(batch, y[rows])
            stepped = self.layers.decay_step(self.params, grads, float(step_size), lam)
            self.params = {name: np.asarray(value) for name, value in stepped.items()}
            self.losses.append(loss)
        return self

    def predict(self, images: Array, training: bool = False) -> Array:
        """The likeliest digits, 100 images at a time. The running statistics stay as they are."""
        running = dict(self.running)
        batches = np.split(images, range(100, len(images), 100))
        scores = np.concatenate([self._forward(batch, training)[0] for batch in batches])
        self.running = running
        return scores.argmax(axis=1)

    def loss_and_gradients(self, images: Array, y: Array) -> tuple[float, Parameters]:
        scores, tape = self._forward(images, training=True)
        # The loss ignores a shift of each row, and this one keeps the exponentials small.
        shifted = Node(scores - logsumexp(scores, axis=1, keepdims=True))
        loss = log(exp(shifted).sum(axis=1)) - (shifted * (y[:, None] == np.arange(10))).sum(axis=1)
        slope = gradients(loss.mean(), [shifted])[0].astype(scores.dtype)[:, :, None, None]
        grads: Parameters = {}
        for backward in reversed(tape):
            slope = np.asarray(backward(slope, grads))
        return float(loss.value.mean()), {name: np.asarray(g) for name, g in grads.items()}

    def _forward(self, X: Array, training: bool) -> tuple[Array, list[Backward]]:
        """The scores, and each layer's backward pass in the order of the layers."""
        tape: list[Backward] = []

        def through(output: Array, backward: Backward) -> Array:
            tape.append(backward)
            return np.asarray(output)

        for block in BLOCKS:
            X = through(*self._convolve(X, "K" + block))
            X = through(*self._pool(X))
            X = through(*self._normalise(X, block, training))
            X = through(*_rectify(X))
        if self.dropout:
            # Dropout applied to ones is its own mask, which the backward pass needs too.
            mask = self.dropout(np.ones_like(X), self.p, training, self.rng)
            X = through(*_gate(X, np.asarray(mask, X.dtype)))
        return through(*self._convolve(X, "K3"))[:, :, 0, 0], tape

    def _convolve(self, X: Array, name: str) -> tuple[Array, Backward]:
        def backward(dY: Array, grads: Parameters) -> Array:
            dX, grads[name] = self.layers.conv2d_backward(X, self.params[name], 0, dY)
            return dX

        return self.layers.conv2d(X, self.params[name], 0), backward

    def _pool(self, X: Array) -> tuple[Array, Backward]:
        return self.layers.pool(X, 2, "max"), lambda dY, _: self.layers.max_pool_backward(X, 2, dY)

    def _normalise(self, X: Array, block: str, training: bool) -> tuple[Array, Backward]:
        gamma, beta = self.params["gamma" + block], self.params["beta" + block]
        Y, *running = self.layers.batch_norm(X, gamma, beta, *self.running[block], training)
        self.running[block] = [np.asarray(statistic) for statistic in running]

        def backward(dY: Array, grads: Parameters) -> Array:
            axes, scale, count = (0, 2, 3), gamma[:, None, None], X.size // len(gamma)
            Z = (Y - beta[:, None, None]) / scale
            d_beta, d_gamma = dY.sum(axes, keepdims=True), (dY * Z).sum(axes, keepdims=True)
            grads["beta" + block], grads["gamma" + block] = d_beta.ravel(), d_gamma.ravel()
            # Every input also moves the batch's mean and variance: hence the two corrections.
            corrected = dY - (d_beta + Z * d_gamma) / count
            return corrected * scale / np.sqrt(X.var(axes, keepdims=True) + EPSILON)

        return Y, backward


def _rectify(X: Array) -> tuple[Array, Backward]:
    source = Node(X)
    result = relu(source)
    return result.value, lambda dY, _: gradients(result, [source], dY)[0]


def _gate(X: Array, mask: Array) -> tuple[Array, Backward]:
    return X * mask, lambda dY, _: dY * mask
