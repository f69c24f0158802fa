"""The classes that a course's nbgrader_config.py names."""

import contextlib
import html
import os
import stat
from datetime import datetime
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.exchange.default import ExchangeCollect
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Bool

from autograde.cells import MARKER_ONLY_TAG, RELEASED_TEXT, has_tag
from autograde.course.edition import edition, registered
from autograde.course.grade import save
from autograde.course.lateness import policy_of
from autograde.course.loading import confinement, load_lab
from autograde.course.standings import standings
from autograde.errors import UserError
from autograde.grading.intake.choose import take_in
from autograde.grading.intake.folder import LITTER, MAX_FILES, MAX_UNPACKED_BYTES, fingerprint
from autograde.grading.intake.reading import Unreadable
from autograde.grading.layout import Course
from autograde.grading.marked_copy import marked_copy
from autograde.grading.pool import Job
from autograde.grading.store import Store, course_lock

Step = tuple[Any, Any]


def _course(step: Any) -> Course:
    """nbgrader's converters work in the course's folder."""
    return Course(Path.cwd(), step.config)


class Intake(NbGraderPreprocessor):  # type: ignore[misc]
    """Rebuild the notebook from the instructor's copy."""

    def preprocess(self, nb: Any, resources: Any) -> Step:
        course, names = _course(self), resources["nbgrader"]
        lab = names["assignment"]
        with course_lock(course):
            templates = load_lab(course, lab, registered(course, lab)).templates
        folder = course.folder("submitted", names["student"], lab)
        try:
            rebuilt = take_in(folder, templates).notebooks[names["notebook"]]
        except (Unreadable, KeyError):  # the next step records why
            return nbformat.v4.new_notebook(), resources
        return nbformat.from_dict(marked_copy(rebuilt, {}, with_model_answers=False)), resources


class Grade(NbGraderPreprocessor):  # type: ignore[misc]
    """Grade on the sandboxed engine, and save the marks."""

    sandbox = Bool(True, help="False runs students' code with all your rights.").tag(config=True)

    def preprocess(self, nb: Any, resources: Any) -> Step:
        course, names = _course(self), resources["nbgrader"]
        lab, student = names["assignment"], names["student"]
        with course_lock(course):
            entry = registered(course, lab)
            loaded, current = load_lab(course, lab, entry), edition(course, lab, entry)
            job = Job(course, loaded, current, confinement(course, self.sandbox))
            submission = fingerprint(course.folder("submitted", student, lab))
            with contextlib.closing(job.nursery()) as nursery:
                record, notebooks = job.grade(student, submission, nursery)
            save(course, lab, entry, {student: record}, Store(course).records(lab))
            standings(course, lab, skip_fingerprints=True, only=student)
        if names["notebook"] not in notebooks:
            raise UserError("; ".join(record.notes + record.flags))
        return nbformat.from_dict(notebooks[names["notebook"]]), resources


class HideFromStudents(NbGraderPreprocessor):  # type: ignore[misc]
    def preprocess(self, nb: Any, resources: Any) -> Step:
        nb.cells = [cell for cell in nb.cells if not has_tag(cell, MARKER_ONLY_TAG)]
        for cell in nb.cells:
            cell.source = cell.metadata.pop(RELEASED_TEXT, cell.source)
        return nb, resources


class EscapeNames(NbGraderPreprocessor):  # type: ignore[misc]
    def preprocess(self, nb: Any, resources: Any) -> Step:
        for key in ("student", "first_name", "last_name"):
            if resources.get(key):
                resources[key] = html.escape(resources[key])
        return nb, resources


class LatePolicy(LateSubmissionPlugin):  # type: ignore[misc]
    """The policy set with `autograde deadline`, for nbgrader's AssignLatePenalties."""

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        policy = policy_of(_course(self), getattr(self.parent, "assignment_id", ""))
        rule = policy.penalty if policy.percent_a_day else super().late_submission_penalty
        return rule(student_id, score, total_seconds_late)


class Collect(ExchangeCollect):  # type: ignore[misc]
    """nbgrader's collector, except that it follows no link and no one folder can stop it.

    The stock copy would turn a link to the solutions into a submission that holds them.
    """

    src_records: list[dict[str, Any]]

    def _path_to_record(self, path: str) -> dict[str, Any]:
        with contextlib.suppress(ValueError, OverflowError):
            record = super()._path_to_record(path)
            if record["username"].strip(".") and not os.path.islink(path):
                return record
        self.log.warning("Left in the exchange, since it is no submission: %s", path)
        return {"username": "", "filename": "", "timestamp": datetime.min}

    def copy_files(self) -> None:
        self.src_records = [record for record in self.src_records if record["username"]]
        self._refused: dict[str, list[str]] = {}
        super().copy_files()
        course, lab = Course(Path(self.coursedir.root), self.config), self.coursedir.assignment_id
        folders = {str(course.folder("submitted", s, lab)): s for s in course.submitters(lab)}
        refused = {folders[f]: notes for f, notes in self._refused.items() if f in folders}
        Store(course).put("refused", lab, refused)

    def do_copy(self, src: str, dest: str, log: Any = None) -> None:
        refused = self._refused[os.path.normpath(dest)] = []
        files = size = 0
        os.makedirs(dest)
        for folder, folders, names, descriptor in os.fwalk(src):
            folders[:] = [name for name in folders if name not in {*LITTER, "feedback"}]
            target = Path(dest, os.path.relpath(folder, src))
            target.mkdir(exist_ok=True)
            for name in sorted(names, key=lambda name: not name.endswith(".txt")):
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
                        (target / name).write_bytes(file.read(facts.st_size))
                    os.utime(target / name, (facts.st_mtime, facts.st_mtime))
                except OSError:
                    refused.append(f"{name} is a link or cannot be read, and was not collected")
