"""Logistic regression by a library optimiser, for labs that want it as a rival."""

import numpy as np
from scipy.optimize import minimize

from labkit import Array
from labkit.autodiff import Node, gradients, softplus


def fit_logistic(X: Array, y: Array, lam: float) -> Array:
    """The w (D,) that minimises the mean logistic loss plus (lam / 2) ‖w‖². Labels are 0 and 1."""
    signed = X * (1 - 2 * y)[:, None]

    def objective(point: Array) -> tuple[float, Array]:
        w = Node(point[:, None])
        loss = softplus(signed @ w).mean() + lam / 2 * (w * w).sum()
        return float(loss.value), gradients(loss, [w])[0].ravel()

    start = np.zeros(X.shape[1])
    return minimize(objective, start, jac=True, method="L-BFGS-B", options={"gtol": 1e-6}).x
