"""The classes that a course's nbgrader_config.py names."""

import contextlib
import html
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Bool, List, Unicode

from autograde.cells import MARKER_ONLY_TAG, RELEASED_TEXT, has_tag
from autograde.course.edition import edition, registered
from autograde.course.grade import save
from autograde.course.lateness import policy_of
from autograde.course.loading import confinement, load_lab
from autograde.course.standings import standings
from autograde.errors import UserError
from autograde.grading.intake.choose import take_in
from autograde.grading.intake.folder import fingerprint
from autograde.grading.intake.reading import Unreadable
from autograde.grading.lab import FLAG_IMPORTS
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


class Grader(NbGraderPreprocessor):  # type: ignore[misc]
    """Grade on the sandboxed engine, and save the marks."""

    sandbox = Bool(True, help="False runs students' code with all your rights.").tag(config=True)
    flag_imports = List(Unicode(), [*FLAG_IMPORTS], help="Libraries to flag.").tag(config=True)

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
