"""Checks for kernels."""

import itertools
import math

import numpy as np

from autograde.checking import Checks, Probe, Property

lab = Checks()


def two_sets(N, M, D, **settings):
    """Rows for A and B. A setting is a value, or a (low, high) range to draw from."""

    def draw(rng):
        drawn = {k: rng.uniform(*v) if isinstance(v, tuple) else v for k, v in settings.items()}
        return {"A": rng.normal(size=(N, D)), "B": rng.normal(size=(M, D))} | drawn

    return draw


# ---------------------------------------------------------------------------------------------

quadratic_features = lab.exercise(
    "quadratic_features",
    main={"two features": two_sets(5, 3, 2), "four features": two_sets(3, 6, 4)},
    edge={"one feature": two_sets(4, 3, 1), "one sample": two_sets(1, 2, 3)},
    equivalent={
        "return np.column_stack([np.ones(len(X)), np.sqrt(2) * X, products.reshape(len(X), -2)])": (
            "NumPy works out a length that is given as any negative number"
        )
    },
    driver="map_both",
    compare=Property("same_dot_products", same_form=False),
    hints=[
        "Make one column for each term of the expansion. A term's coefficient is shared between "
        r"$\phi(a)$ and $\phi(b)$, so each takes its square root.",
        r"Use $1$, then $\sqrt2\, x_i$ for each $i$, then $x_i x_j$ for each $i$ and each $j$.",
        "`X[:, :, None] * X[:, None, :]` holds all products as `(N, D, D)`. Reshape it to N rows "
        "and join the parts with `np.column_stack`.",
    ],
    explanation="""
        This map has each cross product twice, as xᵢxⱼ and xⱼxᵢ. One column of √2 xᵢxⱼ does the
        same job, which leaves (D + 1)(D + 2)/2 columns. Any rotation of the features would do
        too: a kernel fixes the dot products, not the features.
    """,
)


def monomials(X, linear, cross):
    pairs = itertools.combinations(X.T, 2)
    return np.column_stack([np.ones(len(X)), linear * X, X**2, *(cross * a * b for a, b in pairs)])


@quadratic_features.mistake("""These are the right monomials without their weights. The expansion
    has 2aᵢbᵢ, and each cross product twice, so those columns need a factor √2.""")
def unweighted(X):
    return monomials(X, 1, 1)


@quadratic_features.mistake("""A factor 2 in the features appears in both φ(a) and φ(b), and so
    becomes 4 in their dot product. Use √2.""")
def doubled(X):
    return monomials(X, 2, 2)


@quadratic_features.mistake("""Your products are right, but the linear columns have a factor 2,
    which becomes 4 in the dot product. Each of φ(a) and φ(b) should bring √2.""")
def linear_doubled(X):
    return [[1, *(2 * x), *np.kron(x, x)] for x in X]


@quadratic_features.also_right
def each_monomial_once(X):
    return monomials(X, np.sqrt(2), np.sqrt(2))


@quadratic_features.also_right
def outer_product_with_a_one(X):
    return [np.kron([1, *x], [1, *x]) for x in X]


# ---------------------------------------------------------------------------------------------

polynomial_kernel = lab.exercise(
    "polynomial_kernel",
    main={
        "cubic": two_sets(5, 4, 2, degree=3, offset=(1.2, 2)),
        "quadratic": two_sets(3, 6, 4, degree=2, offset=(0.2, 0.8)),
    },
    edge={"the linear kernel": two_sets(4, 1, 3, degree=1, offset=0)},
    hints=[
        "One matrix product gives the dot product of every row of `A` with every row of `B`.",
        r"Add $c$ to each entry of $AB^\top$, and raise each entry to the power $p$.",
        "`A @ B.T` is `(N, M)`, and `**` works entry by entry.",
    ],
    explanation="""
        The power is taken entry by entry; it is no matrix power. The offset decides how much
        the lower degrees count: the binomial theorem gives degree j a weight proportional to
        c to the power p − j, so with c = 0 only products of exactly p features remain.
    """,
)


