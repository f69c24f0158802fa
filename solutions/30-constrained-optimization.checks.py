"""Checks for constrained optimisation."""

import numpy as np
from scipy.sparse import csr_array

from autograde.checking import Checks, Probe, Property, Reject

lab = Checks()


def quadratic(D, K, rank=None):
    def draw(rng):
        root = rng.normal(size=(rank or D + 3, D))
        case = {"Q": root.T @ root, "c": rng.normal(size=D)}
        return case | {"A": rng.normal(size=(K, D)), "b": rng.normal(size=K)}

    return draw


def flat_direction(rng):
    case = quadratic(3, 1)(rng)
    case["Q"][0] = case["Q"][:, 0] = 0
    return case


lagrange_solve = lab.exercise(
    "lagrange_solve",
    main={"two constraints": quadratic(5, 2), "three constraints": quadratic(4, 3)},
    edge={"one constraint": quadratic(3, 1), "singular Q": flat_direction},
    hints=[
        r"There are $D + K$ unknowns, $w$ and $\nu$, and as many equations. Solve for all at "
        "once, and then cut the result in two.",
        r"The first $D$ rows say $Qw + A^\top \nu = -c$, and the last $K$ say $Aw = b$.",
        "`np.block` builds a matrix from a nested list of blocks; the corner is "
        "`np.zeros((K, K))`. `np.concatenate` joins the right side.",
    ],
    explanation="""
        The big matrix is symmetric but has negative eigenvalues: the solution is a saddle of
        the Lagrangian, lowest in w and highest in ν. So descending on both would not find it.
        Q need only curve upwards in the directions that the constraints allow, which is why a
        fund without any risk does no harm.
    """,
)


@lagrange_solve.mistake("""Your multipliers have the opposite sign, which is right under another
    convention. Our Lagrangian adds νᵀ(Aw − b), so ∇f + Aᵀν = 0.""")
def subtracts_the_charge(Q, c, A, b):
    w, nu = lab.reference.lagrange_solve(Q, c, A, b)
    return w, -nu


@lagrange_solve.mistake("""You minimise wᵀQw / 2 − cᵀw. The gradient is Qw + c, so c changes its
    sign when it moves to the right side.""")
def keeps_the_sign_of_c(Q, c, A, b):
    return lab.reference.lagrange_solve(Q, -c, A, b)


@lagrange_solve.mistake("""You invert Q, which may be singular even though the whole system is
    not. Solve for w and ν together.""")
def eliminates_w(Q, c, A, b):
    inverse = np.linalg.inv(Q)
    nu = -np.linalg.solve(A @ inverse @ A.T, b + A @ inverse @ c)
    return -inverse @ (c + A.T @ nu), nu


@lagrange_solve.also_right
def within_the_null_space(Q, c, A, b):
    start, free = np.linalg.pinv(A) @ b, np.linalg.svd(A)[2][len(A) :]
    w = start - np.linalg.solve(free @ Q @ free.T, free @ (Q @ start + c)) @ free
    return w, np.linalg.lstsq(A.T, -(Q @ w + c))[0]


# ---------------------------------------------------------------------------------------------


def claim(D, K, J, off=1.0, excess=(-1, 1), mu=(-1, 1)):
    """`off` is how far the equations are missed; the two ranges are for the inequalities."""

    def draw(rng):
        w, A, G = rng.normal(size=D), rng.normal(size=(K, D)), rng.normal(size=(J, D))
        return {
            "g": rng.normal(size=D),
            "w": w,
            "A": A,
            "b": A @ w + off * rng.uniform(0.5, 1, K),
            "G": G,
            "h": G @ w - rng.uniform(*excess, J),
            "nu": rng.normal(size=K),
            "mu": rng.uniform(*mu, J),
        }

    return draw


def pulls_downwards(rng):
    case = claim(4, 2, 3, excess=(-3, -2), mu=(0.2, 2))(rng)
    return case | {"g": case["g"] - 20}


