"""Callables for this lab's checks."""

import numpy as np


def made_up_fit(X, labels):
    """Not a real classifier, but its weights depend on every row and every label."""
    return np.sin(np.asarray(X)).T @ (np.asarray(labels, dtype=float) - 0.3)
