"""Drivers for this lab's checks."""

from types import SimpleNamespace

import numpy as np


def _wave(X, W, b):
    return np.sin(X @ W) + b


class Player:
    """A made-up function that is used like the lab's players."""

    def __init__(self, parameters):
        self.parameters = list(parameters)

    def __call__(self, X):
        width = len(self.parameters[0])
        if np.ndim(X) != 2 or np.shape(X)[1] != width:
            raise ValueError(f"This network takes inputs of shape (N, {width}), not {np.shape(X)}.")
        return _wave(X, *self.parameters)

    def forward(self, X):
        outputs, parts = self(X), [np.array(part, complex) for part in (X, *self.parameters)]

        def pull_back(G):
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

    def step(self, slopes):
        if [np.shape(p) for p in self.parameters] != [np.shape(g) for g in slopes]:
            raise ValueError("Each parameter needs one gradient of its own shape.")
        # As with the lab's optimiser, two steps differ from one step on the sum of the gradients.
        return Player(p - np.arcsinh(g) for p, g in zip(self.parameters, slopes))


def one_round(gan_round, generator, discriminator, X, noise, saturating):
    """Players travel as lists of parameters."""
    pair = gan_round(Player(generator), Player(discriminator), X, noise, saturating)
    if not isinstance(pair, tuple | list) or not all(isinstance(p, Player) for p in pair):
        raise TypeError("Return the two new players, as (generator, discriminator).")
    return tuple(p.parameters for p in pair)
