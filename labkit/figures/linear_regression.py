"""Figures for linear regression."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import contours, curves
from labkit.style import BLUE, COLOURS, GREY, INK, MARKERS, RED, panels, show

Loss = Callable[[Array], float]


def _scatter(axes: Axes, height: Array, weight: Array) -> None:
    axes.plot(height, weight, ".", color=GREY, alpha=0.5, markeredgewidth=0, markersize=7)
    axes.set(xlabel="height (cm)", ylabel="weight (kg)")


def _fits(axes: Axes, height: Array, predictions: Mapping[str, Array]) -> None:
    ends = [height.argmin(), height.argmax()]
    curves(axes, {name: fit[ends] for name, fit in predictions.items()}, height[ends])


def people(height: Array, weight: Array) -> None:
    figure, axes = panels()
    _scatter(axes, height, weight)
    show(figure)


def lines(height: Array, weight: Array, predictions: Mapping[str, Array]) -> None:
    figure, axes = panels()
    _scatter(axes, height, weight)
    _fits(axes, height, predictions)
    show(figure)


def losses(runs: Mapping[str, Sequence[float]], mark: float) -> None:
    figure, axes = panels()
    axes.axhline(mark, color=INK, linewidth=1, label="height minus 100")
    curves(axes, runs)
    axes.set(xlabel="step", ylabel="loss", yscale="log", ylim=(30, 1e5))
    show(figure)


def descent(loss: Loss, path: Sequence[Array], X: Array, height: Array, weight: Array) -> Figure:
    figure, (left, right) = panels(2)
    points = np.array(path)
    contours(left, loss, (0, 140), (-45, 55))
    left.plot(*points.T, "o-", color=RED, markersize=4, linewidth=1.2)
    left.annotate("start", points[0], xytext=(-14, 7), textcoords="offset points")
    left.set(xlabel="intercept $w_0$", ylabel="slope $w_1$", aspect="equal")
    left.set_title(f"loss after {len(path) - 1} steps: {loss(points[-1]):.4g}")
    _scatter(right, height, weight)
    ends = [height.argmin(), height.argmax()]
    right.plot(height[ends], X[ends] @ points[:-1].T, color=RED, alpha=0.25, linewidth=1)
    right.plot(height[ends], X[ends] @ points[-1], color=BLUE, label="last step")
    right.set(ylim=(0, 130), title="the line at each step")
    right.legend(loc="upper left")
    return figure


def clouds(loss: Loss, ends: Mapping[str, Sequence[Array]]) -> None:
    figure, axes = panels(size=(5.6, 4))
    x, y = np.concatenate(list(ends.values())).mean(axis=0)
    contours(axes, loss, (x - 4.5, x + 4.5), (y - 3.2, y + 3.2))
    for (name, points), colour, marker in zip(ends.items(), COLOURS, MARKERS):
        axes.plot(*np.transpose(points), marker, color=colour, markersize=4, label=name)
    axes.set(xlabel="intercept $w_0$ (kg)", ylabel="slope $w_1$ (kg)", aspect="equal")
    axes.legend(frameon=True)
    show(figure)


def outliers(
    height: Array,
    y: Array,
    spoiled: Array,
    predictions: Mapping[str, Array],
    misses: Mapping[str, float],
) -> Figure:
    figure, axes = panels(size=(6.8, 4))
    _scatter(axes, height, y)
    axes.plot(height[spoiled], y[spoiled], "x", color=RED, markersize=5, label="in pounds")
    labels = [f"{name}: misses true weights by {miss:.1f} kg" for name, miss in misses.items()]
    _fits(axes, height, dict(zip(labels, predictions.values())))
    axes.set(ylim=(30, 230), ylabel="recorded weight")
    return figure
