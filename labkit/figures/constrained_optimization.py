"""Figures for constrained optimisation."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from labkit import Array
from labkit.plots import Span, grid
from labkit.style import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY, panels, show

CONDITIONS = ("stationarity", "feasibility", "sign", "complementarity")
ROUNDING = 1e-7


def _ellipses(
    axes: Axes, Q: Array, centre: Array, touching: Array, x_span: Span, y_span: Span
) -> None:
    """Contours of a quadratic, with a darker one through the given point."""
    xs, ys, points = grid(x_span, y_span, 70)
    offsets = np.vstack([points, touching]) - centre
    heights = np.sqrt(np.sum(offsets @ Q * offsets, axis=1))
    mesh = heights[:-1].reshape(xs.shape)
    axes.contour(xs, ys, mesh, 8, colors=GREY, linewidths=0.5)
    if heights[-1] > mesh.min():
        axes.contour(xs, ys, mesh, [heights[-1]], colors=INK, linewidths=1)
    axes.set(xlim=x_span, ylim=y_span, aspect="equal")


def _funds(axes: Axes, names: Sequence[str], returns: Array, covariance: Array) -> None:
    risks = np.sqrt(np.diag(covariance))
    axes.plot(risks, returns, "o", color=GREY, markersize=5)
    for name, risk, mean in zip(names, risks, returns):
        axes.annotate(name, (risk, mean), (9, -4), textcoords="offset points", fontsize=9)
    axes.set(xlabel="risk: standard deviation (%)", ylabel="expected return (%)")
    axes.set(xlim=(0, 32), ylim=(1, 10))


def _shares(axes: Axes, names: Sequence[str], w: Array) -> None:
    bars = axes.barh(names, 100 * w, color=[RED if share < 0 else BLUE for share in w])
    axes.bar_label(bars, [f"{100 * share:.1f}" if share else "0" for share in w], padding=3)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.invert_yaxis()
    axes.set_xlabel("share of our money (%)")


def market(names: Sequence[str], returns: Array, covariance: Array) -> None:
    figure, axes = panels()
    _funds(axes, names, returns, covariance)
    show(figure)


def budget_line(Q: Array, w: Array, best: Array) -> Figure:
    figure, axes = panels(size=(6.8, 4.2))
    _ellipses(axes, Q, np.zeros(2), w, (-0.25, 1.25), (-0.25, 1.25))
    axes.plot([-0.25, 1.25], [1.25, -0.25], color=SKY, label="shares add up to 1")
    downhill = -0.4 * Q @ w / np.linalg.norm(Q @ w)
    arrows = {"downhill": downhill, "its part along the line": downhill - downhill.mean()}
    for (name, arrow), colour in zip(arrows.items(), (INK, RED)):
        axes.arrow(*w, *arrow, width=0.008, length_includes_head=True, color=colour, zorder=3)
        axes.plot([], [], color=colour, label=name)
    axes.plot(*best, "*", color=ORANGE, markersize=14, label="your solution")
    axes.plot(*w, "o", color=INK, markersize=5, zorder=4)
    axes.set(xlabel="share in company bonds", ylabel="share in gold")
    axes.set_title(f"variance {w @ Q @ w:.1f}")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def holdings(names: Sequence[str], w: Array) -> None:
    figure, axes = panels(size=(6.2, 3))
    _shares(axes, names, w)
    axes.margins(x=0.13)
    show(figure)


def verdicts(violations: Mapping[str, Sequence[float]]) -> None:
    figure, axes = panels(size=(7, 2.4))
    table = np.array(list(violations.values()))
    colours = ListedColormap(["#EEEEEE", ORANGE])
    axes.pcolormesh(table > ROUNDING, cmap=colours, vmin=0, vmax=1, edgecolors="white")
    for (row, column), value in np.ndenumerate(table):
        text = f"off by {value:.3g}" if value > ROUNDING else "holds"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center")
    axes.set_xticks(np.arange(len(CONDITIONS)) + 0.5, CONDITIONS)
    axes.set_yticks(np.arange(len(table)) + 0.5, list(violations))
    axes.set(xlabel="condition", ylabel="guess")
    axes.invert_yaxis()
    show(figure)


def frontier(
    names: Sequence[str],
    returns: Array,
    covariance: Array,
    portfolios: Mapping[float, Array],
    chosen: float,
) -> Figure:
    figure, (left, right) = panels(2, width_ratios=[3, 2])
    points = {key: (np.sqrt(w @ covariance @ w), returns @ w) for key, w in portfolios.items()}
    left.plot(*np.transpose(list(points.values())), color=BLUE, label="best portfolios")
    _funds(left, names, returns, covariance)
    left.plot(*points[chosen], "*", color=RED, markersize=14, label=f"τ = {chosen:g}")
    left.legend(loc="upper left")
    _shares(right, names, portfolios[chosen])
    right.set_xlim(0, 120)
    return figure


def balls(
    H: Array,
    pull: Array,
    fits: Mapping[int, Mapping[float, Array]],
    radius: float,
    names: Sequence[str],
) -> Figure:
    figure, row = panels(2, size=(9, 3.9))
    free, angles = np.linalg.solve(H, pull), np.linspace(0, 2 * np.pi, 121)
    circle = np.array([np.cos(angles), np.sin(angles)])
    for axes, (norm, by_radius) in zip(row, fits.items()):
        w = by_radius[radius]
        outline = radius * circle / np.linalg.norm(circle, norm, axis=0)
        axes.fill(*outline, facecolor=(SKY, 0.3), edgecolor=BLUE)
        _ellipses(axes, H, free, w, (-25, 65), (-30, 42))
        trail = [np.zeros(2), *(fit for smaller, fit in by_radius.items() if smaller <= radius)]
        axes.plot(*np.transpose(trail), "o-", color=RED, markevery=[-1])
        axes.plot(*free, "+", color=INK, markersize=9, label="least squares")
        axes.set(xlabel=f"weight of {names[0]}", ylabel=f"weight of {names[1]}")
        axes.set_title(f"L{norm} budget: w = ({w[0]:.1f}, {w[1]:.1f})")
    row[0].legend(loc="upper left", frameon=True, framealpha=1)
    return figure


def splitting(names: Sequence[str], path: Array, target: Array) -> Figure:
    figure, (left, right) = panels(2, size=(9.6, 3.8))
    left.plot(np.abs(path - target).max(axis=1), color=BLUE)
    left.set(xlabel="round", ylabel="largest error in a weight", yscale="log", ylim=(1e-6, 100))
    left.minorticks_off()
    left.set_yticks([1e-6, 1e-4, 1e-2, 1, 100], ["0.000001", "0.0001", "0.01", "1", "100"])
    right.barh(names, target, color=SKY, label="L1 budget")
    right.plot(path[-1], names, "o", color=INK, markersize=4, label=f"ADMM, round {len(path) - 1}")
    right.axvline(0, color=INK, linewidth=0.8)
    right.set(xlabel="weight", xlim=(-15, 32), ylim=(len(names) - 0.4, -0.6))
    right.legend(loc="upper right", borderaxespad=0)
    return figure


def network(places: Array, edges: Array, capacities: Array, flow: Array, gains: Array) -> None:
    """The first node is the source and the last is the sink."""
    figure, axes = panels(size=(7, 3.8))
    box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
    for (start, end), capacity, carried, gain in zip(places[edges], capacities, flow, gains):
        colour = RED if gain > ROUNDING else BLUE
        look = {"color": colour, "linewidth": 1 + carried / 3, "shrinkA": 20, "shrinkB": 20}
        axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", **look})
        text = f"{round(abs(carried), 2):g} / {capacity:g}"
        text += f"\nprice {gain:.2g}" if gain > ROUNDING else ""
        axes.text(*(start + end) / 2, text, ha="center", va="center", bbox=box)
    axes.plot(*places.T, "o", color="#EEEEEE", markeredgecolor=GREY, markersize=36)
    for place, name in zip(places, ["source", *range(1, len(places) - 1), "sink"]):
        axes.text(*place, str(name), ha="center", va="center", fontsize=9)
    total = flow[edges[:, 1] == len(places) - 1].sum()
    axes.set_title(f"flow / capacity of each pipe; {total:.3g} reaches the sink")
    axes.margins(0.08, 0.15)
    axes.set_axis_off()
    show(figure)


def masts(homes: Array, costs: Array, reach: float, plans: Mapping[str, Array]) -> Figure:
    """Maps of the first two plans, and the cost of all."""
    figure, (*maps, bill) = panels(3, size=(9.6, 3.7), width_ratios=[3, 3, 2])
    for axes, (name, plan) in zip(maps, plans.items()):
        axes.plot(*homes.T, ".", color=GREY, markersize=3)
        whole = plan > 1 - ROUNDING
        kinds = {"mast": whole, "part of a mast": (plan > ROUNDING) & ~whole}
        for (kind, bought), colour, marker in zip(kinds.items(), (BLUE, RED), "^x"):
            discs = [Circle(home, reach) for home in homes[bought]]
            axes.add_collection(PatchCollection(discs, facecolor=colour, alpha=0.12))
            axes.plot(*homes[bought].T, marker, color=colour, markersize=4, label=kind)
        axes.set(title=name, xlabel="east (km)", aspect="equal")
        axes.set(xlim=(-1, homes[:, 0].max() + 1), ylim=(-1, homes[:, 1].max() + 1))
    maps[0].set_ylabel("north (km)")
    figure.legend(*maps[1].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    bars = bill.barh(list(plans), [costs @ plan for plan in plans.values()], color=GREEN)
    bill.bar_label(bars, fmt="%.2f", padding=3)
    bill.set(xlabel="cost ($ million)", xmargin=0.3)
    bill.invert_yaxis()
    return figure
