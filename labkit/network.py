"""A fully connected network on the tape of `labkit.autodiff`, and an optimiser for it.

    network, optimiser = mlp([784, 64, 10], rng), RMSProp(0.002)
    outputs, pull_back = network.forward(X)
    found = pull_back(G)  # G is the gradient of the loss with respect to the outputs
    network = optimiser.update(network, found.parameters)

`found.inputs` is the gradient with respect to X, which chains one network to another.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from labkit import Array
from labkit.autodiff import Activation, Node, gradients, relu


@dataclass(frozen=True, eq=False)
class Gradients:
    """What a pull-back returns. Each part is computed when it is first read."""

    _of: Callable[[Sequence[Node]], list[Array]]
    _parameters: Sequence[Node]
    _inputs: Node

    @cached_property
    def parameters(self) -> list[Array]:
        """Shaped and ordered like the network's parameters, and summed over the rows."""
        return self._of(self._parameters)

    @cached_property
    def inputs(self) -> Array:
        """Shaped like X."""
        return self._of([self._inputs])[0]


@dataclass(frozen=True, eq=False)
class Network:
    """`parameters` holds each layer's weights (inputs, outputs), followed by its biases.

    `activation` follows every layer but the last, which is linear unless `output` is given.
    """

    parameters: Sequence[Array]
    activation: Activation = relu
    output: Activation | None = None

    def __call__(self, X: Array) -> Array:
        """The outputs (N, K) for inputs (N, D)."""
        return self.forward(X)[0]

    def forward(self, X: Array) -> tuple[Array, Callable[[Array], Gradients]]:
        """The outputs (N, K), and a pull-back that takes a gradient with respect to them."""
        width = len(self.parameters[0])
        if np.ndim(X) != 2 or np.shape(X)[1] != width:
            raise ValueError(f"This network takes inputs of shape (N, {width}), not {np.shape(X)}.")
        inputs, leaves = Node(X), [Node(p) for p in self.parameters]
        signal = inputs
        for depth, (weights, biases) in enumerate(zip(leaves[::2], leaves[1::2])):
            signal = (self.activation(signal) if depth else signal) @ weights + biases
        result = self.output(signal) if self.output else signal

        def pull_back(G: Array) -> Gradients:
            seed = np.array(G)  # the caller may reuse G before the gradients are read
            return Gradients(lambda sources: gradients(result, sources, seed), leaves, inputs)

        return result.value.copy(), pull_back


def mlp(
    sizes: Sequence[int],
    rng: np.random.Generator,
    activation: Activation = relu,
    output: Activation | None = None,
) -> Network:
    """A new network of these widths, inputs first, with Glorot's uniform weights."""
    if len(sizes) < 2 or min(sizes) < 1:
        raise ValueError(f"A network needs at least two positive widths, not {list(sizes)}.")
    parameters = []
    for shape in pairwise(sizes):
        reach = np.sqrt(6 / sum(shape))
        parameters += [rng.uniform(-reach, reach, shape), np.zeros(shape[1])]
    return Network(parameters, activation, output)


@dataclass(eq=False)
class RMSProp:
    """Descent that divides each gradient by its recent root mean square. Use one for each model."""

    step_size: float = 1e-3
    memory: float = 0.9
    floor: float = 1e-8
    mean_squares: Sequence[Array] = ()

    def step(self, parameters: Sequence[Array], slopes: Sequence[Array]) -> list[Array]:
        """New parameters, one step against their gradients."""
        if [np.shape(p) for p in parameters] != [np.shape(g) for g in slopes]:
            raise ValueError("Each parameter needs one gradient of its own shape.")
        before = self.mean_squares or [np.zeros_like(g) for g in slopes]
        self.mean_squares = [
            self.memory * old + (1 - self.memory) * g**2
            for old, g in zip(before, slopes, strict=True)
        ]
        return [
            p - self.step_size * g / (np.sqrt(square) + self.floor)
            for p, g, square in zip(parameters, slopes, self.mean_squares)
        ]

    def update(self, network: Network, slopes: Sequence[Array]) -> Network:
        """A new network, one step on."""
        return replace(network, parameters=self.step(network.parameters, slopes))


def batches(n: int, size: int, rng: np.random.Generator, epochs: int = 1) -> list[Array]:
    """Row numbers in batches. Each epoch uses every row once, so its last batch may be short."""
    orders = [rng.permutation(n) for _ in range(epochs)]
    return [order[start : start + size] for order in orders for start in range(0, n, size)]
