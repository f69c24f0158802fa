"""Ready-made models to validate, and two searches that learn from their trials."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyfit, polyval

from labkit import Array, with_ones

Model = Callable[[Array, Array, Array], Array]


def polynomial(degree: int, lam: float) -> Model:
    """A polynomial in the first column, fitted with the penalty (lam / 2) ‖w‖²."""
    # Over these roots of unity a polynomial's mean square is ‖w‖², so pulling it towards 0 there
    # is the penalty, and NumPy's curve fitter can do the work.
    roots = np.exp(2j * np.pi * np.arange(degree + 1) / (degree + 1))

    def model(X_train: Array, y_train: Array, X_new: Array) -> Array:
        N, M = len(y_train), len(roots)
        points = np.concatenate([X_train[:, 0], roots])
        targets = np.concatenate([y_train, np.zeros(M)])
        pull = np.repeat([1, np.sqrt(N * lam / M)], [N, M])
        return polyval(X_new[:, 0], polyfit(points, targets, degree, w=pull).real)

    return model


def linear(X_train: Array, y_train: Array, X_new: Array) -> Array:
    """A linear model of all the columns, with an intercept."""
    return with_ones(X_new) @ np.linalg.lstsq(with_ones(X_train), y_train)[0]


def most_correlated(count: int) -> Callable[[Array, Array], Array]:
    """A function of (X, y) that names the `count` columns most correlated with y."""
    return lambda X, y: np.argsort(-np.abs((y - y.mean()) @ X) / X.std(axis=0))[:count]


class Trial(NamedTuple):
    degree: int
    lam: float
    error: float


@dataclass
class Logbook:
    """A score function that remembers its calls."""

    score: Callable[[int, float], float]
    trials: list[Trial] = field(default_factory=list)

    def __call__(self, degree: int, lam: float) -> float:
        self.trials.append(Trial(degree, lam, self.score(degree, lam)))
        return self.trials[-1].error

    def ranked(self) -> Array:
        """The trials as rows (degree, log₁₀ λ), the best first."""
        best_first = sorted(self.trials, key=lambda trial: trial.error)
        return np.array([(trial.degree, np.log10(trial.lam)) for trial in best_first])


# How far apart two settings may be and still count as near: in degrees, and in decades of λ.
_NEAR = np.array([1.0, 0.5])
_ELITE = 4


def _mutate(
    points: Array, max_degree: int, lam_min: float, lam_max: float, rng: np.random.Generator
) -> Array:
    moved = rng.normal(points, _NEAR)
    moved[..., 0] = moved[..., 0].round()
    return np.clip(moved, [1, np.log10(lam_min)], [max_degree, np.log10(lam_max)])


def _density(points: Array, centres: Array) -> Array:
    """Up to a factor, a heavy-tailed bump on each centre."""
    return (1 / (1 + ((points[:, None] - centres) / _NEAR) ** 2)).prod(axis=2).mean(axis=1)


def genetic_search(
    log: Logbook,
    max_degree: int,
    lam_min: float,
    lam_max: float,
    n_trials: int,
    rng: np.random.Generator,
) -> None:
    """Add trials to a logbook of five or more, by crossing and mutating the best so far."""
    for _ in range(n_trials):
        first, second = rng.choice(log.ranked()[:_ELITE], 2, replace=False)
        child = np.array([first[0], second[1]])
        degree, exponent = _mutate(child, max_degree, lam_min, lam_max, rng)
        log(int(degree), 10**exponent)


def bayesian_search(
    log: Logbook,
    max_degree: int,
    lam_min: float,
    lam_max: float,
    n_trials: int,
    rng: np.random.Generator,
) -> None:
    """Add trials to a logbook of five or more, where good trials are dense and others are not.

    A small version of the Parzen-estimator search of Bergstra, Bardenet, Bengio and Kégl (2011).
    """
    for _ in range(n_trials):
        good, rest = np.split(log.ranked(), [_ELITE])
        candidates = _mutate(rng.choice(good, 24), max_degree, lam_min, lam_max, rng)
        promise = _density(candidates, good) / _density(candidates, rest)
        degree, exponent = candidates[promise.argmax()]
        log(int(degree), 10**exponent)
