"""Figures for principal component analysis."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from labkit import Array
from labkit.data import Classification
from labkit.plots import TWO_CLASSES, classes, curves
from labkit.style import BLUE, COLOURS, GREEN, GREY, INK, MARKERS, RED, panels, show

Shape = tuple[int, int]


def _unit(degrees: float) -> Array:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def line(points: Array, angle: float, variance: Callable[[Array], float], total: float) -> Figure:
    figure, (left, right) = panels(2, size=(8.4, 3.8), width_ratios=(1, 1.2))
    centre, along = points.mean(axis=0), _unit(angle)
    left.plot(*points.T, ".", color=GREY, alpha=0.5, markeredgewidth=0)
    few, across = points[::13], _unit(angle + 90)
    feet = [point - across * np.dot(across, point - centre) for point in few]
    left.add_collection(LineCollection(list(np.stack([few, feet], 1)), colors=RED, linewidths=0.8))
    left.plot(*few.T, ".", color=INK, markersize=4)
    left.axline(centre, centre + along, color=BLUE)
    left.set(xlabel="height (cm)", ylabel="weight (kg)", xlim=(130, 212), ylim=(35, 120))
    left.set_aspect("equal")
    angles = range(0, 181, 2)
    kept, now = np.array([variance(_unit(a)) for a in angles]), variance(along)
    right.plot(angles, kept, color=BLUE, label="variance of the scores")
    right.plot(angles, total - kept, "--", color=RED, label="mean squared miss")
    right.plot([angle, angle], [now, total - now], "o:", color=INK, linewidth=1)
    right.set(xlabel="angle (degrees)", ylabel="variance", ylim=(0, 1.1 * total))
    right.set(xticks=range(0, 181, 30), title=f"{now:.0f} kept, {total - now:.0f} lost")
    right.legend(loc="upper center", ncols=2)
    return figure


def house(votes: Classification, scores: Array, first: Array, share: Array) -> None:
    figure, (left, right) = panels(2, size=(9.6, 4.2), width_ratios=(2.2, 1))
    classes(left, scores[:, :2], votes.y, votes.classes)
    left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    left.set_xlabel(f"score 1 ({share[0]:.0%} of the variance)")
    left.set_ylabel(f"score 2 ({share[1]:.0%})")
    order = np.argsort(first)
    right.barh([votes.columns[d].replace("_", " ") for d in order], first[order], color=GREY)
    right.tick_params(axis="y", labelsize=9, length=0)
    right.set(xlabel="weight in component 1")
    show(figure)


def covariances(before: Array, after: Array) -> None:
    figure, both = panels(2, size=(8, 3.8))
    edge = len(before) + 0.5
    for axes, matrix, name in zip(both, (before, after), ("vote", "score")):
        image = axes.imshow(matrix, TWO_CLASSES, vmin=-1, vmax=1, extent=(0.5, edge, edge, 0.5))
        axes.set(xlabel=name, ylabel=name, title=f"covariance of the {name}s")
        axes.set(xticks=[1, 4, 8, 12, 16], yticks=[1, 4, 8, 12, 16])
    figure.colorbar(image, ax=both, label="covariance", extend="max")
    show(figure)


def eigenfaces(mean: Array, components: Array, numbers: Sequence[int], shape: Shape) -> None:
    figure, row = panels(len(numbers) + 1, size=(9.6, 1.7))
    row[0].imshow(mean.reshape(shape), "gray", vmin=0, vmax=1)
    row[0].set_title("mean")
    for axes, number in zip(row[1:], numbers):
        picture = components[number - 1].reshape(shape)
        reach = np.abs(picture).max()
        axes.imshow(picture, TWO_CLASSES, vmin=-reach, vmax=reach)
        axes.set_title(f"$v_{{{number}}}$")
    for axes in row:
        axes.set_axis_off()
    show(figure)


def _gallery(axes: Axes, rows: Sequence[Array], shape: Shape) -> None:
    sheet = np.block([[face.reshape(shape) for face in row] for row in rows])
    axes.imshow(sheet, "gray", vmin=0, vmax=1)
    axes.set(xticks=[], yticks=[], frame_on=False)


def rebuilt(originals: Array, copies: Array, k: int, shape: Shape) -> Figure:
    """The first half of the portraits come from the training data, the rest from strangers."""
    figure, both = panels(2, size=(9, 3.9))
    halves = zip(np.split(originals, 2), np.split(copies, 2))
    for axes, rows, title in zip(both, halves, ("training portraits", "strangers")):
        _gallery(axes, rows, shape)
        axes.set_title(title)
    both[0].set_yticks([shape[0] / 2, shape[0] * 1.5], ["original", f"k = {k}"])
    both[0].tick_params(length=0)
    return figure


def shares(kept: Mapping[str, Array], needed: Mapping[float, int]) -> None:
    figure, axes = panels()
    curves(axes, kept, np.arange(len(next(iter(kept.values())))) + 1)
    for share, k in needed.items():
        axes.plot(k, share, "o", color=INK)
        offset = (32, 0) if share < 0.6 else (0, 7)
        label = f"{share:.0%}: {k}"
        axes.annotate(label, (k, share), offset, textcoords="offset points", ha="center")
    axes.set(xlabel="components k", ylabel="share of the variance kept", ylim=(0, 1.1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right")
    show(figure)


def rivals(
    ranks: Sequence[int], misses: Mapping[str, Sequence[float]], floor: Sequence[float]
) -> None:
    figure, axes = panels()
    axes.plot(np.arange(len(floor)) + 1, floor, color=GREEN, label="variance left out by PCA")
    for (name, values), colour, marker in zip(misses.items(), COLOURS, MARKERS):
        axes.plot(ranks, values, marker, color=colour, label=name)
    axes.set(xlabel="rank k", ylabel="mean squared miss per portrait", xscale="log", ylim=(0, None))
    axes.set_xticks(ranks, [str(k) for k in ranks])
    axes.legend(loc="lower left")
    show(figure)


def parties(votes: Classification, views: Mapping[str, Array], right: Mapping[str, float]) -> None:
    figure, row = panels(len(views), size=(9, 3.3), sharey=True)
    for axes, (name, scores) in zip(row, views.items()):
        bins = np.histogram_bin_edges(scores, 24)
        for label, (party, hatch) in enumerate(zip(votes.classes, ("", "//"))):
            look = {"color": COLOURS[label], "hatch": hatch, "histtype": "stepfilled"}
            axes.hist(scores[votes.y == label], bins, alpha=0.6, label=party, **look)
        axes.set(xlabel="score", title=f"{name}: {right[name]:.0%} right")
    row[0].set_ylabel("members")
    row[0].legend(loc="upper center")
    show(figure)
