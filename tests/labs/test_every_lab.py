"""What holds for each lab of the book."""

import ast
import importlib.util
import itertools
import json
import re
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from autograde.cells import RUBRIC, grade_id, is_answer, is_code, is_test, marks, read_notebook
from autograde.course.pages import markdown
from autograde.grading.layout import open_course
from autograde.grading.store import Store
from tests.support import ROOT, STOCK_CONFIG, autograde, bank, gradebook, graded, hand_in, run

NO_TORCH = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs the extra torch")
NAMES = sorted(path.parent.name for path in ROOT.glob("solutions/*/*.ipynb"))
LABS = [pytest.param(name, marks=[NO_TORCH] * ("pytorch" in name)) for name in NAMES]


def source_cells(lab):
    return read_notebook(ROOT / "solutions" / lab / f"{lab}.ipynb")["cells"]


def released_text(lab):
    """All that a student gets of this lab, and labkit, with JSON's escapes undone."""

    def strings(data):
        if isinstance(data, str):
            return [data]
        parts = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
        return [text for part in parts for text in strings(part)]

    folder = ROOT / "labs" / lab
    assert {path.name for path in folder.iterdir()} <= {f"{lab}.ipynb", "checks.json", "probes.py"}
    texts = [path.read_text() for path in [*folder.glob("*.py"), *ROOT.glob("labkit/**/*.py")]]
    texts += strings(json.loads((folder / "checks.json").read_text()))
    texts += [cell["source"] for cell in read_notebook(folder / f"{lab}.ipynb")["cells"]]
    return squeezed("".join(texts))


def squeezed(text):
    return "".join(text.split())


def solution_code(lab):
    regions = r"(?s)### BEGIN SOLUTION(.*?)### END SOLUTION"
    cells = (cell for cell in source_cells(lab) if is_answer(cell) and is_code(cell))
    return {grade_id(c): squeezed("".join(re.findall(regions, c["source"]))) for c in cells}


@pytest.mark.parametrize("lab", NAMES)
def test_the_release_holds_no_solution_model_answer_or_mistake(lab):
    released = released_text(lab)
    secrets = [code for other in NAMES for code in solution_code(other).values()]
    for cell in source_cells(lab):
        if is_answer(cell) and not is_code(cell):
            secrets += [squeezed(line) for line in cell["source"].split("\n") if len(line) > 60]
    checks = (ROOT / "solutions" / f"{lab}.checks.py").read_text()
    for node in ast.parse(checks).body:
        if getattr(node, "decorator_list", None):
            secrets.append(squeezed(ast.get_source_segment(checks, node)))
    assert len(secrets) > 20
    assert [secret for secret in [*secrets, RUBRIC, "BEGINSOLUTION"] if secret in released] == []


@pytest.mark.parametrize("lab", NAMES)
def test_the_opening_is_what_the_contents_page_reads_and_needs_only_earlier_labs(lab):
    opening = source_cells(lab)[0]["source"]
    assert re.match(rf"# {int(lab[:2])}\. .+\n\n\*\*.+\*\*\n\nAbout .+ hours?\. Needs: ", opening)
    assert all(needed < lab for needed in re.findall(r"\]\(\.\./([^/]+)/", opening))
    assert "explore(" in "".join(cell["source"] for cell in source_cells(lab))


@pytest.mark.parametrize("lab", NAMES)
def test_the_maths_of_each_question_renders_on_a_feedback_page(lab):
    cells = source_cells(lab)
    pairs = itertools.pairwise(cells)
    questions = [q["source"] for q, a in pairs if is_answer(a) and not is_code(a)]
    assert questions
    assert not any(re.search(r"\\[a-z]+|\$", re.sub(r"\\\$", "", markdown(q))) for q in questions)


def problems_on_a_real_kernel(path, tmp_path):
    notebook = nbformat.read(path, 4)
    folder = shutil.copytree(path.parent, tmp_path / "lab")
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    return [o.text for o in outputs if o.get("name") == "stderr"], outputs[-1].data["text/plain"]


@pytest.mark.slow
@pytest.mark.parametrize("lab", NAMES)
def test_the_blank_lab_runs_without_a_traceback(lab, tmp_path):
    warnings, progress = problems_on_a_real_kernel(ROOT / "labs" / lab / f"{lab}.ipynb", tmp_path)
    assert warnings == []
    assert progress.startswith("○ 0 of")


@pytest.mark.slow
@pytest.mark.parametrize("lab", LABS)
def test_the_solution_gets_full_marks_on_both_engines_and_mistakes_their_messages(lab, tmp_path):
    course = tmp_path / "course"
    autograde(tmp_path, "init", course)
    answers = bank(lab)
    hand_in(course, "solution", answers.notebook(answers.model), lab)
    others = [f"other-{k}" for k in range(1, max(map(len, answers.right.values())))]
    for k, student in enumerate(others, 1):
        chosen = {name: right[min(k, len(right) - 1)] for name, right in answers.right.items()}
        hand_in(course, student, answers.notebook(chosen), lab)
    mistakes = {}
    for name, typed in answers.mistaken.items():
        for k, (message, text) in enumerate(typed.items()):
            mistakes[f"{name}-{k}"] = ([name], message)
            hand_in(course, f"{name}-{k}", answers.notebook(answers.model | {name: text}), lab)
    rows = graded(course, lab)
    full = sum(marks(cell)["points"] for cell in source_cells(lab) if is_test(cell))
    assert {rows[student]["score"] for student in ["solution", *others]} == {full}
    records = Store(open_course(course)).records(lab)
    found = {}
    for student in mistakes:
        short = {n: e for n, e in records[student].exercises.items() if e["state"] != "passed"}
        found[student] = (list(short), *(e.get("diagnosis") for e in short.values()))
    assert found == mistakes

    with (course / "nbgrader_config.py").open("a") as config:
        config.write(STOCK_CONFIG + "c.Execute.timeout = 600\n")
    run(course, "nbgrader", "autograde", lab, "--student=solution", "--force")
    with gradebook(course) as book:
        assert book.find_submission(lab, "solution").score == full
    cells = read_notebook(course / "autograded" / "solution" / lab / f"{lab}.ipynb")["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    assert [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"] == []
    assert sum("image/png" in output.get("data", ()) for output in outputs) >= 3
