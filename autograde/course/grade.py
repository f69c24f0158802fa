"""Grade what changed since the last run, and save it as it comes."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping

from autograde.course.edition import edition, registered
from autograde.grading.gradebook import Gradebook, Registered
from autograde.grading.intake.folder import fingerprint
from autograde.grading.layout import Course
from autograde.grading.record import Record
from autograde.grading.saving import save_records
from autograde.grading.store import Store

SAVE_EVERY_SECONDS = 1.0
Graded = Iterable[tuple[str, Record]]
Track = Callable[[Graded, int], Graded]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def grade(
    course: Course,
    lab: str,
    *,
    workers: int | None = None,
    run_all: bool = False,
    sandbox: bool = True,
    force: bool = False,
    track: Track = lambda graded, total: graded,
) -> int:
    """Returns how many submissions were graded. The caller holds the course's lock."""
    entry = registered(course, lab)
    current = edition(course, lab, entry)
    records, in_gradebook = Store(course).records(lab), Gradebook(course).submitted(entry)

    def is_current(student: str, submission: str) -> bool:
        record = records.get(student)
        if not record or (record.submission, record.edition) != (submission, current):
            return False
        if record.status != "graded":
            return record.status == "unreadable"
        copies = course.folder("autograded", student, lab)
        whole = all((copies / f"{name}.ipynb").exists() for name in record.scores)
        return whole and student in in_gradebook and record.figures >= run_all

    prints = {s: fingerprint(course.folder("submitted", s, lab)) for s in course.submitters(lab)}
    stale = {s: found for s, found in prints.items() if force or not is_current(s, found)}
    if stale:
        from autograde.course.loading import confinement, load_lab
        from autograde.grading.pool import Job, grade_many

        loaded = load_lab(course, lab, entry, run_all)
        job = Job(course, loaded, current, confinement(course, sandbox))
        with contextlib.closing(grade_many(job, stale, workers or usable_cores())) as graded:
            for batch in _batches(track(graded, len(stale))):
                save(course, lab, entry, batch, records)
    Store(course).put(
        "stage", lab, {"checked": time.time()} | ({"graded": time.time()} if stale else {})
    )
    return len(stale)


def save(
    course: Course,
    lab: str,
    entry: Registered,
    batch: Mapping[str, Record],
    previous: Mapping[str, Record],
) -> None:
    """The gradebook first: a crash between the two only means grading these again."""
    store = Store(course)
    for student, record in batch.items():
        if record.status != "graded" and student in previous:  # what any manual marks were for
            record.answers = previous[student].answers
    save_records(Gradebook(course), entry, batch, previous, store.get("extension", lab))
    store.put("record", lab, {student: vars(record) for student, record in batch.items()})


def _batches(graded: Graded) -> Iterator[dict[str, Record]]:
    batch: dict[str, Record] = {}
    due = time.monotonic() + SAVE_EVERY_SECONDS
    for student, record in graded:
        batch[student] = record
        if time.monotonic() >= due or len(batch) >= 500:
            yield batch
            batch, due = {}, time.monotonic() + SAVE_EVERY_SECONDS
    if batch:
        yield batch
