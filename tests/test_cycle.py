"""The instructor's cycle on nbgrader's own exchange, commands and gradebook."""

import json
import os

import pytest

from tests.support import (
    FULL,
    LAB,
    ROOT,
    SECOND_LAB,
    STOCK_CONFIG,
    as_bytes,
    autograde,
    bank,
    blank,
    environment,
    exported,
    feedback_page,
    gradebook,
    graded,
    hand_in,
    mark,
    refusal,
    run,
    work,
)

PARTLY = work(
    written=True,
    mae_loss="def mae_loss(X, y, w):\n    return 1.0",
    least_squares=next(iter(bank().mistaken["least_squares"].values())),
)


def test_a_course_is_private_and_has_its_own_seed(released, tmp_path):
    autograde(tmp_path, "init", "mine")
    assert (tmp_path / "mine").stat().st_mode & 0o777 == 0o700
    seeds = {(c / ".autograde" / "seed").read_text() for c in (released, tmp_path / "mine")}
    assert len(seeds) == 2
    assert "is not empty" in refusal(tmp_path, "init", "mine")


def test_from_release_to_fetched_feedback(course, tmp_path):
    def next_step():
        return autograde(course, "status", "01").stdout

    autograde(course, "release", "01")
    assert "autograde collect" in next_step()
    home = tmp_path / "home"
    home.mkdir()
    (home / "nbgrader_config.py").write_text(
        f"c.CourseDirectory.course_id = 'course'\nc.Exchange.root = '{tmp_path}/exchange'\n"
    )
    run(home, "nbgrader", "fetch_assignment", LAB)
    seed = (course / ".autograde" / "seed").read_text()
    assert not any(seed in path.read_text() for path in (home / LAB).iterdir())
    (home / LAB / f"{LAB}.ipynb").write_bytes(as_bytes(PARTLY))
    run(home, "nbgrader", "submit", LAB)

    autograde(course, "collect", LAB)
    assert "autograde grade" in next_step()
    ((student, row),) = graded(course).items()
    assert list(row) == ["student", "lab", "status", "score", "max_score", "exercises", "notes"]
    assert (row["status"], row["score"], row["max_score"]) == ("needs-review", 15.4, 21)
    assert "Formgrader" in next_step()
    mark(course, student, "step_size_limit", 2, comment="Yes: $\\gamma < 2/9$.")
    mark(course, student, "outlier_pull", 1)
    assert "autograde feedback" in next_step()
    autograde(course, "feedback", LAB)
    assert "autograde export" in next_step()
    assert f"{student},,,{LAB},graded,18.4,21.0" in autograde(course, "export").stdout

    run(home, "nbgrader", "fetch_feedback", LAB)
    (page,) = (path.read_text() for path in (home / LAB).glob("feedback/*/*.html"))
    assert all(part in page for part in ("18.4", "minimum-norm", "<mi>γ</mi>"))
    assert "Rubric" not in page


def test_collect_follows_no_link_and_no_folder_stops_it(course, tmp_path):
    autograde(course, "release", LAB)
    inbound = tmp_path / "exchange" / "course" / "inbound"
    when = "2027-01-01 10:00:00.000000 UTC"
    for name in (f"honest+{LAB}+{when}+a", f"linker+{LAB}+{when}+b", f"odd+{LAB}+never+c"):
        (inbound / name).mkdir()
    (inbound / f"honest+{LAB}+{when}+a" / f"{LAB}.ipynb").write_bytes(as_bytes(work()))
    os.mkfifo(inbound / f"honest+{LAB}+{when}+a" / "pipe")
    solution = course / "solutions" / LAB / f"{LAB}.ipynb"
    (inbound / f"linker+{LAB}+{when}+b" / solution.name).symlink_to(solution)
    (inbound / f"whole+{LAB}+{when}+d").symlink_to(solution.parent)
    assert autograde(course, "collect", LAB).stdout.count("Left in the exchange") == 2
    rows = graded(course)
    assert {s: row["score"] for s, row in rows.items()} == {"honest": FULL, "linker": None}
    assert "is a link" in rows["linker"]["notes"][-1]