@polynomial_kernel.mistake("You add the offset after taking the power. It goes inside the bracket.")
def offset_outside(A, B, degree, offset):
    return offset + (A @ B.T) ** degree


@polynomial_kernel.mistake("Your offset is always 1. Use the argument `offset`.")
def offset_of_one(A, B, degree, offset):
    return (1 + A @ B.T) ** degree


@polynomial_kernel.also_right
def pair_by_pair(A, B, degree, offset):
    return [[math.prod([offset + a @ b] * degree) for b in B] for a in A]


# ---------------------------------------------------------------------------------------------


def features(N, F):
    return lambda rng: {
        "Phi": rng.normal(size=(N, F)),
        "y": rng.normal(size=N),
        "lam": rng.uniform(0.1, 0.4),
    }


ridge_two_ways = lab.exercise(
    "ridge_two_ways",
    main={"more samples": features(7, 3), "more features": features(4, 6)},
    edge={"one sample": features(1, 3)},
    hints=[
        "The primal has one unknown for each feature, and the dual has one for each sample.",
        r"$\Phi^\top\Phi$ is $F \times F$ and $\Phi\Phi^\top$ is $N \times N$. Both get "
        r"$N\lambda$ on the diagonal, with the same $N$.",
        "Call `np.linalg.solve` twice, with `np.eye(F)` and `np.eye(N)`.",
    ],
    explanation="""
        The dual system can be read as β = (y − Φw) / (Nλ): each sample's coefficient is its
        residual, scaled. A residual is hardly ever exactly zero, so ridge keeps every sample,
        where the SVM keeps only its support vectors.
    """,
)


@ridge_two_ways.mistake("""You add λ to the diagonals, which is right under another convention,
    where the squared errors are summed. For our mean it is Nλ.""")
def lambda_alone(Phi, y, lam):
    return lab.reference.ridge_two_ways(Phi, y, lam / len(y))


@ridge_two_ways.mistake("""You add 2Nλ, which is right under another convention, with the penalty
    λ‖w‖². Ours is (λ/2)‖w‖², which gives Nλ.""")
def twice_lambda(Phi, y, lam):
    return lab.reference.ridge_two_ways(Phi, y, 2 * lam)


@ridge_two_ways.mistake("""In the primal you multiply λ by the number of features. The factor comes
    from the mean over the samples, so it is N in both systems.""")
def by_the_size(Phi, y, lam):
    solve = lab.reference.ridge_two_ways
    return solve(Phi, y, lam * Phi.shape[1] / len(y))[0], solve(Phi, y, lam)[1]


@ridge_two_ways.also_right
def by_residuals(Phi, y, lam):
    U, s, Vt = np.linalg.svd(Phi, full_matrices=False)
    w = (y @ U * s / (s**2 + len(y) * lam)) @ Vt
    return w, (y - Phi @ w) / (len(y) * lam)


# ---------------------------------------------------------------------------------------------

GAMMA = (0.1, 0.4)


def with_itself(rng):
    A = rng.integers(-2, 3, (4, 2)) + np.array([[0], [1], [0], [90]])
    return {"A": A, "B": A.copy(), "gamma": rng.uniform(*GAMMA)}


rbf_kernel = lab.exercise(
    "rbf_kernel",
    main={
        "more rows in A": two_sets(5, 3, 2, gamma=GAMMA),
        "more rows in B": two_sets(3, 6, 4, gamma=GAMMA),
    },
    edge={"equal and distant rows": with_itself, "one row": two_sets(1, 4, 3, gamma=GAMMA)},
    hints=[
        "Build the `(N, M)` matrix of squared distances first. You need no square root.",
        r"Entry $(i, j)$ is $\lVert a_i\rVert^2 + \lVert b_j\rVert^2 - 2\,(AB^\top)_{ij}$.",
        "`np.sum(A**2, axis=1)[:, None]` is a column, and adding the same sums for `B` as a row "
        "broadcasts to `(N, M)`.",
    ],
    explanation="""
        Subtracting with broadcasting is right too, but builds N × M × D numbers. Rounding can
        leave a squared distance a hair below zero here, which does no harm, since no root is
        taken. All columns share one γ, so put them on a common scale first.
    """,
)


