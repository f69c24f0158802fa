"""Data, figures and widgets for the labs. Nothing here answers an exercise."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]


def with_ones(features: Array) -> Array:
    """The data matrix X: a column of ones, then the features, which are (N,) or (N, D)."""
    return np.column_stack([np.ones(len(features)), features])


def holdout(n: int, share: float = 0.25, seed: int = 0) -> tuple[Array, Array]:
    """Row numbers for training and for testing, the same on every run."""
    order = np.random.default_rng(seed).permutation(n)
    return order[round(share * n) :], order[: round(share * n)]


def accuracy(y: Array, predicted: Array) -> float:
    return float(np.mean(y == predicted))
