"""Sliders that redraw a figure, and a progress bar."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import ipywidgets
import numpy as np
from IPython.display import display
from matplotlib.figure import Figure

from labkit.style import png, show

Item = TypeVar("Item")


def slider(label: str, values: Sequence[Any] | np.ndarray, start: Any = None) -> Any:
    """A slider over the given values, set to the one nearest to `start`."""
    options = values.tolist() if isinstance(values, np.ndarray) else list(values)
    if start is None:
        index = 0
    elif start in options:
        index = options.index(start)
    else:
        index = int(np.argmin(np.abs(np.array(options) - start)))
    return ipywidgets.SelectionSlider(
        options=[(f"{v:.3g}" if isinstance(v, float) else str(v), v) for v in options],
        index=index,
        description=label,
        continuous_update=False,
        style={"description_width": "initial"},
        layout={"width": "420px"},
    )


def choice(label: str, options: Sequence[Any]) -> Any:
    """A row of buttons, the first one pressed."""
    style = {"description_width": "initial", "button_width": "auto"}
    return ipywidgets.ToggleButtons(options=list(options), description=label, style=style)


def explore(draw: Callable[..., Figure], **controls: Any) -> None:
    """Show `draw(**values)` under the controls, and redraw it when one of them moves."""

    def figure() -> Figure:
        with np.errstate(all="ignore"):
            return draw(**{name: control.value for name, control in controls.items()})

    if os.environ.get("NBGRADER_EXECUTION"):  # a marker's page has no kernel behind it
        return show(figure())
    picture = ipywidgets.Image(value=png(figure()), layout={"max_width": "100%"})
    trouble = ipywidgets.Label()

    def redraw(_: object) -> None:
        try:
            picture.value, trouble.value = png(figure()), ""
        except Exception as error:  # JupyterLab would hide it in the log console
            trouble.value = f"This setting raised {type(error).__name__}: {error}"

    for control in controls.values():
        control.observe(redraw, names="value")
    layout = {"align_items": "flex-start"}
    return display(ipywidgets.VBox([*controls.values(), picture, trouble], layout=layout))


def progress_bar(items: Sequence[Item], label: str = "Training") -> Iterator[Item]:
    """Yield the items while a bar fills."""
    bar = ipywidgets.IntProgress(
        max=len(items), description=label, style={"description_width": "initial"}
    )
    display(bar)
    for done, item in enumerate(items, 1):
        yield item
        if done % max(1, len(items) // 100) == 0:
            bar.value = done
    bar.value, bar.bar_style = len(items), "success"
