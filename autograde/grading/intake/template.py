"""The instructor's copy of a notebook, into which answers are put."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograde.cells import Cell, checked_name, grade_id, is_answer, is_code, is_test, released_text
from autograde.grading.statements import Statement, parse_cell


@dataclass(frozen=True)
class Template:
    """`cells` have stubs for answers, and hidden tests in place. `solved` maps ids to solutions.

    `wordings` maps each text that was ever handed out, by `wording`, to the id of its cell.
    """

    name: str
    cells: tuple[Cell, ...]
    metadata: Mapping[str, Any] = field(default_factory=dict)
    solved: Mapping[str, str] = field(default_factory=dict)
    wordings: Mapping[str, str] = field(default_factory=dict)

    def as_now(self, source: str) -> str:
        """Today's text for a cell that is untouched since an earlier edition."""
        if self.wordings and squeezed(source) not in self.by_text:
            index = self.by_cell_id.get(self.wordings.get(wording(source), ""))
            return source if index is None else released_text(self.cells[index])
        return source

    @cached_property
    def slots(self) -> dict[int, frozenset[str]]:
        """The position of each answer cell, with the names that its answer defines."""
        checked = {checked_name(cell) for cell in self.cells if is_test(cell)}
        slots = {}
        for index, cell in enumerate(self.cells):
            if not is_answer(cell):
                continue
            names: frozenset[str] = frozenset()
            if is_code(cell):
                solution = self.solved.get(grade_id(cell), "")
                stub = parse_cell(cell["source"]).statements
                names = frozenset().union(*(s.binds for s in stub if s.kind == "definition"))
                names = (names & checked) or names or parse_cell(solution).binds
            slots[index] = names
        # A name that several answers bind does not say which of them a cell is.
        counts = Counter(name for names in slots.values() for name in names)
        return {i: frozenset(n for n in names if counts[n] == 1) for i, names in slots.items()}

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset[str]().union(*self.slots.values())

    def is_stub(self, statement: Statement) -> bool:
        """Whether it binds an answer's name without being the student's work."""
        unwritten = statement.is_stub or statement.source in self.given
        return unwritten and not statement.binds.isdisjoint(self.names)

    @cached_property
    def imports(self) -> frozenset[str]:
        sources = [cell["source"] for cell in self.cells if is_code(cell)]
        sources += [self.solved.get(grade_id(c), "") for c in self.cells if is_code(c)]
        parsed = (parse_cell(source, trusted=True) for source in sources)
        return frozenset().union(*(s.imports for cell in parsed for s in cell.statements))

    @cached_property
    def given(self) -> frozenset[str]:
        """The text of each statement that students were given, stubs included."""
        cells = filter(is_code, self.cells)
        return frozenset(s.source for c in cells for s in parse_cell(c["source"]).statements)

    @cached_property
    def by_grade_id(self) -> dict[str, int]:
        return {grade_id(cell): i for i, cell in enumerate(self.cells) if grade_id(cell)}

    @cached_property
    def by_cell_id(self) -> dict[str, int]:
        return {cell["id"]: i for i, cell in enumerate(self.cells) if "id" in cell}

    @cached_property
    def by_text(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for index, cell in enumerate(self.cells):
            found.setdefault(squeezed(released_text(cell)), []).append(index)
        return found


def squeezed(text: str) -> str:
    """The text without its spacing, which editors change."""
    return "".join(text.split())


def wording(text: str) -> str:
    return hashlib.sha256(squeezed(text).encode(errors="replace")).hexdigest()[:24]
