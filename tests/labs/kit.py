"""What the tests of the labs share."""

import functools
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

from autograde.authoring.source import load_source
from autograde.cells import is_code, is_test, read_notebook

SOLUTIONS = Path(__file__).parents[2] / "solutions"


@functools.cache
def reference(lab):
    """The lab's solutions, as attributes."""
    return SimpleNamespace(**load_source(SOLUTIONS, lab).reference)


@functools.cache
def solved(lab):
    """Every variable of the solution notebook after a full run, with no figure rendered."""
    scope = {"__name__": __name__}
    with (
        mock.patch("matplotlib.backends.backend_agg.FigureCanvasAgg.print_png"),
        mock.patch("labkit.style.Image"),
    ):
        for cell in read_notebook(SOLUTIONS / lab / f"{lab}.ipynb")["cells"]:
            if is_code(cell) and not is_test(cell):
                exec(cell["source"], scope)
                scope.update(ready=lambda *_: True, progress=lambda: None)
    return SimpleNamespace(**scope)


def slopes(function, point, h=1e-6):
    """Central differences. The axes of `point` come first."""
    nudges = h * np.eye(point.size).reshape(-1, *point.shape)
    rises = np.array([np.subtract(function(point + d), function(point - d)) for d in nudges])
    return rises.reshape(point.shape + rises.shape[1:]) / (2 * h)
