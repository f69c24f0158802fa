"""Where each student stands in a lab, worked out afresh from the gradebook."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from autograde.course import lateness
from autograde.course.edition import edition
from autograde.errors import UserError
from autograde.grading.gradebook import CellKey, Gradebook, Marks, Registered
from autograde.grading.intake.folder import fingerprint
from autograde.grading.layout import Course
from autograde.grading.record import Record
from autograde.grading.store import Store

Status = Literal["graded", "needs-review", "unreadable", "missing", "error"]


@dataclass
class Standing:
    """`score` is after the late penalty, and None for work that was not graded."""

    student: str
    lab: str
    name: str
    email: str
    max_score: float
    status: Status = "missing"
    score: float | None = None
    penalty: float = 0
    exercises: dict[str, dict[str, float | None]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)  # the notes that ask for a look
    unmarked: int = 0
    outdated: bool = False
    marks: Marks | None = None
    record: Record | None = None

    def to_data(self) -> dict[str, Any]:
        fields = ("student", "lab", "status", "score", "max_score", "exercises", "notes")
        return {name: getattr(self, name) for name in fields}


def cell_labels(course: Course, lab: str, entry: Registered) -> dict[CellKey, str]:
    """What each graded cell is called in exports: an exercise goes by its own name."""
    prefix = "check_" if course.is_book_lab(lab) else ""
    short = {key: key[1].removeprefix(prefix) for key in entry.graded}
    repeated = len(set(short.values())) < len(short)
    return {key: "/".join(key) if repeated else name for key, name in short.items()}


def standings(
    course: Course, lab: str, skip_fingerprints: bool = False, only: str = ""
) -> list[Standing]:
    """Also brings the gradebook's late penalties up to date with marks and extensions."""
    gradebook, store = Gradebook(course), Store(course)
    entry = gradebook.registered(lab)
    if not entry:
        raise UserError(f"{lab} has not been released; run `autograde release {lab}` first.")
    people, records = gradebook.students(), store.records(lab)
    marks = gradebook.marks(entry, [only] if only else None)
    imports, refusals = store.get("import", lab), store.get("refused", lab)
    submitters = set(course.submitters(lab))
    labels, policy = cell_labels(course, lab, entry), lateness.policy_of(course, lab)
    rule = lateness.penalty_rule(course, policy)
    current = "" if skip_fingerprints or not records else edition(course, lab, entry)
    penalties: dict[str, float | None] = {}
    found = []
    excluded = course.option("student_id_exclude").split(",")
    for student in [only] if only else sorted({*people, *submitters}.difference(excluded)):
        person, record = people.get(student), records.get(student)
        name = " ".join(filter(None, (person.first_name, person.last_name))) if person else ""
        standing = Standing(student, lab, name, (person and person.email) or "", entry.max_score)
        standing.record, standing.marks = record, marks.get(student)
        standing.notes = [*(record.notes if record else ()), *refusals.get(student, ())]
        found.append(standing)
        if record and record.status != "graded":
            standing.status, standing.concerns = record.status, [*standing.notes]
        elif standing.marks:
            marked_late = imports.get(student, {}).get("late", False)
            late = lateness.seconds_late(entry, standing.marks, marked_late, policy)
            _score(standing, standing.marks, entry, labels)
            penalties |= _charge(standing, standing.marks, late, rule)
        elif student in submitters:
            standing.concerns.append(f"handed in but not graded yet; run `autograde grade {lab}`")
        if record and current and student in submitters:
            now = fingerprint(course.folder("submitted", student, lab))
            if (record.submission, record.edition) != (now, current):
                standing.outdated = True
                what = "lab" if record.submission == now else "submission"
                standing.concerns.append(f"the {what} has changed; run `autograde grade {lab}`")
        standing.notes += [note for note in standing.concerns if note not in standing.notes]
        if standing.score is not None:
            standing.status = "needs-review" if standing.concerns or standing.unmarked else "graded"
    gradebook.set_penalties(penalties)
    return found


def _score(standing: Standing, marks: Marks, entry: Registered, labels: dict[CellKey, str]) -> None:
    standing.score = round(math.fsum(score or 0 for score in marks.scores.values()), 4)
    standing.exercises = {
        labels[key]: {"score": marks.scores.get(key), "max_score": points}
        for key, (_, points) in entry.graded.items()
    }
    flags = standing.record.flags if standing.record else []
    if marks.flagged:
        standing.concerns += flags or ["flagged in formgrader"]
    else:
        standing.notes += flags
    if changed := [labels[key] for key in marks.waiting if key in marks.by_hand]:
        standing.concerns.append(
            f"answer changed after it was marked: {', '.join(sorted(changed))}"
        )
    if above := sorted(labels[key] for key in marks.too_high):
        standing.concerns.append(f"marked above its points, so mark it again: {', '.join(above)}")
    if waiting := [labels[key] for key in marks.waiting if key not in marks.by_hand]:
        standing.unmarked = len(waiting)
        standing.notes.append(f"waiting to be marked: {', '.join(sorted(waiting))}")


def _charge(
    standing: Standing, marks: Marks, late: float, rule: lateness.Penalty
) -> dict[str, float | None]:
    """Take off the late penalty, and return the notebooks' rows where it differs."""
    changed = {}
    for notebook, (row, stored) in marks.penalties.items():
        score = math.fsum(s or 0 for key, s in marks.scores.items() if key[0] == notebook)
        penalty = rule(standing.student, score, late) if late else None
        penalty = None if penalty is None else min(max(penalty, 0), score)
        standing.penalty += penalty or 0
        if penalty != stored:
            changed[row] = penalty
    if late:
        when = f"{late / 3600:.1f} hours late" if marks.timestamp else "marked late, with no time"
        cost = f": {standing.penalty:g} points off" if standing.penalty else ""
        standing.notes.append(when + cost)
        standing.score = round((standing.score or 0) - standing.penalty, 4)
    return changed
