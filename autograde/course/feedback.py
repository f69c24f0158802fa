"""One self-contained feedback page for each student and notebook."""

import json
import multiprocessing
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from autograde.cells import (
    MARKER_ONLY_TAG,
    Cell,
    checked_name,
    grade_id,
    has_tag,
    is_answer,
    is_code,
    is_test,
    is_written,
    released_text,
)
from autograde.checking.panel import Panel, Row
from autograde.course.grade import usable_cores
from autograde.course.pages import template
from autograde.course.standings import Standing, cell_labels, standings
from autograde.errors import UserError
from autograde.files import write_whole
from autograde.grading.gradebook import CellKey, Gradebook
from autograde.grading.intake.folder import SECRET_FILE, TIMESTAMP_FILE
from autograde.grading.layout import Course
from autograde.grading.marked_copy import JOINER, PANEL_KEY, STAMP_KEY
from autograde.grading.runner.sandbox import die_with_parent

Block = tuple[str, Any]


@dataclass
class Part:
    label: str = ""
    blocks: list[Block] = field(default_factory=list)


@dataclass(frozen=True)
class PageWriter:
    course: Course
    lab: str
    labels: dict[CellKey, str]

    def __call__(self, standing: Standing) -> str:
        """Write a student's pages. Returns their id if the work must be graded again first."""
        assert standing.record
        student, record = standing.student, standing.record
        graded = self.course.folder("autograded", student, self.lab)
        pages = {}
        for name in record.scores or sorted({notebook for notebook, _ in self.labels}):
            cells = []
            if record.status == "graded":
                path = graded / f"{name}.ipynb"
                notebook = json.loads(path.read_bytes()) if path.exists() else {"metadata": {}}
                # A copy that stock nbgrader wrote has the output of hidden tests in it.
                if notebook["metadata"].get(STAMP_KEY) != record.submission:
                    return student
                cells = [{**c, "source": "".join(c["source"])} for c in notebook["cells"]]
            pages[name] = self._page(standing, name, cells)
        folder = self.course.folder("feedback", student, self.lab)
        for name, page in pages.items():
            write_whole(folder / f"{name}.html", page)
        for name in (TIMESTAMP_FILE, SECRET_FILE):  # nbgrader's exchange finds the student by these
            path = self.course.folder("submitted", student, self.lab) / name
            if path.is_file() and not path.is_symlink():
                write_whole(folder / name, path.read_bytes())
        return ""

    def _page(self, standing: Standing, notebook: str, cells: list[Cell]) -> str:
        assert standing.record
        cells = [cell for cell in cells if not has_tag(cell, MARKER_ONLY_TAG)]
        parts = self._parts(standing, notebook, cells)
        heading = re.match(r"# (.+)", cells[0]["source"]) if cells else None
        return template("feedback.html").render(
            title=heading[1] if heading else notebook,
            standing=standing,
            order=[part.label for part in parts if part.label],
            parts=parts,
            notes=[note for note in standing.notes if note not in standing.record.flags],
        )

    def _parts(self, standing: Standing, notebook: str, cells: list[Cell]) -> list[Part]:
        """A book lab shows its answers and figures; any other notebook shows every cell."""
        marks, whole = standing.marks, not self.course.is_book_lab(self.lab)
        parts = [Part()]
        for index, cell in enumerate(cells):
            key = (notebook, grade_id(cell))
            label = self.labels.get(key) or self.labels.get((notebook, f"check_{key[1]}"), "")
            if label and label != parts[-1].label and label not in (p.label for p in parts):
                parts.append(Part(label))
                if is_written(cell) and not whole and index and not is_code(cells[index - 1]):
                    parts[-1].blocks.append(("prose", _question(cells[index - 1])))
            blocks = parts[-1].blocks
            if whole or is_answer(cell) or (label and not checked_name(cell)):
                blocks.append(_source(cell))
            blocks += _outputs(cell) if whole or is_test(cell) or cell.get("outputs") else []
            if marks and is_test(cell) and key in marks.by_hand:
                blocks.append(("remark", "Your marker set this mark by hand."))
            if marks and key in marks.comments:
                blocks.append(("comment", marks.comments[key]))
        return parts


def _question(cell: Cell) -> str:
    return re.split(r"(?m)^#+ .*\n", released_text(cell))[-1]


def _source(cell: Cell) -> Block:
    text = released_text(cell).replace(JOINER, "")
    if is_code(cell):
        return "code", text
    for name, bundle in cell.get("attachments", {}).items():
        for kind, data in bundle.items():
            text = text.replace(
                f"attachment:{name}", f"data:{kind};base64,{''.join(''.join(data).split())}"
            )
    return "answer" if is_answer(cell) else "prose", text


def _outputs(cell: Cell) -> Iterator[Block]:
    for output in cell.get("outputs", ()):
        if panel := output.get("metadata", {}).get(PANEL_KEY):
            yield "panel", Panel(**panel | {"rows": [Row(**row) for row in panel["rows"]]})
        elif output["output_type"] == "error":
            yield "text", "\n".join(output["traceback"])
        elif output["output_type"] == "stream":
            yield "text", "".join(output["text"])
        else:
            yield "picture", output["data"]["image/png"]


def write_feedback(course: Course, lab: str) -> tuple[list[Standing], list[str]]:
    """Those who now have a page, and the ids of those whose work needs `grade` first."""
    everyone = standings(course, lab)
    entry = Gradebook(course).registered(lab)
    ready = [s for s in everyone if s.record and s.status != "error" and not s.outdated]
    if not ready or not entry:
        raise UserError(f"Nothing of {lab} is graded and current; run `autograde grade {lab}`.")
    writer = PageWriter(course, lab, cell_labels(course, lab, entry))
    with ProcessPoolExecutor(
        usable_cores(), multiprocessing.get_context("fork"), die_with_parent
    ) as pool:
        skipped = set(pool.map(writer, ready, chunksize=25))
    written = [standing for standing in ready if standing.student not in skipped]
    return written, sorted(set(course.submitters(lab)) - {s.student for s in written})
