"""Callable inputs, drivers and properties for this lab's checks."""

import numpy as np


def map_both(quadratic_features, A, B):
    """Two separate calls, so that a row's features cannot depend on the other rows."""
    return quadratic_features(A), quadratic_features(B)


def same_dot_products(got, expected, A, B):
    if got[0] is None:
        return "Your function returns `None`. Is a `return` missing?"
    left, right = (np.asarray(part, dtype=float) for part in got)
    if left.ndim != 2 or (left.shape, right.shape) != tuple(
        (len(X), left.shape[1]) for X in (A, B)
    ):
        return f"For `X` of shape {A.shape} you return {left.shape}. Return one row a sample."
    yours, wanted = left @ right.T, expected[0] @ expected[1].T
    if np.allclose(yours, wanted, rtol=1e-6, atol=1e-9):
        return None
    i, j = np.unravel_index(np.argmax(np.abs(yours - wanted)), wanted.shape)
    return (
        f"For a = A[{i}] and b = B[{j}], your features have the dot product {yours[i, j]:.6g}, "
        f"and (1 + a·b)² is {wanted[i, j]:.6g}."
    )


def subsets_kernel(A, B):
    """The kernel whose features are the products of all subsets of the columns."""
    return np.prod(1 + np.asarray(A)[:, None] * np.asarray(B), axis=2)


def made_up_duel(X_pair, signs, X_new):
    """Scores that depend on every sample given, and flip when the two classes swap signs."""
    if set(np.asarray(signs).tolist()) != {-1, 1}:
        raise ValueError("`duel` needs the labels −1 and 1, and both must occur")
    return np.sin(np.asarray(X_new) @ (np.asarray(signs) @ np.asarray(X_pair)))
