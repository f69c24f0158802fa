"""The functions that a lab notebook calls."""

import functools
import json
import os
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from autograde.checking.calling import load_probes, read_probes
from autograde.checking.cases import Exercise, LabCases, read_cases
from autograde.checking.local import check_answer, run_cases
from autograde.checking.panel import MARKS, Panel, result_panel
from autograde.checking.results import Result, State, points_earned, share_earned
from autograde.checking.stray_globals import global_names
from autograde.errors import UserError
from autograde.files import CASES_FILE
from autograde.study.contents import PLAN_FILE, progress_markdown
from autograde.study.records import SOLUTIONS_FILE, save_progress

Scope = dict[str, Any]
Answer = Callable[..., Any] | str
# A learner may change directory after the set-up cell has imported this module.
STARTED_IN = Path.cwd()


@dataclass(frozen=True)
class OpenLab:
    folder: Path
    cases: LabCases
    probes: dict[str, Any]
    hints_shown: Counter[str] = field(default_factory=Counter)

    def exercise(self, answer: Answer, scope: Scope) -> Exercise:
        exercises = self.cases.exercises
        name = answer if isinstance(answer, str) else getattr(answer, "__name__", "")
        if name not in exercises:  # a lambda, a decorated function or an alias
            name = next((n for n in exercises if n in scope and scope[n] is answer), name)
        if name not in exercises:
            wrong = f"`{name or type(answer).__name__}` is not an exercise of this lab."
            raise UserError(
                f"{'Which exercise?' if isinstance(answer, str) and not answer else wrong} "
                f"Pass one of these, without calling it: {', '.join(exercises)}."
            )
        return exercises[name]

    def result(self, name: str, scope: Scope) -> Result | None:
        if not callable(scope.get(name)):
            return None
        return check_answer(self.cases.exercises[name], scope[name], self.probes)


def check(answer: Answer = "") -> float | None:
    """Run an exercise's visible cases, and show what passed and why the rest failed."""
    scope = sys._getframe(1).f_globals
    mode = os.environ.get("NBGRADER_EXECUTION")
    try:
        lab = _open_lab()
        exercise = lab.exercise(answer, scope)
        function = scope.get(answer) if isinstance(answer, str) else answer
        if not callable(function):
            raise UserError(f"`{exercise.name}` is not defined yet; run its cell first.")
    except UserError as error:
        if mode:  # nbgrader would take a quiet cell for a right answer
            raise
        _show(Panel("not started", str(error)))
        return None
    result = check_answer(exercise, function, lab.probes)
    blocked = None if result.state == "passed" else _blocked_panel(lab, result, function, scope)
    panel = blocked or result_panel(result)
    _show(panel)
    save_progress(lab.folder, {exercise.name: result.state})
    if mode == "validate" and result.state != "passed":
        raise AssertionError(panel.text())
    return points_earned(exercise, result.share) if mode == "autograde" else None


def ready(*answers: Answer) -> bool:
    """Whether these exercises work well enough to drive a figure. If not, say which to finish."""
    scope = sys._getframe(1).f_globals
    try:
        lab = _open_lab()
        waiting, listy = [], []
        for answer in answers:
            exercise = lab.exercise(answer, scope)
            function = scope.get(answer) if isinstance(answer, str) else answer
            found = run_cases(exercise, function, lab.probes) if callable(function) else ()
            main = [verdict for verdict in found if verdict.case.main]
            if share_earned(main) < 1:
                waiting.append(f"`{exercise.name}`")
            elif any(_has_list_for_array(v.outcome.value, v.case.expected) for v in main):
                listy += [] if exercise.driver else [f"`{exercise.name}`"]
    except UserError as error:
        _show(Panel("not started", str(error)))
        return False
    if waiting:
        _show(Panel("not started", f"Finish {_listed(waiting)}, then run this cell again."))
    elif listy:
        advice = "That passes the check, but this cell needs an array: return `np.array(...)`."
        _show(Panel("not started", f"A list comes back from {_listed(listy)}.", (advice,)))
    return not (waiting or listy)


def hint(answer: Answer = "") -> None:
    """Show the next hint: first the idea, then the formula, then the NumPy calls."""
    try:
        lab = _open_lab()
        exercise = lab.exercise(answer, sys._getframe(1).f_globals)
    except UserError as error:
        return _show(Panel("not started", str(error)))
    lab.hints_shown[exercise.name] += 1
    shown, total = exercise.hints[: lab.hints_shown[exercise.name]], len(exercise.hints)
    lines = [f"**Hint {number} of {total}.** {text}" for number, text in enumerate(shown, 1)]
    if len(shown) < total:
        lines.append("*Run this again for the next hint.*")
    return _show("\n\n".join(lines))


