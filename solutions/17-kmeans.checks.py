"""Checks for k-means."""

from collections import Counter
from itertools import combinations, permutations

import numpy as np

from autograde.checking import Checks, Property, Reject

lab = Checks()


def unlabelled(N, D, K):
    return lambda rng: {"X": rng.normal(size=(N, D)), "centers": rng.normal(size=(K, D))}


def labelled(N, D, K, used=None):
    def draw(rng):
        labels = rng.permutation(np.resize(used or range(K), N))
        return unlabelled(N, D, K)(rng) | {"labels": labels}

    return draw


LABELLED = {"three clusters": labelled(8, 2, 3), "four dimensions": labelled(7, 4, 2)}

# ---------------------------------------------------------------------------------------------

kmeans_objective = lab.exercise(
    "kmeans_objective",
    main=LABELLED,
    edge={"an empty cluster": labelled(5, 2, 3, used=[0, 2]), "one sample": labelled(1, 3, 2)},
    hints=[
        "Build an array shaped like `X` whose row n is the centre that stands in for sample n.",
        r"Add $(x_{nd} - \mu_{z_n d})^2$ over all $n$ and $d$, and divide by $N$ alone.",
        "`centers[labels]` picks one row of `centers` for each label, and has shape `(N, D)`.",
    ],
    explanation="""
        `centers[labels]` is the data as the clustering remembers it, so J is the error of a
        reconstruction. The same expression will repaint the photograph. Squared distances are
        sums over coordinates, so no square root is ever taken.
    """,
)


@kmeans_objective.mistake("""You return the sum of the squared distances, which is right under
    another convention (scikit-learn's inertia). Ours is a mean: divide by N.""")
def inertia(X, centers, labels):
    return np.sum((X - centers[labels]) ** 2)


@kmeans_objective.mistake("""You average over the coordinates too. A squared distance is a sum
    over the D coordinates; only the samples are averaged.""")
def mean_of_entries(X, centers, labels):
    return np.mean((X - centers[labels]) ** 2)


@kmeans_objective.mistake("You average the distances. J averages their squares.")
def unsquared(X, centers, labels):
    return np.linalg.norm(X - centers[labels], axis=1).mean()


@kmeans_objective.mistake("""You measure to the nearest centre. Use the centre that `labels`
    names, which need not be the nearest.""")
def ignores_labels(X, centers, labels):
    return np.sum((X[:, None] - centers) ** 2, axis=2).min(axis=1).mean()


@kmeans_objective.also_right
def cluster_by_cluster(X, centers, labels):
    return sum(np.linalg.norm(X[labels == k] - c) ** 2 for k, c in enumerate(centers)) / len(X)


# ---------------------------------------------------------------------------------------------

assign_clusters = lab.exercise(
    "assign_clusters",
    equivalent={
        "squared = np.mean((X[:, None] - centers) ** 2, axis=2)": ("Dividing by D keeps the order.")
    },
    main={"in the plane": unlabelled(14, 2, 4), "five dimensions": unlabelled(12, 5, 3)},
    edge={"one centre": unlabelled(4, 3, 1), "one sample": unlabelled(1, 2, 4)},
    hints=[
        "Make a table with a row for each sample and a column for each centre, and find where "
        "each row is smallest.",
        r"$z_n = \arg\min_k \sum_d (x_{nd} - \mu_{kd})^2$. A square root would change nothing.",
        "`X[:, None] - centers` has shape `(N, K, D)`. Square it, sum over the last axis, and "
        "use `argmin` along the axis of the centres.",
    ],
    explanation="""
        Broadcasting `(N, 1, D)` against `(K, D)` gives every difference at once. When that
        array is too large, expand the square: ‖x‖² is the same for every centre, so the nearest
        one minimises ‖μ‖² − 2xᵀμ, which is one matrix product. It also shows that the border
        between two clusters is flat.
    """,
)


