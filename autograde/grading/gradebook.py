"""nbgrader's gradebook, read and written in bulk.

nbgrader's own API commits once a cell and takes seconds to import. It still creates the database
and registers assignments; the tests read back through it what is written here.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from autograde.grading.layout import Course

CellKey = tuple[str, str]  # notebook, grade id


def _table(name: str, plain: str, **typed: Any) -> sql.TableClause:
    columns = [sql.column(c, typed.get(c)) for c in [*plain.split(), *typed]]
    return sql.table(name, *columns)


STUDENT = _table("student", "id first_name last_name email lms_user_id")
ASSIGNMENT = _table("assignment", "id name", duedate=sql.DateTime)
SUBMISSION = _table(
    "submitted_assignment",
    "id assignment_id student_id",
    timestamp=sql.DateTime,
    extension=sql.Interval,
)
NOTEBOOK = _table(
    "submitted_notebook",
    "id assignment_id notebook_id late_submission_penalty",
    flagged=sql.Boolean,
)
GRADE = _table(
    "grade",
    "id notebook_id cell_id auto_score manual_score extra_credit",
    needs_manual_grade=sql.Boolean,
)
COMMENT = _table("comment", "id notebook_id cell_id auto_comment manual_comment")


@dataclass(frozen=True)
class Registered:
    """An assignment as `generate_assignment` recorded it."""

    id: str
    due: datetime | None
    notebooks: dict[str, str]
    graded: dict[CellKey, tuple[str, float]]  # row id and points
    commented: dict[CellKey, str]
    tasks: set[CellKey]
    sources: dict[CellKey, tuple[str, str]]  # text, with hidden tests, and its checksum

    @property
    def max_score(self) -> float:
        return sum(points for _, points in self.graded.values())


@dataclass
class Marks:
    """One student's rows for one assignment. A score of None has not been given yet."""

    timestamp: datetime | None
    extension: timedelta | None
    scores: dict[CellKey, float | None] = field(default_factory=dict)
    by_hand: set[CellKey] = field(default_factory=set)
    too_high: list[CellKey] = field(default_factory=list)  # the points were lowered after marking
    waiting: list[CellKey] = field(default_factory=list)
    comments: dict[CellKey, str] = field(default_factory=dict)
    penalties: dict[str, tuple[str, float | None]] = field(default_factory=dict)
    flagged: bool = False


