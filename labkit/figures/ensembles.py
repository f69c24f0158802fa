"""Figures for ensembles."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from labkit import Array
from labkit.plots import TWO_CLASSES, curves, grid
from labkit.style import BLUE, COLOURS, GREY, INK, MARKERS, RED, panels, show

DOLLARS = "error (thousands of dollars)"


def _rms(errors: Array, axis: int | None = None) -> Array:
    return np.sqrt(np.mean(errors**2, axis=axis))


def _error_rate(axes: Axes, xlabel: str, top: float) -> None:
    axes.set(xlabel=xlabel, ylabel="error rate", ylim=(-0.02 * top, top))
    axes.locator_params(axis="y", steps=[1, 2, 5])
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def juries(sizes: Array, errors: Mapping[float, Sequence[float]]) -> None:
    figure, axes = panels()
    curves(axes, {f"copy {p:.0%} of the time": rates for p, rates in errors.items()}, sizes)
    _error_rate(axes, "voters", 0.38)
    axes.legend(ncols=3, loc="upper center", columnspacing=1)
    show(figure)


def bagged(counts: Array, errors: Mapping[str, Sequence[float]], alone: float) -> None:
    figure, axes = panels()
    axes.axhline(alone, color=INK, linewidth=1, label="test, the average tree alone")
    curves(axes, errors, counts)
    _error_rate(axes, "trees", 0.16)
    show(figure)


def forests(misses: Mapping[int, Array]) -> None:
    """Each entry holds the test errors of a forest's trees, one tree a row."""
    figure, (left, right) = panels(2)
    labels, likeness = list(map(str, misses)), []
    for errors in misses.values():
        products = errors @ errors.T
        likeness.append(
            products[np.triu_indices(len(errors), 1)].mean() / products.diagonal().mean()
        )
    left.plot(labels, likeness, "s-", color=RED)
    left.set(ylabel="ρ", title="how alike two trees err")
    sizes = {
        "one tree, σ": [_rms(errors) for errors in misses.values()],
        "the forest": [_rms(errors.mean(axis=0)) for errors in misses.values()],
    }
    curves(right, sizes, labels, marker="o")
    right.set(ylabel=DOLLARS, ylim=(0, 60), title="on the test houses")
    for axes in (left, right):
        axes.set_xlabel("candidate features at each node")
    show(figure)


def boosting(
    points: Array,
    y: Array,
    weights: Array,
    verdict: Callable[[Array], Array],
    errors: Mapping[str, Sequence[float]],
    rounds: int,
) -> Figure:
    figure, (left, right) = panels(2, size=(9.4, 3.9))
    low, high = points.min(axis=0) - 1, points.max(axis=0) + 1
    xs, ys, mesh = grid((low[0], high[0]), (low[1], high[1]), 110)
    verdicts = np.reshape(verdict(mesh), xs.shape)
    left.pcolormesh(xs, ys, verdicts, cmap=TWO_CLASSES, vmin=-5, vmax=5)
    left.contour(xs, ys, verdicts, [0], colors=INK, linewidths=1)
    for sign, name, colour, marker in zip((-1, 1), ("benign", "malignant"), COLOURS, MARKERS):
        areas = 2 + 14 * weights[y == sign] * len(y)
        left.scatter(*points[y == sign].T, areas, colour, marker=marker, alpha=0.8, linewidths=0)
        left.plot([], [], marker, color=colour, label=name)
    left.legend(loc="upper right", frameon=True)
    left.set(xlabel="mean radius", ylabel="mean texture", title="two measurements")
    curves(right, errors, np.arange(len(errors["test"])) + 1)
    right.axvline(rounds, color=INK, linewidth=1)
    right.legend(loc="upper center", frameon=True)
    right.set_title("all 30 measurements")
    _error_rate(right, "rounds", 0.14)
    return figure


def rates(stages: Mapping[float, Array], y: Array, train: Array, test: Array) -> None:
    figure, both = panels(2)
    for axes, rows, title in zip(both, (train, test), ("training houses", "test houses")):
        errors = {f"rate {rate:g}": _rms((f - y)[:, rows], axis=1) for rate, f in stages.items()}
        curves(axes, errors, np.arange(max(map(len, errors.values()))) + 1)
        axes.set(xlabel="rounds", ylabel=DOLLARS, title=title)
    both[0].set_ylim(0, 60)
    both[1].set_ylim(28, 46)
    show(figure)


def node(
    x: Array, y: Array, cuts: Array, gains: Array, leaves: Sequence[tuple[Array, float]]
) -> Figure:
    figure, (left, right) = panels(2, sharex=True)
    left.axhline(0, color=GREY, linewidth=1)
    left.step(cuts, gains / 1000, where="post", color=BLUE)
    left.plot(cuts[gains.argmax()], gains.max() / 1000, "o", color=RED)
    left.set(xlabel="threshold (square feet)", ylabel="gain / 1000", title="every possible split")
    right.plot(x, y, ".", color=GREY)
    right.axhline(y.mean(), color=INK, linewidth=1, linestyle=":", label="before")
    for rows, value in leaves:
        (line,) = right.plot([x[rows].min() - 10, x[rows].max() + 10], [value] * 2, color=RED)
    line.set_label("after")
    sizes = " and ".join(str(rows.sum()) for rows, _ in leaves)
    right.set(xlabel="living area (square feet)", ylabel="price (thousands of dollars)")
    right.set_title(f"leaves of {sizes} houses" if len(leaves) > 1 else "no split pays")
    right.legend(loc="upper left")
    return figure


def stack(blends: Mapping[str, Array], misses: Mapping[str, Array]) -> None:
    """The first blends are the single models, which also name the shares."""
    figure, (left, right) = panels(2, sharey=True, size=(9.4, 3.2))
    names, shares = list(blends), np.array(list(blends.values()))
    starts = shares.cumsum(axis=1) - shares
    for name, share, start, hatch in zip(names, shares.T, starts.T, ("", "//", "..")):
        left.barh(names, share, left=start, hatch=hatch, label=name)
    left.set(xlabel="weight in the mean")
    left.invert_yaxis()
    left.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
    bars = right.barh(names, [_rms(misses[name]) for name in names], color=GREY)
    right.bar_label(bars, fmt="%.1f", padding=3)
    right.margins(x=0.12)
    right.set(xlabel=f"test {DOLLARS}")
    show(figure)
