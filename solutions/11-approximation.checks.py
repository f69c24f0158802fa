"""Checks for approximation by one hidden layer."""

import itertools

import numpy as np

from autograde.checking import Checks, Property, Reject

lab = Checks()


def step(z):
    return np.exp(-np.logaddexp(0, -z))


def inputs(name, shape):
    return lambda rng: {"z": rng.normal(0, 2, shape), "name": name}


def extremes(name):
    return lambda rng: {"z": rng.permutation([-1000.0, 1000.0, 0.0, rng.normal()]), "name": name}


squash = lab.exercise(
    "squash",
    main={
        "sigmoid of a vector": inputs("sigmoid", 5),
        "tanh of a vector": inputs("tanh", 4),
        "sigmoid of a matrix": inputs("sigmoid", (2, 3)),
        "tanh of a matrix": inputs("tanh", (3, 2)),
    },
    edge={"sigmoid far out": extremes("sigmoid"), "tanh far out": extremes("tanh")},
    hints=[
        "Find the value first. Both slopes can be had from the value alone.",
        r"$\tanh' z = 4\sigma'(2z) = 1 - \tanh^2 z$, and $\sigma(z) = (1 + \tanh(z/2)) / 2$.",
        "`np.tanh` never overflows, so it can serve for both. Branch on `name` with an `if`.",
    ],
    explanation="""
        A slope written in terms of the value costs no second exponential, and cannot become
        ∞ / ∞ as e⁻ᶻ / (1 + e⁻ᶻ)² does. Since tanh is a stretched sigmoid, a network with one
        can be rewritten with the other by changing its weights: they draw the same functions.
    """,
)


@squash.mistake("""The slope of the sigmoid is σ(z)(1 − σ(z)). You put z where its value σ(z)
    belongs.""")
def slope_from_input(z, name):
    value, slope = lab.reference.squash(z, name)
    return value, z * (1 - z) if name == "sigmoid" else slope


@squash.mistake("You use the sigmoid's rule for tanh too. The slope of tanh is 1 − tanh² z.")
def one_rule(z, name):
    value, _ = lab.reference.squash(z, name)
    return value, value * (1 - value)


@squash.mistake("""e⁻ᶻ / (1 + e⁻ᶻ)² is ∞ / ∞ at z = −1000. Find the slope from the value, which
    stays between 0 and 1.""")
def overflows(z, name):
    value, slope = lab.reference.squash(z, name)
    return value, np.exp(-z) / (1 + np.exp(-z)) ** 2 if name == "sigmoid" else slope


@squash.also_right
def from_the_sigmoid(z, name):
    if name == "sigmoid":
        return 1 / (1 + np.exp(-z)), step(z) * step(-z)
    return 2 * step(2 * z) - 1, 4 * step(2 * z) * step(-2 * z)


# ---------------------------------------------------------------------------------------------


def both_sides(*shape):
    def draw(rng):
        z = rng.permutation(np.resize([-0.4, 0.4, 2, -2], np.prod(shape))).reshape(shape)
        return {"z": z * rng.uniform(0.6, 2, shape), "leak": rng.uniform(0.05, 0.3)}

    return draw


leaky_relu = lab.exercise(
    "leaky_relu",
    main={"a vector": both_sides(5), "a matrix": both_sides(2, 3)},
    edge={
        "no leak": lambda rng: both_sides(4)(rng) | {"leak": 0.0},
        "whole numbers and the corner": lambda rng: (
            both_sides(4)(rng) | {"z": rng.permutation(5) - 2}
        ),
    },
    compare=Property("is_hinge"),
    hints=[
        "There are two straight pieces. Each entry's sign says which one it is on.",
        r"The slope is 1 where $z > 0$ and $\alpha$ elsewhere. The value is the slope times $z$.",
        "`np.where(condition, a, b)` chooses entry by entry, which an `if` cannot.",
    ],
    explanation="""
        Both pieces pass through the origin, so the value is the slope times the input. The
        corner has no derivative, but any slope between those of its two sides is a subgradient,
        as for the absolute loss in lab 1.
    """,
)


