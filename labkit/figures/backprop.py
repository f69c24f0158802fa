"""Figures for backpropagation."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import TWO_CLASSES, contours, curves
from labkit.style import BLUE, GREY, INK, ORANGE, RED, panels, show

Bowl = tuple[Array, Array]


def _graph(axes: Axes, values: Sequence[Sequence[str]], edges: Sequence[Array]) -> None:
    places = [(len(column) - 1) / 2 - np.arange(len(column)) for column in values]
    for depth, matrix in enumerate(edges):
        lines = [[(depth, a), (depth + 1, b)] for a in places[depth] for b in places[depth + 1]]
        flat = np.ravel(matrix)
        colours = [ORANGE if value > 0 else BLUE for value in flat]
        widths = np.minimum(2 * np.abs(flat), 7)
        axes.add_collection(LineCollection(lines, colors=colours, linewidths=widths, zorder=1))
    for depth, (column, heights) in enumerate(zip(values, places)):
        axes.plot([depth] * len(column), heights, "o", markersize=34, color="white", mec=INK)
        for text, height in zip(column, heights):
            axes.text(depth, height, text, ha="center", va="center", fontsize=9)
    axes.set(xlim=(-0.25, 2.25), ylim=(-2.6, 2.6))
    axes.set_axis_off()


def passes(
    values: tuple[Array, Array, float],
    weights: Sequence[Array],
    blame: tuple[Array, float],
    gradients: Sequence[Array],
) -> Figure:
    def texts(numbers: Array | float) -> list[str]:
        return [f"{number:z.2f}".replace("-", "−") for number in np.ravel(numbers)]

    figure, (left, right) = panels(2)
    _graph(left, [texts(column) for column in values], weights)
    _graph(right, [[""] * len(values[0]), texts(blame[0]), texts(blame[1])], gradients)
    left.set_title(r"forwards: $x$, $a$ and $\hat y$, joined by the weights")
    right.set_title(r"backwards: $\delta$ and $e$, joined by the gradients")
    figure.supxlabel("orange is positive, blue negative, and thicker is larger", fontsize=9)
    return figure


def gradient_check(nudges: Array, gaps: Mapping[str, Array]) -> None:
    figure, axes = panels()
    curves(axes, gaps, nudges)
    axes.set(xscale="log", yscale="log", xlabel="nudge $h$")
    axes.set_ylabel("relative gap to the central difference")
    axes.legend(loc="lower left")
    show(figure)


def depth(signal: Sequence[float], gradients: Sequence[float]) -> Figure:
    figure, (left, right) = panels(2)
    layers = np.arange(1, len(signal) + 1)
    for axes, values, colour in ((left, signal, BLUE), (right, gradients, RED)):
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.plot(layers, np.log10(values), "o-", color=colour, markersize=4)
        axes.set(xlabel="layer $l$", xticks=[1, 5, 10, 15, 20], ylim=(-18, 12))
    left.set(title="the signal, going right", ylabel=r"$\log_{10}$ of the spread of $Z_l$")
    right.set(title="the gradient, going left")
    right.set_ylabel(r"$\log_{10} \Vert\partial L / \partial W_l\Vert$")
    return figure


def training(runs: Mapping[str, Sequence[float]], X: Array, y: Array, answers: Array) -> None:
    figure, (left, right) = panels(2)
    epochs = 1 + np.arange(max(map(len, runs.values())))
    curves(left, {name: 100 * np.array(scores) for name, scores in runs.items()}, epochs)
    left.set(xlabel="epoch", ylabel="test accuracy (%)")
    for place, n in enumerate(np.flatnonzero(answers != y)[:15]):
        row, column = divmod(place, 5)
        top = -1.35 * row
        right.imshow(X[n].reshape(28, 28), cmap="Greys", extent=(column, column + 1, top - 1, top))
        right.text(column + 0.5, top - 1.15, f"{y[n]} as {answers[n]}", ha="center", fontsize=9)
    right.set(xlim=(0, 5), ylim=(-4, 0), title="the network's first misreadings")
    right.set_axis_off()
    show(figure)


def hidden_units(networks: Mapping[str, tuple[Array, float]]) -> None:
    figure, rows = panels(1, len(networks), size=(8.4, 2.9))
    for axes, (name, (W, score)) in zip(rows, networks.items()):
        strip = np.hstack([np.pad(w.reshape(28, 28), 1, constant_values=np.nan) for w in W.T])
        reach = np.quantile(np.abs(W), 0.995)
        picture = axes.imshow(strip, cmap=TWO_CLASSES, vmin=-reach, vmax=reach)
        axes.set_title(f"{name}: {score:.0%} right")
        axes.set_axis_off()
        figure.colorbar(picture, label="weight", aspect=8, pad=0.02)
    show(figure)


def decay(
    minimum: Callable[[Array, Array, float], Array], bowl: Bowl, layer: Bowl, mu: float
) -> Figure:
    figure, (left, right) = panels(2)
    H, best = bowl
    contours(left, lambda w: (w - best) @ H @ (w - best), (-1.5, 3.5), (-0.4, 3.6))
    path = np.array([minimum(H, best, m) for m in np.logspace(-4, 3, 60)])
    left.plot(*path.T, ":", color=BLUE)
    left.plot(*best, "*", color=INK, markersize=11, label="$w^*$")
    left.plot(*minimum(H, best, mu), "o", color=RED, label="with decay")
    left.set(xlabel="$w_1$", ylabel="$w_2$", aspect="equal")
    left.legend(loc="upper right", frameon=True, framealpha=1)
    H, best = layer
    curvatures, directions = np.linalg.eigh(H)
    curved = curvatures > 1e-9  # a unit that is never on leaves nothing to shrink
    directions = directions[:, curved]
    kept = (minimum(H, best, mu) @ directions) / (best @ directions)
    right.axvline(np.log10(mu), color=GREY, linestyle="--", linewidth=1, label="κ = μ")
    right.plot(np.log10(curvatures[curved]), kept, "o", color=RED, markersize=4)
    right.set(xlabel=r"$\log_{10}$ of the eigenvalue κ", xlim=(-6, 2), ylim=(-0.05, 1.05))
    right.set_ylabel("share of $w^*$ kept in that direction")
    right.legend(loc="upper left")
    return figure