@assign_clusters.mistake("""You find the nearest sample to each centre. We want the nearest
    centre to each sample: take `argmin` along the other axis.""")
def nearest_sample(X, centers):
    return np.sum((X[:, None] - centers) ** 2, axis=2).argmin(axis=0)


@assign_clusters.mistake("""You add absolute differences, which is the Manhattan distance. The
    Euclidean distance squares them.""")
def manhattan(X, centers):
    return np.abs(X[:, None] - centers).sum(axis=2).argmin(axis=1)


@assign_clusters.mistake("""You add the differences and then square, so coordinates can cancel.
    Square first.""")
def squares_last(X, centers):
    return (np.sum(X[:, None] - centers, axis=2) ** 2).argmin(axis=1)


@assign_clusters.also_right
def expanded_square(X, centers):
    return np.argmax(2 * X @ centers.T - np.sum(centers**2, axis=1), axis=1)


# ---------------------------------------------------------------------------------------------


def whole_numbers(rng):
    X, centers = rng.integers(20, size=(7, 3)), rng.integers(20, size=(2, 3))
    return labelled(7, 3, 2)(rng) | {"X": X, "centers": centers}


update_centers = lab.exercise(
    "update_centers",
    main=LABELLED,
    edge={"empty clusters": labelled(5, 3, 4, used=[0, 2]), "whole numbers": whole_numbers},
    hints=[
        "Start from a copy of the old centres, and overwrite only those that have samples.",
        r"$\mu_k$ is the mean of the rows with $z_n = k$: one mean for each of the D columns.",
        "`X[labels == k].mean(axis=0)` is one centre. `centers.astype(float)` makes a copy that "
        "can hold fractions, and `np.unique(labels)` lists the clusters in use.",
    ],
    explanation="""
        The loop runs over K clusters, not N samples, so it costs little. Visiting only the
        labels that occur leaves an empty cluster where it was, and it may win samples back
        later. `centers.copy()` would keep an integer type and silently cut off the fractions.
    """,
)


@update_centers.mistake("""The mean of an empty cluster is NaN, and a NaN centre ruins the next
    assignment. Keep its old centre.""")
def mean_of_nothing(X, centers, labels):
    members = labels == np.arange(len(centers))[:, None]
    return members @ X / members.sum(axis=1, keepdims=True)


@update_centers.mistake("An empty cluster jumps to the origin. It should keep its old centre.")
def from_zeros(X, centers, labels):
    return lab.reference.update_centers(X, np.zeros(centers.shape), labels)


@update_centers.mistake("""A copy of an integer array holds integers, so your means lose their
    fractions. Copy with `centers.astype(float)`.""")
def truncated(X, centers, labels):
    return lab.reference.update_centers(X, centers, labels).astype(centers.dtype)


@update_centers.mistake("""All coordinates of a centre come out equal: you average the whole
    block of samples. Pass `axis=0`.""")
def no_axis(X, centers, labels):
    moved = centers.astype(float)
    for k in np.unique(labels):
        moved[k] = X[labels == k].mean()
    return moved


@update_centers.also_right
def one_hot(X, centers, labels):
    members = np.eye(len(centers))[labels]
    sizes = members.sum(axis=0)[:, None]
    return np.where(sizes > 0, members.T @ X / np.maximum(sizes, 1), centers)


# ---------------------------------------------------------------------------------------------


def run(N, D, K, max_iter, moving_after):
    def draw(rng):
        X, centers0 = unlabelled(N, D, K)(rng).values()
        now, before = (lab.reference.kmeans(X, centers0, moving_after - i)[1] for i in (0, 1))
        if np.array_equal(now, before) or len(set(now)) < K:
            raise Reject
        return {"X": X, "centers0": centers0, "max_iter": max_iter}

    return draw


def stranded_centre(rng):
    case = run(10, 2, 3, 20, moving_after=1)(rng)
    return case | {"centers0": np.insert(case["centers0"], 1, rng.uniform(30, 40, 2), axis=0)}


