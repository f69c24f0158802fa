"""Checks for linear regression."""

import numpy as np

from autograde.checking import Checks, Property

lab = Checks()


def samples(rng, N, D):
    X = np.column_stack([np.ones(N), rng.normal(size=(N, D - 1))])
    return {"X": X, "y": X @ rng.normal(size=D) + rng.normal(size=N)}


def with_weights(N, D):
    return lambda rng: samples(rng, N, D) | {"w": rng.normal(size=D)}


SHAPES = {"tall matrix": with_weights(7, 3), "wide matrix": with_weights(4, 6)}
SMALLEST = {"one sample": with_weights(1, 3), "one column": with_weights(5, 1)}

# ---------------------------------------------------------------------------------------------

mse_loss = lab.exercise(
    "mse_loss",
    main=SHAPES,
    edge=SMALLEST,
    hints=[
        "Find all N residuals first, as one vector. The loss is a summary of that vector.",
        r"With $e = y - Xw$, the loss is half of the mean of $e_n^2$.",
        "`X @ w` is the matrix product, `**2` squares each entry, and `np.mean` averages.",
    ],
    explanation="""
        `X @ w` makes all N predictions in one product, and has the shape of `y`, so the
        subtraction pairs each person with their own prediction. The mean supplies the 1/N,
        which leaves the ½.
    """,
)


@mse_loss.mistake("""You compute ‖y − Xw‖² / N, which is right under another convention. This
    book halves it, so that the gradient has no factor 2.""")
def without_the_half(X, y, w):
    return np.mean((y - X @ w) ** 2)


@mse_loss.mistake("""You compute ‖y − Xw‖² / 2, a sum, which is right under another convention.
    Our losses are means: divide by the number of samples N.""")
def summed(X, y, w):
    return np.sum((y - X @ w) ** 2) / 2


@mse_loss.mistake("""You multiply by N where you mean to divide. Python reads `a / 2 * N` as
    `(a / 2) * N`: put the denominator in brackets.""")
def without_brackets(X, y, w):
    return np.sum((y - X @ w) ** 2) / 2 * len(y)


@mse_loss.mistake("""You take the norm of the residuals but do not square it. `np.linalg.norm`
    includes a square root.""")
def unsquared_norm(X, y, w):
    return np.linalg.norm(y - X @ w) / (2 * len(y))


@mse_loss.also_right
def sample_by_sample(X, y, w):
    return sum((target - row @ w) ** 2 for row, target in zip(X, y)) / (2 * len(y))


# ---------------------------------------------------------------------------------------------

mse_gradient = lab.exercise(
    "mse_gradient",
    main=SHAPES,
    edge=SMALLEST,
    hints=[
        "Entry d needs column d of `X`, dotted with the residuals. Which matrix has those "
        "columns as its rows?",
        r"$\nabla L(w) = -\frac1N X^\top (y - Xw)$.",
        "`X.T` is `(D, N)`, so its product with the `(N,)` residuals is `(D,)`. N is `len(y)`.",
    ],
    explanation="""
        Row d of `X.T` is column d of `X`, so one product gives all D dot products. Check the
        sign on a simple case: if every prediction is too low, the residuals are positive, the
        intercept's derivative is negative, and a step against the gradient raises the line.
    """,
)


@mse_gradient.mistake("""Your vector points downhill, and the gradient points uphill. The
    residual y − Xw falls as w grows, so the chain rule brings a minus sign.""")
def downhill(X, y, w):
    return X.T @ (y - X @ w) / len(y)


@mse_gradient.mistake("""This is the gradient of the summed loss, right under another
    convention. Ours is a mean, so the factor 1/N stays.""")
def of_the_sum(X, y, w):
    return -X.T @ (y - X @ w)


@mse_gradient.mistake("""This is the gradient of ‖y − Xw‖² / N, right under another convention.
    Our loss has a ½, which cancels the 2 from the square.""")
def with_the_two(X, y, w):
    return -2 * X.T @ (y - X @ w) / len(y)


@mse_gradient.also_right
def column_by_column(X, y, w):
    return [np.mean(column * (X @ w - y)) for column in X.T]


# ---------------------------------------------------------------------------------------------