class Gradebook:
    def __init__(self, course: Course) -> None:
        url = sql.make_url(course.db_url)
        is_file = url.get_backend_name() == "sqlite"
        self.exists = not is_file or Path(url.database or "").exists()
        options = {"timeout": 60} if is_file else {}
        self._engine = sql.create_engine(url, poolclass=sql.NullPool, connect_args=options)

    def _rows(self, query: Any) -> list[Any]:
        if not self.exists:
            return []
        with self._engine.connect() as db:
            return list(db.execute(query))

    def labs(self) -> list[str]:
        return sorted(row.name for row in self._rows(sql.select(ASSIGNMENT)))

    def students(self) -> dict[str, Any]:
        return {row.id: row for row in self._rows(sql.select(STUDENT))}

    def registered(self, lab: str) -> Registered | None:
        found = self._rows(sql.select(ASSIGNMENT).where(ASSIGNMENT.c.name == lab))
        if not found:
            return None

        def joined(columns: str, tables: str = "") -> list[Any]:
            query = f"SELECT n.name, {columns} FROM notebook n {tables} WHERE n.assignment_id = :id"
            return self._rows(sql.text(query).bindparams(id=found[0].id))

        def cells(table: str, column: str) -> list[Any]:
            tables = f"JOIN base_cell b ON b.notebook_id = n.id JOIN {table} c ON c.id = b.id"
            return joined(f"b.name, b.id, {column}", tables)

        tasks = cells("task_cells", "c.max_score")
        graded = cells("grade_cells", "c.max_score") + tasks
        sources = joined(
            "s.name, s.source, s.checksum", "JOIN source_cell s ON s.notebook_id = n.id"
        )
        registered = Registered(
            found[0].id,
            found[0].duedate,
            notebooks=dict(joined("n.id")),
            graded={(nb, cell): (row, points) for nb, cell, row, points in graded},
            commented={(nb, c): row for nb, c, row, _ in cells("solution_cells", "0") + tasks},
            tasks={(nb, cell) for nb, cell, _, _ in tasks},
            sources={(nb, cell): (text, checksum) for nb, cell, text, checksum in sources},
        )
        return registered if registered.notebooks else None

    def submitted(self, lab: Registered) -> set[str]:
        query = sql.select(SUBMISSION.c.student_id).where(SUBMISSION.c.assignment_id == lab.id)
        return {student for (student,) in self._rows(query)}

    def waiting(self, lab: Registered) -> int:
        """How many submissions wait for a marker."""
        query = sql.select(sql.func.count(SUBMISSION.c.id.distinct())).where(
            SUBMISSION.c.assignment_id == lab.id,
            NOTEBOOK.c.assignment_id == SUBMISSION.c.id,
            NOTEBOOK.c.flagged
            | NOTEBOOK.c.id.in_(sql.select(GRADE.c.notebook_id).where(GRADE.c.needs_manual_grade)),
        )
        return self._rows(query)[0][0]

    def marks(self, lab: Registered, students: Collection[str] | None = None) -> dict[str, Marks]:
        chosen = SUBMISSION.c.assignment_id == lab.id
        if students is not None:
            chosen &= SUBMISSION.c.student_id.in_(students)
        rows = self._rows(sql.select(SUBMISSION).where(chosen))
        found = {row.student_id: Marks(row.timestamp, row.extension) for row in rows}
        names = {row: name for name, row in lab.notebooks.items()}
        cells = {row: key for key, (row, _) in lab.graded.items()}
        cells |= {row: key for key, row in lab.commented.items()}

        def rows_of(table: sql.TableClause) -> list[tuple[Marks, Any]]:
            query = sql.select(SUBMISSION.c.student_id, table).where(
                chosen, NOTEBOOK.c.assignment_id == SUBMISSION.c.id
            )
            if table is not NOTEBOOK:
                query = query.where(table.c.notebook_id == NOTEBOOK.c.id)
            return [(found[row[0]], row) for row in self._rows(query) if row[0] in found]

        for marks, row in rows_of(NOTEBOOK):
            marks.penalties[names[row.notebook_id]] = (row.id, row.late_submission_penalty)
            marks.flagged |= bool(row.flagged)
        for marks, (*_, cell, auto, manual, extra, waiting) in rows_of(GRADE):
            score = auto if manual is None else manual
            marks.scores[cells[cell]] = None if score is None else score + (extra or 0)
            marks.by_hand |= {cells[cell]} if manual is not None else set()
            marks.too_high += [cells[cell]] if (manual or 0) > lab.graded[cells[cell]][1] else []
            marks.waiting += [cells[cell]] if waiting else []
        for marks, (*_, cell, _, manual) in rows_of(COMMENT):
            if manual:
                marks.comments[cells[cell]] = manual
        return found

    def add_students(self, students: Mapping[str, Mapping[str, str]]) -> None:
        """Create the students who are new, and set the given details."""
        known = self.students()
        with self._engine.begin() as db:
            if new := [{"id": student} for student in students if student not in known]:
                db.execute(sql.insert(STUDENT), new)
            for student, details in students.items():
                if any(getattr(known.get(student), k, None) != v for k, v in details.items()):
                    db.execute(sql.update(STUDENT).where(STUDENT.c.id == student).values(**details))

    def change(self, table: sql.TableClause, where: Mapping[str, str], **values: Any) -> None:
        matches = (table.c[column] == value for column, value in where.items())
        with self._engine.begin() as db:
            db.execute(sql.update(table).where(*matches).values(**values))

    def set_penalties(self, penalties: Mapping[str, float | None]) -> None:
        if penalties:
            update = sql.update(NOTEBOOK).where(NOTEBOOK.c.id == sql.bindparam("row"))
            rows = [{"row": r, "late_submission_penalty": p} for r, p in penalties.items()]
            with self._engine.begin() as db:
                db.execute(update, rows)

    def transaction(self) -> Any:
        return self._engine.begin()