@leaky_relu.mistake("""You take the larger of z and `leak`, which is flat on the left. The left
    piece is the line `leak * z`.""")
def floor_at_leak(z, leak):
    return np.maximum(z, leak), np.where(z > 0, 1, leak)


@leaky_relu.mistake("Your slope is that of the plain ReLU. On the left it is `leak`, not 0.")
def slope_without_leak(z, leak):
    return np.maximum(z, leak * z), 1.0 * (z > 0)


@leaky_relu.mistake("""Your slopes are stored in an array of integers when `z` is one, so the leak
    is rounded to 0. `np.ones_like` copies the type; `np.ones(z.shape)` gives floats.""")
def integer_slopes(z, leak):
    slope = np.ones_like(z)
    slope[z <= 0] = leak
    return np.maximum(z, leak * z), slope


@leaky_relu.also_right
def halfway_at_the_corner(z, leak):
    return np.maximum(z, leak * z), leak + (1 - leak) * np.heaviside(z, 0.5)


# ---------------------------------------------------------------------------------------------


def pieces(N, D, P):
    def draw(rng):
        X, W, b = rng.normal(size=(N, D)), rng.normal(size=(D, P)), rng.normal(size=P)
        if min(N, P) > 1 and len(set((X @ W + b).argmax(axis=1))) == 1:
            raise Reject
        return {"X": X, "W": W, "b": b}

    return draw


maxout = lab.exercise(
    "maxout",
    main={"three pieces": pieces(6, 2, 3), "two pieces": pieces(5, 4, 2)},
    edge={"one input": pieces(5, 1, 4), "one piece": pieces(4, 3, 1)},
    hints=[
        "Make a table with a row for each sample and a column for each piece. Each row has a "
        "winner of its own.",
        r"If piece $p$ wins at $x$, the value is $x^\top w_p + b_p$ and the gradient is $w_p$.",
        "Use `max` and `argmax` with `axis=1`. Indexing `W.T` by an array picks one row for each "
        "of its entries.",
    ],
    explanation="""
        A small move of x leaves the winner unchanged, so the losing pieces have no say in the
        gradient. A ReLU is the special case with two pieces, one of them fixed at 0. The price
        of the freedom is P times as many weights.
    """,
)


@maxout.mistake("""You take the largest weight for each input. The gradient is the column of the
    piece whose value is largest at that sample.""")
def largest_weight(X, W, b):
    return (X @ W + b).max(axis=1), np.tile(W.max(axis=1), (len(X), 1))


@maxout.mistake("You choose the gradient's piece without the biases. They help decide who wins.")
def winner_without_bias(X, W, b):
    return (X @ W + b).max(axis=1), W.T[(X @ W).argmax(axis=1)]


@maxout.mistake("Your gradients are columns, `(D, N)`. Each sample's gradient is a row.")
def in_columns(X, W, b):
    return (X @ W + b).max(axis=1), W[:, (X @ W + b).argmax(axis=1)]


@maxout.also_right
def sample_by_sample(X, W, b):
    best = [max((x @ w + bias, list(w)) for w, bias in zip(W.T, b)) for x in X]
    return [value for value, _ in best], [w for _, w in best]


# ---------------------------------------------------------------------------------------------


def tilted(down, across):
    def draw(rng):
        rises = np.array([[0, across], [down, rng.normal()]]) * rng.uniform(1, 4, (2, 2))
        return {"table": rng.normal() + rises}

    return draw


