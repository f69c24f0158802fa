"""A lab as its author wrote it: the notebook, its reference solutions and its checks."""

import __future__

import importlib.util
import runpy
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograde.authoring.annotate import annotate
from autograde.authoring.copies import refresh_copies
from autograde.authoring.leaks import refuse_leaks
from autograde.cells import Cell, Notebook, checked_name, is_code, is_test, marks, read_notebook
from autograde.checking.calling import load_probes, read_probes
from autograde.checking.declare import Checks
from autograde.errors import MissingExtra, UserError
from autograde.grading.intake.template import Template
from autograde.grading.reference import reference_program
from autograde.grading.statements import packages


@dataclass(frozen=True)
class LabSource:
    name: str
    notebook: Notebook
    checks: Checks
    points: dict[str, float]
    reference: dict[str, Any]
    probes: dict[str, Any]

    @property
    def cells(self) -> list[Cell]:
        return self.notebook["cells"]


def load_source(solutions: Path, lab: str) -> LabSource:
    folder, checks_file = solutions / lab, solutions / f"{lab}.checks.py"
    try:
        notebook = annotate(read_notebook(folder / f"{lab}.ipynb"))
    except (OSError, ValueError, KeyError) as error:
        raise UserError(f"Cannot read the notebook {folder / lab}.ipynb: {error}") from None
    refuse_leaks(lab, notebook["cells"])
    require_imports(lab, notebook["cells"])
    refresh_copies(solutions, notebook["cells"])
    tests = [cell for cell in notebook["cells"] if is_test(cell) and checked_name(cell)]
    points = {checked_name(cell): float(marks(cell)["points"]) for cell in tests}
    try:
        reference = run_program(reference_program(notebook["cells"], points))
        probes = load_probes(read_probes(folder))
        checks = runpy.run_path(str(checks_file))["lab"]
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = "" if isinstance(error, SyntaxError) else f" ({frame.filename}:{frame.lineno})"
        raise UserError(f"{lab} does not load: {error!r}{where}.") from None
    vars(checks.reference).update(reference)
    vars(checks.probes).update(probes)
    defined = {name for name in points if name in reference}
    if odd := (set(points) ^ set(checks.exercises)) | (set(points) - defined):
        raise UserError(
            f"In {lab}, {', '.join(sorted(odd))} must each have an answer cell, a `check` cell "
            f"and an entry in {checks_file.name}."
        )
    return LabSource(lab, notebook, checks, points, reference, probes)


def run_program(sources: list[str], beside: dict[str, Any] | None = None) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": __name__, **(beside or {})}
    for source in sources:
        exec(compile(source, "<notebook>", "exec", __future__.annotations.compiler_flag), namespace)
    return namespace


def require_imports(lab: str, cells: Sequence[Cell]) -> None:
    for name in sorted(packages(Template(lab, tuple(cells)).imports)):
        if not importlib.util.find_spec(name):
            raise MissingExtra(lab, name)


def code_cells(source: LabSource) -> list[Cell]:
    return [cell for cell in source.cells if is_code(cell)]
