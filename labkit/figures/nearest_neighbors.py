"""Figures for nearest neighbours."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import classes, curves, grid
from labkit.style import BLUE, COLOURS, GREY, INK, MARKERS, ORANGE, RED, panels, show

SPECIES = ("Adelie", "Chinstrap", "Gentoo")
BILLS, MASSES = (31, 61), (2500, 6500)
_SIZE = 64
# The points that `regions` wants a label for.
MAP = grid(BILLS, MASSES, _SIZE)[2]


def _birds(axes: Axes, birds: Array, species: Array, **style: float) -> None:
    classes(axes, birds, species, SPECIES, **style)
    axes.set(xlabel="bill length (mm)", ylabel="body mass (g)", xlim=BILLS, ylim=MASSES)
    axes.legend(loc="upper left", frameon=True)


def _newcomer(axes: Axes, newcomer: Array) -> None:
    axes.plot(*newcomer.T, "*", color=INK, markersize=14, markeredgecolor="white", label="newcomer")
    axes.legend(loc="upper left", frameon=True)


def _log_ticks(axes: Axes, ticks: Sequence[int]) -> None:
    axes.set_xscale("log")
    axes.set_xticks(ticks, [str(tick) for tick in ticks])
    axes.minorticks_off()


def colony(birds: Array, species: Array, newcomer: Array) -> None:
    figure, axes = panels()
    _birds(axes, birds, species)
    _newcomer(axes, newcomer)
    show(figure)


def neighbourhood(
    birds: Array, species: Array, newcomer: Array, chosen: Array, distance: Callable[[Array], Array]
) -> Figure:
    figure, axes = panels(size=(6.4, 4.4))
    _birds(axes, birds, species)
    axes.plot(*birds[chosen].T, "o", color=INK, markersize=8, fillstyle="none", markeredgewidth=0.8)
    xs, ys, points = grid(BILLS, (newcomer[0, 1] - 800, newcomer[0, 1] + 800), 201)
    reach = distance(birds[chosen]).max()
    axes.contour(xs, ys, distance(points).reshape(xs.shape), [reach], colors=INK, linewidths=1)
    _newcomer(axes, newcomer)
    counts = (f"{np.sum(species[chosen] == label)} {name}" for label, name in enumerate(SPECIES))
    axes.set_title("neighbours: " + ", ".join(counts))
    return figure


def regions(
    birds: Array,
    species: Array,
    labels: Array,
    ks: Sequence[int],
    errors: Mapping[str, Sequence[float]],
    k: int,
) -> Figure:
    figure, (left, right) = panels(2, width_ratios=[3, 2])
    xs, ys, _ = grid(BILLS, MASSES, _SIZE)
    shades = ListedColormap(COLOURS[:3])
    left.pcolormesh(xs, ys, np.reshape(labels, xs.shape), cmap=shades, vmin=0, vmax=2, alpha=0.2)
    _birds(left, birds, species, markersize=4, alpha=1)
    right.axvline(k, color=GREY, linewidth=1)
    curves(right, errors, ks)
    _log_ticks(right, [1, 3, 10, 30, 100, 300])
    now = (f"{name} {run[ks.index(k)]:.1%}" for name, run in errors.items())
    right.set(xlabel="k", ylabel="error rate", title=", ".join(now))
    right.legend(loc="upper left", frameon=True)
    return figure


def town(places: Array, price: Array, estimates: Mapping[int, Array]) -> None:
    maps = {"true price": price} | {f"mean of {k} neighbours": v for k, v in estimates.items()}
    figure, row = panels(len(maps), size=(9.6, 3.2), sharey=True)
    for axes, (title, values) in zip(row, maps.items()):
        dots = axes.scatter(*places.T, 9, values, cmap="viridis", vmin=80, vmax=350, linewidths=0)
        axes.set(title=title, xlabel="east (km)", aspect="equal")
    row[0].set_ylabel("north (km)")
    figure.colorbar(dots, ax=row, label="price ($1,000)", extend="both", shrink=0.8)
    show(figure)


def misses(ks: Sequence[int], runs: Mapping[str, Sequence[float]], baseline: float) -> None:
    figure, axes = panels()
    axes.axhline(baseline, color=INK, linewidth=1, label="the town's average")
    curves(axes, runs, ks, marker="o", markersize=4)
    _log_ticks(axes, ks)
    axes.set(xlabel="k", ylabel="mean absolute error ($1,000)", ylim=(0, None))
    axes.legend(loc="lower left")
    show(figure)


def sides(
    formula: Callable[[float, int], float],
    dimensions: Sequence[int],
    measured: Mapping[float, Sequence[float]],
) -> None:
    figure, axes = panels()
    every = range(1, max(dimensions) + 1)
    lines = {f"{100 * s:g}% of the examples": [formula(s, D) for D in every] for s in measured}
    curves(axes, lines, every)
    for found, colour, marker in zip(measured.values(), COLOURS, MARKERS):
        axes.plot(dimensions, found, marker, color=colour, markersize=5)
    _log_ticks(axes, dimensions)
    axes.set(xlabel="dimensions D", ylabel="side of the neighbourhood")
    show(figure)


def crowding(distances: Array, species: Array, accuracies: Mapping[int, float], D: int) -> Figure:
    figure, (left, right) = panels(2)
    first, second = np.triu_indices(len(species), 1)
    relative = distances[first, second] / distances[first, second].mean()
    same = species[first] == species[second]
    for name, pairs, colour in [("same species", same, BLUE), ("different", ~same, ORANGE)]:
        density, edges = np.histogram(relative[pairs], 100, (0, 2.5), density=True)
        left.stairs(density, edges, fill=True, alpha=0.55, color=colour, label=name)
    left.set(xlabel="distance between two birds / mean distance", ylabel="density")
    left.legend(loc="upper right")
    chance = np.mean(same)
    right.axhline(chance, color=INK, linewidth=1, label="copying a random bird")
    right.plot(list(accuracies), list(accuracies.values()), "o-", color=BLUE, label="1-NN")
    right.plot(D, accuracies[D], "o", color=RED, markersize=10)
    _log_ticks(right, list(accuracies))
    right.set(xlabel="features D, of which 2 are real", ylabel="leave-one-out accuracy")
    right.set(ylim=(0, 1), title=f"right on {accuracies[D]:.0%}")
    right.legend(loc="lower left")
    return figure


def lookalikes(queries: Array, neighbours: Array) -> None:
    figure, both = panels(1, 2, size=(8, 2.4))
    for axes, scans, title in zip(both, [queries, neighbours], ["unseen", "nearest stored digit"]):
        strip = np.hstack([np.pad(scan.reshape(8, 8), ((0, 0), (1, 1))) for scan in scans])
        axes.imshow(strip, "gray_r")
        axes.set_title(title)
        axes.set_axis_off()
    show(figure)


def cover_hart(
    limiting_risks: Callable[[Array], tuple[float, float]],
    eta: Array,
    counts: Sequence[int],
    measured: Mapping[int, Sequence[float]],
) -> None:
    figure, (left, right) = panels(2, size=(9.6, 4))
    etas = np.linspace(0, 1, 101)
    bayes, copying = np.transpose([limiting_risks(np.array([value])) for value in etas])
    floor, limit = limiting_risks(eta)
    for name, curve, level, dashes in [
        ("twice the Bayes risk", 2 * bayes, 2 * floor, ":"),
        ("1-NN in the limit", copying, limit, "--"),
        ("Bayes risk", bayes, floor, "-"),
    ]:
        left.plot(etas, curve, dashes, color=INK, linewidth=1.3, label=name)
        right.axhline(level, linestyle=dashes, color=INK, linewidth=1.3)
    left.set(xlabel="η at one point", ylabel="probability of an error")
    for (D, risks), marker in zip(measured.items(), MARKERS):
        right.plot(counts, risks, marker=marker, label=f"D = {D}")
    _log_ticks(right, counts)
    right.set(xlabel="stored examples N", ylabel="error rate", ylim=(0.15, 0.52))
    for axes in (left, right):
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=1)
    show(figure)
