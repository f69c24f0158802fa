"""Drivers and properties for this lab's checks."""

import numpy as np


def watch_sgd(minibatch_sgd, X, y, w0, step_size, batch_size, n_steps, rng):
    """Run SGD on a made-up gradient that notes which rows it is given, and where."""
    samples = np.column_stack([X, y]).tolist()
    row_numbers = {tuple(sample): number for number, sample in enumerate(samples)}

    def run(rng):
        batches, points, slopes = [], [], []

        def gradient(X_batch, y_batch, w):
            pairs = zip(np.asarray(X_batch).tolist(), np.ravel(y_batch).tolist())
            batches.append([row_numbers.get((*row, target), -1) for row, target in pairs])
            points.append(np.array(w, dtype=float))
            slopes.append(np.sin(w) + X_batch[0])
            return slopes[-1].copy()

        w = minibatch_sgd(gradient, X, y, w0, step_size, batch_size, n_steps, rng)
        return w, batches, np.array(points), np.array(slopes)

    seed = rng.integers(2**31)
    w, batches, points, slopes = run(np.random.default_rng(seed))
    repeated, reseeded = (run(np.random.default_rng(s))[1] for s in (seed, seed + 1))
    uses_rng = batches == repeated != reseeded
    if len({len(rows) for rows in batches}) == 1:
        batches = np.array(batches)
    return {"w": w, "batches": batches, "points": points, "slopes": slopes, "uses rng": uses_rng}


def is_sgd(got, expected, y, w0, step_size, batch_size, n_steps, **_):
    batches = got["batches"]
    if got["w"] is None:
        return "Your function returns `None`. Is a `return` missing?"
    if len(batches) != n_steps:
        return f"You call `gradient` {len(batches)} times in {n_steps} steps; call it once a step."
    if sizes := {len(rows) for rows in batches} - {batch_size}:
        return f"One of your batches has {sizes.pop()} rows, and `batch_size` is {batch_size}."
    if np.min(batches) < 0:
        return "A batch pairs a row of `X` with another row's `y`. Use the same rows for both."
    if not got["uses rng"]:
        return "Your batches do not come from `rng`. Draw from it, and make no other generator."
    if len(np.unique(batches)) < len(y):
        return f"Some rows are never drawn in {n_steps} steps. Draw afresh from all N each step."
    if not np.allclose(got["points"][0], w0):
        return "The first gradient must be taken at `w0`."
    if np.shape(got["w"]) != w0.shape:
        return f"Return the final weights alone, with shape {w0.shape}."
    moves = -np.diff([*got["points"], got["w"]], axis=0)
    wanted = step_size / np.sqrt(np.arange(1, n_steps + 1))
    right = np.isclose(moves, wanted[:, None] * got["slopes"], rtol=1e-6, atol=1e-9).all(axis=1)
    if right.all():
        return None
    at = right.argmin()
    move, slope = moves[at], got["slopes"][at]
    taken = move @ slope / (slope @ slope)
    if not np.allclose(move, taken * slope):
        return f"Step {at + 1} does not move along the gradient that it was given."
    return (
        f"At step t = {at + 1} you subtract {taken:.4g} times the gradient; "
        f"`step_size` / √t is {wanted[at]:.4g}."
    )


def is_subgradient(got, expected, X, y, w):
    """The reference takes slope 0 at a corner; any other in [−1, 1] is right too."""
    corners = X[y == X @ w].T / len(y)
    slopes = np.linalg.pinv(corners) @ (got - expected)
    if not np.allclose(expected + corners @ slopes, got, rtol=1e-6, atol=1e-9):
        return ""
    if np.any(np.abs(slopes) > 1 + 1e-6):
        return "Where a residual is zero, its slope must lie between −1 and 1."
    return None
