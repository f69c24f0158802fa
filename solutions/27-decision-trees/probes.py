"""Drivers and properties for this lab's checks. None of them cares how a tie is broken."""

import numpy as np


def made_up_score(x, y, step):
    """A score of no use but to see that the highest is chosen. A coarse step makes ties."""
    spread = np.std(np.unique(x * (np.max(y) + 1) + y, return_counts=True)[1])
    return step * np.floor((np.cos(np.sum(x * (y + 1)) + spread) + 1) / step)


def _node_fault(node, y, n_classes, keys):
    if not isinstance(node, dict) or "counts" not in node:
        return 'Every node must be a dict with the key "counts". Is a `return` missing?'
    if np.shape(node["counts"]) != (n_classes,):
        return 'Every "counts" needs `n_classes` entries, with zeros for the absent classes.'
    if any(count != np.sum(y == k) for k, count in enumerate(node["counts"])):
        return 'The "counts" of a node are not those of the samples that reach it.'
    if "feature" in node and not keys <= node.keys():
        return f"An inner node needs the keys {', '.join(sorted(keys))}."
    if "feature" in node and len(set(y)) == 1:
        return "You split a node whose labels are all the same. Make it a leaf."
    return None


def _id3_fault(node, X, y, n_classes, score):
    if fault := _node_fault(node, y, n_classes, {"branches"}):
        return fault
    if "feature" not in node:
        if len(set(y)) > 1 and (X[0] != X).any():
            return "A leaf has mixed labels although a feature still varies there."
        return None
    x = X[:, node["feature"]]
    if len(set(x)) == 1:
        return "You split on a feature that does not vary among the node's samples."
    if any(score(other, y) > score(x, y) + 1e-9 for other in X.T if len(set(other)) > 1):
        return "At one node, another feature has a higher `score` on that node's samples."
    if not isinstance(node["branches"], dict) or set(node["branches"]) != set(x):
        return '"branches" must be a dict with a key for each value that occurs at the node.'
    below = node["branches"].items()
    faults = (_id3_fault(child, X[x == v], y[x == v], n_classes, score) for v, child in below)
    return next(filter(None, faults), None)


def _is_halfway(x, threshold):
    below, above = x[x <= threshold], x[x > threshold]
    return len(below) and len(above) and np.isclose(below.max() + above.min(), 2 * threshold)


def _cart_fault(node, X, y, n_classes, depth_left):
    if fault := _node_fault(node, y, n_classes, {"threshold", "left", "right"}):
        return fault
    if "feature" not in node:
        if depth_left and len(set(y)) > 1 and (X[0] != X).any():
            return "A leaf has mixed labels although it could be split within `max_depth`."
        return None
    if not depth_left:
        return "One path asks more than `max_depth` questions."
    x = X[:, node["feature"]]
    if not _is_halfway(x, node["threshold"]):
        return "A threshold is not halfway between two neighbouring values of its node's samples."
    sides = {"left": x <= node["threshold"], "right": x > node["threshold"]}
    faults = (_cart_fault(node[s], X[r], y[r], n_classes, depth_left - 1) for s, r in sides.items())
    return next(filter(None, faults), None)


def _leaf_counts(node, x):
    while "feature" in node:
        value = x[node["feature"]]
        if "branches" in node:
            node = node["branches"][value]
        else:
            node = node["left"] if value <= node["threshold"] else node["right"]
    return node["counts"]


def _report(fault, tree, points):
    return fault or np.array([np.argmax(_leaf_counts(tree, x)) for x in points])


def try_id3(id3, X, y, n_classes, score):
    """What is wrong with the tree, or else its predictions for the training samples."""
    tree = id3(X, y, n_classes, score)
    return _report(_id3_fault(tree, X, y, n_classes, score), tree, X)


def try_cart(cart, X, y, n_classes, max_depth, points):
    """Likewise, for points on which every way of breaking ties agrees."""
    tree = cart(X, y, n_classes, max_depth)
    return _report(_cart_fault(tree, X, y, n_classes, max_depth), tree, points)


def predicts_alike(got, expected, **_):
    if isinstance(got, str):
        return got
    if not np.array_equal(got, expected):
        return "Your tree is well formed, but predicts other classes. Is each split the best one?"
    return None


def splits_alike(got, expected, X, y):
    """Tied splits leave the same counts, but for the order of the sides and of the classes."""

    def counts(feature, threshold):
        low = X[:, feature] <= threshold
        return sorted(sorted(np.unique(y[s], return_counts=True)[1]) for s in (low, ~low))

    if expected is None:
        return None if got is None else "No feature varies here, so return `None`."
    if got is None:
        return "You return `None` although a feature varies."
    if np.shape(got) != (2,) or got[0] not in range(X.shape[1]):
        return "Return a pair: the number of a column, and then the threshold."
    if not _is_halfway(X[:, int(got[0])], got[1]):
        return "Your threshold is not halfway between two neighbouring distinct values."
    if counts(int(got[0]), got[1]) != counts(*expected):
        return "Another split leaves less impurity than yours."
    return None
