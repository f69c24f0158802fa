"""One look for every figure, and the way a figure reaches the notebook."""

import io
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from IPython.display import Image, display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

# The Okabe-Ito palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
GREY, INK = "#8A8A8A", "#222222"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK, YELLOW)
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")

mpl.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 11,
        "font.size": 10,
        "legend.frameon": False,
        "legend.fontsize": 9,
        "lines.linewidth": 2,
    }
)


def panels(
    columns: int = 1, rows: int = 1, *, size: Sequence[float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as from `plt.subplots`, on a white card that suits any theme."""
    width, height = size or (min(6.2 + 2.8 * (columns - 1), 9.6), 3.6 if rows == 1 else 3 * rows)
    figure = Figure((width, height), dpi=96, facecolor="white", layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def png(figure: Figure) -> bytes:
    """Draw once. `savefig` would lay out a constrained figure by drawing it twice."""
    buffer = io.BytesIO()
    # A diverging run is part of many lessons, and its overflow is not worth a warning.
    with np.errstate(all="ignore"):
        FigureCanvasAgg(figure).print_png(buffer, pil_kwargs={"compress_level": 2})
    return buffer.getvalue()


def show(figure: Figure) -> None:
    display(Image(png(figure), format="png"))