kmeans = lab.exercise(
    "kmeans",
    main={
        "to convergence": run(18, 2, 3, 30, moving_after=3),
        "stopped after two rounds": run(16, 3, 4, 2, moving_after=2),
    },
    edge={"no rounds": run(6, 3, 2, 0, moving_after=1), "a centre nobody wants": stranded_centre},
    hints=[
        "An update moves the centres, so the labels from before it may be out of date. What "
        "must the last action be?",
        "Assign once. Then, up to `max_iter` times: update, assign again, and stop if no label "
        "has changed.",
        "Call your `assign_clusters` and `update_centers`. `np.array_equal` compares the labels.",
    ],
    explanation="""
        Assigning before the loop and at the end of each round keeps centres and labels matched
        at every exit. Labels are integers, so the stopping test needs no tolerance: the same
        labels give the same means, and those give the same labels again.
    """,
)


@kmeans.mistake("""Your labels belong to the centres from before the last update. Assign once
    more before you return.""")
def stale_labels(X, centers0, max_iter):
    centers, _ = lab.reference.kmeans(X, centers0, max_iter)
    return centers, lab.reference.kmeans(X, centers0, max(max_iter - 1, 0))[1]


@kmeans.mistake("""Only one round takes effect. Do you assign with the current centres, and does
    your stopping test compare the new labels with the old ones?""")
def one_round(X, centers0, max_iter):
    return lab.reference.kmeans(X, centers0, min(max_iter, 1))


@kmeans.mistake("You do one round too few. The centres may be updated `max_iter` times.")
def one_round_short(X, centers0, max_iter):
    return lab.reference.kmeans(X, centers0, max_iter - 1)


@kmeans.also_right
def until_the_centres_rest(X, centers0, max_iter):
    centers = centers0
    for _ in range(max_iter):
        old = centers
        centers = one_hot(X, old, expanded_square(X, old))
        if np.allclose(centers, old):
            break
    return centers, expanded_square(X, centers)


# ---------------------------------------------------------------------------------------------


def heaps(positions, copies, K, runs):
    """Heaps of equal rows along a line, with the exact chance that each gets a centre."""

    def draw(rng):
        points = rng.normal(0, 3, 2) + np.outer(positions, rng.uniform(1, 2, 2) * [1, -1])
        squared = np.sum((points[:, None] - points) ** 2, axis=2)
        chances = np.zeros(len(points))
        for order in map(list, permutations(range(len(points)), K)):
            odds = [
                copies * (squared[order[:i]].min(axis=0) if i else np.ones(1)) for i in range(K)
            ]
            chances[order] += np.prod([o[n] / o.sum() for o, n in zip(odds, order)])
        settings = {"K": K, "runs": runs, "chances": chances, "rng": rng}
        return {"points": points, "copies": copies} | settings

    return draw


kmeans_plus_plus = lab.exercise(
    "kmeans_plus_plus",
    equivalent={
        "squared = np.mean((X - centers[assign_clusters(X, centers)]) ** 2, axis=1)": (
            "The factor 1/D cancels."
        )
    },
    main={
        "a heap and an outlier": heaps([0, 1, -9], [200, 40, 1], K=2, runs=80),
        "three centres": heaps([0, 2, 5, 9], [4, 3, 2, 3], K=3, runs=12),
    },
    edge={"one centre": heaps([0, 1, 3], [1, 1, 1], K=1, runs=60)},
    driver="many_starts",
    compare=Property("is_fairly_drawn", same_form=False),
    hints=[
        "Grow the centres one at a time. Before each draw, every sample needs its distance to "
        "the nearest of all the centres chosen so far.",
        r"$d_n^2 = \min_k \lVert x_n - \mu_k \rVert^2$. Divide these by their sum.",
        "`rng.integers(len(X))` draws the first row and `rng.choice(len(X), p=...)` the others. "
        "Your `assign_clusters` finds the nearest centres.",
    ],
    explanation="""
        A chosen row has distance 0, so it cannot be drawn again and needs no bookkeeping.
        For large K, keep the squared distances and lower them with `np.minimum` against the
        newest centre only. Arthur and Vassilvitskii proved that this start alone has an
        expected J within a factor of order log K of the best.
    """,
)


