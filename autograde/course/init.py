"""Make a new course that holds the book."""

import re
import shutil
from pathlib import Path

from autograde.course.edition import secret_seed
from autograde.course.pages import template
from autograde.errors import UserError
from autograde.files import book_root
from autograde.grading.layout import CONFIG_FILE, Course, open_course


def init(folder: Path, exchange: Path | None = None) -> Course:
    folder, book = folder.resolve(), book_root()
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty; name a new folder for the course.")
    exchange = (exchange or folder.with_name(f"{folder.name}-exchange")).resolve()
    if exchange.is_relative_to(folder) or folder.is_relative_to(exchange):
        raise UserError("Students must reach the exchange but not the course; keep them apart.")
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    litter = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints")
    for part in ("solutions", "labs"):
        shutil.copytree(book / part, folder / part, ignore=litter, copy_function=shutil.copyfile)
    settings = {"course_id": re.sub(r"[^\w.-]+", "-", folder.name), "exchange": str(exchange)}
    config = template("nbgrader_config.py.j2").render({k: repr(v) for k, v in settings.items()})
    (folder / CONFIG_FILE).write_text(config, encoding="utf-8")
    course = open_course(folder)
    secret_seed(course)
    return course


def student_config(course: Course) -> str:
    """The nbgrader_config.py with which a student fetches and submits."""
    return (
        f"c.CourseDirectory.course_id = {course.option('course_id')!r}\n"
        f"c.Exchange.root = {str(course.exchange)!r}\n"
    )