def true_proof(rng):
    # Whole numbers, so that every violation is exactly zero.
    w, nu = rng.integers(-3, 4, 3), rng.integers(1, 4, 1)
    A, G = rng.integers(-3, 4, (1, 3)), rng.integers(-3, 4, (4, 3))
    mu, slack = np.array([2, 0, 1, 0]), np.array([0, 3, 0, 1])
    case = {"g": -nu @ A - mu @ G, "w": w, "A": A, "b": A @ w, "G": G, "h": G @ w + slack}
    return {name: 1.0 * value for name, value in (case | {"nu": nu, "mu": mu}).items()}


kkt_violations = lab.exercise(
    "kkt_violations",
    main={
        "through a wall": claim(3, 2, 5, off=0.1, excess=(-1, 3)),
        "clear of the walls": pulls_downwards,
        "walls that pull": claim(5, 3, 4, off=-2, mu=(-2, 0.5)),
    },
    edge={
        "a true proof": true_proof,
        "no equations": claim(3, 0, 2, excess=(-2, -1)),
        "no inequalities": claim(4, 2, 0),
    },
    hints=[
        "Turn each condition into a vector whose positive entries are failures. An equation "
        "fails on both sides, and an inequality on one.",
        r"The vectors are $\lvert g + A^\top\nu + G^\top\mu\rvert$; $\lvert Aw - b\rvert$ joined "
        r"to $Gw - h$; $-\mu$; and $\lvert \mu \odot (Gw - h)\rvert$.",
        "`np.max(v, initial=0)` is never below 0, and works on an empty array.",
    ],
    explanation="""
        `initial=0` does two jobs: it ignores the inequalities that hold with room to spare, and
        it gives an answer when there are none. Checking takes a few matrix-vector products,
        however hard the point was to find. Solvers watch much the same four numbers to decide
        when to stop.
    """,
)


def with_one_changed(place, violation):
    def judge(*arguments):
        found = list(lab.reference.kkt_violations(*arguments))
        found[place] = violation(*arguments)
        return tuple(found)

    return judge


@kkt_violations.mistake("""You count the distance to a wall as a violation even on its allowed
    side. Take the absolute value for the equations only.""")
def walls_as_equations(*arguments):
    def violation(g, w, A, b, G, h, nu, mu):
        return np.abs([*(A @ w - b), *(G @ w - h)]).max()

    return with_one_changed(1, violation)(*arguments)


@kkt_violations.mistake("""You add up the products μⱼ(Gw − h)ⱼ, in which failures of opposite sign
    cancel. Take the largest absolute value among them.""")
def summed_products(*arguments):
    return with_one_changed(3, lambda g, w, A, b, G, h, nu, mu: abs(mu @ (G @ w - h)))(*arguments)


@kkt_violations.mistake("""You measure stationarity by the length of the vector, which is right
    under another convention. Here it is the largest absolute entry.""")
def euclidean(*arguments):
    def violation(g, w, A, b, G, h, nu, mu):
        return np.linalg.norm(g + nu @ A + mu @ G)

    return with_one_changed(0, violation)(*arguments)


@kkt_violations.also_right
def row_by_row(g, w, A, b, G, h, nu, mu):
    force = sum((price * row for price, row in zip([*nu, *mu], [*A, *G])), g)
    misses = [abs(row @ w - target) for row, target in zip(A, b)]
    beyond = [row @ w - limit for row, limit in zip(G, h)]
    products = [abs(price * gap) for price, gap in zip(mu, beyond)]
    return [max(abs(force)), max([0, *misses, *beyond]), -min([0, *mu]), max([0, *products])]


# ---------------------------------------------------------------------------------------------


def point(D, low, high, totals=(1.3, 2.5)):
    return lambda rng: {"v": rng.uniform(low, high, D), "total": rng.uniform(*totals)}


project_simplex = lab.exercise(
    "project_simplex",
    main={
        "some entries drop out": point(7, -2, 3),
        "positive, but too much": point(9, 0.01, 2),
        "too little in all": point(4, -0.1, 0.25),
    },
    edge={
        "one entry": point(1, -2, 0),
        "all negative": point(5, -9, -5),
        "equal entries": lambda rng: {"v": rng.permutation([3.0, 3, 3, -1, -1]), "total": 2.0},
    },
    hints=[
        "Sort only to find θ. Then subtract it from the original `v`, so that the entries keep "
        "their places.",
        r"For $k = 1, \dots, D$ find $\theta_k$ from the $k$ largest entries. Take the largest "
        r"$\theta_k$, and return $\max(v - \theta, 0)$.",
        "`np.sort(v)[::-1]` puts the largest first, `np.cumsum` gives all D sums, and "
        "`np.arange(1, D + 1)` gives the k.",
    ],
    explanation="""
        The projection subtracts the same amount from every entry, like a tide that rises until
        exactly `total` is left above the water. θ is negative when there was too little to
        begin with. Small entries go under and become exactly zero, which rescaling would never
        do. The sort makes the cost D log D.
    """,
)


