"""Checks for ridge and lasso."""

import numpy as np

from autograde.checking import Checks, Probe, UpToOrder

lab = Checks()


def powers(N, degree):
    return lambda rng: {"x": rng.uniform(-2, 2, N), "degree": degree}


polynomial_features = lab.exercise(
    "polynomial_features",
    main={"a cubic": powers(6, 3), "more columns than rows": powers(3, 5)},
    edge={
        "degree 0": powers(4, 0),
        "one sample": powers(1, 2),
        "a zero among the values": lambda rng: {"x": rng.permutation(5) - 2.0, "degree": 3},
    },
    hints=[
        "Each sample becomes a row and each power a column. Count the columns: the powers "
        "start at 0.",
        r"Entry $(n, m)$ is $x_n^m$, for $m = 0, \dots,$ `degree`.",
        "`x[:, None]` is `(N, 1)`, and broadcasts against the exponents from `np.arange`. Or "
        "build a list of columns and call `np.column_stack`.",
    ],
    explanation="""
        A column of values raised to a row of exponents broadcasts to the whole table. NumPy
        takes 0⁰ to be 1, so the first column is all ones whatever `x` holds. The result is
        known as a Vandermonde matrix. Its high powers look much alike, which is why fitting
        them needs such large weights.
    """,
)


@polynomial_features.mistake("""You stop one power short. The columns run from 0 to `degree`
    inclusive, so there are `degree + 1` of them.""")
def one_power_short(x, degree):
    return x[:, None] ** np.arange(degree)


@polynomial_features.mistake("""You start at x¹, which is right under another convention. In this
    book the column of ones, x⁰, is part of `X`.""")
def without_the_ones(x, degree):
    return x[:, None] ** np.arange(1, degree + 1)


@polynomial_features.mistake("""Your highest power comes first, as `np.vander` has it by default.
    We want x⁰ first.""")
def decreasing(x, degree):
    return np.vander(x, degree + 1)


@polynomial_features.also_right
def by_repeated_products(x, degree):
    columns = [np.ones(len(x))]
    for _ in range(degree):
        columns.append(columns[-1] * x)
    return np.column_stack(columns)


# ---------------------------------------------------------------------------------------------


def penalised(N, D):
    def draw(rng):
        X = np.column_stack([np.ones(N), rng.normal(0.8, 1, (N, D - 1))])
        y = 3 + X @ rng.normal(size=D) + rng.normal(size=N)
        return {"X": X, "y": y, "lam": rng.uniform(0.1, 0.4)}

    return draw


def repeated_column(rng):
    case = penalised(7, 3)(rng)
    return case | {"X": case["X"][:, [0, 1, 2, 2]]}


SHAPES = {"tall matrix": penalised(7, 3), "wide matrix": penalised(4, 6)}

ridge_regression = lab.exercise(
    "ridge_regression",
    main=SHAPES,
    edge={
        "no penalty": lambda rng: penalised(8, 3)(rng) | {"lam": 0.0},
        "a repeated column": repeated_column,
    },
    hints=[
        "These are the normal equations with something added to the diagonal. Build the "
        "D × D matrix and the right-hand side, then solve.",
        r"Solve $(X^\top X + N\lambda I)\,w = X^\top y$, where $N$ is the number of rows.",
        "`np.eye(D)` is the identity, and `np.linalg.solve(A, b)` solves Aw = b.",
    ],
    explanation="""
        The N comes from our loss being a mean: it lets one λ mean the same trade between fit
        and size for any number of samples. scikit-learn's `Ridge` sums its loss, so its
        `alpha` is our Nλ. `solve` is cheaper and more accurate than forming an inverse, and
        it is safe here because the penalty lifts every eigenvalue by Nλ.
    """,
)


@ridge_regression.mistake("""You solve (XᵀX + λI) w = Xᵀy, which is right under another
    convention, with a summed loss. Ours is a mean over the N samples, so λ is multiplied by N.""")
def lambda_alone(X, y, lam):
    return lab.reference.ridge_regression(X, y, lam / len(y))


@ridge_regression.mistake("""You add 2Nλ to the diagonal, which is right under another convention,
    with the penalty λ‖w‖². Ours is (λ/2)‖w‖², so the 2 cancels.""")
def twice_the_penalty(X, y, lam):
    return lab.reference.ridge_regression(X, y, 2 * lam)


