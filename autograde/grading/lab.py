"""Everything that grading one lab needs, loaded once."""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograde.cells import Cell, is_answer, is_code, is_test
from autograde.checking.calling import load_probes
from autograde.checking.cases import LabCases
from autograde.checking.values import Probe, leaves
from autograde.grading.intake.template import Template
from autograde.grading.reference import reference_program
from autograde.grading.runner.nursery import WarmUp
from autograde.grading.slicing import Step, needed
from autograde.grading.statements import parse_cell

# Libraries that would do a NumPy exercise for the student. `c.Grader.flag_imports` replaces them.
FLAG_IMPORTS = ("sklearn", "scipy", "statsmodels", "torch", "tensorflow", "jax", "xgboost")


@dataclass(frozen=True)
class BookChecks:
    """A student's `autograde check` has no hidden cases and no solutions."""

    visible: LabCases
    probes_source: str
    hidden: LabCases | None = None
    solution_cells: Sequence[Cell] = ()
    watched_imports: Sequence[str] = ()

    @functools.cached_property
    def probes(self) -> dict[str, Any]:
        return load_probes(self.probes_source)

    @functools.cached_property
    def probe_imports(self) -> dict[str, frozenset[str]]:
        """By exercise, what its driver and its callable inputs import when they are called."""
        steps = [Step(s, 0, trusted=True) for s in parse_cell(self.probes_source).statements]
        found = {}
        for name, exercise in self.visible.exercises.items():
            inputs = leaves([case.inputs for case in exercise.cases])
            called = [exercise.driver or "", *(x.name for x in inputs if isinstance(x, Probe))]
            statements = (step.statement for step in needed(steps, called))
            found[name] = frozenset().union(*(s.imports for s in statements if s.kind != "import"))
        return found

    def reference(self, names: Sequence[str]) -> list[str]:
        return reference_program(self.solution_cells, names)


@dataclass(frozen=True)
class Lab:
    name: str
    templates: Sequence[Template]
    checks: BookChecks | None = None
    files: Mapping[str, Callable[[], bytes]] = field(default_factory=dict)
    cell_seconds: float = 30.0
    run_all: bool = False

    @property
    def warm_up(self) -> WarmUp:
        own = {re.split(r"[/.]", file)[0] for file in self.files}
        imported = {name for template in self.templates for name in template.imports}
        imports = sorted(name for name in imported if name.split(".")[0] not in own)
        if not self.checks:
            return WarmUp(tuple(imports))
        first = next(filter(is_code, self.templates[0].cells))
        set_up = "" if is_answer(first) or is_test(first) else first["source"]
        return WarmUp(tuple(imports), set_up, self.checks.probes_source)
