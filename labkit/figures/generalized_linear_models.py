"""Figures for generalised linear models."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from labkit import Array
from labkit.plots import TWO_CLASSES, curves
from labkit.style import BLUE, COLOURS, GREEN, GREY, INK, ORANGE, RED, panels, show


def _hours(axes: Axes, hour: Array, rentals: Array) -> None:
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(hour))
    axes.plot(hour + jitter, rentals, ".", color=GREY, alpha=0.55, markeredgewidth=0, markersize=5)
    axes.set(xlabel="hour of the day", ylabel="rentals", xticks=range(0, 24, 4))


def day(hour: Array, rentals: Array) -> None:
    figure, axes = panels()
    _hours(axes, hour, rentals)
    axes.plot([rentals[hour == h].mean() for h in range(24)], color=BLUE, label="mean")
    axes.legend(loc="upper left")
    show(figure)


def _base_measure(family: str) -> tuple[Array, Array]:
    """The values of y, and h(y)."""
    if family == "gaussian":
        y = np.linspace(-9, 9, 361)
        return y, np.exp(-(y**2) / 2) / np.sqrt(2 * np.pi)
    y = np.arange(2.0 if family == "bernoulli" else 40.0)
    return y, 1 / np.cumprod(np.maximum(y, 1))


def distribution(log_partition: Callable[[Array], Array], family: str, eta: float) -> Figure:
    figure, (left, right) = panels(2)
    step = 1e-3
    before, here, after = log_partition(eta + step * np.array([-1, 0, 1]))
    slope, curvature = (after - before) / (2 * step), (after - 2 * here + before) / step**2
    y, h = _base_measure(family)
    p = h * np.exp(eta * y - here)
    shares = p * (y[1] - y[0])
    mean = shares @ y
    if family == "gaussian":
        left.fill_between(y, p, color=BLUE)
        left.set(xlim=(-6, 6), ylabel="density")
    else:
        left.bar(y[:18], p[:18], color=BLUE)
        left.set_ylabel("probability")
        left.xaxis.set_major_locator(MaxNLocator(integer=True))
    left.set(xlabel="y", title=f"mean {mean:z.3f}, variance {shares @ (y - mean) ** 2:.3f}")
    etas = np.linspace(-2.5, 2.5, 101)
    right.plot(etas, log_partition(etas), color=BLUE)
    near = np.array([-0.5, 0, 0.5])
    right.plot(eta + near, here + slope * near, "o-", color=RED, markevery=[1], linewidth=1.2)
    right.set(xlabel="η", ylabel="A(η)", title=f"slope {slope:z.3f}, curvature {curvature:.3f}")
    return figure


def moments(of: Callable[[Array, str], tuple[Array, Array]], families: Sequence[str]) -> None:
    figure, both = panels(2)
    etas = np.linspace(-3, 3, 121)
    for part, (axes, name) in enumerate(zip(both, ["mean", "variance"])):
        curves(axes, {family: of(etas, family)[part] for family in families}, etas)
        axes.set(xlabel="natural parameter η", ylabel=name)
    both[0].set_ylim(-2, 3)
    both[1].set_ylim(0, 2)
    show(figure)


def descents(losses: Mapping[str, Sequence[float]]) -> None:
    figure, row = panels(len(losses), size=(9.6, 2.7))
    for axes, (family, run), colour in zip(row, losses.items(), COLOURS):
        axes.plot(run, "o-", color=colour, markersize=4)
        axes.set(title=family, xlabel="Newton step", ylabel="loss", xticks=range(0, len(run), 2))
    show(figure)


def forecasts(means: Mapping[str, Array], hour: Array, rentals: Array) -> Figure:
    figure, (left, right) = panels(2, width_ratios=[3, 2])
    left.axhspan(-200, 0, color=RED, alpha=0.08, linewidth=0)
    _hours(left, hour, rentals)
    curves(left, {family: means[family] for family in ("poisson", "gaussian")})
    left.set_ylim(-200, 680)
    left.legend(loc="upper left")
    right.plot(means["bernoulli"], "-.", color=GREEN)
    right.set(xlabel="hour of the day", ylabel="probability of over 200 rentals")
    right.set(title="bernoulli", ylim=(-0.03, 1.03), xticks=range(0, 24, 4))
    return figure


def scatter(mean: Array, variance: Array, squared_errors: Array) -> None:
    figure, axes = panels()
    groups = np.array_split(np.argsort(mean), 12)
    level, claimed, seen = ([v[g].mean() for g in groups] for v in (mean, variance, squared_errors))
    axes.loglog(level, seen, "o", color=INK, label="mean squared error in the group")
    axes.loglog(level, claimed, color=BLUE, label="variance that the Poisson claims")
    axes.set(xlabel="forecast (rentals)", ylabel="variance (rentals²)", ylim=(2, 2e4))
    axes.grid(which="both", alpha=0.2)
    axes.legend(loc="upper left")
    show(figure)


def sharpening(scores: Array, factors: Array, probabilities: Array) -> None:
    figure, axes = panels(size=(6.2, 3.2))
    curves(axes, {f"score {z:g}": p for z, p in zip(scores, probabilities.T)}, factors)
    axes.set(xscale="log", xlabel="factor on all the scores", ylabel="probability")
    show(figure)


def templates(weights: Array) -> None:
    figure, table = panels(5, 2, size=(7.6, 3.3))
    limit = np.abs(weights).max()
    for digit, (axes, column) in enumerate(zip(table.flat, weights.T)):
        image = axes.imshow(column.reshape(8, 8), TWO_CLASSES, vmin=-limit, vmax=limit)
        axes.set_title(str(digit))
        axes.set_axis_off()
    figure.colorbar(image, ax=table, label="weight of the pixel")
    show(figure)


def opinions(images: Array, y: Array, apart: Array, joint: Array) -> None:
    figure, table = panels(3, 2, size=(9.6, 4), width_ratios=[3, 1, 3])
    for axes in table[:, 0]:
        axes.remove()
    left = figure.add_subplot(table[0, 1].get_gridspec()[:, 0])
    totals = apart.sum(axis=1)
    left.hist(totals, 30, color=BLUE)
    left.set(xlabel="sum of the ten one-vs-all probabilities", ylabel="test digits")
    for (_, picture, bars), n in zip(table, [totals.argmin(), totals.argmax()]):
        picture.imshow(images[n].reshape(8, 8), "gray_r")
        picture.set_title(f"labelled {y[n]}")
        picture.set_axis_off()
        bars.bar(np.arange(10) - 0.2, apart[n], 0.4, color=BLUE, label="one-vs-all")
        bars.bar(np.arange(10) + 0.2, joint[n], 0.4, color=ORANGE, label="softmax")
        bars.set(xticks=range(10), ylim=(0, 1), ylabel="probability")
    table[1, 2].set_xlabel("digit")
    table[0, 2].legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    show(figure)