def descent(N, D, n_steps):
    def draw(rng):
        settings = {"step_size": rng.uniform(0.05, 0.2), "n_steps": n_steps}
        return samples(rng, N, D) | {"w0": rng.normal(size=D)} | settings

    return draw


gradient_descent = lab.exercise(
    "gradient_descent",
    main={
        "one step": descent(7, 3, 1),
        "five steps": descent(9, 4, 5),
        "longer": descent(8, 2, 20),
    },
    edge={"no steps": descent(6, 3, 0)},
    hints=[
        "Keep the current weights in a variable. The gradient changes as they move, so it has "
        "to be found again in every step.",
        r"Repeat $w \leftarrow w - \gamma \nabla L(w)$, `n_steps` times, from $w = w_0$.",
        "Loop over `range(n_steps)`. `w = w - ...` makes a new array, whereas `w -= ...` would "
        "overwrite the caller's `w0`.",
    ],
    explanation="""
        The loop cannot be vectorised away, because each step needs the one before. `w = w0`
        does not copy: both names mean one array. That is safe here only because `w = w - ...`
        builds a new array and never writes into the old one.
    """,
)


@gradient_descent.mistake("You add the gradient, which climbs. Descent subtracts it.")
def climbs(X, y, w0, step_size, n_steps):
    w = w0
    for _ in range(n_steps):
        w = w + step_size * lab.reference.mse_gradient(X, y, w)
    return w


@gradient_descent.mistake("""Every step uses the gradient at `w0`. Find it again at the current
    weights, inside the loop.""")
def stale_gradient(X, y, w0, step_size, n_steps):
    return w0 - n_steps * step_size * lab.reference.mse_gradient(X, y, w0)


@gradient_descent.mistake("""You take one step too few. `range(n_steps)` runs `n_steps` times;
    `range(1, n_steps)` does not.""")
def one_step_short(X, y, w0, step_size, n_steps):
    return lab.reference.gradient_descent(X, y, w0, step_size, n_steps - 1)


@gradient_descent.mistake("""Only one step takes effect. Is the `return` inside the loop, or
    does each step start again from `w0`?""")
def returns_early(X, y, w0, step_size, n_steps):
    return lab.reference.gradient_descent(X, y, w0, step_size, min(n_steps, 1))


@gradient_descent.also_right
def on_a_copy(X, y, w0, step_size, n_steps):
    w = w0.copy()
    for _ in range(n_steps):
        w -= step_size * (X.T @ X @ w - X.T @ y) / len(y)
    return w


# ---------------------------------------------------------------------------------------------


def features(N, D):
    return lambda rng: {"X": rng.normal(rng.uniform(-5, 20, D), np.geomspace(0.2, 9, D), (N, D))}


def constant_column(rng):
    X = features(6, 3)(rng)["X"]
    X[:, 1] = rng.integers(2, 9)
    return {"X": X}


standardize = lab.exercise(
    "standardize",
    main={"three features": features(5, 3), "more features than rows": features(4, 6)},
    edge={
        "a constant column": constant_column,
        "whole numbers": lambda rng: {"X": rng.permutation(40)[:10].reshape(5, 2)},
    },
    hints=[
        "Each column has its own mean and its own standard deviation, so you need D of each.",
        r"Compute $(x_{nd} - m_d) / s_d$. In a constant column the numerator is already 0, so "
        "it is enough not to divide by 0 there.",
        "`axis=0` makes `mean` and `std` work down the columns. `np.where` can replace the "
        "standard deviations that are zero.",
    ],
    explanation="""
        With `axis=0` the statistics have shape `(D,)`, and broadcasting applies them to every
        row. Replacing a zero standard deviation by 1 passes too. Comparing the largest entry
        with the smallest is a little safer: rounding can give a column full of 0.1 a standard
        deviation of 1e-17, and dividing by that turns it into ±1.
    """,
)


@standardize.mistake("""You use one mean and one standard deviation for the whole matrix. Each
    column needs its own: pass `axis=0`.""")
def whole_matrix(X):
    return (X - X.mean()) / X.std()


@standardize.mistake("""Your standard deviation divides by N − 1, which is right under another
    convention. This book divides by N, as `np.std` does by default.""")
def sample_deviation(X):
    return lab.reference.standardize(X) * np.sqrt(1 - 1 / len(X))


@standardize.mistake("""A constant column has standard deviation 0, and 0 / 0 is NaN. Leave that
    column at 0 by not dividing it by 0.""")
