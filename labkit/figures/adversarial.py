"""Figures for adversarial examples."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from labkit import Array
from labkit.plots import TWO_CLASSES, classes, curves
from labkit.style import GREY, INK, RED, panels, show

Risks = Mapping[str, Sequence[float]]


def _strip(axes: Axes, images: Array, top: float, name: str, **style: Any) -> None:
    tiles = [np.pad(image.reshape(28, 28), 1, constant_values=np.nan) for image in images]
    extent = (0, len(images), top - 1, top)
    axes.imshow(np.hstack(tiles), extent=extent, interpolation="nearest", **style)
    axes.text(-0.1, top - 0.5, name, ha="right", va="center")


def gradients(X: Array, maps: Mapping[str, Array]) -> None:
    figure, axes = panels(size=(8.4, 3.2))
    _strip(axes, X, 0, "image", cmap="Greys", vmin=0, vmax=1)
    for row, (name, G) in enumerate(maps.items(), 1):
        reach = np.abs(G).max(axis=1, keepdims=True).clip(1e-300)
        _strip(axes, G / reach, -row, name, cmap=TWO_CLASSES, vmin=-1, vmax=1)
    axes.set(xlim=(-1.2, len(X)), ylim=(-1 - len(maps), 0))
    axes.set_title("the loss's gradient in the pixels, each map on its own scale")
    axes.set_axis_off()
    show(figure)


def gallery(
    model: Callable[[Array], tuple[Array, Any]], versions: Mapping[str, Array], y: Array
) -> Figure:
    figure, axes = panels(size=(8.4, 4.6))
    for row, (name, images) in enumerate(versions.items()):
        scores, top = model(images)[0], -1.3 * row
        right = y * scores > 0
        title = f"{name}\n{right.mean():.0%} of {len(y)} right"
        _strip(axes, images[:8], top, title, cmap="gray_r", vmin=0, vmax=1)
        for n in range(8):
            text = ("odd" if scores[n] > 0 else "even") + ("" if right[n] else " ✗")
            axes.text(n + 0.5, top - 1.16, text, ha="center", color=INK if right[n] else RED)
    axes.set(xlim=(-1.8, 8), ylim=(-1.3 * len(versions), 0))
    axes.set_axis_off()
    return figure


def _risks(axes: Axes, budgets: Any, risks: Risks, norm: str) -> None:
    percent = {name: 100 * np.array(values) for name, values in risks.items()}
    curves(axes, percent, budgets, marker="o", markersize=4)
    axes.set(xlabel=f"{norm} budget ε", ylabel="adversarial risk (%)", ylim=(0, 103))
    axes.locator_params(axis="x", nbins=5)
    axes.legend(loc="lower right")


def robustness(
    budgets: Sequence[float], models: Mapping[str, Risks], trained_at: float | None = None
) -> None:
    figure, row = panels(len(models))
    for axes, (name, risks) in zip(row, models.items()):
        if trained_at is not None:
            axes.axvline(trained_at, ymin=0.18, color=GREY, linewidth=0.7)
        _risks(axes, budgets, risks, "L∞")
        axes.set_title(name)
    show(figure)


def regions(
    X: Array,
    y: Array,
    line: tuple[Array, float],
    margins: Array,
    eps: float,
    norm: str,
    bounds: tuple[Array, Risks],
) -> Figure:
    figure, (left, right) = panels(2)
    for (a, b), margin in zip(X, margins):
        square = Rectangle((a - eps, b - eps), 2 * eps, 2 * eps)
        patch = Circle((a, b), eps) if norm == "L2" else square
        colour = RED if margin <= 0 else GREY
        patch.set(facecolor=(colour, 0.12), edgecolor=colour, linewidth=0.8)
        left.add_patch(patch)
    w, intercept = line
    left.axline((0, -intercept / w[1]), slope=-w[0] / w[1], color=INK, linewidth=1.2)
    classes(left, X, y, ["y = −1", "y = 1"], alpha=1, markersize=6)
    left.legend(loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0)
    left.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", xlabel="pixel 1", ylabel="pixel 2")
    left.set_title(f"{np.less_equal(margins, 0).sum()} of {len(y)} can be attacked")
    _risks(right, *bounds, norm)
    right.set_title("the linear model on the digits")
    return figure
