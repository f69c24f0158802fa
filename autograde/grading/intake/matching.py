"""Tell which of a student's cells is which: by nbgrader id, cell id, text, name or position."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from autograde.cells import Cell, grade_id, is_code, is_written, released_text
from autograde.grading.intake.reading import Handed
from autograde.grading.intake.template import Template, squeezed
from autograde.grading.statements import parse_cell

MAX_PARTS = 5


class Matching:
    """`at[i]` holds the cells that stand for the instructor's cell i, and `own[i]` the student's
    own cells below them. `last` has the last cell that defines each answer's name."""

    def __init__(self, template: Template, handed: Sequence[Handed]) -> None:
        self.template = template
        self.at: dict[int, list[Handed]] = defaultdict(list)
        self.own: dict[int, list[Handed]] = defaultdict(list)
        self.notes: list[str] = []
        cells = self._sort(_rejoined(handed))
        self.last = {name: cell for name in template.names if (cell := self._last(name, cells))}

    def answer(self, index: int) -> list[Handed]:
        """The cell for an answer's place, then its differing copies. Own cells may move there."""
        original, names = self.template.cells[index], self.template.slots[index]
        found = list({c.source: c for c in self.at[index] if not is_blank(c, original)}.values())
        brought = []
        required = names & parse_cell(original["source"]).binds if found else names
        if required and not any(self._defines(cell, names) for cell in found):
            brought = self._by_name(index)
        if not found and not brought:
            brought = self._by_position(index)
        if brought and (self.at[index] or any(c[0].grade_id for c in self.at.values() if c)):
            self.notes.append(f"{grade_id(original)}: answer found outside its cell")
        found = brought + found
        if not is_code(original) and len(found) > 1:
            attachments = {name: data for c in found for name, data in c.attachments.items()}
            text = "\n\n".join(cell.source for cell in found)
            found = [Handed("markdown", text, attachments=attachments)]
        return found or [Handed(original["cell_type"], original["source"])]

    def _sort(self, handed: Sequence[Handed]) -> list[Handed]:
        template, place, cells = self.template, -1, []
        for cell in handed:
            index = template.by_grade_id.get(cell.grade_id, template.by_cell_id.get(cell.cell_id))
            if index is None and (same := template.by_text.get(squeezed(cell.source))):
                index = next((i for i in same if i > place), same[-1])
            if index is not None and cell.kind != template.cells[index]["cell_type"]:
                original = template.cells[index]
                if index in template.slots and is_code(original):
                    self.notes.append(f"{grade_id(original)}: the answer was not in a code cell")
                    cell = _as_code(cell)
                elif index not in template.slots and not is_unchanged(cell, original):
                    index = None  # the instructor's cell was reused for something else
            if index is None:
                self.own[place].append(cell)
            else:
                self.at[index].append(cell)
                place = index
            cells.append(cell)
        if not any(cell.grade_id for cell in handed):
            self.notes.append("cell metadata was missing, so cells were found by their text")
        copied = [grade_id(template.cells[i]) for i, found in self.at.items() if len(found) > 1]
        if any(copied):
            self.notes.append(f"copied or split cells: {', '.join(filter(None, copied))}")
        return cells

    def _last(self, name: str, cells: Sequence[Handed]) -> Handed | None:
        """The last code cell that defines the name or, failing that, a text cell that does."""
        code = [cell for cell in cells if cell.kind == "code" and name in cell.source]
        text = [
            _as_code(cell)
            for group in self.own.values()
            for cell in group
            if cell.kind != "code" and re.search(rf"(def|class) {name}\b", cell.source)
        ]
        return next((c for c in reversed(text + code) if self._defines(c, frozenset([name]))), None)

    def _defines(self, cell: Handed, names: frozenset[str]) -> bool:
        """By a statement of the student's: a test may bind the name too, to put it back."""
        return cell.kind == "code" and any(
            s.binds & names and not self.template.is_stub(s)
            for s in parse_cell(cell.source).statements
        )

    def _by_name(self, index: int) -> list[Handed]:
        """Bring an answer that was typed elsewhere to its place, which lies before its tests."""
        names = self.template.slots[index]
        others = self.template.names - names
        cells = list(dict.fromkeys(self.last[name] for name in sorted(names) if name in self.last))
        if len(cells) == 1 and not self._defines(cells[0], others):
            for neighbours, end in ((self.own[index - 1], -1), (self.own[index], 0)):
                if neighbours and neighbours[end] == cells[0]:
                    return [neighbours.pop(end)]
        kept = [
            statement.source
            for cell in cells
            for statement in parse_cell(cell.source).statements
            if statement.binds & names
            or (statement.kind != "action" and not statement.binds & others)
        ]
        return [Handed("code", "\n\n".join(kept))] if kept else []

    def _by_position(self, index: int) -> list[Handed]:
        """Take what stands where an answer should: below its stub, or below its question."""
        original, names = self.template.cells[index], self.template.slots[index]
        if self.at[index] and not is_written(original):
            return []
        before = next((i for i in range(index - 1, -1, -1) if self.at[i]), -1)
        for gap in (index, before):
            fitting = [
                cell
                for cell in self.own[gap]
                if cell.kind == original["cell_type"]
                and (not names or any(name in cell.source for name in names))
            ]
            if index + 1 in self.template.slots and not self.at[index + 1]:
                fitting = fitting[:1]
            if fitting:
                self.own[gap] = [cell for cell in self.own[gap] if cell not in fitting]
                return fitting
        if is_written(original) and before >= 0:  # typed into the question's own cell
            question, typed = self.template.cells[before], self.at[before][0]
            asked, text = released_text(question).strip(), typed.source.strip()
            if not is_code(question) and text.startswith(asked) and text != asked:
                return [replace(typed, source=text.removeprefix(asked).strip())]
        return []