@rbf_kernel.mistake("You use the distance, and the RBF kernel has its square.")
def unsquared(A, B, gamma):
    return np.exp(-gamma * np.linalg.norm(A[:, None] - B, axis=2))


@rbf_kernel.mistake("""You divide by 2γ², which is right under another convention, where the setting
    is a width σ. Our γ multiplies the squared distance: γ = 1 / 2σ².""")
def as_a_width(A, B, gamma):
    return lab.reference.rbf_kernel(A, B, 1 / (2 * gamma**2))


@rbf_kernel.mistake("The cross term is −2a·b. You have left out the 2.")
def single_cross_term(A, B, gamma):
    return np.exp(-gamma * (np.sum(A**2, axis=1)[:, None] + np.sum(B**2, axis=1) - A @ B.T))


@rbf_kernel.also_right
def product_over_columns(A, B, gamma):
    return np.exp(-gamma * (A[:, None] - B) ** 2).prod(axis=2)


# ---------------------------------------------------------------------------------------------


def regression(N, M, D):
    return lambda rng: {
        "kernel": Probe("subsets_kernel"),
        "X": rng.normal(scale=0.7, size=(N, D)),
        "y": rng.normal(size=N),
        "lam": rng.uniform(0.1, 0.4),
        "X_new": rng.normal(size=(M, D)),
    }


kernel_ridge = lab.exercise(
    "kernel_ridge",
    main={"few new samples": regression(7, 4, 3), "many new samples": regression(4, 6, 2)},
    edge={"one new sample": regression(5, 1, 3), "as many new as old": regression(4, 4, 3)},
    hints=[
        "Call `kernel` twice: to compare the training samples with each other, and to compare "
        "the new samples with them.",
        r"Solve $(K + N\lambda I)\beta = y$, then predict $\sum_n \beta_n k(x, x_n)$ for each new "
        "$x$.",
        "`kernel(X_new, X)` is `(M, N)`, ready to multiply `beta`.",
    ],
    explanation="""
        Nothing here looks inside a sample, so with a suitable kernel the samples could be
        strings or graphs. The model is β together with the training set: unlike w, it cannot
        predict without the data.
    """,
)


@kernel_ridge.mistake("""You add λ to the diagonal, which is right under another convention, where
    the squared errors are summed. For our mean it is Nλ.""")
def ridge_of_the_sum(kernel, X, y, lam, X_new):
    return lab.reference.kernel_ridge(kernel, X, y, lam / len(y), X_new)


@kernel_ridge.mistake("""You return the fit on the training samples. Predict for `X_new`, with
    `kernel(X_new, X)`.""")
def on_the_training_set(kernel, X, y, lam, X_new):
    return lab.reference.kernel_ridge(kernel, X, y, lam, X)


@kernel_ridge.mistake("""You treat K as a matrix of features and solve (KᵀK + NλI)β = Kᵀy. That
    penalises ‖β‖², not ‖w‖². The dual system has K itself, and y on the right.""")
def gram_as_features(kernel, X, y, lam, X_new):
    return kernel(X_new, X) @ lab.reference.ridge_two_ways(kernel(X, X), y, lam)[0]


@kernel_ridge.also_right
def by_eigenvectors(kernel, X, y, lam, X_new):
    values, vectors = np.linalg.eigh(kernel(X, X))
    return vectors @ (y @ vectors / (values + len(y) * lam)) @ kernel(X, X_new)


# ---------------------------------------------------------------------------------------------


def gram(N, D, n_sweeps):
    def draw(rng):
        y = rng.permutation(np.resize([1, -1], N))
        X = rng.normal(size=(N, D)) + 0.6 * y[:, None]
        return {"K": X @ X.T + 0.3, "y": y, "lam": rng.uniform(0.1, 0.3), "n_sweeps": n_sweeps}

    return draw


