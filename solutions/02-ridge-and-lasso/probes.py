"""Callables used as inputs by this lab's checks."""

import numpy as np


def made_up_loss(columns, pairs):
    """A loss in which what a column is worth depends on the company that it keeps."""
    used = np.zeros(len(pairs))
    used[list(columns)] = 1
    return float(500 + used @ pairs @ used)
