"""A student's own check of a notebook file, through the grader's intake and runner."""

import contextlib
from pathlib import Path

from autograde.checking.calling import read_probes
from autograde.checking.cases import read_cases
from autograde.errors import UserError
from autograde.files import CASES_FILE, book_root
from autograde.grading.exercises import ExerciseGrader, Marked
from autograde.grading.intake.choose import Submission, choose
from autograde.grading.intake.folder import File, walk, within_limits
from autograde.grading.intake.reading import Unreadable
from autograde.grading.intake.template import Template
from autograde.grading.lab import FLAG_IMPORTS, BookChecks, Lab
from autograde.grading.runner import sandbox
from autograde.grading.runner.nursery import Confinement, Nursery


def check_notebook(path: Path) -> tuple[dict[str, Marked], list[str]]:
    """Each exercise's result on the visible cases, and the notes that the grader would make."""
    if not path.exists():
        raise UserError(f"There is no file {path}; give the path of a notebook.")
    home = path if path.is_dir() else path.parent
    folders = [home]
    if not (home / CASES_FILE).exists():
        with contextlib.suppress(UserError):  # a notebook on its own may be any lab of the book
            folders = [file.parent for file in book_root().glob(f"labs/*/{CASES_FILE}")]
    labs = {folder: read_cases(folder / CASES_FILE) for folder in folders}
    templates = [Template(cases.name, cases.cells) for cases in labs.values()]
    submission = _take_in(path, templates)
    name, rebuilt = next(iter(submission.notebooks.items()))
    folder = next(folder for folder, cases in labs.items() if cases.name == name)
    if len(templates) > 1:
        submission = _take_in(path, [rebuilt.template])

    checks = BookChecks(labs[folder], read_probes(folder), watched_imports=FLAG_IMPORTS)
    confinement = Confinement(sandbox=not sandbox.why_unavailable())
    warm_up = Lab(name, [rebuilt.template], checks).warm_up
    with contextlib.closing(Nursery(confinement, warm_up)) as nursery:
        nursery.reset(submission.files)
        grader = ExerciseGrader(nursery, checks, rebuilt)
        marked = grader.grade()
    notes = submission.notes + submission.flags + grader.flags()
    return marked, notes + [f"{cell}: no written answer yet" for cell in rebuilt.unwritten]


def _take_in(path: Path, templates: list[Template]) -> Submission:
    try:
        if path.is_dir():
            return choose(within_limits(walk(path.resolve())), templates)
        chosen = [path, *(p for p in path.parent.glob("*.py") if p != path)]
        files = [File(p.name, p.stat().st_size, 0, p.read_bytes) for p in chosen]
        return choose(files, templates)
    except Unreadable as error:
        advice = "In a study workspace, `autograde study --update` mends it."
        raise UserError(f"The grader could not read this: {error}. {advice}") from None
