"""What the commands share."""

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
