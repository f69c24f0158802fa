"""Reverse-mode differentiation of NumPy expressions.

Arithmetic on a `Node` records how each result was made. `gradients` reads that tape backwards.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from labkit import Array

# Turns the gradient with respect to a result into one with respect to an operand.
Rule = Callable[[Array], Array]
_clock = itertools.count()


class Node:
    """An array that remembers its operands. Plain arrays and numbers mix in as constants."""

    __array_ufunc__ = None  # so that `array * node` comes here, and is not done entry by entry

    def __init__(self, value: Array | float, *operands: tuple[Operand, Rule]) -> None:
        self.value: Array = np.asarray(value)
        self.operands = [(node, rule) for node, rule in operands if isinstance(node, Node)]
        self.time = next(_clock)

    def __add__(self, other: Operand) -> Node:
        return Node(self.value + _value(other), (self, lambda g: g), (other, lambda g: g))

    def __mul__(self, other: Operand) -> Node:
        a, b = self.value, _value(other)
        return Node(a * b, (self, lambda g: g * b), (other, lambda g: g * a))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Node:
        return self * -1.0

    def __sub__(self, other: Operand) -> Node:
        return self + other * -1.0

    def __rsub__(self, other: Operand) -> Node:
        return -self + other

    def __truediv__(self, other: Operand) -> Node:
        return self * other**-1.0

    def __rtruediv__(self, other: Operand) -> Node:
        return self**-1.0 * other

    def __pow__(self, power: float) -> Node:
        a = self.value
        return Node(a**power, (self, lambda g: g * power * a ** (power - 1) if power else 0 * g))

    def __matmul__(self, other: Operand) -> Node:
        return _product(self, other)

    def __rmatmul__(self, other: Operand) -> Node:
        return _product(other, self)

    @property
    def T(self) -> Node:
        return Node(self.value.T, (self, lambda g: g.T))

    def sum(self, axis: int | None = None, keepdims: bool = False) -> Node:
        def spread(g: Array) -> Array:
            kept = g if keepdims or axis is None else np.expand_dims(g, axis)
            return np.broadcast_to(kept, self.value.shape)

        return Node(self.value.sum(axis=axis, keepdims=keepdims), (self, spread))

    def mean(self, axis: int | None = None, keepdims: bool = False) -> Node:
        total = self.sum(axis, keepdims)
        return total * (total.value.size / self.value.size)


Operand = Node | Array | float
Activation = Callable[[Node], Node]


def _value(operand: Operand) -> Array | float:
    return operand.value if isinstance(operand, Node) else operand


def _product(left: Operand, right: Operand) -> Node:
    a, b = np.asarray(_value(left)), np.asarray(_value(right))
    if a.ndim != 2 or b.ndim != 2:
        raise ValueError(f"@ on the tape needs two matrices, not shapes {a.shape} and {b.shape}.")
    return Node(a @ b, (left, lambda g: g @ b.T), (right, lambda g: a.T @ g))


def exp(x: Node) -> Node:
    value = np.exp(x.value)
    return Node(value, (x, lambda g: g * value))


def log(x: Node) -> Node:
    return Node(np.log(x.value), (x, lambda g: g / x.value))


def softplus(x: Node) -> Node:
    return Node(np.logaddexp(0, x.value), (x, lambda g: g * expit(x.value)))


def sigmoid(x: Node) -> Node:
    return exp(-softplus(-x))


def tanh(x: Node) -> Node:
    return Node(np.tanh(x.value), (x, lambda g: g * np.cosh(x.value.clip(-40, 40)) ** -2))


def relu(x: Node) -> Node:
    return x * (x.value > 0)


def leaky_relu(x: Node) -> Node:
    return 0.2 * x + 0.8 * relu(x)


def _unbroadcast(g: Array, shape: tuple[int, ...]) -> Array:
    """An entry that broadcasting used many times collects the gradient of every use."""
    if g.shape == shape:
        return g
    extra = g.ndim - len(shape)
    stretched = (extra + axis for axis, length in enumerate(shape) if length == 1)
    return g.sum(axis=(*range(extra), *stretched)).reshape(shape)


def gradients(result: Node, sources: Sequence[Node], seed: Array | None = None) -> list[Array]:
    """The gradient of sum(seed * result) with respect to each source. `seed` defaults to ones."""
    seed = np.ones(result.value.shape) if seed is None else np.asarray(seed)
    if seed.shape != result.value.shape:
        raise ValueError(
            f"The gradient has shape {seed.shape}; it needs the shape of the outputs, "
            f"{result.value.shape}."
        )
    seen, waiting = {result}, [result]
    while waiting:
        fresh = {operand for operand, _ in waiting.pop().operands} - seen
        seen |= fresh
        waiting += fresh
    tape = sorted(seen, key=lambda node: node.time)
    # Branches that lead to no source are skipped: an attack never pays for the weights' gradients.
    needed = set(sources)
    for node in tape:
        if any(operand in needed for operand, _ in node.operands):
            needed.add(node)
    found = {result: seed}
    for node in reversed(tape):
        for operand, rule in node.operands:
            if operand in needed:
                part = _unbroadcast(rule(found[node]), operand.value.shape)
                found[operand] = found[operand] + part if operand in found else part
    return [np.array(found[s]) if s in found else np.zeros(s.value.shape) for s in sources]


def on_arrays(activation: Activation) -> tuple[Rule, Rule]:
    """An entry-by-entry function and its derivative, both as functions of plain arrays."""

    def slope(z: Array) -> Array:
        source = Node(z)
        return gradients(activation(source), [source])[0]

    return lambda z: activation(Node(z)).value, slope
