"""Checks for the optimisers."""

import numpy as np

from autograde.checking import Checks, Probe, Property, Reject

lab = Checks()


def symmetric(rng, eigenvalues):
    turn, _ = np.linalg.qr(rng.normal(size=(len(eigenvalues),) * 2))
    return (turn * eigenvalues) @ turn.T


def positive_definite(rng, D):
    return symmetric(rng, np.geomspace(0.4, 6, D) * rng.uniform(0.8, 1.2, D))


# ---------------------------------------------------------------------------------------------


def chord(D, T, ripple):
    def draw(rng):
        f = Probe("rippled", A=positive_definite(rng, D), ripple=ripple)
        ts = np.sort(rng.uniform(0.05, 0.95, T))
        return {"f": f, "a": rng.normal(size=D), "b": rng.normal(size=D), "ts": ts}

    return draw


def over_a_hump(rng):
    ends = {"a": rng.uniform(-1.8, -1, 2), "b": rng.uniform(1, 1.8, 2)}
    return chord(2, 5, 9.0)(rng) | ends


chord_gap = lab.exercise(
    "chord_gap",
    main={"over a hump": over_a_hump, "ripples": chord(3, 7, 4.0), "a bowl": chord(4, 6, 0.0)},
    edge={"one value of t": chord(3, 1, 2.5)},
    hints=[
        "For each t there are two heights: that of `f` at a mix of the two points, and the same "
        "mix of the heights at the two ends.",
        r"Take the largest of $f((1-t)a + tb) - (1-t)f(a) - t f(b)$.",
        "A list comprehension over `ts` calls `f` on one point at a time. `np.max` or `max` "
        "finishes it.",
    ],
    explanation="""
        The test needs only values of `f`, so it works on functions with corners, and on code
        whose formula you do not know. Compare its result with a small tolerance and not with
        0: on a straight stretch the two heights are equal, and rounding can put either on top.
    """,
)


def gaps(f, a, b, ts):
    return np.array([f(a + t * (b - a)) - f(a) - t * (f(b) - f(a)) for t in ts])


@chord_gap.mistake("""You subtract the graph from the chord. We look for places where the graph
    is the higher one, so subtract the other way round.""")
def chord_minus_graph(f, a, b, ts):
    return np.max(-gaps(f, a, b, ts))


@chord_gap.mistake("""You take the size of the gap and lose its sign. Only a graph above the
    chord speaks against convexity.""")
def unsigned(f, a, b, ts):
    return np.max(np.abs(gaps(f, a, b, ts)))


@chord_gap.mistake("""You use t·a + (1 − t)·b, which is right under another convention. Here
    t = 0 stands for `a`, and t = 1 for `b`.""")
def from_the_other_end(f, a, b, ts):
    return np.max(gaps(f, b, a, ts))


@chord_gap.mistake("""Your result is never negative. Did the running maximum start at 0? When the
    graph stays below the chord, return the negative gap.""")
def starts_at_zero(f, a, b, ts):
    return max(0, *gaps(f, a, b, ts))


@chord_gap.also_right
def from_one_end(f, a, b, ts):
    return max(gaps(f, a, b, ts))


# ---------------------------------------------------------------------------------------------


def curved(*eigenvalues):
    def draw(rng):
        gradient = Probe("rippled_gradient", A=symmetric(rng, eigenvalues), ripple=0.1)
        w = rng.normal(size=len(eigenvalues))
        return {"gradient": gradient, "w": w, "h": rng.uniform(0.01, 0.03)}

    return draw