def divides_by_zero(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


@standardize.also_right
def safe_divisor(X):
    spread = X.std(axis=0)
    return (X - X.mean(axis=0)) / np.where(spread == 0, 1, spread)


# ---------------------------------------------------------------------------------------------


def repeated_column(rng):
    case = samples(rng, 7, 3)
    return case | {"X": case["X"][:, [0, 1, 2, 2]]}


least_squares = lab.exercise(
    "least_squares",
    main={"a line": lambda rng: samples(rng, 6, 2), "four columns": lambda rng: samples(rng, 9, 4)},
    edge={"a repeated column": repeated_column, "too few samples": lambda rng: samples(rng, 3, 5)},
    hints=[
        "The normal equations have one solution only when the columns of `X` are independent. "
        "You want a method that does not invert $X^\\top X$.",
        r"The minimum-norm solution is $X^+ y$, whatever the rank of $X$.",
        "`np.linalg.pinv` gives $X^+$. `np.linalg.lstsq` gives the solution directly, as the "
        "first of four results.",
    ],
    explanation="""
        `lstsq` uses the singular value decomposition of `X`. It leaves out the directions in
        which `X` is flat, and that is what makes the answer the shortest one. It is also more
        accurate: forming XᵀX squares the condition number, which doubles the digits lost.
    """,
)


@least_squares.mistake("""You are right when XᵀX can be inverted. With a repeated column or too
    few samples it is singular, and `solve` and `inv` fail or return noise. Use a routine that
    gives the minimum-norm solution.""")
def normal_equations(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)


@least_squares.mistake("""You return all four results of `np.linalg.lstsq`. The weights are the
    first of them.""")
def whole_tuple(X, y):
    return np.linalg.lstsq(X, y)


@least_squares.mistake("You add a column of ones, but `X` already has one.")
def second_intercept(X, y):
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y)[0]


@least_squares.also_right
def pseudo_inverse(X, y):
    return np.linalg.pinv(X) @ y


# ---------------------------------------------------------------------------------------------


def stochastic(N, D, batch_size, n_steps):
    # Enough steps that a fair draw misses a row less than once in a billion runs.
    return lambda rng: descent(N, D, n_steps)(rng) | {"batch_size": batch_size, "rng": rng}


minibatch_sgd = lab.exercise(
    "minibatch_sgd",
    main={"batches of 4": stochastic(7, 3, 4, 40), "batches of 5": stochastic(6, 2, 5, 26)},
    edge={"batches of 1": stochastic(3, 2, 1, 56)},
    driver="watch_sgd",
    compare=Property("is_sgd", same_form=False),
    hints=[
        "It is your gradient descent with two changes: the gradient sees only some rows, and "
        "the step shrinks.",
        r"For $t = 1, \dots,$ `n_steps`: draw row numbers, take those rows of both `X` and `y`, "
        r"and subtract $\gamma / \sqrt t$ times the gradient.",
        "`rng.integers(len(y), size=batch_size)` draws row numbers, and `X[rows]` picks them. "
        "`range(1, n_steps + 1)` counts from 1.",
    ],
    explanation="""
        One array of row numbers indexes both `X` and `y`, which keeps each sample with its
        target. The gradient is a mean over the batch, so its size does not depend on
        `batch_size` and needs no further scaling. Because all randomness comes from `rng`,
        the caller can repeat a run exactly.
    """,
)


def sgd_with(step_at, draw_rows):
    def sgd(gradient, X, y, w0, step_size, batch_size, n_steps, rng):
        w = w0
        for t in range(1, n_steps + 1):
            rows = draw_rows(rng, len(y), batch_size)
            w = w - step_size * step_at(t) * gradient(X[rows], y[rows], w)
        return w

    return sgd


def with_replacement(rng, N, size):
    return rng.integers(N, size=size)


@minibatch_sgd.mistake("""Your step never shrinks, so the noise of the batches never dies down.
    Divide `step_size` by √t.""")
def constant_step(*arguments):
    return sgd_with(lambda t: 1, with_replacement)(*arguments)


@minibatch_sgd.mistake("""Your step shrinks much too fast: you divide the previous step by √t,
    so the factors pile up. Divide the original `step_size` each time.""")
