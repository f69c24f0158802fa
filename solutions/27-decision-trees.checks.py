"""Checks for decision trees."""

import copy
import itertools
from collections import Counter

import numpy as np

from autograde.checking import Checks, Probe, Property, Reject

lab = Checks()


def labels(N, values):
    def draw(rng):
        counts = 1 + rng.multinomial(N - len(values), rng.dirichlet(np.full(len(values), 4)))
        if len(set(counts)) < len(counts):
            raise Reject
        return {"y": rng.permutation(np.repeat(values, counts))}

    return draw


entropy = lab.exercise(
    "entropy",
    main={"two classes": labels(13, [0, 1]), "four classes": labels(23, [0, 1, 2, 3])},
    edge={"absent classes": labels(11, [1, 4]), "a pure group": labels(5, [2])},
    hints=[
        "Only the share of each label matters. Count the labels that occur.",
        r"With $p_k = N_k / N$, return $-\sum_k p_k \log_2 p_k$ over the classes with $N_k > 0$.",
        "`np.unique(y, return_counts=True)` never gives a count of 0. The logarithm is `np.log2`.",
    ],
    explanation="""
        `np.unique` counts only what occurs, so 0 · log 0 never arises. The function does not
        care what the values mean, and will measure a feature as readily as a label.
    """,
)


@entropy.mistake("""You use the natural logarithm, which is right under another convention and
    gives nats. We count bits: use `np.log2`.""")
def in_nats(y):
    return lab.reference.entropy(y) * np.log(2)


@entropy.mistake("""A class that does not occur gives 0 · log 0, which is NaN in floating point.
    Leave out the zero counts.""")
def log_of_zero(y):
    shares = np.bincount(y) / len(y)
    return -shares @ np.log2(shares)


@entropy.mistake("The logarithm of a share is negative, so the sum needs a minus sign in front.")
def negative(y):
    return -lab.reference.entropy(y)


@entropy.also_right
def mean_surprise(y):
    return np.mean([np.log2(len(y) / np.sum(y == label)) for label in y])


# ---------------------------------------------------------------------------------------------


def question(N, values, K):
    def draw(rng):
        x = labels(N, values)(rng)["y"]
        y = np.where(rng.random(N) < 0.5, x % K, rng.integers(K, size=N))
        if np.ptp(y) == 0:
            raise Reject
        return {"x": x, "y": y}

    return draw


QUESTIONS = {"three answers": question(17, [0, 1, 2], 2), "four": question(22, [0, 1, 2, 3], 3)}
ODD_QUESTIONS = {
    "unused codes": question(14, [1, 4, 6], 2),
    "a constant feature": question(7, [3], 2),
    "all values differ": lambda rng: {"x": rng.permutation(9)} | labels(9, [0, 1])(rng),
}

information_gain = lab.exercise(
    "information_gain",
    main=QUESTIONS,
    edge=ODD_QUESTIONS,
    hints=[
        "Take the values of `x` one at a time, and look at the labels of the samples that have it.",
        r"Add up $\frac{N_v}{N} H(y_v)$ over the values $v$, and subtract the sum from $H(y)$.",
        "Loop over `np.unique(x)`. `y[x == v]` is a group's labels, `np.mean(x == v)` its share.",
    ],
    explanation="""
        The weights matter: a pure group of two samples is worth less than a pure group of two
        thousand. The gain is the mutual information of x and y, and equals
        H(x) + H(y) − H(x, y). So it is symmetric, and cannot exceed H(x) either.
    """,
)


@information_gain.mistake("""You give every group the same weight. Weight each by its share of
    the samples.""")
def unweighted(x, y):
    H = lab.reference.entropy
    return H(y) - np.mean([H(y[x == v]) for v in np.unique(x)])


@information_gain.mistake("""This is the entropy that remains. The gain is what has gone:
    subtract it from the entropy of all the labels.""")