def seeded_with(odds):
    def start(X, K, rng):
        rows = [rng.integers(len(X))]
        for _ in range(K - 1):
            p = odds(np.sum((X[:, None] - X[rows]) ** 2, axis=2))
            rows.append(rng.choice(len(X), p=p / p.sum()))
        return X[rows]

    return start


@kmeans_plus_plus.mistake("""You draw in proportion to the distance. Use its square: that is the
    sample's share of J.""")
def by_distance(X, K, rng):
    return seeded_with(lambda squared: np.sqrt(squared.min(axis=1)))(X, K, rng)


@kmeans_plus_plus.mistake("""You measure from the newest centre only, so you can land on an
    earlier one. Use the distance to the nearest of all centres so far.""")
def from_the_newest(X, K, rng):
    return seeded_with(lambda squared: squared[:, -1])(X, K, rng)


@kmeans_plus_plus.mistake("""You always take the farthest sample, which collects outliers. Draw
    one at random, with probability proportional to its squared distance.""")
def farthest(X, K, rng):
    rows = [rng.integers(len(X))]
    for _ in range(K - 1):
        rows.append(np.sum((X[:, None] - X[rows]) ** 2, axis=2).min(axis=1).argmax())
    return X[rows]


@kmeans_plus_plus.also_right
def exponential_race(X, K, rng):
    centers, squared = [rng.permutation(X)[0]], np.inf
    while len(centers) < K:
        squared = np.minimum(squared, np.sum((X - centers[0]) ** 2, axis=1))
        centers.insert(0, X[np.argmax(squared / rng.exponential(size=len(X)))])
    return centers


# ---------------------------------------------------------------------------------------------


def fitted(N, D, K):
    def draw(rng):
        case = labelled(N, D, K)(rng)
        return case | {"centers": lab.reference.update_centers(**case)}

    return draw


davies_bouldin = lab.exercise(
    "davies_bouldin",
    equivalent={
        "return np.mean(np.max((spreads[:, None] + spreads) / gaps, axis=0))": (
            "The table is symmetric."
        )
    },
    main={"three clusters": fitted(10, 2, 3), "four clusters": fitted(13, 3, 4)},
    edge={"a cluster of one": fitted(5, 2, 3), "two clusters": fitted(7, 3, 2)},
    hints=[
        "Find the K spreads first, then a K × K table of ratios. A cluster is not its own rival.",
        r"$R_{kj} = (s_k + s_j) / \lVert \mu_k - \mu_j \rVert$. Take the largest entry of each "
        "row, off the diagonal, and average those.",
        "`np.linalg.norm(..., axis=1)` gives distances, and `s[:, None] + s` all the sums. "
        "`np.fill_diagonal(gaps, np.inf)` turns the diagonal ratios into 0.",
    ],
    explanation="""
        An infinite gap from each cluster to itself removes j = k from the maximum without a
        division by zero. The index is a ratio of lengths, so unlike J it does not fall merely
        because clusters get smaller: cutting a clump in two makes a pair of close rivals.
    """,
)


def index_with(spread, over_rivals):
    def index(X, centers, labels):
        s = [spread(np.linalg.norm(X[labels == k] - c, axis=1)) for k, c in enumerate(centers)]
        total = 0
        for k, center in enumerate(centers):
            rivals = [j for j in range(len(s)) if j != k]
            ratios = [(s[k] + s[j]) / np.linalg.norm(center - centers[j]) for j in rivals]
            total += over_rivals(ratios)
        return total / len(s)

    return index


@davies_bouldin.mistake("""Your spread is the root of the mean squared distance, which is right
    under another convention. Ours is the plain mean of the distances.""")
