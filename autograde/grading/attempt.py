"""One reading of one answer, in a runner of its own."""

import builtins
import contextlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from autograde.checking.calling import STOPPED, Outcome
from autograde.checking.cases import Case, Exercise
from autograde.checking.local import CASE_SECONDS
from autograde.checking.results import Verdict, judge
from autograde.grading.lab import BookChecks
from autograde.grading.programs import Program
from autograde.grading.runner.handle import Runner, Stopped
from autograde.grading.runner.nursery import Nursery
from autograde.grading.statements import packages

STATEMENT_SECONDS = 10.0
MAX_STUCK = 6
LIGHT = {"numpy", "autograde", *sys.stdlib_module_names}
MALFORMED = (
    ValueError,
    TypeError,
    KeyError,
    IndexError,
    AttributeError,
    RecursionError,
    MemoryError,
)


@dataclass
class Attempt:
    """`stuck` is shared by a submission's attempts: statements that ended a runner, and why."""

    nursery: Nursery
    checks: BookChecks
    name: str
    program: Program
    stuck: dict[str, str]
    replaced: Sequence[str] = ()
    runner: Runner | None = None
    failures: list[Outcome] = field(default_factory=list)

    def run(self, exercise: Exercise) -> list[Verdict]:
        """A verdict for each case. None follow a main case that had to be stopped."""
        verdicts: list[Verdict] = []
        while cases := exercise.cases[len(verdicts) :]:
            requests = [("case", self.name, c.encoded_inputs, exercise.driver) for c in cases]
            try:
                for reply in self._running().ask(requests, CASE_SECONDS):
                    case = exercise.cases[len(verdicts)]
                    verdicts.append(
                        judge(exercise.compare, case, _outcome(reply), self.checks.probes)
                    )
            except Stopped as error:
                case = exercise.cases[len(verdicts)]
                verdicts.append(Verdict(case, Outcome(error=STOPPED, message=str(error)), False))
                if case.main:
                    break
        return verdicts

    def trials(self, case: Case) -> list[Any]:
        found = self._optional("trials", self.name, case.encoded_inputs).get("trials")
        try:
            checked = [[str(a)[:80], str(b)[:80], _outcome(c).to_data()] for a, b, c in found]  # type: ignore[union-attr]
        except MALFORMED:
            return []
        return checked

    def loaded(self, modules: Sequence[str]) -> list[str]:
        found = self._optional("loaded", modules).get("modules")
        return [name for name in modules if isinstance(found, list) and name in found]

    def close(self) -> None:
        if self.runner:
            self.runner.close()

    def _optional(self, *request: Any) -> dict[str, Any]:
        with contextlib.suppress(Stopped):
            if self.runner and self.runner.alive:
                (reply,) = self.runner.ask([request], CASE_SECONDS)
                return reply
        return {}

    def _running(self) -> Runner:
        while not (self.runner and self.runner.alive):
            self.runner = self.nursery.start(with_shell=self.needs_shell)
            self._define(self.runner)
        return self.runner

    @property
    def needs_shell(self) -> bool:
        """Whether the answer or a probe imports what only the larger warm process has loaded."""
        heavy = packages(("matplotlib", "IPython", "pylab", *self.nursery.warm_up.imports)) - LIGHT
        imports = self.program.imports | self.checks.probe_imports[self.name]
        return not heavy.isdisjoint(packages(imports))

    def _define(self, runner: Runner) -> None:
        """Run the program. A statement that ends the runner is left out from then on."""
        statements = [
            s.statement for s in self.program.steps if s.statement.source not in self.stuck
        ]
        if len(self.stuck) >= MAX_STUCK:
            statements = [s for s in statements if s.kind != "action"]
        reference = []
        if self.replaced:
            reference.append(("substitute", self.checks.reference(self.replaced), self.replaced))
        self.failures = []
        retrying = False
        while True:
            defining = [("define", s.source, sorted(s.binds) * retrying) for s in statements]
            requests = [
                *reference,
                *defining,
                *reference,
                ("defined", self.name),
            ]
            replies: list[dict[str, Any]] = []
            try:
                replies.extend(runner.ask(requests, STATEMENT_SECONDS))
            except Stopped as error:
                at = len(replies) - len(reference)
                if not 0 <= at < len(statements):
                    raise
                self.stuck[statements[at].source] = str(error)
                return
            outcomes = [_outcome(reply) for reply in replies[len(reference) :]]
            self.failures += [outcome for outcome in outcomes if outcome.error]
            # A cell that was moved may stand above what it needs.
            early = [s for s, o in zip(statements, outcomes) if o.error == "NameError" and s.binds]
            if not early or (retrying and len(early) == len(statements)):
                break
            statements, retrying = early, True
        if not replies[-1].get("defined"):
            runner.close()
            raise Stopped(self._why_undefined())

    def _why_undefined(self) -> str:
        causes = [f"{o.error}: {o.message}" for o in self.failures[-1:]]
        causes += [self.stuck[source] for source in self.program.sources if source in self.stuck]
        return " ".join([f"`{self.name}` is not defined as a function or class.", *causes[:1]])


def _outcome(reply: Any) -> Outcome:
    try:
        return Outcome.from_data(reply)
    except MALFORMED:
        return Outcome(error=STOPPED, message="It returned something that cannot be read.")


def public_error(name: str) -> str:
    """An exception's type, if Python's own. A class that a student named could spell out data."""
    kind = getattr(builtins, name, None)
    if name == "LinAlgError" or (isinstance(kind, type) and issubclass(kind, BaseException)):
        return name
    return "stopped" if name == STOPPED else "an error"