def what_remains(x, y):
    return lab.reference.entropy(y) - lab.reference.information_gain(x, y)


@information_gain.also_right
def from_the_joint_entropy(x, y):
    H = lab.reference.entropy
    return H(x) + H(y) - H(x * (y.max() + 1) + y)


# ---------------------------------------------------------------------------------------------

gain_ratio = lab.exercise(
    "gain_ratio",
    main=QUESTIONS,
    edge=ODD_QUESTIONS,
    hints=[
        "You have both parts already. The denominator does not look at the labels.",
        r"$\text{gain}(x, y) / H(x)$, unless $H(x) = 0$.",
        "`entropy(x)` works on category codes. Test it for 0 before you divide.",
    ],
    explanation="""
        The gain is at most H(x), so the ratio lies between 0 and 1. It is 1 when the label
        determines the answer, so that no bit of the answer is wasted. C4.5 calls H(x) the
        split information.
    """,
)


@gain_ratio.mistake("""You divide by the entropy of the labels, which is the same for every
    question and changes no ranking. Divide by the entropy of `x`.""")
def by_the_labels(x, y):
    return lab.reference.information_gain(x, y) / lab.reference.entropy(y)


@gain_ratio.mistake("A constant feature gives 0 / 0. Return 0 for it without dividing.")
def unguarded(x, y):
    return lab.reference.information_gain(x, y) / lab.reference.entropy(x)


@gain_ratio.also_right
def with_roles_swapped(x, y):
    if len(set(x)) == 1:
        return 0
    return lab.reference.information_gain(y, x) / lab.reference.entropy(x)


# ---------------------------------------------------------------------------------------------


def categories(N, D, K, step=1e-6):
    def draw(rng):
        X = rng.permutation(list(itertools.product([0, 1, 3], repeat=D)))[:N]
        score = Probe("made_up_score", step=step)
        return {"X": X, "y": rng.integers(K, size=N), "n_classes": K, "score": score}

    return draw


def contradictions(rng):
    case = categories(5, 3, 2)(rng)
    y = np.concatenate([case["y"], case["y"], 1 - case["y"]])
    return case | {"X": np.tile(case["X"], (3, 1)), "y": y}


def exclusive_or(rng):
    X = rng.permutation([[2, 0, 0], [2, 0, 1], [2, 1, 0], [2, 1, 1]])
    score = Probe("made_up_score", step=9)
    return {"X": X, "y": X[:, 1] ^ X[:, 2], "n_classes": 2, "score": score}


id3 = lab.exercise(
    "id3",
    main={"two classes": categories(12, 3, 2), "three classes": categories(14, 4, 3)},
    edge={
        "tied scores": categories(10, 3, 2, step=1),
        "same features, other labels": contradictions,
        "every score is 0": exclusive_or,
        "one class present": lambda rng: categories(4, 2, 3)(rng) | {"y": np.ones(4, dtype=int)},
    },
    driver="try_id3",
    compare=Property("predicts_alike", same_form=False),
    hints=[
        "Write the leaf first. Then trust the recursion: given the rows of one group, `id3` "
        "returns the subtree for that branch.",
        r"Choose $d = \arg\max_d \text{score}(X_{:,d}, y)$ among the columns that vary. Branch "
        r"$v$ gets the rows with $x_d = v$ and all the columns, so that their numbers stay valid.",
        "`np.bincount(y, minlength=n_classes)` counts. `np.ptp(X, axis=0)` is 0 for a constant "
        "column. `max(columns, key=...)` picks the best.",
    ],
    explanation="""
        There is no list of used features: one that has been asked is constant in each branch,
        so it is never a candidate again. The same test makes the recursion end, since a
        varying feature gives groups that are all smaller than their parent. Keeping counts
        rather than a verdict leaves ties to the reader, and lets us prune later.
    """,
)


