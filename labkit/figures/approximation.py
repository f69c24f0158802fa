"""Figures for approximation by one hidden layer."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import TWO_CLASSES, curves, grid, photograph
from labkit.style import BLUE, COLOURS, GREY, INK, MARKERS, ORANGE, panels, show

Layer = Callable[[Array], Array]


def _fit(axes: Axes, x: Array, wanted: Array, drawn: Array) -> None:
    axes.plot(x, wanted, "--", color=INK, linewidth=1.2, label="target f")
    axes.plot(x, drawn, color=BLUE, label="your network g")
    axes.set(xlabel="position x", ylabel="brightness", ylim=(0, 0.95))
    axes.set_title(f"largest error {np.abs(drawn - wanted).max():.3f}")
    axes.legend(loc="upper center", ncols=2)


def target(portrait: Array, row: int, x: Array, brightness: Array) -> None:
    figure, (left, right) = panels(2, size=(8.4, 3.3), width_ratios=[1, 2.2])
    photograph(left, portrait, "56 × 46 pixels")
    left.axhline(row, color=ORANGE, linewidth=1.2)
    right.plot(x, brightness, color=ORANGE)
    right.set(xlabel="position x along the line", ylabel="brightness f(x)", ylim=(0, 0.8))
    show(figure)


def activations(z: Array, *families: Mapping[str, tuple[Array, Array]]) -> None:
    figure, axes = panels(len(families), 2, size=(9.2, 4.8), sharex=True)
    for (top, bottom), family in zip(axes.T, families):
        curves(top, {name: value for name, (value, _) in family.items()}, z)
        for (_, slope), dashes in zip(family.values(), ["-", "--"]):
            bottom.plot(z, slope, dashes)
        bottom.set_xlabel("input z")
    axes[0, 0].set_ylabel("value")
    axes[1, 0].set_ylabel("slope")
    show(figure)


def _plane(axes: Axes, function: Layer, corners: Array, table: Array) -> None:
    margin = 0.25 * np.where(np.ptp(corners, axis=0) > 0, np.ptp(corners, axis=0), 1)
    low, high = corners.min(axis=0) - margin, corners.max(axis=0) + margin
    xs, ys, points = grid((low[0], high[0]), (low[1], high[1]), 81)
    values = function(points).reshape(xs.shape)
    axes.pcolormesh(xs, ys, values, cmap=TWO_CLASSES, vmin=-1, vmax=2)
    axes.contour(xs, ys, values, [0.5], colors=INK, linewidths=1)
    for label in (0, 1):
        look: dict[str, Any] = {
            "c": COLOURS[label],
            "s": 110,
            "edgecolors": INK,
            "label": f"target {label}",
        }
        axes.scatter(*corners[table.ravel() == label].T, marker=MARKERS[label], zorder=3, **look)


def gate(table: Array, hidden: Layer, output: Layer) -> Figure:
    figure, (left, right) = panels(2, size=(8.2, 3.9))
    corners = np.argwhere(np.ones((2, 2))).astype(float)
    moved = hidden(corners)
    _plane(left, lambda points: output(hidden(points)), corners, table)
    _plane(right, output, moved, table)
    for spot in np.unique(moved, axis=0):
        names = [f"({i:g}, {j:g})" for i, j in corners[(moved == spot).all(axis=1)]]
        place = (float(spot[0]), float(spot[1]))
        card = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        right.annotate(
            " ".join(names), place, (0, -20), textcoords="offset points", ha="center", bbox=card
        )
    left.set(xlabel="$x_1$", ylabel="$x_2$", title="inputs")
    right.set(xlabel="unit 1", ylabel="unit 2", title="hidden layer")
    left.plot([], [], color=INK, linewidth=1, label="output ½")
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def bumps(x: Array, wanted: Array, parts: Sequence[Array], drawn: Array) -> Figure:
    figure, (left, right) = panels(2, sharey=True)
    for k, part in enumerate(parts):
        left.plot(x, part, color=COLOURS[k % 2], linewidth=1.2)
    left.set(xlabel="position x", ylabel="brightness", title="a bump for each interval")
    _fit(right, x, wanted, drawn)
    right.set_ylabel("")
    return figure


def hinges(x: Array, wanted: Array, knots: Array, v: Array, drawn: Array) -> Figure:
    figure, (left, right) = panels(2, sharex=True)
    _fit(left, x, wanted, drawn)
    left.plot(knots, np.interp(knots, x, wanted), "o", color=ORANGE, markersize=4)
    right.axhline(0, color=GREY, linewidth=0.8)
    right.vlines(knots[:-1], 0, v, color=ORANGE, linewidth=1.2)
    right.plot(knots[:-1], v, "o", color=ORANGE, markersize=4)
    right.set(xlabel="knot $a_k$", ylabel="weight $v_k$", title="a weight for each hinge")
    return figure


def rates(
    widths: Array, errors: Mapping[str, Sequence[float]], bounds: Mapping[str, Array]
) -> None:
    figure, axes = panels()
    for k, (name, formula) in enumerate(zip(errors, bounds)):
        axes.loglog(widths, errors[name], marker=MARKERS[k], color=COLOURS[k], label=name)
        axes.loglog(widths, bounds[formula], ":", color=COLOURS[k], label=f"bound {formula}")
    axes.set_xticks(widths, [str(K) for K in widths])
    axes.minorticks_off()
    axes.set(xlabel="width K", ylabel="largest error")
    axes.legend()
    show(figure)


def face(
    portrait: Array, drawn: Array, miss: float, width: int, widths: Array, misses: Sequence[float]
) -> Figure:
    figure, (left, middle, right) = panels(3, size=(9.4, 3.3), width_ratios=[1, 1, 1.5])
    photograph(left, portrait, "the portrait")
    photograph(middle, drawn, f"{width} units")
    right.plot(widths, misses, ".-", color=BLUE, label="radius 0.8")
    right.plot(width, miss, "D", color=ORANGE, label=f"this picture: {miss:.3f}")
    right.set(xlabel="width K", ylabel="RMS error on unseen pixels")
    right.set_ylim(0, 1.3 * max(miss, *misses))
    right.legend(loc="upper center", ncols=2, columnspacing=1)
    return figure
