"""A network with one output, as a classifier for the labels −1 and 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from labkit import Array
from labkit.autodiff import Node, gradients, softplus
from labkit.network import Network, RMSProp, mlp


@dataclass(frozen=True, eq=False)
class Classifier:
    network: Network
    optimiser: RMSProp

    def __call__(self, X: Array) -> tuple[Array, Callable[[Array], Array]]:
        """The scores (N,), and a pull-back from a gradient (N,) to one shaped like X."""
        outputs, pull_back = self.network.forward(X)
        return outputs[:, 0], lambda g: pull_back(np.asarray(g)[:, None]).inputs

    def learn(self, X: Array, y: Array) -> "Classifier":
        """A new classifier, one step down the mean logistic loss of this batch."""
        outputs, pull_back = self.network.forward(X)
        scores = Node(outputs)
        (G,) = gradients(softplus(-y[:, None] * scores).mean(), [scores])
        optimiser = replace(self.optimiser)
        return Classifier(optimiser.update(self.network, pull_back(G).parameters), optimiser)

    def scaled(self, factor: float) -> "Classifier":
        """The same classifier with every score multiplied by `factor`."""
        return replace(self, network=replace(self.network, output=lambda score: factor * score))


def untrained(sizes: Sequence[int], rng: np.random.Generator, step_size: float) -> Classifier:
    """`sizes` counts the inputs and each hidden layer's ReLUs. Without any, it is linear."""
    return Classifier(mlp([*sizes, 1], rng), RMSProp(step_size))