def id3_with(choose, count=np.bincount):
    def grow(X, y, n_classes, score):
        node = {"counts": count(y, minlength=n_classes)}
        scores = {d: score(x, y) for d, x in enumerate(X.T) if len(set(x)) > 1}
        if len(set(y)) > 1 and scores and (d := choose(scores)) is not None:
            groups = {int(v): X[:, d] == v for v in set(X[:, d])}
            node["feature"] = d
            node["branches"] = {v: grow(X[r], y[r], n_classes, score) for v, r in groups.items()}
        return node

    return grow


def last_best(scores):
    return max(reversed(scores), key=scores.get)


@id3.mistake("""You do not choose the feature with the highest `score`. Call the function that is
    passed in, on the node's own samples, and take the largest result.""")
def lowest_score(*arguments):
    return id3_with(lambda scores: min(scores, key=scores.get))(*arguments)


@id3.mistake("""You stop when the best score is 0, which is right under another convention. We
    split anyway, because the next question may then gain a lot.""")
def stops_at_zero(*arguments):
    return id3_with(lambda s: last_best(s) if max(s.values()) > 0 else None)(*arguments)


@id3.mistake("""Your counts are too short where a class is absent. Pass `minlength=n_classes` to
    `np.bincount`.""")
def short_counts(*arguments):
    return id3_with(last_best, lambda y, minlength: np.bincount(y))(*arguments)


@id3.also_right
def last_of_the_tied(*arguments):
    return id3_with(last_best)(*arguments)


# ---------------------------------------------------------------------------------------------


def counts_of(*shape):
    return lambda rng: {"counts": rng.integers(1, 30, shape)}


gini = lab.exercise(
    "gini",
    main={"one group": counts_of(3), "five groups": counts_of(5, 3), "two": counts_of(2, 4)},
    edge={"pure groups": lambda rng: {"counts": np.diag(rng.integers(1, 9, 3))}},
    hints=[
        "Turn each group's counts into shares of that group's own total.",
        r"$p_k = N_k / \sum_j N_j$, and then $G = 1 - \sum_k p_k^2$.",
        "`axis=-1` is the last axis of a vector and of a matrix. `keepdims=True` keeps the totals "
        "in a shape that divides row by row.",
    ],
    explanation="""
        Without `keepdims` the totals are `(M,)`, and broadcasting would match them to the
        columns. Gini is the sum of pₖ(1 − pₖ), the variances of the one-hot labels. So a split
        by Gini is a split by squared error, and a regression tree needs only to put the
        variance of y in its place.
    """,
)


@gini.mistake("""This is the chance that two draws agree. The impurity is the chance that they
    differ: subtract it from 1.""")
def purity(counts):
    return 1 - lab.reference.gini(counts)


@gini.mistake("""You divide by the total of the whole matrix. Each row is a group with its own
    total: sum with `axis=-1, keepdims=True`.""")
def one_total(counts):
    return 1 - np.sum((counts / counts.sum()) ** 2, axis=-1)


@gini.also_right
def pairs_that_differ(counts):
    return (counts * (counts.T.sum(0) - counts.T).T).sum(-1) / counts.sum(-1) ** 2


# ---------------------------------------------------------------------------------------------


def impurity(y):
    return 1 - sum(count**2 for count in Counter(y.tolist()).values()) / len(y) ** 2


def costs(X, y, weight=len):
    found = {}
    for d, x in enumerate(X.T):
        for a, b in itertools.pairwise(sorted(set(x))):
            found[d, (a + b) / 2] = sum(weight(s) * impurity(s) for s in (y[x <= a], y[x > a]))
    return found


def tied_splits(X, y):
    found = costs(X, y)
    least = min(found.values(), default=0)
    return [split for split, cost in found.items() if cost < least + 1e-9]


def measurements(N, D, K):
    return lambda rng: {"X": rng.normal(size=(N, D)), "y": rng.integers(K, size=N)}


def repeats(N, D, K):
    return lambda rng: {"X": rng.integers(4, size=(N, D)) * 1.0, "y": rng.integers(K, size=N)}


