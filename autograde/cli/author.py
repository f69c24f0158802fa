"""An author's commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from autograde.cli.common import AnyLab, counted, here
from autograde.errors import MissingExtra, UserError

if TYPE_CHECKING:
    from autograde.grading.layout import Course

app = typer.Typer()
PANEL = "Write labs"


def _book_labs(course: "Course", lab: str | None) -> list[str]:
    if not lab:
        return [n for n in course.labs() if course.is_book_lab(n) and _can_load(course, n)]
    name = course.find_lab(lab)
    if not course.is_book_lab(name):
        raise UserError(f"{name} has no checks file; it should be {course.checks_file(name)}.")
    return [name]


def _can_load(course: "Course", lab: str) -> bool:
    from autograde.authoring.source import require_imports
    from autograde.cells import read_notebook

    try:
        require_imports(lab, read_notebook(course.source(lab) / f"{lab}.ipynb")["cells"])
    except MissingExtra as error:
        print(f"Skipped: {error}")
        return False
    except (OSError, ValueError, KeyError):  # loading it will name the cause
        pass
    return True


@app.command(rich_help_panel=PANEL)
def build(
    lab: AnyLab = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; fail if stale.")] = False,
) -> None:
    """Regenerate the student copies in labs/."""
    from autograde.course import build as building

    course = here()
    labs = _book_labs(course, lab)
    step = building.stale_files if check else building.build
    changed = [str(path.relative_to(course.root)) for name in labs for path in step(course, name)]
    if check and changed:
        raise UserError(f"Out of date: {', '.join(changed)}; run `autograde build`.")
    print(*changed, f"{counted(len(labs), 'lab')} up to date.", sep="\n")


@app.command(rich_help_panel=PANEL)
def verify(
    lab: AnyLab = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many course seeds to try.")] = 10,
) -> None:
    """Audit the checks with right answers, known mistakes and automatic mutants."""
    import functools
    from concurrent.futures import ProcessPoolExecutor

    from autograde.authoring.audit import audit

    course = here()
    labs = _book_labs(course, lab)
    audits = []
    with ProcessPoolExecutor(max_workers=1 if lab else None) as pool:
        for found in pool.map(functools.partial(audit, course.source("."), seeds=seeds), labs):
            audits.append(found)
            print(
                f"{'✗' if found.problems else '✓'} {found.lab}: {found.exercises} exercises, "
                f"{found.mistakes} mistakes, {found.caught} of {found.mutants} mutants caught",
                *(f"    {problem}" for problem in found.problems),
                sep="\n",
            )
    if len(audits) > 1:
        exercises, mistakes, caught, mutants = (
            sum(getattr(found, count) for found in audits)
            for count in ("exercises", "mistakes", "caught", "mutants")
        )
        print(f"In all: {exercises} exercises, {mistakes} mistakes, {caught} of {mutants} mutants.")
    if any(found.problems for found in audits):
        raise typer.Exit(1)


@app.command(rich_help_panel=PANEL)
def new(name: Annotated[str, typer.Argument(help="Such as 33-my-topic.")]) -> None:
    """Start a lab of your own from a small one that works."""
    from autograde.course.scaffold import scaffold

    course = here()
    paths = [str(path.relative_to(course.root)) for path in scaffold(course, name)]
    print(f"Edit {' and '.join(paths)}, then run `autograde build {name}` and `verify`.")
