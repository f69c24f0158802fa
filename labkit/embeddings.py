"""What training word vectors needs besides the gradients: tables of parameters, and samples."""

import numpy as np
from scipy.sparse import csc_array

from labkit import Array


class Table:
    """Parameters, a row for each word, in single precision because that trains twice as fast.

    Each row divides its step by the root of its squared gradients so far. Without that, one step
    size would have to suit both "the" and a word that is thousands of times rarer.
    """

    def __init__(self, shape: tuple[int, ...], rng: np.random.Generator, spread: float) -> None:
        self.values: Array = rng.normal(0, spread, shape).astype(np.float32)
        self._squares = np.full(shape[0], 1e-30, dtype=np.float32)

    def descend(self, gradient: Array, step_size: float, rows: Array | None = None) -> None:
        """Step against a gradient for `values[rows]`. A repeated row gets the sum of its parts."""
        slopes = np.asarray(gradient, dtype=np.float32)
        slopes = slopes.reshape(len(slopes), -1)
        if rows is not None:
            # A sparse product adds up repeated rows several times faster than np.add.at.
            n = len(rows)
            entries = np.ones(n, dtype=np.float32), rows, np.arange(n + 1)
            slopes = csc_array(entries, shape=(len(self.values), n)) @ slopes
        self._squares += np.einsum("ij,ij->i", slopes, slopes) / slopes.shape[1]
        steps = np.float32(step_size) / np.sqrt(self._squares)
        self.values -= (steps[:, None] * slopes).reshape(self.values.shape)


def thin_out(tokens: Array, counts: Array, rng: np.random.Generator, share: float = 1e-3) -> Array:
    """Drop at random some uses of each word that makes up more than `share` of the text."""
    chance = np.sqrt(share * counts.sum() / counts[tokens])
    return tokens[rng.random(len(tokens)) < chance]


def draw_pairs(
    tokens: Array, window: int, size: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Words from random places, and for each a word at most `window` places to either side."""
    places = rng.integers(window, len(tokens) - window, size)
    offsets = rng.integers(1, window + 1, size) * rng.choice([-1, 1], size)
    return tokens[places], tokens[places + offsets]


def with_bigrams(passages: Array, n_words: int, n_buckets: int) -> Array:
    """Append to each row a number from `n_words` up for each pair of adjacent words in it."""
    hashes = passages[:, :-1].astype(np.int64) * 1_000_003 + passages[:, 1:].astype(np.int64) * 7919
    return np.column_stack([passages, n_words + hashes % n_buckets])
