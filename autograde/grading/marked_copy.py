"""The notebook in autograded/, which formgrader shows to the marker."""

import copy
import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from autograde.cells import (
    MARKER_ONLY_TAG,
    Notebook,
    grade_id,
    is_written,
    new_cell,
    new_notebook,
    without_solution_markers,
)
from autograde.checking.panel import Panel
from autograde.grading.intake.rebuild import Rebuilt

PANEL_KEY = "autograde_panel"
STAMP_KEY = "autograde_submission"
JOINER = "\u2060"
# What would begin a tag, or a link to anything but a web page or a pasted picture.
_ACTIVE = re.compile(
    r"<(?=[A-Za-z/!?])"
    r"|\](?:\(|:)\s*+(?!https?://|attachment:|data:image/(?:png|jpeg|gif);|[\w./-]+[\s)])"
    r"|\\href\s*\{"
)


def defused(markdown: str) -> str:
    """Formgrader renders Markdown as it is. An invisible character makes markup plain text."""
    return _ACTIVE.sub(lambda match: match[0] + JOINER, markdown)


def panel_output(panel: Panel) -> dict[str, Any]:
    return {
        "output_type": "display_data",
        "data": {"text/html": panel.html(), "text/plain": panel.text()},
        "metadata": {PANEL_KEY: asdict(panel)},
    }


def marked_copy(
    rebuilt: Rebuilt, outputs: Mapping[int, list[dict[str, Any]]], with_model_answers: bool
) -> Notebook:
    cells = []
    for index, placed in enumerate(rebuilt.cells):
        original = placed.original
        safe = placed.trusted or placed.kind == "code"
        cell = new_cell(placed.kind, placed.source if safe else defused(placed.source), f"c{index}")
        if original:
            cell["metadata"] = copy.copy(original["metadata"])
        attachments = (original or {}).get("attachments", {}) | placed.attachments
        if placed.kind == "code":
            cell["outputs"] = outputs.get(index, [])
        elif attachments:
            cell["attachments"] = attachments
        cells.append(cell)
        if with_model_answers and original and is_written(original) and placed.kind != "code":
            model = without_solution_markers(rebuilt.template.solved[grade_id(original)])
            text = f"**Model answer (not shown to the student).** {model}".replace("\n", "\n> ")
            cells.append(new_cell("markdown", f"> {text}", f"model{index}", MARKER_ONLY_TAG))
    return new_notebook(cells) | {"metadata": dict(rebuilt.template.metadata)}