lowest_curvature = lab.exercise(
    "lowest_curvature",
    main={"a bowl": curved(0.9, 2, 5), "a saddle": curved(-3, 0.7, 2, 4)},
    edge={"one weight": curved(1.5), "a summit": curved(-4, -1)},
    hints=[
        "Nudge one weight up and down. The whole gradient changes, and that change, divided by "
        "the distance, is one column of the Hessian.",
        r"Column $d$ is $\big(\nabla f(w + h e_d) - \nabla f(w - h e_d)\big) / 2h$.",
        "The rows of `h * np.eye(len(w))` are the nudges. `np.linalg.eigvalsh` gives the "
        "eigenvalues of a symmetric matrix, lowest first.",
    ],
    explanation="""
        The Hessian is symmetric, so it does not matter whether the differences become rows or
        columns. Its diagonal alone would not do: w₀² + w₁² + 4w₀w₁ curves upwards along both
        axes, and downwards along (1, −1). The price is 2D gradients, which is why the
        optimisers of this lab make do with the differences that their own steps provide.
    """,
)


def measured_hessian(gradient, w, h):
    return np.array([gradient(w + e) - gradient(w - e) for e in h * np.eye(len(w))]) / (2 * h)


@lowest_curvature.mistake("""You return the lowest diagonal entry, which looks only along the
    axes. The ground can curve downwards between them: take the lowest eigenvalue.""")
def along_the_axes(gradient, w, h):
    return measured_hessian(gradient, w, h).diagonal().min()


@lowest_curvature.mistake("Your two points are 2h apart, and you divide by h.")
def divides_by_h(gradient, w, h):
    return 2 * lab.reference.lowest_curvature(gradient, w, h)


@lowest_curvature.mistake("""You return the eigenvalue that is nearest to zero, without its sign,
    as singular values do. A negative one is just what we are looking for.""")
def singular_value(gradient, w, h):
    return np.linalg.svd(measured_hessian(gradient, w, h), compute_uv=False)[-1]


@lowest_curvature.mistake("""You nudge in one direction only, which leaves an error in proportion
    to h. Take the gradient at both w + h·e and w − h·e.""")
def one_sided(gradient, w, h):
    changes = [gradient(w + e) - gradient(w) for e in h * np.eye(len(w))]
    return np.linalg.eigvalsh(np.array(changes) / h)[0]


@lowest_curvature.also_right
def symmetrised(gradient, w, h):
    H = measured_hessian(gradient, w, h)
    return np.linalg.eigvals((H + H.T) / 2).real.min()


# ---------------------------------------------------------------------------------------------


def search(D, halvings, c, tight=False):
    """A bowl on which the condition first holds after so many halvings."""

    def draw(rng):
        A, w, d = positive_definite(rng, D), rng.normal(size=D), rng.normal(size=D)
        g = A @ w
        if abs(g @ d) < 0.3 * np.linalg.norm(g) * np.linalg.norm(d):
            raise Reject
        longest = -2 * (1 - c) * (g @ d) / (d @ A @ d)
        slack = rng.uniform(1.03, 1.1) if tight else rng.uniform(1.7, 1.95)
        d = d * longest * 2.0 ** rng.choice(halvings) / slack
        return {"f": Probe("rippled", A=A, ripple=0.0), "w": w, "g": g, "d": d, "c": c}

    return draw


def past_the_barrier(rng):
    w = rng.uniform(2, 4, 3)
    g = 1 - 1 / w
    return {"f": Probe("barrier"), "w": w, "g": g, "d": -rng.uniform(20, 60) * g, "c": 0.1}


backtracking = lab.exercise(
    "backtracking",
    main={
        "a few halvings": search(3, [1, 2, 3, 4], 0.3),
        "many halvings": search(2, range(5, 14), 0.2),
        "only just accepted": search(4, range(2, 9), 0.4, tight=True),
        "the full step": search(5, [0, -1, -2], 0.1),
    },
    edge={
        "NaN at first": past_the_barrier,
        "no direction": lambda rng: search(3, [1], 0.3)(rng) | {"d": np.zeros(3)},
    },
    hints=[
        "The height and the slope at `w` stay the same during the search. Only the trial point "
        "moves.",
        r"From $t = 1$, halve $t$ until $f(w + td) \le f(w) + c\,t\,g^\top d$.",
        "Every comparison with NaN is false. So `while not value <= limit` goes on halving at "
        "a NaN, where `while value > limit` would stop.",
    ],
    explanation="""
        The slope gᵀd is negative, so the plus sign in the condition asks for a decrease. The
        loop is written as "while not good enough", which sends NaN the safe way. Starting at 1
        matters for the methods to come: their directions already have about the right length,
        so near the minimum the first trial passes and the search costs almost nothing.
    """,
)