def root_mean_square(X, centers, labels):
    return index_with(lambda d: np.sqrt(np.mean(d**2)), max)(X, centers, labels)


@davies_bouldin.mistake("You average over the rivals. Each cluster counts only its worst one.")
def all_rivals(X, centers, labels):
    return index_with(np.mean, np.mean)(X, centers, labels)


@davies_bouldin.mistake("Your spreads use squared distances. Here the distances are not squared.")
def squared_spreads(X, centers, labels):
    return index_with(lambda d: np.mean(d**2), max)(X, centers, labels)


@davies_bouldin.also_right
def rival_by_rival(X, centers, labels):
    return index_with(np.mean, max)(X, centers, labels)


# ---------------------------------------------------------------------------------------------


def labellings(N, first, second):
    def draw(rng):
        a, b = rng.choice(first, N), rng.choice(second, N)
        if len(set(a)) < len(first) or len(set(b)) < len(second):
            raise Reject
        return {"a": a, "b": b}

    return draw


def renamed(rng):
    a = labellings(8, range(3), [0])(rng)["a"]
    return {"a": a, "b": (a + 1) % 3}


GROUPINGS = {
    "two groups and three": labellings(13, range(2), range(3)),
    "five groups and four": labellings(15, range(5), range(4)),
}
ODD_GROUPINGS = {
    "the same groups, renamed": renamed,
    "labels with gaps": labellings(11, [-1, 2, 7], [3, 10]),
    "everyone together": labellings(7, range(3), [0]),
}


def pair_counts(a, b):
    together = np.array([(a[i] == a[j], b[i] == b[j]) for i, j in combinations(range(len(a)), 2)])
    return *together.sum(axis=0), together.all(axis=1).sum(), len(together)


def adjusted(A, B, T, M):
    return (T - A * B / M) / ((A + B) / 2 - A * B / M)


adjusted_rand = lab.exercise(
    "adjusted_rand",
    main=GROUPINGS,
    edge=ODD_GROUPINGS,
    hints=[
        "Two samples are together under both labellings when they have the same pair of labels. "
        "So A, B and T are one calculation on three different groupings.",
        r"For group sizes $m_1, m_2, \dots$ the number of pairs is $\sum_i m_i (m_i - 1)/2$.",
        "`np.unique(a, return_counts=True)` gives the sizes. For T, apply it with `axis=0` to "
        "`np.column_stack([a, b])`.",
    ],
    explanation="""
        Counting from the sizes of the groups avoids visiting all N² pairs, and never uses a
        label as an index, so the names can be anything. The index is negative when two
        labellings agree less than shuffled ones would.
    """,
)


@adjusted_rand.mistake("""This is the plain Rand index, the share of pairs on which the two
    agree. It is high even for random labels: subtract what chance would give.""")
def plain_rand(a, b):
    A, B, T, M = pair_counts(a, b)
    return (M - A - B + 2 * T) / M


@adjusted_rand.mistake("""You pair each sample with itself too. A group of m has m(m − 1)/2
    pairs, not m²/2.""")
def with_self_pairs(a, b):
    return adjusted(*(2 * count + len(a) for count in pair_counts(a, b)))


@adjusted_rand.also_right
def pair_by_pair(a, b):
    return adjusted(*pair_counts(a, b))


# ---------------------------------------------------------------------------------------------

nmi = lab.exercise(
    "normalized_mutual_information",
    equivalent={"return shares @ np.log(shares)": ("The sign cancels in the ratio.")},
    main=GROUPINGS,
    edge=ODD_GROUPINGS,
    hints=[
        "You need the sizes of the same three groupings as for the Rand index.",
        r"Divide the sizes by $N$ to get shares $p_i$; the entropy is $-\sum_i p_i \log p_i$.",
        "`np.unique(..., return_counts=True)` lists only groups that occur, so `np.log` never "
        "meets a zero.",
    ],
    explanation="""
        The base of the logarithm cancels in the ratio. For the same grouping under other names
        all three entropies are equal, which gives 1. Dividing matters: one cluster for each
        sample would tell you everything about the species, but it has a large entropy itself.
    """,
)


