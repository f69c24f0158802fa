"""What nbgrader's schema has no place for, in a versioned file beside the gradebook."""

import contextlib
import json
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from autograde.errors import UserError
from autograde.grading.layout import Course
from autograde.grading.record import Record

FORMAT = 1


class Store:
    """JSON values by kind, lab and key."""

    def __init__(self, course: Course) -> None:
        course.private.mkdir(mode=0o700, exist_ok=True)
        self._path = course.private / "store.db"

    def get(self, kind: str, lab: str = "") -> dict[str, Any]:
        with self._open() as db:
            query = "SELECT key, value FROM entries WHERE kind = ? AND lab = ?"
            return {key: json.loads(value) for key, value in db.execute(query, (kind, lab))}

    def keys(self, kind: str, lab: str) -> set[str]:
        with self._open() as db:
            query = "SELECT key FROM entries WHERE kind = ? AND lab = ?"
            return {key for (key,) in db.execute(query, (kind, lab))}

    def put(self, kind: str, lab: str, values: Mapping[str, Any]) -> None:
        rows = [(kind, lab, key, json.dumps(value)) for key, value in values.items()]
        with self._open() as db, db:
            db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)

    def rename(self, kinds: Iterable[str], old: str, new: str) -> None:
        """In every lab. Where both keys have a value, that of `old` wins."""
        query = "UPDATE OR REPLACE entries SET key = ? WHERE key = ? AND kind = ?"
        with self._open() as db, db:
            db.executemany(query, [(new, old, kind) for kind in kinds])

    def records(self, lab: str) -> dict[str, Record]:
        return {student: Record(**data) for student, data in self.get("record", lab).items()}

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with contextlib.closing(sqlite3.connect(self._path, timeout=60)) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise UserError(
                    "This course was made by a newer edition; upgrade ml-exercise-book."
                )
            if not version:
                db.executescript(
                    "CREATE TABLE IF NOT EXISTS entries"
                    " (kind TEXT, lab TEXT, key TEXT, value TEXT, PRIMARY KEY (kind, lab, key));"
                    f" PRAGMA user_version = {FORMAT}"
                )
            yield db


@contextlib.contextmanager
def course_lock(course: Course) -> Iterator[None]:
    """One writer at a time. The kernel frees the lock when its holder dies; no fork has it."""
    if sys.platform == "win32":
        raise UserError("Course commands need Linux or macOS; on Windows, run them in WSL.")
    import fcntl

    course.private.mkdir(mode=0o700, exist_ok=True)
    with (course.private / "lock").open("w") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("Waiting for another autograde command in this course.", file=sys.stderr)
            fcntl.lockf(file, fcntl.LOCK_EX)
        yield
