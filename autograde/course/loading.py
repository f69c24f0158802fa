"""Gather from a course all that the engine needs to grade a lab."""

from collections.abc import Callable, Mapping
from typing import Any

from autograde.authoring.source import require_imports
from autograde.cells import RELEASED_TEXT, Cell, grade_id, is_answer, is_code, marks, read_notebook
from autograde.checking.calling import read_probes
from autograde.checking.cases import read_cases
from autograde.course.edition import hidden_file
from autograde.course.wordings import known_wordings
from autograde.errors import UserError
from autograde.files import CASES_FILE
from autograde.grading.gradebook import Registered
from autograde.grading.intake.folder import LITTER
from autograde.grading.intake.template import Template
from autograde.grading.lab import FLAG_IMPORTS, BookChecks, Lab
from autograde.grading.layout import Course
from autograde.grading.runner import sandbox
from autograde.grading.runner.nursery import Confinement

REGIONS = (
    ("ClearHiddenTests", "test_delimeter", "HIDDEN TESTS"),
    ("ClearMarkScheme", "mark_scheme_delimeter", "MARK SCHEME"),
)


def load_lab(course: Course, lab: str, entry: Registered, run_all: bool = False) -> Lab:
    templates = load_templates(course, lab, entry)
    for template in templates:
        _require_python(lab, template.metadata)
    checks = None
    if course.is_book_lab(lab):
        folder = course.source(lab)
        require_imports(lab, templates[0].cells)
        checks = BookChecks(
            visible=read_cases(folder / CASES_FILE),
            probes_source=read_probes(folder),
            hidden=read_cases(hidden_file(course, lab)),
            solution_cells=read_notebook(folder / f"{lab}.ipynb")["cells"],
            watched_imports=course.setting("Grader", "flag_imports", FLAG_IMPORTS),
        )
    timeout = course.setting(
        "Execute", "timeout", course.setting("ExecutePreprocessor", "timeout", 30)
    )
    seconds = timeout if timeout and timeout > 0 else 3600
    return Lab(lab, templates, checks, _supporting_files(course, lab), seconds, run_all)


def confinement(course: Course, wanted: bool) -> Confinement:
    if wanted and (reason := sandbox.why_unavailable()):
        raise UserError(
            f"There is no sandbox on this machine ({reason}); grade elsewhere, or pass "
            "--no-sandbox to run students' code with all of your own rights."
        )
    return Confinement(wanted, (course.root, course.exchange))


def load_templates(course: Course, lab: str, entry: Registered) -> list[Template]:
    return [_template(course, lab, name, entry) for name in sorted(entry.notebooks)]


def _require_python(lab: str, metadata: Mapping[str, Any]) -> None:
    kernel = metadata.get("kernelspec", {})
    language = kernel.get("language") or metadata.get("language_info", {}).get("name", "python")
    if "python" not in language.lower():
        raise UserError(
            f"{lab} runs on a kernel for {language} and this grader runs only Python, so use "
            "`nbgrader autograde` for it."
        )


def _template(course: Course, lab: str, name: str, entry: Registered) -> Template:
    """As under nbgrader, the gradebook's copy of a cell counts, with its hidden tests."""
    paths = [folder / f"{name}.ipynb" for folder in (course.released(lab), course.source(lab))]
    found = [read_notebook(path) for path in paths if path.exists()]
    if not found:
        raise UserError(f"{paths[1]} is missing, and grading needs the instructor's copy.")
    metadata = found[0].get("metadata", {})
    cells = [_restored(course, cell, name, entry) for cell in found[0]["cells"]]
    if lost := {c for nb, c in entry.sources if nb == name} ^ set(
        filter(None, map(grade_id, cells))
    ):
        raise UserError(
            f"The gradebook and the notebook {name} differ in the cells {', '.join(sorted(lost))}; "
            f"run `autograde release {lab}`."
        )
    solved = {grade_id(c): c["source"] for c in found[-1]["cells"] if is_answer(c)}
    return Template(name, tuple(cells), metadata, solved, known_wordings(course, lab, name))


def _restored(course: Course, cell: Cell, notebook: str, entry: Registered) -> Cell:
    key = (notebook, grade_id(cell))
    metadata = dict(cell["metadata"])
    metadata.pop("nbgrader", None)
    if key not in entry.sources:
        kind = "code" if is_code(cell) else "markdown"
        return {**cell, "cell_type": kind, "metadata": metadata}
    source, checksum = entry.sources[key]
    points = {"points": entry.graded[key][1]} if key in entry.graded else {}
    metadata["nbgrader"] = {**marks(cell), **points, "checksum": checksum}
    released = source
    for section, setting, default in REGIONS:
        begin = course.setting(section, f"begin_{setting}", f"BEGIN {default}")
        end = course.setting(section, f"end_{setting}", f"END {default}")
        released = _without_region(released, begin, end)
    if released != source:
        metadata[RELEASED_TEXT] = released
    return {**cell, "source": source, "metadata": metadata}


def _without_region(source: str, begin: str, end: str) -> str:
    kept, inside = [], False
    for line in source.split("\n"):
        inside = inside or begin in line
        if not inside:
            kept.append(line)
        inside = inside and end not in line
    return "\n".join(kept)


def _supporting_files(course: Course, lab: str) -> dict[str, Callable[[], bytes]]:
    """The instructor's files, which replace the student's unless the configuration says not."""
    folder = course.source(lab)
    theirs = course.setting("Autograde", "exclude_overwriting", {}).get(lab, ())
    paths = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {
        name.as_posix(): path.read_bytes
        for name, path in paths.items()
        if name.suffix != ".ipynb" and name.as_posix() not in theirs and not LITTER & {*name.parts}
    }
