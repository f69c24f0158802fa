"""Functions to optimise, and a driver, for this lab's checks."""

import tracemalloc

import numpy as np

PADDED_SIZE = 400


def rippled(w, A, ripple):
    """A quadratic with waves on it."""
    return w @ A @ w / 2 + ripple * np.sum(np.cos(2 * w))


def rippled_gradient(w, A, ripple):
    return A @ w - 2 * ripple * np.sin(2 * w)


def barrier(w):
    """NaN where a weight is negative."""
    return np.sum(w - np.log(w))


def times(v, A):
    return A @ v


def wave_residuals(w, X, y):
    return np.sin(X @ w) - y


def wave_jacobian(w, X):
    return np.cos(X @ w)[:, None] * X


def watch_memory(lbfgs_product, v, S, U, scale):
    """The product, and whether the same problem, padded with zeros, needs room for a matrix."""
    product = lbfgs_product(v, S, U, scale)
    padding = (0, PADDED_SIZE - len(v))
    padded = np.pad(v, padding), np.pad(S, [(0, 0), padding]), np.pad(U, [(0, 0), padding])
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        lbfgs_product(*padded, scale)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        if not was_tracing:
            tracemalloc.stop()
    return {"product": product, "builds a matrix": peak - before >= 8 * PADDED_SIZE**2}


def is_lean_product(got, expected, v, **_):
    if got["product"] is None:
        return "Your function returns `None`. Is a `return` missing?"
    if np.shape(got["product"]) != v.shape:
        return f"Return the product Mv alone, with shape {v.shape}."
    if np.allclose(np.negative(got["product"]), expected["product"], rtol=1e-6, atol=1e-9):
        return "You return −Mv, the search direction. Return Mv; the caller adds the sign."
    if not np.allclose(got["product"], expected["product"], rtol=1e-6, atol=1e-9):
        return ""
    if got["builds a matrix"]:
        return "The numbers are right, but you build a D × D matrix on the way."
    return None