def halve_while(too_long, t=1.0):
    while too_long(t):
        t /= 2
    return t


@backtracking.mistake("""You accept any step that lowers f. The condition asks for more: a share
    `c` of the decrease that the tangent promises.""")
def any_decrease(f, w, g, d, c):
    return lab.reference.backtracking(f, w, g, d, 0.0)


@backtracking.mistake("""Your limit lies above f(w), so a step may go uphill. gᵀd is negative
    already: add c·t·gᵀd, do not subtract it.""")
def limit_above(f, w, g, d, c):
    return lab.reference.backtracking(f, w, g, d, -c)


@backtracking.mistake("""You accept a step at which f is NaN, because `NaN > limit` is false.
    Keep halving while the condition does not hold.""")
def accepts_nan(f, w, g, d, c):
    return halve_while(lambda t: f(w + t * d) > f(w) + c * t * (g @ d))


@backtracking.mistake("You never try the full step. Test t = 1 before you halve.")
def halves_first(f, w, g, d, c):
    return min(lab.reference.backtracking(f, w, g, d, c), 0.5)


@backtracking.also_right
def first_power_that_passes(f, w, g, d, c):
    trials = (0.5**k for k in range(60))
    return next(t for t in trials if f(w) - f(w + t * d) >= -c * t * np.dot(g, d))


# ---------------------------------------------------------------------------------------------


def quadratic(D, n_steps):
    def draw(rng):
        vectors = {"b": rng.normal(size=D), "w0": rng.normal(size=D)}
        return {
            "times_A": Probe("times", A=positive_definite(rng, D)),
            "n_steps": n_steps,
        } | vectors

    return draw


def round_bowl(rng):
    # Whole numbers and a power of two, so that one step leaves a residual of exactly zero.
    b, w0 = 2.0 * rng.integers(3, 9, 3), rng.integers(-3, 3, 3).astype(float)
    return {"times_A": Probe("times", A=2 * np.eye(3)), "b": b, "w0": w0, "n_steps": 4}


def at_the_minimum(rng):
    case = round_bowl(rng)
    return case | {"w0": case["b"] / 2}


conjugate_gradients = lab.exercise(
    "conjugate_gradients",
    main={
        "one step": quadratic(3, 1),
        "two steps": quadratic(5, 2),
        "four steps of six": quadratic(6, 4),
        "all the way": quadratic(4, 4),
    },
    edge={
        "done after one step": round_bowl,
        "starts at the minimum": at_the_minimum,
        "no steps": quadratic(3, 0),
    },
    hints=[
        "Carry three vectors through the loop: the weights, the residual and the direction. "
        r"$\beta$ needs the squared length of the residual from before the step.",
        r"Begin with $d = r = b - Aw_0$. Then find $\alpha$, $w'$, $r'$, $\beta$ and $d'$, in "
        "that order.",
        "Save `r @ r` at the top of the loop, and `break` if it is 0. After `d = r` the two "
        "names share one array, so write `r = r - ...` and not `r -= ...`.",
    ],
    explanation="""
        One product `Ad` serves both the step length and the new residual, so a step costs what
        a gradient step costs. For least squares that product is `X.T @ (X @ d) / N`, and A is
        never formed. In floating point the directions slowly lose their conjugacy, so a badly
        conditioned problem can need more than D steps; libraries stop when r is small.
    """,
)


def conjugate_with(beta_of=lambda new, old: (new @ new) / (old @ old), guard=True, cold=False):
    def solve(times_A, b, w0, n_steps):
        w, r = w0, b if cold else b - times_A(w0)
        d = r
        for _ in range(n_steps):
            if guard and not r.any():
                break
            alpha = (r @ d) / (d @ times_A(d))
            w, old, r = w + alpha * d, r, r - alpha * times_A(d)
            d = r + beta_of(r, old) * d
        return w

    return solve


