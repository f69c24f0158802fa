"""What the commands share."""

import contextlib
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from autograde.grading.layout import Course

Lab = Annotated[str, typer.Argument(help="The lab's name, or its start, such as 01.")]
AnyLab = Annotated[str | None, typer.Argument(help="One lab; every lab when left out.")]


def here() -> "Course":
    from autograde.grading.layout import open_course

    return open_course(Path.cwd())


def here_with(lab: str) -> tuple["Course", str]:
    course = here()
    return course, course.find_lab(lab)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


@contextlib.contextmanager
def working_on(lab: str) -> Iterator[tuple["Course", str]]:
    """The course and the lab's full name, while no other command changes the course."""
    from autograde.grading.store import course_lock

    course, lab = here_with(lab)
    with course_lock(course):
        yield course, lab


def printable(text: str) -> str:
    """A student's text, without the control characters that could steer a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def print_table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [[printable(" ".join(cell.splitlines())) for cell in row] for row in (head, *rows)]
    widths = [max(len(row[i]) for row in lines if i < len(row)) for i in range(len(head))]
    for row in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())


def print_list(title: str, items: Sequence[str], error: bool = False) -> None:
    if items:
        lines = [f"{title} ({len(items)}):", *(f"  {item}" for item in items)]
        print(printable("\n".join(lines)), file=sys.stderr if error else sys.stdout)
