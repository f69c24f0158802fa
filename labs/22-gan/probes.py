"""Drivers for this lab's checks."""

import numpy as np

from labkit.stand_in import StandIn


class Player(StandIn):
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
