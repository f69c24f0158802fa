"""Grade many submissions on all cores."""

import json
import multiprocessing
import os
import signal
import tempfile
from collections.abc import Generator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, replace
from multiprocessing.queues import SimpleQueue
from pathlib import Path

from autograde.cells import Notebook
from autograde.errors import UserError
from autograde.files import write_whole
from autograde.grading.engine import grade_folder
from autograde.grading.intake.folder import SECRET_FILE, TIMESTAMP_FILE
from autograde.grading.lab import Lab
from autograde.grading.layout import Course
from autograde.grading.marked_copy import STAMP_KEY
from autograde.grading.record import Record
from autograde.grading.runner.nursery import Confinement, Nursery
from autograde.grading.runner.sandbox import die_with_parent
from autograde.grading.timestamps import read_timestamp

PICTURES = (".png", ".jpg", ".jpeg", ".gif")


@dataclass(frozen=True)
class Job:
    course: Course
    lab: Lab
    edition: str
    confinement: Confinement

    def nursery(self, home: Path | None = None) -> Nursery:
        return Nursery(self.confinement, self.lab.warm_up, home)

    def grade(
        self, student: str, fingerprint: str, nursery: Nursery
    ) -> tuple[Record, dict[str, Notebook]]:
        """Grade one student and write the marked copies. Never raises for one submission."""
        folder = self.course.folder("submitted", student, self.lab.name)
        try:
            record, notebooks = grade_folder(self.lab, folder, nursery)
            record.timestamp = read_timestamp(folder, record.flags)
            for notebook in notebooks.values():
                notebook["metadata"][STAMP_KEY] = fingerprint
            self._write(student, folder, notebooks)
        except Exception as error:
            record, notebooks = Record("error", [f"the grader failed: {error!r}"]), {}
        stamps = {"submission": fingerprint, "edition": self.edition, "figures": self.lab.run_all}
        return replace(record, **stamps), notebooks  # type: ignore[arg-type]

    def _write(self, student: str, folder: Path, notebooks: Mapping[str, Notebook]) -> None:
        target = self.course.folder("autograded", student, self.lab.name)
        files = {f"{name}.ipynb": json.dumps(nb).encode() for name, nb in notebooks.items()}
        if files:
            files |= {
                n: read() for n, read in self.lab.files.items() if n.lower().endswith(PICTURES)
            }
            for path in folder.iterdir():
                wanted = path.name in (TIMESTAMP_FILE, SECRET_FILE) or path.suffix in PICTURES
                if wanted and path.is_file() and not path.is_symlink():
                    files.setdefault(path.name, path.read_bytes())
        for name, content in files.items():
            write_whole(target / name, content)
        for stale in target.glob("*"):
            if stale.name not in files and stale.is_file():
                stale.unlink()


_worker: tuple[Job, Nursery]


def _start_worker(job: Job, home: Path, parent: int, cores: "SimpleQueue[int] | None") -> None:
    global _worker
    if cores:
        os.sched_setaffinity(0, {cores.get()})
    die_with_parent()
    if os.getppid() != parent:
        os._exit(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _worker = job, job.nursery(home)


def _grade(student: str, fingerprint: str) -> tuple[str, Record]:
    job, nursery = _worker
    return student, job.grade(student, fingerprint, nursery)[0]


def _a_core_each(workers: int) -> "SimpleQueue[int] | None":
    """A worker and its runners take turns, so they fork and talk fastest on one core.

    With cores to spare, the system chooses better.
    """
    if not hasattr(os, "sched_getaffinity") or len(os.sched_getaffinity(0)) != workers:
        return None
    cores: SimpleQueue[int] = multiprocessing.get_context("fork").SimpleQueue()
    for core in os.sched_getaffinity(0):
        cores.put(core)
    return cores


def grade_many(
    job: Job, students: Mapping[str, str], workers: int
) -> Generator[tuple[str, Record], None, None]:
    """Records as they finish. `students` maps each to the fingerprint of their submission."""
    with tempfile.TemporaryDirectory(prefix="autograde-", ignore_cleanup_errors=True) as home:
        workers = min(workers, len(students))
        start = (job, Path(home), os.getpid(), _a_core_each(workers))
        pool = ProcessPoolExecutor(
            workers, multiprocessing.get_context("fork"), _start_worker, start
        )
        try:
            for future in as_completed(pool.submit(_grade, *pair) for pair in students.items()):
                yield future.result()
        except BrokenProcessPool:
            raise UserError("A grading process was killed; run `grade` again to go on.") from None
        finally:
            # Each warm process and runner ends with the worker that started it.
            for worker in multiprocessing.active_children():
                worker.kill()
            pool.shutdown(cancel_futures=True)
