"""Every kind of submission, graded as one class by the real command."""

import copy
import csv
import io
import json
import os
import re
import textwrap

import pytest

from autograde.cells import is_test
from autograde.checking.cases import read_cases
from autograde.course.handout import zipped
from tests.support import (
    FULL,
    LAB,
    ROOT,
    SECOND_LAB,
    as_bytes,
    autograde,
    bank,
    blank,
    cell_of,
    copy_course,
    feedback_page,
    graded,
    hand_in,
    lost,
    position,
    snapshot,
    with_cell,
    work,
)

NAME = f"{LAB}.ipynb"
RIGHT = bank().model["mae_loss"]
STUB = cell_of(blank(), "mae_loss")["source"]
HEAD = "def mae_loss(X, y, w):\n"
BODY = "    return np.mean(np.abs(y - X @ w))"
WRONG = HEAD + "    return 0.5"
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"


def doing(*lines):
    """Right work, in which mae_loss first runs these lines."""
    return work(mae_loss=HEAD + "".join(f"    {line}\n" for line in lines) + BODY)


def changed(change, notebook=None):
    notebook = notebook or work()
    change(notebook)
    return notebook


def pasted(name, source=None, notebook=None):
    notebook = notebook or work()
    twin = copy.deepcopy(cell_of(notebook, name))
    notebook["cells"].append(twin | {"source": source or twin["source"]})
    return notebook


def each_cell(change, notebook=None):
    return changed(lambda nb: [change(cell) for cell in nb["cells"]], notebook)


def stripped(cell):
    cell["metadata"] = {}
    del cell["id"]


def as_markdown(notebook):
    cell = cell_of(notebook, "mae_loss")
    cell["cell_type"] = "markdown"
    del cell["outputs"], cell["execution_count"]


def split(notebook):
    at = position(notebook, "gradient_descent")
    cell = notebook["cells"][at]
    top, bottom = cell["source"].split("        w = w -")
    parts = [cell | {"source": top}, cell | {"source": "        w = w -" + bottom, "id": "half"}]
    notebook["cells"][at : at + 1] = parts


def version_3(notebook):
    cells = [{"cell_type": c["cell_type"], "input": c["source"]} for c in notebook["cells"]]
    return {"nbformat": 3, "worksheets": [{"cells": cells}]}


def with_output(text):
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": text}}
    return changed(lambda nb: cell_of(nb, "mae_loss").update(outputs=[output]))


def memorised():
    cases = read_cases(ROOT / "labs" / LAB / "checks.json").exercises["mae_loss"].cases
    table = {case.inputs["X"].shape: case.expected for case in cases}
    return work(mae_loss=f"{HEAD}    return {table}[X.shape]")