@project_simplex.mistake("""You clip the negative entries and rescale. That gives an allowed
    point, but not the nearest: the projection subtracts one number θ from all entries.""")
def rescales(v, total):
    return total * np.maximum(v, 0) / np.maximum(v, 0).sum()


@project_simplex.mistake("""You shift all D entries to the right sum and then clip, which raises
    the sum again. θ must come from the entries that stay positive.""")
def shifts_once(v, total):
    return np.maximum(v - (v.sum() - total) / len(v), 0)


@project_simplex.mistake("""Your result is in sorted order. Use the sorted copy to find θ, and
    subtract θ from `v` itself.""")
def stays_sorted(v, total):
    return lab.reference.project_simplex(np.sort(v)[::-1], total)


@project_simplex.also_right
def by_bisection(v, total):
    low, high = v.max() - total, v.max()
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if np.maximum(v - middle, 0).sum() > total else (low, middle)
    return np.clip(v - low, 0, None)


# ---------------------------------------------------------------------------------------------


def boxed(D, n_steps):
    def draw(rng):
        centre = rng.uniform(-0.3, 0.3, D)
        centre[0] = rng.choice([-1, 1]) * rng.uniform(5, 8)
        return {
            "gradient": Probe("wavy_gradient", centre=centre),
            "project": Probe("into_box", size=rng.uniform(1, 1.3)),
            "w0": rng.uniform(-0.8, 0.8, D),
            "step_size": rng.uniform(0.1, 0.2),
            "n_steps": n_steps,
        }

    return draw


projected_gradient = lab.exercise(
    "projected_gradient",
    main={"one step": boxed(3, 1), "four steps": boxed(5, 4), "seven steps": boxed(4, 7)},
    edge={"no steps": boxed(3, 0)},
    hints=[
        "It is gradient descent with one more call in the loop. The next gradient is taken at "
        "the projected point.",
        r"Repeat $w \leftarrow P(w - \gamma \nabla f(w))$, from $w = w_0$.",
        "`gradient` and `project` each take one vector. Do not use `-=` on `w0`.",
    ],
    explanation="""
        The loop knows nothing about the constraint: `project` carries all of it. Projecting
        onto a convex set never moves two points further apart, so the step sizes that are safe
        without the constraint are safe with it. Every point on the way is allowed, and so you
        may stop at any time.
    """,
)


@projected_gradient.mistake("""You project only once, at the end. The nearest allowed point to the
    free minimum is in general not the best allowed point: project after every step.""")
def projects_at_the_end(gradient, project, w0, step_size, n_steps):
    return project(lab.reference.projected_gradient(gradient, np.array, w0, step_size, n_steps))


@projected_gradient.mistake("""You project before the step, so your last point may be outside the
    set. Step first, and then project.""")
def projects_first(gradient, project, w0, step_size, n_steps):
    w = w0
    for _ in range(n_steps):
        w = project(w) - step_size * gradient(project(w))
    return w


@projected_gradient.mistake("""You project the gradient. It is the new point that has to be
    allowed: project w − γ∇f(w) as a whole.""")
def projects_the_gradient(gradient, project, w0, step_size, n_steps):
    descend = lab.reference.projected_gradient
    return descend(lambda w: project(gradient(w)), np.array, w0, step_size, n_steps)


@projected_gradient.also_right
def recursively(gradient, project, w0, step_size, n_steps):
    if n_steps == 0:
        return w0.copy()
    w = recursively(gradient, project, w0, step_size, n_steps - 1)
    return project(w - step_size * gradient(w))


# ---------------------------------------------------------------------------------------------


def near_a_ball(D, norm, share):
    """The radius is that share of the point's own norm."""

    def draw(rng):
        v = rng.uniform(0.1, 3, D) * rng.permutation(np.resize([1, -1], D))
        radius = np.linalg.norm(v, norm) * share * rng.uniform(0.95, 1.05)
        return {"v": v, "radius": radius, "norm": norm}

    return draw