def twin_columns(rng):
    case = measurements(11, 2, 2)(rng)
    return case | {"X": np.column_stack([np.ones(11), case["X"], -case["X"]])}


def no_gain(rng):
    case = exclusive_or(rng)
    return {"X": case["X"] * 1.0 * rng.integers(1, 9, 3), "y": case["y"]}


def all_alike(rng):
    return {"X": np.tile(rng.integers(9, size=2) * 1.0, (5, 1))} | labels(5, [0, 1])(rng)


def recognisable(draw):
    """Only draws on which all the best splits leave the same counts, as the property assumes."""

    def fair(rng):
        case = draw(rng)
        tied = tied_splits(**case)
        if any(lab.probes.splits_alike(split, tied[0], **case) for split in tied):
            raise Reject
        return case

    return fair


best_split = lab.exercise(
    "best_split",
    main={
        "two classes": recognisable(measurements(15, 3, 2)),
        "three classes": recognisable(measurements(18, 2, 3)),
        "one feature": recognisable(measurements(24, 1, 3)),
        "four classes": recognisable(measurements(16, 3, 4)),
    },
    edge={
        "repeated values": recognisable(repeats(16, 3, 3)),
        "tied features": recognisable(twin_columns),
        "no split gains": no_gain,
        "nothing varies": all_alike,
    },
    compare=Property("splits_alike", same_form=False),
    equivalent={
        "one_hot = y[:, None] != np.unique(y)": "the impurity of the complementary counts is an "
        "increasing affine function of the true one, so the same split wins"
    },
    hints=[
        "For each feature, list the midpoints between its sorted distinct values. Score them "
        "all, and remember the best over all the features.",
        r"Minimise $N_L G_L + N_R G_R$. In sorted order, the left counts are a running sum, and "
        "the right counts are the total minus the left.",
        "`np.unique(x)` is sorted and distinct. For the fast way: `y[:, None] == np.unique(y)` "
        "is one-hot, `np.argsort` orders it, and `np.cumsum(..., axis=0)` gives all left counts.",
    ],
    explanation="""
        Moving the threshold past one sample moves one count from right to left, so a cumulative
        sum has all the counts at once, and the sort, at N log N, is the dearest step. Only the
        positions where the sorted value changes are real splits: no threshold can part equal
        values. Dividing by N would not change the winner, so the code leaves it out.
    """,
)


@best_split.mistake("""You add the two impurities without weighting them by size. That rewards
    cutting off a single sample, which is always pure.""")
def sides_count_alike(X, y):
    found = costs(X, y, weight=lambda _: 1)
    return min(found, key=found.get, default=None)


@best_split.mistake("""Your threshold is a sample's own value, which is right under another
    convention. Ours lies halfway to the next value.""")
def on_a_sample(X, y):
    if split := lab.reference.best_split(X, y):
        x = X[:, split[0]]
        return split[0], x[x <= split[1]].max()
    return None


@best_split.mistake("""You return `None` when no split lowers the impurity. Return the best one
    all the same: start your search from infinity, not from the parent's impurity.""")
def must_improve(X, y):
    improves = min(costs(X, y).values(), default=np.inf) < len(y) * impurity(y) - 1e-9
    return lab.reference.best_split(X, y) if improves else None


@best_split.also_right
def last_by_brute_force(X, y):
    return (tied_splits(X, y) or [None])[-1]


# ---------------------------------------------------------------------------------------------


def verdicts(X, y, depth, points):
    """For each point, every class that some way of breaking ties could predict."""
    tied = tied_splits(X, y) if depth and np.ptp(y) and len(points) else []
    possible = np.zeros((len(points), 4), dtype=bool)
    if not tied:
        counts = np.bincount(y, minlength=4)
        return possible | (counts == counts.max())
    for d, t in tied:
        for side in (np.less_equal, np.greater):
            rows, asked = side(X[:, d], t), side(points[:, d], t)
            possible[asked] |= verdicts(X[rows], y[rows], depth - 1, points[asked])
    return possible