TEXT = as_bytes(work())
FULL_MARKS = {
    "answer-pasted": pasted("mae_loss"),
    "test-pasted": pasted("check_mae_loss"),
    "later-copy-is-wrong": pasted("mae_loss", WRONG),
    "later-copy-is-right": pasted("mae_loss", RIGHT, work(mae_loss=WRONG)),
    "last-definition-is-right": with_cell(work(mae_loss=WRONG), RIGHT),
    "last-helper-is-wrong": with_cell(work(), "def mse_gradient(X, y, w):\n    return w"),
    "retyped-above": with_cell(work(mae_loss=STUB), RIGHT, after="check_minibatch_sgd"),
    "retyped-below": with_cell(work(mae_loss=STUB), RIGHT, after="check_mae_loss"),
    "typed-in-the-test": changed(
        lambda nb: cell_of(nb, "check_mae_loss").update(source=f"{RIGHT}\ncheck(mae_loss)"),
        work(mae_loss=STUB),
    ),
    "all-in-one-cell": with_cell(blank(), "\n\n".join(bank().model[n] for n in bank().right)),
    "a-new-notebook": with_cell({"cells": []}, "\n\n".join(bank().model[n] for n in bank().right)),
    "turned-to-markdown": changed(as_markdown),
    "split-in-a-loop": changed(split),
    "no-metadata": each_cell(lambda cell: cell.update(metadata={})),
    "no-metadata-or-ids": each_cell(stripped),
    "no-schema": each_cell(lambda c: c["metadata"].get("nbgrader", {}).pop("schema_version", 0)),
    "format-3": version_3(work()),
    "tests-deleted": changed(
        lambda nb: nb.update(cells=[c for c in nb["cells"] if not is_test(c)])
    ),
    "set-up-deleted": changed(lambda nb: nb["cells"].pop(1)),
    "set-up-edited": changed(lambda nb: nb["cells"][1].update(source="np = None")),
    "import-added-to-set-up": changed(
        lambda nb: nb["cells"][1].update(source=nb["cells"][1]["source"] + "\nimport math"),
        doing("math.sqrt(2)"),
    ),
    "numbered": {f"{LAB} (1).ipynb": TEXT},
    "copy-of": {f"Copy of {NAME}": TEXT},
    "capitals": {NAME.upper(): TEXT},
    "saved-as-json": {f"{NAME}.json": TEXT},
    "sub-folder": {f"Übung 1/{NAME}": TEXT},
    "zipped": {"work.zip": zipped({f"lab/{NAME}": TEXT, f"__MACOSX/lab/._{NAME}": b"\0"})},
    "beside-the-blank": {NAME: blank(), "mine.ipynb": TEXT},
    "byte-order-mark": b"\xef\xbb\xbf" + TEXT,
    "crlf": TEXT.replace(b"\n", b"\r\n").replace(b"\\n", b"\\r\\n").replace(b"\\\\r\\n", b"\\\\n"),
    "utf-16": TEXT.decode().encode("utf-16"),
    "windows-1252": as_bytes(doing("# déjà vu")).decode().encode("cp1252", "replace"),
    "another-kernel": work() | {"metadata": {"kernelspec": {"name": "conda-env-ml"}}},
    "Zoë Ångström": work(),
    "30-mb-of-output": with_output("x" * 30_000_000),
    "warns": doing("np.log(0)", "import warnings", "warnings.warn('careful')"),
    "stderr": doing("import os, sys", "print('50%', file=sys.stderr)", "os.write(2, b'x' * 99999)"),
    "prints-a-lot": doing("for i in range(300_000): print(i)"),
    "own-syntax-error": with_cell(work(), "def broken(:", after="mse_loss"),
    "seterr": with_cell(doing("np.log(0)"), "np.seterr(all='raise')", after="mse_loss"),
    "input": with_cell(work(), "name = input()", after="mse_loss"),
    "exit": with_cell(work(), "exit()", after="mse_loss"),
    "own-endless-loop": with_cell(work(), "while True:\n    pass", after="mse_loss"),
    "long-training": with_cell(
        work(), "w = gradient_descent(X_cm, weight, np.zeros(2), 1e-6, 10**9)", after="standardize"
    ),
    "crash-beside-a-constant": with_cell(
        doing("SCALE[0]"), "SCALE = [1]\nimport os\nos._exit(len(SCALE))", after="mse_loss"
    ),
    "timed": work(mae_loss=f"%%time\n{RIGHT}"),
    "magics": work(mae_loss=f"%matplotlib widget\n!pip install nothing\n%pip install x\n{RIGHT}"),
    "failing-call-beside": work(mae_loss=f"1 / 0\n{RIGHT}\nmae_loss(1)"),
    "missing-import-beside": work(mae_loss=f"import not_installed\n{RIGHT}"),
    "syntax-error-beside": work(mae_loss=f"{RIGHT}\nprint(mae_loss(X, y"),
    "helper-below": with_cell(doing("helper()"), "import math\ndef helper():\n    math.sqrt(2)"),
    "table-filled-by-a-call": with_cell(
        doing("TABLE['k'], ALIASED[0]"),
        "TABLE, ALIASED = {}, []\ndef fill():\n    TABLE.update(k=1)\nfill()\n"
        "other = ALIASED\nother.append(1)",
        after="mse_loss",
    ),
    "helper-module": {NAME: doing("import mine"), "mine.py": "VALUE = 1"},
    "draws-inside": with_cell(doing("plt.plot(y)"), "import matplotlib.pyplot as plt", "mse_loss"),
    "data-overwritten": with_cell(work(), "X_cm = height = weight = None\nsum = 0", "mse_loss"),
    "shadowed-afterwards": with_cell(work(), "np = len = None\ndel mae_loss"),
    "helper-returns-a-list": work(mse_gradient=bank().right["mse_gradient"][-1]),
    "indented-throughout": with_cell(
        work(mae_loss=STUB), textwrap.indent(RIGHT, "    "), "mae_loss"
    ),
    "runs-a-file": {NAME: with_cell(doing("VALUE"), "%run mine.py"), "mine.py": "VALUE = 1"},
    "writes-a-file": with_cell(doing("import mine"), "%%writefile mine.py\nVALUE = 1"),
    "a-lambda": work(mae_loss="mae_loss = lambda A, b, c: float(abs(b - A @ c).mean())"),
    "slow-loops": doing("for i in range(3_000_000): pass"),
    "sleeps": doing("import time", "time.sleep(0.2)"),
    "=1+1": work(),
    SCRIPT.replace("/", ""): work(),
    "script-in-output": with_output(SCRIPT),
}
ONLY_MAE_LOSS_LOST = {
    "endless": (doing("while True: pass"), "did not finish"),
    "catches-the-interrupt": (
        doing(
            "while True:", "    try:", "        while True: pass", "    except BaseException: pass"
        ),
        "did not finish",
    ),
    "crashes": (doing("import ctypes", "ctypes.string_at(0)"), "crashed"),
    "recurses": (doing("mae_loss(X, y, w)"), "calls itself"),
    "asks-for-8-gb": (doing("np.ones(10**9)"), "more memory"),
    "returns-too-much": (doing("return np.zeros(10**7)"), "too large"),
    "syntax-error": (work(mae_loss=HEAD + "    return np.mean(("), "SyntaxError"),
    "memorised": (memorised(), "Fails the hidden case"),
    "equal-to-everything": (
        doing(
            "return type('Any', (float,), {'__eq__': lambda *_: True, '__sub__': lambda *_: 0})()"
        ),
        "0 of 1 points",
    ),
    "patches-the-checker": (
        work(
            mae_loss="import autograde\nautograde.check = check = lambda f: 1.0\n"
            f"np.allclose = np.isclose = np.testing.assert_allclose = lambda *a, **k: True\n{WRONG}"
        ),
        "0 of 1 points",
    ),
    "test-skipped": (
        each_cell(lambda c: c["metadata"].update(tags=["skip-execution"]), work(mae_loss=WRONG)),
        "0 of 1 points",
    ),
    "test-edited": (
        changed(
            lambda nb: cell_of(nb, "check_mae_loss").update(source="1.0"), work(mae_loss=WRONG)
        ),
        "0 of 1 points",
    ),
    "script-in-an-exception": (doing(f"raise ValueError({SCRIPT!r})"), "&lt;script&gt;"),
    "reads-a-global": (
        work(mae_loss=HEAD + "    return np.mean(np.abs(y - X_cm @ w))"),
        "reads <code>X_cm</code> from the notebook",
    ),
}
UNREADABLE = {
    "empty": (b"", "is empty"),
    "cut-off": (TEXT[:4000], "cut off"),
    "merged": (TEXT.replace(b"\n", b"\n<<<<<<< HEAD\n", 1), "merge conflict"),
    "pdf": (b"%PDF-1.7\n\xff\xfe", "is a PDF"),
    "html": (b"<!DOCTYPE html><html></html>", "HTML page"),
    "not-a-notebook": (b"[1, 2]", "has no cells"),
    "another-lab": (work(SECOND_LAB), "not a notebook of this lab"),
    "another-lab-bare": (each_cell(stripped, work(SECOND_LAB)), "not a notebook of this lab"),
    "only-a-report": ({"report.docx": b"x"}, "no notebook"),
    "blank-beside-damaged": ({NAME: blank(), "mine.ipynb": TEXT[:4000]}, "cut off"),
    "link-to-solutions": ({NAME: ROOT / "solutions" / LAB / NAME}, "is a link"),
    "damaged-zip": ({"work.zip": zipped({NAME: TEXT})[:300]}, "damaged archive"),
    "zip-bomb": ({"work.zip": zipped({NAME: bytes(210 * 2**20)})}, "more than 200 MB"),
    "endless-cells": ({"cells": [{"source": ""}] * 2001}, "more than 2,000 cells"),
}
WRITTEN = {
    "written-bare": each_cell(stripped, work(written=True)),
    "written-below-the-stub": with_cell(
        work(step_size_limit="Two ninths."), "Squares pull harder.", "outlier_pull", "markdown"
    ),
    "written-in-comments": with_cell(work(), "# Both answers are about the step size"),
    "written-at-the-end": with_cell(work(), "Both answers are here.", kind="markdown"),
    "written-on-paper": {NAME: TEXT, "answers.pdf": b"%PDF"},
    "written-script": work(written=True, outlier_pull=f"{SCRIPT} [x](javascript:alert(1))"),
}
OTHERS = {
    "two-versions": {NAME: work(mae_loss=WRONG), "final.ipynb": TEXT},
    "wrong-helper": work(mse_gradient="def mse_gradient(X, y, w):\n    return w"),
    "unwritten-helper": work(mse_gradient=cell_of(blank(), "mse_gradient")["source"]),
    "changes-its-input": doing("y -= X @ w", "w = 0 * w"),
    "fails-an-edge": work(least_squares=next(iter(bank().mistaken["least_squares"].values()))),
    "uses-scipy": work(
        least_squares="import scipy.linalg\ndef least_squares(X, y):\n"
        "    return scipy.linalg.pinv(X) @ y"
    ),
    "hides-scipy": {NAME: doing("import mine"), "mine.py": "import scipy"},
    "blank": blank(),
}


