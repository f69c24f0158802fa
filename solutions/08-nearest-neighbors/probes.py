"""Properties for this lab's checks."""

import numpy as np


def as_near(got, expected, distances, **_):
    """Examples at equal distances may stand in for one another."""
    if got.dtype.kind == "f" or got.min() < 0 or got.max() >= distances.shape[1]:
        return "Return column numbers of `distances`: integers from 0 to N − 1."
    if any(len(set(row)) < len(row) for row in got.tolist()):
        return "One of your rows names the same example twice."
    rows = np.arange(len(distances))[:, None]
    return None if np.array_equal(distances[rows, got], distances[rows, expected]) else ""
