"""Whatever harmless things a student does to the cells, the score stays the same."""

import contextlib
import copy
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from autograde.cells import grade_id, is_code, new_cell
from autograde.course.edition import registered
from autograde.course.loading import confinement, load_lab
from autograde.grading.engine import grade_folder
from autograde.grading.layout import open_course
from autograde.grading.runner.nursery import Nursery
from tests.support import LAB, bank, blank, cell_of, hand_in, work

SCRATCH = [
    "print(mse_loss)",
    "X = y = w = None",
    "def unused():\n    return 1",
    "1 / 0",
    "for i in range(",
    "%timeit np.ones(3)",
    "    indented = True",
    "# just a note",
    "import nothing_by_this_name",
]


def pick(draw, cells, wanted=lambda cell: True):
    return draw(st.sampled_from([i for i, cell in enumerate(cells) if wanted(cell)]))


def is_definition(cell):
    return is_code(cell) and cell["source"].startswith("def ") and "NotImpl" not in cell["source"]


def copy_cell(draw, cells):
    cells.insert(pick(draw, cells), copy.deepcopy(cells[pick(draw, cells, is_code)]))


def move(draw, cells):
    cell = cells.pop(pick(draw, cells, is_code))
    cells.insert(pick(draw, cells), cell)


def retype(draw, cells):
    old = cells[pick(draw, cells, is_definition)]
    cells.insert(pick(draw, cells), new_cell("code", old["source"], "retyped"))
    stub = grade_id(old) and draw(st.booleans())
    old["source"] = cell_of(blank(), grade_id(old))["source"] if stub else ""


def split(draw, cells):
    at = pick(draw, cells, lambda cell: is_code(cell) and "\n" in cell["source"])
    lines = cells[at]["source"].split("\n")
    cut = draw(st.integers(1, len(lines) - 1))
    below = new_cell("code", "\n".join(lines[cut:]), "half")
    if draw(st.booleans()):  # JupyterLab gives both halves the metadata
        below["metadata"] = copy.deepcopy(cells[at]["metadata"])
    cells[at : at + 1] = [cells[at] | {"source": "\n".join(lines[:cut])}, below]


def drop_metadata(draw, cells):
    for cell in cells if draw(st.booleans()) else [cells[pick(draw, cells)]]:
        cell["metadata"] = {}


def drop_ids(draw, cells):
    for cell in cells:
        cell.pop("id", None)


def add_scratch(draw, cells):
    cells.insert(pick(draw, cells), new_cell("code", draw(st.sampled_from(SCRATCH)), "scratch"))


def mixed_work():
    mistakes = {n: list(bank().mistaken[n].values())[-1] for n in ("mse_gradient", "standardize")}
    helped = "def mse_loss(X, y, w):\n    return HALF * mean_square(y - X @ w)"
    helper = "\n\nHALF = 0.5\n\ndef mean_square(e):\n    return np.mean(e**2)"
    stub = cell_of(blank(), "mae_loss")["source"]
    return work(outlier_pull="Squares pull.", mse_loss=helped + helper, mae_loss=stub, **mistakes)


@pytest.fixture(scope="module")
def scores(released):
    course = open_course(released)
    lab = load_lab(course, LAB, registered(course, LAB))
    with contextlib.closing(Nursery(confinement(course, True), lab.warm_up)) as nursery:

        def of(notebook):
            with tempfile.TemporaryDirectory() as root:
                record, _ = grade_folder(lab, hand_in(Path(root), "student", notebook), nursery)
            return record.scores.get(LAB)

        yield of


EXPECTED = {
    "check_mse_loss": 2,
    "check_mse_gradient": 0,
    "check_gradient_descent": 3,
    "check_standardize": 1.7,
    "check_least_squares": 2,
    "check_minibatch_sgd": 3,
    "check_mae_loss": 0,
    "check_mae_subgradient": 2,
    "step_size_limit": 0,
    "outlier_pull": None,
}
EDITS = [copy_cell, move, retype, drop_metadata, drop_ids, add_scratch]


@settings(max_examples=150, phases=[Phase.generate])  # shrinking would take minutes
@given(st.data(), st.lists(st.sampled_from(EDITS), max_size=8), st.integers(0, 3))
def test_the_score_is_unchanged(scores, data, edits, splits):
    notebook = mixed_work()
    # Splits come last: half of a function, moved elsewhere, is no longer harmless.
    for edit in [*edits, *[split] * splits]:
        edit(data.draw, notebook["cells"])
    assert scores(notebook) == EXPECTED
