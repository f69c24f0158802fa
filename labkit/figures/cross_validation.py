"""Figures for cross-validation."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import curves
from labkit.style import BLUE, GREY, INK, ORANGE, RED, panels, show
from labkit.tuning import Model, Trial


def _against_lambda(axes: Axes) -> None:
    axes.set(xlabel="penalty λ", ylabel="RMSE (bikes)", xscale="log", ylim=(0, 3000))


def split(
    model: Model,
    X: Array,
    y: Array,
    lams: Array,
    lam: float,
    train: Array,
    valid: Array,
    errors: Mapping[str, Sequence[float]],
) -> Figure:
    figure, (left, right) = panels(2)
    line = np.linspace(X.min(), X.max(), 120)[:, None]
    left.plot(X[train], y[train], "o", color=BLUE, markersize=4, label="training")
    left.plot(X[valid], y[valid], "^", color=ORANGE, markersize=6, label="validation")
    left.plot(line, model(X[train], y[train], line), color=INK)
    left.set(xlabel="temperature (rescaled)", ylabel="rentals in the day", ylim=(0, 7000))
    left.set_title(f"degree 7, λ = {lam:.2g}")
    left.legend(loc="upper left")
    curves(right, errors, lams)
    right.axvline(lam, color=GREY, linewidth=1)
    _against_lambda(right)
    right.set_title(f"this deal prefers λ = {lams[np.argmin(errors['validation'])]:.2g}")
    return figure


def band(lams: Array, mean: Array, spread: Array) -> None:
    figure, axes = panels()
    axes.plot(lams, mean, "o-", color=ORANGE, markersize=4, label="mean of the folds")
    label = "± one standard deviation"
    axes.fill_between(lams, mean - spread, mean + spread, fc=ORANGE, alpha=0.2, label=label)
    _against_lambda(axes)
    axes.set_title(f"lowest at λ = {lams[mean.argmin()]:.2g}")
    axes.legend(loc="lower right")
    show(figure)


def repeats(lams: Array, methods: Mapping[str, Array]) -> None:
    """A curve for each deal, and under them the λ that the deals choose."""
    figure, columns = panels(2, 2, size=(9, 5), sharex=True, sharey="row", height_ratios=(5, 2))
    for (name, errors), (top, bottom) in zip(methods.items(), columns.T):
        top.plot(lams, errors.T, color=ORANGE, alpha=0.25, linewidth=0.8)
        top.plot(lams, np.median(errors, axis=0), color=INK, label="median")
        _against_lambda(top)
        top.set(title=name, xlabel="")
        top.legend(loc="lower right")
        votes = np.bincount(errors.argmin(axis=1), minlength=len(lams))
        bottom.vlines(lams, 0, votes, color=BLUE, linewidth=12)
        bottom.set(xlabel="penalty λ", ylabel="times chosen")
    show(figure)


def search(lams: Array, landscape: Array, trials: Sequence[Trial]) -> Figure:
    """Trials over the error at each degree, from 1, and each λ."""
    figure, axes = panels(size=(6.8, 4))
    degrees, lowest = np.arange(1, len(landscape) + 1), landscape.min()
    shades = {"cmap": "Blues_r", "vmin": lowest, "vmax": 1.6 * lowest}
    mesh = axes.pcolormesh(np.log10(lams), degrees, landscape, **shades)
    figure.colorbar(mesh, label="cross-validated RMSE (bikes)", extend="max")
    best = min(trials, key=lambda trial: trial.error)
    tried = [(np.log10(trial.lam), trial.degree) for trial in trials]
    axes.plot(*np.transpose(tried), "o", color=ORANGE, markeredgecolor=INK)
    axes.plot(np.log10(best.lam), best.degree, "*", color="white", mec=INK, markersize=16)
    axes.set(xlabel="log₁₀ λ", ylabel="degree", yticks=degrees)
    axes.set_title(f"best (star): degree {best.degree}, λ = {best.lam:.2g}, RMSE {best.error:.0f}")
    return figure


def funnel(sizes: Array, rates: Array, truth: float, margins: Array) -> None:
    figure, axes = panels()
    axes.plot(sizes, rates, ".", color=BLUE, alpha=0.4, markeredgewidth=0, markersize=5)
    axes.axhline(truth, color=INK, linewidth=1, label="true rate")
    axes.plot(sizes, truth + margins, "--", color=RED, label="your margin, δ = 0.05")
    axes.plot(sizes, truth - margins, "--", color=RED)
    axes.set(xlabel="test days N", ylabel="measured failure rate", xscale="log", ylim=(-0.02, 0.8))
    axes.set_title(f"{np.mean(np.abs(rates - truth) > margins):.1%} of the test sets fall outside")
    axes.legend()
    show(figure)


def contest(entrants: Array, best: Array, alone: float, together: Sequence[float]) -> Figure:
    """`best` has a row for each number of entrants and a column for each contest."""
    figure, axes = panels(size=(8.4, 3.6))
    low, middle, high = np.quantile(best, [0.05, 0.5, 0.95], axis=1)
    axes.axhline(0.5, color=INK, linewidth=1, label="everyone's true rate")
    axes.plot(entrants, middle, color=BLUE, label="the winner's score, median")
    axes.fill_between(entrants, low, high, fc=BLUE, alpha=0.2, label="nine contests in ten")
    axes.axhline(0.5 - alone, color=ORANGE, linestyle=":", label="margin for one model")
    axes.plot(entrants, 0.5 - np.array(together), "--", color=RED, label="margin for K models")
    axes.set(xlabel="forecasters K", ylabel="failure rate", xscale="log", ylim=(0, 0.7))
    figure.legend(loc="outside right center")
    return figure


def leakage(
    counts: Sequence[int], leaky: Sequence[float], honest: Sequence[float], no_skill: float
) -> None:
    figure, axes = panels()
    axes.axhline(no_skill, color=INK, linewidth=1, label="always the mean")
    curves(axes, {"chosen inside each fold": honest, "chosen on all 64 days": leaky}, counts)
    axes.set(xlabel="columns of noise kept", ylabel="cross-validated RMSE (bikes)", xticks=counts)
    axes.set_ylim(bottom=0)
    show(figure)
