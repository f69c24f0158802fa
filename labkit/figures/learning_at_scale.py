"""Figures for learning at scale."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import curves
from labkit.style import BLUE, GREY, INK, ORANGE, SKY, panels, show

_SHADES = LinearSegmentedColormap.from_list("accuracy", ["white", SKY])


def _smooth(values: Array, width: int) -> Array:
    """Each entry is the mean of the `width` values that end there."""
    return np.convolve(values, np.ones(width) / width, mode="valid")


def _passes(axes: Axes, runs: Mapping[str, Sequence[float]], mark: float, batch_size: int) -> None:
    axes.axhline(mark, color=INK, linewidth=1, label=f"all in memory: {mark:.1%}")
    seen = batch_size * np.arange(1, len(next(iter(runs.values()))) + 1)
    curves(axes, {f"{name}: {run[-1]:.1%}": run for name, run in runs.items()}, seen, linewidth=1.5)
    axes.set(xlabel="events seen", ylabel="test accuracy", ylim=(0.3, 0.85))
    axes.legend(loc="lower left")


def passes(runs: Mapping[str, Sequence[float]], mark: float, batch_size: int) -> None:
    figure, axes = panels()
    _passes(axes, runs, mark, batch_size)
    show(figure)


def buffered(labels: Array, scores: Sequence[float], mark: float, batch_size: int) -> Figure:
    figure, (left, right) = panels(2)
    left.axhline(labels.mean(), color=INK, linewidth=1, label="a fair sample")
    curves(
        left, {"the last 300 events": _smooth(labels, 300)[::20]}, range(300, len(labels) + 1, 20)
    )
    left.set(xlabel="events seen", ylabel="share of gamma rays", ylim=(-0.03, 1.03))
    left.legend(loc="lower left")
    _passes(right, {"your buffer": scores}, mark, batch_size)
    for axes in (left, right):
        axes.set_xticks(range(0, len(labels), 4000))
    return figure


def shards(labels: Sequence[Array], runs: Mapping[str, Sequence[float]]) -> None:
    figure, (left, right) = panels(2)
    machines = np.arange(1, len(labels) + 1)
    gammas, hadrons = ([np.sum(y == label) for y in labels] for label in (1, 0))
    left.bar(machines, gammas, color=ORANGE, label="gamma rays")
    left.bar(machines, hadrons, bottom=gammas, color=BLUE, label="hadrons")
    left.set(xlabel="machine", ylabel="events")
    left.legend()
    curves(right, runs)
    right.set(xlabel="step", ylabel="test accuracy")
    show(figure)


def drift(runs: Mapping[str, Array], change: int, batch_size: int) -> Figure:
    figure, axes = panels(size=(8, 3.8))
    width = 25
    smooth = {f"{name}: {np.mean(run):.1%}": _smooth(run, width) for name, run in runs.items()}
    seen = batch_size * (width + np.arange(len(next(iter(smooth.values())))))
    axes.axvline(change, color=GREY, linewidth=1)
    axes.text(change + 100, 0.03, "the update", color=INK)
    curves(axes, smooth, seen, linewidth=1.6)
    axes.set(xlabel="events seen", ylabel=f"error on the last {width * batch_size} events")
    axes.set_ylim(0, 0.8)
    axes.legend(loc="upper left", title="error over the whole stream", alignment="left")
    return figure


def _table(axes: Axes, table: Array) -> None:
    axes.imshow(table, cmap=_SHADES, vmin=0, vmax=1, aspect="auto")
    for (stage, task), value in np.ndenumerate(table):
        axes.text(task, stage, f"{value:.0%}", ha="center", va="center", in_layout=False)
    tasks = range(len(table))
    axes.set_xticks(tasks, [f"{2 * task} and {2 * task + 1}" for task in tasks])
    axes.set_yticks(tasks, [str(task + 1) for task in tasks])
    axes.set(xlabel="accuracy on the digits", ylabel="after stage")


def tables(named: Mapping[str, Array]) -> None:
    figure, row = panels(len(named))
    for axes, (name, table) in zip(row, named.items()):
        _table(axes, table)
        axes.set_title(f"{name}: {table[-1].mean():.0%} at the end")
    show(figure)


def replay(table: Array, kept: Sequence[int], forgotten: float, mixed: float) -> Figure:
    figure, (left, right) = panels(2, width_ratios=[1.3, 1])
    _table(left, table)
    left.set_title(
        f"{table[-1].mean():.0%} at the end (mixed: {mixed:.0%}), forgetting {forgotten:.2f}"
    )
    counts = np.bincount(np.array(kept, dtype=int), minlength=10)
    right.bar(range(10), counts, color=BLUE)
    right.set(xlabel="digit", ylabel="images", xticks=range(10), title="the memory at the end")
    right.set_ylim(0, 1.05 * max(counts.max(), 4))
    right.locator_params(axis="y", integer=True)
    return figure
