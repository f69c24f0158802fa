"""`new`, `build` and `verify`, and that the audit can fail."""

import json
import re

import pytest

from autograde.authoring.audit import audit
from autograde.authoring.mutants import mutants
from autograde.cells import new_cell, new_notebook, read_notebook
from autograde.course.generated import save
from tests.support import autograde, copy_course, graded, hand_in, refusal, snapshot

CLASS = """class Counter:
    def __init__(self, start):
        ### BEGIN SOLUTION
        self.total = start
        ### END SOLUTION

    def add(self, x):
        ### BEGIN SOLUTION
        self.total = self.total + x.sum()
        return self.total
        ### END SOLUTION"""
PROBES = """
def count(Counter, start, batches):
    first, second = Counter(start), Counter(0)
    return [(first.add(batch), second.add(batch)) for batch in batches]
"""
CHECKS = """
from autograde.checking import Checks

lab = Checks()
draw = lambda n: lambda rng: {"start": rng.normal(), "batches": list(rng.normal(size=(n, 3)))}
counter = lab.exercise(
    "Counter", main={"two": draw(2), "four": draw(4)}, driver="count",
    hints=["Keep a total.", "In self."], explanation="Each object has its own total.",
)

@counter.mistake("You forget earlier batches.")
class Forgets(object):
    def __init__(self, start): self.start = start
    def add(self, x): return self.start + x.sum()

@counter.mistake("You ignore the start.")
class FromZero:
    def __init__(self, start): self.total = 0
    def add(self, x):
        self.total += x.sum()
        return self.total

@counter.also_right
class Keeps:
    def __init__(self, start): self.seen = [start]
    def add(self, x):
        self.seen += list(x)
        return sum(self.seen)
"""


@pytest.fixture(scope="module")
def scaffolded(released, tmp_path_factory):
    course = copy_course(released, tmp_path_factory.mktemp("own"))
    autograde(course, "new", "mine")
    return course


def test_a_new_lab_passes_its_audit_and_can_be_graded(scaffolded, tmp_path):
    course = copy_course(scaffolded, tmp_path)
    assert "✓ mine" in autograde(course, "verify", "mine").stdout
    hand_in(course, "ada", read_notebook(course / "solutions" / "mine" / "mine.ipynb"), "mine")
    assert graded(course, "mine")["ada"]["exercises"]["spread"] == {"score": 2, "max_score": 2}


def test_a_class_is_checked_through_its_driver(course):
    test = new_cell("code", "check(Counter)", "test") | {"metadata": {"points": 4}}
    save(
        new_notebook([new_cell("code", CLASS, "answer"), test]), course / "solutions/own/own.ipynb"
    )
    (course / "solutions/own/probes.py").write_text(PROBES)
    (course / "solutions/own.checks.py").write_text(CHECKS)
    assert audit(course / "solutions", "own", seeds=3).problems == []
    answers = {"right": CLASS, "wrong": CLASS.replace("= start", "= 0")}
    for student, answer in answers.items():
        hand_in(course, student, new_notebook([new_cell("code", answer, "x")]), "own")
    assert [row["score"] for row in graded(course, "own").values()] == [4, 0]
    autograde(course, "feedback", "own")
    assert "You ignore the start." in (course / "feedback/wrong/own/own.html").read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        (
            "checks",
            "return np.std(x)",
            "return lab.reference.spread(x)",
            "standard_deviation gets through",
        ),
        ("checks", "return np.std(x)", "return summed(x)", "draws another message"),
        ("checks", "return np.std(x)", "return x[99]", "raises on every case"),
        (
            "checks",
            "for value in x) / len(x)",
            "for value in x) / len(x) * (x[0] > 2)",
            "with_a_loop fails",
        ),
        ("checks", "rng.normal(loc=3, size=N)", "np.arange(N) ** 2", "visible expected values"),
        ("checks", "@spread.also_right", "", "needs one other right answer"),
        ("checks", "    hints=", "    equivalent={'x': 'why'},\n    hints=", "no such mutant"),
        ("notebook", "np.mean(x)))", "np.mean(x))) * 1", "this mutant passes"),
        ("notebook", "np.mean(x)))", "np.mean(x))) * 1", "95% must be"),
        ("notebook", "np.mean(x)))", "np.mean(x))) + x[0] * 1e12 % 1", "no fair draw"),
        ("notebook", "if ready(spread)", "if True", "must stand under `if ready"),
        ("notebook", "**Rubric.**", "", "needs a paragraph"),
    ],
)
def test_the_audit_finds_weak_checks(scaffolded, tmp_path, file, old, new, problem):
    solutions = copy_course(scaffolded, tmp_path) / "solutions"
    path = solutions / ("mine.checks.py" if file == "checks" else "mine/mine.ipynb")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    assert problem in "\n".join(audit(solutions, "mine", seeds=30).problems)


