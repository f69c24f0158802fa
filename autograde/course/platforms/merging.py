"""Join two records that turn out to be one student."""

import contextlib
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sql

from autograde.errors import UserError
from autograde.grading.gradebook import ASSIGNMENT, STUDENT, SUBMISSION, Gradebook
from autograde.grading.layout import Course
from autograde.grading.store import Store

BY_STUDENT = ("record", "import", "refused", "extension", "roster")


def refuse_clashes(course: Course, old: str, into: str) -> None:
    for lab in course.labs():
        if all(course.folder("submitted", student, lab).exists() for student in (old, into)):
            raise UserError(
                f"{old} and {into} both have work for {lab}; move the folder that should not "
                "count out of submitted/, and try again."
            )
    with Gradebook(course).transaction() as db:
        ours = sql.select(ASSIGNMENT.c.name, SUBMISSION.c.student_id).where(
            ASSIGNMENT.c.id == SUBMISSION.c.assignment_id, SUBMISSION.c.student_id.in_([old, into])
        )
        marked = [name for name, _ in db.execute(ours)]
    if twice := [lab for lab in marked if marked.count(lab) > 1]:
        raise UserError(
            f"{old} and {into} both have marks for {twice[0]}; keep them apart, or drop one's "
            "record with `nbgrader db student remove ID --force`."
        )


def merge_records(course: Course, old: str, into: str) -> None:
    """Move work, marks and extensions. `old` goes last, so a second try finishes a crashed one."""
    store = Store(course)
    for lab in course.labs():
        for step in ("submitted", "autograded", "feedback"):
            _move(course.folder(step, old, lab), course.folder(step, into, lab))
        _move(course.root / "earlier" / old / lab, course.root / "earlier" / into / lab)
    store.rename(BY_STUDENT, old, into)
    with Gradebook(course).transaction() as db:
        db.execute(
            sql.update(SUBMISSION).where(SUBMISSION.c.student_id == old), {"student_id": into}
        )
        for assignment in db.execute(sql.select(ASSIGNMENT)).all():
            if seconds := store.get("extension", assignment.name).get(into):
                theirs = (
                    SUBMISSION.c.student_id == into,
                    SUBMISSION.c.assignment_id == assignment.id,
                )
                extension = {"extension": timedelta(seconds=seconds)}
                db.execute(sql.update(SUBMISSION).where(*theirs), extension)
        db.execute(sql.delete(STUDENT).where(STUDENT.c.id == old))


def _move(source: Path, target: Path) -> None:
    if source.exists() and not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
        with contextlib.suppress(OSError):  # it still holds other labs
            source.parent.rmdir()
