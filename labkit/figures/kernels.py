"""Figures for kernels."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import TWO_CLASSES, classes, curves, grid
from labkit.style import COLOURS, GREY, INK, panels, show

LENGTHS, ANGLES = (-1.6, 4.6), (-1.6, 3.0)


def day(hours: Array, rentals: Array, fits: Mapping[str, Array], apart: bool = False) -> None:
    """Each fit holds predictions at evenly spaced times from 0 to 23 h."""
    count = len(fits) if apart else 1
    figure, row = panels(count, size=(9.6 if apart else 6.2, 3.3), sharey=True, squeeze=False)
    for axes in row[0]:
        axes.plot(hours, rentals, ".", color=GREY, alpha=0.5, markeredgewidth=0, markersize=7)
        axes.set(xlabel="hour of the day", xticks=range(0, 25, 6))
    row[0, 0].set_ylabel("rentals in the hour")
    for k, (name, fit) in enumerate(fits.items()):
        clock = np.linspace(0, 23, len(fit))
        if apart:
            row[0, k].plot(clock, fit, color=COLOURS[k], linewidth=1.5)
            row[0, k].set_title(name)
        else:
            row[0, 0].plot(clock, fit, "--" if k else "-", label=name)
            row[0, 0].legend(loc="upper left")
    show(figure)


def boundary(
    points: Array,
    y: Array,
    beta: Array,
    score: Callable[[Array], Array],
    seen: float,
    unseen: float,
) -> Figure:
    figure, axes = panels(size=(6.8, 4.4))
    xs, ys, mesh = grid(LENGTHS, ANGLES, 110)
    scores = score(mesh).reshape(xs.shape)
    extent = (*LENGTHS, *ANGLES)
    shading = axes.imshow(
        scores, TWO_CLASSES, vmin=-2, vmax=2, alpha=0.45, extent=extent, origin="lower"
    )
    # Far from all samples the score underflows to zero, which is no boundary.
    axes.contour(xs, ys, np.ma.masked_equal(scores, 0), [0], colors=INK, linewidths=1)
    classes(axes, points, y, ["hadron", "gamma ray"], markersize=5, alpha=1)
    axes.legend(loc="lower right", frameon=True)
    axes.set(xlabel="length (standardised)", ylabel="angle (standardised)")
    axes.set(xlim=LENGTHS, ylim=ANGLES)
    axes.set_title(f"training {seen:.0%}, test {unseen:.0%}, {np.sum(beta != 0)} support vectors")
    figure.colorbar(shading, label="score", ticks=range(-2, 3))
    return figure


def grams(matrices: Mapping[str, Array], verdicts: Mapping[str, bool]) -> None:
    """Six Gram matrices of evenly spaced numbers from −2 to 2, each on its own colour scale."""
    figure, table = panels(3, 2, size=(8.4, 5.4), sharex=True, sharey=True)
    for axes, (name, K) in zip(table.flat, matrices.items()):
        scaled = K / np.abs(K).max()
        image = axes.imshow(scaled, TWO_CLASSES, vmin=-1, vmax=1, extent=(-2, 2, 2, -2))
        axes.set(xlabel="b", ylabel="a", title=f"{name}\n{'passes' if verdicts[name] else 'fails'}")
        axes.label_outer()
    figure.colorbar(image, ax=table, label="k(a, b), relative to its largest size", shrink=0.7)
    show(figure)


def series(along: Array, partial: Mapping[str, Array], whole: Array) -> None:
    figure, axes = panels()
    axes.fill_between(along[:, 0], whole[:, 0], color=GREY, alpha=0.2, label="RBF kernel")
    curves(axes, partial, along)
    axes.set(xlabel="a", ylabel="k(a, 1.5)")
    show(figure)


def misread(images: Array, y: Array, predicted: Array) -> None:
    """Up to eight of the 8 × 8 images that got the wrong label."""
    wrong = np.flatnonzero(y != predicted)
    count = int(np.clip(len(wrong), 1, 8))
    figure, row = panels(count, size=(max(4, 1.2 * count), 1.9), squeeze=False)
    for axes in row[0]:
        axes.set_axis_off()
    for axes, n in zip(row[0], wrong):
        axes.imshow(images[n].reshape(8, 8), "gray_r")
        axes.set_title(f"{y[n]} read as {predicted[n]}", fontsize=9)
    figure.suptitle(f"{len(wrong)} of {len(y)} test digits misread")
    show(figure)
