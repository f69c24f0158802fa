"""Hold a lab's checks to account: right answers pass, wrong ones fail and are told why."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograde.authoring.draw import (
    dissenters,
    draw_exercise,
    draw_visible,
    earns_full_marks,
    stable_draws,
)
from autograde.authoring.lint import lint
from autograde.authoring.mutants import mutants
from autograde.authoring.source import LabSource, load_source, run_program
from autograde.cells import grade_id
from autograde.checking.cases import Exercise
from autograde.checking.declare import Declaration
from autograde.checking.local import check_answer
from autograde.errors import UserError

MUTANT_SECONDS = 0.5
MUTANTS_TO_CATCH = 0.95


@dataclass
class Audit:
    lab: str
    exercises: int = 0
    mistakes: int = 0
    mutants: int = 0
    caught: int = 0
    problems: list[str] = field(default_factory=list)


def audit(solutions: Path, lab: str, seeds: int) -> Audit:
    found = Audit(lab)
    try:
        source = load_source(solutions, lab)
        found.problems += lint(source)
        for declared in source.checks.exercises.values():
            found.problems += _refused_right_answers(source, declared, seeds)
        for name, exercise in draw_visible(source).exercises.items():
            declared = source.checks.exercises[name]
            found.exercises += 1
            found.mistakes += len(declared.mistakes)
            problems = [*_wrong_answers(source, exercise), *_mutants(source, exercise, found)]
            found.problems += [f"{name}: {problem}" for problem in problems]
            for seed in range(seeds):  # raises where a course's seed would let a mistake escape
                draw_exercise(source, declared, f"audit {seed}", exercise)
    except UserError as error:
        found.problems.append(str(error))
    if found.caught < MUTANTS_TO_CATCH * found.mutants:
        found.problems.append(
            f"only {found.caught} of {found.mutants} mutants are caught, "
            f"and {MUTANTS_TO_CATCH:.0%} must be"
        )
    return found


def _refused_right_answers(source: LabSource, declared: Declaration, seeds: int) -> Iterator[str]:
    # On draws as they come: those kept for grading are chosen so that right answers pass.
    for name in [*declared.main, *declared.edge]:
        for seed in range(seeds):
            case = next(stable_draws(source, declared, name, f"raw {seed}"))
            if refused := dissenters(source, declared, case):
                yield f"{declared.name}: the right answer {refused[0]} fails the case “{name}”"
                break


def _wrong_answers(source: LabSource, exercise: Exercise) -> Iterator[str]:
    stub = check_answer(
        exercise, _defined(source, exercise, _stub(source, exercise)), source.probes
    )
    if stub.share or stub.state != "not started":
        yield "the stub must score 0 and read “not started”"
    for message, wrong in source.checks.exercises[exercise.name].mistakes:
        result = check_answer(exercise, wrong, source.probes)
        if all(verdict.outcome.error for verdict in result.verdicts):
            error = result.verdicts[0].outcome
            yield (
                f"the mistake {wrong.__name__} raises on every case, so no numbers can "
                f"confirm it ({error.error}: {error.message})"
            )
        elif message not in result.diagnoses:
            yield f"the mistake {wrong.__name__} draws another message: {result.diagnoses}"


def _mutants(source: LabSource, exercise: Exercise, found: Audit) -> Iterator[str]:
    equivalent = source.checks.exercises[exercise.name].equivalent
    made = mutants(_answer_cell(source, exercise))
    survivors = [
        mutant.line
        for mutant in made
        if earns_full_marks(
            source, exercise, _defined(source, exercise, mutant.source), MUTANT_SECONDS
        )
    ]
    found.mutants += len(made)
    found.caught += len(made) - len(survivors)
    for line in sorted(set(survivors) - set(equivalent)):
        yield f"this mutant passes; add a case or list it as equivalent: {line!r}"
    for line in sorted(set(equivalent) - set(survivors)):
        yield f"listed as equivalent, but no such mutant passes: {line!r}"


def _answer_cell(source: LabSource, exercise: Exercise) -> str:
    for cell in source.cells:
        if grade_id(cell) == exercise.name:
            return cell["source"]
    raise UserError(f"{exercise.name} must be the last definition in an answer cell of its own.")


def _stub(source: LabSource, exercise: Exercise) -> str:
    lines, inside = [], False
    for line in _answer_cell(source, exercise).split("\n"):
        if "BEGIN SOLUTION" in line:
            inside = True
            lines.append(line[: line.index("#")] + "raise NotImplementedError()")
        elif not inside:
            lines.append(line)
        inside = inside and "END SOLUTION" not in line
    return "\n".join(lines)


def _defined(source: LabSource, exercise: Exercise, code: str) -> Any:
    return run_program([code], source.reference)[exercise.name]