def compounded_decay(*arguments):
    return sgd_with(lambda t: np.prod(np.arange(1.0, t + 1) ** -0.5), with_replacement)(*arguments)


@minibatch_sgd.mistake("""The last row is never drawn. The upper end of `rng.integers` is
    already left out, so pass N, not N − 1.""")
def skips_last_row(*arguments):
    return sgd_with(lambda t: t**-0.5, lambda rng, N, k: rng.integers(N - 1, size=k))(*arguments)


@minibatch_sgd.also_right
def without_replacement(*arguments):
    return sgd_with(lambda t: t**-0.5, lambda rng, N, k: rng.permutation(N)[:k])(*arguments)


# ---------------------------------------------------------------------------------------------


def misses_both_ways(N, D):
    def draw(rng):
        case = with_weights(N, D)(rng)
        residuals = rng.uniform(0.3, 3, N) * rng.permutation(np.resize([1, -1], N))
        return case | {"y": case["X"] @ case["w"] + residuals}

    return draw


BOTH_WAYS = {"tall matrix": misses_both_ways(7, 3), "wide matrix": misses_both_ways(4, 6)}

mae_loss = lab.exercise(
    "mae_loss",
    main=BOTH_WAYS,
    edge=SMALLEST,
    hints=[
        "The residuals are the same as before. Only their summary changes.",
        r"Take $\lvert e_n \rvert$ for each sample first, and then the mean.",
        "`np.abs` works entry by entry.",
    ],
    explanation="""
        The absolute value goes inside the mean, so that misses above and below the line cannot
        cancel. The result has the unit of `y`: here, the typical miss in kilograms.
    """,
)


@mae_loss.mistake("""You average first and take the absolute value afterwards, so misses above
    and below the line cancel. Swap the two.""")
def cancels(X, y, w):
    return abs(np.mean(y - X @ w))


@mae_loss.mistake("You kept the ½ of the squared loss. The absolute loss is a plain mean.")
def halved(X, y, w):
    return np.mean(np.abs(y - X @ w)) / 2


@mae_loss.also_right
def one_norm(X, y, w):
    return np.linalg.norm(X @ w - y, 1) / len(y)


# ---------------------------------------------------------------------------------------------


def at_a_corner(rng):
    # Whole numbers, so that the residual is exactly zero however it is computed.
    X, w = rng.integers(1, 6, (5, 3)).astype(float), rng.integers(-3, 4, 3).astype(float)
    return {"X": X, "y": X @ w + rng.permutation([0, 1, -2, 3, -1]), "w": w}


mae_subgradient = lab.exercise(
    "mae_subgradient",
    main=BOTH_WAYS,
    edge={"a zero residual": at_a_corner},
    compare=Property("is_subgradient"),
    hints=[
        "In the squared loss each sample pulled with strength $e_n$, the slope of $e_n^2/2$. "
        r"What is the slope of $\lvert e_n \rvert$?",
        r"$-\frac1N X^\top \operatorname{sign}(y - Xw)$.",
        "`np.sign` gives −1, 0 or 1 for each entry, and 0 is a valid slope at the corner.",
    ],
    explanation="""
        This is the gradient of the squared loss with each residual replaced by its sign. It
        does not shrink as the fit improves, so a fixed step would hop across the minimum for
        ever. Here the decaying step is needed even without mini-batches.
    """,
)


@mae_subgradient.mistake("""The sign is reversed. As with the squared loss, the residual
    y − Xw brings a minus sign when you differentiate it.""")
def reversed_sign(X, y, w):
    return X.T @ np.sign(y - X @ w) / len(y)


@mae_subgradient.mistake("""You take the sign of the finished gradient. It belongs to each
    residual, before the product with Xᵀ.""")
def sign_outside(X, y, w):
    return np.sign(-X.T @ (y - X @ w)) / len(y)


@mae_subgradient.mistake("""e / |e| is 0 / 0 at a zero residual. Choose a slope between −1 and 1
    there; `np.sign` gives 0.""")
def divides_by_residual(X, y, w):
    residuals = y - X @ w
    return -X.T @ (residuals / np.abs(residuals)) / len(y)


@mae_subgradient.also_right
def slope_one_at_the_corner(X, y, w):
    return np.mean([-row if target >= row @ w else row for row, target in zip(X, y)], axis=0)