def is_unchanged(cell: Handed, original: Cell) -> bool:
    released = released_text(original)
    return cell.source == released or squeezed(cell.source) == squeezed(released)


def is_blank(cell: Handed, original: Cell) -> bool:
    return not cell.source.strip() or is_unchanged(cell, original)


def _rejoined(handed: Sequence[Handed]) -> list[Handed]:
    """Join the parts of a code cell that was split in the middle of a statement."""
    cells: list[Handed] = []
    for cell in handed:
        if cell.source.strip() or cell.grade_id:
            cells.append(cell)
            count = 2
            while count <= min(len(cells), MAX_PARTS):
                if whole := _joined(*cells[-count:]):
                    cells[-count:], count = [whole], 1
                count += 1
    return cells


def _joined(first: Handed, *rest: Handed) -> Handed | None:
    if any(
        part.kind != "code" or part.grade_id not in ("", first.grade_id) for part in (first, *rest)
    ):
        return None
    if not (_is_indented(rest[0]) or parse_cell(first.source).error):
        return None
    below = parse_cell("\n".join(part.source for part in rest))
    # IPython takes a cell that is indented throughout. Only a method belongs to the cell above.
    stands_alone = not below.error and all(
        statement.kind != "action" and "(self" not in statement.source.split("\n")[0]
        for statement in below.statements
    )
    if stands_alone and not parse_cell(first.source).error:
        return None
    source = "\n".join(part.source for part in (first, *rest))
    return None if parse_cell(source).error else replace(first, source=source)


def _is_indented(cell: Handed) -> bool:
    first = re.search(r"(?m)^([ \t]*)[^#\s]", cell.source)
    return bool(first and first[1])


def _as_code(cell: Handed) -> Handed:
    fenced = re.findall(r"(?ms)^```\w*\n(.*?)^```", cell.source)
    return replace(cell, kind="code", source="\n".join(fenced) or cell.source)
