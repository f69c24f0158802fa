"""Drawings that many labs want, each onto axes that it is given."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from labkit import Array
from labkit.style import BLUE, COLOURS, GREY, MARKERS, ORANGE

Span = tuple[float, float]
# From the colour of class 0, through white, to the colour of class 1.
TWO_CLASSES = LinearSegmentedColormap.from_list("two classes", [BLUE, "white", ORANGE])


def curves(axes: Axes, series: Mapping[str, Any], x: Any = None, **style: Any) -> None:
    """Named curves with a legend, told apart by dashes as well as by colour."""
    for (name, values), dashes in zip(series.items(), itertools.cycle(["-", "--", "-.", ":"])):
        steps = np.arange(len(values)) if x is None else x
        axes.plot(steps, values, linestyle=dashes, label=name, **style)
    axes.legend()


def classes(axes: Axes, points: Array, labels: Array, names: Sequence[str], **style: Any) -> None:
    """Points (N, 2), with a colour and a marker for each label, in the labels' sorted order."""
    style = {"markersize": 4.5, "alpha": 0.75, "markeredgewidth": 0, **style}
    looks = zip(names, itertools.cycle(COLOURS), itertools.cycle(MARKERS))
    for label, (name, colour, marker) in zip(np.unique(labels), looks):
        axes.plot(*points[labels == label].T, marker, color=colour, label=name, **style)
    axes.legend()


def grid(x_span: Span, y_span: Span, size: int) -> tuple[Array, Array, Array]:
    """A mesh as two (size, size) arrays, and its points as the rows of one (size², 2) array."""
    xs, ys = np.meshgrid(np.linspace(*x_span, size), np.linspace(*y_span, size))
    return xs, ys, np.column_stack([xs.ravel(), ys.ravel()])


def contours(axes: Axes, loss: Callable[[Array], float], x_span: Span, y_span: Span) -> None:
    """Level lines of a function of two weights, evenly spaced where it is a round bowl."""
    xs, ys, points = grid(x_span, y_span, 41)
    values = np.array([loss(point) for point in points]).reshape(xs.shape)
    levels = values.min() + np.ptp(values) * np.linspace(0.06, 1, 11) ** 2
    axes.contour(xs, ys, values, levels, colors=GREY, linewidths=0.7)
    axes.set(xlim=x_span, ylim=y_span)


def photograph(axes: Axes, image: Array, title: str) -> None:
    """A grey image (H, W) from 0 to 1, or one in colour (H, W, 3), pixel for pixel."""
    axes.imshow(image, cmap="gray", vmin=0, vmax=1, interpolation="nearest")
    axes.set_title(title)
    axes.set_axis_off()
