"""Figures for Markov decision processes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgb
from matplotlib.figure import Figure

from labkit import Array
from labkit.gridworld import HEIGHT, MOVES, SQUARES, WIDTH
from labkit.plots import curves
from labkit.style import BLUE, COLOURS, GREEN, GREY, INK, ORANGE, PURPLE, SKY, YELLOW, panels, show

_PLACES = {
    "C": ("customer", ORANGE),
    "L": ("locker", YELLOW),
    "#": ("crate", GREY),
    "~": ("water", SKY),
}
_FREE = np.flatnonzero([square not in _PLACES for square in SQUARES])
_CENTRES = np.column_stack([_FREE % WIDTH, _FREE // WIDTH])
_HEADINGS = np.array(MOVES)[:, ::-1]
_SHADES = LinearSegmentedColormap.from_list("worth", [PURPLE, "white", GREEN])
# Wider than the values, so that the shades stay pale enough to write on.
_SCALE = Normalize(-45, 45)


def _quay(axes: Axes, V: Array | None = None) -> None:
    colours = np.array([to_rgb(_PLACES.get(square, ("", "white"))[1]) for square in SQUARES])
    if V is not None:
        colours[_FREE] = _SHADES(_SCALE(np.clip(np.asarray(V)[_FREE], -35, 35)))[:, :3]
    axes.imshow(colours.reshape(HEIGHT, WIDTH, 3), interpolation="nearest")
    axes.hlines(np.arange(HEIGHT) - 0.5, -0.5, WIDTH - 0.5, GREY, linewidth=0.6)
    axes.vlines(np.arange(WIDTH + 1) - 0.5, -0.5, HEIGHT - 1.5, GREY, linewidth=0.6)
    for square, (name, _) in _PLACES.items():
        row, column = divmod(SQUARES.index(square), WIDTH)
        x = (WIDTH - 1) / 2 if square == "~" else column
        axes.text(x, row, name, ha="center", va="center", size=7.5, in_layout=False)
    row, column = divmod(SQUARES.index("S"), WIDTH)
    xs, ys = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) / 2
    axes.plot(column + xs, row + ys, color=INK, linewidth=1.8, clip_on=False)
    axes.text(column, row + 0.72, "start", ha="center", va="center", size=8)
    axes.set(xlim=(-0.5, WIDTH - 0.5), ylim=(HEIGHT - 0.5, -0.5))
    axes.set_axis_off()


def _policy(axes: Axes, policy: Array, V: Array | None = None) -> None:
    _quay(axes, V)
    dx, dy = 0.38 * _HEADINGS[np.asarray(policy, dtype=int)[_FREE]].T
    x, y = _CENTRES.T
    lift = 0.0 if V is None else 0.16
    axes.quiver(
        x, y - lift, dx, dy, angles="xy", scale_units="xy", scale=1, pivot="mid", width=0.006
    )
    if V is not None:
        for (column, row), value in zip(_CENTRES, np.asarray(V)[_FREE]):
            label = f"{value:.1f}".replace("-", "−")
            axes.text(column, row + 0.36, label, ha="center", size=8.5, in_layout=False)


def chart(policy: Array) -> None:
    figure, axes = panels(size=(5, 3.6))
    _policy(axes, policy)
    show(figure)


def returns(values: Array) -> None:
    figure, axes = panels()
    axes.hist(values, bins=np.arange(-32, 27, 2).tolist(), color=BLUE)
    axes.axvline(values.mean(), color=INK, linestyle="--", linewidth=1.2)
    doubt = 2 * values.std() / np.sqrt(len(values))
    axes.set(xlabel="return of a trip", ylabel="trips")
    axes.set_title(f"mean {values.mean():.1f} ± {doubt:.1f} (two standard errors)")
    show(figure)


def evaluation(policy: Array, V: Array, sampled: Array, start: int) -> None:
    figure, (left, right) = panels(2, size=(9.4, 3.7), width_ratios=[1.2, 1])
    _policy(left, policy, V)
    left.set_title("the value of each square")
    counts = np.arange(1, len(sampled) + 1)
    series = {
        "mean return so far": sampled.cumsum() / counts,
        "your value of the start": np.full(len(counts), V[start]),
    }
    curves(right, series, counts)
    right.set(xlabel="trips", ylabel="return", xscale="log")
    show(figure)


def table(Q: Array) -> Figure:
    figure, axes = panels(size=(7.4, 5.4))
    _quay(axes)
    rows = np.asarray(Q)[_FREE]
    triangles = []
    for centre, row in zip(_CENTRES, rows):
        for heading, value in zip(_HEADINGS, row):
            edge, side = centre + heading / 2, heading[::-1] / 2
            triangles.append([centre, edge + side, edge - side])
            weight = "bold" if value == row.max() > row.min() else "normal"
            x, y = centre + 0.31 * heading
            label = str(round(value)).replace("-", "−")
            axes.text(x, y, label, ha="center", va="center", size=8, weight=weight, in_layout=False)
    shades = _SHADES(_SCALE(rows.ravel()))
    axes.add_collection(PolyCollection(triangles, facecolors=shades, edgecolors="white", zorder=1))
    axes.set_title("Q-values of up, right, down and left")
    return figure


def actions(Q: Array) -> None:
    show(table(Q))


def rounds(results: Sequence[tuple[Array, Array]], start: int) -> None:
    figure, grid = panels(2, 2, size=(9.4, 7.2))
    for number, (axes, (policy, V)) in enumerate(zip(grid.flat, results)):
        _policy(axes, policy, V)
        axes.set_title(f"round {number}: the start is worth {V[start]:.2f}")
    show(figure)


def plan(policy: Array, V: Array, start: int) -> Figure:
    figure, axes = panels(size=(5.4, 4.1))
    _policy(axes, policy, V)
    axes.set_title(f"the best policy: the start is worth {V[start]:.1f}".replace("-", "−"))
    return figure


def sweep(policy: Array, V: Array, errors: Array, k: int, discount: float) -> Figure:
    figure, (left, right) = panels(2, size=(9.4, 3.7), width_ratios=[1.2, 1])
    _policy(left, policy, V)
    left.set_title(f"sweep {k}: values and greedy actions")
    bound = errors[0] * discount ** np.arange(len(errors))
    curves(right, {"your sweeps": errors, "the guarantee": bound})
    right.plot(k, errors[k], "o", color=INK)
    right.set(xlabel="sweep", ylabel="largest error of a value", yscale="log")
    right.yaxis.set_major_formatter("{x:g}")
    right.minorticks_off()
    return figure


def learning(
    marks: Mapping[str, Array], endings: Mapping[str, str], best: float, moves: int
) -> None:
    figure, (left, right) = panels(2, size=(9.6, 3.9))
    steps = moves * np.arange(1, next(iter(marks.values())).shape[1] + 1)
    left.axhline(best, color=INK, linewidth=1, label="best possible")
    curves(left, {name: np.median(runs, axis=0) for name, runs in marks.items()}, steps)
    for runs, colour in zip(marks.values(), COLOURS):
        left.fill_between(steps, runs.min(0), runs.max(0), color=colour, alpha=0.12, linewidth=0)
    left.set(xlabel="moves", ylabel="value of the start", ylim=(-12, 16), xticks=steps[4::5])
    left.set_title("what it has learned (median and range)")
    left.legend(loc="lower right", ncols=3)
    below = np.zeros(len(endings))
    for square in "CL~":
        name, colour = _PLACES[square]
        shares = [100 * ends.count(square) / max(len(ends), 1) for ends in endings.values()]
        right.bar(list(endings), shares, bottom=below, color=colour, edgecolor=INK, label=name)
        below = below + shares
    right.set(ylabel="trips (%)", title="where its trips ended while it learned")
    right.legend(loc="center left", bbox_to_anchor=(1, 0.5), reverse=True)
    show(figure)
