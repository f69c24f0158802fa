"""Reading the trees of the lab on decision trees, which are nested dicts."""

from typing import Any

import numpy as np

from labkit import Array

Tree = dict[str, Any]


def children(tree: Tree) -> list[Tree]:
    if "feature" not in tree:
        return []
    return list(tree["branches"].values()) if "branches" in tree else [tree["left"], tree["right"]]


def count_leaves(tree: Tree) -> int:
    return sum(map(count_leaves, children(tree))) or 1


def classify(tree: Tree, X: Array) -> Array:
    """The commonest class where each row of X ends up. A category with no branch stops early."""
    labels = np.zeros(len(X), dtype=int)
    pending = [(tree, np.arange(len(X)))]
    while pending:
        node, rows = pending.pop()
        labels[rows] = np.argmax(node["counts"])
        if "feature" in node:
            x = X[rows, node["feature"]]
            if "branches" in node:
                pending += [(child, rows[x == code]) for code, child in node["branches"].items()]
            else:
                low = x <= node["threshold"]
                pending += [(node["left"], rows[low]), (node["right"], rows[~low])]
    return labels