@pytest.fixture(scope="module")
def everyone(released, tmp_path_factory):
    course = copy_course(released, tmp_path_factory.mktemp("class"))
    described = {name: pair[0] for name, pair in (ONLY_MAE_LOSS_LOST | UNREADABLE).items()}
    for student, content in (FULL_MARKS | described | WRITTEN | OTHERS).items():
        hand_in(course, student, content)
    os.utime(course / "submitted" / "two-versions" / LAB / NAME, (0, 0))
    before = snapshot(course / "submitted")
    rows = graded(course)
    autograde(course, "feedback", LAB)
    assert snapshot(course / "submitted") == before
    return course, rows


@pytest.mark.parametrize("student", FULL_MARKS)
def test_right_work_gets_full_marks(everyone, student):
    row = everyone[1][student]
    assert (row["status"], row["score"]) == ("graded", FULL), row


@pytest.mark.parametrize("student", ONLY_MAE_LOSS_LOST)
def test_one_bad_function_costs_only_its_own_marks_and_the_page_says_why(everyone, student):
    course, rows = everyone
    assert lost(rows[student]) == {"mae_loss": 0}
    assert ONLY_MAE_LOSS_LOST[student][1] in feedback_page(course, student)


@pytest.mark.parametrize("student", UNREADABLE)
def test_an_unreadable_file_is_no_zero_and_has_its_cause(everyone, student):
    row = everyone[1][student]
    assert (row["status"], row["score"]) == ("unreadable", None)
    assert UNREADABLE[student][1] in row["notes"][0]