@conjugate_gradients.mistake("""Each step follows the residual alone, which is gradient descent
    with an exact line search. Add β times the old direction.""")
def forgets_the_direction(*arguments):
    return conjugate_with(lambda new, old: 0)(*arguments)


@conjugate_gradients.mistake("""Your β is always 1, because the old residual is overwritten
    before you use it. Save `r @ r` first.""")
def overwrites_the_residual(*arguments):
    return conjugate_with(lambda new, old: 1)(*arguments)


@conjugate_gradients.mistake("""You begin with r = b, which is right only for `w0` = 0. The first
    residual is b − A·w0.""")
def assumes_a_zero_start(*arguments):
    return conjugate_with(cold=True)(*arguments)


@conjugate_gradients.mistake("""Once the residual is zero, the next α is 0 / 0. Leave the loop
    before you divide.""")
def runs_past_the_minimum(*arguments):
    return conjugate_with(guard=False)(*arguments)


@conjugate_gradients.also_right
def best_in_the_krylov_space(times_A, b, w0, n_steps):
    r = b - times_A(w0)
    if n_steps == 0 or not r.any():
        return w0
    vectors = [r]
    for _ in range(n_steps - 1):
        vectors.append(times_A(vectors[-1]))
    basis = np.linalg.qr(np.transpose(vectors))[0].T
    return w0 + np.linalg.solve([basis @ times_A(v) for v in basis], basis @ r) @ basis


# ---------------------------------------------------------------------------------------------


def measurement(D, bend=1):
    def draw(rng):
        s = rng.normal(size=D)
        return {"M": positive_definite(rng, D), "s": s, "u": bend * positive_definite(rng, D) @ s}

    return draw


def short_step(rng):
    case = measurement(3)(rng)
    return case | {"s": case["s"] / 100, "u": case["u"] / 100}


bfgs_update = lab.exercise(
    "bfgs_update",
    main={"two weights": measurement(2), "five weights": measurement(5), "short step": short_step},
    edge={"negative curvature": measurement(3, -1), "no change in the gradient": measurement(4, 0)},
    hints=[
        r"$s^\top u$ is a number, while $u s^\top$ and $s s^\top$ are $D \times D$ matrices. To "
        "test your result, multiply it by `u`: you must get `s`.",
        r"$V = I - \rho\, u s^\top$ and $M' = V^\top M V + \rho\, s s^\top$, with "
        r"$\rho = 1 / s^\top u$.",
        "`np.outer(u, s)` is $u s^\\top$. On 1-D arrays `u @ s.T` is just the dot product.",
    ],
    explanation="""
        V sends u to zero, so the first term has nothing to say about u and the second term
        alone decides that M′u = s. As written, the two matrix products cost D³; multiplying
        out the brackets leaves only outer products, at D². Libraries seldom have to skip an
        update, because their line search also demands that the slope has flattened (the Wolfe
        condition), which makes sᵀu positive.
    """,
)


def updated(M, s, u, V):
    return V.T @ M @ V + np.outer(s, s) / (s @ u) if s @ u > 0 else M


@bfgs_update.mistake("""Your V is transposed, so M′u is not s. The factor on the right of M is
    I − ρ·u·sᵀ, which sends u to zero.""")
def transposed(M, s, u):
    return updated(M, s, u, np.eye(len(s)) - np.outer(s, u) / (s @ u))


@bfgs_update.mistake("""You take dot products where the formula has outer products: `.T` does
    nothing to a 1-D array. Use `np.outer`.""")
def dot_products(M, s, u):
    V = np.eye(len(s)) - 1
    return V.T @ M @ V + (s @ s) / (s @ u) if s @ u > 0 else M


@bfgs_update.mistake("""You update even when sᵀu ≤ 0. The result is then not positive definite,
    and the next direction may lead uphill. Return M as it is.""")
def never_skips(M, s, u):
    V = np.eye(len(s)) - np.outer(u, s) / (s @ u)
    return V.T @ M @ V + np.outer(s, s) / (s @ u)


