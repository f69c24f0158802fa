"""Locked cells that hold a copy of an earlier lab's answer, tagged `from:LAB:EXERCISE`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from autograde.cells import Cell, grade_id, read_notebook, without_solution_markers
from autograde.errors import UserError


def copied_answers(cells: Sequence[Cell]) -> Iterator[tuple[Cell, str, str]]:
    """Each such cell, with the lab and the exercise that it reveals."""
    for cell in cells:
        for tag in cell["metadata"].get("tags", ()):
            if tag.startswith("from:") and tag.count(":") == 2:
                _, lab, exercise = tag.split(":")
                yield cell, lab, exercise


def refresh_copies(solutions: Path, cells: Sequence[Cell]) -> None:
    for cell, lab, exercise in copied_answers(cells):
        path = solutions / lab / f"{lab}.ipynb"
        origin = read_notebook(path)["cells"] if path.exists() else []
        answers = [c["source"] for c in origin if grade_id(c) == exercise]
        if not answers:
            raise UserError(f"A cell copies {exercise} from {lab}, which has no such exercise.")
        cell["source"] = without_solution_markers(answers[0])