@ridge_regression.mistake("""You leave the intercept unpenalised, which is right under another
    convention and is the next exercise. Here the penalty covers all of `w`.""")
def free_intercept(X, y, lam):
    return lab.reference.ridge_with_intercept(X, y, lam)


@ridge_regression.mistake("""You add Nλ to every entry of XᵀX. It belongs on the diagonal alone:
    multiply it by `np.eye(D)`.""")
def added_everywhere(X, y, lam):
    return np.linalg.solve(X.T @ X + len(y) * lam, X.T @ y)


@ridge_regression.also_right
def by_singular_values(X, y, lam):
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (s / (s**2 + len(y) * lam) * (U.T @ y))


# ---------------------------------------------------------------------------------------------

ridge_with_intercept = lab.exercise(
    "ridge_with_intercept",
    main=SHAPES,
    edge={
        "a huge penalty": lambda rng: penalised(6, 3)(rng) | {"lam": rng.uniform(2e3, 9e3)},
        "a repeated column": repeated_column,
    },
    hints=[
        "The penalty no longer depends on $w_0$, so it adds nothing to the first entry of the "
        "gradient. The other entries are as before.",
        r"Solve $(X^\top X + N\lambda J)\,w = X^\top y$, where $J$ is the identity with its top "
        "left entry set to 0.",
        "Make the matrix with `np.eye(D)`, assign to its entry `[0, 0]`, and call "
        "`np.linalg.solve`.",
    ],
    explanation="""
        The first equation of the system now says that the residuals add up to zero, so the
        fit passes through the point of means. That gives a second method, which libraries
        use: centre the features and `y`, run plain ridge without the ones, and recover the
        intercept as the mean of `y` minus the forecast at the mean features.
    """,
)


@ridge_with_intercept.mistake("""The intercept is still penalised. The top left entry of the
    matrix that you add to XᵀX must be 0.""")
def still_penalised(X, y, lam):
    return lab.reference.ridge_regression(X, y, lam)


@ridge_with_intercept.mistake("""Your intercept is the mean of `y`. That holds only when the
    features have mean zero: subtract what the other weights forecast at the mean features.""")
def intercept_is_the_mean(X, y, lam):
    return np.r_[y.mean(), lab.reference.ridge_with_intercept(X, y, lam)[1:]]


@ridge_with_intercept.mistake("""You add λ to the diagonal, which is right under another
    convention, with a summed loss. Ours is a mean, so add Nλ.""")
def free_with_lambda_alone(X, y, lam):
    return lab.reference.ridge_with_intercept(X, y, lam / len(y))


@ridge_with_intercept.also_right
def by_centring(X, y, lam):
    means = X[:, 1:].mean(axis=0)
    slopes = by_singular_values(X[:, 1:] - means, y - y.mean(), lam)
    return [y.mean() - means @ slopes, *slopes]


# ---------------------------------------------------------------------------------------------


def around_threshold(*shape):
    def draw(rng):
        t, size = rng.uniform(1.2, 2.5), np.prod(shape)
        multiples = np.resize([2, -2, 0.5, -0.5], size) * rng.uniform(0.6, 1.8, size)
        return {"z": t * rng.permutation(multiples).reshape(shape), "t": t}

    return draw


soft_threshold = lab.exercise(
    "soft_threshold",
    main={"five values": around_threshold(5), "a matrix": around_threshold(2, 4)},
    edge={
        "a single number": lambda rng: {"z": rng.uniform(-5, -2), "t": rng.uniform(0.1, 0.4)},
        "zero and the thresholds": lambda rng: {"z": rng.permutation(7) - 3.0, "t": 2.0},
        "no penalty": lambda rng: {"z": rng.normal(size=3), "t": 0.0},
    },
    hints=[
        "The penalty moves z towards zero by t, but never past zero.",
        r"$S(z, t)$ is $z - t$ for $z > t$, $z + t$ for $z < -t$, and 0 in between.",
        "Shrink `np.abs(z)`, keep it from going negative with `np.maximum`, and restore the "
        "sign with `np.sign`. An `if` does not work on a whole array.",
    ],
    explanation="""
        When |z| ≤ t, the function falls all the way to 0 from the left and rises from 0 to
        the right, so the corner is the minimum. A whole interval of z gives exactly zero, and
        that is where the lasso's sparsity comes from. The price is that even a large z loses
        t, so the weights that survive are biased towards zero.
    """,
)


