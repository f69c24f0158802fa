"""Figures for matrix factorisation."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit import Array
from labkit.plots import curves
from labkit.style import BLUE, GREY, INK, ORANGE, panels, show

Pair = tuple[float, float]


def _spoken(title: str) -> str:
    """The catalogue's "Matrix, The" as "The Matrix", without other titles in brackets."""
    plain = re.sub(r"^(.*), (The|An?)$", r"\2 \1", title.split(" (")[0])
    return plain if len(plain) <= 40 else plain[:39] + "…"


def _baseline(axes: Axes, error: float) -> None:
    axes.axhline(error, color=GREY, linewidth=1, label="best baseline")


def long_tail(per_user: Array, per_film: Array) -> None:
    figure, both = panels(2, size=(9, 3.2), sharey=True)
    for axes, counts, name in zip(both, (per_user, per_film), ("users", "films")):
        axes.plot(np.sort(counts)[::-1])
        axes.axhline(20, color=GREY, linewidth=1, label="20 ratings")
        axes.set(xlabel=f"{name}, from most ratings to fewest", yscale="log")
    both[0].set_ylabel("number of ratings")
    both[1].legend()
    show(figure)


def scores(errors: Mapping[str, float], label: str) -> None:
    figure, axes = panels(size=(6.6, 0.9 + 0.38 * len(errors)))
    colours = [BLUE if error == min(errors.values()) else GREY for error in errors.values()]
    axes.bar_label(axes.barh(list(errors), list(errors.values()), color=colours), fmt=" %.3f")
    axes.set(xlabel=f"{label} (stars²)", xmargin=0.12)
    axes.invert_yaxis()
    show(figure)


def training(runs: Mapping[str, Sequence[Pair]], baseline: float) -> None:
    figure, both = panels(2, size=(9, 3.2))
    _baseline(both[1], baseline)
    for part, (axes, label) in enumerate(zip(both, ("training loss L", "validation MSE"))):
        curves(axes, {name: np.array(run)[:, part] for name, run in runs.items()}, marker="o")
        axes.set(xlabel="passes over the ratings", ylabel=label)
    show(figure)


def search(errors: Mapping[tuple[int, float], Pair], baseline: float) -> None:
    figure, both = panels(2)
    ranks, penalties = sorted({K for K, _ in errors}), sorted({lam for _, lam in errors})
    _baseline(both[1], baseline)
    for part, (axes, title) in enumerate(zip(both, ("fitted ratings", "validation ratings"))):
        series = {f"K = {K}": [errors[K, lam][part] for lam in penalties] for K in ranks}
        curves(axes, series, penalties, marker="o")
        axes.set(xlabel="penalty λ", ylabel="MSE", xscale="log", title=title)
        axes.set_xticks(penalties, [f"{lam:g}" for lam in penalties])
        axes.minorticks_off()
    show(figure)


def film_map(
    places: Array, titles: Sequence[str], counts: Array, member: Array, genre: str
) -> Figure:
    figure, axes = panels(size=(9.4, 5.6))
    card = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}
    spots = (places - places.min(axis=0)) / np.ptp(places, axis=0)
    axes.plot(*places[~member].T, ".", color=GREY, alpha=0.3, markeredgewidth=0, label="other")
    axes.plot(*places[member].T, "^", color=ORANGE, markersize=5, markeredgewidth=0, label=genre)
    # Name the most rated films first, wherever there is still room.
    named: list[int] = []
    for film in np.argsort(-counts, kind="stable")[:500]:
        name = _spoken(titles[film])
        crowded = (np.abs(spots[named] - spots[film]) < (0.2, 0.09)).all(axis=1).any()
        if len(name) <= 22 and not crowded:
            named.append(film)
            label = axes.annotate(name, places[film], (0, 5), textcoords="offset points")
            label.set(ha="center", fontsize=9, bbox=card, in_layout=False)
    axes.plot(*places[named].T, ".", color=INK)
    axes.set(xlabel="second direction", ylabel="third direction", xmargin=0.08)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return figure


def shortlist(picks: Sequence[tuple[str, float]]) -> Figure:
    figure, axes = panels(size=(7.4, 3.2))
    bars = axes.barh(range(len(picks)), [stars for _, stars in picks], color=BLUE)
    axes.bar_label(bars, fmt=" %.1f")
    axes.set_yticks(range(len(picks)), [_spoken(title) for title, _ in picks])
    axes.set(xlabel="predicted stars", xlim=(0, 1.1 * max(5, picks[0][1])))
    axes.invert_yaxis()
    return figure
