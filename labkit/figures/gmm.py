"""Figures for Gaussian mixtures."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from labkit import Array, with_ones
from labkit.plots import classes, curves, grid
from labkit.style import BLUE, COLOURS, GREY, INK, ORANGE, RED, panels, show

LENGTHS, WAITS = (1, 6), (35, 105)


def _minutes(axes: Axes) -> None:
    axes.set(xlabel="length of eruption (min)", ylabel="wait for the next (min)")
    axes.set(xlim=LENGTHS, ylim=WAITS)


def _blended(axes: Axes, X: Array, resp: Array) -> None:
    colours = np.clip(resp @ to_rgba_array(COLOURS[: resp.shape[1]]), 0, 1)
    axes.scatter(X[:, 0], X[:, 1], c=colours, s=14, linewidths=0)


def _ellipses(axes: Axes, mixture: Sequence[Array]) -> None:
    angles = np.linspace(0, 2 * np.pi, 80)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    for mean, cov, colour in zip(mixture[1], mixture[2], COLOURS):
        for radius in (1, 2):
            ring = mean + radius * circle @ np.linalg.cholesky(cov).T
            axes.plot(*ring.T, color=colour, linewidth=2 / radius)
        axes.plot(*mean, "X", color=colour, markeredgecolor=INK, markersize=9)


def density(X: Array, marked: int, log_density: Callable[[Array], Array]) -> None:
    figure, axes = panels()
    xs, ys, points = grid(LENGTHS, WAITS, 60)
    axes.contour(xs, ys, np.exp(log_density(points)).reshape(xs.shape), colors=BLUE, linewidths=1)
    axes.plot(*X.T, ".", color=GREY)
    axes.plot(*X[marked], "*", color=RED, markersize=13, label="which kind?")
    axes.set_title(f"one Gaussian: log-likelihood {np.sum(log_density(X)):.1f}")
    axes.legend(loc="upper left")
    _minutes(axes)
    show(figure)


def bound(
    means: Array, likelihoods: Sequence[float], bounds: Sequence[float], guess: int
) -> Figure:
    figure, axes = panels(size=(6.6, 3.9))
    curves(axes, {"log-likelihood": likelihoods, "lower bound": bounds}, means)
    top = int(np.argmax(bounds))
    axes.plot(guess, np.interp(guess, means, bounds), "o", color=INK, label="guess")
    axes.plot(means[top], bounds[top], "^", color=RED, label=f"top of the bound: {means[top]:g}")
    low, high = min(likelihoods), max(likelihoods)
    axes.set(xlabel="mean wait of the first component (min)", ylabel="log-likelihood")
    axes.set(ylim=(low, high + 0.08 * (high - low)))
    axes.legend(loc="upper right")
    return figure


def rounds(X: Array, mixture: Sequence[Array], resp: Array, history: Array, done: int) -> Figure:
    figure, (left, right) = panels(2)
    _blended(left, X, resp)
    _ellipses(left, mixture)
    _minutes(left)
    left.set_title(f"weights {mixture[0][0]:.2f} and {mixture[0][1]:.2f}")
    right.plot(history, color=GREY)
    right.plot(done, history[done], "o", color=RED)
    right.set(xlabel="round", ylabel="log-likelihood", title=f"round {done}: {history[done]:.1f}")
    return figure


def softness(X: Array, means: Array, resp: Array) -> Figure:
    figure, (left, right) = panels(2)
    _blended(left, X, resp)
    left.plot(*means.T, "X", color=INK, markeredgecolor="white", markersize=11)
    left.set(xlabel="length (standardised)", ylabel="wait (standardised)")
    right.hist(np.clip(resp[:, 1], 0, 1), np.linspace(0, 1, 21), color=ORANGE)
    right.set(xlabel="responsibility of the long kind", ylabel="eruptions", ylim=(0, 185))
    return figure


def collapse(
    X: Array, spike: Sequence[Array], floors: Sequence[float], scores: Mapping[str, Sequence[float]]
) -> None:
    figure, (left, right) = panels(2)
    left.plot(*X.T, ".", color=GREY, markersize=4)
    _ellipses(left, spike)
    _minutes(left)
    left.set_title("the third component has collapsed")
    curves(right, scores, floors, marker="o", markersize=4)
    right.set(xlabel="floor ε (min²)", ylabel="final log-likelihood", xscale="log")
    show(figure)


def lines(
    mass: Array,
    depth: Array,
    species: Array,
    names: Sequence[str],
    fits: Mapping[str, tuple[Array, float]],
) -> None:
    figure, row = panels(len(fits), sharey=True)
    ends = np.array([mass.min(), mass.max()])
    for axes, (name, (W, score)) in zip(row, fits.items()):
        classes(axes, np.column_stack([mass, depth]), species, names)
        axes.plot(ends, with_ones(ends) @ W.T, color=INK)
        axes.set(xlabel="mass (kg)", ylim=(12, 24), title=f"{name}: log-likelihood {score:.0f}")
        axes.legend(loc="upper left")
    row[0].set_ylabel("bill depth (mm)")
    show(figure)
