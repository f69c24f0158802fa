"""A fast regression tree for ensembles: binned features, grown a whole level at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from labkit import Array


@dataclass(frozen=True, eq=False)
class HistogramTree:
    """Call it on X (N, D) for predictions (N,).

    Each level holds, for each of its nodes, a feature, a cut and the number of its first child
    in the next level. The second child follows the first. A leaf has the first child -1.
    """

    levels: list[tuple[Array, Array, Array]]
    means: list[Array]

    def __call__(self, X: Array) -> Array:
        predictions = np.full(len(X), self.means[0][0])
        rows, node = np.arange(len(X)), np.zeros(len(X), dtype=int)
        for (feature, cut, first), means in zip(self.levels, self.means[1:]):
            moving = first[node] >= 0
            rows, node = rows[moving], node[moving]
            node = first[node] + (X[rows, feature[node]] > cut[node])
            predictions[rows] = means[node]
        return predictions


def fit_tree(
    X: Array,
    y: Array,
    candidates: Callable[[], Array] | None = None,
    *,
    weights: Array | None = None,
    max_depth: int = 30,
    bins: int = 32,
) -> HistogramTree:
    """Fit y by weighted squared error, cutting each feature only between `bins` equal groups.

    `candidates()` is called once for each node and gives the columns that it may cut.
    """
    N, D = X.shape
    y, weights = np.asarray(y, dtype=float), np.ones(N) if weights is None else weights
    cuts, codes = _binned(X, bins)
    bins = cuts.shape[1] + 1
    node = np.zeros(N, dtype=int)
    levels, means = [], [np.array([np.average(y, weights=weights)])]
    for _ in range(max_depth):
        width = len(means[-1])
        errors = y - means[-1][node]
        cells = ((node[:, None] * D + np.arange(D)) * bins + codes).ravel()
        mass, pull = (
            np.bincount(cells, np.repeat(v, D), width * D * bins).reshape(width, D, bins).cumsum(2)
            for v in (weights, weights * errors)
        )
        # The fall in squared error is proportional to this, as a node's errors sum to zero.
        balance = mass * (mass[..., -1:] - mass)
        merit = np.divide(pull**2, balance, out=np.full(mass.shape, -1.0), where=balance > 0)
        mixed = np.bincount(node, np.abs(errors) > 1e-12 * np.abs(y), width) > 0
        if candidates is not None:
            barred = np.ones((width, D), dtype=bool)
            for k in np.flatnonzero(mixed):
                barred[k, candidates()] = False
            merit[barred] = -1
        feature, place = np.divmod(merit.reshape(width, -1).argmax(axis=1), bins)
        splits = mixed & (merit[np.arange(width), feature, place] >= 0)
        if not splits.any():
            break
        first = np.where(splits, 2 * np.cumsum(splits) - 2, -1)
        levels.append((feature, cuts[feature, place], first))
        moving = splits[node]
        codes, y, weights, node = codes[moving], y[moving], weights[moving], node[moving]
        node = first[node] + (codes[np.arange(len(node)), feature[node]] > place[node])
        means.append(np.bincount(node, weights * y) / np.bincount(node, weights))
    return HistogramTree(levels, means)


def _binned(X: Array, bins: int) -> tuple[Array, Array]:
    """The cuts of each feature, (D, at most bins - 1), and the bin of each entry, (N, D)."""
    ordered = np.sort(X.T, axis=1)
    ranks = np.unique(np.arange(1, bins) * len(X) // bins)
    cuts = (ordered[:, np.maximum(ranks - 1, 0)] + ordered[:, ranks]) / 2
    return cuts, np.column_stack([np.searchsorted(c, x) for c, x in zip(cuts, X.T)])
