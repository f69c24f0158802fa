"""Verdicts on cases, and the scoring rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from autograde.checking.calling import NOT_STARTED, Outcome, materialise
from autograde.checking.cases import Case, Exercise
from autograde.checking.compare import Comparison, Namespace, Property, objection

MAIN_SHARE = 0.7
CHANGED_INPUT_COST = 0.1

State = Literal["not started", "failing", "passed"]


@dataclass(frozen=True)
class Verdict:
    case: Case
    outcome: Outcome
    passed: bool
    objection: str = ""


@dataclass(frozen=True)
class Result:
    """An exercise's verdicts on its visible cases, with the reasons for any failure."""

    exercise: Exercise
    verdicts: tuple[Verdict, ...]
    diagnoses: tuple[str, ...] = ()

    @property
    def share(self) -> float:
        return share_earned(self.verdicts)

    @property
    def state(self) -> State:
        if self.verdicts and all(v.outcome.error == NOT_STARTED for v in self.verdicts):
            return "not started"
        return "passed" if self.share == 1 else "failing"


def judge(how: Comparison, case: Case, outcome: Outcome, probes: Namespace) -> Verdict:
    if outcome.error:
        return Verdict(case, outcome, passed=False)
    inputs = materialise(case.inputs, probes) if isinstance(how, Property) else {}
    said = objection(how, outcome.value, case.expected, inputs, probes)
    return Verdict(case, outcome, passed=said is None, objection=said or "")


def share_earned(verdicts: Sequence[Verdict]) -> float:
    """The share of an exercise's points. An edge case counts when every draw of it passes."""
    if not verdicts or not all(v.passed for v in verdicts if v.case.main):
        return 0.0
    edges = {v.case.name for v in verdicts if not v.case.main}
    failed = {v.case.name for v in verdicts if not v.passed}
    share = 1 - (1 - MAIN_SHARE) * len(failed) / len(edges) if failed else 1.0
    if any(v.outcome.changed for v in verdicts):
        share -= CHANGED_INPUT_COST
    return share


def points_earned(exercise: Exercise, share: float) -> float:
    return min(round(exercise.points * share, 4), float(exercise.points))