def information(a, b):
    N, in_a, in_b = len(a), Counter(a), Counter(b)
    cells = Counter(zip(a, b)).items()
    return sum(n / N * np.log(n * N / (in_a[i] * in_b[j])) for (i, j), n in cells)


@nmi.mistake("This is the mutual information itself. Divide by the mean of the two entropies.")
def not_normalized(a, b):
    return information(a, b)


@nmi.mistake("""You divide by the geometric mean of the entropies, which is right under another
    convention. Ours is their arithmetic mean.""")
def geometric(a, b):
    return information(a, b) / np.sqrt(information(a, a) * information(b, b))


@nmi.mistake("You divide by the sum of the entropies, so a perfect match scores ½. Use their mean.")
def over_the_sum(a, b):
    return information(a, b) / (information(a, a) + information(b, b))


@nmi.also_right
def cell_by_cell(a, b):
    return 2 * information(a, b) / (information(a, a) + information(b, b))


# ---------------------------------------------------------------------------------------------


def scattered(N, D, linkage):
    return lambda rng: {"X": rng.normal(size=(N, D)), "linkage": linkage}


agglomerate = lab.exercise(
    "agglomerate",
    main={
        "single linkage": scattered(6, 2, "single"),
        "complete linkage": scattered(6, 3, "complete"),
        "average linkage": scattered(7, 2, "average"),
    },
    edge={"two samples": scattered(2, 3, "average")},
    hints=[
        "Keep a list of clusters, each a list of row numbers. In each round, find the closest "
        "pair, take both out and put their union in.",
        r"The gap between $A$ and $B$ is the minimum, maximum or mean of "
        r"$\lVert x_i - x_j \rVert$ over all $i \in A$ and $j \in B$.",
        "Find the `(N, N)` distances once. `distances[a][:, b]` is the block between two "
        "clusters, and `np.min`, `np.max` or `np.mean` reduces it to the gap.",
    ],
    explanation="""
        The samples are needed only for the table of distances, so the method works for anything
        that has a distance, with or without a mean. Searching all pairs afresh costs about N³
        in all. Libraries reach N² by deriving the gaps of a merged cluster from those of its
        two parts.
    """,
)


def merged_by_updates(distances, linkage, by_size=True):
    gaps = distances + np.diag(np.full(len(distances), np.inf))
    members, merges = [[n] for n in range(len(gaps))], []
    for _ in members[1:]:
        i, j = np.unravel_index(gaps.argmin(), gaps.shape)
        sizes = [len(members[i]), len(members[j])] if by_size else None
        members[i] = members[j] + members[i]
        merges.append((members[i], gaps[i, j]))
        rows = gaps[[i, j]]
        row = {"single": rows.min(0), "complete": rows.max(0)}.get(linkage)
        gaps[i] = gaps[:, i] = np.average(rows, 0, sizes) if row is None else row
        gaps[j] = gaps[:, j] = gaps[i, i] = np.inf
    return merges


def as_sets(merges):
    return [(set(members), gap) for members, gap in merges]


@agglomerate.mistake("You use squared distances. The gaps here are plain Euclidean distances.")
def squared_gaps(X, linkage):
    return as_sets(merged_by_updates(np.sum((X[:, None] - X) ** 2, axis=2), linkage))


@agglomerate.mistake("""For average linkage you give the two parts of a cluster equal weight,
    which is right under another convention (WPGMA). We average over all pairs of members, so
    the larger part counts for more.""")
def parts_count_equally(X, linkage):
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    return as_sets(merged_by_updates(distances, linkage, by_size=False))


@agglomerate.also_right
def updating_the_table(X, linkage):
    return merged_by_updates(np.linalg.norm(X[:, None] - X, axis=2), linkage)
