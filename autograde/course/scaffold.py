"""A small working lab to start from."""

import json
import re
from pathlib import Path

from autograde.cells import DEMO_TAG, Cell, new_cell, new_notebook
from autograde.course.build import build
from autograde.course.pages import template
from autograde.errors import UserError
from autograde.files import write_whole
from autograde.grading.layout import Course

OPENING = """# {name}

**How spread out is a list of numbers?**

About 1 hour. Needs: NumPy arrays."""
SET_UP = """import numpy as np

from autograde import check, hint, progress, ready, solution"""
STATEMENT = r"""### Exercise 1: the spread

Return the mean distance of the entries from their mean,
$\frac1N \sum_n \lvert x_n - \bar x\rvert$."""
ANSWER = '''def spread(x: np.ndarray) -> float:
    """The mean absolute deviation of x: (N,)."""
    ### BEGIN SOLUTION
    return np.mean(np.abs(x - np.mean(x)))
    ### END SOLUTION'''
DEMO = """if ready(spread):
    print(spread(np.array([2.0, 4.0, 9.0])))"""
QUESTION = """### Question 1

What happens to the spread when 5 is added to every entry, and why?"""
MODEL_ANSWER = """=== BEGIN SOLUTION ===

Nothing: the mean moves by 5 too, so every distance from it stays the same.

**Rubric.** 1 point for "unchanged", with the reason.

=== END SOLUTION ==="""


def scaffold(course: Course, name: str) -> list[Path]:
    if not re.fullmatch(r"\w[\w-]{0,99}", name, re.ASCII):
        raise UserError("A lab's name may hold only letters, digits, hyphens and underscores.")
    notebook, checks = course.source(name) / f"{name}.ipynb", course.checks_file(name)
    if course.source(name).exists() or checks.exists() or course.released(name).exists():
        raise UserError(f"There is a lab called {name} already; choose another name.")

    def marked(cell: Cell, **metadata: object) -> Cell:
        return cell | {"metadata": metadata}

    cells = [
        new_cell("markdown", OPENING.format(name=name), "opening"),
        new_cell("code", SET_UP, "set-up"),
        new_cell("markdown", STATEMENT, "statement"),
        new_cell("code", ANSWER, "answer"),
        marked(new_cell("code", "check(spread)", "test"), points=2),
        new_cell("code", DEMO, "demo", DEMO_TAG),
        new_cell("markdown", QUESTION, "question"),
        marked(new_cell("markdown", MODEL_ANSWER, "model"), name="shifted", points=1),
        new_cell("code", "progress()", "progress"),
    ]
    write_whole(notebook, json.dumps(new_notebook(cells)))
    write_whole(checks, template("checks.py.j2").render(name=name))
    build(course, name)
    return [notebook, checks]
