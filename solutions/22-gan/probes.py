"""Drivers for this lab's checks."""

from labkit.autodiff import tanh
from labkit.gan import Player
from labkit.network import Network, RMSProp


def one_round(gan_round, generator, discriminator, X, noise, saturating):
    """Players travel as lists of parameters."""

    def player(parameters):
        # A large floor keeps the size of a gradient visible in the first step.
        return Player(Network(parameters, tanh), RMSProp(0.7, floor=1.0))

    pair = gan_round(player(generator), player(discriminator), X, noise, saturating)
    if not isinstance(pair, tuple | list) or not all(isinstance(p, Player) for p in pair):
        raise TypeError("Return the two new players, as (generator, discriminator).")
    return tuple(list(p.network.parameters) for p in pair)