def test_mutants_cover_each_kind_of_change_and_stay_inside_the_solution():
    cell = (
        "def f(X, k=3):\n    ### BEGIN SOLUTION\n    return (X.T - 2).sum(axis=0) < k\n"
        "    ### END SOLUTION"
    )
    assert {mutant.line.removeprefix("return ") for mutant in mutants(cell)} == {
        "(X.T - 2).sum(axis=0) > k",
        "(X.T - 2).mean(axis=0) < k",
        "(X.T - 2).sum(axis=1) < k",
        "(X.T + 2).sum(axis=0) < k",
        "(X.T - 3).sum(axis=0) < k",
        "(X - 2).sum(axis=0) < k",
        "X.T.sum(axis=0) < k",
        "2 .sum(axis=0) < k",
    }


def test_build_check_ignores_rounding_and_sees_real_changes(scaffolded, tmp_path):
    course = copy_course(scaffolded, tmp_path)

    def scale_expected(factor):
        for part in ("solutions", "labs"):
            path = course / part / "mine" / "checks.json"
            data = json.loads(path.read_text())
            data["exercises"][0]["cases"][0]["out"] *= factor
            path.write_text(json.dumps(data))

    scale_expected(1 + 1e-12)
    autograde(course, "build", "mine", "--check")
    scale_expected(1.01)
    assert "Out of date" in refusal(course, "build", "mine", "--check")


@pytest.mark.parametrize(
    ("kind", "source", "metadata"),
    [
        ("code", "def spread(x):\n    return 1", {}),
        ("code", CLASS.replace("### BEGIN SOLUTION", "### BEGIN SOLUTON", 1), {}),
        ("code", CLASS.replace(" SOLUTION", " solution", 2), {}),
        ("markdown", "=== Begin solution ===\nSo.\n=== End solution ===", {}),
        ("markdown", "So.", {"points": 1}),
        ("markdown", "So.\n\n**Rubric.** 1 point.", {}),
        ("markdown", "BEGIN SOLUTION\nEND SOLUTION\n**Rubric.**", {"name": "q", "points": 1}),
    ],
)
def test_a_cell_that_would_leak_is_refused(scaffolded, tmp_path, kind, source, metadata):
    course = copy_course(scaffolded, tmp_path)
    path = course / "solutions" / "mine" / "mine.ipynb"
    notebook = read_notebook(path)
    notebook["cells"].append(new_cell(kind, source, "added") | {"metadata": metadata})
    save(notebook, path)
    assert re.search("BEGIN SOLUTION|`name`", refusal(course, "release", "mine", "--zip=out.zip"))
    assert not (course / "out.zip").exists()


def test_a_stray_file_stops_build_and_release_and_nothing_changes(scaffolded, tmp_path):
    course = copy_course(scaffolded, tmp_path)
    (course / "solutions" / "mine" / "answers.txt").write_text("secret")
    before = snapshot(course / "labs")
    for command in ("build", "release"):
        assert "holds answers.txt" in refusal(course, command, "mine")
    assert snapshot(course / "labs") == before


def test_a_driver_finds_the_labs_libraries_loaded_so_that_they_cost_no_case_its_time(course):
    cells = [new_cell("code", text, f"c{n}") for n, text in enumerate(["import scipy.fft", CLASS])]
    cells.append(new_cell("code", "check(Counter)", "test") | {"metadata": {"points": 4}})
    save(new_notebook(cells), course / "solutions/own/own.ipynb")
    importing = PROBES.replace("    return", "    import scipy.fft\n    return")
    (course / "solutions/own/probes.py").write_text(importing)
    (course / "solutions/own.checks.py").write_text(CHECKS)
    loaded = "\n        import sys\n        assert 'scipy.fft' in sys.modules"
    answer = CLASS.replace("self.total = start", f"self.total = start{loaded}")
    hand_in(course, "ada", new_notebook([new_cell("code", answer, "x")]), "own")
    assert graded(course, "own")["ada"]["score"] == 4
