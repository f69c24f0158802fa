"""Checks for nearest neighbours."""

from collections import Counter

import numpy as np

from autograde.checking import Checks, Property, Reject

lab = Checks()


def two_sets(M, N, D, p):
    return lambda rng: {"A": rng.normal(size=(M, D)), "B": rng.normal(size=(N, D)), "p": p}


def shared_rows(rng):
    B = rng.integers(-9, 10, (4, 3)).astype(float)
    return {"A": B[[2, 0]], "B": B, "p": 2}


pairwise_distances = lab.exercise(
    "pairwise_distances",
    main={
        "Euclidean": two_sets(3, 5, 4, 2),
        "city blocks": two_sets(4, 2, 3, 1),
        "p = 3": two_sets(2, 4, 5, 3),
    },
    edge={
        "p is infinite": two_sets(2, 3, 4, np.inf),
        "one query, p = 1.5": two_sets(1, 4, 3, 1.5),
        "one feature": two_sets(3, 4, 1, 2),
        "rows in common": shared_rows,
    },
    hints=[
        "Build all the gaps first: one for each query, each example and each feature. Then "
        "reduce over the features.",
        r"The array $G_{mnj} = A_{mj} - B_{nj}$ is $M \times N \times D$. Sum "
        r"$\lvert G\rvert^p$ over $j$ and take the root; for $p = \infty$ take the maximum.",
        "`A[:, None, :] - B[None, :, :]` broadcasts to `(M, N, D)`. `np.linalg.norm` takes an "
        "`ord` and an `axis`.",
    ],
    explanation=r"""
        Each `None` adds an axis of length 1, which broadcasting stretches to match the other
        array. The price is $MND$ numbers in memory, so the larger experiments below pass one query
        at a time. For $p = 2$, libraries expand $\lVert a\rVert^2 - 2a^\top b + \lVert b\rVert^2$
        and use one matrix product. That is much faster, but rounding can make it slightly
        negative for equal rows, so they clip it at 0 before the root.
    """,
)


@pairwise_distances.mistake("""You leave out the root. The neighbours would be the same, but
    weights of 1 / distance would not: raise the sum to the power 1 / p.""")
def without_the_root(A, B, p):
    return lab.reference.pairwise_distances(A, B, p) ** (p if p < np.inf else 1)


@pairwise_distances.mistake("""Negative gaps cancel positive ones when p is odd. Take absolute
    values before the power.""")
def signed_gaps(A, B, p):
    if p == np.inf:
        return lab.reference.pairwise_distances(A, B, p)
    return np.sum((A[:, None] - B) ** p, axis=2) ** (1 / p)


@pairwise_distances.mistake("""With `p = np.inf` the formula ends in a power of 0, which is
    always 1. Treat that case apart: it is the largest absolute gap.""")
def infinite_power(A, B, p):
    return np.sum(np.abs(A[:, None] - B) ** p, axis=2) ** (1 / p)


@pairwise_distances.mistake("You return the Euclidean distance whatever `p` is.")
def always_euclidean(A, B, p):
    return lab.reference.pairwise_distances(A, B, 2)


@pairwise_distances.also_right
def feature_by_feature(A, B, p):
    gaps = [np.abs(np.subtract.outer(a, b)) for a, b in zip(A.T, B.T)]
    return np.maximum.reduce(gaps) if np.isinf(p) else sum(gap**p for gap in gaps) ** (1 / p)


# ---------------------------------------------------------------------------------------------


def apart(rng, M, N):
    """Distances with no near ties in a row, on both sides of 1."""
    ranks = rng.permuted(np.tile(np.arange(N), (M, 1)), axis=1)
    return 0.4 * (ranks + rng.uniform(0.2, 0.8, (M, N)))


def ranking(M, N, k):
    return lambda rng: {"distances": apart(rng, M, N), "k": k}


nearest = lab.exercise(
    "nearest",
    main={"three of seven": ranking(4, 7, 3), "more queries than examples": ranking(6, 5, 2)},
    edge={
        "k = 1": ranking(3, 4, 1),
        "k = N": ranking(2, 5, 5),
        "equal distances": lambda rng: {"distances": rng.integers(3, size=(3, 6)) * 1.0, "k": 4},
    },
    compare=Property("as_near"),
    hints=[
        "You want the positions of the small distances, not their values.",
        "In each row, find the order that would sort it, and keep the first $k$ of that order.",
        "`np.argsort` takes an `axis`, and `[:, :k]` keeps the first `k` columns.",
    ],
    explanation="""
        Column numbers are more useful than distances, because `y[nearest(distances, k)]` then
        looks up all the neighbours' targets at once, as an `(M, k)` array. Sorting a whole row
        takes N log N steps. For large N, `np.argpartition` finds the k smallest in about N, and
        only those need sorting.
    """,
)