table_network = lab.exercise(
    "table_network",
    main={
        "XOR": lambda rng: {"table": np.array([[0.0, 1.0], [1.0, 0.0]])},
        "a rising plane": tilted(1, 1),
        "a falling plane": tilted(-1, -1),
        "a plane that rises one way and falls the other": tilted(1, -1),
    },
    edge={
        "steep": tilted(-500, -300),
        "constant": lambda rng: {"table": np.full((2, 2), float(rng.integers(1, 9)))},
    },
    driver="at_corners",
    compare=Property("fills_table"),
    hints=[
        "One unit carries the plane, and the other repairs the corner (1, 1). A ReLU changes "
        "nothing as long as its input is not negative.",
        r"Give the first unit the plane's two slopes and a bias $B$ so large that it is on at all "
        r"four corners, and take $B$ off again in $c$. The second unit's output weight is "
        r"$t_{11} - t_{10} - t_{01} + t_{00}$.",
        "The sum of `np.abs` of the two slopes is a large enough bias. `np.column_stack` makes "
        "each unit's weights a column of `W`.",
    ],
    explanation="""
        A ReLU that is always on is a linear unit, so a network can do whatever a linear model
        can. The second unit's weight measures how far the table is from a plane: how much the
        effect of one input depends on the other. For XOR it is −2, and the network amounts to
        x₁ + x₂ − 2(x₁ + x₂ − 1)₊.
    """,
)


@table_network.mistake("""Your plane goes through a ReLU as it is, and is cut off wherever it
    falls below `table[0, 0]`. Lift it with the unit's bias, and lower it again with `c`.""")
def plane_is_clipped(table):
    W, _, v, _ = lab.reference.table_network(table)
    return W, np.array([0, -1]), v, table[0, 0]


@table_network.mistake("Your units' weights are the rows of `W`. Each unit needs a column.")
def units_in_rows(table):
    W, b, v, c = lab.reference.table_network(table)
    return W.T, b, v, c


@table_network.mistake("""Your two inputs are swapped. `table[1, 0]` is the output for x₁ = 1 and
    x₂ = 0.""")
def inputs_swapped(table):
    return lab.reference.table_network(table.T)


@table_network.also_right
def repairs_the_origin(table):
    slopes = table[1, 1] - np.array([table[0, 1], table[1, 0]])
    floor = np.minimum(slopes, 0).sum() - 1
    at_origin = table[1, 1] - slopes.sum()
    W = [[-1, slopes[0]], [-1, slopes[1]]]
    return W, [1, -floor], [table[0, 0] - at_origin, 1], at_origin + floor


# ---------------------------------------------------------------------------------------------


def interval(N, steepness):
    def draw(rng):
        ends = {"left": rng.uniform(0.2, 0.4), "right": rng.uniform(0.6, 0.8)}
        x = rng.permutation(np.linspace(0, 1, N)) + rng.normal(0, 0.03, N)
        return {"x": x, **ends, "steepness": steepness * rng.uniform(1, 1.5)}

    return draw


bump = lab.exercise(
    "bump",
    main={"gentle": interval(5, 3), "steeper": interval(7, 15)},
    edge={"very steep": interval(6, 5000)},
    hints=[
        "Left of both steps you have 0 − 0, between them 1 − 0, and beyond both 1 − 1.",
        r"$\sigma(s(x - \text{left})) - \sigma(s(x - \text{right}))$.",
        '`squash(z, "sigmoid")` returns a pair. You need its first part.',
    ],
    explanation="""
        This is a network of two units. Both have the input weight s, their biases are
        −s · left and −s · right, and their output weights are 1 and −1. So a unit's weight sets
        how sharp its step is, and minus its bias over its weight sets where it stands.
    """,
)


@bump.mistake("""You compute σ(s·x − a), which steps at a / s. The steepness multiplies the whole
    of x − a.""")
def bias_not_scaled(x, left, right, steepness):
    return step(steepness * x - left) - step(steepness * x - right)


@bump.mistake("""You multiply a step up by a step down. That looks like a bump, but one hidden
    layer can only add its units: subtract the second step from the first.""")
def multiplied(x, left, right, steepness):
    return step(steepness * (x - left)) * step(steepness * (right - x))


