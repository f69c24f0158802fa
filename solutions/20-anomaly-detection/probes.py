"""Properties for this lab's checks."""

import numpy as np


def rings_alike(got, expected, scores, **_):
    """In every case one set of alarms is best, and any threshold that raises it is right."""
    mine, best = scores >= got[0], scores >= expected[0]
    if not np.array_equal(mine, best):
        return (
            f"With `scores >= threshold`, your threshold rings for {mine.sum()} records. "
            f"The best one rings for {best.sum()}."
        )
    if not np.isclose(got[1], expected[1], rtol=1e-6):
        return f"Your threshold is right, but its F is {expected[1]:.4g}, not {got[1]:.4g}."
    return None


def whitens(got, expected, X):
    # Two whitening matrices differ by a rotation or a reflection.
    turn = np.linalg.solve(expected, got)
    covariance = turn.T @ turn
    if np.allclose(covariance, np.eye(len(got)), atol=1e-6):
        return None
    variances = np.diag(covariance)
    if np.allclose(covariance, np.diag(variances), atol=1e-6):
        return f"The columns of `X @ W` are uncorrelated, but have variances {variances.round(3)}."
    return "The columns of `X @ W` are still correlated."
