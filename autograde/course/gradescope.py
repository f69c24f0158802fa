"""A Gradescope autograder: the zip, and what its `run_autograder` calls."""

import contextlib
import json
import os
import sys
from pathlib import Path
from typing import Any

from autograde.cells import Notebook, checked_name, grade_id, is_test, is_written, marks
from autograde.checking.cases import read_cases
from autograde.course.edition import registered
from autograde.course.handout import student_wheel, zipped
from autograde.course.loading import load_lab
from autograde.course.pages import template
from autograde.files import write_whole
from autograde.grading.engine import grade_folder
from autograde.grading.intake.folder import walk
from autograde.grading.intake.template import Template
from autograde.grading.lab import BookChecks, Lab
from autograde.grading.layout import Course
from autograde.grading.runner.nursery import Confinement, Nursery
from autograde.grading.runner.sandbox import why_unavailable

SCRIPTS = ("setup.sh", "run_autograder")
NOBODY = 65534


def write_autograder(course: Course, name: str, path: Path) -> float:
    """Returns the points that need no marker."""
    lab = load_lab(course, name, registered(course, name))
    wheel, content = student_wheel()
    extras = "[torch]" if "torch" in lab.warm_up.imports else ""
    files = {s: template(f"{s}.j2").render(wheel=wheel, extras=extras).encode() for s in SCRIPTS}
    files |= {wheel: content} | {f"files/{file}": read() for file, read in lab.files.items()}
    fields = ("name", "cells", "metadata", "solved", "wordings")
    data: dict[str, Any] = {
        "name": lab.name,
        "cell_seconds": lab.cell_seconds,
        "templates": [{field: getattr(t, field) for field in fields} for t in lab.templates],
    }
    if lab.checks and lab.checks.hidden:
        plain = ("probes_source", "solution_cells", "watched_imports")
        data["checks"] = {field: getattr(lab.checks, field) for field in plain}
        files["visible.json"] = lab.checks.visible.dumps().encode()
        files["hidden.json"] = lab.checks.hidden.dumps().encode()
    write_whole(path, zipped(files | {"lab.json": json.dumps(data).encode()}, SCRIPTS))
    return sum(marks(c)["points"] for t in lab.templates for c in t.cells if is_test(c))


def run(root: Path) -> None:
    source = root / "source"
    lab = _read_lab(source)
    # Without Landlock, the container's root hands the code to a user who can open neither folder.
    reason = why_unavailable()
    if reason and os.getuid() != 0:
        sys.exit(f"There is no sandbox here ({reason}), and no way to change user.")
    for folder in (source, root / "results"):
        folder.mkdir(exist_ok=True)
        folder.chmod(0o700)
    confinement = Confinement(not reason, (source, root / "results"), NOBODY if reason else None)
    with contextlib.closing(Nursery(confinement, lab.warm_up)) as nursery:
        record, notebooks = grade_folder(lab, root / "submission", nursery)
    tests = [test for name, nb in notebooks.items() for test in _tests(nb, record.scores[name])]
    lines = [*record.notes, *record.flags]
    if record.status != "graded":
        lines.insert(0, "Your submission could not be read. Please hand it in again.")
    elif any(is_written(cell) for t in lab.templates for cell in t.cells):
        lines.append("Written answers are marked by hand, and are not in this score.")
    results = {
        "score": round(sum(test["score"] for test in tests), 4),
        "output": "\n".join(lines),
        "output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": [test | {"number": str(number)} for number, test in enumerate(tests, 1)],
    }
    write_whole(root / "results" / "results.json", json.dumps(results, indent=1))


def _read_lab(source: Path) -> Lab:
    data = json.loads((source / "lab.json").read_bytes())
    checks = None
    if "checks" in data:
        visible, hidden = (read_cases(source / f"{name}.json") for name in ("visible", "hidden"))
        checks = BookChecks(visible=visible, hidden=hidden, **data["checks"])
    found = walk(source / "files") if (source / "files").is_dir() else ()
    files = {file.name: file.read for file in found if file.read}
    templates = [Template(**fields) for fields in data["templates"]]
    return Lab(data["name"], templates, checks, files, data["cell_seconds"])


def _tests(notebook: Notebook, scores: dict[str, float | None]) -> list[dict[str, Any]]:
    tests = []
    for cell in filter(is_test, notebook["cells"]):
        score, points = scores[grade_id(cell)] or 0, marks(cell)["points"]
        texts = (
            o.get("text") or "\n".join(o.get("traceback", ())) or o["data"].get("text/plain", "")
            for o in cell["outputs"]
        )
        tests.append(
            {
                "name": checked_name(cell) or grade_id(cell),
                "score": score,
                "max_score": points,
                "status": "passed" if score == points else "failed",
                "output": "\n".join(texts),
                "output_format": "text",
                "visibility": "visible",
            }
        )
    return tests


if __name__ == "__main__":
    run(Path(sys.argv[1]).resolve())
