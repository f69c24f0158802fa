"""Run the real commands, and make notebooks to hand in."""

import copy
import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from autograde.cells import grade_id, new_cell
from autograde.course.generated import answer_bank

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
LAB, SECOND_LAB = "01-linear-regression", "06-logistic-regression"
FULL = 17  # LAB's points without the written answers
STOCK_CONFIG = """
c.Autograde.pop("sanitize_preprocessors")
c.Autograde.pop("autograde_preprocessors")
"""


def environment(**more):
    return os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | more


def run(folder, *command, status=0, **options):
    options.setdefault("env", environment())
    done = subprocess.run(
        [*map(str, command)], cwd=folder, capture_output=True, text=True, timeout=900, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def autograde(folder, *arguments, **options):
    done = run(folder, "autograde", *arguments, **options)
    assert "Traceback" not in done.stderr
    return done


def refusal(folder, *arguments):
    """The one sentence with which a command fails."""
    (line,) = autograde(folder, *arguments, status=1).stderr.strip().splitlines()
    return line


def exported(course, lab=LAB):
    rows = json.loads(autograde(course, "export", lab, "--format", "json").stdout)
    return {row["student"]: row for row in rows}


def graded(course, lab=LAB, *options):
    autograde(course, "grade", lab, *options)
    return exported(course, lab)


def lost(row):
    """The exercises short of full marks, with their scores; written answers aside."""
    written = ("step_size_limit", "outlier_pull")
    marks = row["exercises"].items()
    return {n: m["score"] for n, m in marks if m["score"] != m["max_score"] and n not in written}


def copy_course(course, folder):
    copied = shutil.copytree(course, folder / "course")
    with (copied / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Exchange.root = {str(folder / 'exchange')!r}\n")
    return copied


def gradebook(course):
    from nbgrader.api import Gradebook

    return Gradebook(f"sqlite:///{course}/gradebook.db", "course")


def mark(course, student, cell, score, lab=LAB, comment=None):
    """What formgrader does when a marker enters a score."""
    with gradebook(course) as book:
        grade = book.find_grade(cell, lab, lab, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(cell, lab, lab, student).manual_comment = comment
        book.db.commit()


@functools.cache
def bank(lab=LAB):
    return answer_bank(ROOT, lab)


def work(lab=LAB, *, written=False, **answers):
    """A notebook with every exercise right, apart from the given answers."""
    right = {n: text for n, text in bank(lab).model.items() if written or n in bank(lab).right}
    return bank(lab).notebook(right | answers)


def blank(lab=LAB):
    return copy.deepcopy(bank(lab).blank)


def position(notebook, name):
    return next(i for i, cell in enumerate(notebook["cells"]) if grade_id(cell) == name)


def cell_of(notebook, name):
    return notebook["cells"][position(notebook, name)]


def with_cell(notebook, source, after=None, kind="code"):
    at = position(notebook, after) + 1 if after else len(notebook["cells"])
    notebook["cells"].insert(at, new_cell(kind, source, f"own-{len(notebook['cells'])}"))
    return notebook


def as_bytes(content):
    if isinstance(content, dict):
        content = json.dumps(content, indent=1, ensure_ascii=False)
    return content.encode() if isinstance(content, str) else content


def hand_in(course, student, content, lab=LAB):
    """`content` is a notebook, its text, or files by name."""
    is_files = isinstance(content, dict) and not {"cells", "worksheets"} & content.keys()
    folder = course / "submitted" / student / lab
    for name, file in (content if is_files else {f"{lab}.ipynb": content}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(file, Path):
            (folder / name).symlink_to(file)
        else:
            (folder / name).write_bytes(as_bytes(file))
    return folder


def feedback_page(course, student, lab=LAB, notebook=None):
    return (course / "feedback" / student / lab / f"{notebook or lab}.html").read_text()


def snapshot(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mode) for path in files}
