"""What every lab must have, found by reading it."""

import ast
from collections.abc import Iterator

from autograde.authoring.source import LabSource, code_cells
from autograde.cells import DEMO_TAG, RUBRIC, grade_id, has_tag, is_answer, is_test, is_written
from autograde.grading.statements import Statement, guard_names, parse_cell


def lint(source: LabSource) -> Iterator[str]:
    for name, declared in source.checks.exercises.items():
        wanted = {
            "two main cases": len(declared.main) >= 2,
            "case names that differ": declared.main.keys().isdisjoint(declared.edge),
            "two hints": len(declared.hints) >= 2,
            "an explanation": declared.explanation.strip(),
            "two known mistakes": len(declared.mistakes) >= 2,
            "one other right answer": declared.right_answers,
            "a reason for each equivalent mutant": all(declared.equivalent.values()),
        }
        yield from (f"{name}: needs {what}" for what, present in wanted.items() if not present)
    for cell in source.cells:
        if is_written(cell) and RUBRIC not in cell["source"]:
            yield f"{grade_id(cell)}: the model answer needs a paragraph that starts {RUBRIC}"
    yield from _unguarded(source)


def _unguarded(source: LabSource) -> Iterator[str]:
    """Find code that would end in a traceback while an exercise is unfinished."""
    needs = {name: {name} for name in source.points}
    for cell in code_cells(source):
        if is_answer(cell) or is_test(cell):
            continue
        if error := parse_cell(cell["source"]).error:
            yield error
            continue
        for node in ast.parse(cell["source"]).body:
            guard = set(guard_names(node))
            if guard and not has_tag(cell, DEMO_TAG):
                yield f"the cell with `if ready({', '.join(sorted(guard))})` needs the tag demo"
            for statement in parse_cell(ast.unparse(node), trusted=True).statements:
                required = set().union(*(needs.get(name, ()) for name in _inherited(statement)))
                if statement.kind != "definition" and required - guard:
                    line, missing = statement.source.split("\n")[0], sorted(required - guard)
                    yield f"`{line}` must stand under `if ready(...)` with {', '.join(missing)}"
                needs |= dict.fromkeys(statement.binds, required | guard)


def _inherited(statement: Statement) -> frozenset[str]:
    """The names that must exist beforehand: a loop provides its own variables."""
    is_loop = statement.source.startswith("for ")
    return statement.uses - statement.binds if is_loop else statement.uses
