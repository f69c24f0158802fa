"""Refuse a source notebook whose student copy would keep a solution or a model answer."""

import re
from collections.abc import Iterator, Sequence

from autograde.cells import RUBRIC, Cell, checked_name, is_answer, is_code, is_test
from autograde.errors import UserError
from autograde.grading.statements import parse_cell

_MARKER = re.compile(r"(?im)^[\W_]*?(?:begin|end)[ _-]*sol\w*[^\w\n]*$")
_REGION = re.compile(r"(?s)BEGIN SOLUTION.*?END SOLUTION")


def refuse_leaks(lab: str, cells: Sequence[Cell]) -> None:
    checked = {checked_name(cell) for cell in cells if is_test(cell)}
    for cell in cells:
        for cause in _leaks(cell, checked):
            first_line = cell["source"].strip().split("\n")[0][:60]
            raise UserError(f"In {lab}, the cell `{first_line}` {cause}.")


def _leaks(cell: Cell, checked: set[str]) -> Iterator[str]:
    source = cell["source"]
    exact = re.findall("(BEGIN|END) SOLUTION", source)
    mistyped = any(not re.search("(BEGIN|END) SOLUTION", line) for line in _MARKER.findall(source))
    if mistyped or exact != ["BEGIN", "END"] * (len(exact) // 2):
        yield "has a mistyped or unpaired marker; each solution goes between " + _markers(cell)
    # nbgrader clears the whole of an answer cell that has no markers.
    kept = "" if is_answer(cell) and not exact else _REGION.sub("", source)
    if RUBRIC in kept:
        yield f"would show students its rubric; put it between {_markers(cell)}"
    if is_code(cell) and not is_answer(cell) and (names := parse_cell(source).binds & checked):
        yield f"would show students {min(names)}; put its solution between {_markers(cell)}"


def _markers(cell: Cell) -> str:
    if is_code(cell):
        return "`### BEGIN SOLUTION` and `### END SOLUTION`"
    return "`=== BEGIN SOLUTION ===` and `=== END SOLUTION ===`"
