"""Callables, drivers and properties for this lab's checks."""

import copy

import numpy as np


def made_up_fit(X, y):
    """A method of no merit, whose predictions depend on all that it is trained on."""
    level, centre = np.mean(y), np.mean(X, axis=0)
    return lambda X_new: level + np.tanh(np.sum(X_new - centre, axis=1))


def watch_fits(simulate_fits, x, f, x_new, sigma, n_sets, rng):
    """Run the simulation on a made-up method that notes the data it is given."""

    def run(rng):
        inputs, targets = [], []

        def fit(x, y):
            inputs.append(np.array(x))
            targets.append(np.array(y))
            number = len(targets)
            return lambda points: number + np.asarray(points)

        predictions = simulate_fits(fit, x, f, x_new, sigma, n_sets, rng)
        return predictions, inputs, np.array(targets)

    repeated = run(copy.deepcopy(rng))[2]
    reseeded = run(np.random.default_rng(copy.deepcopy(rng).integers(2**31)))[2]
    predictions, inputs, targets = run(rng)
    return {
        "predictions": predictions,
        "targets": targets,
        "fits on x": all(np.array_equal(given, x) for given in inputs),
        "uses rng": np.array_equal(targets, repeated) and not np.array_equal(targets, reseeded),
    }


def is_simulation(got, expected, f, x_new, sigma, n_sets, **_):
    predictions, targets = got["predictions"], np.asarray(got["targets"])
    if predictions is None:
        return "Your function returns `None`. Is a `return` missing?"
    if len(targets) != n_sets:
        return f"You call `fit` {len(targets)} times for {n_sets} training sets; call it once each."
    if not got["fits on x"] or targets.shape[1:] != f.shape:
        return "Call `fit(x, y)` with `x` as it is, and one target for each of its entries."
    if np.shape(predictions) != (n_sets, len(x_new)):
        return (
            f"Return shape {(n_sets, len(x_new))}: a row for each set, a column for each `x_new`."
        )
    if not np.allclose(predictions, expected["predictions"]):
        return "Row s must hold what the model fitted to training set s predicts at `x_new`."
    noise = targets - f
    if sigma == 0:
        return None if np.allclose(noise, 0) else "With `sigma` 0 the targets must equal `f`."
    if np.allclose(noise, 0):
        return "Your targets are `f` itself. Add noise to them before you fit."
    if len(np.unique(noise, axis=0)) < n_sets:
        return "Some training sets have the same noise. Draw afresh for each one."
    if np.allclose(noise, noise[:, :1]):
        return "All targets of a set get the same noise. Draw one number for each entry of `f`."
    if not got["uses rng"]:
        return "Your noise does not come from `rng`. Draw from it, and make no other generator."
    # Six standard errors: fair noise fails either test a few times in a billion runs.
    allowed = 6 * sigma / np.sqrt(noise.size)
    if abs(noise.std() - sigma) > allowed / np.sqrt(2):
        return f"Your targets miss `f` with standard deviation {noise.std():.3g}, not {sigma:.3g}."
    if abs(noise.mean()) > allowed:
        return f"Your noise has mean {noise.mean():.3g}. It must be centred on 0."
    return None
