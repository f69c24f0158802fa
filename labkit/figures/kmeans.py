"""Figures for k-means."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import curves, photograph
from labkit.style import BLUE, COLOURS, GREY, INK, MARKERS, ORANGE, RED, panels, show

Fit = tuple[Array, Array]


def _centres(axes: Axes, centers: Array) -> None:
    axes.plot(*centers.T, "X", color=INK, markeredgecolor="white", markersize=11)


def two_problems(photo: Array, minutes: Array) -> None:
    figure, (left, right) = panels(2, size=(9, 3.5))
    photograph(left, photo, f"{len(np.unique(photo.reshape(-1, 3), axis=0)):,} different colours")
    right.plot(*minutes.T, ".", color=GREY)
    right.set(xlabel="length of eruption (min)", ylabel="wait for the next (min)")
    right.set_title(f"{len(minutes)} eruptions")
    show(figure)


def turns(X: Array, fits: Sequence[Fit], costs: Sequence[float], turn: int) -> Figure:
    figure, (left, right) = panels(2, size=(8.4, 3.8))
    centers, labels = fits[turn]
    trails = np.array([fit[0] for fit in fits[: turn + 1]])
    for k, (colour, marker) in enumerate(zip(COLOURS[: len(centers)], MARKERS)):
        left.plot(*X[labels == k].T, marker, color=colour, markersize=3.5, alpha=0.7)
        left.plot(*trails[:, k].T, ".-", color=INK, linewidth=1)
    _centres(left, centers)
    left.set(xlabel="length (standardised)", ylabel="wait (standardised)", aspect="equal")
    left.set(xlim=(-2.3, 2.3), ylim=(-2.3, 2.3))
    left.set_title("centres moved to the means" if turn % 2 else "labels set to the nearest centre")
    steps = np.arange(len(costs))
    right.plot(steps, costs, color=GREY, linewidth=1)
    right.plot(steps[::2], costs[::2], "o", color=INK, fillstyle="none", label="after assigning")
    right.plot(steps[1::2], costs[1::2], "s", color=INK, markersize=5, label="after updating")
    right.axvline(turn, color=RED, linewidth=1)
    right.set(xlabel="turn", ylabel="objective J", ylim=(0, None), title=f"J = {costs[turn]:.3f}")
    right.legend()
    return figure


def starts(
    X: Array, ends: Mapping[str, Sequence[Fit]], costs: Mapping[str, Sequence[float]]
) -> None:
    figure, (left, right) = panels(2)
    first = next(iter(ends))
    typical = np.argsort(costs[first])[len(costs[first]) // 2]
    left.plot(*X.T, ".", color=GREY)
    _centres(left, ends[first][typical][0])
    left.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal", title=f"a median run from {first}")
    curves(right, {name: np.sort(J) for name, J in costs.items()}, drawstyle="steps-mid")
    right.set(xlabel="runs, from best to worst", ylabel="final objective J", ylim=(0, None))
    show(figure)


def palette(photo: Array, colours: Array, labels: Array) -> Figure:
    figure, (left, right) = panels(2, size=(8.6, 3.9), width_ratios=(3, 2))
    photograph(left, colours[labels].reshape(photo.shape), f"{len(colours)} colours")
    order = np.argsort(colours.sum(axis=1))
    shares = 100 * np.bincount(labels, minlength=len(colours)) / len(labels)
    right.bar(np.arange(len(colours)), shares[order], color=colours[order], edgecolor=GREY)
    right.set(xlabel="the palette, from dark to light", ylabel="share of pixels (%)", xticks=[])
    return figure


def segments(photo: Array, labels: Array) -> Figure:
    figure, (left, right) = panels(2, size=(8.6, 3.4))
    photograph(left, photo, "the photograph")
    regions = to_rgba_array(COLOURS)[labels.reshape(photo.shape[:2])]
    photograph(right, regions, "its clusters, in false colour")
    return figure


def criteria(scores: Mapping[str, Mapping[str, Mapping[int, float]]]) -> None:
    figure, rows = panels(3, len(scores), size=(9.6, 4.8), sharex=True)
    for row, (name, measures), colour in zip(rows, scores.items(), COLOURS):
        for axes, (measure, values) in zip(row, measures.items()):
            axes.plot(list(values), list(values.values()), "o-", color=colour, markersize=4)
            axes.set(ylabel=measure, title=name)
    for axes in rows[-1]:
        axes.set(xlabel="clusters K", xticks=range(1, 9))
    show(figure)


def agreement(scores: Mapping[str, tuple[float, float]]) -> None:
    figure, axes = panels(size=(7, 3.4))
    rows, values = np.arange(len(scores)), np.array(list(scores.values()))
    for column, name, shift, colour in zip(values.T, ("ARI", "NMI"), (-0.2, 0.2), (BLUE, ORANGE)):
        bars = axes.barh(rows + shift, column, 0.38, color=colour, label=name)
        for bar, value in zip(bars, column):
            axes.text(max(value, 0) + 0.01, bar.get_center()[1], f"{value:z.2f}", va="center")
    axes.set_yticks(rows, list(scores))
    axes.set(xlabel="agreement with the species", xlim=(0, 1))
    axes.invert_yaxis()
    axes.legend(loc="lower right")
    show(figure)


def dendrogram(
    merges: Sequence[tuple[Iterable[int], float]], K: int, kinds: Array, names: Sequence[str]
) -> Figure:
    figure, axes = panels(size=(8.6, 3.9))
    # Each leaf points to the leaves, left to right, of the branch that holds it so far.
    branch: dict[int, tuple[int, ...]] = {n: (n,) for n in range(len(kinds))}
    joins = []
    for members, gap in merges:
        parts = sorted({branch[n] for n in members})
        leaves = tuple(n for part in parts for n in part)
        joins.append((parts, leaves, gap))
        branch.update(dict.fromkeys(leaves, leaves))
    tops: dict[tuple[int, ...], tuple[float, float]] = {
        (n,): (x, 0) for x, n in enumerate(branch[0])
    }
    lines = []
    for (first, second), leaves, gap in joins:
        (x0, y0), (x1, y1) = tops[first], tops[second]
        lines.append([(x0, y0), (x0, gap), (x1, gap), (x1, y1)])
        tops[leaves] = ((x0 + x1) / 2, gap)
    below = len(kinds) - K
    colours = [INK] * below + [GREY] * (K - 1)
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=1.2))
    cut = (merges[below - 1][1] + merges[below][1]) / 2
    axes.axhline(cut, color=RED, linestyle="--", linewidth=1.2, label=f"cut into {K}")
    for kind, (name, colour, marker) in enumerate(zip(names, COLOURS, MARKERS)):
        xs = np.flatnonzero(kinds[list(branch[0])] == kind)
        axes.plot(xs, np.full(len(xs), -0.03 * merges[-1][1]), marker, color=colour, label=name)
    axes.set(xlabel="penguins", ylabel="gap (standard deviations)", xticks=[])
    figure.legend(loc="outside upper center", ncols=4)
    return figure