@nearest.mistake("You return the distances themselves. Use `np.argsort` for their positions.")
def values(distances, k):
    return np.sort(distances, axis=1)[:, :k]


@nearest.mistake("These are the furthest examples. `np.argsort` puts the smallest first.")
def furthest(distances, k):
    return np.argsort(distances, axis=1)[:, -k:]


@nearest.mistake("""You skip the nearest example. That is right only when the queries are the
    stored examples themselves, and each must not find itself.""")
def skips_the_first(distances, k):
    return np.argsort(distances, axis=1)[:, 1 : k + 1]


@nearest.also_right
def later_columns_win_ties(distances, k):
    return [np.lexsort([-np.arange(len(row)), row])[:k] for row in distances]


# ---------------------------------------------------------------------------------------------


def election(M, N, labels, k, tied=False):
    def draw(rng):
        y, rows = rng.permutation(np.resize(labels, N)), []
        for _ in range(40 * M):
            row = apart(rng, 1, N)[0]
            votes = np.bincount(y[np.argsort(row)[:k]])
            if (np.sum(votes == votes.max()) > 1) == tied:
                rows.append(row)
            if len(rows) == M:
                return {"distances": np.array(rows), "y": y, "k": k}
        raise Reject

    return draw


knn_classify = lab.exercise(
    "knn_classify",
    main={
        "two classes": election(8, 7, [0, 1], 3),
        "three classes": election(9, 11, [0, 1, 2], 5),
    },
    edge={
        "tied votes": election(7, 9, [0, 1, 2], 4, tied=True),
        "k = 1": election(5, 6, [0, 1, 2], 1),
        "absent labels": election(5, 8, [1, 4, 6], 3),
        "one query": election(1, 6, [0, 1], 3),
    },
    equivalent={
        "votes = np.mean(ballots[:, :, None] == labels, axis=1)": "shares rank as counts do",
    },
    hints=[
        "Look up the labels of each query's neighbours, and count how often each occurs.",
        r"With $v_c$ the number of neighbours labelled $c$, return $\arg\max_c v_c$.",
        "`y[nearest(distances, k)]` is `(M, k)`. `np.bincount` counts the labels in one row, and "
        "`argmax` returns the first of equal maxima.",
    ],
    explanation="""
        Comparing the `(M, k, 1)` ballots with the sorted labels gives a one-hot row for each
        ballot, and the sum over the k neighbours is the tally. `argmax` takes the first maximum,
        which is the smallest label. An odd k rules out ties between two classes, but not among
        three. Dividing the tally by k estimates the probability of each class.
    """,
)


def ballots(distances, y, k):
    return y[lab.reference.nearest(distances, k)]


@knn_classify.mistake("""You round the mean of the labels, which works only for 0 and 1. Votes
    for 0 and 2 are not votes for 1: count each label.""")
def rounded_mean(distances, y, k):
    return np.round(ballots(distances, y, k).mean(axis=1)).astype(int)


@knn_classify.mistake("""A tie goes to the label with the nearest neighbour, which is right under
    another convention. Here it goes to the smallest label.""")
def nearest_breaks_ties(distances, y, k):
    return [Counter(row).most_common(1)[0][0] for row in ballots(distances, y, k)]


@knn_classify.mistake("""You return the winner's position among the labels in the vote. Use that
    position to look up the label itself.""")
def position_of_the_winner(distances, y, k):
    return [np.unique(row, return_counts=True)[1].argmax() for row in ballots(distances, y, k)]


@knn_classify.also_right
def counted_in_lists(distances, y, k):
    return [max(sorted(row), key=row.count) for row in ballots(distances, y, k).tolist()]


# ---------------------------------------------------------------------------------------------


def pricing(M, N, k):
    return lambda rng: {"distances": apart(rng, M, N), "y": rng.normal(5, 3, N), "k": k}


