"""Drivers and properties for this lab's checks."""

import numpy as np


def is_hinge(got, expected, z, leak):
    """At the corner, any slope between those on its two sides is right."""
    (value, slope), corner = got, z == 0
    if not np.allclose(value, expected[0], rtol=1e-6, atol=1e-9):
        return ""
    if not np.allclose(slope[~corner], expected[1][~corner], rtol=1e-6, atol=1e-9):
        return ""
    if np.any((slope[corner] < leak - 1e-9) | (slope[corner] > 1 + 1e-9)):
        return "At z = 0 the slope must lie between `leak` and 1."
    return None


def at_corners(table_network, table):
    """The network's outputs, so that a failed case shows no weights that work."""
    parts = table_network(table)
    if not isinstance(parts, tuple | list) or len(parts) != 4:
        raise TypeError("Return four things: (W, b, v, c).")
    W, b, v, c = (np.asarray(part, dtype=float) for part in parts)
    if (shapes := [W.shape, b.shape, v.shape, c.shape]) != [(2, 2), (2,), (2,), ()]:
        raise ValueError(f"W, b, v and c need the shapes (2, 2), (2,), (2,) and (), not {shapes}.")
    return np.array(
        [[c + np.maximum(i * W[0] + j * W[1] + b, 0) @ v for j in (0, 1)] for i in (0, 1)]
    )


def fills_table(got, expected, table):
    for (i, j), wanted in np.ndenumerate(table):
        if abs((output := got[i, j]) - wanted) > 1e-6:
            return f"At x = ({i}, {j}) your network gives {output:.4g}; the table has {wanted:.4g}."
    return None