def growing(draw, n_classes, max_depth):
    def with_points(rng):
        case = draw(rng)
        X = case["X"]
        points = np.vstack([X, X + rng.normal(scale=0.4, size=X.shape)])
        agreed = verdicts(X, case["y"], max_depth, points).sum(axis=1) == 1
        if agreed.sum() < len(X):
            raise Reject
        return case | {"n_classes": n_classes, "max_depth": max_depth, "points": points[agreed]}

    return with_points


cart = lab.exercise(
    "cart",
    main={
        "depth 2": growing(measurements(16, 2, 3), 3, 2),
        "depth 3": growing(measurements(14, 3, 2), 2, 3),
        "fully grown": growing(measurements(9, 2, 3), 4, 20),
    },
    edge={
        "depth 0": growing(measurements(7, 2, 3), 3, 0),
        "tied features": growing(twin_columns, 2, 2),
        "exclusive or": growing(no_gain, 2, 2),
        "nothing varies": growing(all_alike, 2, 3),
    },
    driver="try_cart",
    compare=Property("predicts_alike", same_form=False),
    hints=[
        "There are three reasons to return a leaf. If none holds, `best_split` says how to "
        "divide the rows, and each part is a smaller problem.",
        r"The left child gets the rows with $x_d \le t$, the right child the others, and both "
        "have one question fewer to spend.",
        "`low = X[:, feature] <= threshold` is a mask, and `~low` its opposite. Index both `X` "
        "and `y` with them, and pass on `max_depth - 1`.",
    ],
    explanation="""
        `max_depth` counts down, so no node has to know how deep it is. The cheap tests come
        before the search, which a leaf does not need. Each level of the tree handles every
        sample once, so a balanced tree costs about log N times as much as its first split.
    """,
)


def cart_with(spent=1, stops_when_pure=True, sides=("left", "right")):
    def grow(X, y, n_classes, max_depth):
        root = {}
        pending = [(root, X, y, max_depth)]
        while pending:
            node, X, y, depth = pending.pop()
            node["counts"] = np.array([np.sum(y == k) for k in range(n_classes)])
            if depth > 0 and (np.ptp(y) or not stops_when_pure) and (tied := tied_splits(X, y)):
                d, t = node["feature"], node["threshold"] = tied[-1]
                for side, rows in zip(sides, (X[:, d] < t, X[:, d] > t)):
                    node[side] = {}
                    pending.append((node[side], X[rows], y[rows], depth - spent))
        return root

    return grow


@cart.mistake("Your tree grows past `max_depth`. Pass `max_depth - 1` to the children.")
def never_counts_down(*arguments):
    return cart_with(spent=0)(*arguments)


@cart.mistake("""You go on splitting groups that are already pure. `best_split` finds a split for
    those too, so test the labels first.""")
def splits_pure_groups(*arguments):
    return cart_with(stops_when_pure=False)(*arguments)


@cart.mistake("""A child's counts are not those of the samples sent to it. Are the sides swapped?
    The left child takes the values at or below the threshold.""")
def sides_swapped(*arguments):
    return cart_with(sides=("right", "left"))(*arguments)


@cart.also_right
def with_a_stack_and_the_last_tie(*arguments):
    return cart_with()(*arguments)


# ---------------------------------------------------------------------------------------------


def random_tree(rng, depth, asked=0):
    """Three classes; the nodes at depth d ask about feature d."""
    if depth == 0:
        return {"counts": rng.multinomial(rng.integers(3, 20), rng.dirichlet([0.7] * 3))}
    left, right = (random_tree(rng, d, asked + 1) for d in (depth - 1, rng.integers(depth)))
    if rng.random() < 0.5:
        left, right = right, left
    split = {"feature": asked, "threshold": rng.normal(scale=0.5), "left": left, "right": right}
    return {"counts": left["counts"] + right["counts"]} | split


