"""Figures for the races between optimisers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import TWO_CLASSES, Span, contours, grid
from labkit.races import FINISH, Course
from labkit.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY, panels, show

Function = Callable[[Array], float]
Paths = Mapping[str, Array]

# A runner keeps its look from one figure to the next.
LOOKS: dict[str, dict[str, Any]] = {
    "gradient descent": {"color": BLUE, "linestyle": "-"},
    "BFGS": {"color": RED, "linestyle": "--"},
    "L-BFGS": {"color": GREEN, "linestyle": "-."},
    "conjugate gradients": {"color": INK, "linestyle": ":"},
    "Adagrad": {"color": ORANGE, "linestyle": "-."},
    "Adam": {"color": PURPLE, "linestyle": ":"},
}
VALLEY = (-1.6, 1.6), (-0.6, 1.8)
HEIGHT = "height above the minimum (start = 1)"
WEIGHTS: dict[str, Any] = {"xlabel": "$w_0$", "ylabel": "$w_1$"}


def _ground(axes: Axes, course: Course, x_span: Span, y_span: Span, levels: Array) -> None:
    xs, ys, points = grid(x_span, y_span, 110)
    heights = np.reshape([course.f(point) for point in points], xs.shape)
    axes.contour(xs, ys, heights, levels, colors=GREY, linewidths=0.6)
    axes.plot(*course.start, "s", color=INK, markersize=5, zorder=5, label="start")
    axes.plot(*course.best, "*", color=INK, markersize=11, zorder=5, label="minimum")
    axes.set(xlim=x_span, ylim=y_span, **WEIGHTS)


def _valley(axes: Axes, valley: Course) -> None:
    _ground(axes, valley, *VALLEY, np.array([1, 10, 40, 150, 450]))


def _legend(axes: Axes, place: Any = "upper center") -> None:
    axes.legend(loc=place, frameon=True, framealpha=1)


def courses(curvatures: Array, valley: Course) -> None:
    figure, (left, right) = panels(2)
    ranks = np.arange(1, len(curvatures) + 1)
    left.plot(ranks, np.sort(curvatures)[::-1], "o", color=BLUE)
    left.set(xlabel="eigenvector of A", ylabel="curvature", yscale="log", xticks=ranks)
    left.set_title("the bowl, along its ten axes")
    _valley(right, valley)
    right.set_title("the valley")
    _legend(right)
    show(figure)


def chords(functions: Mapping[str, Function], witnesses: Mapping[str, Array]) -> None:
    figure, row = panels(len(functions), size=(9.6, 3.4))
    for axes, (name, f) in zip(row, functions.items()):
        contours(axes, f, (-2, 2), (-2, 2))
        axes.add_collection(LineCollection(list(witnesses[name]), colors=RED, linewidths=1))
        axes.set(title=f"{name}: {len(witnesses[name])} chords below", aspect="equal", **WEIGHTS)
    show(figure)


def curvature(valley: Course, lowest: Function) -> None:
    figure, axes = panels()
    xs, ys, points = grid(*VALLEY, 55)
    values = np.reshape([lowest(point) for point in points], xs.shape)
    levels = np.linspace(-200, 200, 17)
    shades = axes.contourf(xs, ys, values, levels, cmap=TWO_CLASSES.reversed(), extend="min")
    axes.contour(xs, ys, values, [0], colors=INK, linewidths=1)
    axes.plot(*valley.best, "*", color=INK, markersize=11)
    axes.set(title="the valley; the black line marks zero", **WEIGHTS)
    figure.colorbar(shades, label="lowest curvature")
    show(figure)


def zigzag(valley: Course, path: Array) -> None:
    figure, (left, right) = panels(2)
    _valley(left, valley)
    left.plot(*path.T, linewidth=1.2, label="gradient descent", **LOOKS["gradient descent"])
    first = len(path) // 20
    stretch = path[first : first + 21]
    left.plot(*stretch[0], "o", color=RED, fillstyle="none", markersize=10, label="close-up")
    _legend(left)
    right.plot(*stretch.T, "o-", color=BLUE, markersize=3, linewidth=1)
    right.set(title=f"steps {first} to {first + 20}", **WEIGHTS)
    right.set_aspect("equal", "datalim")
    right.locator_params(nbins=4)
    show(figure)


def sprint(course: Course, paths: Paths) -> None:
    figure, axes = panels()
    for name, path in paths.items():
        axes.plot(course.gaps(path), marker="o", markersize=3, label=name, **LOOKS[name])
    axes.set(xlabel="step", ylabel=HEIGHT, yscale="log", ylim=(FINISH, 3))
    axes.legend(loc="lower right")
    show(figure)


def route(valley: Course, path: Array, name: str) -> None:
    figure, axes = panels()
    _valley(axes, valley)
    label = f"{name}: {len(path) - 1} steps"
    axes.plot(*path.T, "o-", color=LOOKS[name]["color"], markersize=4, linewidth=1.2, label=label)
    _legend(axes)
    show(figure)


def race(runs: Mapping[Course, Paths], titles: Sequence[str]) -> Figure:
    figure, row = panels(len(runs), size=(9.6, 4), sharey=True)
    for axes, (course, paths), title in zip(row, runs.items(), titles):
        for name, path in paths.items():
            # Thousands of steps share a few pixels, so only some are drawn.
            steps = np.unique(np.geomspace(1, len(path) - 1, 250).round().astype(int))
            gaps = course.gaps(np.asarray(path)[steps])
            axes.plot(steps, gaps, label=f"{name}: {len(path) - 1} steps", **LOOKS[name])
        axes.set(xscale="log", yscale="log", xlim=(1, 12_000), ylim=(FINISH, 3))
        axes.set(xlabel="step", title=title)
        axes.minorticks_off()
        axes.xaxis.set_major_formatter("{x:g}")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2, columnspacing=1)
    row[0].set_ylabel(HEIGHT)
    return figure


def bells(
    x: Array, y: Array, model: Callable[[Array, Array], Array], path: Array, losses: Sequence[float]
) -> Figure:
    figure, (left, right) = panels(2)
    line = np.linspace(0, 1, 120)
    left.plot(x, y, ".", color=GREY, alpha=0.5, markeredgewidth=0)
    left.plot(line, np.transpose([model(w, line) for w in path]), color=SKY, linewidth=0.7)
    left.plot(line, model(path[0], line), "--", color=INK, linewidth=1.2, label="first guess")
    left.plot(line, model(path[-1], line), color=RED, label="last step")
    left.set(xlabel="temperature (scaled to 0–1)", ylabel="rentals (hundreds)", ylim=(-0.3, 7))
    left.legend(loc="upper left")
    right.plot(losses, "o-", color=RED, markersize=4)
    right.set(xlabel="step", ylabel="loss", ylim=(0, 9), xticks=range(0, len(losses), 3))
    right.set_title(f"last loss: {losses[-1]:.3g}")
    return figure


def tuning(step_sizes: Array, losses: Mapping[str, Sequence[float]]) -> None:
    figure, axes = panels(size=(7.2, 3.6))
    axes.axhline(np.log(2), color=GREY, linewidth=1, label="a coin toss")
    for name, values in losses.items():
        axes.plot(step_sizes, values, marker="o", markersize=4, label=name, **LOOKS[name])
    axes.set(xlabel="step size γ", ylabel="loss on all emails", xscale="log", ylim=(0, 1.2))
    axes.legend(loc="lower left")
    show(figure)


def turned(course: Course, paths: Paths) -> Figure:
    figure, (left, right) = panels(2, size=(9.6, 3.8), width_ratios=[2, 3])
    _ground(left, course, (-2.7, 0.9), (-2.2, 1.4), np.geomspace(8, 2000, 5))
    left.set_aspect("equal")
    for name, path in paths.items():
        left.plot(*path.T, linewidth=1.5, **LOOKS[name])
        right.plot(np.linalg.norm(path - course.best, axis=1), label=name, **LOOKS[name])
    right.set(xlabel="step", ylabel="distance from the minimum", ylim=(-0.05, 2.3))
    figure.legend(*right.get_legend_handles_labels(), loc="outside upper center", ncols=len(paths))
    return figure
