"""Properties for this lab's checks."""

import numpy as np


def is_subgradient(got, expected, X, y, w, n, **_):
    """The reference takes slope 0 at the corner; any other in [−1, 0] is right too."""
    row, slope = y[n] * X[n], 0.0
    if row @ w == 1:
        slope = (got - expected) @ row / (row @ row)
    if not np.allclose(got, expected + slope * row, rtol=1e-6, atol=1e-9):
        return ""
    if not -1 - 1e-6 <= slope <= 1e-6:
        return "At a margin of exactly 1, the slope of the hinge must lie between −1 and 0."
    return None
