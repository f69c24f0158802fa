"""Courses that were made for plain nbgrader."""

import json
import shutil
from pathlib import Path

import nbgrader
import pytest
from nbgrader.coursedir import CourseDirectory

from autograde.cells import new_cell, new_notebook
from autograde.course.generated import save
from autograde.grading.layout import DEFAULTS
from tests.support import (
    autograde,
    feedback_page,
    gradebook,
    graded,
    hand_in,
    refusal,
    run,
    with_cell,
)

GUIDE = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"


def rows_of(course):
    with gradebook(course) as book:
        return {
            (submission.student_id, notebook.name): (
                submission.timestamp,
                notebook.late_submission_penalty,
                {g.name: (g.auto_score, g.needs_manual_grade) for g in notebook.grades},
                {c.name: c.auto_comment for c in notebook.comments},
            )
            for submission in book.assignment_submissions("ps1")
            for notebook in submission.notebooks
        }


def test_our_defaults_are_nbgraders():
    assert {name: getattr(CourseDirectory(), name) for name in DEFAULTS} == DEFAULTS


def test_nbgraders_example_course_gets_the_same_gradebook(tmp_path):
    stock = tmp_path / "stock"
    shutil.copytree(GUIDE / "source" / "ps1", stock / "source" / "ps1")
    shutil.copy(GUIDE / "source" / "header.ipynb", stock / "source")
    shutil.copytree(GUIDE / "submitted", stock / "submitted")
    (stock / "nbgrader_config.py").write_text(
        "c.IncludeHeaderFooter.header = 'source/header.ipynb'\n"
        "c.LateSubmissionPlugin.penalty_method = 'zero'\n"
    )
    run(stock, "nbgrader", "generate_assignment", "ps1")
    with gradebook(stock) as book:
        book.update_or_create_assignment("ps1", duedate="2015-02-02 15:00:00 America/Los_Angeles")
    shutil.copytree(stock / "release" / "ps1", stock / "submitted" / "blank" / "ps1")
    ours = shutil.copytree(stock, tmp_path / "ours")
    run(stock, "nbgrader", "autograde", "ps1")
    autograde(ours, "grade", "ps1")
    assert len(rows_of(stock)) == 6
    assert rows_of(ours) == rows_of(stock)
    autograde(ours, "feedback", "ps1")
    assert "squares" in feedback_page(ours, "hacker", "ps1", "problem1")
    run(ours, "nbgrader", "generate_feedback", "ps1", "--force")


def marked(source, name, **role):
    flags = {"grade": False, "locked": False, "solution": False, "schema_version": 3}
    metadata = {"nbgrader": {**flags, "grade_id": name, **role}}
    return new_cell("code", source, name) | {"metadata": metadata}


TESTS = {
    "plain": ("assert double(2) == 4", 2),
    "hidden": ("### BEGIN HIDDEN TESTS\nassert double(7331) == 14662\n### END HIDDEN TESTS", 2),
    "partial": ("double(1) / 4", 0.5),
    "data": ("assert open('data/n.txt').read() == 'instructor'", 2),
    "warning": ("import warnings\nwarnings.warn('careful')", 2),
    "numpy_zero": ("np.float64(0.0)", 0),
    "false": ("double(1) == 3", 0),
    "negative": ("-1.0", 0),
    "rounded_up": ("2.0000000001", 2),
    "annotated": ("def f(x: int): pass\nassert f.__annotations__['x'] is int", 2),
    "captured": ("assert out.stdout == 'hello\\n'", 2),
    "module": ("import datasets\nassert datasets.OURS", 2),
    "silenced": ("double(0);", 2),
    "stops_at_a_failure": ("assert False\n1.0", 0),
}


