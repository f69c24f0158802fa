"""Figures for ridge and lasso."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import curves
from labkit.style import BLUE, COLOURS, GREEN, GREY, INK, MARKERS, ORANGE, RED, panels, show

Errors = Callable[[Any], Sequence[float]]
GROUPS = ("pilot study", "other patients")


def _errors(axes: Axes, settings: Any, errors: Any) -> None:
    curves(axes, dict(zip(GROUPS, np.transpose(errors))), settings)
    axes.set(ylabel="RMSE")


def _spaced(names: Sequence[str]) -> list[str]:
    return [name.replace("_", " ") for name in names]


def curve(
    bmi: Array,
    score: Array,
    pilot: Array,
    forecasts: Mapping[Any, Array],
    setting: float,
    errors: Errors,
    label: str,
) -> Figure:
    """The forecast at one setting, beside the errors at all of them."""
    figure, (left, right) = panels(2)
    order, settings = np.argsort(bmi), list(forecasts)
    left.plot(np.delete(bmi, pilot), np.delete(score, pilot), ".", color=ORANGE, alpha=0.3, mew=0)
    left.plot(bmi[pilot], score[pilot], "o", color=BLUE, markersize=4)
    left.plot(bmi[order], forecasts[setting][order], color=INK)
    left.set(xlabel="BMI (kg/m²)", ylabel="score a year later", ylim=(-20, 400))
    left.set_title(f"{label} = {setting:g}")
    _errors(right, settings, [errors(forecast) for forecast in forecasts.values()])
    right.axvline(setting, color=GREY, linewidth=1)
    right.set(xlabel=label, ylim=(40, 160), xscale="log" if min(settings) > 0 else "linear")
    right.set_title("pilot study {:.0f}, other patients {:.0f}".format(*errors(forecasts[setting])))
    return figure


def path(lams: Array, weights: Array, names: Sequence[str], errors: Any) -> None:
    figure, (left, right) = panels(2, size=(9.6, 3.8), width_ratios=(3, 2))
    left.axhline(0, color=GREY, linewidth=0.7)
    looks = itertools.product(("-", "--"), COLOURS[:5])
    for name, column, (dashes, colour) in zip(_spaced(names), weights.T, looks):
        left.plot(lams, column, dashes, color=colour, linewidth=1.6, label=name)
    left.set(xlabel="penalty λ", ylabel="weight", xscale="log")
    figure.legend(loc="outside left center")
    _errors(right, lams, errors)
    right.set(xlabel="penalty λ", xscale="log")
    show(figure)


def corner(minimiser: Callable[[Any, float], Any], z: float, t: float) -> Figure:
    figure, (left, right) = panels(2)
    line, best = np.linspace(-3.5, 3.5, 141), minimiser(z, t)

    def objective(w: Any) -> Any:
        return (w - z) ** 2 / 2 + t * np.abs(w)

    left.plot(line, objective(line), color=BLUE)
    left.plot(best, objective(best), "o", color=RED)
    left.set(xlabel="w", ylabel="f(w)", ylim=(-0.3, 9), title=f"minimum at w = {best + 0.0:g}")
    right.plot(line, line, ":", color=GREY, label="no penalty")
    right.plot(line, minimiser(line, t), color=BLUE, label="S(z, t)")
    right.plot(z, best, "o", color=RED)
    right.set(xlabel="z", ylabel="best w")
    right.legend(loc="upper left")
    return figure


def bars(names: Sequence[str], series: Mapping[str, Array], label: str) -> None:
    figure, axes = panels(size=(6.2, 3.8))
    rows, height = np.arange(len(names)), 0.8 / len(series)
    for i, (name, values) in enumerate(series.items()):
        axes.barh(rows - 0.4 + (i + 0.5) * height, values, height, label=name)
    axes.axvline(0, color=INK, linewidth=0.7)
    axes.set_yticks(rows, _spaced(names))
    axes.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
    axes.legend(loc="upper right")
    show(figure)


def subsets(names: Sequence[str], searches: Mapping[str, Sequence[Any]], errors: Errors) -> None:
    """Which columns each search keeps at each size, and how those sets do."""
    figure, (left, right) = panels(2, size=(9.6, 3.8))
    for (name, sets), shift, colour, marker in zip(
        searches.items(), (-0.15, 0.15), (GREEN, RED), MARKERS
    ):
        sizes = [len(columns) for columns in sets]
        kept = [(len(columns) + shift, d) for columns in sets for d in columns]
        left.plot(*np.transpose(kept), marker, color=colour, markersize=5)
        scores = np.transpose([errors(columns) for columns in sets])
        for group, values, dashes in zip(GROUPS, scores, ("-", "--")):
            style = {"color": colour, "marker": marker, "markersize": 4, "linewidth": 1.4}
            right.plot(sizes, values, dashes, label=f"{name}, {group}", **style)
    left.set_yticks(range(len(names)), _spaced(names))
    left.set(xlabel="columns kept", xticks=sizes, ylim=(len(names) - 0.5, -0.5))
    right.set(xlabel="columns kept", ylabel="RMSE", xticks=sizes)
    figure.legend(loc="outside upper center", ncols=4)
    show(figure)
