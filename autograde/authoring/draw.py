"""Draw a lab's cases from a seed, keeping only draws on which grading is fair and strict."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from autograde.authoring.source import LabSource
from autograde.checking.calling import Outcome, call, time_limit
from autograde.checking.cases import Case, Exercise, LabCases, Mistake
from autograde.checking.compare import agrees
from autograde.checking.declare import Declaration, Reject
from autograde.checking.local import CASE_SECONDS, run_cases
from autograde.checking.results import judge, share_earned
from autograde.checking.values import Probe, Seed, decode, encode
from autograde.errors import UserError

VISIBLE_SEED = "visible"
NUDGE = 1e-10
MAX_DRAWS = 200
MAX_SETS = 25


def draw_visible(source: LabSource) -> LabCases:
    exercises = {}
    for name in source.points:
        declared = source.checks.exercises[name]
        exercise = draw_exercise(source, declared, VISIBLE_SEED)
        mistakes = tuple(
            Mistake(message, tuple(_record(source, declared, wrong, c) for c in exercise.cases))
            for message, wrong in declared.mistakes
        )
        hints = tuple(map(inspect.cleandoc, declared.hints))
        exercises[name] = replace(exercise, hints=hints, mistakes=mistakes)
    return LabCases(source.name, exercises)


def draw_hidden(source: LabSource, visible: LabCases, seed: str) -> LabCases:
    exercises = {
        name: draw_exercise(source, source.checks.exercises[name], seed, shown)
        for name, shown in visible.exercises.items()
    }
    return LabCases(source.name, exercises)


def draw_exercise(
    source: LabSource, declared: Declaration, seed: str, visible: Exercise | None = None
) -> Exercise:
    """One draw of each case, such that no known mistake and no copied output gets through."""
    names = [*declared.main, *declared.edge]
    for attempt in range(MAX_SETS):
        cases = tuple(_fair_draw(source, declared, name, f"{seed}/{attempt}") for name in names)
        points = source.points[declared.name]
        exercise = Exercise(declared.name, points, cases, declared.compare, declared.driver)
        escaped = [
            f"the mistake {wrong.__name__}"
            for _, wrong in declared.mistakes
            if earns_full_marks(source, exercise, wrong)
        ]
        if visible and all(
            judge(exercise.compare, case, Outcome(shown.expected), source.probes).passed
            for case, shown in zip(cases, visible.cases)
            if case.main
        ):
            escaped.append("returning the visible expected values")
        if not escaped:
            return exercise
    raise UserError(
        f"{source.name}, {declared.name}: {escaped[0]} gets through; add a case that catches it."
    )


def earns_full_marks(
    source: LabSource, exercise: Exercise, answer: Any, seconds: float = CASE_SECONDS
) -> bool:
    verdicts = run_cases(exercise, answer, source.probes, seconds)
    return all(share_earned([verdict]) == 1 for verdict in verdicts)


def stable_draws(source: LabSource, declared: Declaration, name: str, seed: str) -> Iterator[Case]:
    """Draws of one case whose verdict survives a nudge to the inputs."""
    reference = source.reference[declared.name]
    main = name in declared.main
    where = f"{source.name}, {declared.name}, case “{name}”"
    key = hashlib.sha256(f"{seed}/{where}".encode()).digest()
    rng = np.random.default_rng(int.from_bytes(key))
    for _ in range(MAX_DRAWS):
        try:
            drawn = (declared.main if main else declared.edge)[name](rng)
        except Reject:
            continue
        inputs = encode(_as_arguments(drawn, reference, declared, rng, where))
        outcome = _outcome(source, declared, reference, inputs)
        if outcome.error or outcome.changed:
            trouble = f"{outcome.error}: {outcome.message}" if outcome.error else "a changed input"
            raise UserError(f"{where}: the reference ends in {trouble}.")
        case = Case(name, main, inputs, outcome.value)
        verdict = judge(declared.compare, case, outcome, source.probes)
        if not verdict.passed:
            raise UserError(f"{where}: the reference fails its own check. {verdict.objection}")
        nudged = _outcome(source, declared, reference, _nudged(case))
        if judge(declared.compare, case, nudged, source.probes).passed:
            yield case
    raise UserError(
        f"{where}: no fair draw in {MAX_DRAWS} tries. A nudge of {NUDGE} changes the verdict, "
        "or another right answer disagrees; `autograde verify` says which."
    )


def dissenters(source: LabSource, declared: Declaration, case: Case) -> list[str]:
    """The other right answers that would lose points on this case."""
    alone = Exercise(declared.name, 1, (case,), declared.compare, declared.driver)
    return [f.__name__ for f in declared.right_answers if not earns_full_marks(source, alone, f)]


def _fair_draw(source: LabSource, declared: Declaration, name: str, seed: str) -> Case:
    draws = stable_draws(source, declared, name, seed)
    return next(case for case in draws if not dissenters(source, declared, case))


def _as_arguments(
    drawn: dict[str, Any], reference: Any, declared: Declaration, rng: Any, where: str
) -> dict[str, Any]:
    inputs = {
        name: Seed(int(rng.integers(2**31))) if isinstance(value, np.random.Generator) else value
        for name, value in drawn.items()
    }
    if declared.driver:
        return inputs
    parameters = list(inspect.signature(reference).parameters)[: len(inputs)]
    if set(parameters) != set(inputs):
        raise UserError(f"{where}: it gives {list(inputs)}, but the function takes {parameters}.")
    return {name: inputs[name] for name in parameters}


def _outcome(
    source: LabSource, declared: Declaration, answer: Callable[..., Any], inputs: Any
) -> Outcome:
    with time_limit(CASE_SECONDS):
        return Outcome.from_data(call(answer, inputs, declared.driver, source.probes))


def _record(
    source: LabSource, declared: Declaration, wrong: Callable[..., Any], case: Case
) -> Outcome | None:
    outcome = _outcome(source, declared, wrong, case.encoded_inputs)
    nudged = _outcome(source, declared, wrong, _nudged(case))
    # Whether a singular system raises or returns noise depends on the BLAS.
    repeatable = outcome.error == nudged.error != "LinAlgError" and agrees(
        declared.compare, nudged.value, outcome.value
    )
    if repeatable or judge(declared.compare, case, outcome, source.probes).passed:
        return Outcome(outcome.value, outcome.error, changed=outcome.changed)
    return None


def _nudged(case: Case) -> Any:
    """Move each fractional number a little. In an edge case, equal numbers stay equal."""
    rng = np.random.default_rng(0)

    def move(value: Any) -> Any:
        if isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
            with np.errstate(all="ignore"):
                wobble = rng.uniform(-1, 1, np.shape(value)) if case.main else np.cos(value * 1e3)
                moved = np.where(value == np.round(value), value, value * (1 + NUDGE * wobble))
            return moved.astype(np.asarray(value).dtype)
        if isinstance(value, Probe):
            return Probe(value.name, **move(value.bound))
        if isinstance(value, dict):
            return {key: move(part) for key, part in value.items()}
        return type(value)(map(move, value)) if isinstance(value, list | tuple) else value

    return encode(move(decode(case.encoded_inputs)))
