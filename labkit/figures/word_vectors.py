"""Figures for word vectors."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import curves
from labkit.style import BLUE, COLOURS, GREY, INK, RED, panels, show


def _lists(axes: Axes, columns: Mapping[str, Array], marked: str = "") -> None:
    """Ranked words under their headings."""
    for x, (heading, words) in enumerate(columns.items()):
        axes.text(x, 0, heading, weight="bold", ha="center", va="center", color=INK)
        for y, word in enumerate(words, 1):
            box = {"boxstyle": "round", "fc": "none", "ec": BLUE} if word == marked else None
            axes.text(x, y, word, ha="center", va="center", color=INK, bbox=box, in_layout=False)
    depth = max(len(words) for words in columns.values())
    axes.axhline(0.5, color=GREY, linewidth=0.8)
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(depth + 0.6, -0.6))
    axes.set_axis_off()


def word_lists(columns: Mapping[str, Array], title: str) -> None:
    figure, axes = panels(size=(8.4, 2.4))
    _lists(axes, columns)
    axes.set_title(title)
    show(figure)


def usage(year: Array, shares: Array, words: Array) -> None:
    figure, rows = panels(1, len(words), size=(7.6, 4), sharex=True)
    for axes, word, share, colour in zip(rows, words, shares.T, COLOURS):
        axes.vlines(year, 0, 1000 * share, color=colour, label=word)
        axes.legend(loc="upper center")
    rows[-1].set_xlabel("year of the speech")
    figure.supylabel("uses in 1,000 words", fontsize=10)
    show(figure)


def company(counts: Array, words: Array, contexts: Array) -> None:
    figure, axes = panels(size=(7.6, 3.2))
    image = axes.imshow(np.ma.masked_equal(counts, 0), cmap="Blues", norm=LogNorm(0.1, 3000))
    for (row, column), count in np.ndenumerate(counts):
        label = f"{count:.1f}" if 0 < count < 1 else f"{count:.0f}"
        ink = "white" if count > 60 else INK
        axes.text(column, row, label, ha="center", va="center", color=ink)
    axes.set_xticks(range(len(contexts)), contexts)
    axes.set_yticks(range(len(words)), words)
    axes.set(xlabel="context word", ylabel="word", aspect="auto")
    figure.colorbar(image, label="weighted count")
    show(figure)


def glove_terms(counts: Array, weights: Array, targets: Array) -> None:
    figure, (left, right) = panels(2, size=(8, 2.8))
    left.semilogx(counts, weights)
    left.set(xlabel="count $C_{ij}$", ylabel="weight $F_{ij}$")
    right.semilogx(counts, targets)
    right.set(xlabel="count $C_{ij}$", ylabel="target $T_{ij}$")
    show(figure)


def training(losses: Array, epoch: int, columns: Mapping[str, Array]) -> Figure:
    figure, (left, right) = panels(2, size=(9.6, 3), width_ratios=[1, 2.6])
    left.plot(np.arange(1, len(losses) + 1), losses)
    left.axvline(epoch, color=RED, linewidth=1)
    left.set(xlabel="epoch", ylabel="loss", ylim=(0, None))
    _lists(right, columns)
    right.set_title(f"nearest words after epoch {epoch}" if epoch else "nearest words at the start")
    return figure


def noise(distributions: Mapping[str, Array]) -> None:
    figure, axes = panels(size=(6.2, 3.2))
    size = len(next(iter(distributions.values())))
    curves(axes, distributions, np.arange(1, size + 1))
    axes.set(xscale="log", yscale="log", ylabel="chance of being drawn")
    axes.set_xlabel('rank of the word (1 is "the")')
    show(figure)


def scores(shares: Mapping[str, Mapping[str, float]]) -> None:
    figure, axes = panels(size=(7.6, 3.4))
    width = 0.8 / len(shares)
    for n, ((method, by_kind), colour) in enumerate(zip(shares.items(), COLOURS)):
        places = np.arange(len(by_kind)) + (n - (len(shares) - 1) / 2) * width
        heights = [100 * share for share in by_kind.values()]
        axes.bar_label(axes.bar(places, heights, width, color=colour, label=method), fmt="%.0f")
    kinds = list(next(iter(shares.values())))
    axes.set_xticks(range(len(kinds)), kinds)
    axes.set(xlabel="kind of analogy", ylabel="answer in the first five (%)", ylim=(0, 85))
    axes.legend(ncols=len(shares), loc="upper right")
    show(figure)


def answers(question: Sequence[str], columns: Mapping[str, Array]) -> Figure:
    figure, axes = panels(size=(5.6, 2.4))
    a, b, c, d = question
    _lists(axes, columns, marked=d)
    axes.set_title(f"{a} is to {b} as {c} is to …")
    return figure


def accuracies(runs: Mapping[str, Sequence[float]], baseline: float) -> None:
    figure, axes = panels(size=(6.2, 3.2))
    axes.axhline(baseline, color=GREY, linewidth=1, label="always the commonest speaker")
    curves(axes, runs)
    axes.set(xlabel="epoch", ylabel="accuracy", ylim=(0, 1.03))
    axes.locator_params(axis="x", integer=True)
    axes.legend(loc="center right", bbox_to_anchor=(1, 0.42))
    show(figure)
