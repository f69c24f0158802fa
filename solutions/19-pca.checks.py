"""Checks for principal component analysis."""

import numpy as np

from autograde.checking import Checks, Close, Reject, UpToSign

lab = Checks()


def cloud(rng, N, D):
    return rng.normal(size=(N, D)) @ rng.normal(size=(D, D)) + rng.uniform(2, 9, D)


def samples(N, D):
    return lambda rng: {"X": cloud(rng, N, D)}


def whole_numbers(rng):
    return {"X": rng.permutation(30)[:15].reshape(5, 3)}


covariance = lab.exercise(
    "covariance",
    main={"three features": samples(7, 3), "more features than samples": samples(4, 6)},
    edge={"one feature": samples(5, 1), "whole numbers": whole_numbers},
    hints=[
        "Entry (i, j) is the mean product of features i and j, once each has lost its own mean.",
        r"With the centred samples as the rows of $C$, the sum of outer products is $C^\top C$.",
        "`X.mean(axis=0)` has one mean for each column. Divide the product by `len(X)`.",
    ],
    explanation="""
        One matrix product adds up all N outer products. Centre first: the shortcut
        XᵀX / N − mmᵀ is equal on paper, but subtracts two large numbers when the mean is far
        from zero. `np.cov` differs twice by default: it takes rows for features and divides by
        N − 1.
    """,
)


@covariance.mistake("""You divide by N − 1, as `np.cov` does, which is right under another
    convention. This book divides by N.""")
def sample_covariance(X):
    return lab.reference.covariance(X) * len(X) / (len(X) - 1)


@covariance.mistake("You do not centre. Subtract each column's mean before you multiply.")
def second_moment(X):
    return X.T @ X / len(X)


@covariance.mistake("""You subtract one mean for the whole matrix. Each feature has its own: pass
    `axis=0`.""")
def one_mean(X):
    return (X - X.mean()).T @ (X - X.mean()) / len(X)


@covariance.also_right
def outer_products(X):
    mean = sum(X) / len(X)
    return sum(np.outer(row, row) for row in X) / len(X) - np.outer(mean, mean)


# ---------------------------------------------------------------------------------------------


def well_separated(A, k):
    """Singular vectors are only defined, and only stable, where the singular values differ."""
    s = np.append(np.linalg.svd(A, compute_uv=False), 0)
    if np.min(s[:k] - s[1 : k + 1]) < 0.03 * s[0]:
        raise Reject


def reduction(N, D, k):
    def draw(rng):
        X = cloud(rng, N, D)
        well_separated(X - X.mean(axis=0), k)
        return {"X": X, "k": k}

    return draw


def by_svd(X, k):
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0))
    return -Vt[:k], s[:k] ** 2 / len(X)


def uncentred(X, k):
    _, s, Vt = np.linalg.svd(X)
    return Vt[:k], s[:k] ** 2 / len(X)


def unbiased(X, k):
    components, variances = by_svd(X, k)
    return components, variances * len(X) / (len(X) - 1)


def summed(X, k):
    components, variances = by_svd(X, k)
    return components, variances * len(X)


COMPONENTS_AND_VARIANCES = (UpToSign(), Close())
UNCENTRED = """You do not centre, so the first component mostly points at the mean. Subtract each
    column's mean first."""
UNBIASED = """Your variances divide by N − 1, as scikit-learn's do, which is right under another
    convention. This book divides by N."""
SUMMED = "Your directions are right, but your variances are sums of squares. Divide them by N."

pca = lab.exercise(
    "pca",
    main={"two of four": reduction(9, 4, 2), "three of five": reduction(8, 5, 3)},
    edge={
        "one component": reduction(6, 3, 1),
        "every component": reduction(7, 3, 3),
        "more features than samples": reduction(4, 6, 2),
    },
    compare=COMPONENTS_AND_VARIANCES,
    hints=[
        "The components are eigenvectors of your covariance matrix. The rest is putting them in "
        "the right order and the right way round.",
        r"Solve $Sv = \mu v$, and keep the $k$ largest $\mu$ with their vectors.",
        "`np.linalg.eigh` returns the eigenvalues in increasing order, and the eigenvectors as "
        "columns. `.T` makes them rows, and `[::-1]` reverses an order.",
    ],
    explanation="""
        `eigh` is for symmetric matrices: its results are real, sorted and orthonormal. The
        general `eig` promises none of that. The SVD of the centred data gives the same answer,
        with variances s² / N, and keeps tiny variances more accurately because it never squares
        the data.
    """,
)
pca.mistake(UNCENTRED)(uncentred)
pca.mistake(UNBIASED)(unbiased)
pca.mistake(SUMMED)(summed)


@pca.mistake("""You keep the directions of least variance. `eigh` sorts its eigenvalues in
    increasing order, so the ones you want come last.""")
def smallest_first(X, k):
    variances, vectors = np.linalg.eigh(lab.reference.covariance(X))
    return vectors.T[:k], variances[:k]


@pca.mistake("""You take rows of the matrix that `eigh` returns. Its eigenvectors are the columns:
    transpose it first.""")
def rows_for_columns(X, k):
    variances, vectors = np.linalg.eigh(lab.reference.covariance(X))
    return vectors[:, ::-1][:k], variances[::-1][:k]


@pca.mistake("""You reverse and keep rows of the matrix that `eigh` returns. Its eigenvectors are
    the columns: transpose it first.""")
def last_rows_for_columns(X, k):
    variances, vectors = np.linalg.eigh(lab.reference.covariance(X))
    return vectors[::-1][:k], variances[::-1][:k]


@pca.mistake("You return singular values. The variance along a component is s² / N.")
def singular_values(X, k):
    components, sums = summed(X, k)
    return components, np.sqrt(sums)


pca.also_right(by_svd)


# ---------------------------------------------------------------------------------------------


def model(rng, D, k):
    return {"mean": rng.uniform(2, 9, D), "components": np.linalg.qr(rng.normal(size=(D, k))).Q.T}


def to_project(N, D, k):
    return lambda rng: {"X": cloud(rng, N, D)} | model(rng, D, k)


project = lab.exercise(
    "project",
    main={"two of four": to_project(6, 4, 2), "three of seven": to_project(5, 7, 3)},
    edge={"one sample": to_project(1, 4, 2), "one component": to_project(5, 3, 1)},
    hints=[
        "A score is the dot product of a centred sample with a component. You need all N × k.",
        r"With the components as the rows of $V$, $Z = (X - m)\,V^\top$.",
        "`X - mean` broadcasts over the rows, and `components.T` is `(D, k)`.",
    ],
    explanation="""
        Because the components are orthonormal, plain dot products give the least-squares
        coordinates, and no system has to be solved. Using the given mean makes a sample's scores
        independent of whichever other samples are projected with it.
    """,
)


@project.mistake("You do not subtract `mean`, so every score is shifted.")
def from_the_origin(X, mean, components):
    return X @ components.T


@project.mistake("""You centre with the mean of this `X`, so a single new sample would always
    score 0. Use `mean`, which comes from the training data.""")
def own_mean(X, mean, components):
    return (X - X.mean(axis=0)) @ components.T


@project.also_right
def by_least_squares(X, mean, components):
    return [np.linalg.lstsq(components.T, row - mean)[0] for row in X]


# ---------------------------------------------------------------------------------------------

pca_gram = lab.exercise(
    "pca_gram",
    main={"five samples": reduction(5, 9, 2), "six samples": reduction(6, 14, 3)},
    edge={"all N − 1 components": reduction(4, 10, 3), "two samples": reduction(2, 7, 1)},
    compare=COMPONENTS_AND_VARIANCES,
    hints=[
        "An eigenvector of $G$ has one entry for each sample. It says how to mix the centred "
        "samples into a component.",
        r"Take the $k$ leading eigenvectors $u$ of $CC^\top / N$. Then "
        r"$v = C^\top u / \lVert C^\top u \rVert$, and the eigenvalue is the variance.",
        "With the $u$ as rows, one product with `C` gives all the directions. "
        "`np.linalg.norm(..., axis=1, keepdims=True)` gives their lengths.",
    ],
    explanation="""
        Building G costs N²D operations and decomposing it N³, against ND² and D³ for S. Cut to
        k before you normalise: centring leaves G with a zero eigenvalue, whose direction has
        length 0. G holds only dot products between samples, and putting a kernel in their
        place gives kernel PCA.
    """,
)
pca_gram.mistake(UNCENTRED)(uncentred)
pca_gram.mistake(UNBIASED)(unbiased)
pca_gram.mistake(SUMMED)(summed)


