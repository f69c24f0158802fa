"""Each lab's stage, and the command that comes next. It reads no submission, so it is quick."""

from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from autograde.course.lateness import policy_of
from autograde.grading.gradebook import Gradebook
from autograde.grading.layout import Course
from autograde.grading.store import Store


@dataclass(frozen=True)
class Stage:
    lab: str
    stage: str
    next_step: str
    due: datetime | None = None
    submitted: int = 0
    missing: tuple[str, ...] = ()


def stages(course: Course, labs: list[str]) -> list[Stage]:
    gradebook, store = Gradebook(course), Store(course)
    known, students = set(gradebook.labs()), set(gradebook.students())
    found = []
    for lab in labs:
        entry = gradebook.registered(lab) if lab in known else None
        done = store.get("stage", lab) if entry else {}
        submitters = set(course.submitters(lab)) if entry else set()
        is_out = submitters or "released" in done or not course.is_book_lab(lab)
        if not entry or not is_out:
            found.append(Stage(lab, "not released", f"autograde release {lab}"))
            continue
        graded = done.get("graded", 0)
        sources = [*course.source(lab).glob("*.*"), course.checks_file(lab)]
        changed = max(done.get("collected", 0), *(p.stat().st_mtime for p in sources if p.exists()))
        if not submitters:
            source = "" if course.uses_exchange else " --from PATH"
            stage, step = "released", f"autograde collect {lab}{source}"
        elif changed > done.get("checked", 0) or submitters - store.keys("record", lab):
            stage, step = "changed" if graded else "collected", f"autograde grade {lab}"
        elif waiting := gradebook.waiting(entry):
            stage, step = f"{waiting} to mark", "jupyter lab, then Nbgrader > Formgrader"
        elif done.get("feedback", 0) < graded:
            stage, step = "marked", f"autograde feedback {lab}"
        else:
            stage, step = "returned", f"autograde export {lab}"
        zone = ZoneInfo(policy_of(course, lab).zone or "UTC")
        due = entry.due and entry.due.replace(tzinfo=UTC).astimezone(zone)
        missing = tuple(sorted(students - submitters))
        found.append(Stage(lab, stage, step, due, len(submitters), missing))
    return found
