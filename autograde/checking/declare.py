"""The vocabulary of a checks file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np

from autograde.checking.compare import Close, Comparison

Generator = Callable[[np.random.Generator], dict[str, Any]]
Answer = TypeVar("Answer", bound=Callable[..., Any])


class Reject(Exception):
    """Raised by a generator to have its case drawn again."""


@dataclass(frozen=True)
class Declaration:
    """All that the author says about one exercise."""

    name: str
    main: Mapping[str, Generator]
    edge: Mapping[str, Generator]
    hints: Sequence[str]
    explanation: str
    compare: Comparison
    driver: str | None
    equivalent: Mapping[str, str]
    mistakes: list[tuple[str, Callable[..., Any]]] = field(default_factory=list)
    right_answers: list[Callable[..., Any]] = field(default_factory=list)

    def mistake(self, message: str) -> Callable[[Answer], Answer]:
        """Decorate a wrong answer with what a teaching assistant would say about it."""

        def record(answer: Answer) -> Answer:
            self.mistakes.append((" ".join(message.split()), answer))
            return answer

        return record

    def also_right(self, answer: Answer) -> Answer:
        """Decorate a right answer that is written differently from the reference."""
        self.right_answers.append(answer)
        return answer


class Checks:
    """A lab's exercises. A checks file makes one and calls it `lab`.

    `lab.reference` holds the notebook's solutions and `lab.probes` the lab's probes.py. Both are
    filled after the file has run, so they are for use inside functions.
    """

    def __init__(self) -> None:
        self.exercises: dict[str, Declaration] = {}
        self.reference = SimpleNamespace()
        self.probes = SimpleNamespace()

    def exercise(
        self,
        name: str,
        *,
        main: Mapping[str, Generator],
        hints: Sequence[str],
        explanation: str,
        edge: Mapping[str, Generator] | None = None,
        compare: Comparison | None = None,
        driver: str | None = None,
        equivalent: Mapping[str, str] | None = None,
    ) -> Declaration:
        if name in self.exercises:
            raise ValueError(f"the exercise {name} is declared twice")
        self.exercises[name] = Declaration(
            name, main, edge or {}, hints, explanation, compare or Close(), driver, equivalent or {}
        )
        return self.exercises[name]
