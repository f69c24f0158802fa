"""Nothing is lost: to a crash, to a second run, or to a regrade."""

import json
import signal
import sqlite3
import subprocess
import time

import psutil
import pytest

from tests.support import (
    FULL,
    LAB,
    autograde,
    cell_of,
    environment,
    exported,
    gradebook,
    graded,
    hand_in,
    lost,
    mark,
    position,
    refusal,
    snapshot,
    work,
)

WRONG = "def mae_loss(X, y, w):\n    return 1.0"


def start(course, *options):
    command = ["autograde", "grade", LAB, *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return psutil.Popen(command, cwd=course, env=environment(TMPDIR=str(course.parent)), **pipes)


def edit_source(course, change):
    path = course / "solutions" / LAB / f"{LAB}.ipynb"
    notebook = json.loads(path.read_text())
    change(notebook)
    path.write_text(json.dumps(notebook))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_leaves_nothing_running_and_the_next_one_finishes(course, how):
    hand_in(course, "a-endless", work(mae_loss="def mae_loss(X, y, w):\n    while True: pass"))
    for number in range(30):
        hand_in(course, f"s{number}", work())
    for wanted in (1, 6, 12):
        process = start(course, "--workers", "2")
        while len(list(course.glob("autograded/*"))) < wanted and process.poll() is None:
            time.sleep(0.01)
        family = process.children(recursive=True)
        assert family
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[0]
        _, alive = psutil.wait_procs(family, timeout=10)
        assert all(member.status() == psutil.STATUS_ZOMBIE for member in alive)
        db = sqlite3.connect(course / "gradebook.db")
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        counts = "SELECT (SELECT count(*) FROM grade), count(*) FROM submitted_assignment"
        grades, submissions = db.execute(counts).fetchone()
        assert grades == 10 * submissions
    assert [row["score"] for row in graded(course).values()] == [FULL - 1] + [FULL] * 30


def test_two_runs_at_once_grade_each_student_once_while_a_marker_works(course):
    hand_in(course, "first", work(written=True))
    autograde(course, "grade", LAB)
    for number in range(20):
        hand_in(course, f"s{number}", work())
    runs = [start(course), start(course)]
    while runs[0].poll() is None:
        mark(course, "first", "outlier_pull", 2)
    said = sorted(
        line for run in runs for line in run.communicate()[0].split("\n") if "Graded" in line
    )
    assert said == ["Graded 0; 21 unchanged.", "Graded 20; 1 unchanged."]
    with gradebook(course) as book:
        scores = sorted(submission.score for submission in book.assignment_submissions(LAB))
    assert scores == [FULL] * 20 + [FULL + 2]


def test_a_resubmission_is_regraded_and_manual_marks_are_kept_or_flagged(course):
    hand_in(course, "ada", work(written=True, mae_loss=WRONG))
    hand_in(course, "bo", work())
    autograde(course, "grade", LAB)
    mark(course, "ada", "step_size_limit", 2, comment="Well put.")
    mark(course, "ada", "outlier_pull", 1)
    assert (exported(course)["ada"]["status"], exported(course)["ada"]["score"]) == ("graded", 19)

    hand_in(course, "ada", b"")
    assert "the submission has changed" in exported(course)["ada"]["notes"][0]
    assert graded(course)["ada"]["score"] is None

    hand_in(course, "ada", work(written=True, outlier_pull="On second thoughts."))
    assert "Graded 1; 1 unchanged" in autograde(course, "grade", LAB).stdout
    for row in (exported(course)["ada"], graded(course, LAB, "--force")["ada"]):
        assert (row["status"], row["score"]) == ("needs-review", 20)
        assert row["notes"] == ["answer changed after it was marked: outlier_pull"]
    with gradebook(course) as book:
        assert book.find_comment("step_size_limit", LAB, LAB, "ada").comment == "Well put."
    mark(course, "ada", "outlier_pull", 0)
    assert exported(course)["ada"]["status"] == "graded"


def test_points_and_checks_change_with_one_edit_and_cells_are_refused(course):
    hand_in(course, "ada", work(written=True, mae_loss=WRONG))
    hand_in(
        course, "bo", work(standardize="def standardize(X):\n    return (X - X.mean(0)) / X.std(0)")
    )
    assert lost(graded(course)["bo"]) == {"standardize": 1.7}
    mark(course, "ada", "outlier_pull", 1)

    edit_source(
        course, lambda nb: cell_of(nb, "check_mse_loss")["metadata"]["nbgrader"].update(points=5)
    )
    checks = course / "solutions" / f"{LAB}.checks.py"
    checks.write_text(
        checks.read_text()
        + "standardize.edge.pop('a constant column')\nstandardize.mistakes.pop()\n"
    )
    rows = graded(course)
    assert [(row["score"], row["max_score"]) for row in rows.values()] == [(20, 24), (20, 24)]

    edit_source(course, lambda nb: nb["cells"].remove(cell_of(nb, "outlier_pull")))
    before = snapshot(course / "labs", course / "autograded")
    assert "cannot take added, removed or renamed cells (outlier_pull)" in refusal(
        course, "grade", LAB
    )
    assert snapshot(course / "labs", course / "autograded") == before
    assert exported(course)["ada"]["exercises"]["outlier_pull"]["score"] == 1


def test_rewording_the_lab_is_not_taken_for_a_students_edit(course):
    def question(notebook):
        return notebook["cells"][position(notebook, "outlier_pull") - 1]

    def reword(notebook):
        question(notebook)["source"] = "### Question 2\n\nWhy?"

    typed_there = work()
    question(typed_there)["source"] += " It pulls less."
    hand_in(course, "blank", work())
    hand_in(course, "typed-there", typed_there)
    edit_source(course, reword)
    autograde(course, "build", LAB)
    assert [row["status"] for row in graded(course).values()] == ["graded", "needs-review"]


def test_a_mark_above_lowered_points_waits_for_the_marker(course):
    hand_in(course, "ada", work(outlier_pull="So."))
    autograde(course, "grade", LAB)
    mark(course, "ada", "outlier_pull", 2)
    edit_source(
        course, lambda nb: cell_of(nb, "outlier_pull")["metadata"]["nbgrader"].update(points=1)
    )
    assert graded(course)["ada"]["status"] == "needs-review"
    mark(course, "ada", "outlier_pull", 1)
    assert exported(course)["ada"]["status"] == "graded"


def test_run_all_keeps_figures_and_changes_no_score(course):
    hand_in(course, "ada", work(mae_loss=WRONG))
    copy = course / "autograded" / "ada" / LAB / f"{LAB}.ipynb"
    rows = graded(course)
    assert "image/png" not in copy.read_text()
    assert graded(course, LAB, "--run-all") == rows
    assert copy.read_text().count("image/png") == 5
    assert "Finish mae_loss" in copy.read_text()


def test_a_store_from_a_newer_edition_is_refused(course):
    sqlite3.connect(course / ".autograde" / "store.db").execute("PRAGMA user_version = 99")
    assert "newer edition" in refusal(course, "export")