kernel_svm = lab.exercise(
    "kernel_svm",
    main={"one sweep": gram(7, 3, 1), "three sweeps": gram(12, 2, 3), "five": gram(9, 4, 5)},
    edge={"no sweeps": gram(4, 2, 0)},
    equivalent={
        "beta[n] = alpha[n] / y[n] / (lam * N)": "dividing by ±1 is the same as multiplying by it"
    },
    hints=[
        r"Keep both $\alpha$ and $\beta$. An update changes one entry of each.",
        r"The score of sample $n$ is row $n$ of $K$ dotted with $\beta$. After clipping "
        r"$\alpha_n$, set $\beta_n = \alpha_n y_n / (\lambda N)$.",
        "`K[n] @ beta` costs N operations; `(K @ beta)[n]` would cost N². "
        "The divisor is `K[n, n]`.",
    ],
    explanation="""
        β has taken over from w, so a step costs N operations in place of D. Its zeros are the
        samples clear of the street, which can be dropped before predicting. The duality gap
        still works as a stopping rule, with βᵀKβ in place of ‖w‖².
    """,
)


def svm_with(K, y, lam, n_sweeps, top=1, divisors=None):
    """Keeps the scores up to date, and forms β only at the end."""
    N = len(y)
    alpha, scores = np.zeros(N), np.zeros(N)
    divisors = np.diag(K) if divisors is None else divisors
    for n in list(range(N)) * n_sweeps:
        step = lam * N * (1 - y[n] * scores[n]) / divisors[n]
        change = np.clip(step, -alpha[n], top - alpha[n])
        alpha[n] += change
        scores += change * y[n] * K[:, n] / (lam * N)
    return alpha * y / (lam * N)


@kernel_svm.mistake("You return α. Return β = α ⊙ y / (λN), which is what scores new samples.")
def returns_alpha(K, y, lam, n_sweeps):
    return svm_with(K, y, lam, n_sweeps) * y * lam * len(y)


@kernel_svm.mistake("""You do not divide by K[n, n]. It is 1 for the RBF kernel, but not for kernels
    in general.""")
def unit_diagonal(K, y, lam, n_sweeps):
    return svm_with(K, y, lam, n_sweeps, divisors=np.ones(len(y)))


@kernel_svm.mistake("""You divide by the squared length of row n of K. The squared length of φ(xₙ)
    is the single entry K[n, n].""")
def rows_as_samples(K, y, lam, n_sweeps):
    return svm_with(K, y, lam, n_sweeps, divisors=np.sum(K**2, axis=1))


@kernel_svm.mistake("Your α can exceed 1, which makes a hard-margin SVM. Clip it at both ends.")
def hard_margin(K, y, lam, n_sweeps):
    return svm_with(K, y, lam, n_sweeps, top=np.inf)


@kernel_svm.also_right
def with_running_scores(K, y, lam, n_sweeps):
    return svm_with(K, y, lam, n_sweeps)


# ---------------------------------------------------------------------------------------------


def with_spectrum(*values, skew=0.0, tol=1e-4):
    def draw(rng):
        rotation = np.linalg.qr(rng.normal(size=(len(values),) * 2))[0]
        K = rotation * (values * rng.uniform(0.8, 1.2, len(values))) @ rotation.T
        K[0, 1] += skew
        return {"K": K, "tol": tol}

    return draw


def positive_entries(rng):
    """A chain: each sample is very like its neighbours and unlike the rest."""
    neighbours = np.eye(4, k=1) + np.eye(4, k=-1)
    return {"K": np.eye(4) + rng.uniform(0.8, 0.95) * neighbours + 0.01, "tol": 1e-4}


def some_of(*draws):
    """Either verdict can come up, so that no case can be passed by remembering it."""
    return lambda rng: draws[rng.integers(len(draws))](rng)


