"""Stand-ins for a disk and for two models, for data that arrives a piece at a time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from labkit import Array
from labkit.autodiff import Node, exp, gradients, log, softplus
from labkit.network import Network


def read_files(X: Array, y: Array) -> Iterator[tuple[Array, Array]]:
    """The rows in order, as files of 50 to 600 rows. The cuts are the same on every run."""
    rng, start = np.random.default_rng(0), 0
    while start < len(y):
        stop = start + int(rng.integers(50, 601))
        yield X[start:stop], y[start:stop]
        start = stop


def tape_gradient(X: Array, y: Array, w: Array) -> Array:
    """The gradient (D,) of the mean logistic loss, by automatic differentiation."""
    weights = Node(np.asarray(w)[:, None])
    signed = X * (1 - 2 * y)[:, None]
    return gradients(softplus(signed @ weights).mean(), [weights])[0].ravel()


def learn(network: Network, X: Array, y: Array, step_size: float = 0.05) -> Network:
    """A new network, one plain gradient step down the mean cross-entropy of this batch."""
    outputs, pull_back = network.forward(X)
    scores = Node(outputs - outputs.max(axis=1, keepdims=True))
    wanted = np.eye(outputs.shape[1])[np.asarray(y, dtype=int)]
    loss = (log(exp(scores).sum(axis=1)) - (scores * wanted).sum(axis=1)).mean()
    slopes = pull_back(step_size * gradients(loss, [scores])[0]).parameters
    return replace(network, parameters=[p - g for p, g in zip(network.parameters, slopes)])