@bump.mistake("Your bump is a dip. The step at `left` comes first, and the other is taken away.")
def dip(x, left, right, steepness):
    return lab.reference.bump(x, right, left, steepness)


@bump.also_right
def up_plus_down(x, left, right, steepness):
    return step(steepness * (x - left)) + step(steepness * (right - x)) - 1


# ---------------------------------------------------------------------------------------------


def stairs(N, K, steepness, span=(0, 1)):
    return lambda rng: {
        "x": np.linspace(*span, N) + rng.normal(0, 0.02, N),
        "heights": rng.normal(size=K),
        "steepness": steepness * rng.uniform(1, 1.5),
    }


staircase = lab.exercise(
    "staircase",
    main={"three heights": stairs(7, 3, 8), "five heights": stairs(6, 5, 25)},
    edge={"two heights": stairs(4, 2, 9), "very steep, and outside": stairs(9, 4, 5000, (-1, 2))},
    hints=[
        "Walk from the left. You start at the first height, and each inner edge changes your "
        "height by some amount.",
        r"$g(x) = h_1 + \sum_{k=1}^{K-1} (h_{k+1} - h_k)\, \sigma(s(x - k/K))$.",
        "`np.diff` gives the changes. `x[:, None] - edges` has a column for each edge, and `@` "
        "adds the columns up with weights.",
    ],
    explanation="""
        The sum of bumps telescopes, so K bumps cost K − 1 units and not 2K. The bumps add up to
        1 everywhere, which makes the result a weighted mean of the heights: however gentle the
        steps, it never overshoots them.
    """,
)


@staircase.mistake("""Your outer bumps stop at 0 and 1, so the sum sags to half its height there.
    The first has no step up, and the last no step down.""")
def sagging_ends(x, heights, steepness):
    edges = itertools.pairwise(np.linspace(0, 1, len(heights) + 1))
    return heights @ [lab.reference.bump(x, left, right, steepness) for left, right in edges]


@staircase.mistake("""Each of your steps adds a whole height, but the earlier steps are still on.
    A step should add the change from one height to the next.""")
def piled_up(x, heights, steepness):
    return lab.reference.staircase(x, np.cumsum(heights), steepness)


@staircase.mistake("Your staircase starts at 0. Add the first height as the constant.")
def from_zero(x, heights, steepness):
    return lab.reference.staircase(x, heights, steepness) - heights[0]


@staircase.also_right
def bump_by_bump(x, heights, steepness):
    edges = [-np.inf, *np.linspace(0, 1, len(heights) + 1)[1:-1], np.inf]
    return sum(
        h * lab.reference.bump(x, *edges[k : k + 2], steepness) for k, h in enumerate(heights)
    )


# ---------------------------------------------------------------------------------------------


def dots(n):
    return lambda rng: {"knots": rng.uniform(0.3, 2, n).cumsum() - 3, "values": rng.normal(size=n)}


relu_interpolant = lab.exercise(
    "relu_interpolant",
    main={"four knots": dots(4), "seven knots": dots(7)},
    edge={
        "one segment": dots(2),
        "whole numbers": lambda rng: {
            "knots": rng.integers(2, 6, 5).cumsum(),
            "values": rng.permutation(9)[:5],
        },
    },
    hints=[
        "Find the slope that each segment needs. A new hinge only has to supply what the earlier "
        "ones do not.",
        r"With $m_k = (y_{k+1} - y_k) / (a_{k+1} - a_k)$: $c = y_0$, $v_0 = m_0$ and "
        r"$v_k = m_k - m_{k-1}$.",
        "`np.diff` takes differences of neighbours, and `prepend=0` keeps the first slope.",
    ],
    explanation="""
        The weights are differences of differences: a discrete second derivative. Where the
        points lie on a line the weight is 0 and the unit could go, so a thrifty network would
        crowd its knots where the curve bends. Solving the K + 1 equations g(aₖ) = yₖ gives the
        same answer, because their matrix is triangular with no zero on its diagonal.
    """,
)