passes_mercer = lab.exercise(
    "passes_mercer",
    main={
        "a Gram matrix": with_spectrum(0.2, 0.5, 1, 3),
        "positive entries": positive_entries,
        "two negative eigenvalues": with_spectrum(-0.3, -0.1, 2, 3, 4),
        "not symmetric": with_spectrum(2, 3, 4, skew=0.3),
        "three samples": some_of(with_spectrum(0.1, 1, 2), with_spectrum(-0.1, 1, 2)),
        "five samples": some_of(with_spectrum(0.1, 1, 2, 3, 4), with_spectrum(-0.1, 1, 2, 3, 4)),
    },
    edge={
        "an eigenvalue just below 0": with_spectrum(-3e-5, 0, 1, 2),
        "very nearly symmetric": with_spectrum(1, 2, 3, skew=3e-5),
        "all zeros, tol = 0": lambda rng: {"K": np.zeros((2, 2)), "tol": 0},
    },
    hints=[
        "There are two tests, and both must pass. The signs of the entries decide neither.",
        r"The largest entry of $\lvert K - K^\top\rvert$ is at most `tol`, and the smallest "
        "eigenvalue is at least `-tol`.",
        "`np.linalg.eigvalsh` gives the real eigenvalues of a symmetric matrix. It reads only one "
        "triangle, so it cannot notice a lack of symmetry.",
    ],
    explanation="""
        With more samples than features a true Gram matrix has eigenvalues of exactly zero, and
        rounding scatters them on both sides. A test without a tolerance would reject even the
        linear kernel. The rounding grows with the entries, so choose `tol` in proportion to them.
    """,
)


@passes_mercer.mistake("""You do not test the symmetry. `eigvalsh` takes it for granted and reads
    only one triangle.""")
def trusts_symmetry(K, tol):
    return np.linalg.eigvalsh(K).min() >= -tol


@passes_mercer.mistake("""You reject an eigenvalue that is below zero by less than `tol`. Rounding
    does that to true Gram matrices: compare with `-tol`.""")
def no_tolerance(K, tol):
    return np.abs(K - K.T).max() <= tol and np.linalg.eigvalsh(K).min() >= 0


@passes_mercer.mistake("""You test the signs of the entries. A dot product can be negative, and
    positive entries prove nothing: test the eigenvalues.""")
def entries(K, tol):
    return np.abs(K - K.T).max() <= tol and K.min() >= -tol


@passes_mercer.also_right
def by_singular_values(K, tol):
    # A negative eigenvalue is the only way for the singular values to exceed the trace.
    shifted = (K + K.T) / 2 + tol * np.eye(len(K))
    excess = np.linalg.norm(shifted, "nuc") - np.trace(shifted)
    return np.allclose(K, K.T, rtol=0, atol=tol) and excess < 1e-12


# ---------------------------------------------------------------------------------------------

truncated_rbf = lab.exercise(
    "truncated_rbf",
    main={
        "degree 3": two_sets(5, 4, 2, gamma=GAMMA, degree=3),
        "degree 2": two_sets(3, 6, 4, gamma=GAMMA, degree=2),
    },
    edge={
        "degree 0": two_sets(4, 2, 3, gamma=GAMMA, degree=0),
        "degree 30": two_sets(4, 3, 2, gamma=GAMMA, degree=30),
    },
    hints=[
        "The sum is an `(N, M)` matrix. Then row i is scaled by a factor from `A[i]`, and column "
        "j by one from `B[j]`.",
        r"With $L = 2\gamma AB^\top$, term 0 is all ones, and term $j$ is term $j - 1$ times "
        r"$L / j$, entry by entry.",
        "Loop over `range(1, degree + 1)`. `np.outer` turns the two vectors of factors into a "
        "matrix.",
    ],
    explanation="""
        Making each term from the last needs neither powers nor factorials. Every line applies
        one of the four rules, so the result is a true kernel at each degree, not only in the
        limit. Samples far from the origin need more terms, because the series for eᵗ gets going
        only after about t of them.
    """,
)


def series_with(A, B, gamma, degree, factor=2, divisor=math.factorial):
    weights = [1 / divisor(j) for j in range(degree + 1)]
    fades = gamma * np.add.outer(np.sum(A**2, axis=1), np.sum(B**2, axis=1))
    return np.polyval(weights[::-1], factor * gamma * A @ B.T) / np.exp(fades)


