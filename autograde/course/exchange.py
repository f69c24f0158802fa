"""Release, collect and give back through nbgrader's exchange."""

import time
from pathlib import Path

from autograde.authoring.copies import copied_answers
from autograde.cells import read_notebook
from autograde.course.edition import generate_into_gradebook, registered
from autograde.course.nbgrader_calls import run_nbgrader
from autograde.errors import UserError
from autograde.grading.intake.folder import SECRET_FILE, TIMESTAMP_FILE
from autograde.grading.layout import Course
from autograde.grading.store import Store


def prepare_release(course: Course, lab: str, reveal: bool) -> list[str]:
    """Build and register the lab. Returns the earlier labs' answers that it shows."""
    if not course.is_book_lab(lab):
        generate_into_gradebook(course, lab)
        return []
    from autograde.course.build import build, refuse_strays

    refuse_strays(course, lab)
    cells = read_notebook(course.source(lab) / f"{lab}.ipynb")["cells"]
    revealed = [(origin, exercise) for _, origin, exercise in copied_answers(cells)]
    for origin, exercise in revealed:
        stage = Store(course).get("stage", origin)
        if "released" in stage and not Store(course).keys("record", origin) and not reveal:
            raise UserError(
                f"{lab} shows the answer to {exercise} of {origin}, which is released and not "
                "yet graded; grade that lab first, or pass --reveal."
            )
    registered(course, lab)
    build(course, lab)  # labs/ may have been edited although the source was not
    return [f"{exercise} of {origin}" for origin, exercise in revealed]


def release(course: Course, lab: str) -> None:
    from nbgrader.exchange import ExchangeFactory

    run_nbgrader(ExchangeFactory(config=course.config).release_assignment, course, lab, force=True)


def mark_stage(course: Course, lab: str, stage: str) -> None:
    Store(course).put("stage", lab, {stage: time.time()})


def collect(course: Course, lab: str) -> list[str]:
    """Returns nbgrader's warnings, such as that a folder belongs to another user."""
    from autograde.course.collector import Collect

    if not course.uses_exchange:
        raise UserError(
            f"Nothing was released to the exchange; for a download or a folder of work, run "
            f"`autograde collect {lab} --from PATH`."
        )
    return run_nbgrader(Collect, course, lab, update=True)


def _is_text(path: Path) -> bool:
    return path.exists() and path.read_bytes().isascii()


def release_feedback(course: Course, lab: str) -> int:
    """Put the pages in the exchange for those who submitted through it, and count them."""
    folders = {s: course.folder("feedback", s, lab) for s in course.submitters(lab)}
    reachable = {
        student
        for student, folder in folders.items()
        if all(_is_text(folder / name) for name in (SECRET_FILE, TIMESTAMP_FILE))
    }
    if not reachable or not course.uses_exchange:
        return 0
    from nbgrader.exchange import ExchangeFactory
    from traitlets.config import Config

    others = {p.name for p in course.folder("feedback", ".", ".").iterdir()} - reachable
    places = {**course.config["CourseDirectory"], "student_id_exclude": ",".join(others)}
    chosen = Course(course.root, Config({**course.config, "CourseDirectory": places}))
    run_nbgrader(ExchangeFactory(config=course.config).release_feedback, chosen, lab)
    return len(reachable)
