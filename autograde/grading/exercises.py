"""Grade a notebook's checked exercises.

The order keeps secrets: everything that a student will read is collected before any runner
sees a hidden input, and references enter last.
"""

import hashlib
import sys
from dataclasses import dataclass, replace

from autograde.checking.calling import NOT_STARTED, STOPPED, Outcome
from autograde.checking.cases import Exercise
from autograde.checking.diagnose import diagnose
from autograde.checking.panel import Panel, result_panel, show
from autograde.checking.results import Result, Verdict, points_earned, share_earned
from autograde.grading.attempt import Attempt, public_error
from autograde.grading.intake.rebuild import Rebuilt
from autograde.grading.lab import BookChecks
from autograde.grading.programs import Program, Readings
from autograde.grading.runner.nursery import Nursery
from autograde.grading.statements import DYNAMIC, packages, parse_cell


@dataclass(frozen=True)
class Marked:
    """`result` has the visible cases alone; `share` counts the hidden ones too."""

    result: Result
    share: float
    remarks: tuple[str, ...] = ()
    carried: tuple[str, ...] = ()

    @property
    def score(self) -> float:
        return points_earned(self.result.exercise, self.share)

    def panel(self) -> Panel:
        shown = result_panel(self.result)
        exercise = self.result.exercise
        title = f"`{exercise.name}`: {self.score:g} of {exercise.points:g} points"
        if self.result.state == "not started":
            return Panel("not started", title, ("Not started.",))
        if self.share == 1:
            return Panel("passed", title, self.remarks)
        if self.carried:  # the first try's failures may all be the helper's
            return Panel("failing", title, self.remarks)
        return replace(shown, tone="failing", title=title, sentences=self.remarks + shown.sentences)

    def instructor_notes(self) -> list[str]:
        """What was stopped, denied or carried forward."""
        if self.carried:
            return [f"carried forward from {', '.join(self.carried)}"]
        outcomes = (verdict.outcome for verdict in self.result.verdicts)
        refused = (STOPPED, "MemoryError", "RecursionError", "PermissionError")
        if any(outcome.error in refused for outcome in outcomes):
            return list(self.result.diagnoses[:1])
        return []

    def summary(self) -> dict[str, str]:
        """For the class report: the diagnosis, or a digest that equal wrong outputs share."""
        if self.share == 1 or self.result.state == "not started":
            return {"state": "passed" if self.share == 1 else "not started"}
        if self.result.state == "passed":
            return {"state": "failing", "diagnosis": "Passes the visible cases, not the hidden."}
        if self.result.diagnoses:
            return {"state": "failing", "diagnosis": self.result.diagnoses[0]}
        outputs = [show(verdict.outcome.value) for verdict in self.result.verdicts]
        wrong = next(v for v in self.result.verdicts if not v.passed)
        return {
            "state": "failing",
            "output": hashlib.sha256(repr(outputs).encode()).hexdigest()[:16],
            "example": f"{wrong.case.name}: {show(wrong.outcome.value)}",
        }


