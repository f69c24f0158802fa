"""Run nbgrader's own converters and exchange, quietly, with failures as one sentence."""

import logging
from pathlib import Path
from typing import Any

from traitlets.config import Config

from autograde.errors import UserError


class _Errors(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage().strip().splitlines()[-1])


def run_nbgrader(step: Any, config: Config, root: Path, lab: str, **settings: Any) -> None:
    """Start a converter or exchange class on one lab."""
    from nbgrader.auth import Authenticator
    from nbgrader.converters import BaseConverter, NbGraderException
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.exchange import ExchangeError

    errors = _Errors()
    log = logging.Logger("nbgrader")
    log.addHandler(errors)
    config = Config(config.copy())
    coursedir = CourseDirectory(config=config)
    coursedir.root, coursedir.assignment_id = str(root), lab
    if not issubclass(step, BaseConverter):
        settings["authenticator"] = Authenticator(config=config)
    try:
        step(coursedir=coursedir, config=config, log=log, **settings).start()
    except (NbGraderException, ExchangeError) as error:
        # A converter logs "there was an error" first, and then the traceback with the cause.
        cause = errors.lines[1] if len(errors.lines) > 2 else str(error)
        raise UserError(f"nbgrader refused {lab}: {cause}") from None
