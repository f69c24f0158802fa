"""Figures for generative adversarial networks."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from scipy.special import expit

from labkit import Array
from labkit.gan import CENTRES, SPREAD, coverage
from labkit.plots import TWO_CLASSES, curves, grid
from labkit.style import BLUE, COLOURS, GREY, INK, MARKERS, ORANGE, panels, show

SPAN = (-3.0, 3.0)


def _plane(axes: Axes, title: str) -> None:
    for x, y in CENTRES:
        axes.add_patch(Circle((x, y), 3 * SPREAD, fill=False, color=GREY, zorder=3))
    axes.set(xlim=SPAN, ylim=SPAN, xlabel="$x_1$", ylabel="$x_2$", aspect="equal", title=title)
    axes.set(xticks=[-2, 0, 2], yticks=[-2, 0, 2])


def _cloud(axes: Axes, points: Array, title: str) -> None:
    modes, share = coverage(points)
    axes.plot(*points.T, ".", color=INK, markersize=3, alpha=0.5, markeredgewidth=0)
    _plane(axes, f"{title}\n{modes} of 8 modes, {share:.0%} in a circle")


def clouds(samples: Mapping[str, Array]) -> None:
    figure, row = panels(len(samples), size=(3.2 * len(samples), 3.8))
    for axes, (title, points) in zip(row, samples.items()):
        _cloud(axes, points, title)
    show(figure)


def distances(
    x: Array, p: Array, q: Array, shifts: Array, found: Mapping[str, Sequence[float]]
) -> Figure:
    figure, (left, right) = panels(2, size=(9, 3.2))
    curves(left, {"p": p, "q, at a shift of 2": q}, x)
    left.set(xlabel="x", ylabel="probability of each bin", xlim=(-3, 5), ylim=(0, 1.3 * p.max()))
    right.axhline(np.log(2), color=GREY, linewidth=1, label="log 2")
    curves(right, found, shifts)
    right.set(xlabel="shift of q", ylabel="distance from p", ylim=(0, 3.2))
    right.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def best_judge(x: Array, p: Array, q: Array, verdict: Array) -> None:
    figure, (left, right) = panels(2, size=(9, 3))
    curves(left, {"real, p": p, "fake, q": q}, x)
    left.set(xlabel="x", ylabel="probability of each bin", xlim=(-4, 4))
    right.axhline(0.5, color=GREY, linewidth=1)
    right.plot(x, verdict, color=INK)
    right.set(xlabel="x", ylabel="$D^*(x)$: probability of real", xlim=(-4, 4), ylim=(-0.03, 1.03))
    show(figure)


def generator_losses(loss: Callable[[Array, bool], tuple[float, Array]]) -> None:
    figure, row = panels(2, size=(9, 3))
    scores = np.linspace(-6, 6, 61)
    kinds = {"saturating": True, "non-saturating": False}
    for part, (axes, label) in enumerate(zip(row, ["loss of one fake", "slope of that loss"])):
        series = {
            name: [np.sum(loss(np.array([s]), kind)[part]) for s in scores]
            for name, kind in kinds.items()
        }
        curves(axes, series, scores)
        axes.set(xlabel="score (left: caught, right: taken for real)", ylabel=label)
    show(figure)


def duel(points: Array, discriminator: Callable[[Array], Array], title: str) -> Figure:
    figure, axes = panels(size=(5.4, 4.4))
    xs, _, mesh = grid(SPAN, SPAN, 70)
    verdict = expit(discriminator(mesh)).reshape(xs.shape)
    picture = axes.imshow(
        verdict, cmap=TWO_CLASSES, vmin=0, vmax=1, origin="lower", extent=(*SPAN, *SPAN), alpha=0.6
    )
    figure.colorbar(picture, label="D(x): probability of real")
    _cloud(axes, points, title)
    return figure


def orbits(paths: Mapping[str, Array], margins: Sequence[float]) -> Figure:
    figure, row = panels(2, size=(7.2, 4.3))
    for axes, (title, path), colour in zip(row, paths.items(), (ORANGE, BLUE)):
        axes.plot(*path.T, color=colour, linewidth=1.2)
        axes.plot(*path[0], "o", color=colour)
        axes.plot(0, 0, "+", color=INK)
        axes.set(xlim=SPAN, ylim=SPAN, aspect="equal", title=f"{title}, from the dot")
        axes.set(xlabel="generator θ", ylabel="discriminator φ")
    slope, first, second = (value + 0.0 for value in margins)  # −0 would print with its sign
    figure.suptitle(f"at the origin: gradient {slope:g}, curvatures {first:g} and {second:g}")
    return figure


def by_request(samples: Mapping[str, Array], labels: Array) -> None:
    figure, row = panels(len(samples), size=(9.6, 3.3))
    for axes, (title, points) in zip(row, samples.items()):
        for label, (colour, marker) in enumerate(zip(COLOURS, MARKERS)):
            style = {"color": colour, "markersize": 3, "markeredgewidth": 0, "label": str(label)}
            axes.plot(*points[labels == label].T, marker, **style)
        _plane(axes, title)
    handles, names = row[0].get_legend_handles_labels()
    figure.legend(handles, names, title="label", loc="outside right center", markerscale=2.5)
    show(figure)
