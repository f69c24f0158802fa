"""Figures for convolutional networks."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import TWO_CLASSES
from labkit.style import BLUE, GREY, INK, ORANGE, panels, show


def _picture(axes: Axes, values: Array, limit: float = 1.0, signed: bool = False) -> None:
    colours, low = (TWO_CLASSES, -limit) if signed else ("gray_r", 0)
    axes.imshow(values, cmap=colours, vmin=low, vmax=limit, interpolation="nearest")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=GREY, linewidth=0.6)


def _kernel(axes: Axes, kernel: Array) -> None:
    _picture(axes, kernel, 0.7, signed=True)
    for (row, column), weight in np.ndenumerate(kernel):
        text = f"{round(weight, 2) + 0:.2f}".replace("-", "−")
        axes.text(column, row, text, ha="center", va="center", color=INK, fontsize=9)


def rows(batches: Mapping[str, Array]) -> None:
    figure, grid = panels(10, len(batches), size=(9, len(batches)))
    for row, (name, batch) in zip(grid, batches.items()):
        for axes, image in zip(row, batch):
            _picture(axes, image)
        row[0].set_ylabel(name)
    show(figure)


def filtered(image: Array, kernel: Array, feature_map: Array) -> Figure:
    figure, (left, middle, right) = panels(3, size=(8, 3.8), width_ratios=[2, 1.2, 2])
    _picture(left, image)
    _kernel(middle, kernel)
    _picture(right, feature_map, signed=True)
    left.set_title("image, {} × {}".format(*image.shape))
    middle.set_title("kernel")
    right.set_title("feature map, {} × {}".format(*feature_map.shape))
    return figure


def kernels(named: Mapping[str, Array]) -> None:
    figure, row = panels(len(named), size=(9, 2.4))
    for axes, (name, kernel) in zip(row, named.items()):
        _kernel(axes, kernel)
        axes.set_title(name)
    show(figure)


def pooled(pairs: Mapping[str, Array]) -> None:
    """Each pair is (2, 1, H, W): the map of an image, and of the same image moved."""
    figure, grid = panels(len(pairs), 2, size=(8.4, 3.9))
    for (top, bottom), (name, (before, after)) in zip(grid.T, pairs.items()):
        _picture(top, before[0])
        _picture(bottom, after[0])
        top.set_title(name)
        change = np.linalg.norm(after - before) / np.linalg.norm(before)
        bottom.set_xlabel(f"changes by {change:.0%}")
    grid[0, 0].set_ylabel("original")
    grid[1, 0].set_ylabel("moved")
    show(figure)


def channels(before: Array, after: Array) -> None:
    figure, row = panels(2, size=(8, 3), sharey=True)
    for axes, maps, title in zip(row, (before, after), ("before", "after batch normalisation")):
        mean, spread = maps.mean(axis=(0, 2, 3)), maps.std(axis=(0, 2, 3))
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.errorbar(np.arange(len(mean)), mean, spread, fmt="o", capsize=4)
        axes.set(xlabel="channel", title=title)
    row[0].set_ylabel("mean ± standard deviation")
    show(figure)


def training(losses: Sequence[float], images: Array, y: Array, predicted: Array) -> None:
    figure, (left, right) = panels(2, size=(9, 3.4))
    left.plot(losses, color=GREY, linewidth=0.5, label="each batch")
    smooth = np.convolve(losses, np.ones(25) / 25, "valid")
    left.plot(np.arange(len(smooth)) + 12, smooth, color=BLUE, label="mean of 25 batches")
    left.set(xlabel="step", ylabel="training loss", yscale="log")
    left.legend()
    right.set_title("some mistakes: label → prediction")
    right.set_axis_off()
    for place, n in enumerate(np.flatnonzero(y != predicted)[:15]):
        axes = right.inset_axes((place % 5 / 5, 0.74 - place // 5 / 3, 0.19, 0.24))
        _picture(axes, images[n])
        axes.set_xlabel(f"{y[n]} → {predicted[n]}", labelpad=2, fontsize=9)
    show(figure)


def filters(learned: Array, feature_maps: Array) -> None:
    figure, grid = panels(len(learned), 2, size=(9, 2.4))
    for row, name, arrays in zip(grid, ("kernel", "feature map"), (learned, feature_maps)):
        for axes, values in zip(row, arrays):
            _picture(axes, values, np.abs(values).max(), signed=True)
        row[0].set_ylabel(name)
    show(figure)


def remedies(accuracies: Mapping[str, Sequence[float]]) -> None:
    figure, axes = panels(size=(7.4, 3.2))
    names, (seen, unseen) = list(accuracies), 100 * np.array(list(accuracies.values())).T
    axes.hlines(names, unseen, seen, color=GREY, linewidth=1)
    axes.plot(unseen, names, "o", color=BLUE, label="1,000 unseen digits")
    axes.plot(seen, names, "^", color=ORANGE, label="200 training digits")
    for row, value in enumerate(unseen):
        axes.text(value - 0.7, row, f"{value:.1f}", ha="right", va="center")
    axes.set(xlabel="accuracy (%)", xlim=(unseen.min() - 5, 101), ylim=(len(names) - 0.5, -0.5))
    figure.legend(loc="outside upper right", ncols=2)
    show(figure)
