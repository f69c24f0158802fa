"""Functions to minimise, and the loops that carry an optimiser's pieces across them."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from labkit import Array
from labkit.autodiff import Node, gradients, softplus

LineSearch = Callable[[Callable[[Array], float], Array, Array, Array, float], float]
# From the gradient, the latest step and the change in the gradient over that step.
Direction = Callable[[Array, Array, Array], Array]
# From the weights, the gradient, the optimiser's state and the step's number, to (w, *state).
Rule = Callable[[Array, Array, Sequence[Array], int], Sequence[Array]]

FINISH = 1e-10


@dataclass(frozen=True, eq=False)
class Course:
    """A function whose minimum is 0, at `best`."""

    f: Callable[[Array], float]
    gradient: Callable[[Array], Array]
    start: Array
    best: Array

    def gaps(self, path: Sequence[Array] | Array) -> Array:
        """The value at each point, as a share of the value at the start."""
        return np.array([self.f(w) for w in path]) / self.f(self.start)


def bowl(A: Array, b: Array, start: Array | None = None) -> Course:
    """wᵀAw / 2 − bᵀw, raised so that its minimum is 0."""
    best = np.linalg.solve(A, b)
    return Course(
        f=lambda w: float((w - best) @ A @ (w - best)) / 2,
        gradient=lambda w: A @ (w - best),
        start=np.zeros(len(b)) if start is None else start,
        best=best,
    )


def turned_bowl(degrees: float) -> Course:
    """Curvatures 1 and 1000, with the bowl and its start turned together about the minimum."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([[cos, -sin], [sin, cos]])
    return bowl(turn @ np.diag([1.0, 1000.0]) @ turn.T, np.zeros(2), turn @ [-2.0, 0.5])


def valley() -> Course:
    """Rosenbrock's function, from its customary start."""

    def gradient(w: Array) -> Array:
        across = w[1] - w[0] ** 2
        return np.array([2 * (w[0] - 1) - 400 * w[0] * across, 200 * across])

    return Course(
        f=lambda w: (1 - w[0]) ** 2 + 100 * (w[1] - w[0] ** 2) ** 2,
        gradient=gradient,
        start=np.array([-1.2, 1.0]),
        best=np.ones(2),
    )


def descend(course: Course, search: LineSearch, direction: Direction, n_steps: int) -> Array:
    """The path of a line search, up to the finish. Before the first step, s and u are zero."""
    path, finish = [course.start], FINISH * course.f(course.start)
    g = course.gradient(course.start)
    s, u = np.zeros((2, len(g)))
    while len(path) <= n_steps and course.f(path[-1]) > finish:
        d = direction(g, s, u)
        s = search(course.f, path[-1], g, d, 1e-4) * d
        path.append(path[-1] + s)
        before, g = g, course.gradient(path[-1])
        u = g - before
    return np.array(path)


def steepest(course: Course, search: LineSearch, n_steps: int = 20_000) -> Array:
    return descend(course, search, lambda g, s, u: -g, n_steps)


def bfgs(course: Course, search: LineSearch, update: Callable[..., Array]) -> Array:
    M = np.eye(len(course.start))

    def direction(g: Array, s: Array, u: Array) -> Array:
        nonlocal M
        M = np.asarray(update(M, s, u))
        return -M @ g

    return descend(course, search, direction, 2000)


def lbfgs(course: Course, search: LineSearch, product: Callable[..., Array], memory: int) -> Array:
    pairs = np.zeros((2, 0, len(course.start)))

    def direction(g: Array, s: Array, u: Array) -> Array:
        nonlocal pairs
        if s @ u <= 0:  # the pairs no longer describe this ground, and would keep the steps tiny
            pairs, scale = pairs[:, :0], 1.0
        else:
            pairs = np.concatenate([pairs, [[s], [u]]], axis=1)[:, -memory:]
            scale = (s @ u) / (u @ u)
        return -np.asarray(product(g, *pairs, scale))

    return descend(course, search, direction, 2000)


def repeat(step: Callable[[Array], Array], start: Array, n_steps: int) -> Array:
    """The path of a repeated step. It ends early if a linear system turns out singular."""
    path = [start]
    with contextlib.suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        for _ in range(n_steps):
            path.append(np.asarray(step(path[-1])))
    return np.array(path)


def follow(rule: Rule, gradient: Callable[[Array], Array], start: Array, n_steps: int) -> Array:
    """The path of a rule that needs no line search. Its state starts as two vectors of zeros."""
    path, state = [start], list(np.zeros((2, len(start))))
    with np.errstate(all="ignore"):  # some step sizes are meant to diverge
        for t in range(1, n_steps + 1):
            w, *state = map(np.asarray, rule(path[-1], gradient(path[-1]), state, t))
            path.append(w)
    return np.array(path)


def train(rule: Rule, X: Array, y: Array, batch_size: int, n_steps: int, seed: int = 0) -> float:
    """Fit a logistic model on mini-batches. Returns its loss on all rows, averaged over the end."""
    rng, signed = np.random.default_rng(seed), X * (1 - 2 * y)[:, None]

    def loss(rows: Array, w: Node) -> Node:
        return softplus(Node(rows) @ w).mean()

    def gradient(w: Array) -> Array:
        weights = Node(w[:, None])
        rows = signed[rng.integers(len(y), size=batch_size)]
        return gradients(loss(rows, weights), [weights])[0][:, 0]

    path = follow(rule, gradient, np.zeros(X.shape[1]), n_steps)
    # The last point alone would say more about the last batch than about the rule.
    return float(loss(signed, Node(path[-50::10].T)).value)
