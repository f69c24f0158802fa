"""Plumbing for learning from unlabelled digits: small images, warps and a training loop."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.linalg import orth, svdvals

from labkit import Array, with_ones
from labkit.network import Network, RMSProp, batches
from labkit.widgets import progress_bar

SIDE = 14


def halved(X: Array) -> Array:
    """28 × 28 images as 14 × 14 ones, one a row."""
    pictures = X.reshape(-1, 2 * SIDE, 2 * SIDE)
    quarters = [pictures[:, down::2, across::2] for down in (0, 1) for across in (0, 1)]
    return np.mean(quarters, axis=0).reshape(len(X), -1)


def warp(X: Array, A: Array, b: Array) -> Array:
    """Pixel p of new image n shows the point A[n] p + b[n] of X[n], measured from the centre."""
    middle, width = (SIDE - 1) / 2, SIDE + 3
    sources = A @ (np.indices((SIDE, SIDE)).reshape(2, -1) - middle) + b[:, :, None] + middle
    # A blank frame supplies the paper outside the image.
    framed = np.pad(X.reshape(-1, SIDE, SIDE), ((0, 0), (1, 2), (1, 2))).ravel()
    sources = np.clip(sources + 1, 0, SIDE + 1)
    whole = sources.astype(int)
    down, across = (sources - whole).swapaxes(0, 1)
    at = np.arange(len(X))[:, None] * width**2 + whole[:, 0] * width + whole[:, 1]
    upper, lower = ((1 - across) * framed[i] + across * framed[i + 1] for i in (at, at + width))
    return (1 - down) * upper + down * lower


def principal_subspace(X: Array, k: int) -> tuple[Array, float]:
    """Rows (k, D) that span PCA's subspace, and half the mean squared distance to it."""
    centred = X - X.mean(axis=0)
    return orth(centred.T).T[:k], float(np.sum(svdvals(centred)[k:] ** 2) / (2 * len(X)))


def train(
    networks: Sequence[Network],
    gradients: Callable[..., Sequence[Any]],
    X: Array,
    epochs: int,
    rng: np.random.Generator,
    label: str = "Training",
    step_size: float = 0.005,
) -> tuple[list[Network], Array]:
    """RMSProp on batches of 100, with a step that falls linearly to zero.

    `gradients(*networks, batch)` returns the loss, then each network's parameter gradients.
    Returns the trained networks and the mean loss of each epoch.
    """
    optimisers = [RMSProp() for _ in networks]
    schedule, losses = batches(len(X), 100, rng, epochs), []
    for done, rows in enumerate(progress_bar(schedule, label)):
        loss, *slopes = gradients(*networks, X[rows])
        losses.append(loss)
        for optimiser in optimisers:
            optimiser.step_size = step_size * (1 - done / len(schedule))
        networks = [o.update(n, g) for o, n, g in zip(optimisers, networks, slopes, strict=True)]
    return list(networks), np.reshape(losses, (epochs, -1)).mean(axis=1)


def probe_inputs(codes: Array, test_codes: Array) -> tuple[Array, Array]:
    """Both sets with a column of ones, after scaling the first to mean 0 and mean variance 1."""
    centre, spread = codes.mean(axis=0), np.sqrt(codes.var(axis=0).mean())
    return with_ones((codes - centre) / spread), with_ones((test_codes - centre) / spread)


def few_of_each(y: Array, count: int, seed: int) -> Array:
    """Row numbers of `count` random samples from each class."""
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.permutation(np.flatnonzero(y == c))[:count] for c in np.unique(y)])