class ExerciseGrader:
    def __init__(self, nursery: Nursery, checks: BookChecks, rebuilt: Rebuilt) -> None:
        self.nursery, self.checks = nursery, checks
        self.readings = Readings(rebuilt)
        self.stuck: dict[str, str] = {}
        self.allowed = packages(rebuilt.template.imports)
        self.watched = [name for name in checks.watched_imports if name not in self.allowed]
        self.imported = packages(
            module
            for cell in rebuilt.cells
            if cell.kind == "code" and not cell.trusted
            for statement in parse_cell(cell.source).statements
            for module in statement.imports
        ) & set(self.watched)

    def grade(self) -> dict[str, Marked]:
        exercises = self.checks.visible.exercises
        tried = {name: self._visible(exercise) for name, exercise in exercises.items()}
        marked: dict[str, Marked] = {}
        for name, attempts in tried.items():
            for attempt, result in attempts:
                best = marked.get(name)
                if not best or best.share < result.share:
                    candidate = self._with_hidden(attempt, result)
                    marked[name] = candidate if not best or candidate.share > best.share else best
                if attempt:
                    attempt.close()
        names = list(exercises)
        for index, name in enumerate(names):
            if marked[name].share < 1 and tried[name][0][0] and self.checks.solution_cells:
                # Even a helper with full marks can mislead: it may return a list, or be redefined.
                earlier = names[:index]
                short = [other for other in earlier if marked[other].share < 1]
                marked[name] = self._follow_through(marked[name], short, earlier)
        return marked

    def flags(self) -> list[str]:
        libraries = ", ".join(sorted(self.imported))
        return [f"imports {libraries}, which this lab does not use"] if libraries else []

    def _visible(self, exercise: Exercise) -> list[tuple[Attempt | None, Result]]:
        attempts: list[tuple[Attempt | None, Result]] = []
        for program in self.readings.programs(exercise.name):
            attempt = Attempt(self.nursery, self.checks, exercise.name, program, self.stuck)
            verdicts = tuple(attempt.run(exercise))
            if self._may_hide_imports(program) and not attempt.needs_shell:
                self.imported.update(attempt.loaded(self.watched))
            diagnoses = diagnose(exercise, verdicts, self.checks.probes, attempt.trials)
            attempts.append((attempt, Result(exercise, verdicts, diagnoses)))
            if not share_earned(verdicts):
                attempt.close()
        if attempts:
            return attempts
        error = self.readings.syntax_error(exercise.name)
        outcome = Outcome(error=STOPPED if error else NOT_STARTED, message=error)
        verdicts = tuple(Verdict(case, outcome, passed=False) for case in exercise.cases)
        return [(None, Result(exercise, verdicts, (error,) if error else ()))]

    def _may_hide_imports(self, program: Program) -> bool:
        """In a module of the student's own, or behind a computed name."""
        modules = packages(program.imports)
        indirect = "importlib" in modules or not program.uses.isdisjoint({"__import__", *DYNAMIC})
        return indirect or bool(modules - self.allowed - sys.stdlib_module_names)

    def _with_hidden(self, attempt: Attempt | None, result: Result) -> Marked:
        if not (attempt and result.share and self.checks.hidden):
            return Marked(result, result.share)
        hidden = attempt.run(self.checks.hidden.exercises[attempt.name])
        passed = {verdict.case.name for verdict in result.verdicts if verdict.passed}
        remarks = tuple(
            f"Fails the hidden case “{v.case.name}”"
            + (f" ({public_error(v.outcome.error)})." if v.outcome.error else ".")
            for v in hidden
            if not v.passed and v.case.name in passed
        )
        if any(v.outcome.changed for v in hidden) and result.share == 1:
            remarks += ("Changes its input in a hidden case.",)
        return Marked(result, share_earned([*result.verdicts, *hidden]), remarks)

    def _follow_through(self, first: Marked, *choices: list[str]) -> Marked:
        """Try again with references in place of each choice of earlier exercises."""
        exercise, best = first.result.exercise, first
        tries: dict[tuple[Program, tuple[str, ...]], None] = {}
        for replaced in filter(None, choices):
            for program in self.readings.programs(exercise.name, replaced):
                dynamic = any(step.statement.dynamic for step in program.steps)
                if called := tuple(name for name in replaced if dynamic or name in program.uses):
                    tries[program, called] = None
        for program, called in tries:
            attempt = Attempt(self.nursery, self.checks, exercise.name, program, self.stuck, called)
            result = Result(exercise, tuple(attempt.run(exercise)))
            share = self._with_hidden(attempt, result).share
            attempt.close()
            if share > best.share:
                names = " and ".join(f"`{name}`" for name in called)
                remarks = [f"Carried forward: marked with the book's {names} in place of yours."]
                if share < 1:
                    remarks.append(f"Even so, it {_shortfall(result)}.")
                best = Marked(first.result, share, tuple(remarks), called)
            if share == 1:
                break
        return best


def _shortfall(result: Result) -> str:
    """Verdicts alone: code that has met a reference could put it in any text of its own."""
    if failed := [f"“{v.case.name}”" for v in result.verdicts if not v.passed]:
        return f"fails {' and '.join(failed)}"
    return "changes an input" if result.share < 1 else "falls short on a hidden case"
