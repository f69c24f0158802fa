"""Figures for rules and concepts."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from labkit import Array
from labkit.plots import curves
from labkit.style import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY, YELLOW, panels, show

Rule = tuple[Sequence[str], str]
Names = Sequence[Sequence[str]]  # names[d][code] is the fact "feature=value"
PALE = "#DDDDDD"


def in_words(H: Array, names: Names) -> list[str]:
    facts = ([names[d][int(code)] for d, code in enumerate(h) if code >= 0] for h in H)
    return [" and ".join(conditions) or "anything" for conditions in facts]


def _box(axes: Axes, at: Sequence[float], text: str, fill: str, ink: str = INK) -> None:
    box = {"boxstyle": "round,pad=0.35", "facecolor": fill, "edgecolor": GREY}
    axes.text(at[0], at[1], text, ha="center", va="center", fontsize=9, color=ink, bbox=box)


def _key(figure: Figure, fills: Mapping[str, str]) -> None:
    patches = [Patch(facecolor=fill, edgecolor=GREY, label=name) for name, fill in fills.items()]
    figure.legend(handles=patches, loc="outside lower center", ncols=len(fills))


def _places(rules: Sequence[Rule]) -> dict[str, Array]:
    """Lay out a forest of rules, each fact one column left of what it supports."""
    places: dict[str, Array] = {}
    leaves: list[str] = []

    def place(fact: str, column: int) -> float:
        below = [c for conditions, then in rules if then == fact for c in conditions]
        if below:
            row = float(np.mean([place(condition, column - 1) for condition in below]))
        else:
            leaves.append(fact)
            row = -len(leaves)
        places[fact] = np.array([column, row])
        return row

    for _, then in rules:
        if not any(then in conditions for conditions, _ in rules):
            place(then, 0)
    return places


def inference(
    rules: Sequence[Rule], facts: set[str], known: set[str], goal: str, proof: Sequence[Rule] | None
) -> Figure:
    figure, axes = panels(size=(8.8, 4))
    places, used = _places(rules), [(set(conditions), then) for conditions, then in proof or []]
    for conditions, then in rules:
        colour, width = (BLUE, 3.5) if (set(conditions), then) in used else (GREY, 1)
        joint = places[then] - [0.5 * (len(conditions) > 1), 0]
        for condition in conditions:
            line = np.transpose([places[condition], joint, places[then]])
            axes.plot(*line, color=colour, linewidth=width)
        if len(conditions) > 1:
            _box(axes, joint.tolist(), "and", "white", GREY)
    for fact, at in places.items():
        fill = SKY if fact in facts else YELLOW if fact in known else "white"
        _box(axes, at.tolist(), fact, fill)
    outcome = "no proof" if proof is None else f"proved, by {len(proof)} of the rules"
    axes.set(title=f"{goal}: {outcome}", xlim=(-3.35, 0.4))
    axes.set_axis_off()
    _key(figure, {"observed": SKY, "derived": YELLOW, "not known": "white"})
    return figure


def conflicts(opinions: Mapping[str, Sequence[set[str]]], truth: Array) -> None:
    figure, axes = panels(size=(7.2, 2.6))
    right = np.array([sum(o == {t} for o, t in zip(row, truth)) for row in opinions.values()])
    both = np.array([sum(len(o) > 1 for o in row) for row in opinions.values()])
    parts = [("right", right, 0, SKY), ("both verdicts", both, right, ORANGE)]
    if (wrong := len(truth) - right - both).any():
        parts.append(("wrong", wrong, right + both, RED))
    for name, counts, left, colour in parts:
        bars = axes.barh(list(opinions), counts, left=left, color=colour, label=name)
        axes.bar_label(bars, [str(count or "") for count in counts], label_type="center")
    axes.invert_yaxis()
    axes.set_xlabel("mushrooms")
    figure.legend(loc="outside upper right", ncols=3)
    show(figure)


def conditions(stages: Sequence[Array], y: Array, names: Names) -> None:
    """How long each condition of the first hypothesis lasts."""
    figure, axes = panels(size=(7.6, 5))
    lives = np.sum(np.array(stages) >= 0, axis=0)
    order = np.argsort(lives, kind="stable")
    facts = [names[d][int(stages[0][d])] for d in order]
    axes.barh(facts, lives[order], left=1, color=np.where(lives[order] < len(y), ORANGE, SKY))
    steps = np.flatnonzero(y) + 1
    axes.vlines(steps, -1, len(facts), color=INK, linewidth=0.8, label="an edible example")
    axes.set(xlabel="examples seen", xlim=(0.5, len(y)), ylim=(-0.7, len(facts) - 0.3))
    axes.tick_params(axis="y", labelsize=8.5)
    axes.set_title("how long each condition lasts")
    figure.legend(loc="outside lower right")
    show(figure)


def lattice(s: Array, G: Array, X: Array, y: Array, names: Names) -> Figure:
    """Every conjunction that covers X[0], the most general on top."""
    figure, axes = panels(size=(8.8, 4.4))
    D = X.shape[1]
    first, last = ([names[d][code] for d, code in enumerate(x)] for x in (X[0], X[-1]))
    words = [fact.split("=")[1].replace("none", "odourless") for fact in first]
    bottom, *tops = (frozenset(np.flatnonzero(np.asarray(h) >= 0).tolist()) for h in (s, *G))
    places: dict[frozenset[int], tuple[float, int]] = {}
    for size in range(D + 1):
        row = list(combinations(range(D), size))
        places |= {frozenset(node): ((i + 0.5) / len(row), -size) for i, node in enumerate(row)}
    alive = {node for node in places if node <= bottom and any(top <= node for top in tops)}
    for upper, lower in combinations(places, 2):
        if upper < lower and len(lower - upper) == 1:
            colour, layer = (INK, 2) if {upper, lower} <= alive else (PALE, 1)
            axes.plot(*zip(places[upper], places[lower]), color=colour, linewidth=1, zorder=layer)
    for node, at in places.items():
        text = ", ".join(words[d] for d in sorted(node)) or "anything"
        if node in alive:
            _box(axes, at, text, ORANGE if node in tops else GREEN if node == bottom else SKY)
        else:
            _box(axes, at, text, "white", GREY)
    label = "edible" if y[-1] else "poisonous"
    axes.set(
        title=f"example {len(y)} is {label}\n{', '.join(last)}", xlim=(0, 1), ylim=(-D - 0.3, 0.3)
    )
    axes.set_axis_off()
    _key(figure, {"G": ORANGE, "in between": SKY, "s": GREEN, "ruled out": "white"})
    return figure


def certainty(answers: Array, y: Array) -> None:
    """answers[n] holds the verdicts after n + 1 examples."""
    figure, axes = panels()
    kinds = {"right": answers == y, "undecided": answers == -1, "wrong": answers == 1 - y}
    shares = {name: kind.mean(axis=1) for name, kind in kinds.items()}
    curves(axes, shares, np.arange(1, len(answers) + 1), drawstyle="steps-post")
    axes.set(xlabel="examples seen", ylabel=f"share of the other {len(y)} town mushrooms")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    show(figure)


def biases(sizes: Sequence[int], predictions: Mapping[str, Sequence[Array]], y: Array) -> None:
    figure, both = panels(2, sharey=True)
    for label, title in enumerate(["poisonous, but called edible", "edible, but refused"]):
        axes = both[label]
        wrong = {name: np.array(p)[:, y == label] != label for name, p in predictions.items()}
        curves(axes, {name: rows.mean(axis=1) for name, rows in wrong.items()}, sizes, marker=".")
        axes.set(xscale="log", xlabel="training examples", title=title)
        axes.legend(loc="center right")
    both[0].set_ylabel("share of those test mushrooms")
    both[0].yaxis.set_major_formatter(PercentFormatter(1))
    show(figure)