def with_gaps(depth, missing):
    def draw(rng):
        x = rng.normal(size=4)
        x[missing] = np.nan
        return {"tree": random_tree(rng, depth), "x": x}

    return draw


def on_the_threshold(rng):
    tree = random_tree(rng, 1) | {"threshold": float(rng.integers(9))}
    return {"tree": tree, "x": np.full(4, tree["threshold"])}


class_shares = lab.exercise(
    "class_shares",
    main={
        "nothing missing": with_gaps(3, []),
        "the first answer missing": with_gaps(3, [0]),
        "two missing": with_gaps(4, [0, 2]),
    },
    edge={
        "all missing": with_gaps(2, [0, 1, 2, 3]),
        "a single leaf": with_gaps(0, [1]),
        "exactly on the threshold": on_the_threshold,
    },
    hints=[
        "There are three kinds of node to handle: a leaf, a question that `x` can answer, and "
        "one that it cannot. The last needs two recursive calls.",
        r"For a missing value return $(N_L\, p_L + N_R\, p_R) / (N_L + N_R)$, where $p_L$ and "
        "$p_R$ are the results of the children for this same `x`.",
        '`"feature" not in tree` finds a leaf. Use `np.isnan`, since `value == np.nan` is always '
        'false. $N_L$ is `tree["left"]["counts"].sum()`.',
    ],
    explanation="""
        Each call returns shares that sum to 1, and the two weights do too, so nothing needs
        normalising at the end. If every feature is missing, the weights multiply out to each
        leaf's share of the training set, and the result is the class shares at the root.
    """,
)


def shares_with(missing, goes_left=np.less_equal):
    def shares(tree, x):
        if "feature" not in tree:
            return tree["counts"] / tree["counts"].sum()
        if np.isnan(x[tree["feature"]]):
            return missing(tree, shares(tree["left"], x), shares(tree["right"], x))
        side = "left" if goes_left(x[tree["feature"]], tree["threshold"]) else "right"
        return shares(tree[side], x)

    return shares


@class_shares.mistake("""A missing value always goes right. Every comparison with NaN is false,
    even `== np.nan`: test with `np.isnan` first.""")
def always_right(tree, x):
    return shares_with(lambda node, left, right: right)(tree, x)


@class_shares.mistake("""You mix the branches half and half. Weight each by the number of
    training samples that went that way.""")
def half_and_half(tree, x):
    return shares_with(lambda node, left, right: (left + right) / 2)(tree, x)


@class_shares.mistake("""You stop at the first missing value and return that node's shares. The
    questions below may have answers: go on down both branches.""")
def gives_up(tree, x):
    return shares_with(lambda node, *_: node["counts"] / node["counts"].sum())(tree, x)


@class_shares.mistake("A value equal to the threshold goes left: compare with `<=`.")
def strictly_below(tree, x):
    return lab.reference.class_shares(tree, np.nextafter(x, np.inf))


@class_shares.also_right
def by_flowing_weights(tree, x):
    result, pending = 0, [(tree, 1)]
    while pending:
        node, weight = pending.pop()
        scale = weight / sum(node["counts"])
        if "left" not in node:
            result = result + scale * node["counts"]
        elif x[node["feature"]] <= node["threshold"]:
            pending.append((node["left"], weight))
        elif x[node["feature"]] > node["threshold"]:
            pending.append((node["right"], weight))
        else:
            pending += [(node[s], scale * sum(node[s]["counts"])) for s in ("left", "right")]
    return result


# ---------------------------------------------------------------------------------------------


def as_leaf(tree, alpha, N):
    counts = tree["counts"]
    return {"counts": counts}, (sum(counts) - counts @ counts / sum(counts)) / N + alpha


