"""Figures for naive Bayes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import curves
from labkit.style import BLUE, GREEN, GREY, INK, ORANGE, RED, panels, show

_CHARACTERS = {
    "charSemicolon": ";",
    "charRoundbracket": "(",
    "charSquarebracket": "[",
    "charExclamation": "!",
    "charDollar": r"\$",
    "charHash": "#",
}


def _written(columns: Sequence[str]) -> Array:
    """Spambase's column names as they would stand in an email."""
    return np.array([_CHARACTERS.get(name, name.removeprefix("num")) for name in columns])


def belief(
    thetas: Array,
    prior: Array,
    posterior: Array,
    estimates: Sequence[float],
    seen: str,
    rate: float,
) -> Figure:
    figure, axes = panels(size=(7.6, 3.4))
    spacing = thetas[1] - thetas[0]
    axes.fill_between(
        thetas, np.divide(posterior, spacing), color=BLUE, alpha=0.3, label="posterior"
    )
    axes.plot(thetas, np.divide(prior, spacing), color=GREY, linewidth=1.2, label="prior")
    looks = zip(["MLE", "MAP", "posterior mean"], [RED, ORANGE, BLUE], ["-", "--", "-."])
    for value, (name, colour, dashes) in zip(estimates, looks):
        axes.axvline(value, color=colour, linestyle=dashes, label=f"{name} {value:.3f}")
    axes.axvline(rate, color=INK, linestyle=":", label=f"all training spam {rate:.3f}")
    axes.set(xlabel="θ, the chance that a spam has the word", ylabel="density", title=seen)
    axes.set(xlim=(-0.02, 1), ylim=(0, None))
    figure.legend(loc="outside right center")
    return figure


def bias(sizes: Array, means: Array, truth: float) -> None:
    figure, axes = panels()
    axes.axhline(truth, color=GREY, linewidth=1, label="true variance")
    axes.plot(
        sizes, truth * (sizes - 1) / sizes, color=BLUE, linewidth=1, label="(N − 1) / N of it"
    )
    axes.plot(sizes, means[:, 0], "o", color=BLUE, label="maximum likelihood")
    axes.plot(sizes, means[:, 1], "^", color=ORANGE, label="unbiased")
    axes.set(xlabel="sample size N", ylabel="mean estimate (cm²)", ylim=(0, 1.15 * truth))
    axes.set_xticks(sizes)
    axes.legend(loc="lower right")
    show(figure)


def coins(theta: Array, columns: Sequence[str]) -> None:
    figure, axes = panels(size=(9.6, 3.6))
    order = np.argsort(theta[1] - theta[0])
    places = np.arange(len(order))
    axes.vlines(places, *theta[:, order], color=GREY, linewidth=1)
    axes.plot(places, theta[0, order], "o", color=BLUE, markersize=5, label="wanted mail")
    axes.plot(places, theta[1, order], "^", color=ORANGE, markersize=5, label="spam")
    axes.set_xticks(places, _written(columns)[order], rotation=90, fontsize=9)
    axes.set(xlabel="word or character", ylabel="chance of appearing, θ", xlim=(-1, len(order)))
    axes.legend(loc="upper left")
    show(figure)


def log_odds(scores: Array, y: Array) -> None:
    figure, axes = panels(size=(7, 3.2))
    bins = np.linspace(-45, 45, 61)
    for label, (name, colour) in enumerate([("wanted mail", BLUE), ("spam", ORANGE)]):
        axes.hist(scores[y == label].clip(-45, 45), bins, color=colour, alpha=0.65, label=name)
    axes.axvline(0, color=INK, linewidth=1)
    axes.set(xlabel="log p(x, spam) − log p(x, wanted)", ylabel="test emails")
    axes.legend()
    show(figure)


def weights(naive: Array, logistic: Array, columns: Sequence[str], named: Sequence[str]) -> None:
    figure, axes = panels(size=(6.2, 4.2))
    axes.axline((0, 0), slope=1, color=GREY, linewidth=1, label="equal weights")
    axes.axhline(0, color=GREY, linewidth=0.5)
    axes.plot(naive, logistic, "o", color=BLUE, markersize=4, alpha=0.5)
    for d in map(list(columns).index, named):
        point = naive[d], logistic[d]
        axes.plot(*point, "D", color=RED, markersize=5)
        axes.annotate(
            _written(columns)[d],
            point,
            xytext=(-6, 0),
            textcoords="offset points",
            ha="right",
            va="center",
        )
    axes.set(xlabel="weight in naive Bayes", ylabel="weight in logistic regression")
    axes.margins(0.14)
    axes.legend()
    show(figure)


def race(sizes: Sequence[int], errors: Mapping[str, Sequence[float]]) -> None:
    figure, axes = panels()
    curves(axes, {name: 100 * np.array(e) for name, e in errors.items()}, sizes, marker=".")
    axes.set(xscale="log", xlabel="training emails", ylabel="test error (%)", ylim=(0, None))
    axes.set_xticks(sizes, [str(size) for size in sizes])
    axes.minorticks_off()
    show(figure)


def surprise(starts: Array, bits: Array, year: int) -> None:
    figure, axes = panels(size=(7.6, 3.6))
    entropy, cross_entropy, divergence = bits.T
    look = {"width": 18, "align": "edge"}
    axes.bar(starts + 1, entropy, color=GREY, alpha=0.5, label="entropy of the speech", **look)
    axes.bar(starts + 1, divergence, bottom=entropy, color=ORANGE, label="KL divergence", **look)
    axes.plot(starts + 10, cross_entropy, "o", color=INK, markersize=4, label="cross-entropy")
    for start, height in zip(starts, cross_entropy):
        axes.text(start + 10, height + 0.3, f"{height:.2f}", ha="center", fontsize=9)
    axes.plot(year, 0.4, "v", color=GREEN, markersize=9, label=f"given in {year}")
    axes.margins(y=0.12)
    axes.set(xlabel="era whose model reads the speech", ylabel="bits a word", xticks=starts)
    figure.legend(loc="outside upper center", ncols=4)
    show(figure)


def reading(starts: Array, posterior: Array, year: int, latest: str, length: int) -> Figure:
    figure, axes = panels(size=(7.6, 3.2))
    axes.bar(starts + 1, posterior, 18, align="edge", color=BLUE)
    axes.axvline(year, color=GREEN, linestyle="--", linewidth=1.2, label=f"given in {year}")
    axes.set(xlabel="era", ylabel="posterior probability", xticks=starts, ylim=(0, 1.05))
    axes.set_title(f"after {length} words: … {latest}" if length else "the prior")
    axes.legend(loc="upper left")
    return figure


def dating(starts: Array, years: Array, right: Array, chosen: Array) -> Figure:
    figure, axes = panels(size=(6.2, 4))
    axes.bar(starts, 20, 20, bottom=starts, align="edge", color=GREY, alpha=0.2)
    for rows, marker, colour, name in [(right, "o", BLUE, "right"), (~right, "X", RED, "wrong")]:
        label = f"{name} era: {rows.sum()}"
        axes.plot(years[rows], starts[chosen[rows]] + 10, marker, color=colour, ms=5, label=label)
    axes.set(xlabel="year of the speech", ylabel="era chosen", ylim=(starts[0], starts[-1] + 20))
    axes.legend(loc="upper left")
    return figure
