"""Figures for the audit of a decision."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from labkit import Array
from labkit.plots import curves
from labkit.style import BLUE, GREEN, GREY, INK, MARKERS, ORANGE, PURPLE, RED, panels, show

GROUPS = {"women": ORANGE, "men": BLUE}
RATES = ("approval rate", "TPR", "FPR", "precision", "omission rate")
CRITERIA = ("independence", "separation", "sufficiency")
# Kept apart from the colours of the two groups.
OTHERS = (GREEN, PURPLE, RED)


def _bars(axes: Axes, rates: Array) -> None:
    for a, ((name, colour), own) in enumerate(zip(GROUPS.items(), np.transpose(rates))):
        bars = axes.barh(np.arange(5) + 0.4 * a - 0.2, own, 0.38, color=colour, label=name)
        axes.bar_label(bars, fmt="{:.0%}", padding=2, fontsize=9)
    axes.set_yticks(range(5), RATES)
    axes.set_xticks([0, 0.5, 1], ["0%", "50%", "100%"])
    axes.set(xlim=(0, 1.12), ylim=(4.6, -0.6), xlabel="rate")


def scores(score: Array, y: Array, sex: Array) -> None:
    figure, axes = panels(2, size=(8.6, 3.1), sharey=True)
    for label, title in enumerate(["income up to \\$50,000", "income over \\$50,000"]):
        for a, (name, colour) in enumerate(GROUPS.items()):
            own = score[(y == label) & (sex == a)]
            counts, edges = np.histogram(own, 20, (0, 1))
            look = {"color": colour, "linewidth": 1.8, "linestyle": ["-", "--"][a]}
            axes[label].stairs(counts, edges, label=f"{len(own):,} {name}", **look)
        axes[label].axvline(0.5, color=GREY, linewidth=1)
        axes[label].set(xlabel="score R", title=title, yscale="log", ylim=(1, 1e4))
        axes[label].legend(loc="upper right")
    axes[0].set_ylabel("people (log scale)")
    show(figure)


def audit(rates: Array) -> None:
    figure, axes = panels(size=(6.2, 3.3))
    _bars(axes, rates)
    axes.legend(loc="upper right")
    show(figure)


def intervals(names: Sequence[str], rates: Array, counts: Array) -> None:
    figure, axes = panels(size=(7, 2.7))
    labels = [f"{name} ({count:,})" for name, count in zip(names, counts)]
    axes.errorbar(rates, labels, xerr=2 * np.sqrt(rates * (1 - rates) / counts), fmt="o", color=INK)
    axes.set(xlabel="TPR ± 2 standard errors", ylabel="group (high earners)", xlim=(0, 1))
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    show(figure)


def calibration(promised: Array, observed: Array) -> None:
    figure, axes = panels(size=(4.4, 4))
    axes.plot([0, 1], [0, 1], ":", color=GREY, label="calibrated")
    for a, (name, colour) in enumerate(GROUPS.items()):
        axes.plot(promised[:, a], observed[:, a], marker=MARKERS[a], color=colour, label=name)
    axes.set(xlabel="mean score in the bin", ylabel="share of high earners", aspect="equal")
    axes.legend()
    show(figure)


def proxies(strength: Mapping[str, float], purge: Array) -> None:
    """Row k of `purge`: two accuracies and two approval rates, with k columns removed."""
    figure, (left, right) = panels(2, size=(9.6, 3.7))
    left.barh(list(strength), np.array(list(strength.values())) - 0.5, left=0.5, color=GREY)
    left.set(xlabel="proxy strength for sex", xlim=(0.5, 1))
    left.invert_yaxis()
    names = ["accuracy on income", "balanced accuracy on sex", "women approved", "men approved"]
    for k, colour in enumerate([GREEN, PURPLE, *GROUPS.values()]):
        right.plot(purge[:, k], marker=MARKERS[k], color=colour, label=names[k])
    right.set(xlabel="strongest proxies removed", ylabel="share", ylim=(0, 1))
    right.yaxis.set_major_formatter(PercentFormatter(1))
    right.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    show(figure)


def trade_off(rates: Array, cut: float, cuts: Array, gaps: Array) -> Figure:
    figure, (left, right) = panels(2)
    _bars(left, rates)
    left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    right.set_prop_cycle(color=OTHERS)
    curves(right, dict(zip(CRITERIA, gaps.T)), cuts)
    right.axvline(cut, color=INK, linewidth=1)
    right.set(xlabel="women's threshold", ylabel="gap", ylim=(0, None))
    right.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=1)
    return figure


def repairs(audits: Mapping[str, Array], accuracies: Sequence[float]) -> None:
    figure, row = panels(len(audits), size=(9.6, 3.7), sharey=True)
    for axes, (name, rates), right in zip(row, audits.items(), accuracies):
        _bars(axes, rates)
        axes.set_title(f"{name}\naccuracy {right:.1%}")
    row[-1].legend(loc="upper right")
    show(figure)


def forced(bases: Array, rates: Sequence[Array], marks: Sequence[float]) -> Figure:
    figure, axes = panels(size=(7.6, 3.7))
    axes.set_prop_cycle(color=OTHERS)
    names = []
    for name, curve in zip((RATES[0], *RATES[3:]), rates):
        women, men = np.interp(marks, bases, curve)
        names.append(f"{name}\nwomen {women:.0%}, men {men:.0%}")
    curves(axes, dict(zip(names, rates)), bases)
    for mark, (name, colour) in zip(marks, GROUPS.items()):
        axes.axvline(mark, color=colour, linewidth=1)
        axes.text(mark, 1.05, name, ha="center")
    axes.set(xlabel="base rate p", ylabel="rate", xlim=(0, 1), ylim=(-0.03, 1.03))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=1.2)
    return figure
