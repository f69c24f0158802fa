"""Drivers and properties for this lab's checks."""

import copy

import numpy as np

from labkit.stand_in import StandIn


def made_up_loss(outputs):
    return np.sum(np.sin(outputs)), np.cos(outputs)


def with_networks(answer, encoder, decoder, **others):
    """Networks travel as lists of parameters."""
    return answer(StandIn(encoder), StandIn(decoder), *others.values())


def _thrice(draw, rng):
    """A result, and whether it is both repeated and changed by the choice of generator."""
    other = np.random.default_rng(copy.deepcopy(rng).integers(2**31))
    repeated, reseeded, result = draw(copy.deepcopy(rng)), draw(other), draw(rng)
    return result, np.array_equal(result, repeated) and not np.array_equal(result, reseeded)


def watch_holes(random_holes, n, side, size, rng):
    return _thrice(lambda rng: random_holes(n, side, size, rng), rng)


def are_holes(got, expected, n, side, size, **_):
    masks, uses_rng = got
    if masks is None:
        return "Your function returns `None`. Is a `return` missing?"
    if np.shape(masks) != (n, side * side):
        return f"Your masks have shape {np.shape(masks)}; flatten them to {(n, side * side)}."
    if not np.isin(masks, (0, 1)).all():
        return "A mask holds only true and false."
    corners = set()
    for mask in np.reshape(masks, (n, side, side)):
        pixels = np.argwhere(mask)
        if len(pixels) != size**2 or np.any(np.ptp(pixels, axis=0) != size - 1):
            return (
                f"A mask is true on {len(pixels)} pixels. It must be true on one whole "
                f"{size} × {size} square, and nowhere else."
            )
        corners.add(tuple(pixels[0]))
    if len(corners) < (possible := (side - size + 1) ** 2):
        return f"Your {n} holes use only {len(corners)} of the {possible} possible positions."
    if size < side and not uses_rng:
        return "Your holes do not come from `rng`. Draw from it, and make no other generator."
    return None


def watch_pairs(augmented_pairs, X, stretch, shift, rng):
    """Hand over a warp that writes its map into the last six pixels of each image."""

    def warp(X, A, b):
        if np.shape(A) != (len(X), 2, 2) or np.shape(b) != (len(X), 2):
            raise ValueError("For M images, warp needs A of shape (M, 2, 2) and b of shape (M, 2).")
        return np.column_stack([np.asarray(X)[:, :-6], np.reshape(A, (-1, 4)), b])

    return _thrice(lambda rng: augmented_pairs(X, warp, stretch, shift, rng), rng)


def are_pairs(got, expected, X, stretch, shift, **_):
    views, uses_rng = got
    if views is None:
        return "Your function returns `None`. Is a `return` missing?"
    if np.shape(views) != (2 * len(X), X.shape[1]):
        return f"You return shape {np.shape(views)}; stack the {2 * len(X)} views as rows."
    views = np.asarray(views)
    if not np.allclose(views[:, :-6].reshape(2, len(X), -1), X[:, :-6]):
        return "Rows n and N + n must both be views of image n."
    if (views[:, -6:] == 0).all(axis=1).any():
        return "Some views have not been through `warp`. Distort both views of each image."
    draws = (views[:, -6:] - [1, 0, 0, 1, 0, 0]) / np.repeat([stretch, shift], [4, 2])
    for name, part in [("`A` minus the identity", draws[:, :4]), ("`b`", draws[:, 4:])]:
        if np.abs(part).max() > 1 + 1e-9:
            return f"An entry of {name} lies outside the range asked for."
    if len(np.unique(draws.round(12))) < draws.size - 1:
        return "Some random numbers are used twice. Each view needs six of its own."
    if min(draws.max(axis=0).min(), -draws.min(axis=0).max()) < 0.4:
        return "Your draws do not fill their range, which runs from minus the limit to plus it."
    if not uses_rng:
        return "Your maps do not come from `rng`. Draw from it, and make no other generator."
    return None
