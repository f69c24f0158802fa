"""A made-up network for the checks. It needs NumPy alone, so every runner can afford it."""

from collections.abc import Callable, Iterable
from types import SimpleNamespace

import numpy as np

from labkit import Array


def _wave(X: Array, W: Array, b: Array) -> Array:
    return np.sin(X @ W) + b


class StandIn:
    """Used like a `labkit.network.Network`."""

    def __init__(self, parameters: Iterable[Array]) -> None:
        self.parameters = list(parameters)

    def __call__(self, X: Array) -> Array:
        width = len(self.parameters[0])
        if np.ndim(X) != 2 or np.shape(X)[1] != width:
            raise ValueError(f"This network takes inputs of shape (N, {width}), not {np.shape(X)}.")
        return _wave(X, *self.parameters)

    def forward(self, X: Array) -> tuple[Array, Callable[[Array], SimpleNamespace]]:
        outputs, parts = self(X), [np.array(part, complex) for part in (X, *self.parameters)]

        def pull_back(G: Array) -> SimpleNamespace:
            if np.shape(G) != outputs.shape:
                raise ValueError(
                    f"The gradient has shape {np.shape(G)}; it needs the shape of the outputs, "
                    f"{outputs.shape}."
                )
            # A tiny imaginary nudge leaves the slope in the imaginary part, exact up to rounding.
            found = [np.zeros(part.shape) for part in parts]
            for part, slopes in zip(parts, found):
                for entry in range(part.size):
                    part.flat[entry] += 1e-20j
                    slopes.flat[entry] = np.vdot(G, _wave(*parts).imag) * 1e20
                    part.flat[entry] -= 1e-20j
            return SimpleNamespace(inputs=found[0], parameters=found[1:])

        return outputs, pull_back
