"""The target of the lab on generative adversarial networks, and its players."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from labkit import Array
from labkit.network import Gradients, Network, RMSProp, mlp

N_MODES, SPREAD = 8, 0.12
_ANGLES = 2 * np.pi * np.arange(N_MODES) / N_MODES
CENTRES = 2 * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def ring(n: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Generated points (n, 2) from eight Gaussians on a circle, and the mode (n,) of each."""
    modes = rng.integers(N_MODES, size=n)
    return CENTRES[modes] + SPREAD * rng.normal(size=(n, 2)), modes


def hits(points: Array) -> Array:
    """(N, 8): whether each point lies within three standard deviations of each mode."""
    return np.linalg.norm(points[:, None] - CENTRES, axis=2) < 3 * SPREAD


def coverage(points: Array) -> tuple[int, float]:
    """How many modes hold at least 3% of the points, and the share of points on any mode."""
    shares = hits(points).mean(axis=0)
    return int(np.sum(shares >= 0.03)), float(shares.sum())


@dataclass(frozen=True, eq=False)
class Slopes:
    """Like `Gradients`, without the columns that a player appends to its inputs."""

    _found: Gradients
    _width: int

    @property
    def parameters(self) -> list[Array]:
        return self._found.parameters

    @property
    def inputs(self) -> Array:
        return self._found.inputs[:, : self._width]


@dataclass(frozen=True, eq=False)
class Player:
    """A network with its own optimiser. A player never changes: its methods return new ones."""

    network: Network
    optimiser: RMSProp
    extend: Callable[[Array], Array] = np.asarray

    def __call__(self, X: Array) -> Array:
        return self.forward(X)[0]

    def forward(self, X: Array) -> tuple[Array, Callable[[Array], Slopes]]:
        """The outputs (N, K), and a pull-back that takes a gradient with respect to them."""
        outputs, pull_back = self.network.forward(self.extend(X))
        return outputs, lambda G: Slopes(pull_back(G), X.shape[1])

    def step(self, slopes: Sequence[Array]) -> "Player":
        """The player after one step against these gradients of its parameters."""
        optimiser = replace(self.optimiser)
        return replace(self, network=optimiser.update(self.network, slopes), optimiser=optimiser)

    def paced(self, step_size: float) -> "Player":
        return replace(self, optimiser=replace(self.optimiser, step_size=step_size))

    def told(self, append: Callable[[Array, Array, int], Array], labels: Array) -> "Player":
        """The player that reads `append(X, labels, 8)`. Stacked batches share the labels."""
        return replace(self, extend=lambda X: append(X, np.resize(labels, len(X)), N_MODES))


def players(
    rng: np.random.Generator, generator_inputs: int = 2, discriminator_inputs: int = 2
) -> tuple[Player, Player]:
    """An untrained generator and discriminator, each with two hidden layers of 64 ReLUs."""
    generator = mlp([generator_inputs, 64, 64, 2], rng)
    discriminator = mlp([discriminator_inputs, 64, 64, 1], rng)
    return Player(generator, RMSProp(0.001, 0.99)), Player(discriminator, RMSProp(0.004, 0.99))
