"""Callables, drivers and properties for this lab's checks."""

import copy

import numpy as np


def wave(z):
    """An activation that no answer can have built in."""
    return np.sin(z)


def wave_slope(z):
    return np.cos(z)


def ripples(w, pattern):
    """A function in which each entry's slope depends on all the others."""
    return float(np.sin(np.sum(pattern * w)) + np.sum(w**3))


def three_draws(initialise, sizes, gain, rng):
    again, other = copy.deepcopy(rng), np.random.default_rng(copy.deepcopy(rng).integers(2**31))
    layers, repeated, reseeded = (initialise(sizes, gain, r) for r in (rng, again, other))
    if layers is None:
        return None
    if not all(isinstance(layer, tuple | list) and len(layer) == 2 for layer in layers):
        return {"shapes": None}
    first = [np.ravel(draw[0][0]) for draw in (layers, repeated, reseeded)]
    return {
        "shapes": [[list(np.shape(part)) for part in layer] for layer in layers],
        "means": [float(np.mean(W)) for W, _ in layers],
        "spreads": [float(np.std(W)) for W, _ in layers],
        "distinct": all(len(np.unique(W)) > 0.9 * np.size(W) for W, _ in layers),
        "zero biases": not any(np.any(b) for _, b in layers),
        "uses rng": np.array_equal(first[0], first[1]) and not np.array_equal(first[0], first[2]),
    }


def is_initialised(got, expected, sizes, gain, **_):
    if got is None:
        return "Your function returns `None`. Is a `return` missing?"
    if got["shapes"] is None:
        return "Return a list with one pair `(W, b)` for each layer."
    if got["shapes"] != expected["shapes"]:
        return f"Your pairs have the shapes {got['shapes']}; they need {expected['shapes']}."
    if not got["zero biases"]:
        return "The biases must start at 0."
    if not got["distinct"]:
        return "Many of your weights are equal. Draw each one separately."
    if not got["uses rng"]:
        return "Your weights do not come from `rng`. Draw from it, and make no other generator."
    for n, units, mean, spread in zip(sizes, sizes[1:], got["means"], got["spreads"]):
        # Six standard errors: a right answer misses that less than once in ten million runs.
        margin = 6 / (n * units) ** 0.5
        if not abs(mean) <= margin * spread:
            return f"The weights of the layer with {n} inputs have mean {mean:.3g}, not 0."
        if not abs(n * (spread / gain) ** 2 - 1) <= margin * 2**0.5:
            return (
                f"The weights of the layer with {n} inputs have standard deviation {spread:.3g}, "
                f"which is not {gain:.3g} / √{n}."
            )
    return None