@soft_threshold.mistake("""This is hard thresholding: small values become 0 and the rest stay as
    they are. The survivors must move towards zero by `t` too.""")
def hard(z, t):
    return np.where(np.abs(z) > t, z, 0)


@soft_threshold.mistake("""Values between −t and t overshoot zero and change sign. They must stop
    at 0.""")
def overshoots(z, t):
    return z - t * np.sign(z)


@soft_threshold.mistake("""You treat only the positive side. Below −t the minimiser is z + t,
    which is negative.""")
def one_sided(z, t):
    return np.maximum(z - t, 0)


@soft_threshold.also_right
def what_clipping_removes(z, t):
    return z - np.clip(z, -t, t)


# ---------------------------------------------------------------------------------------------


def sparse_problem(N, D, n_sweeps, correlation=0.6):
    """Columns of unequal length and known correlation, and a lasso optimum with one zero.

    Every case has converged after its sweeps, so the order of the updates does not matter.
    """

    def draw(rng):
        gram = correlation + (1 - correlation) * np.eye(D)
        basis = np.linalg.qr(rng.normal(size=(N, D + 1)))[0]
        X = np.sqrt(N) * basis[:, :D] @ np.linalg.cholesky(gram).T * rng.uniform(0.6, 1.8, D)
        w = rng.uniform(0.5, 2, D) * rng.permutation([0, *np.resize([1, -1], D - 1)])
        lam, slopes = rng.uniform(0.15, 0.4), np.where(w == 0, rng.uniform(-0.5, 0.5), np.sign(w))
        residual = np.linalg.pinv(X.T) @ (N * lam * slopes) + basis[:, D]
        return {"X": X, "y": X @ w + residual, "lam": lam, "n_sweeps": n_sweeps}

    return draw


def descend(X, y, n_sweeps, update, own_term=True, fresh=True):
    """Coordinate descent with `update(rho, a)`, for writing mistakes."""
    gram, pull, w = X.T @ X / len(y), X.T @ y / len(y), np.zeros(X.shape[1])
    for _ in range(n_sweeps):
        seen = w if fresh else w.copy()
        for d, row in enumerate(gram):
            w[d] = update(pull[d] - row @ seen + own_term * row[d] * seen[d], row[d])
    return w


shrink = what_clipping_removes
CONVERGED = {"four columns": sparse_problem(9, 4, 45), "five columns": sparse_problem(7, 5, 60)}
SHORT = {
    "one sweep, orthogonal columns": sparse_problem(6, 3, 1, correlation=0),
    "no sweeps": sparse_problem(6, 3, 0),
}

lasso_coordinate_descent = lab.exercise(
    "lasso_coordinate_descent",
    main=CONVERGED,
    edge=SHORT | {"a huge penalty": lambda rng: sparse_problem(6, 3, 2)(rng) | {"lam": 90.0}},
    hints=[
        "Use two loops, over sweeps and over columns. For each column, find what the other "
        "columns leave unexplained, and fit this one weight to it.",
        r"With $r = y - Xw + X_d w_d$, set $w_d = S(X_d^\top r / N, \lambda) \,/\, "
        r"(X_d^\top X_d / N)$.",
        "Start from `np.zeros(D)`. `X[:, d]` is a column. Assign to `w[d]` at once, so that the "
        "next column sees it.",
    ],
    explanation="""
        Adding `column * w[d]` back takes this weight out of the fit before it is chosen
        afresh. At w = 0 nothing moves unless some |ρ| exceeds λ, so the path ends at
        λ = max |Xᵀy| / N. Recomputing `X @ w` costs ND for each update. Libraries keep the
        residual and correct it for the one weight that changed, which costs N, and start each
        λ of a path from the solution for the one before.
    """,
)


@lasso_coordinate_descent.mistake("""You do not divide by a, the mean square of the column. That
    is right only for standardised columns.""")
def assumes_unit_columns(X, y, lam, n_sweeps):
    return descend(X, y, n_sweeps, lambda rho, a: shrink(rho, lam))


@lasso_coordinate_descent.mistake("""You threshold ρ / a at λ. Dividing by a changes the threshold
    too: use S(ρ, λ) / a, or S(ρ / a, λ / a).""")
def divides_first(X, y, lam, n_sweeps):
    return descend(X, y, n_sweeps, lambda rho, a: shrink(rho / a, lam))


