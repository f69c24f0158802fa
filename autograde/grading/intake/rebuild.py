"""Put a student's answers and own cells into the instructor's notebook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from autograde.cells import (
    Cell,
    checked_name,
    grade_id,
    is_code,
    is_locked,
    is_test,
    is_written,
)
from autograde.grading.intake.matching import Matching, is_blank, is_unchanged
from autograde.grading.intake.reading import Handed
from autograde.grading.intake.template import Template
from autograde.grading.statements import parse_cell


@dataclass(frozen=True)
class Placed:
    """A cell of the rebuilt notebook. `original` is the instructor's cell at this place, if any."""

    kind: str
    source: str
    original: Cell | None = None
    answers: frozenset[str] = frozenset()  # it is an answer cell, or a last definition, of these
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def trusted(self) -> bool:
        return self.original is not None and self.source == self.original["source"]


@dataclass(frozen=True)
class Rebuilt:
    template: Template
    cells: tuple[Placed, ...]
    notes: tuple[str, ...]
    answered: dict[str, str]  # by grade id, the answers that differ from their stubs
    recognised: int
    belongs: bool

    @property
    def unwritten(self) -> list[str]:
        written = (grade_id(cell) for cell in self.template.cells if is_written(cell))
        return [name for name in written if name not in self.answered]

    def may_hold_answer(self, written: str) -> bool:
        """Whether the student wrote words somewhere that could be this blank answer."""
        at = next(
            i for i, c in enumerate(self.cells) if c.original and grade_id(c.original) == written
        )
        question = next((cell for cell in reversed(self.cells[:at]) if cell.original), None)
        if (
            question
            and question.original
            and not is_code(question.original)
            and not question.trusted
        ):
            return True
        return any(_is_prose(cell) for cell in self.cells if not cell.original)


def _is_prose(cell: Placed) -> bool:
    words = len(re.findall(r"[^\W\d_]{2,}", cell.source))
    if cell.kind != "code":
        return words >= 3 or bool(cell.attachments)
    return words >= 5 and not any(s.binds or s.uses for s in parse_cell(cell.source).statements)


def rebuild(template: Template, handed: Sequence[Handed]) -> Rebuilt:
    handed = [replace(cell, source=template.as_now(cell.source)) for cell in handed]
    matching = Matching(template, handed)
    answers = {index: matching.answer(index) for index in template.slots}
    at, own, last, notes = matching.at, matching.own, matching.last, matching.notes

    def placed_own(cell: Handed, copy_of: frozenset[str] = frozenset()) -> Placed:
        defines = frozenset(name for name, found in last.items() if found == cell)
        return Placed(cell.kind, cell.source, None, defines | copy_of, cell.attachments)

    cells = [placed_own(cell) for cell in own[-1]]
    for index, original in enumerate(template.cells):
        kind, found = original["cell_type"], at[index]
        if index in template.slots:
            first, *copies = answers[index]
            names = template.slots[index]
            cells.append(Placed(kind, first.source, original, names, first.attachments))
            cells += [placed_own(copy, names) for copy in copies]
        elif is_locked(original):
            added = [placed_own(cell) for cell in _additions(original, found, notes)]
            kept = [Placed(kind, original["source"], original)]
            cells += added + kept if is_test(original) else kept + added
        else:
            edited = [cell for cell in found if not is_unchanged(cell, original)]
            source = "\n".join(cell.source for cell in edited) if edited else original["source"]
            cells.append(Placed(kind, source, original))
        cells += [placed_own(cell) for cell in own[index]]

    answered = {
        grade_id(template.cells[index]): "\n".join(cell.source for cell in found)
        for index, found in answers.items()
        if not is_blank(found[0], template.cells[index])
    }
    recognised = sum(bool(found) for found in at.values())
    ours = sum(bool(at[i]) or grade_id(template.cells[i]) in answered for i in template.slots)
    belongs = 2 * recognised > len(template.cells) or ours > _foreign(template, handed)
    return Rebuilt(
        template, tuple(cells), tuple(dict.fromkeys(notes)), answered, recognised, belongs
    )


def _additions(original: Cell, found: list[Handed], notes: list[str]) -> list[Handed]:
    """What a student added to a locked cell, without what would undo the instructor's part."""
    edited = [cell for cell in found if not is_unchanged(cell, original)]
    if edited or not found:
        notes.append("edited or deleted test and set-up cells were restored")
    if not is_code(original):
        return []
    theirs = parse_cell(original["source"])
    known = {statement.source for statement in theirs.statements}
    is_copy = len(edited) < len(found)
    kept = [
        statement.source
        for cell in edited
        if cell.kind == "code"
        for statement in parse_cell(cell.source).statements
        if statement.source not in known
        and (is_copy or statement.kind == "import" or not statement.binds & theirs.binds)
        and (is_copy or not is_test(original) or statement.kind != "action")
    ]
    return [Handed("code", "\n".join(kept))] if kept else []


def _foreign(template: Template, handed: Sequence[Handed]) -> int:
    """How many answers and tests of some other notebook these cells hold."""
    names = template.names.union(template.by_grade_id)
    claimed = {cell.grade_id for cell in handed if cell.claims_answer}
    checked = {checked_name({"source": cell.source}) for cell in handed}
    return len((claimed | checked) - names - {""})
