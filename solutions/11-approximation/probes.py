"""Properties for this lab's checks."""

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


def fills_table(got, expected, table):
    W, b, v, c = got
    for (i, j), wanted in np.ndenumerate(table):
        output = c + sum(v[k] * max(0, i * W[0, k] + j * W[1, k] + b[k]) for k in range(2))
        if abs(output - wanted) > 1e-6:
            return f"At x = ({i}, {j}) your network gives {output:.4g}; the table has {wanted:.4g}."
    return None