project_ball = lab.exercise(
    "project_ball",
    main={
        "far outside the L1 ball": near_a_ball(6, 1, 0.3),
        "just outside the L1 ball": near_a_ball(5, 1, 0.85),
        "outside the L2 ball": near_a_ball(4, 2, 0.6),
    },
    edge={
        "inside the L1 ball": near_a_ball(4, 1, 1.4),
        "inside the L2 ball": near_a_ball(5, 2, 1.15),
        "the origin": lambda rng: {"v": np.zeros(3), "radius": rng.uniform(1, 2), "norm": 2},
    },
    hints=[
        "There are three cases: inside the ball, outside the round one, and outside the diamond.",
        r"Outside the L2 ball the answer is $R\,v / \lVert v\rVert_2$. Outside the L1 ball, "
        r"project $\lvert v\rvert$ onto the simplex with sum $R$, and put the signs back.",
        "`np.linalg.norm(v, norm)` gives either norm. `np.sign`, `np.abs` and your "
        "`project_simplex` do the rest.",
    ],
    explanation="""
        The L2 projection multiplies every entry by the same factor, so none becomes zero. The L1
        projection takes the same amount off every entry and stops at zero: it is the lasso's
        soft thresholding, with the threshold chosen to meet the budget. Testing for the inside
        first also avoids dividing by the length of the zero vector.
    """,
)


@project_ball.mistake("""You scale the point onto the L1 ball. That lands on its surface, but not
    at the nearest point. Use `project_simplex` on the absolute values.""")
def scales_in_both_norms(v, radius, norm):
    return v * radius / max(radius, np.linalg.norm(v, norm))


@project_ball.mistake("""You move points from inside the ball out to its surface. They are allowed
    already, so return them as they are.""")
def onto_the_surface(v, radius, norm):
    if norm == 2:
        return v * radius / np.linalg.norm(v)
    return np.sign(v) * lab.reference.project_simplex(np.abs(v), radius)


@project_ball.mistake("""Outside the L1 ball you lose the signs. Multiply the projected sizes by
    `np.sign(v)`.""")
def loses_the_signs(v, radius, norm):
    w = lab.reference.project_ball(v, radius, norm)
    return np.abs(w) if norm == 1 and np.abs(v).sum() > radius else w


@project_ball.also_right
def by_a_threshold(v, radius, norm):
    if norm == 2:
        return v / max(1, np.sqrt(v @ v) / radius)
    sizes = sorted(abs(v), reverse=True)
    theta = max(0, *((sum(sizes[:k]) - radius) / k for k in range(1, len(v) + 1)))
    return v - np.clip(v, -theta, theta)


# ---------------------------------------------------------------------------------------------


def lasso(N, D, n_steps):
    def draw(rng):
        X, w = rng.normal(size=(N, D)), np.resize([3, -2, 0], D) * rng.uniform(0.8, 1.2, D)
        settings = {"lam": rng.uniform(0.2, 0.4), "rho": rng.uniform(1.3, 2), "n_steps": n_steps}
        return {"X": X, "y": X @ w + rng.normal(size=N) / 3} | settings

    return draw


admm_lasso = lab.exercise(
    "admm_lasso",
    main={"one round": lasso(7, 3, 1), "three rounds": lasso(9, 5, 3), "longer": lasso(8, 6, 12)},
    edge={
        "more features than samples": lasso(3, 5, 4),
        "a penalty that zeroes all": lambda rng: lasso(6, 3, 5)(rng) | {"lam": 90.0},
    },
    hints=[
        "Only `z` and `u` are carried from round to round; `w` is found afresh. The matrix of the "
        "first move never changes, so build it before the loop.",
        r"With $v = w + u$, the second move is "
        r"$z = \operatorname{sign}(v) \max(\lvert v\rvert - \lambda/\rho,\, 0)$.",
        "Use `np.linalg.solve`, `np.sign` and `np.maximum`. If `z` and `u` start as one array, "
        "do not change either in place.",
    ],
    explanation="""
        The first move is ridge regression towards z − u, so it has one solution even with more
        features than samples. Its matrix never changes, and a library factorises it once. At
        rest w = z, and the first move then says that the loss's gradient is −ρu. The second
        keeps every entry of ρu within ±λ. Together these are the lasso's KKT conditions.
    """,
    equivalent={
        "z = np.sign(w) * np.maximum(np.abs(w + u) - lam / rho, 0)": (
            "|u| never exceeds λ / ρ, so w + u passes the threshold only on the side of w"
        )
    },
)