@lasso_coordinate_descent.mistake("""Your residual still has column d's own contribution taken
    out. Add `X[:, d] * w[d]` back before you compute ρ.""")
def full_residual(X, y, lam, n_sweeps):
    return descend(X, y, n_sweeps, lambda rho, a: shrink(rho, lam) / a, own_term=False)


@lasso_coordinate_descent.mistake("""All updates in a sweep use the weights from its start, so
    similar columns correct the same error and overshoot. Each must see the newest weights.""")
def all_at_once(X, y, lam, n_sweeps):
    return descend(X, y, n_sweeps, lambda rho, a: shrink(rho, lam) / a, fresh=False)


@lasso_coordinate_descent.mistake("""You minimise ‖y − Xw‖² / 2 + λ‖w‖₁, which is right under
    another convention. Our loss is a mean, so ρ and a are both divided by N.""")
def summed_loss(X, y, lam, n_sweeps):
    return descend(X, y, n_sweeps, lambda rho, a: shrink(rho, lam / len(y)) / a)


@lasso_coordinate_descent.also_right
def backwards_with_a_running_residual(X, y, lam, n_sweeps):
    w, residual, squares = np.zeros(X.shape[1]), y.copy(), np.sum(X**2, axis=0)
    for _ in range(n_sweeps):
        for d in reversed(range(len(w))):
            new = shrink(w[d] + X[:, d] @ residual / squares[d], len(y) * lam / squares[d])
            residual -= (new - w[d]) * X[:, d]
            w[d] = new
    return w


# ---------------------------------------------------------------------------------------------


def two_penalties(problem, **fixed):
    def draw(rng):
        case = problem(rng)
        lam1 = case.pop("lam")
        return case | {"lam1": lam1, "lam2": rng.uniform(0.55, 0.9)} | fixed

    return draw


elastic_net = lab.exercise(
    "elastic_net",
    main={name: two_penalties(problem) for name, problem in CONVERGED.items()},
    edge={name: two_penalties(problem) for name, problem in SHORT.items()}
    | {
        "only the L1 penalty": two_penalties(sparse_problem(6, 3, 35), lam2=0.0),
        "only the L2 penalty": two_penalties(sparse_problem(6, 3, 25), lam1=0.0),
    },
    hints=[
        "The new term is a multiple of $w_d^2$. Merge it with the one that is already there.",
        r"The objective is $\frac{a + \lambda_2}{2} w_d^2 - \rho w_d + \lambda_1 \lvert w_d\rvert$"
        r", so $w_d = S(\rho, \lambda_1) / (a + \lambda_2)$.",
        "Copy your lasso, pass `lam1` to `soft_threshold`, and change the denominator.",
    ],
    explanation="""
        The two penalties act in different places: λ₁ in the numerator decides whether a weight
        survives, and λ₂ in the denominator shrinks it. With λ₂ > 0 the objective is strictly
        convex and has one minimiser, even with repeated columns. scikit-learn writes the same
        objective with `alpha` = λ₁ + λ₂ and `l1_ratio` = λ₁ / (λ₁ + λ₂).
    """,
)


@elastic_net.mistake("""You divide by a + 2λ₂, which is right under another convention, with the
    penalty λ₂‖w‖². Ours has a ½.""")
def twice_the_square(X, y, lam1, lam2, n_sweeps):
    return descend(X, y, n_sweeps, lambda rho, a: shrink(rho, lam1) / (a + 2 * lam2))


@elastic_net.mistake("""You divide by a + λ₂/2. The term already there is (a/2) w², so the two
    halves merge into (a + λ₂)/2, and λ₂ is added whole.""")
def half_the_square(X, y, lam1, lam2, n_sweeps):
    return descend(X, y, n_sweeps, lambda rho, a: shrink(rho, lam1) / (a + lam2 / 2))


@elastic_net.mistake("""You divide by a (1 + λ₂). The penalty does not depend on the length of
    the column, so λ₂ is added to a.""")
def scaled_by_the_column(X, y, lam1, lam2, n_sweeps):
    return descend(X, y, n_sweeps, lambda rho, a: shrink(rho, lam1) / a / (1 + lam2))


@elastic_net.mistake("""You add Nλ₂ to a. The N in ridge's system came from multiplying through
    by N; a is already a mean, so add λ₂ alone.""")
def with_the_n_of_ridge(X, y, lam1, lam2, n_sweeps):
    return descend(X, y, n_sweeps, lambda rho, a: shrink(rho, lam1) / (a + len(y) * lam2))


