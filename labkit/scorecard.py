"""A logistic model of a table, with one weight for each category or band of each column."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from labkit import Array
from labkit.autodiff import Node, gradients, softplus
from labkit.data import Classification


def codes(table: Classification, name: str) -> Array:
    """A column as integers from 0. Numbers fall into about ten bands, and 0 into its own."""
    column: Array = table.column(name)
    if name not in table.categories:
        cuts = np.quantile(column[column != 0], np.linspace(0, 1, 10, endpoint=False))
        column = np.searchsorted(cuts, column, side="right")
    return np.unique(column, return_inverse=True)[1]


def fit_scores(table: Classification, names: Sequence[str], target: Array, rows: Array) -> Array:
    """Fit a 0-or-1 target on these rows and columns. Returns a probability for every row."""
    blocks = [np.zeros(len(target), dtype=int)]  # the intercept
    for name in names:
        blocks.append(codes(table, name) + blocks[-1].max() + 1)
    cells = np.column_stack(blocks)
    X = csr_array((np.ones(cells.size), cells.ravel(), np.arange(0, cells.size + 1, len(blocks))))
    known, signs = X[rows], 1 - 2 * target[rows]
    # The search is several times shorter when rare and common categories are equally curved.
    scale = (known.sum(axis=0) + 10) ** -0.5

    def objective(u: Array) -> tuple[float, Array]:
        w = scale * u
        scores = Node(known @ w)
        loss = softplus(signs * scores).sum()
        return float(loss.value + w @ w / 2), scale * (gradients(loss, [scores])[0] @ known + w)

    found = minimize(objective, np.zeros(X.shape[1]), jac=True, method="L-BFGS-B")
    return np.asarray(expit(X @ (scale * found.x)))