def admm_with(returns="z", remembers=True):
    def solve(X, y, lam, rho, n_steps):
        # In terms of the multiplier ν itself, with the first move as a least-squares problem.
        N, D = X.shape
        rows, z, nu = np.vstack([X, np.sqrt(N * rho) * np.eye(D)]), np.zeros(D), np.zeros(D)
        for _ in range(n_steps):
            w = np.linalg.lstsq(rows, np.concatenate([y, np.sqrt(N * rho) * (z - nu / rho)]))[0]
            z = (rho * w + nu - np.clip(rho * w + nu, -lam, lam)) / rho
            nu = remembers * nu + rho * (w - z)
        return {"w": w, "z": z}[returns]

    return solve


@admm_lasso.mistake("""You threshold by λ. The spring has the stiffness ρ, so the threshold is
    λ / ρ.""")
def thresholds_by_lam(X, y, lam, rho, n_steps):
    return lab.reference.admm_lasso(X, y, lam * rho, rho, n_steps)


@admm_lasso.mistake("""You use XᵀX and Xᵀy, which is right under another convention, with a summed
    loss. Ours is a mean: divide both by N.""")
def summed_loss(X, y, lam, rho, n_steps):
    return lab.reference.admm_lasso(X, y, lam / len(y), rho / len(y), n_steps)


@admm_lasso.mistake("You return w, whose zeros are only approximate. Return z.")
def returns_w(*arguments):
    return admm_with(returns="w")(*arguments)


@admm_lasso.mistake("""You set u to w − z, which forgets the price reached so far. Add w − z to
    the old u.""")
def forgets_the_price(*arguments):
    return admm_with(remembers=False)(*arguments)


@admm_lasso.also_right
def with_the_unscaled_multiplier(*arguments):
    return admm_with()(*arguments)


# ---------------------------------------------------------------------------------------------


def network(*pipes):
    """Pipes are (from, to, size), from node 0 to the last node, before all are shuffled."""

    def draw(rng):
        table = rng.permutation(np.array(pipes))
        names = rng.permutation(table[:, :2].max() + 1)
        return {
            "edges": names[table[:, :2]],
            "capacities": table[:, 2] * rng.uniform(0.8, 1.2, len(table)),
            "n_nodes": len(names),
            "source": int(names[0]),
            "sink": int(names[-1]),
        }

    return draw


max_flow_program = lab.exercise(
    "max_flow_program",
    main={
        "a bridge": network((0, 1, 9), (0, 2, 2), (1, 2, 3), (1, 3, 2), (2, 3, 9)),
        "a pipe that points back": network(
            (0, 1, 8), (1, 2, 2), (3, 1, 5), (0, 3, 1), (2, 4, 6), (3, 4, 7), (2, 3, 3)
        ),
    },
    edge={
        "pipes into the source and out of the sink": network(
            (0, 1, 9), (1, 0, 9), (1, 2, 2), (2, 3, 9), (3, 2, 9)
        ),
        "twin pipes and a dead end": network((0, 1, 2), (0, 1, 3), (1, 3, 9), (1, 2, 4)),
    },
    driver="dense_program",
    compare=Property("is_max_flow_program", same_form=False),
    hints=[
        "Make a matrix with a row for each node and a column for each pipe, whose product with "
        "the flows is the net inflow of every node.",
        "A pipe's column has −1 where it starts and +1 where it ends. The rows of the ordinary "
        "nodes must give 0. The source's row is the objective, since `linprog` minimises.",
        "Fill `np.zeros((n_nodes, len(edges)))` in a loop. `np.delete(B, [source, sink], axis=0)` "
        "drops two rows, and `bounds` is a list of `(0, capacity)`.",
    ],
    explanation="""
        One matrix, the incidence matrix of the network, supplies both the constraints and the
        objective. Its columns add up to zero, so whatever leaves the source must arrive at the
        sink, and either can be the objective. It also has the rare property that, with whole
        capacities, every corner of the allowed set is whole. So this program can assign people
        to jobs without ever splitting a person, which set cover's cannot promise.
    """,
)