@pytest.fixture(scope="module")
def plain_course(tmp_path_factory):
    course = tmp_path_factory.mktemp("plain")
    answer = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    cells = [
        new_cell("code", "%matplotlib inline\nimport numpy as np", "imports"),
        marked(answer, "double", solution=True),
        new_cell("code", "%%capture out\nprint('hello')", "capture"),
        *(
            marked(text, name, grade=True, locked=True, points=2)
            for name, (text, _) in TESTS.items()
        ),
    ]
    save(new_notebook(cells), course / "source" / "ps" / "ps.ipynb")
    (course / "source" / "ps" / "data").mkdir()
    (course / "source" / "ps" / "data" / "n.txt").write_text("instructor")
    (course / "source" / "ps" / "datasets.py").write_text("OURS = True")
    (course / "nbgrader_config.py").write_text("c.Execute.timeout = 1\n")
    autograde(course, "release", "ps", "--zip", "ps.zip")

    def answering(source):
        notebook = json.loads((course / "release" / "ps" / "ps.ipynb").read_text())
        notebook["cells"][1]["source"] = source or notebook["cells"][1]["source"]
        return notebook

    right = "def double(x):\n    return 2 * x"
    nosy = "seen = []\ndef double(x):\n    seen.append(x); print(seen); assert x < 99, x\n"
    nosy += "    return 2 * x"
    for student, content in {
        "right": {"ps.ipynb": answering(right), "data/n.txt": "student"},
        "retyped": with_cell(answering(""), right),
        "endless": with_cell(
            answering(f"{right}\nwhile True: pass"), "import os\nos._exit(1)", "double"
        ),
        "shells-out": answering("out = !echo 2\ndef double(x):\n    return int(out[0]) * x"),
        "nosy": with_cell(answering(nosy), "print(seen)"),
    }.items():
        hand_in(course, student, content, "ps")
    return course, graded(course, "ps")


@pytest.mark.parametrize("student", ["right", "retyped", "endless"])
def test_asserts_hidden_regions_partial_credit_and_supporting_files(plain_course, student):
    scores = {name: mark["score"] for name, mark in plain_course[1][student]["exercises"].items()}
    assert scores == {name: score for name, (_, score) in TESTS.items()}


def test_feedback_shows_no_hidden_test_even_through_printing(plain_course):
    course, rows = plain_course
    assert rows["nosy"]["exercises"]["hidden"]["score"] == 0
    autograde(course, "feedback", "ps")
    page = feedback_page(course, "nosy", "ps")
    assert "A hidden test failed (AssertionError)" in page
    assert "[2, 1" in page
    assert "7331" not in page


def test_marks_lost_to_the_sandbox_are_flagged(plain_course):
    assert plain_course[1]["shells-out"]["status"] == "needs-review"
    assert plain_course[1]["right"]["status"] == "graded"


def test_answers_that_share_a_name_a_shell_test_and_a_mended_test(tmp_path):
    steps = {
        "first": ("xs = [3, 1, 2]", "assert len(xs) == 3"),
        "second": ("xs = sorted(xs)", "assert xs == [1, 2, 4]"),
        "third": ("xs = xs[:2]", "assert xs == [1, 2]"),
        "fourth": ("pass", "%%bash\ngrep hello a.txt"),
    }
    cells = []
    for name, (answer, test) in steps.items():
        cells.append(marked(answer, name, solution=True))
        cells.append(marked(test, f"test_{name}", grade=True, locked=True, points=1))
    source = tmp_path / "source" / "ps" / "ps.ipynb"
    save(new_notebook(cells), source)
    run(tmp_path, "nbgrader", "generate_assignment", "ps")
    hand_in(tmp_path, "ada", source.read_text().replace("xs = sorted(xs)", "xs.sort()"), "ps")

    def scores():
        exercises = graded(tmp_path, "ps")["ada"]["exercises"]
        return [exercises[f"test_{name}"]["score"] for name in steps]

    assert scores() == [1, 0, 1, None]
    source.write_text(source.read_text().replace("[1, 2, 4]", "[1, 2, 3]"))
    assert scores() == [1, 1, 1, None]


def test_another_language_is_refused_in_one_sentence(plain_course, tmp_path):
    course = shutil.copytree(plain_course[0], tmp_path / "course")
    for path in course.glob("[sr]*e/ps/ps.ipynb"):
        path.write_text(path.read_text().replace('"language": "python"', '"language": "R"'))
    assert "kernel for R" in refusal(course, "grade", "ps")
