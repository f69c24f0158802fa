"""Figures for bias and variance."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from labkit import Array
from labkit.plots import curves
from labkit.style import BLUE, GREEN, GREY, INK, ORANGE, RED, panels, show


def _truth(axes: Axes, x_new: Array, f_new: Array) -> None:
    axes.plot(x_new, f_new, "--", color=INK, linewidth=1.5, label="truth", zorder=3)
    axes.set(xlabel="x", ylabel="y", ylim=(-2.2, 2.8))


def two_worlds(x: Array, sets: Array, x_new: Array, f_new: Array, fits: Sequence[Array]) -> None:
    figure, both = panels(2, sharey=True)
    for axes, y, fit, title in zip(both, sets, fits, ["one training set", "another"]):
        _truth(axes, x_new, f_new)
        axes.plot(x, y, "o", color=ORANGE, markersize=5, label="measurements")
        axes.plot(x_new, fit, color=BLUE, label="fit of degree 12")
        axes.set_title(title)
        axes.label_outer()
    both[0].legend(loc="upper center")
    show(figure)


def bundle(x_new: Array, f_new: Array, fits: Array) -> Figure:
    figure, axes = panels()
    fits = np.asarray(fits)
    thin = axes.plot(x_new, fits[:30].T, color=BLUE, alpha=0.3, linewidth=0.8)
    thin[0].set_label(f"{len(thin)} of the fits")
    axes.plot(x_new, fits.mean(axis=0), color=ORANGE, linewidth=3, label=f"mean of {len(fits)}")
    _truth(axes, x_new, f_new)
    axes.legend(loc="upper center", ncols=3)
    return figure


def u_curve(
    degrees: Sequence[int], noise: float, bias2: Array, variance: Array, measured: Sequence[float]
) -> None:
    figure, axes = panels(size=(6.8, 3.8))
    axes.plot(degrees, noise + bias2 + variance, color=INK, linewidth=1.2, label="sum")
    axes.plot(degrees, measured, "o", color=INK, markersize=5, label="measured error")
    axes.plot(degrees, bias2, color=BLUE, label="bias²")
    axes.plot(degrees, variance, "--", color=ORANGE, label="variance")
    axes.axhline(noise, linestyle=":", color=GREEN, label="noise")
    axes.set(xlabel="degree", ylabel="mean squared error", ylim=(-0.01, 0.68))
    axes.legend(loc="upper center", bbox_to_anchor=(0.6, 1))
    show(figure)


def gain(weights: Array, n_samples: int, gains: Array, simulated: Array) -> None:
    figure, axes = panels()
    axes.plot(weights, gains, color=BLUE, label="your noise gain")
    axes.plot(weights, simulated, "o", color=ORANGE, label="simulated variance / σ²")
    axes.plot(weights, weights / n_samples, "--", color=INK, linewidth=1, label="D / N")
    axes.set(xlabel="number of weights D", ylabel="noise gain", xticks=weights[::2])
    axes.legend()
    show(figure)


def floors(hour: Array, hires: Array, by_input: Mapping[str, float]) -> None:
    figure, (left, right) = panels(2, width_ratios=[3, 2])
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(hour))
    left.plot(hour + jitter, hires, ".", color=GREY, alpha=0.35, markersize=4, markeredgewidth=0)
    left.set(xlabel="hour of the day", ylabel="bikes hired", title="the 24 working-day slots")
    bars = right.bar(list(by_input), list(by_input.values()), color=BLUE, width=0.6)
    right.bar_label(bars, fmt="{:,.0f}")
    right.set(xlabel="what the model is told", ylabel="noise (mean squared error)")
    right.margins(y=0.1)
    show(figure)


def learning(
    sizes: Sequence[int], models: Mapping[str, tuple[Array, Array]], floor: float, so_far: int
) -> Figure:
    figure, row = panels(len(models), sharey=True)
    count = sizes.index(so_far) + 1
    for axes, (name, (training, validation)) in zip(row, models.items()):
        axes.axhline(floor, color=GREY, linewidth=1, label="floor for the slot alone")
        axes.plot(sizes[:count], validation[:count], "^-", color=ORANGE, label="validation")
        axes.plot(sizes[:count], training[:count], "o--", color=BLUE, ms=4, label="training")
        axes.set(title=name, xlabel="training hours", xscale="log", xlim=(260, 5800))
        axes.set_xticks([300, 1000, 5000], ["300", "1000", "5000"])
        axes.xaxis.set_minor_locator(NullLocator())
    row[0].set(ylabel="mean squared error", ylim=(0, 17000), yticks=range(0, 17000, 5000))
    row[0].legend(loc="lower left")
    return figure


def waves(x: Array, y: Array, x_new: Array, f_new: Array, fit: Array) -> Figure:
    figure, axes = panels()
    axes.plot(x_new, fit, color=BLUE, linewidth=1.5, label="your fit")
    axes.plot(x, y, "o", color=ORANGE, markersize=5, label="measurements")
    _truth(axes, x_new, f_new)
    axes.set(
        ylim=(-3, 3), title=f"mean squared miss of the truth: {np.mean((fit - f_new) ** 2):.3g}"
    )
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def double_descent(
    widths: Sequence[int], n_samples: int, training: Array, validation: Array, gains: Array
) -> None:
    figure, (left, right) = panels(2)
    curves(left, {"training": training, "validation": validation}, widths, marker="o", markersize=4)
    left.set(ylabel="mean squared error", ylim=(-0.05, 2))
    peak = f"peak of {validation.max():.0f}\nat P = {widths[int(validation.argmax())]}"
    left.text(1.4 * n_samples, 1.9, peak, va="top")
    left.legend(loc="upper left")
    right.plot(widths, gains, "o-", color=RED, markersize=4)
    right.set(ylabel="noise gain", yscale="log")
    for axes in (left, right):
        axes.axvline(n_samples, color=GREY, linewidth=1, zorder=0)
        axes.set(xlabel="number of features P", xscale="log")
        axes.set_xticks([10, 100, 1000], ["10", "100", "1000"])
        axes.minorticks_off()
    show(figure)