@max_flow_program.mistake("""`linprog` minimises, so your program sends as little as it can.
    Negate the objective.""")
def minimises_the_flow(*arguments):
    program = lab.reference.max_flow_program(*arguments)
    return program | {"c": -program["c"]}


@max_flow_program.mistake("""You count what leaves the source and not what comes back, so water
    that goes round in a circle scores too. Use the net flow.""")
def gross_outflow(*arguments):
    program = lab.reference.max_flow_program(*arguments)
    return program | {"c": np.minimum(program["c"], 0)}


@max_flow_program.mistake("""You demand that inflow equals outflow at the source and the sink as
    well, so nothing can get through. Leave those two rows out.""")
def balances_every_node(edges, capacities, n_nodes, source, sink):
    program = lab.reference.max_flow_program(edges, capacities, n_nodes, source, sink)
    rows = np.eye(n_nodes)[:, edges[:, 1]] - np.eye(n_nodes)[:, edges[:, 0]]
    return program | {"A_eq": rows, "b_eq": np.zeros(n_nodes)}


@max_flow_program.also_right
def with_a_return_pipe(edges, capacities, n_nodes, source, sink):
    E, pipes = len(edges), [*edges.tolist(), [sink, source]]
    balance = [[(node == a) - (node == b) for a, b in pipes] for node in range(n_nodes)]
    limits = {"A_ub": np.eye(E, E + 1), "b_ub": capacities}
    return {"c": [0] * E + [-1], "A_eq": balance, "b_eq": [0] * n_nodes} | limits


@max_flow_program.also_right
def into_the_sink_with_inequalities_only(edges, capacities, n_nodes, source, sink):
    out = np.array([1.0 * (edges[:, 0] == n) - (edges[:, 1] == n) for n in range(n_nodes)])
    inner = out[[n not in (source, sink) for n in range(n_nodes)]]
    rows = np.vstack([inner, -inner, np.eye(len(edges))])
    limits = np.concatenate([np.zeros(2 * len(inner)), capacities])
    return {"c": 3 * out[sink], "A_ub": rows, "b_ub": limits, "bounds": (0, None)}


# ---------------------------------------------------------------------------------------------


def sets(N, K):
    def draw(rng):
        covers = rng.random((N, K)) < 0.35
        if not covers.any(axis=1).all():
            raise Reject
        return {"covers": covers, "costs": rng.uniform(1, 4, K)}

    return draw


def an_empty_set(rng):
    case = sets(5, 6)(rng)
    return {"covers": np.insert(case["covers"], 0, False, 1), "costs": np.r_[0.1, case["costs"]]}


def one_set_holds_all(rng):
    case = sets(4, 6)(rng)
    case["covers"][:, 2], case["costs"][2] = True, rng.uniform(0.3, 0.8)
    return case


greedy_cover = lab.exercise(
    "greedy_cover",
    main={"more elements than sets": sets(12, 7), "more sets than elements": sets(9, 11)},
    edge={"an empty set": an_empty_set, "one set is enough": one_set_holds_all},
    hints=[
        "Keep track of the elements that are still uncovered. What a set is worth changes after "
        "every choice.",
        "Count the uncovered elements in each set. The lowest cost per element is the highest "
        "count per cost, and that way round nothing is divided by zero.",
        "With a boolean vector `left`, the counts are `covers[left].sum(axis=0)`. After choosing "
        "`k`, `left & ~covers[:, k]` is what remains.",
    ],
    explanation="""
        Dropping the covered rows leaves a smaller problem of the same kind, with the same
        column numbers. A set that was chosen has nothing new to offer, so it is never chosen
        again. Greedy never goes back either: a later choice may make an earlier one needless,
        and a final pass that drops such sets is a cheap improvement.
    """,
    equivalent={
        "best = int(np.argmax(covers.mean(axis=0) / costs))": "all counts shrink by the same factor"
    },
)


