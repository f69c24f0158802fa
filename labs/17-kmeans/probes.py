"""Drivers and properties for this lab's checks."""

import copy

import numpy as np


def many_starts(kmeans_plus_plus, points, copies, K, runs, chances, rng):
    """Draw starts from data that holds `copies[i]` copies of `points[i]`."""
    X = np.repeat(points, copies, axis=0)

    def draw(rng, count):
        return [kmeans_plus_plus(X, K, rng) for _ in range(count)]

    replay = draw(copy.deepcopy(rng), 4)
    starts = draw(rng, runs)
    return {
        "starts": starts,
        "repeatable": all(map(np.array_equal, replay, starts)),
        "X kept": np.array_equal(X, np.repeat(points, copies, axis=0)),
    }


def is_fairly_drawn(got, expected, points, copies, K, runs, chances, **_):
    """`chances[i]` is the probability that a right start includes `points[i]`."""
    if got["starts"][0] is None:
        return "Your function returns `None`. Is a `return` missing?"
    if not got["X kept"]:
        return "Your function changes `X`. Work on a copy."
    starts, shape = np.array(got["starts"], dtype=float), (K, points.shape[1])
    if starts.shape[1:] != shape:
        return f"Return the centres themselves, with shape {shape}; yours is {starts.shape[1:]}."
    matches = np.isclose(starts[:, :, None], points).all(axis=3)
    if not matches.any(axis=2).all():
        return "Every centre must be a row of `X`."
    if not got["repeatable"]:
        return "The same `rng` gives different centres. Draw from it, and from nothing else."
    if matches.sum(axis=1).max() > 1:
        return (
            "You chose the same point twice. Its distance to the nearest of all the centres so "
            "far is 0, so it should have no chance."
        )
    for point, count, seen, chance in zip(points, copies, matches.sum(axis=(0, 1)), chances):
        shares, wanted = np.array([seen, runs - seen]) / runs, np.array([chance, 1 - chance])
        # By Chernoff's bound, a right answer exceeds this with probability under 2 exp(-18).
        if runs * np.nansum(shares * np.log(shares / wanted)) > 18:
            return (
                f"The point {point.round(1)}, which fills {count} of {sum(copies)} rows, is a "
                f"centre in {seen} of your {runs} starts; about {chance * runs:.0f} is expected. "
                "Draw the first uniformly, and the others in proportion to squared distance."
            )
    return None
