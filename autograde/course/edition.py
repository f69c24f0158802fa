"""Keep the gradebook and the hidden cases in step with a lab's source."""

import hashlib
import secrets
import shutil
import tempfile
from pathlib import Path

from traitlets.config import Config

from autograde.cells import grade_id, marks
from autograde.course.nbgrader_calls import run_nbgrader
from autograde.course.wordings import remember_wordings
from autograde.errors import UserError
from autograde.files import CASES_FILE, write_whole
from autograde.grading.gradebook import Gradebook, Registered
from autograde.grading.intake.folder import fingerprint
from autograde.grading.layout import Course
from autograde.grading.store import Store


def secret_seed(course: Course) -> str:
    path = course.private / "seed"
    if not path.exists():
        course.private.mkdir(mode=0o700, exist_ok=True)
        write_whole(path, secrets.token_hex(32))
    return path.read_text().strip()


def hidden_file(course: Course, lab: str) -> Path:
    return course.private / "hidden" / f"{lab}.json"


def registered(course: Course, lab: str) -> Registered:
    """The lab as the gradebook has it. It is first brought up to date with its source."""
    found = Gradebook(course).registered(lab)
    if course.is_book_lab(lab):
        stored = Store(course).get("source", lab).get("fingerprint")
        if (
            not found
            or stored != _source_print(course, lab)
            or not hidden_file(course, lab).exists()
        ):
            _register(course, lab, found)
            found = Gradebook(course).registered(lab)
    elif found:  # as under nbgrader, the gradebook's copy counts, until the source is edited
        now = _source_print(course, lab)
        if (stored := Store(course).get("source", lab).get("fingerprint")) != now:
            if stored:
                generate_into_gradebook(course, lab)
                found = Gradebook(course).registered(lab)
            Store(course).put("source", lab, {"fingerprint": now})
    if not found:
        raise UserError(f"{lab} is not in the gradebook yet; run `autograde release {lab}` first.")
    return found


def edition(course: Course, lab: str, entry: Registered) -> str:
    """A fingerprint of all that a lab's submissions are graded by."""
    parts = [
        _source_print(course, lab),
        sorted(entry.sources.items()),
        sorted((key, points) for key, (_, points) in entry.graded.items()),
        [sorted(course.config.get(name, {}).items()) for name in ("Execute", "Grader")],
        course.setting("Autograde", "exclude_overwriting"),
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _source_print(course: Course, lab: str) -> str:
    checks = course.checks_file(lab)
    hidden = checks.read_bytes() + secret_seed(course).encode() if checks.exists() else b""
    return hashlib.sha256(fingerprint(course.source(lab)).encode() + hidden).hexdigest()


def _register(course: Course, lab: str, entry: Registered | None) -> None:
    from autograde.authoring.draw import draw_hidden
    from autograde.authoring.source import load_source
    from autograde.checking.cases import read_cases
    from autograde.course.build import build

    source = load_source(course.source(lab).parent, lab)
    if entry and (Gradebook(course).submitted(entry) or course.submitters(lab)):
        now = {
            (grade_id(c), bool(marks(c).get("grade") or marks(c).get("task"))) for c in source.cells
        }
        before = {(key[1], key in entry.graded) for key in entry.sources}
        if changed := sorted({name for name, _ in now ^ before if name}):
            raise UserError(
                f"{lab} has submissions, so nbgrader cannot take added, removed or renamed cells "
                f"({', '.join(changed)}); undo that edit, or set an unwanted cell's points to 0."
            )
    build(course, lab)
    visible = read_cases(course.source(lab) / CASES_FILE)
    hidden = draw_hidden(source, visible, secret_seed(course))
    generate_into_gradebook(course, lab)
    write_whole(hidden_file(course, lab), hidden.dumps())
    Store(course).put("source", lab, {"fingerprint": _source_print(course, lab)})


def generate_into_gradebook(course: Course, lab: str) -> None:
    """Run nbgrader's generator on a copy, since it deletes the release folder when it fails."""
    from nbgrader.converters import GenerateAssignment

    with tempfile.TemporaryDirectory(dir=course.private) as scratch:
        inside = Path(scratch).relative_to(course.root)
        folders = {f"{step}_directory": str(inside / step) for step in ("source", "release")}
        places = {**course.config.get("CourseDirectory", {}), **folders}
        copy = Course(course.root, Config({**course.config, "CourseDirectory": places}))
        shutil.copytree(course.source(lab), copy.source(lab))
        run_nbgrader(GenerateAssignment, copy, lab)
        if not course.is_book_lab(lab):
            shutil.rmtree(course.released(lab), ignore_errors=True)
            shutil.copytree(copy.released(lab), course.released(lab))
    remember_wordings(course, lab)