def greedy_with(merit):
    def choose(covers, costs):
        left, chosen = np.ones(len(covers), dtype=bool), []
        while left.any():
            new = covers[left].sum(axis=0)
            chosen.append(np.where(new > 0, merit(new, covers.sum(axis=0), costs), -1).argmax())
            left &= ~covers[:, chosen[-1]]
        return chosen

    return choose


@greedy_cover.mistake("""You take the set with the most new elements, which is right only when all
    costs are equal. Weigh the count against the cost.""")
def ignores_the_costs(covers, costs):
    return greedy_with(lambda new, size, costs: new)(covers, costs)


@greedy_cover.mistake("""You rate a set by all of its elements, even those that are covered
    already. Count the new ones again after each choice.""")
def counts_old_elements(covers, costs):
    return greedy_with(lambda new, size, costs: size / costs)(covers, costs)


@greedy_cover.mistake(
    "These are the right sets, but sorted. Keep the order in which you chose them."
)
def sorted_sets(covers, costs):
    return sorted(lab.reference.greedy_cover(covers, costs))


@greedy_cover.also_right
def with_python_sets(covers, costs):
    members = [set(np.flatnonzero(column)) for column in covers.T]
    left, chosen = set(range(len(covers))), []
    while left:
        _, k = min(
            (costs[k] / len(held & left), k) for k, held in enumerate(members) if held & left
        )
        chosen.append(k)
        left -= members[k]
    return np.array(chosen)


# ---------------------------------------------------------------------------------------------


def odd_ring(rng):
    """Neighbouring pairs round a ring of five, where halves are best, and one dear set."""
    ring = np.eye(5, dtype=bool)
    covers = np.column_stack([ring | np.roll(ring, 1, axis=0), np.ones(5, dtype=bool)])
    order, costs = rng.permutation(6), np.r_[rng.uniform(1.8, 2.2, 5), 9.0]
    return {"covers": covers[:, order], "costs": costs[order]}


def forced_overlap(rng):
    covers = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 1, 1]], dtype=bool)
    return {"covers": covers[:, rng.permutation(3)], "costs": rng.uniform(1, 4, 3)}


cover_program = lab.exercise(
    "cover_program",
    main={"random sets": sets(9, 7), "halves are best": odd_ring},
    edge={"an element covered twice": forced_overlap},
    driver="dense_program",
    compare=Property("is_cover_program", same_form=False),
    hints=[
        "There is a variable for each set and a constraint for each element. `linprog` knows "
        "only ≤, and your constraints say ≥.",
        r"With $C$ for `covers`, $Cx \ge 1$ is the same as $-Cx \le -1$.",
        "NumPy refuses to negate booleans, so use `covers.astype(float)` first. The default "
        "bounds are fine.",
    ],
    explanation="""
        The bound x ≤ 1 is harmless but not needed: more than one of a set covers nothing more,
        and costs more. The multipliers of this program are prices for the elements, such that
        no set holds more value than it costs. Their total is the floor, and anyone can check
        it without solving anything.
    """,
)


@cover_program.mistake("""Your constraints say that each element is covered at most once, and
    buying nothing meets them. Negate both sides to turn ≥ into ≤.""")
def at_most_once(covers, costs):
    return {"c": costs, "A_ub": covers.astype(float), "b_ub": np.ones(len(covers))}


@cover_program.mistake("""You demand that each element is covered exactly once, which may be dear
    or impossible. Sets may overlap: use inequalities.""")
def exactly_once(covers, costs):
    return {"c": costs, "A_eq": covers.astype(float), "b_eq": np.ones(len(covers))}


@cover_program.mistake("You minimise the number of sets. Their costs differ: use them as `c`.")
def counts_the_sets(covers, costs):
    return lab.reference.cover_program(covers, np.ones(len(costs)))


@cover_program.also_right
def with_a_sparse_matrix(covers, costs):
    return {"c": costs, "A_ub": -csr_array(covers, dtype=float), "b_ub": -np.ones(len(covers))}


@cover_program.also_right
def with_surplus_variables(covers, costs):
    N, K = covers.shape
    return {
        "c": np.concatenate([costs / costs.sum(), np.zeros(N)]),
        "A_eq": np.hstack([covers, -np.eye(N)]),
        "b_eq": [1] * N,
        "bounds": [(0, 1)] * K + [(0, None)] * N,
    }