@bfgs_update.mistake("""You update an estimate of the Hessian itself, with M′s = u, which is
    right under another convention. Our M stands for its inverse, so M′u = s.""")
def of_the_hessian(M, s, u):
    return M - np.outer(M @ s, M @ s) / (s @ M @ s) + np.outer(u, u) / (s @ u) if s @ u > 0 else M


@bfgs_update.also_right
def through_the_inverse(M, s, u):
    return np.linalg.inv(of_the_hessian(np.linalg.inv(M), s, u))


# ---------------------------------------------------------------------------------------------


def history(m, D):
    def draw(rng):
        S = rng.normal(size=(m, D))
        U = np.reshape([positive_definite(rng, D) @ s for s in S], (m, D))
        return {"v": rng.normal(size=D), "S": S, "U": U, "scale": rng.uniform(0.2, 0.8)}

    return draw


lbfgs_product = lab.exercise(
    "lbfgs_product",
    main={"one pair": history(1, 4), "three pairs": history(3, 5)},
    edge={"no pairs": history(0, 3), "more pairs than weights": history(4, 2)},
    driver="watch_memory",
    compare=Property("is_lean_product", same_form=False),
    hints=[
        "Peel off the newest pair. The product with the old matrix is the same problem with one "
        "pair fewer, and with no pairs it is `scale * v`.",
        r"With the last rows $s$ and $u$: find $\alpha = \rho\, s^\top v$, get $z$ from the "
        r"earlier pairs and the vector $v - \alpha u$, and return "
        r"$z + (\alpha - \rho\, u^\top z)\, s$.",
        "`S[-1]` is the newest step, and `S[:-1]` holds the others. Your function may call itself.",
    ],
    explanation="""
        The recursion goes down from the newest pair to the oldest, changing v, and comes back
        up, changing z. Written as two loops, with the α kept in a list, it is the "two-loop
        recursion" of the textbooks. Each pair costs a handful of operations on vectors, so ten
        pairs of a million weights take 160 MB where the matrix would take 8 TB.
    """,
)


@lbfgs_product.mistake("""You treat the first row as the newest pair. It is the oldest: peel off
    the last row first, and apply its correction last.""")
def newest_first(v, S, U, scale):
    return lab.reference.lbfgs_product(v, S[::-1], U[::-1], scale)


@lbfgs_product.mistake("""You scale the finished product. `scale` belongs to the starting matrix
    alone, at the point where no pairs are left.""")
def scales_the_result(v, S, U, scale):
    return scale * lab.reference.lbfgs_product(v, S, U, 1.0)


@lbfgs_product.mistake("""The numbers are right, but you build the D × D matrix, which is what
    L-BFGS exists to avoid. Work with dot products and multiples of vectors.""")
def builds_the_matrix(v, S, U, scale):
    M = scale * np.eye(len(v))
    for s, u in zip(S, U):
        M = M - np.outer(M @ u, s) / (s @ u)
        M = M + np.outer(s, s - u @ M) / (s @ u)
    return M @ v


@lbfgs_product.also_right
def two_loops(v, S, U, scale):
    z, alphas = v.copy(), []
    for s, u in zip(S[::-1], U[::-1]):
        alphas.append(s @ z / (s @ u))
        z -= alphas[-1] * u
    z *= scale
    for s, u in zip(S, U):
        z += (alphas.pop() - u @ z / (s @ u)) * s
    return z


# ---------------------------------------------------------------------------------------------


def wave(N, D, damped=True):
    def draw(rng):
        X, y = rng.normal(size=(N, D)), rng.uniform(-1, 1, N)
        return {
            "residuals": Probe("wave_residuals", X=X, y=y),
            "jacobian": Probe("wave_jacobian", X=X),
            "w": rng.normal(size=D) / 2,
            "damping": rng.uniform(0.1, 0.4) if damped else 0.0,
        }

    return draw