@pca_gram.mistake("""Your components point the right way but are not unit vectors: Cᵀu has length
    √(Nμ). Divide each by its length.""")
def not_normalised(X, k):
    components, variances = by_svd(X, k)
    return components * np.sqrt(len(X) * variances)[:, None], variances


@pca_gram.mistake("""You divide the Gram matrix by D, or your variances by D. They are means over
    the N samples on either route.""")
def divided_by_features(X, k):
    components, sums = summed(X, k)
    return components, sums / X.shape[1]


@pca_gram.also_right
def known_lengths(X, k):
    centred = X - X.mean(axis=0)
    U, sums, _ = np.linalg.svd(centred @ centred.T)
    return [centred.T @ U[:, j] / np.sqrt(sums[j]) for j in range(k)], sums[:k] / len(X)


# ---------------------------------------------------------------------------------------------


def to_rebuild(N, D, k):
    return lambda rng: {"Z": rng.normal(size=(N, k))} | model(rng, D, k)


reconstruct = lab.exercise(
    "reconstruct",
    main={"two of four": to_rebuild(6, 4, 2), "three of seven": to_rebuild(5, 7, 3)},
    edge={"one sample": to_rebuild(1, 4, 2), "one component": to_rebuild(5, 3, 1)},
    hints=[
        "Undo the steps of `project` in reverse order.",
        r"With the components as the rows of $V$, $\hat X = ZV + m$.",
        "`Z` is `(N, k)` and `components` is `(k, D)`, so `@` needs no transpose here.",
    ],
    explanation="""
        Each row of the product mixes the components in the amounts that its scores give.
        Projecting the result gives Z back exactly, since VVᵀ = I. The other order, VᵀV, is not
        the identity unless k = D: whatever was at right angles to the components is gone.
    """,
)


@reconstruct.mistake("You rebuild the centred samples. Add `mean` back.")
def still_centred(Z, mean, components):
    return Z @ components


@reconstruct.mistake("You subtract `mean` a second time. On the way back it is added.")
def centred_twice(Z, mean, components):
    return Z @ components - mean


@reconstruct.also_right
def layer_by_layer(Z, mean, components):
    return sum((np.outer(z, v) for z, v in zip(Z.T, components)), start=mean)


# ---------------------------------------------------------------------------------------------


def spectrum(D, low, high):
    def draw(rng):
        variances = rng.uniform(5, 30) * np.cumprod(rng.uniform(0.65, 0.9, D))
        return {"variances": variances, "share": rng.uniform(low, high)}

    return draw


components_needed = lab.exercise(
    "components_needed",
    main={
        "most of the variance": spectrum(16, 0.85, 0.97),
        "about two thirds": spectrum(11, 0.6, 0.75),
        "about half": spectrum(25, 0.45, 0.6),
    },
    edge={"the first is enough": spectrum(4, 0.1, 0.2), "all are needed": spectrum(3, 0.95, 0.99)},
    hints=[
        "Add the variances one at a time, and stop as soon as you have enough.",
        r"Find the smallest $k$ with $\sum_{j \le k} \mu_j \ge \text{share} \cdot \sum_j \mu_j$.",
        "`np.cumsum` gives the running totals. Position 0 in that array stands for one component.",
    ],
    explanation="""
        The running share never falls, so we count the values of k that are short of the target,
        and take one more. The total must cover all the variances: if you pass only the leading
        few, they will always seem to hold 100%.
    """,
)


@components_needed.mistake("""You are one short: that is the position of the last component
    needed, counted from 0. Return how many there are.""")
def position(variances, share):
    return lab.reference.components_needed(variances, share) - 1


@components_needed.mistake("""You square the variances. Singular values need squaring, but these
    are squares already.""")
def squared(variances, share):
    return lab.reference.components_needed(variances**2, share)


@components_needed.also_right
def drop_from_the_end(variances, share):
    k = len(variances)
    while sum(variances[: k - 1]) >= share * sum(variances):
        k -= 1
    return k


# ---------------------------------------------------------------------------------------------


def matrix(N, D, k):
    def draw(rng):
        A = rng.normal(0.5, 1, (N, D))
        well_separated(A, k)
        return {"A": A, "k": k}

    return draw


