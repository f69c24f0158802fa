"""Figures for classification."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from labkit import Array
from labkit.plots import classes, curves
from labkit.style import BLUE, COLOURS, GREEN, GREY, INK, ORANGE, RED, SKY, panels, show

Score = Callable[[Array], Array]
DEPTHS = (12.5, 22)
MONTHS = ("0", "1", "2", "3 or more")
COUNTS = LinearSegmentedColormap.from_list("counts", ["white", SKY])


def _bills(axes: Axes, bills: Array, gentoo: Array, longest: float) -> None:
    classes(axes, bills, gentoo, ["Adelie", "Gentoo"])
    axes.set(xlabel="bill length (mm)", ylabel="bill depth (mm)", xlim=(30, longest), ylim=DEPTHS)


def _boundary(axes: Axes, score: Score, label: str, colour: str, dashes: str = "-") -> None:
    """The zero line of a linear score, which its values at three points fix."""
    origin, right, up = score(np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]))
    normal = np.array([right - origin, up - origin])
    foot = -origin * normal / (normal @ normal)
    along = np.array([-normal[1], normal[0]]) / np.linalg.norm(normal)
    ends = foot + np.outer([-200, 200], along)
    axes.plot(*ends.T, dashes, color=colour, linewidth=1.5, label=label)


def _matrix(axes: Axes, confusion: Array, names: Sequence[str]) -> None:
    axes.imshow(confusion, COUNTS, vmin=0, aspect="auto")
    for (row, column), count in np.ndenumerate(confusion):
        axes.text(column, row, f"{count:,.0f}", ha="center", va="center")
    axes.set_xticks(range(len(names)), names)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="predicted", ylabel="true")


def perceptron(
    bills: Array, gentoo: Array, score: Score, counts: Mapping[str, Sequence[int]]
) -> None:
    figure, (left, right) = panels(2)
    _bills(left, bills, gentoo, 62)
    _boundary(left, score, "perceptron", INK)
    figure.legend(*left.get_legend_handles_labels(), loc="outside upper left", ncols=3)
    left.legend().remove()
    for (name, run), style, colour in zip(counts.items(), ["o-", "s--"], [GREEN, RED]):
        right.plot(range(1, len(run) + 1), run, style, color=colour, markersize=4, label=name)
    right.set(xlabel="pass", ylabel="corrections")
    right.xaxis.set_major_locator(MaxNLocator(integer=True))
    right.legend(loc="center right")
    show(figure)


def boundaries(gentoo: Array, bills: Array, scores: Mapping[str, Score]) -> Figure:
    figure, axes = panels(size=(7.2, 3.8))
    _bills(axes, bills, gentoo, 120)
    for (name, score), colour, dashes in zip(scores.items(), [RED, INK], ["-", "--"]):
        wrong = np.sum(np.sign(score(bills)) != gentoo)
        _boundary(axes, score, f"{name}: {wrong} wrong", colour, dashes)
    axes.legend(loc="upper right", frameon=True)
    return figure


def masking(flipper: Array, species: Array, scores: Array, names: Sequence[str]) -> None:
    figure, (top, bottom) = panels(1, 2, size=(6.6, 4.4), sharex=True, height_ratios=[2, 1])
    ends = [flipper.argmin(), flipper.argmax()]
    curves(top, dict(zip(names, np.asarray(scores)[ends].T)), flipper[ends])
    top.legend(loc="upper center", ncols=3)
    top.set_ylabel("score")
    rows = species + np.random.default_rng(0).uniform(-0.25, 0.25, len(species))
    for label, colour in enumerate(COLOURS[: len(names)]):
        bottom.plot(flipper[species == label], rows[species == label], ".", color=colour, alpha=0.6)
    bottom.set_yticks(range(len(names)), names)
    bottom.set_xlabel("flipper length (mm)")
    show(figure)


def confusions(tasks: Mapping[str, tuple[Array, Sequence[str]]]) -> None:
    figure, row = panels(len(tasks), size=(8, 3.2))
    for axes, (title, (confusion, names)) in zip(row, tasks.items()):
        _matrix(axes, confusion, names)
        axes.set_title(title)
    show(figure)


def threshold(
    y: Array,
    scores: Array,
    cut: float,
    confusion: Array,
    precision: Array,
    recall: Array,
    names: Sequence[str],
) -> Figure:
    figure, (left, right) = panels(2, width_ratios=[2, 1])
    edges = np.linspace(-0.2, 1, 61)
    for label, name in enumerate(names):
        heights, _ = np.histogram(scores[y == label], edges)
        left.stairs(heights, edges, fill=True, color=COLOURS[label], alpha=0.7, label=name)
    left.axvline(cut, color=INK, linewidth=1.5, label="threshold")
    left.set(xlabel="default score", ylabel="card holders", xlim=(-0.2, 1.15))
    left.set_title(f"defaulters: precision {precision[1]:.2f}, recall {recall[1]:.2f}")
    left.legend(loc="upper right")
    _matrix(right, confusion, names)
    right.set_title(f"accuracy {np.mean((scores >= cut) == y):.2f}")
    return figure


def averages(f1: Mapping[str, tuple[float, float]]) -> None:
    figure, axes = panels(size=(7, 3.2))
    places = np.arange(len(f1))
    for name, shift, heights in zip(["micro", "macro"], [-0.19, 0.19], zip(*f1.values())):
        axes.bar_label(axes.bar(places + shift, heights, 0.36, label=name), fmt="%.2f")
    axes.set_xticks(places, list(f1))
    axes.set(ylabel="F1", ylim=(0, 1.05))
    axes.legend(loc="upper right", ncols=2)
    show(figure)


def roc(rates: Mapping[str, tuple[Array, Array]], areas: Mapping[str, float]) -> None:
    figure, axes = panels(size=(4.8, 4.4))
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=1, label="a coin")
    for (name, curve), dashes in zip(rates.items(), ["-", "o--", ":"]):
        axes.plot(*curve, dashes, markersize=5, label=f"{name}: AUC {areas[name]:.2f}")
    axes.set(xlabel="false positive rate", ylabel="true positive rate", aspect="equal")
    axes.legend(loc="lower right")
    show(figure)


def bayes(joint: Array, decisions: Array, risk: float, miss_cost: float) -> Figure:
    figure, axes = panels()
    shares = joint.sum(axis=1)
    colours = [ORANGE if decision else BLUE for decision in decisions]
    bars = axes.bar(MONTHS, joint[:, 1] / shares, 0.6, color=colours)
    words = ["flag" if decision else "pass" for decision in decisions]
    for text, decision in zip(axes.bar_label(bars, words, label_type="center"), decisions):
        text.set(color=INK if decision else "white", y=0)
    axes.axhline(1 / (1 + miss_cost), color=INK, ls="--", lw=1, zorder=0, label="1 / (1 + c)")
    axes.set_xticks(range(len(MONTHS)), [f"{m}\n({s:.0%})" for m, s in zip(MONTHS, shares)])
    axes.set(xlabel="months late (share of card holders)", ylabel="probability of default")
    axes.set(ylim=(0, 1), title=f"Bayes risk {risk:.3f}")
    axes.legend(loc="upper left")
    return figure


def error_analysis(
    misses: Array, false_alarms: Array, late: Array, y: Array, scores: Array
) -> None:
    figure, (left, right) = panels(2)
    left.bar(MONTHS, misses, 0.6, color=ORANGE, label="misses")
    tops = left.bar(MONTHS, false_alarms, 0.6, bottom=misses, color=BLUE, label="false alarms")
    members = [late == group for group in range(len(MONTHS))]
    totals = np.add(misses, false_alarms)
    left.bar_label(tops, [f"{n:.0f} of {rows.sum():,}" for n, rows in zip(totals, members)])
    left.set(xlabel="months late", ylabel="errors", ylim=(0, 1.12 * totals.max()))
    left.margins(x=0.1)
    left.legend()
    right.axhline(0.5, color=GREY, linewidth=1, label="threshold")
    shares, means = ([values[rows].mean() for rows in members] for values in (y, scores))
    right.plot(MONTHS, shares, "o-", color=INK, label="share who default")
    right.plot(MONTHS, means, "s--", color=RED, label="mean score")
    right.set(xlabel="months late", ylabel="probability of default", ylim=(0, 0.8))
    right.legend(loc="lower right")
    show(figure)