gauss_newton_step = lab.exercise(
    "gauss_newton_step",
    main={"two weights": wave(6, 2), "four weights": wave(9, 4), "no damping": wave(7, 3, False)},
    edge={"fewer residuals than weights": wave(2, 5)},
    hints=[
        "Call both functions once, at `w`. What is left is a linear system with D unknowns.",
        r"Solve $(J^\top J / N + \mu I)\, d = -J^\top r / N$, and return $w + d$.",
        "`J.shape` gives N and D. Use `np.eye(D)` for the identity and `np.linalg.solve` for the "
        "system.",
    ],
    explanation="""
        This is ridge regression of −r on the columns of J, done again at every step. The right
        side is minus the gradient and the matrix is positive definite, so d leads downhill,
        although a whole step may overshoot. If the residuals are linear in w, one undamped
        step lands on the minimum.
    """,
)


@gauss_newton_step.mistake("""You solve (JᵀJ + μI) d = −Jᵀr, which is right under another
    convention. Our loss is a mean, so JᵀJ and Jᵀr are both divided by N.""")
def summed_loss(residuals, jacobian, w, damping):
    return lab.reference.gauss_newton_step(residuals, jacobian, w, damping / len(residuals(w)))


@gauss_newton_step.mistake("""You step uphill. J is the derivative of the residuals themselves,
    so the right side is −Jᵀr / N, with a minus sign.""")
def uphill(residuals, jacobian, w, damping):
    return 2 * w - lab.reference.gauss_newton_step(residuals, jacobian, w, damping)


@gauss_newton_step.mistake("You return the step d. Return the new weights, w + d.")
def only_the_step(residuals, jacobian, w, damping):
    return lab.reference.gauss_newton_step(residuals, jacobian, w, damping) - w


@gauss_newton_step.also_right
def stacked_least_squares(residuals, jacobian, w, damping):
    r = residuals(w)
    rows = np.vstack([jacobian(w), np.sqrt(len(r) * damping) * np.eye(len(w))])
    return w + np.linalg.lstsq(rows, np.concatenate([-r, np.zeros(len(w))]))[0]


# ---------------------------------------------------------------------------------------------


def adagrad_case(D, fresh=False):
    def draw(rng):
        total = np.zeros(D) if fresh else rng.uniform(0.2, 3, D)
        settings = {"step_size": rng.uniform(0.1, 0.4), "eps": rng.uniform(0.01, 0.05)}
        return {"w": rng.normal(size=D), "g": rng.normal(size=D), "total": total} | settings

    return draw


def with_an_idle_weight(draw_case):
    def draw(rng):
        case = draw_case(rng)
        case["g"][1] = 0
        return case | {"eps": 1e-8}

    return draw


adagrad_step = lab.exercise(
    "adagrad_step",
    main={"three weights": adagrad_case(3), "five weights": adagrad_case(5)},
    edge={"first step, one gradient zero": with_an_idle_weight(adagrad_case(4, fresh=True))},
    hints=[
        "Bring the total up to date first. The step uses the new one.",
        r"$G' = G + g^2$, and then $w' = w - \gamma\, g / (\sqrt{G'} + \varepsilon)$.",
        "`g**2` and `np.sqrt` work entry by entry. `total += ...` would change the caller's array.",
    ],
    explanation="""
        The new total includes this gradient, so no weight can move by more than the step size.
        If the gradients stay about the same size, √G grows like √t: Adagrad finds by itself
        the decay γ/√t that SGD was given in lab 1.
    """,
)


@adagrad_step.mistake("""You divide by the old total, which is 0 at the first step. Add this
    gradient's square before you use it.""")
def stale_total(w, g, total, step_size, eps):
    return w - step_size * g / (np.sqrt(total) + eps), total + g**2


@adagrad_step.mistake("""You put ε under the square root, which is right under another
    convention. Here it is added to the root.""")
def eps_under_the_root(w, g, total, step_size, eps):
    return w - step_size * g / np.sqrt(total + g**2 + eps), total + g**2


@adagrad_step.mistake("""You add the squared length of the whole gradient to every entry. Each
    weight keeps its own total: use `g**2`, not `g @ g`.""")
