"""Figures for logistic regression."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from labkit import Array
from labkit.plots import TWO_CLASSES, classes, curves, grid
from labkit.style import BLUE, INK, panels, show

Model = Callable[[Array], Array]
HEIGHTS, WEIGHTS = (145, 200), (38, 120)


def _people(axes: Axes, measured: Array, male: Array, **style: float) -> None:
    classes(axes, measured, male, ["female", "male"], **style)
    axes.set(xlabel="height (cm)", ylabel="weight (kg)", xlim=HEIGHTS, ylim=WEIGHTS)
    axes.legend(loc="upper left", frameon=True)


def _probabilities(figure: Figure, axes: Axes, model: Model) -> None:
    xs, ys, points = grid(HEIGHTS, WEIGHTS, 120)
    p = model(points).reshape(xs.shape)
    extent = (*HEIGHTS, *WEIGHTS)
    shading = axes.imshow(p, TWO_CLASSES, vmin=0, vmax=1, alpha=0.35, extent=extent, origin="lower")
    axes.contour(xs, ys, p, [0.1, 0.5, 0.9], colors=INK, linewidths=1, linestyles=["--", "-", "--"])
    axes.set_aspect("auto")
    figure.colorbar(shading, label="probability of male", ticks=[0, 0.1, 0.5, 0.9, 1])


def people(measured: Array, male: Array) -> None:
    figure, axes = panels()
    _people(axes, measured, male)
    show(figure)


def by_height(height: Array, male: Array, model: Model) -> Figure:
    figure, axes = panels()
    bands = height // 4
    centres = np.unique(bands)
    shares = [male[bands == band].mean() for band in centres]
    axes.plot(4 * centres + 2, shares, "o", color=INK, label="share of men in the band")
    heights = np.linspace(*HEIGHTS, 200)
    axes.plot(heights, model(heights), color=BLUE, label="your sigmoid")
    axes.set(xlabel="height (cm)", ylabel="probability of male")
    axes.legend(loc="lower right")
    return figure


def cost(loss_of_one: Callable[[float, int], float]) -> None:
    figure, axes = panels(size=(5.6, 3.2))
    scores = np.linspace(-6, 6, 121)
    curves(axes, {f"label y = {y}": [loss_of_one(z, y) for z in scores] for y in (0, 1)}, scores)
    axes.plot(0, loss_of_one(0, 1), "o", color=INK)
    axes.annotate("log 2", (0, loss_of_one(0, 1)), xytext=(-12, 12), textcoords="offset points")
    axes.set(xlabel="score z", ylabel="loss for one person")
    show(figure)


def probabilities(measured: Array, male: Array, model: Model) -> None:
    figure, axes = panels(size=(6.8, 4))
    _probabilities(figure, axes, model)
    _people(axes, measured, male)
    axes.plot(
        172, 68, "*", color=INK, markersize=15, markeredgecolor="white", label="172 cm, 68 kg"
    )
    axes.legend(loc="upper left", frameon=True)
    show(figure)


def race(courses: Mapping[str, Mapping[str, Sequence[float]]]) -> None:
    figure, both = panels(2, sharey=True)
    best = min(min(losses) for runs in courses.values() for losses in runs.values())
    for axes, (title, runs) in zip(both, courses.items()):
        # Differences below 1e-15 are rounding.
        curves(axes, {name: np.maximum(np.array(run) - best, 1e-15) for name, run in runs.items()})
        axes.set(title=title, xlabel="step", yscale="log")
    both[0].set_ylabel("loss above its minimum")
    show(figure)


def separable(
    measured: Array, male: Array, model: Model, lengths: Array, unseen_loss: float
) -> Figure:
    figure, (left, right) = panels(2, width_ratios=[2, 3])
    left.plot(lengths, "o-", color=BLUE, markersize=4)
    left.set(xlabel="Newton step", ylabel="length of w")
    left.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    _probabilities(figure, right, model)
    _people(right, measured, male, markersize=8, alpha=1)
    right.set_title(f"loss on the other people: {unseen_loss:.2f}")
    return figure