def test_nbgrader_autograde_uses_the_same_engine_and_its_feedback_hides_model_answers(course):
    hand_in(course, "ada", PARTLY)
    hand_in(course, "bo", work(mse_gradient="def mse_gradient(X, y, w):\n    return w"))
    run(course, "nbgrader", "autograde", LAB)
    theirs = exported(course)
    assert [row["score"] for row in theirs.values()] == [15.4, 15]
    assert "Graded 0" in autograde(course, "grade", LAB).stdout
    assert graded(course, LAB, "--force") == theirs
    assert "Rubric" in (course / "autograded" / "ada" / LAB / f"{LAB}.ipynb").read_text()
    run(course, "nbgrader", "generate_feedback", LAB)
    assert "minimum-norm solution" in feedback_page(course, "ada")
    assert "Rubric" not in feedback_page(course, "ada")


def test_on_a_real_kernel_stock_nbgrader_gives_right_wrong_and_blank_work_the_same_scores(course):
    with (course / "nbgrader_config.py").open("a") as config:
        config.write(STOCK_CONFIG)
    for student, notebook in {"blank": blank(), "partly": PARTLY, "right": work()}.items():
        hand_in(course, student, notebook)
    run(course, "nbgrader", "autograde", LAB)
    with gradebook(course) as book:
        scores = [book.find_submission(LAB, s).score for s in ("blank", "partly", "right")]
    assert scores == pytest.approx([0, 15.4, FULL])


def test_nbgrader_validate_passes_only_finished_work(course):
    for name, notebook in {"blank": blank(), "partly": PARTLY, "right": work(written=True)}.items():
        (course / "labs" / LAB / f"{name}.ipynb").write_bytes(as_bytes(notebook))
        said = run(course / "labs" / LAB, "nbgrader", "validate", f"{name}.ipynb").stdout
        assert ("Success!" in said) == (name == "right"), said


def test_a_release_that_shows_an_ungraded_answer_needs_reveal(course):
    path = course / "solutions" / SECOND_LAB / f"{SECOND_LAB}.ipynb"
    notebook = json.loads(path.read_text())
    metadata = {"tags": [f"from:{LAB}:mae_loss"]}
    notebook["cells"].insert(2, {"cell_type": "code", "source": "", "metadata": metadata})
    path.write_text(json.dumps(notebook))
    assert f"shows the answer to mae_loss of {LAB}" in refusal(course, "release", SECOND_LAB)
    assert f"mae_loss of {LAB}" in autograde(course, "release", SECOND_LAB, "--reveal").stdout
    assert "np.mean(np.abs(y - X @ w))" in (course / "labs" / SECOND_LAB / path.name).read_text()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["grade", "01-linear-regresion"], f"did you mean {LAB}"),
        (["grade", LAB], "autograde collect"),
        (["feedback", LAB], "autograde grade"),
        (["report", LAB], "autograde grade"),
        (["collect", LAB, "--from", "nothing.zip"], "There is no file"),
        (["export", LAB, "--format", "canvas"], "--sheet FILE"),
        (["export", LAB, "--output", "grades.xlsx"], "grades.csv"),
        (["collect", LAB], "--from PATH"),
        (["extend", LAB, "nobody", "2027-01-01"], "No students match"),
        (["deadline", LAB, "03/04/2027"], "day or the month first"),
        (["new", "../outside"], "only letters"),
    ],
)
def test_a_mistaken_command_gets_one_sentence(course, arguments, advice):
    assert advice in refusal(course, *arguments)


def test_outside_a_course_the_error_says_so(tmp_path):
    assert "is not a course" in refusal(tmp_path, "status")


def test_the_demo_runs_the_whole_cycle(tmp_path):
    said = autograde(ROOT, "demo", tmp_path).stdout
    rows = exported(tmp_path / "course")
    scores = {"all-right": 17, "blank": 0, "broken-file": None, "known-mistakes": 13}
    assert scores.items() <= {student: row["score"] for student, row in rows.items()}.items()
    assert str(tmp_path / "course" / "feedback") in said
    assert "right under another convention" in feedback_page(tmp_path / "course", "known-mistakes")


def test_help_and_status_load_nothing_heavy(course):
    for command in ("--help", "status"):
        done = run(course, "autograde", command, env=environment(PYTHONPROFILEIMPORTTIME="1"))
        loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
        assert "typer" in loaded
        assert not loaded & {"nbgrader", "nbformat", "numpy", "matplotlib"}