def one_total_for_all(w, g, total, step_size, eps):
    return w - step_size * g / (np.sqrt(total + g @ g) + eps), total + g @ g


@adagrad_step.also_right
def weight_by_weight(w, g, total, step_size, eps):
    roots = [np.hypot(old**0.5, slope) for old, slope in zip(total, g)]
    moved = [x - step_size * slope / (root + eps) for x, slope, root in zip(w, g, roots)]
    return moved, [root**2 for root in roots]


# ---------------------------------------------------------------------------------------------


def adam_case(D, t):
    def draw(rng):
        m, v = (rng.normal(size=D), rng.uniform(0.2, 2, D)) if t > 1 else np.zeros((2, D))
        return {
            "w": rng.normal(size=D),
            "g": rng.normal(size=D),
            "m": m,
            "v": v,
            "t": t,
            "step_size": rng.uniform(0.1, 0.4),
            "beta1": rng.uniform(0.7, 0.85),
            "beta2": rng.uniform(0.9, 0.98),
            "eps": rng.uniform(0.01, 0.05),
        }

    return draw


adam_step = lab.exercise(
    "adam_step",
    main={"second step": adam_case(3, 2), "seventh step": adam_case(5, 7)},
    edge={"first step, one gradient zero": with_an_idle_weight(adam_case(4, 1))},
    hints=[
        "Update the two averages, make corrected copies of them, and step with the copies. The "
        "caller gets the uncorrected ones back.",
        r"$\hat m = m' / (1 - \beta_1^t)$, $\hat v = v' / (1 - \beta_2^t)$ and "
        r"$w' = w - \gamma\, \hat m / (\sqrt{\hat v} + \varepsilon)$.",
        "The power is `beta1**t`. Give the corrected averages names of their own, such as `m_hat`.",
    ],
    explanation="""
        The ratio of the two averages is near ±1 while the gradients agree, and near 0 when they
        cancel. So γ is roughly how far a weight moves in a step at full speed, in the weight's
        own units. With the usual β₁ and β₂, leaving out the corrections makes the first step
        0.1 / √0.001, or about 3, times too long.
    """,
)


def averages(g, m, v, beta1, beta2):
    return m + (1 - beta1) * (g - m), v + (1 - beta2) * (g * g - v)


@adam_step.mistake("""You step with the raw averages, which are too small early on. Divide them
    by 1 − β₁ᵗ and 1 − β₂ᵗ first.""")
def uncorrected(w, g, m, v, t, step_size, beta1, beta2, eps):
    return lab.reference.adam_step(w, g, m, v, np.inf, step_size, beta1, beta2, eps)


@adam_step.mistake("""You return the corrected averages, so the next step would correct them
    again. Return m and v without their hats.""")
def returns_the_hats(w, g, m, v, t, step_size, beta1, beta2, eps):
    w, m, v = lab.reference.adam_step(w, g, m, v, t, step_size, beta1, beta2, eps)
    return w, m / (1 - beta1**t), v / (1 - beta2**t)


@adam_step.mistake("""You correct with the power t + 1, which is right under another convention,
    where steps count from 0. Here `t` is already 1 at the first step.""")
def counts_from_zero(w, g, m, v, t, *settings):
    return lab.reference.adam_step(w, g, m, v, t + 1, *settings)


@adam_step.mistake("""You put ε under the square root, which is right under another convention.
    Here it is added to the root.""")
def adam_eps_under_the_root(w, g, m, v, t, step_size, beta1, beta2, eps):
    m, v = averages(g, m, v, beta1, beta2)
    return w - step_size * m / (1 - beta1**t) / np.sqrt(v / (1 - beta2**t) + eps), m, v


@adam_step.also_right
def corrections_in_the_step_size(w, g, m, v, t, step_size, beta1, beta2, eps):
    m, v = averages(g, m, v, beta1, beta2)
    root = np.sqrt(1 - beta2**t)
    return w - step_size * root / (1 - beta1**t) * m / (np.sqrt(v) + eps * root), m, v
