"""Figures for decision trees."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from labkit import Array
from labkit.data import Table
from labkit.plots import classes, curves, grid
from labkit.style import BLUE, COLOURS, GREY, INK, ORANGE, RED, panels, show
from labkit.trees import Tree, children, classify, count_leaves

SPECIES = ("Adelie", "Chinstrap", "Gentoo")
TINTS = [tuple(0.75 + 0.25 * np.array(to_rgb(colour))) for colour in COLOURS[:3]]


def _spoken(column: str) -> str:
    return column.replace("_", " ").replace("odor", "odour").replace("color", "colour")


def answers(table: Table[Any, Any], rows: Array, columns: Sequence[str]) -> None:
    figure, both = panels(len(columns), sharex=True, size=(9, 3))
    for axes, column in zip(both, columns):
        names, x = table.categories[column], table.column(column)[rows]
        safe, toxic = (np.bincount(x[table.y[rows] == k], minlength=len(names)) for k in (0, 1))
        axes.barh(names, safe, color=BLUE, label="edible")
        axes.barh(names, toxic, left=safe, color=ORANGE, hatch="//", label="poisonous")
        axes.set(xlabel="training mushrooms", title=f"{_spoken(column)}?")
    both[-1].legend(loc="lower right")
    show(figure)


def ranking(
    gains: Mapping[str, float], ratios: Mapping[str, float], doubt: float, suspect: str
) -> None:
    figure, (left, right) = panels(2, sharey=True)
    best = sorted(gains, key=gains.__getitem__)[-10:]
    colours = [RED if name == suspect else BLUE for name in best]
    for axes, scores in ((left, gains), (right, ratios)):
        bars = axes.barh(list(map(_spoken, best)), [scores[name] for name in best], color=colours)
        axes.bar_label(bars, fmt="%.2f", padding=3, fontsize=9)
        axes.margins(x=0.14)
    left.set(xlabel=f"information gain (of {doubt:.2f} bits)", title="the ten highest gains")
    right.set(xlabel="gain ratio", title="the same questions")
    show(figure)


def _draw(
    axes: Axes,
    tree: Tree,
    question: Callable[[Tree], str],
    replies: Callable[[Tree], Sequence[str]],
    verdicts: Sequence[str],
) -> None:
    """The root on the left, a row for each leaf, and each reply written on its branch."""
    rows, deepest = itertools.count(), 0

    def place(node: Tree, depth: int) -> float:
        nonlocal deepest
        deepest = max(deepest, depth)
        heights = [place(child, depth + 1) for child in children(node)]
        y = (heights[0] + heights[-1]) / 2 if heights else next(rows)
        if heights:
            for height, reply in zip(heights, replies(node)):
                axes.plot([depth, depth, depth + 1], [y, height, height], color=GREY, linewidth=1)
                axes.text(depth + 0.45, height - 0.07, reply, ha="center", va="bottom", size=8)
            text, colour = question(node), (1.0, 1.0, 1.0)
        else:
            label = int(np.argmax(node["counts"]))
            counts = ", ".join(str(int(count)) for count in node["counts"])
            text, colour = f"{verdicts[label]} ({counts})", TINTS[label]
        box = {"boxstyle": "round,pad=0.25", "facecolor": colour, "edgecolor": GREY}
        side = "center" if heights else "left"
        axes.text(depth - 0.15 * (not heights), y, text, ha=side, va="center", size=8, bbox=box)
        return y

    place(tree, 0)
    axes.set(xlim=(-0.4, 1.2 * deepest + 0.4), ylim=(count_leaves(tree) - 0.4, -0.8))
    axes.set_axis_off()


def key(tree: Tree, table: Table[Any, Any], title: str) -> Figure:
    figure, axes = panels(size=(9.6, 4.6))

    def question(node: Tree) -> str:
        return "\n".join(_spoken(table.columns[node["feature"]]).rsplit(" ", 1)) + "?"

    def replies(node: Tree) -> list[str]:
        names = table.categories[table.columns[node["feature"]]]
        return [names[code] for code in node["branches"]]

    _draw(axes, tree, question, replies, table.classes)
    axes.set_title(title)
    return figure


def impurities(measures: Mapping[str, Any]) -> None:
    figure, axes = panels(size=(5.6, 3.2))
    curves(axes, measures, np.linspace(0, 1, 101))
    axes.set(xlabel="share of class 1, of two classes", ylabel="impurity")
    show(figure)


def _map(axes: Axes, tree: Tree, X: Array, y: Array, names: Array) -> None:
    low, high = X.min(axis=0) - 0.05 * np.ptp(X, axis=0), X.max(axis=0) + 0.25 * np.ptp(X, axis=0)
    right = X[:, 0].max() + 0.05 * np.ptp(X[:, 0])
    xs, _, points = grid((low[0], right), (low[1], high[1]), 240)
    axes.imshow(
        classify(tree, points).reshape(xs.shape),
        cmap=ListedColormap(TINTS),
        clim=(0, 2),
        extent=(low[0], right, low[1], high[1]),
        origin="lower",
        aspect="auto",
        interpolation="nearest",
    )
    classes(axes, X, y, SPECIES, markersize=4)
    axes.legend(ncols=3, loc="upper center", frameon=True, columnspacing=0.5, handletextpad=0)
    axes.set(xlabel=names[0], ylabel=names[1])


def tree_and_map(tree: Tree, X: Array, y: Array, names: Array, scores: Sequence[float]) -> Figure:
    figure, (left, right) = panels(2, size=(9.6, 4.2), width_ratios=(1.7, 1))

    def question(node: Tree) -> str:
        return f"{str(names[node['feature']]).split()[0]}\n≤ {node['threshold']:.5g}?"

    _draw(left, tree, question, lambda _: ("yes", "no"), SPECIES)
    _map(right, tree, X, y, names)
    right.set_title(f"right on {scores[0]:.0%} (training), {scores[1]:.0%} (test)", size=10)
    return figure


def gaps(erased: Array, accuracies: Mapping[str, Sequence[float]]) -> None:
    figure, axes = panels()
    curves(axes, accuracies, erased, marker="o", markersize=4)
    axes.set(xlabel="measurements erased", ylabel="test accuracy", ylim=(0, 1.02))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    show(figure)


def pruning(
    tree: Tree,
    X: Array,
    y: Array,
    names: Array,
    rents: Sequence[float],
    errors: Array,
    alpha: float,
) -> Figure:
    figure, (left, right) = panels(2, size=(9.6, 3.8))
    _map(left, tree, X, y, names)
    left.set_title(f"leaves: {count_leaves(tree)}")
    curves(right, dict(zip(("training", "test"), errors.T)), marker="o", markersize=4)
    right.axvline(rents.index(alpha), color=INK, linewidth=1)
    right.legend(loc="upper center", frameon=True)
    right.set_xticks(range(len(rents)), [f"{rent:g}" for rent in rents], size=8)
    right.set(xlabel="rent α (uneven steps)", ylabel="error rate", title="mean of ten splits")
    right.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure
