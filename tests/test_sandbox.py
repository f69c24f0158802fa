"""Students' code against files and listeners that these tests make."""

import functools
import json

import pytest

from autograde.checking.cases import read_cases
from autograde.errors import UserError
from tests.confinement import assert_confined
from tests.support import LAB, ROOT, autograde, feedback_page, graded, hand_in, lost, work


def test_code_is_confined_in_a_checkout(course):
    assert_confined(course, ROOT / "solutions", functools.partial(autograde, course))


def test_no_hidden_input_or_reference_reaches_the_feedback_or_the_marked_copy(course):
    telling = """
def gradient_descent(X, y, w0, step_size, n_steps):
    import inspect, os
    with open("seen.txt", "a") as file:
        print(repr(step_size), inspect.getsource(mse_gradient), file=file)
    print(open("seen.txt").read())
    w = w0
    for _ in range(n_steps):
        w = w - step_size * mse_gradient(X, y, w)
    if not n_steps:
        raise type(f"E{step_size!r}", (Exception,), {})(open("seen.txt").read())
    return w
"""
    passing_on = "def mae_loss(X, y, w):\n    raise ValueError(open('seen.txt').read())"
    own_gradient = "def mse_gradient(X, y, w):\n    return (X @ w - y) @ X / len(y)"
    hand_in(
        course, "a", work(gradient_descent=telling, mae_loss=passing_on, mse_gradient=own_gradient)
    )
    hand_in(
        course, "b", work(gradient_descent=telling, mse_gradient="mse_gradient = lambda X, y, w: w")
    )
    rows = graded(course, LAB, "--run-all")
    assert lost(rows["b"]) == {"mse_gradient": 0, "gradient_descent": 2.1}
    autograde(course, "feedback", LAB)

    def step_sizes(path):
        cases = read_cases(path).exercises["gradient_descent"].cases
        return [repr(case.inputs["step_size"])[:10] for case in cases]

    visible = step_sizes(course / "labs" / LAB / "checks.json")
    hidden = step_sizes(course / ".autograde" / "hidden" / f"{LAB}.json")
    for student in "ab":
        marked = (course / "autograded" / student / LAB / f"{LAB}.ipynb").read_text()
        for text in (feedback_page(course, student), marked, json.dumps(rows)):
            assert not any(number in text for number in hidden)
            assert "-X.T @ residuals" not in text
    assert visible[0] in feedback_page(course, "a")
    assert "Even so, it fails “no steps”." in feedback_page(course, "b")


def test_without_a_sandbox_grading_needs_the_option(course, monkeypatch):
    from autograde.course.grade import grade
    from autograde.grading.layout import open_course

    monkeypatch.setattr("autograde.grading.runner.sandbox.why_unavailable", lambda: "too old")
    hand_in(course, "a", work())
    with pytest.raises(UserError, match=r"too old.*--no-sandbox"):
        grade(open_course(course), LAB)
    assert lost(graded(course, LAB, "--no-sandbox")["a"]) == {}


def test_check_works_where_there_is_no_fork(tmp_path, monkeypatch):
    from autograde.grading.self_check import check_notebook

    monkeypatch.setattr("autograde.grading.runner.nursery.CAN_FORK", False)
    folder = hand_in(
        tmp_path, "a", work(mae_loss="def mae_loss(X, y, w):\n    import os; os._exit(1)")
    )
    marked, _ = check_notebook(folder / f"{LAB}.ipynb")
    assert [name for name, exercise in marked.items() if exercise.share < 1] == ["mae_loss"]