low_rank = lab.exercise(
    "low_rank",
    main={"tall matrix": matrix(7, 4, 2), "wide matrix": matrix(5, 8, 3)},
    edge={"rank one": matrix(4, 3, 1), "full rank": matrix(3, 5, 3)},
    equivalent={
        "U, s, Vt = np.linalg.svd(A, full_matrices=True)": "the extra vectors are sliced away"
    },
    hints=[
        "The SVD writes A as a sum of rank-one layers, heaviest first. Keep the first k.",
        r"$A_k = U_k \operatorname{diag}(s_1, \dots, s_k)\, V_k^\top$, where $U_k$ and $V_k$ have "
        "the first $k$ singular vectors as their columns.",
        "`U, s, Vt = np.linalg.svd(A, full_matrices=False)`. The $u_j$ are the columns of `U`, "
        "and the $v_j$ are the rows of `Vt`.",
    ],
    explanation="""
        Multiplying `U[:, :k]` by `s[:k]` scales its columns without a diagonal matrix. For
        centred data, that product is the scores and `Vt[:k]` the components.
        `full_matrices=False` spares NumPy from completing `Vt` to a D × D matrix that we would
        throw away.
    """,
)


@low_rank.mistake("""You leave out the singular values. U and V hold only directions; s says how
    much of each layer there is.""")
def unweighted(A, k):
    U, _, Vt = np.linalg.svd(A)
    return U[:, :k] @ Vt[:k]


@low_rank.mistake("""You centre A and add the mean back, as PCA does. That can have rank k + 1.
    Decompose A as it is.""")
def around_the_mean(A, k):
    return A.mean(axis=0) + lab.reference.low_rank(A - A.mean(axis=0), k)


@low_rank.also_right
def projected_rows(A, k):
    leading = np.linalg.eigh(A.T @ A)[1][:, -k:]
    return A @ leading @ leading.T


# ---------------------------------------------------------------------------------------------


def two_classes(N0, N1, D):
    def draw(rng):
        X = np.vstack([cloud(rng, N0, D), cloud(rng, N1, D)])
        y, order = np.repeat([0, 1], [N0, N1]), rng.permutation(N0 + N1)
        return {"X": X[order], "y": y[order]}

    return draw


def unit(w):
    return w / np.linalg.norm(w)


def gap(X, y):
    return X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)


fisher_direction = lab.exercise(
    "fisher_direction",
    main={"two features": two_classes(8, 5, 2), "four features": two_classes(6, 11, 4)},
    edge={"a class of one": two_classes(7, 1, 3)},
    compare=UpToSign(),
    equivalent={
        f"w = np.linalg.solve(covariance({rows}), means[1] - means[0])": "it adds a multiple of "
        "ddᵀ to the matrix, where d is the gap between the means, and that only rescales w"
        for rows in ("X", "X + means[y]")
    },
    hints=[
        "Move each class so that its mean is at the origin. The covariance of the result is $S_W$.",
        r"Solve $S_W w = m_1 - m_0$, then divide $w$ by its length.",
        "`X[y == 0]` picks one class. With the two means stacked in an array, `means[y]` gives "
        "each sample its own. Finish with `np.linalg.solve`.",
    ],
    explanation="""
        The line between the means ignores the shape of the classes. Solving with the
        within-class covariance turns it away from the directions in which they are widely
        spread. The covariance of all the data gives the same direction, because it differs only
        by a multiple of ddᵀ. With more features than samples both are singular, and the usual
        remedy is to run PCA first.
    """,
)


@fisher_direction.mistake("""You return the line between the class means, which ignores the spread
    within the classes. Solve with the within-class covariance.""")
def between_the_means(X, y):
    return unit(gap(X, y))


@fisher_direction.mistake("""You add the two classes' covariances with equal weights, which is
    right under another convention. Here every sample counts once, so the larger class counts for
    more.""")
def equal_weights(X, y):
    within = sum(lab.reference.covariance(X[y == label]) for label in (0, 1))
    return unit(np.linalg.solve(within, gap(X, y)))


@fisher_direction.mistake("Your direction is right. Divide it by its length.")
def any_length(X, y):
    within = sum(np.mean(y == c) * lab.reference.covariance(X[y == c]) for c in (0, 1))
    return np.linalg.solve(within, gap(X, y))


@fisher_direction.also_right
def regression_on_the_labels(X, y):
    return -unit(np.linalg.lstsq(X - X.mean(axis=0), y)[0])