def whole_targets(rng):
    return pricing(4, 6, 3)(rng) | {"y": rng.permutation(40)[:6]}


PRICING = {"three of seven": pricing(4, 7, 3), "more queries than examples": pricing(6, 5, 4)}
ENDS = {"k = 1": pricing(3, 4, 1), "k = N": pricing(2, 5, 5), "whole numbers": whole_targets}

knn_mean = lab.exercise(
    "knn_mean",
    main=PRICING,
    edge=ENDS,
    hints=[
        "It is the vote again, with an average in place of the count.",
        r"For each query, $\frac1k \sum_i y_i$ over its $k$ neighbours.",
        "Indexing `y` with an `(M, k)` array gives `(M, k)`. Take the mean along `axis=1`.",
    ],
    explanation=r"""
        The mean is the constant with the least squared error on the neighbours, so this is least
        squares, fitted afresh around each query. Independent noise of variance $\sigma^2$ in the
        targets shrinks to $\sigma^2/k$. A mean never leaves the range of the stored targets, so
        k-NN cannot follow a trend beyond its data.
    """,
)


@knn_mean.mistake("""You average over all the queries too, and return one number. Pass `axis=1`
    for one mean a query.""")
def one_mean(distances, y, k):
    return ballots(distances, y, k).mean()


@knn_mean.mistake("You average the neighbours' column numbers. Look up their targets in `y` first.")
def mean_position(distances, y, k):
    return lab.reference.nearest(distances, k).mean(axis=1)


@knn_mean.also_right
def within_the_radius(distances, y, k):
    return (distances <= np.sort(distances, axis=1)[:, [k - 1]]) @ y / k


# ---------------------------------------------------------------------------------------------


def same_place(n_zeros):
    def draw(rng):
        case = pricing(3, 6, 4)(rng)
        case["distances"][1, rng.permutation(6)[:n_zeros]] = 0
        return case

    return draw


knn_weighted = lab.exercise(
    "knn_weighted",
    main=PRICING,
    edge=ENDS | {"a distance of 0": same_place(1), "two distances of 0": same_place(2)},
    equivalent={
        "weights = np.where(exact.any(axis=1, keepdims=True), exact, 2 / near)": (
            "a common factor cancels in a weighted mean"
        ),
    },
    hints=[
        "You need two `(M, k)` arrays, the neighbours' targets and their distances. Get the "
        "ordinary case right first, and then deal with the zeros, query by query.",
        "The weights are $1/d_i$. In a row that has a zero, they are 1 at the zeros and 0 "
        "elsewhere. Either way, divide the weighted sum by the sum of the weights.",
        "`np.take_along_axis(distances, chosen, axis=1)` picks the distances, "
        "`(near == 0).any(axis=1)` finds the rows, and `np.average` takes `weights`.",
    ],
    explanation="""
        Both cases are weighted means, so only the weights need a branch. `np.where` evaluates both
        of its arguments, which is why the division by zero still happens, and is silenced. This
        rule gives back each stored target exactly, unless two examples share a place, so its
        training error is as useless as that of 1-NN for every k.
    """,
)


def neighbours(distances, y, k):
    return np.sort(distances, axis=1)[:, :k], ballots(distances, y, k)


@knn_weighted.mistake("""A distance of 0 gives an infinite weight, and infinity over infinity is
    NaN. For such a query, average the targets at distance 0.""")
def infinite_weight(distances, y, k):
    near, targets = neighbours(distances, y, k)
    return np.sum(targets / near, axis=1) / np.sum(1 / near, axis=1)


@knn_weighted.mistake("""You divide by k. A weighted mean divides by the sum of the weights, or
    the answer would change with the unit of distance.""")
def divided_by_k(distances, y, k):
    near, targets = neighbours(distances, y, k)
    return np.mean(targets / near, axis=1)


@knn_weighted.mistake("""You weight by the distance, so the furthest neighbour counts most. Weight
    by 1 / distance.""")
def further_counts_more(distances, y, k):
    near, targets = neighbours(distances, y, k)
    return np.average(targets, axis=1, weights=near)


@knn_weighted.mistake("""Your weights are 1 / distance², which is right under another convention.
    Ours are 1 / distance.""")
def inverse_square(distances, y, k):
    return lab.reference.knn_weighted(distances**2, y, k)