@elastic_net.also_right
def lasso_with_extra_rows(X, y, lam1, lam2, n_sweeps):
    N, D = X.shape
    taller, padded = np.vstack([X, np.sqrt(N * lam2) * np.eye(D)]), np.r_[y, np.zeros(D)]
    return backwards_with_a_running_residual(taller, padded, lam1 * N / (N + D), n_sweeps)


# ---------------------------------------------------------------------------------------------


def selection(D, k):
    def draw(rng):
        return {"loss": Probe("made_up_loss", pairs=rng.normal(0.2, 1, (D, D))), "D": D, "k": k}

    return draw


SOME = {"3 of 7": selection(7, 3), "5 of 9": selection(9, 5), "4 of 10": selection(10, 4)}

forward_selection = lab.exercise(
    "forward_selection",
    main=SOME,
    edge={"no columns": selection(4, 0), "every column": selection(5, 5)},
    hints=[
        "Keep a list of the chosen columns. In each round, try every other column as an "
        "addition to that list.",
        r"Add the $d \notin C$ that minimises $\text{loss}(C \cup \{d\})$, and repeat $k$ times.",
        "`chosen + [d]` makes a new list and leaves `chosen` alone. `min(unused, key=...)` "
        "returns the column itself, whereas `np.argmin` returns a position in the list.",
    ],
    explanation="""
        A column is judged by what it adds to those already chosen, so a near copy of one of
        them gains little, however good it is alone. The search makes fewer than kD fits. It
        never takes a choice back, and it can miss two columns that are useful only together.
    """,
)


@forward_selection.mistake("""You rank the columns by their loss alone. Judge each one together
    with those already chosen.""")
def each_alone(loss, D, k):
    return sorted(range(D), key=lambda d: loss([d]))[:k]


@forward_selection.mistake("You pick a column twice. Try only those that are not yet chosen.")
def picks_again(loss, D, k):
    chosen = []
    for _ in range(k):
        chosen.append(min(range(D), key=lambda d: loss([*chosen, d])))
    return chosen


@forward_selection.mistake("""You have the right columns, but sorted. Return them in the order in
    which they were added.""")
def in_sorted_order(loss, D, k):
    return sorted(lab.reference.forward_selection(loss, D, k))


@forward_selection.also_right
def by_swapping_to_the_front(loss, D, k):
    order = np.arange(D)
    for i in range(k):
        j = i + np.argmin([loss([d, *order[:i]]) for d in order[i:]])
        order[[i, j]] = order[[j, i]]
    return order[:k]


backward_selection = lab.exercise(
    "backward_selection",
    main=SOME,
    edge={"one column": selection(5, 1), "every column": selection(4, 4)},
    compare=UpToOrder(),
    hints=[
        "In each round, try leaving out each remaining column. Drop the one that is missed least.",
        r"Remove the $d \in C$ that minimises $\text{loss}(C \setminus \{d\})$, until "
        r"$\lvert C\rvert = k$.",
        "`[c for c in kept if c != d]` is the list without column `d`. `kept.remove(d)` removes "
        "by value, and `kept.pop(i)` by position.",
    ],
    explanation="""
        Each round builds every list that is one column shorter and keeps the best. Starting
        from the full model lets the search see columns that work only as a pair. But it must
        fit that full model first, which least squares cannot do sensibly with more columns
        than samples; forward selection has no such trouble.
    """,
)


@backward_selection.mistake("""You drop the column whose removal leaves the highest loss, which is
    the most useful one. Drop the one that leaves the lowest.""")
def drops_the_best(loss, D, k):
    return lab.reference.backward_selection(lambda columns: -loss(columns), D, k)


@backward_selection.mistake("""You rank the columns once, in the full model. Dropping one changes
    what the others are worth, so rank again in every round.""")
def ranks_once(loss, D, k):
    return sorted(range(D), key=lambda d: loss([c for c in range(D) if c != d]))[D - k :]


@backward_selection.mistake("You drop `k` columns. `k` is the number that must remain.")
def drops_k(loss, D, k):
    return lab.reference.backward_selection(loss, D, D - k)


@backward_selection.also_right
def forward_on_the_dropped(loss, D, k):
    everything = set(range(D))
    dropped = by_swapping_to_the_front(lambda out: loss(list(everything - set(out))), D, D - k)
    return everything - set(dropped.tolist())
