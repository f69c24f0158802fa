"""Figures for support vector machines."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import classes, curves, grid
from labkit.style import COLOURS, GREEN, GREY, INK, PURPLE, RED, panels, show

LENGTHS, ANGLES = (-2.0, 4.5), (-2.0, 3.0)
SURROGATES = ("square", "logistic", "hinge")


def _events(axes: Axes, X: Array, y: Array) -> None:
    classes(axes, X[:, 1:], y, ["hadron", "gamma ray"], markersize=6, alpha=0.9)
    axes.set(xlabel="length (standardised)", ylabel="angle (standardised)", aspect="equal")
    axes.set(xlim=LENGTHS, ylim=ANGLES)


def events(X: Array, y: Array) -> None:
    figure, axes = panels(size=(5.4, 3.8))
    _events(axes, X, y)
    axes.legend(loc="lower right", frameon=True)
    show(figure)


def surrogates(
    losses: Callable[[Array], Sequence[Array]],
    cuts: Array,
    errors: Sequence[float],
    bounds: Sequence[Array],
) -> None:
    figure, (left, right) = panels(2)
    margins = np.linspace(-2, 3.5, 111)
    left.plot([-2, 0, 0, 3.5], [1, 1, 0, 0], color=INK, linewidth=1, label="0-1 loss")
    curves(left, dict(zip(SURROGATES, losses(margins))), margins)
    left.set(xlabel="margin m", ylabel="loss", ylim=(-0.1, 4), title="one event")
    left.legend(loc="upper center")
    right.step(cuts, errors, color=INK, linewidth=1, label="error rate")
    curves(right, dict(zip(SURROGATES, np.transpose(bounds))), cuts)
    right.set(xlabel="cut on the angle (standardised)", ylabel="mean loss", title="80 events")
    right.set_ylim(0, 1.6)
    right.get_legend().remove()
    show(figure)


def descent(values: Sequence[float]) -> None:
    figure, axes = panels(size=(5.6, 3.2))
    axes.plot(np.arange(len(values)) + 1, values, "o-", markersize=4)
    axes.set(xlabel="sweep", ylabel="primal objective P")
    show(figure)


def parabolas(dual: Callable[[int, float], float], updates: Mapping[int, float]) -> None:
    figure, axes = panels()
    values = np.linspace(-0.2, 1.8, 81)
    axes.axvspan(0, 1, color=GREY, alpha=0.15, linewidth=0, label="allowed")
    curves(axes, {f"event {n}": [dual(n, value) for value in values] for n in updates}, values)
    for (n, best), colour in zip(updates.items(), COLOURS):
        axes.plot(best, dual(n, best), "o", color=colour, markeredgecolor=INK, markersize=8)
    axes.set(xlabel=r"$\alpha_n$", ylabel="dual objective Q", ylim=(-0.004, 0.015))
    axes.legend(loc="upper left")
    show(figure)


def race(sgd_excess: Array, gaps: Array) -> None:
    figure, axes = panels(size=(6.6, 3.8))
    for values, name, dashes in (
        (sgd_excess, "SGD: P above the final floor", "--"),
        (gaps, "coordinate ascent: duality gap", "-"),
    ):
        # A gap can round to zero, which a logarithmic axis cannot show.
        axes.plot(np.arange(len(values)) + 1, np.maximum(values, 1e-12), dashes, label=name)
    axes.set(xlabel="sweep", ylabel="distance from the optimum, at most", yscale="log")
    axes.legend()
    show(figure)


def street(X: Array, y: Array, w: Array, alpha: Array, kinds: Sequence[Array]) -> Figure:
    figure, (left, right) = panels(2, size=(9.6, 3.9), width_ratios=[3, 2])
    masks = [np.asarray(kind, dtype=bool) for kind in kinds]
    xs, ys, _ = grid(LENGTHS, ANGLES, 2)
    scores = w[0] + w[1] * xs + w[2] * ys
    left.contourf(xs, ys, scores, [-1, 1], colors=GREY, alpha=0.15)
    left.contour(xs, ys, scores, [-1, 0, 1], colors=INK, linewidths=1, linestyles=["--", "-", "--"])
    _events(left, X, y)
    ring = {"markersize": 11, "fillstyle": "none", "color": INK}
    left.plot(*X[masks[1], 1:].T, "o", label="on the kerb", **ring)
    left.legend(loc="lower right", frameon=True)
    left.set_title(f"width {2 / np.linalg.norm(w[1:]):.1f}, {np.sum(alpha > 0)} support vectors")
    margins = y * (X @ w)
    right.axvline(1, color=GREY, linewidth=1)
    looks = zip(("clear", "on the kerb", "trespassing"), (GREEN, PURPLE, RED), "sox")
    for mask, (name, colour, marker) in zip(masks, looks):
        label = f"{name}: {mask.sum()}"
        right.plot(margins[mask], alpha[mask], marker, color=colour, markersize=5, label=label)
    right.set(xlabel="margin $m_n$", ylabel=r"$\alpha_n$", xlim=(-2.5, 4), ylim=(-0.05, 1.05))
    right.legend(loc="center left")
    return figure
