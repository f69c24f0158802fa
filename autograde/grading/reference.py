"""The statements of a source notebook that define its reference solutions."""

from collections.abc import Iterable, Sequence

from autograde.cells import Cell, is_code
from autograde.grading.slicing import Step, needed
from autograde.grading.statements import parse_cell


def reference_program(cells: Sequence[Cell], names: Iterable[str]) -> list[str]:
    steps = [
        Step(statement, index, trusted=True)
        for index, cell in enumerate(cells)
        if is_code(cell)
        for statement in parse_cell(cell["source"], trusted=True).statements
    ]
    return [step.statement.source for step in needed(steps, names)]
