"""An IPython shell without a kernel, which keeps what a cell prints and draws."""

import base64
import contextlib
import numbers
from collections.abc import Callable
from types import ModuleType
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.pylabtools import select_figure_formats
from IPython.display import display
from matplotlib_inline.backend_inline import flush_figures
from traitlets.config import Config

from autograde.checking.calling import ClippedText, describe

MAX_TEXT = 20_000
MAX_DISPLAYS = 40
MAX_IMAGE_BYTES = 8 * 2**20


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *arguments: Any, **options: Any) -> None:
        assert isinstance(self.shell, Shell)
        self.shell.keep(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class Shell(InteractiveShell):
    displays: list[dict[str, str]]

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def keep(self, data: dict[str, Any]) -> None:
        image = data.get("image/png")
        if isinstance(image, bytes):
            image = base64.b64encode(image).decode()
        used = sum(len(shown.get("png", "")) for shown in self.displays)
        if len(self.displays) >= MAX_DISPLAYS or "application/vnd.jupyter.widget-view+json" in data:
            return
        if image and used + len(image) < MAX_IMAGE_BYTES:
            self.displays.append({"png": image})
        else:
            self.displays.append({"text": str(data.get("text/plain", ""))[:MAX_TEXT]})

    def capture(self, run: Callable[[], Any], ends_cell: bool) -> dict[str, Any]:
        self.displays = []
        printed = ClippedText(MAX_TEXT)
        reply: dict[str, Any] = {}
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            try:
                value = run()
                if isinstance(value, bool | np.bool_):
                    reply["verdict"] = bool(value)
                elif isinstance(value, numbers.Real):
                    reply["number"] = float(value)
                if value is not None:
                    display(value)
            except BaseException as error:
                reply = describe(error)
            if ends_cell:
                with contextlib.suppress(Exception):  # a figure that cannot be drawn costs nothing
                    flush_figures()
        return reply | {"printed": printed.getvalue(), "displays": self.displays}

    def rehearse(self) -> None:
        """Draw once, so that fonts and the PNG writer are loaded before the sandbox closes."""

        def draw() -> None:
            plt.plot([0, 1], label="$w_0$")
            plt.legend()

        self.capture(draw, ends_cell=True)


def start_shell(module: ModuleType) -> Shell:
    config = Config({"HistoryManager": {"enabled": False}})
    shell = Shell.instance(config=config, user_module=module, display_pub_class=Publisher)
    plt.switch_backend("module://matplotlib_inline.backend_inline")
    select_figure_formats(shell, {"png"})
    return shell
