"""Figures for the PyTorch lab. They take NumPy arrays, so that this module needs no PyTorch."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import curves
from labkit.style import GREY, INK, RED, panels, show


def digits(images: Array, y: Array) -> None:
    figure, row = panels(len(images), size=(9, 1.4))
    for axes, image, label in zip(row, images, y):
        axes.imshow(image, cmap="gray_r", vmin=0, vmax=1)
        axes.set_axis_off()
        axes.set_title(str(label))
    show(figure)


def tangent(function: Callable[[Array], Array], start: float, slope: float) -> Figure:
    figure, axes = panels()
    x, height = np.linspace(0, 1, 1000), function(np.array(start))
    curves(axes, {"the chain": function(x), "your tangent": height + slope * (x - start)}, x)
    axes.plot(start, height, "o", color=INK)
    axes.set(xlabel="start x", ylabel="result", ylim=(0, 1.05), title=f"slope {slope:.3g}")
    axes.legend(loc="lower center", ncols=2, frameon=True)
    return figure


def lines(height: Array, weight: Array, predictions: Mapping[str, Array]) -> None:
    figure, axes = panels()
    axes.plot(height, weight, ".", color=GREY, alpha=0.5, markeredgewidth=0, markersize=7)
    ends = [height.argmin(), height.argmax()]
    curves(axes, {name: fit[ends] for name, fit in predictions.items()}, height[ends])
    axes.set(xlabel="height (cm)", ylabel="weight (kg)")
    show(figure)


def agreement(by_hand: Sequence[Array], automatic: Sequence[Array]) -> None:
    figure, row = panels(2, size=(8.4, 3.4))
    for layer, (axes, own, theirs) in enumerate(zip(row, by_hand, automatic), 1):
        axes.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
        axes.plot(theirs.ravel(), own.ravel(), ".", markersize=3)
        axes.set_title(f"$W_{layer}$: largest difference {np.abs(own - theirs).max():.0e}")
        axes.set(xlabel="derivative by autograd", ylabel="derivative by hand")
        axes.locator_params(nbins=5)
    show(figure)


def training(history: Mapping[str, Sequence[tuple[float, float]]]) -> None:
    figure, row = panels(2)
    for column, (axes, label) in enumerate(zip(row, ("training loss", "accuracy, unseen digits"))):
        series = {name: np.array(run)[:, column] for name, run in history.items()}
        curves(axes, series, 1 + np.arange(max(map(len, history.values()))), marker="o")
        axes.set(xlabel="epoch", ylabel=label)
    show(figure)


def attack(
    sizes: Sequence[float],
    right: Mapping[str, Sequence[float]],
    epsilon: float,
    images: Array,
    y: Array,
    predicted: Array,
) -> Figure:
    figure, (left, gallery) = panels(2, size=(9, 3.8))
    left.axvline(epsilon, color=GREY, linewidth=1)
    curves(left, right, sizes)
    left.legend(loc="lower left", frameon=True)
    left.set(xlabel="ε", ylabel="accuracy", ylim=(0, 1.02))
    gallery.set_title("after FGSM: label → prediction")
    gallery.set_axis_off()
    for n, (image, label, guess) in enumerate(zip(images[:, 0], y, predicted)):
        x, top, colour = 1.1 * (n % 4), -1.4 * (n // 4), INK if label == guess else RED
        gallery.imshow(image, cmap="gray_r", vmin=0, vmax=1, extent=(x, x + 1, top - 1, top))
        gallery.text(x + 0.5, top + 0.07, f"{label} → {guess}", ha="center", color=colour)
    gallery.set(xlim=(0, 4.3), ylim=(-2.4, 0.35))
    return figure