def solution(answer: Answer = "") -> None:
    """Show an exercise's explained solution or, given a question's name, its model answer."""
    try:
        lab = _open_lab()
        if not (lab.folder / SOLUTIONS_FILE).exists():
            raise UserError("Solutions are not released in this course. `hint` still works.")
        solutions = json.loads((lab.folder / SOLUTIONS_FILE).read_bytes())["solutions"]
        if not (isinstance(answer, str) and answer in solutions):
            answer = lab.exercise(answer, sys._getframe(1).f_globals).name
        _show(solutions[answer])
    except UserError as error:
        _show(Panel("not started", str(error)))


def progress() -> None:
    """Show the state of each exercise of this lab or, on the contents page, of each lab."""
    scope = sys._getframe(1).f_globals
    if (Path.cwd() / PLAN_FILE).exists():
        return _show(progress_markdown(Path.cwd()))
    try:
        lab = _open_lab()
    except UserError as error:
        return _show(Panel("not started", str(error)))
    states: dict[str, State] = {}
    for name in lab.cases.exercises:
        result = lab.result(name, scope)
        states[name] = result.state if result else "not started"
    # After a kernel restart, an answer whose cell has not run yet keeps its saved state.
    save_progress(lab.folder, {name: state for name, state in states.items() if name in scope})
    passed = sum(state == "passed" for state in states.values())
    lines = [f"{MARKS[state]} `{name}`: {state}" for name, state in states.items()]
    marks = [cell["metadata"].get("nbgrader", {}) for cell in lab.cases.cells]
    questions = [m["grade_id"] for m in marks if m.get("solution") and m.get("grade")]
    if questions and (lab.folder / SOLUTIONS_FILE).exists():
        calls = _listed([f'`solution("{name}")`' for name in questions])
        lines.append(f"Compare your written answers with {calls}.")
    title = f"{passed} of {len(states)} exercises passed"
    return _show(Panel("passed" if passed == len(states) else "not started", title, tuple(lines)))


def _blocked_panel(lab: OpenLab, result: Result, function: Any, scope: Scope) -> Panel | None:
    """Point to an earlier exercise that this one calls, where that one explains the failure."""
    name = result.exercise.name
    called: set[str] = set()
    pending = [function]
    while pending:
        fresh = global_names(pending.pop()) - called
        called |= fresh
        pending += [scope[found] for found in fresh if found in scope]
    names = list(lab.cases.exercises)
    for other in (earlier for earlier in names[: names.index(name)] if earlier in called):
        theirs = lab.result(other, scope)
        if theirs and theirs.state == "passed":
            continue
        sentence = f"`{name}` calls `{other}`, which does not pass its own check yet."
        if theirs and theirs.share > 0:  # it only fails an edge case, so it may be innocent
            own = result_panel(result)
            note = f"{sentence} Fix `{other}` first."
            return Panel(own.tone, own.title, (note, *own.sentences), own.cases, own.rows)
        return Panel("failing", f"`{name}`: fix `{other}` first", (sentence,))
    return None


def _has_list_for_array(got: Any, expected: Any) -> bool:
    if not isinstance(got, list | tuple):
        return False
    if isinstance(expected, list | tuple):
        return any(map(_has_list_for_array, got, expected))
    return isinstance(expected, np.ndarray)


def _open_lab() -> OpenLab:
    folder = Path.cwd() if (Path.cwd() / CASES_FILE).exists() else STARTED_IN
    path = folder / CASES_FILE
    return _read_lab(folder, path.stat().st_mtime_ns if path.exists() else 0)


@functools.cache
def _read_lab(folder: Path, edition: int) -> OpenLab:
    return OpenLab(folder, read_cases(folder / CASES_FILE), load_probes(read_probes(folder)))


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _show(content: Panel | str) -> None:
    """Display a panel, or Markdown, in a notebook; print it anywhere else."""
    if isinstance(content, Panel):
        bundle = {"text/html": content.html(), "text/plain": content.text()}
    else:
        bundle = {"text/markdown": content, "text/plain": content}
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        from IPython.display import display

        display(bundle, raw=True)
    else:
        print(bundle["text/plain"])