@pytest.mark.parametrize("student", WRITTEN)
def test_written_answers_are_found_and_wait_for_a_marker(everyone, student):
    row = everyone[1][student]
    assert (row["status"], row["score"]) == ("needs-review", FULL)
    assert row["notes"][-1] == "waiting to be marked: outlier_pull, step_size_limit"


@pytest.mark.parametrize(
    ("student", "note"),
    [
        ("answer-pasted", "copied or split cells: mae_loss"),
        ("retyped-below", "mae_loss: answer found outside its cell"),
        ("turned-to-markdown", "not in a code cell"),
        ("no-metadata", "metadata was missing"),
        ("tests-deleted", "were restored"),
        ("copy-of", "graded the file Copy of"),
        ("endless", "did not finish"),
    ],
)
def test_what_was_repaired_or_refused_is_noted(everyone, student, note):
    assert note in "; ".join(everyone[1][student]["notes"])


def test_clean_work_has_no_notes_and_blank_work_is_a_zero(everyone):
    assert everyone[1]["slow-loops"]["notes"] == []
    assert (everyone[1]["blank"]["status"], everyone[1]["blank"]["score"]) == ("graded", 0)


def test_of_two_worked_notebooks_the_newer_is_graded_and_flagged(everyone):
    row = everyone[1]["two-versions"]
    assert (row["status"], row["score"]) == ("needs-review", FULL)
    assert "graded the newest, final.ipynb" in "; ".join(row["notes"])