@knn_weighted.mistake("""You add a small number to the distances, so the other neighbours keep a
    little weight beside one at distance 0. Give them none.""")
def padded_distance(distances, y, k):
    return lab.reference.knn_weighted(distances + 1e-6, y, k)


@knn_weighted.also_right
def query_by_query(distances, y, k):
    return [
        targets[near == 0].mean() if near[0] == 0 else sum(targets / near) / sum(1 / near)
        for near, targets in zip(*neighbours(distances, y, k))
    ]


# ---------------------------------------------------------------------------------------------


def cube(low, high):
    return lambda rng: {"share": rng.uniform(0.01, 0.3), "D": int(rng.integers(low, high + 1))}


neighbourhood_side = lab.exercise(
    "neighbourhood_side",
    main={"a few dimensions": cube(3, 6), "many dimensions": cube(20, 200)},
    edge={"a line": cube(1, 1), "no volume": lambda rng: cube(2, 9)(rng) | {"share": 0.0}},
    hints=[
        "What is the volume of a cube of side $s$ in $D$ dimensions?",
        r"Solve $s^D = \text{share}$ for $s$.",
        "A root is a power: use `**`, with the exponent in brackets.",
    ],
    explanation=r"""
        For k-NN the share is $k/N$, so the side is $(k/N)^{1/D}$. To halve it you need $2^D$ times
        the data. Read backwards, the same formula says that a cube of side 0.95 holds under 1% of
        the volume in 100 dimensions: nearly every point is close to a wall.
    """,
)


@neighbourhood_side.mistake("""This is the volume of a cube whose side is `share`. You are given
    the volume, so take the D-th root.""")
def volume(share, D):
    return share**D


@neighbourhood_side.mistake("""You return `share / D`. Python reads `share ** 1 / D` as
    `(share ** 1) / D`: put the exponent in brackets.""")
def without_brackets(share, D):
    return share**1 / D


@neighbourhood_side.also_right
def by_bisection(share, D):
    low, high = 0.0, 1.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if middle**D < share else (low, middle)
    return low


# ---------------------------------------------------------------------------------------------


def coins(M):
    return lambda rng: {"eta": rng.permutation((np.arange(M) + rng.uniform(0.1, 0.9, M)) / M)}


limiting_risks = lab.exercise(
    "limiting_risks",
    main={"four points": coins(4), "seven points": coins(7)},
    edge={
        "one point": coins(1),
        "certain labels": lambda rng: {"eta": rng.permutation([0.0, 1.0, 1.0, 0.0, 1.0])},
    },
    hints=[
        "The two labels can differ in two ways: 1 at the query and 0 at the neighbour, or the "
        "other way round.",
        r"Average $\min(\eta, 1 - \eta)$ for the first result, and "
        r"$\eta(1 - \eta) + (1 - \eta)\eta$ for the second.",
        "`np.minimum` compares two arrays entry by entry, whereas `np.min` reduces one. Take "
        "`np.mean` last.",
    ],
    explanation=r"""
        At $\eta = 0.9$ the Bayes classifier always says 1 and errs 10% of the time. 1-NN says 1
        only nine times in ten, and errs 18% of the time: it suffers the noise in the stored label
        as well as in the query's. A vote averages the stored noise away, so k-NN does reach the
        Bayes risk if $k \to \infty$ while $k/N \to 0$.
    """,
)


@limiting_risks.mistake("""You count only one of the two ways to differ. The query may be 1 and
    the neighbour 0, or the reverse.""")
def one_way(eta):
    return np.mean(np.minimum(eta, 1 - eta)), np.mean(eta * (1 - eta))


@limiting_risks.mistake("""You average η first. The classifiers answer each point separately, so
    find the risks point by point and average those.""")
def averaged_first(eta):
    return lab.reference.limiting_risks(eta.mean(keepdims=True))


@limiting_risks.mistake("""Your second result is 2R(1 − R) for the mean Bayes risk R. That is an
    upper bound. The risk itself needs the product at each point, before the mean.""")
def the_bound(eta):
    bayes = np.mean(np.minimum(eta, 1 - eta))
    return bayes, 2 * bayes * (1 - bayes)


@limiting_risks.also_right
def one_minus_agreement(eta):
    return 0.5 - np.abs(eta - 0.5).mean(), 1 - np.mean(eta**2 + (1 - eta) ** 2)
