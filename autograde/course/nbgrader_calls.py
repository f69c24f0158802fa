"""Run nbgrader's own converters and exchange, quietly, with failures as one sentence."""

import copy
import logging
import os
import sysconfig
from typing import Any

from autograde.errors import UserError
from autograde.grading.layout import Course


class _Heard(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.errors: list[str] = []
        self.warnings: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage().strip()
        if record.levelno >= logging.ERROR:
            self.errors.append(text.splitlines()[-1])
        else:
            self.warnings.append(" ".join(text.split()))


def run_nbgrader(step: Any, course: Course, lab: str, **settings: Any) -> list[str]:
    """Start a converter or exchange class on one lab, and return its warnings."""
    from nbgrader.auth import Authenticator
    from nbgrader.converters import BaseConverter, NbGraderException
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.exchange import ExchangeError

    find_scripts()
    heard = _Heard()
    log = logging.Logger("nbgrader")
    log.addHandler(heard)
    config = copy.deepcopy(course.config)
    config.CourseDirectory.update(root=str(course.root), assignment_id=lab, db_url=course.db_url)
    if not issubclass(step, BaseConverter):
        settings |= {"authenticator": Authenticator(config=config), "root": str(course.exchange)}
    try:
        step(coursedir=CourseDirectory(config=config), config=config, log=log, **settings).start()
    except (NbGraderException, ExchangeError) as error:
        # A converter logs "there was an error" first, and then the traceback with the cause.
        cause = heard.errors[1] if len(heard.errors) > 2 else str(error)
        raise UserError(f"nbgrader refused {lab}: {cause}") from None
    return heard.warnings


def create_gradebook(course: Course) -> None:
    from nbgrader.api import Gradebook

    find_scripts()
    Gradebook(course.db_url, course.option("course_id") or "default_course").close()


def find_scripts() -> None:
    """nbgrader runs `alembic` from PATH, which lacks it unless the environment is activated."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
    if not path.startswith(scripts):
        os.environ["PATH"] = scripts + os.pathsep + path