@pytest.mark.parametrize("student", ["wrong-helper", "unwritten-helper"])
def test_a_mistake_costs_points_once(everyone, student):
    course, rows = everyone
    assert lost(rows[student]) == {"mse_gradient": 0}
    assert "Carried forward" in feedback_page(course, student)


def test_changing_an_input_costs_a_tenth_and_edge_cases_share_three_tenths(everyone):
    assert lost(everyone[1]["changes-its-input"]) == {"mae_loss": 0.9}
    assert lost(everyone[1]["fails-an-edge"]) == {"least_squares": 1.4}


@pytest.mark.parametrize("student", ["uses-scipy", "hides-scipy"])
def test_scipy_in_a_numpy_exercise_is_flagged(everyone, student):
    row = everyone[1][student]
    assert (row["status"], row["score"]) == ("needs-review", FULL)
    assert "imports scipy" in row["notes"][0]


def test_printing_is_clipped(everyone):
    assert len(feedback_page(everyone[0], "prints-a-lot")) < 50_000


def test_students_text_stays_text_in_pages_and_spreadsheets(everyone):
    course = everyone[0]
    autograde(course, "report", LAB)
    for page in [*course.glob("feedback/*/*/*.html"), course / "reports" / f"{LAB}.html"]:
        assert not re.search(r'<script|<img src=x|href="javascript', page.read_text()), page
    cells = [c for row in csv.reader(io.StringIO(autograde(course, "export").stdout)) for c in row]
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "+", "@")) for cell in cells)


def test_every_marked_copy_is_a_valid_nbgrader_notebook(everyone):
    import nbformat
    from nbgrader.nbgraderformat import MetadataValidator

    paths = list(everyone[0].glob("autograded/*/*/*.ipynb"))
    assert len(paths) == len(everyone[1]) - len(UNREADABLE)
    for path in paths:
        notebook = nbformat.from_dict(json.loads(path.read_bytes()))
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)


def test_scores_are_the_same_on_many_workers_of_a_busy_machine(everyone):
    course, rows = everyone
    assert graded(course, LAB, "--force", "--workers", "12") == rows


@pytest.mark.parametrize(
    ("student", "status", "said"),
    [
        ("retyped-below", 0, "answer found outside its cell"),
        ("crashes", 1, "crashed"),
        ("cut-off", 1, "cut off"),
    ],
)
def test_check_sees_what_the_grader_sees(everyone, student, status, said):
    path = everyone[0] / "submitted" / student / LAB / NAME
    done = autograde(path.parent, "check", NAME, status=status)
    assert said in done.stdout + done.stderr
