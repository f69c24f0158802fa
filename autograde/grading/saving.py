"""Write a batch of records to the gradebook in one transaction, keeping what markers entered."""

import uuid
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sql

from autograde.grading.gradebook import (
    COMMENT,
    GRADE,
    NOTEBOOK,
    STUDENT,
    SUBMISSION,
    CellKey,
    Gradebook,
    Registered,
)
from autograde.grading.record import Record


def save_records(
    gradebook: Gradebook,
    lab: Registered,
    records: Mapping[str, Record],
    previous: Mapping[str, Record],
    extensions: Mapping[str, float],
) -> None:
    """`extensions`, in seconds, were granted before the student had a row to hold them."""
    with gradebook.transaction() as db:
        query = sql.select(STUDENT.c.id).where(STUDENT.c.id.in_(records))
        known = set(db.scalars(query))
        query = sql.select(SUBMISSION.c.student_id, SUBMISSION.c.id).where(
            SUBMISSION.c.assignment_id == lab.id, SUBMISSION.c.student_id.in_(records)
        )
        submissions = dict(db.execute(query).all())
        new: dict[sql.TableClause, list[dict[str, Any]]] = {
            table: [] for table in (STUDENT, SUBMISSION, NOTEBOOK, GRADE, COMMENT)
        }
        for student, record in records.items():
            if student not in known:
                new[STUDENT].append({"id": student})
            if student in submissions:
                _update(db, lab, submissions[student], record, previous.get(student))
            elif record.status == "graded":
                _add(new, lab, student, record, extensions.get(student))
        for table, rows in new.items():
            if rows:
                db.execute(sql.insert(table), rows)


def _auto_score(record: Record, key: CellKey) -> float | None:
    notebook, cell = key
    if record.status != "graded":
        return None
    return record.scores[notebook].get(cell) if notebook in record.scores else 0.0


def _auto_comment(record: Record, lab: Registered, key: CellKey) -> str | None:
    answered = key[1] in record.answers.get(key[0], ()) or key in lab.tasks
    return None if answered or record.status != "graded" else "No response."


def _timestamp(record: Record) -> datetime | None:
    return datetime.fromisoformat(record.timestamp) if record.timestamp else None


def _add(
    new: dict[sql.TableClause, list[dict[str, Any]]],
    lab: Registered,
    student: str,
    record: Record,
    extension: float | None,
) -> None:
    def add(table: sql.TableClause, **values: Any) -> str:
        new[table].append({"id": uuid.uuid4().hex, **values})
        return new[table][-1]["id"]

    submission = add(
        SUBMISSION,
        assignment_id=lab.id,
        student_id=student,
        timestamp=_timestamp(record),
        extension=timedelta(seconds=extension) if extension else None,
    )
    notebooks = {
        name: add(NOTEBOOK, assignment_id=submission, notebook_id=row, flagged=bool(record.flags))
        for name, row in lab.notebooks.items()
    }
    for key, (cell, _) in lab.graded.items():
        score = _auto_score(record, key)
        place = {"notebook_id": notebooks[key[0]], "cell_id": cell}
        add(GRADE, **place, auto_score=score, needs_manual_grade=score is None)
    for key, cell in lab.commented.items():
        comment = _auto_comment(record, lab, key)
        add(COMMENT, notebook_id=notebooks[key[0]], cell_id=cell, auto_comment=comment)


_ROW: tuple[Any, Any] = (sql.bindparam("notebook"), sql.bindparam("cell"))
# Decided in the database, so that a mark entered in formgrader this instant is respected.
_UPDATE_GRADE = (
    sql.update(GRADE)
    .where(GRADE.c.notebook_id == _ROW[0], GRADE.c.cell_id == _ROW[1])
    .values(
        auto_score=sql.bindparam("score"),
        needs_manual_grade=sql.case(
            (GRADE.c.manual_score.is_(None), sql.bindparam("unscored", type_=sql.Boolean)),
            else_=GRADE.c.needs_manual_grade | sql.bindparam("changed", type_=sql.Boolean),
        ),
    )
)
_UPDATE_COMMENT = sql.update(COMMENT).where(
    COMMENT.c.notebook_id == _ROW[0], COMMENT.c.cell_id == _ROW[1]
)


def _update(db: Any, lab: Registered, submission: str, record: Record, old: Record | None) -> None:
    db.execute(
        sql.update(SUBMISSION).where(SUBMISSION.c.id == submission),
        {"timestamp": _timestamp(record)},
    )
    # With both columns, the table's unique index serves.
    ours = NOTEBOOK.c.notebook_id.in_(lab.notebooks.values()) & (
        NOTEBOOK.c.assignment_id == submission
    )
    rows = dict(db.execute(sql.select(NOTEBOOK.c.notebook_id, NOTEBOOK.c.id).where(ours)).all())
    notebooks = {name: rows[row] for name, row in lab.notebooks.items()}
    # A flag that the marker has cleared, or set, stays so until the reasons change.
    if record.flags != (old.flags if old else []):
        db.execute(sql.update(NOTEBOOK).where(ours), {"flagged": bool(record.flags)})
    grades = [
        {
            "notebook": notebooks[key[0]],
            "cell": cell,
            "score": (score := _auto_score(record, key)),
            "unscored": score is None,
            "changed": _answer_changed(lab, key, record, old),
        }
        for key, (cell, _) in lab.graded.items()
    ]
    comments = [
        {
            "notebook": notebooks[key[0]],
            "cell": cell,
            "auto_comment": _auto_comment(record, lab, key),
        }
        for key, cell in lab.commented.items()
    ]
    for update, values in ((_UPDATE_GRADE, grades), (_UPDATE_COMMENT, comments)):
        if values:
            db.execute(update, values)


def _answer_changed(lab: Registered, key: CellKey, record: Record, old: Record | None) -> bool:
    """Whether a mark that a person gave to this cell was for different work."""
    notebook, cell = key
    if old is None or record.status != "graded":
        return False
    if key in lab.tasks:  # a task is about the whole notebook
        return old.submission != record.submission
    before, after = old.answers.get(notebook, {}), record.answers.get(notebook, {})
    answer = cell if key in lab.commented else cell.removeprefix("check_")
    if (notebook, answer) in lab.commented:
        return before.get(answer) != after.get(answer)
    return before != after
