"""Notebook cells as plain dictionaries. Importing nbformat alone would cost `grade` a second."""

import json
import re
from pathlib import Path
from typing import Any

Cell = dict[str, Any]
Notebook = dict[str, Any]

DEMO_TAG = "demo"
MARKER_ONLY_TAG = "marker-only"
RELEASED_TEXT = "released_text"
RUBRIC = "**Rubric.**"
_CHECK_CALL = re.compile(r"check\((\w+)\)")


def read_notebook(path: Path) -> Notebook:
    """Read one of the instructor's notebooks, each cell's source as one string."""
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def new_notebook(cells: list[Cell]) -> Notebook:
    kernel = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def new_cell(kind: str, source: str, cell_id: str, *tags: str) -> Cell:
    cell = {"cell_type": kind, "id": cell_id, "metadata": {"tags": [*tags]} if tags else {}}
    code: Cell = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {**cell, "source": source, **code}


def marks(cell: Cell) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader", {})


def grade_id(cell: Cell) -> str:
    return marks(cell).get("grade_id", "")


def has_tag(cell: Cell, tag: str) -> bool:
    return tag in cell["metadata"].get("tags", ())


def is_code(cell: Cell) -> bool:
    return cell["cell_type"] == "code"


def is_answer(cell: Cell) -> bool:
    return bool(marks(cell).get("solution"))


def is_written(cell: Cell) -> bool:
    """An answer, in words or in code, that a person marks."""
    return is_answer(cell) and bool(marks(cell).get("grade"))


def is_test(cell: Cell) -> bool:
    return is_code(cell) and bool(marks(cell).get("grade")) and not is_answer(cell)


def is_locked(cell: Cell) -> bool:
    found = marks(cell)
    return not is_answer(cell) and any(found.get(key) for key in ("grade", "locked", "task"))


def checked_name(cell: Cell) -> str:
    """The exercise's name, where the cell is just `check(name)`."""
    match = _CHECK_CALL.fullmatch(cell["source"].strip())
    return match[1] if match else ""


def released_text(cell: Cell) -> str:
    """The instructor's cell as students got it, without hidden tests or a mark scheme."""
    return cell["metadata"].get(RELEASED_TEXT, cell["source"])


def without_solution_markers(source: str) -> str:
    return re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", source).strip()
