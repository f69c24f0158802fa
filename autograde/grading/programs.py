"""The ways to read a rebuilt notebook as a program that defines one answer."""

import builtins
from collections.abc import Collection
from dataclasses import dataclass

from autograde.cells import checked_name, is_test
from autograde.grading.intake.rebuild import Rebuilt
from autograde.grading.slicing import Step, needed
from autograde.grading.statements import parse_cell

MAX_READINGS = 4


@dataclass(frozen=True)
class Program:
    steps: tuple[Step, ...]

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(step.statement.source for step in self.steps)

    @property
    def uses(self) -> frozenset[str]:
        return frozenset().union(*(step.statement.uses for step in self.steps))

    @property
    def imports(self) -> frozenset[str]:
        return frozenset().union(*(step.statement.imports for step in self.steps))


class Readings:
    def __init__(self, rebuilt: Rebuilt) -> None:
        self.cells = rebuilt.cells
        self.steps: list[Step] = []
        self.tests: dict[str, int] = {}
        for index, cell in enumerate(self.cells):
            original = cell.original
            if original and is_test(original):
                self.tests[checked_name(original)] = index
            elif cell.kind == "code":
                self.steps += [
                    Step(statement, index, cell.trusted)
                    for statement in parse_cell(cell.source, cell.trusted).statements
                    if not rebuilt.template.is_stub(statement)
                ]

    def programs(self, name: str, replaced: Collection[str] = ()) -> list[Program]:
        """The notebook as it stands at each candidate answer's test, then as it ends.

        `replaced` are exercises whose definitions will come from the reference.
        """
        steps = [
            step
            for step in self.steps
            if step.statement.kind != "definition" or step.statement.binds.isdisjoint(replaced)
        ]
        defining = list(dict.fromkeys(s.cell for s in steps if name in s.statement.binds))
        if not defining and not any(step.statement.dynamic for step in steps):
            return []
        candidates = [index for index in defining if name in self.cells[index].answers]
        views = [self._up_to_test(steps, name, index) for index in candidates[-MAX_READINGS:]]
        programs = (Program(tuple(needed(view, [name]))) for view in _distinct([*views, steps]))
        return list({program.sources: program for program in programs}.values())

    def syntax_error(self, name: str) -> str:
        """Why an answer that was typed could not be read."""
        marks = (f"def {name}", f"class {name}")
        return next(
            (
                error
                for cell in self.cells
                if cell.kind == "code"
                and (name in cell.answers or any(mark in cell.source for mark in marks))
                and (error := parse_cell(cell.source).error)
            ),
            "",
        )

    def _up_to_test(self, steps: list[Step], name: str, answer: int) -> list[Step]:
        """Later statements count only where they define something new, such as a helper."""
        end = max(answer, self.tests.get(name, answer))
        rivals = {i for i, cell in enumerate(self.cells) if name in cell.answers and i != answer}
        early = [
            step
            for step in steps
            if step.cell <= end and not (step.cell in rivals and name in step.statement.binds)
        ]
        bound = {bound for step in early for bound in step.statement.binds} | set(dir(builtins))
        late = [s for s in steps if s.cell > end and s.statement.binds - bound]
        return early + [step for step in late if name not in step.statement.binds]


def _distinct(views: list[list[Step]]) -> list[list[Step]]:
    return list({tuple(map(id, view)): view for view in views}.values())