@truncated_rbf.mistake("You stop one term early. The sum runs from j = 0 to `degree` inclusive.")
def one_term_short(A, B, gamma, degree):
    return series_with(A, B, gamma, degree - 1)


@truncated_rbf.mistake(
    "The series is in 2γ a·b, from the cross term of the square. You left out the 2."
)
def without_the_two(A, B, gamma, degree):
    return series_with(A, B, gamma, degree, factor=1)


@truncated_rbf.mistake("You divide term j by j. The exponential series has j!, the factorial.")
def without_factorial(A, B, gamma, degree):
    return series_with(A, B, gamma, degree, divisor=lambda j: max(j, 1))


@truncated_rbf.also_right
def as_a_polynomial(A, B, gamma, degree):
    return series_with(A, B, gamma, degree)


# ---------------------------------------------------------------------------------------------


def tournament(labels, N, M, D):
    return lambda rng: {
        "duel": Probe("made_up_duel"),
        "X": rng.normal(size=(N, D)),
        "y": rng.permutation(np.resize(labels, N)),
        "X_new": rng.normal(size=(M, D)),
    }


one_vs_one = lab.exercise(
    "one_vs_one",
    main={
        "three classes": tournament([0, 1, 2], 8, 20, 2),
        "five classes": tournament([0, 1, 2, 3, 4], 12, 25, 3),
    },
    edge={
        "labels with gaps": tournament([-2, 3, 7, 10], 9, 12, 2),
        "two classes": tournament([0, 1], 5, 6, 3),
    },
    equivalent={
        "votes = np.ones((len(labels), len(X_new)))": "one more vote for all changes no winner"
    },
    hints=[
        "Keep a table of votes with one entry for each class and each new sample. Every pair "
        "adds one vote to each sample.",
        "For a pair, select the rows of its two classes, relabel them +1 and −1, and call `duel`. "
        "Only the sign of a score counts.",
        "`np.unique` gives the labels in order, and `argmax` takes the first of equal counts. "
        "Index the labels with its result.",
    ],
    explanation="""
        Most duels do not involve a sample's true class, and their votes are noise. But if the
        true class wins all its own duels it has C − 1 votes, and every rival has lost at least
        one. Each duel trains on about 2N/C samples, so its Gram matrix is small: with ten
        classes, a twenty-fifth of the whole.
    """,
)


def table_of(duel, X, y, X_new):
    """The score of each class against each other one: (C, C, M)."""
    labels = sorted(set(y))
    table = np.zeros((len(labels), len(labels), len(X_new)))
    for (i, a), (j, b) in itertools.permutations(enumerate(labels), 2):
        signs = np.repeat([1, -1], [np.sum(y == a), np.sum(y == b)])
        table[i, j] = duel(np.vstack([X[y == a], X[y == b]]), signs, X_new)
    return table


@one_vs_one.mistake(
    "You add up the scores. Each duel casts one vote, whatever the size of its score."
)
def summed_scores(duel, X, y, X_new):
    return np.unique(y)[table_of(duel, X, y, X_new).sum(axis=1).argmax(axis=0)]


@one_vs_one.mistake("Your votes go to the losers. A positive score is for the class labelled +1.")
def for_the_loser(duel, X, y, X_new):
    return np.unique(y)[(table_of(duel, X, y, X_new) < 0).sum(axis=1).argmax(axis=0)]


@one_vs_one.mistake("""You return the winner's position among the classes. Labels need not be
    0, 1, 2, …: look the position up in `np.unique(y)`.""")
def positions(duel, X, y, X_new):
    return (table_of(duel, X, y, X_new) > 0).sum(axis=1).argmax(axis=0)


@one_vs_one.also_right
def fewest_defeats(duel, X, y, X_new):
    return np.unique(y)[(table_of(duel, X, y, X_new) < 0).sum(axis=1).argmin(axis=0)]
