"""Figures for anomaly detection."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from labkit import Array
from labkit.plots import classes, curves, grid
from labkit.style import BLUE, GREY, INK, ORANGE, RED, SKY, panels, show

Score = Callable[[Array], Array]
CLASSES = ("normal", "anomaly")


def _histograms(axes: Axes, values: Array, y: Array) -> None:
    top = 200
    edges = np.geomspace(values.min(), top, 70)
    for label, (name, colour) in enumerate(zip(CLASSES, (BLUE, ORANGE))):
        counts, _ = np.histogram(np.minimum(values[y == label], top), edges)
        axes.stairs(counts, edges, fill=True, color=colour, alpha=0.6, label=name)
    axes.set(xscale="log", yscale="log", ylim=(0.7, 9000), ylabel="records")
    axes.set_xlabel("score (total surprise)")
    axes.set_xticks([40, 60, 100, top], ["40", "60", "100", f"{top}+"])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_minor_locator(NullLocator())
    axes.set_yticks([1, 10, 100, 1000], ["1", "10", "100", "1000"])


def scores(values: Array, y: Array) -> None:
    figure, axes = panels()
    _histograms(axes, values, y)
    axes.legend()
    show(figure)


def promises(p_values: Mapping[str, Array]) -> None:
    """How often healthy records ring at each promised rate."""
    figure, axes = panels()
    rates = np.geomspace(5e-4, 0.2, 40)
    axes.plot(rates, rates, color=GREY, linewidth=1, label="as promised")
    rung = {name: [np.mean(p <= rate) for rate in rates] for name, p in p_values.items()}
    curves(axes, rung, rates)
    axes.set(xscale="log", yscale="log")
    axes.set(xlabel="false alarms promised", ylabel="false alarms on healthy test records")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks([0.001, 0.01, 0.1], ["0.1%", "1%", "10%"])
    show(figure)


def alarms(values: Array, y: Array, threshold: float, note: str) -> Figure:
    figure, axes = panels()
    _histograms(axes, values, y)
    axes.axvline(threshold, color=INK, linewidth=1.2, label="threshold")
    rings = values >= threshold
    missed, false = np.sum(~rings[y == 1]), np.sum(rings[y == 0])
    axes.set_title(f"{missed} of {y.sum()} missed, {false} false alarms ({note})")
    axes.legend(loc="upper right")
    return figure


def bell(x: Array, density: Score, shape: tuple[Array, Array], sensor: str) -> Figure:
    """One column x (N, 1), within three standard deviations, under its fitted density."""
    figure, axes = panels()
    low, high = x.mean() - 3 * x.std(), x.mean() + 3 * x.std()
    counts, edges = np.histogram(x, 25, (low, high))
    heights = counts / len(x) / np.diff(edges)
    axes.stairs(heights, edges, fill=True, color=SKY, label="healthy readings")
    line = np.linspace(low, high, 200)[:, None]
    axes.plot(line, density(line), color=RED, label="your Gaussian")
    skew, kurtosis = np.ravel(shape)
    axes.set(xlabel=f"{sensor}, transformed", ylabel="density", ylim=(0, 1.25 * heights.max()))
    axes.set_title(f"skewness {skew:z.1f}, excess kurtosis {kurtosis:z.1f}")
    axes.legend(loc="upper right", ncols=2)
    return figure


def fences(points: Array, y: Array, models: Mapping[str, Score], names: Sequence[str]) -> None:
    figure, both = panels(2, sharey=True)
    spans = (50, 120), (-5, 100)
    xs, ys, mesh = grid(*spans, 120)
    for axes, (name, score) in zip(both, models.items()):
        classes(axes, points, y, CLASSES, markersize=3.5)
        level = np.quantile(score(points[y == 0]), 0.99)
        axes.contour(xs, ys, score(mesh).reshape(xs.shape), [level], colors=INK, linewidths=1.3)
        axes.set(xlabel=names[0], xlim=spans[0], ylim=spans[1], title=name)
        axes.legend(loc="upper left", markerscale=1.6, ncols=2)
    both[0].set_ylabel(names[1])
    show(figure)


def errors(results: Mapping[tuple[str, str], tuple[int, int, float]]) -> None:
    """Each monitor's test misses, test false alarms and validation F1."""
    figure, axes = panels(size=(7.6, 3.4))
    labels = [f"{', '.join(key)}\nvalidation $F_1$ {f1:.3f}" for key, (*_, f1) in results.items()]
    missed, false, _ = np.transpose(list(results.values()))
    first = axes.barh(labels, missed, color=ORANGE, label="missed anomalies")
    second = axes.barh(labels, false, left=missed, color=SKY, label="false alarms")
    for bars in (first, second):
        axes.bar_label(bars, label_type="center")
    axes.invert_yaxis()
    axes.set_xlabel("errors on the test set")
    figure.legend(loc="outside upper right", ncols=2)
    show(figure)


def sabotage(
    p_values: Mapping[str, Array], rate: float, gaps: Array, sensors: Sequence[str], drifted: str
) -> Figure:
    figure, (left, right) = panels(2, width_ratios=[2, 3])
    shares = [np.mean(p <= rate) for p in p_values.values()]
    left.bar_label(left.bar(list(p_values), shares, 0.6, color=BLUE), fmt="{:.0%}")
    left.set(xlabel="monitor", ylabel="records that ring")
    blamed = np.bincount(np.abs(gaps).argmax(axis=1), minlength=len(sensors)) / len(gaps)
    right.bar(sensors, blamed, color=[RED if name == drifted else GREY for name in sensors])
    right.set(xlabel=f"sensor ({drifted} has drifted)", ylabel="records where it disagrees most")
    for axes in (left, right):
        axes.set(ylim=(0, 1.08), yticks=[0, 0.5, 1])
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
