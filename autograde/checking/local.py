"""Check an answer in this process: in a notebook, and when the checks are audited."""

from collections.abc import Callable, Iterator
from typing import Any

from autograde.checking import stray_globals
from autograde.checking.calling import STOPPED, Outcome, call, time_limit
from autograde.checking.cases import Case, Exercise
from autograde.checking.compare import Namespace
from autograde.checking.diagnose import diagnose
from autograde.checking.results import Result, Verdict, judge

CASE_SECONDS = 3.0


def run_cases(
    exercise: Exercise, answer: Callable[..., Any], probes: Namespace, seconds: float = CASE_SECONDS
) -> Iterator[Verdict]:
    for case in exercise.cases:
        with time_limit(seconds):
            outcome = Outcome.from_data(call(answer, case.encoded_inputs, exercise.driver, probes))
        yield judge(exercise.compare, case, outcome, probes)
        if case.main and outcome.error == STOPPED:
            return


def check_answer(exercise: Exercise, answer: Callable[..., Any], probes: Namespace) -> Result:
    def trials(case: Case) -> list[list[Any]]:
        with time_limit(CASE_SECONDS):
            return stray_globals.trials(answer, case.encoded_inputs, probes)

    verdicts = tuple(run_cases(exercise, answer, probes))
    return Result(exercise, verdicts, diagnose(exercise, verdicts, probes, trials))