@relu_interpolant.mistake("""You give each hinge its segment's whole slope, but the earlier hinges
    are still on. Its weight is the change of slope.""")
def whole_slopes(knots, values):
    return np.diff(values) / np.diff(knots), values[0]


@relu_interpolant.mistake("""You treat the knots as one apart. Divide each rise by the length of
    its own segment.""")
def unit_spacing(knots, values):
    return np.diff(np.diff(values), prepend=0), values[0]


@relu_interpolant.mistake("""The first hinge is missing. Left of the first knot the slope is 0, so
    its weight is the first segment's slope.""")
def first_hinge_missing(knots, values):
    return np.diff(np.diff(values) / np.diff(knots)), values[0]


@relu_interpolant.also_right
def by_equations(knots, values):
    hinges = np.maximum(knots[1:, None] - knots[:-1], 0)
    return np.linalg.solve(hinges, values[1:] - values[0]), values[0]


# ---------------------------------------------------------------------------------------------


def scattered(N, D, K, M):
    def draw(rng):
        X = rng.normal(size=(N, D))
        return {
            "X": X,
            "y": rng.normal(2, 1, N),
            "centres": X[:K] + rng.normal(0, 0.2, (K, D)),
            "radius": rng.uniform(1.2, 1.6),
            "X_new": rng.normal(size=(M, D)),
        }

    return draw


def repeated_centre(rng):
    case = scattered(8, 2, 3, 5)(rng)
    return case | {"centres": case["centres"][[0, 1, 2, 1]]}


rbf_network = lab.exercise(
    "rbf_network",
    main={"a plane": scattered(9, 2, 3, 5), "four dimensions": scattered(7, 4, 2, 3)},
    edge={"one unit on a line": scattered(6, 1, 1, 4), "a repeated centre": repeated_centre},
    hints=[
        "You need the same features twice: for `X`, to fit, and for `X_new`, to predict. Write "
        "a small inner function.",
        r"Row $n$ of $\Phi$ is a 1, then $\exp(-\lVert x_n - \mu_k\rVert^2 / 2r^2)$ for each "
        r"$k$. Minimise $\lVert y - \Phi w\rVert$, and return $\Phi_\text{new} w$.",
        "`points[:, None] - centres` has shape `(N, K, D)`. `np.linalg.lstsq` copes with "
        "repeated columns.",
    ],
    explanation="""
        The hidden layer is a change of features, and the output layer is lab 1. With a repeated
        centre the two heights are not determined, but their sum is, and so are the predictions.
        Far from all centres every unit is silent and the network answers c, whereas a ReLU
        network carries on along its last slope.
    """,
)


def fitted(unit, constant=True):
    def network(X, y, centres, radius, X_new):
        rows = np.array(
            [[unit(np.linalg.norm(x - m), radius) for m in centres] for x in [*X, *X_new]]
        )
        Phi = np.insert(rows, len(centres), float(constant), axis=1)
        return Phi[len(X) :] @ np.linalg.pinv(Phi[: len(X)], rcond=1e-12) @ y

    return network


@rbf_network.mistake("You fit the bumps without the constant c. Add a column of ones.")
def no_constant(*arguments):
    return fitted(lambda d, r: np.exp(-((d / r) ** 2) / 2), constant=False)(*arguments)


@rbf_network.mistake("""Your units are exp(−d² / r²), which is right under another convention.
    Ours divide by 2r², so that r is a standard deviation.""")
def without_the_two(*arguments):
    return fitted(lambda d, r: np.exp(-((d / r) ** 2)))(*arguments)


@rbf_network.mistake("You use the distance where the formula has its square.")
def unsquared(*arguments):
    return fitted(lambda d, r: np.exp(-d / (2 * r**2)))(*arguments)


@rbf_network.also_right
def loops_and_pseudo_inverse(*arguments):
    return fitted(lambda d, r: np.exp(-((d / r) ** 2) / 2))(*arguments)
