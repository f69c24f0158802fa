"""A learner's workspace, and the calls in a notebook."""

import json
import re
import sys

import pytest

from autograde.cells import grade_id, new_cell, read_notebook
from autograde.study.workspace import fill_workspace
from autograde.update import update_workspace
from tests.support import (
    LAB,
    ROOT,
    as_bytes,
    autograde,
    bank,
    cell_of,
    run,
    snapshot,
    with_cell,
    work,
)

SET_UP = "from __future__ import annotations\nimport numpy as np\nfrom autograde import *\n"
NOTEBOOK = f"{LAB}/{LAB}.ipynb"


@pytest.fixture
def workspace(tmp_path):
    autograde(tmp_path, "study", "--no-launch")
    return tmp_path / "workspace"


def said(folder, *cells):
    return run(folder, sys.executable, "-c", SET_UP + "\n".join(cells)).stdout


def test_check_imports_neither_nbgrader_nor_matplotlib(tmp_path):
    loaded = said(tmp_path, "import sys; print(*sys.modules)").split()
    assert "autograde.checking.compare" in loaded
    assert not {"nbgrader", "matplotlib", "nbformat"} & set(loaded)


def test_a_stub_is_not_started_and_a_failing_helper_is_named(workspace):
    stub = "def mse_gradient(X, y, w): raise NotImplementedError()"
    calls = "check(mse_gradient); check(gradient_descent); ready(mse_gradient); progress()"
    text = said(workspace / LAB, stub, bank().model["gradient_descent"], calls)
    for part in ("○ mse_gradient: not started", "fix mse_gradient first", "Finish mse_gradient"):
        assert part in text
    assert "0 of 8 exercises passed" in text


def test_a_list_passes_the_check_and_a_figure_asks_for_an_array(workspace):
    calls = "check(mse_gradient); print(ready(mse_gradient))"
    text = said(workspace / LAB, bank().right["mse_gradient"][-1], calls)
    assert all(part in text for part in ("all 4 cases pass", "np.array", "False"))


def test_check_never_raises(workspace, tmp_path):
    endless = "def mae_loss(X, y, w):\n    while True: pass"
    text = said(workspace / LAB, endless, "check(mae_loss); check(3); check(print); hint(None)")
    assert "did not finish" in text
    assert text.count("is not an exercise of this lab") == 3
    assert said(workspace / LAB, "check(); hint(); solution()").count("Which exercise?") == 3
    assert "There is no checks.json" in said(tmp_path, "check(print)")


def test_hints_come_one_at_a_time_and_solutions_only_in_a_workspace(workspace):
    first, second = said(workspace / LAB, "hint('mae_loss'); print('|'); hint('mae_loss')").split(
        "|"
    )
    assert ("Hint 2" in first, "Hint 2" in second, "Hint 3" in second) == (False, True, False)
    shown = said(workspace / LAB, "solution('mae_loss'); solution('outlier_pull')")
    assert all(part in shown for part in ("np.mean(np.abs(", "cannot\ncancel", "Mark yourself"))
    assert "not released" in said(ROOT / "labs" / LAB, "solution('mae_loss')")


def test_progress_reaches_the_terminal_and_the_contents_page(workspace):
    said(workspace / LAB, bank().model["mae_loss"], "check(mae_loss)")
    assert re.search(r"Linear regression +1 of 8", autograde(workspace, "progress").stdout)
    assert "passed 1 of" in said(workspace, "progress()")
    autograde(workspace.parent, "study", "--no-launch")
    page = read_notebook(workspace / "contents.ipynb")["cells"][0]["source"]
    assert "Go on with [1. Linear regression]" in page
    assert "More labs" not in page


def test_a_check_from_the_terminal_counts_as_progress(workspace):
    (workspace / NOTEBOOK).write_bytes(as_bytes(work()))
    autograde(workspace, "check", NOTEBOOK)
    assert re.search(r"Linear regression +✓ done", autograde(workspace, "progress").stdout)


def test_every_link_in_the_workspace_leads_to_a_file(workspace):
    links = [
        (path.parent / link)
        for path in workspace.rglob("*.ipynb")
        for link in re.findall(r"\]\(([^)]+\.ipynb)\)", path.read_text())
    ]
    assert len(links) > 50
    assert [link for link in links if not link.exists()] == []


def test_the_primer_runs():
    cells = read_notebook(ROOT / "guides" / "numpy-primer.ipynb")["cells"]
    assert "(3, 3)" in said(ROOT, *(c["source"] for c in cells if c["cell_type"] == "code"))


@pytest.mark.parametrize("options", [[], ["--update"]])
def test_studying_again_changes_no_work(workspace, options):
    (workspace / NOTEBOOK).write_bytes(as_bytes(with_cell(work(), "mine = 1", "mse_loss")))
    before = snapshot(workspace)
    autograde(workspace, "study", "--no-launch", *options)
    assert snapshot(workspace) == before


def test_an_update_carries_answers_and_own_cells_into_the_new_edition(course, tmp_path):
    workspace = tmp_path / "workspace"
    fill_workspace(course, workspace)
    mine = with_cell(work(outlier_pull="My words."), "mine = 1", "mse_loss")
    (workspace / NOTEBOOK).write_bytes(as_bytes(mine))
    source = read_notebook(course / "solutions" / NOTEBOOK)
    source["cells"][0]["source"] += "\n\nNew in this edition."
    source["cells"][1]["source"] += "\nEDITION = 2"
    source["cells"].remove(cell_of(source, "outlier_pull"))
    source["cells"].append(new_cell("markdown", "An afterword.", "afterword"))
    (course / "solutions" / NOTEBOOK).write_text(json.dumps(source))
    autograde(course, "build", LAB)
    assert fill_workspace(course, workspace) == [LAB]

    assert "updated" in update_workspace(course, workspace)[0]
    updated = read_notebook(workspace / NOTEBOOK)
    texts = [cell["source"] for cell in updated["cells"]]
    assert {"mine = 1", "My words.", "An afterword.", bank().model["mae_loss"]} <= set(texts)
    assert texts[0].endswith("New in this edition.") and texts[1].endswith("EDITION = 2")
    assert len(texts) == len(source["cells"]) + 2
    (backup,) = workspace.glob(f"backups/*/{NOTEBOOK}")
    assert backup.read_bytes() == as_bytes(mine)
    autograde(workspace, "check", NOTEBOOK)
    assert update_workspace(course, workspace) == []


@pytest.mark.parametrize("damage", ["cells deleted", "cut off", "checks deleted"])
def test_an_update_mends_a_damaged_lab(workspace, damage):
    notebook = work()
    if damage == "cells deleted":
        notebook["cells"] = [c for c in notebook["cells"] if grade_id(c) in bank().right]
    text = as_bytes(notebook)
    (workspace / NOTEBOOK).write_bytes(text[:-3000] if damage == "cut off" else text)
    if damage == "checks deleted":
        (workspace / LAB / "checks.json").write_text("{")
    autograde(workspace, "study", "--update", "--no-launch")
    assert read_notebook(workspace / NOTEBOOK)["cells"] == work()["cells"]
    autograde(workspace, "check", NOTEBOOK)
