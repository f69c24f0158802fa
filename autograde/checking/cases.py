"""A lab's drawn cases, and the versioned file that stores them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from autograde.checking.calling import Outcome
from autograde.checking.compare import Comparison, comparison_from_data, comparison_to_data
from autograde.checking.values import decode, encode
from autograde.errors import UserError

FORMAT = 1


@dataclass(frozen=True)
class Case:
    name: str
    main: bool
    encoded_inputs: Any
    expected: Any

    @cached_property
    def inputs(self) -> dict[str, Any]:
        return decode(self.encoded_inputs)


@dataclass(frozen=True)
class Mistake:
    """A known mistake's outcome on each case; None where it fails in no repeatable way."""

    message: str
    outcomes: tuple[Outcome | None, ...]


@dataclass(frozen=True)
class Exercise:
    name: str
    points: float
    cases: tuple[Case, ...]
    compare: Comparison
    driver: str | None = None
    hints: tuple[str, ...] = ()
    mistakes: tuple[Mistake, ...] = ()


@dataclass(frozen=True)
class LabCases:
    """`cells` is the blank notebook, from which `autograde check` rebuilds a student's copy."""

    name: str
    exercises: Mapping[str, Exercise]
    cells: tuple[dict[str, Any], ...] = ()

    def dumps(self) -> str:
        exercises = [_exercise_to_data(exercise) for exercise in self.exercises.values()]
        head = json.dumps({"format": FORMAT, "lab": self.name})[:-1]
        # A line for each exercise and cell keeps the differences between editions readable.
        rows = [",\n".join(map(json.dumps, part)) for part in (exercises, self.cells)]
        return f'{head}, "exercises": [\n{rows[0]}\n], "cells": [\n{rows[1]}\n]}}\n'


def read_cases(path: Path) -> LabCases:
    try:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise UserError(f"{path} was made by a newer edition; upgrade ml-exercise-book.")
        exercises = {item["name"]: _exercise_from_data(item) for item in data["exercises"]}
        return LabCases(data["lab"], exercises, tuple(data["cells"]))
    except FileNotFoundError:
        raise UserError(
            f"There is no {path.name} in {path.parent}; keep the notebook in the folder "
            "that it came in."
        ) from None
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged; get a fresh copy of that file.") from None


def _exercise_to_data(exercise: Exercise) -> dict[str, Any]:
    return {
        "name": exercise.name,
        "points": exercise.points,
        "compare": comparison_to_data(exercise.compare),
        "driver": exercise.driver,
        "hints": exercise.hints,
        "cases": [
            {"name": c.name, "main": c.main, "inputs": c.encoded_inputs, "out": encode(c.expected)}
            for c in exercise.cases
        ],
        "mistakes": [
            {"message": m.message, "outcomes": [o and o.to_data() for o in m.outcomes]}
            for m in exercise.mistakes
        ],
    }


def _exercise_from_data(data: dict[str, Any]) -> Exercise:
    return Exercise(
        name=data["name"],
        points=data["points"],
        cases=tuple(
            Case(c["name"], c["main"], c["inputs"], decode(c["out"])) for c in data["cases"]
        ),
        compare=comparison_from_data(data["compare"]),
        driver=data["driver"],
        hints=tuple(data["hints"]),
        mistakes=tuple(
            Mistake(m["message"], tuple(o and Outcome.from_data(o) for o in m["outcomes"]))
            for m in data["mistakes"]
        ),
    )
