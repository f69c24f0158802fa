"""Figures for self-supervised learning."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

from labkit import Array
from labkit.plots import TWO_CLASSES, curves
from labkit.pretraining import SIDE
from labkit.style import COLOURS, INK, MARKERS, SKY, panels, show


def _sheet(axes: Axes, rows: Mapping[str, Array], signed: bool = False) -> None:
    """Named rows of images as one picture, which draws much faster than an axes for each."""
    tiles = np.array(list(rows.values()), dtype=float).reshape(len(rows), -1, SIDE, SIDE)
    tiles = np.pad(tiles, ((0, 0), (0, 0), (1, 1), (1, 1)))
    sheet = np.vstack([np.hstack(list(row)) for row in tiles])
    if signed:
        axes.imshow(sheet, cmap=TWO_CLASSES, vmin=-1, vmax=1, interpolation="nearest")
    else:
        colours = np.repeat(1 - sheet.clip(0, 1)[..., None], 3, axis=2)
        colours[np.isnan(sheet)] = to_rgb(SKY)
        axes.imshow(colours, interpolation="nearest")
    axes.set_yticks((np.arange(len(rows)) + 0.5) * (SIDE + 2) - 0.5, list(rows))
    axes.set_xticks([])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def gallery(rows: Mapping[str, Array]) -> Figure:
    """Pixels that are NaN are drawn blue."""
    figure, axes = panels(size=(8.4, 0.2 + 0.62 * len(rows)))
    _sheet(axes, rows)
    return figure


def digits(rows: Mapping[str, Array]) -> None:
    show(gallery(rows))


def losses(runs: Mapping[str, Array], level: float, name: str) -> None:
    figure, axes = panels(size=(6.2, 3.2))
    axes.axhline(level, color=INK, linewidth=1, label=name)
    curves(axes, runs, np.arange(1, len(next(iter(runs.values()))) + 1))
    axes.set(xlabel="epoch", ylabel="training loss", ylim=(0, None))
    axes.locator_params(axis="x", integer=True)
    show(figure)


def bases(rows: Mapping[str, Array]) -> None:
    figure, axes = panels(size=(6.4, 2.4))
    scaled = {name: B / np.abs(B).max(axis=1, keepdims=True) for name, B in rows.items()}
    _sheet(axes, scaled, signed=True)
    axes.set_title("orange adds ink and blue removes it")
    show(figure)


def similarities(codes: Mapping[str, Array], y: Array) -> None:
    """Cosines between the first 15 images of each digit, in the order of the digits."""
    figure, row = panels(len(codes), size=(9.6, 3.3))
    chosen = np.concatenate([np.flatnonzero(y == digit)[:15] for digit in range(10)])
    for axes, (title, Z) in zip(row, codes.items()):
        cosines = 1 - cdist(Z[chosen], Z[chosen], "cosine")
        picture = axes.imshow(
            cosines, cmap=TWO_CLASSES, vmin=-1, vmax=1, extent=(-0.5, 9.5, 9.5, -0.5)
        )
        axes.set(title=title, xticks=range(10), yticks=range(10), xlabel="digit", ylabel="digit")
    figure.colorbar(picture, ax=row, label="cosine of the two codes", shrink=0.8)
    show(figure)


def label_curves(counts: Sequence[int], accuracies: Mapping[str, Sequence[float]]) -> None:
    figure, axes = panels(size=(8.2, 4))
    colours = [COLOURS[i] for i in (6, 5, 1, 2, 0, 4)]
    for (name, values), colour, marker in zip(accuracies.items(), colours, MARKERS):
        axes.plot(counts, 100 * np.array(values), marker=marker, color=colour, label=name)
    axes.set(xscale="log", xlabel="labelled images", ylabel="test accuracy (%)", ylim=(20, 100))
    axes.set_xticks(counts, [str(count) for count in counts])
    axes.minorticks_off()
    axes.grid(axis="y", alpha=0.3)
    figure.legend(loc="outside right center")
    show(figure)