def prunings(tree, alpha, N):
    found = [as_leaf(tree, alpha, N)]
    if "feature" in tree:
        pairs = itertools.product(*(prunings(tree[s], alpha, N) for s in ("left", "right")))
        found += [(tree | {"left": l, "right": r}, a + b) for (l, a), (r, b) in pairs]
    return found


def top_down(tree, alpha, N):
    leaf, cost = as_leaf(tree, alpha, N)
    sides = [tree[s] for s in ("left", "right") if s in tree]
    if not sides or cost <= sum(as_leaf(side, alpha, N)[1] for side in sides):
        return leaf, cost
    (left, a), (right, b) = (top_down(side, alpha, N) for side in sides)
    return tree | {"left": left, "right": right}, a + b


def rented(depth, low, high, others=0):
    def draw(rng):
        tree = random_tree(rng, depth)
        return {"tree": tree, "alpha": rng.uniform(low, high), "N": sum(tree["counts"]) + others}

    return draw


def partly_pruned(depth, hidden_gem=False):
    def draw(rng):
        # Few trees hide a good split below a poor one, so look at many before giving up.
        for _ in range(50):
            case = rented(depth, 0.01, 0.06)(rng)
            costs = [cost for _, cost in prunings(**case)]
            partly = 0 < np.argmin(costs) < len(costs) - 1
            if partly and (top_down(**case)[1] > min(costs) + 1e-9) == hidden_gem:
                return case
        raise Reject

    return draw


prune = lab.exercise(
    "prune",
    main={"depth 3": partly_pruned(3), "a good split below a poor one": partly_pruned(4, True)},
    edge={
        "a high rent": rented(2, 0.7, 0.9),
        "a single leaf": rented(0, 0.01, 0.1),
        "a branch of a larger tree": rented(2, 0.001, 0.01, others=31),
    },
    hints=[
        "Decide from the bottom up: prune both children first, and only then ask whether this "
        "node would be cheaper as a leaf.",
        r"As a leaf the node costs $\frac{N_\text{node}}{N} G + \alpha$. As a question it costs "
        "what its two pruned children cost, with no rent of its own.",
        '`gini(tree["counts"])` is $G$. `tree | {"left": left, "right": right}` makes a new dict '
        "with two entries replaced.",
    ],
    explanation="""
        Returning the cost with the tree is what makes one pass enough: each node is visited
        once, however many prunings there are. As α grows, the best trees are nested, each a
        pruning of the one before, so there are at most as many to compare as there are leaves.
        This α is scikit-learn's `ccp_alpha`.
    """,
)


@prune.mistake("""You judge a question by its two children as leaves, so you cut a poor split
    with a good one below it. Prune the children first, and compare with their costs.""")
def short_sighted(tree, alpha, N):
    return top_down(tree, alpha, N)


@prune.mistake("""You weight each impurity by a count of samples, which is right under another
    convention. Our cost is a mean: divide the count by `N`.""")
def in_counts(tree, alpha, N):
    return lab.reference.prune(tree, alpha, 1)


@prune.mistake("""Every leaf's impurity counts fully in your cost, however few samples it holds.
    Weight it by the leaf's share of the `N` training samples.""")
def unweighted_leaves(tree, alpha, N):
    options = [({"counts": tree["counts"]}, lab.reference.gini(tree["counts"]) + alpha)]
    if "feature" in tree:
        (left, a), (right, b) = (unweighted_leaves(tree[s], alpha, N) for s in ("left", "right"))
        options.append((tree | {"left": left, "right": right}, a + b))
    return min(options, key=lambda pair: pair[1])


@prune.mistake("""The tree is right, but the cost that you return leaves out the rent. It
    includes α for each leaf.""")
def without_the_rent(tree, alpha, N):
    pruned, _ = lab.reference.prune(tree, alpha, N)
    return pruned, prunings(pruned, 0, N)[-1][1]


@prune.also_right
def try_them_all(tree, alpha, N):
    return min(prunings(copy.deepcopy(tree), alpha, N), key=lambda pair: pair[1])
