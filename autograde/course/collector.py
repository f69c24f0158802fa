"""nbgrader's collector, except that it follows no link and no one folder can stop it.

The stock copy would turn a link to the solutions into a submission that holds them.
"""

import contextlib
import os
import stat
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbgrader.exchange.default import ExchangeCollect

from autograde.files import write_whole
from autograde.grading.intake.folder import LITTER, MAX_FILES, MAX_UNPACKED_BYTES, TIMESTAMP_FILE
from autograde.grading.layout import Course
from autograde.grading.store import Store

SLACK_SECONDS = 600


class Collect(ExchangeCollect):  # type: ignore[misc]
    src_records: list[dict[str, Any]]

    def _path_to_record(self, path: str) -> dict[str, Any]:
        with contextlib.suppress(ValueError, OverflowError):
            record = super()._path_to_record(path)
            if record["username"].strip(".") and stat.S_ISDIR(os.lstat(path).st_mode):
                return record
        self.log.warning("Left in the exchange, since it is no submission: %s", path)
        return {"username": "", "filename": "", "timestamp": datetime.min}

    def copy_files(self) -> None:
        self.src_records = [record for record in self.src_records if record["username"]]
        self._refused: dict[str, list[str]] = {}
        super().copy_files()
        course = Course(Path(self.coursedir.root), self.config)
        Store(course).put("refused", self.coursedir.assignment_id, self._refused)

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        record = self._path_to_record(src)
        refused = self._refused[record["username"]] = []
        changed = max(_copy_regular_files(src, Path(dest), refused), default=0)
        # Written last, so that an interrupted copy is made again. The student owns the original.
        write_whole(Path(dest, TIMESTAMP_FILE), record["filename"].rsplit("+", 3)[2])
        if changed > record["timestamp"].replace(tzinfo=UTC).timestamp() + SLACK_SECONDS:
            self.log.warning("%s was changed after the time in its name.", record["filename"])


def _copy_regular_files(source: str, dest: Path, refused: list[str]) -> Iterator[float]:
    """Yields when each file last changed. Descriptors keep a link from being swapped in."""
    files = size = 0
    with contextlib.suppress(PermissionError):
        for folder, folders, names, descriptor in os.fwalk(source):
            folders[:] = [name for name in folders if name not in {*LITTER, "feedback"}]
            target = dest / os.path.relpath(folder, source)
            for name in sorted({*names} - {TIMESTAMP_FILE}, key=lambda n: not n.endswith(".txt")):
                try:
                    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                    with open(os.open(name, flags, dir_fd=descriptor), "rb") as file:
                        facts = os.fstat(file.fileno())
                        files, size = files + 1, size + facts.st_size
                        if files > MAX_FILES or size > MAX_UNPACKED_BYTES:
                            refused.append(f"not collected from {name} on: past the size limit")
                            return
                        if not stat.S_ISREG(facts.st_mode):
                            raise OSError
                        write_whole(target / name, file.read(facts.st_size))
                    os.utime(target / name, (facts.st_mtime, facts.st_mtime))
                    yield facts.st_ctime
                except OSError:
                    refused.append(f"{name} is a link or cannot be read, and was not collected")
