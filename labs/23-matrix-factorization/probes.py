"""Drivers and properties for this lab's checks."""

import copy

import numpy as np

# A fair draw of one in three or more leaves a rating out of them all once in ten billion.
DRAWS = 60


def many_splits(hide_ratings, user, one_in, rng):
    """Split many times, then once more from the first state of the generator."""
    again = copy.deepcopy(rng)
    draws = [hide_ratings(user, one_in, rng) for _ in range(DRAWS)]
    return {"draws": draws, "first again": hide_ratings(user, one_in, again)}


def is_fair_split(got, expected, user, one_in, **_):
    if got["first again"] is None:
        return "Your function returns `None`. Is a `return` missing?"
    if any(np.shape(draw) != user.shape for draw in got["draws"]):
        return f"Return one boolean for each rating, with shape {user.shape}, not row numbers."
    draws = np.array(got["draws"])
    if draws.dtype != bool:
        return "Return booleans. An array of 0 and 1 would index by position, not as a mask."
    for u in np.unique(user):
        own = draws[:, user == u]
        n = own.shape[1]
        if wrong := set(own.sum(axis=1).tolist()) - {n // one_in}:
            return (
                f"User {u} has {n} ratings, and you hide {wrong.pop()} of them; "
                f"{n} // {one_in} is {n // one_in}."
            )
        if n >= one_in and not own.any(axis=0).all():
            return (
                f"Some of user {u}'s ratings are never hidden in {DRAWS} splits. Draw with `rng`."
            )
    if not np.array_equal(draws[0], got["first again"]):
        return "The same `rng` gives two different splits. Draw from it, and from nothing else."
    return None
