"""Due dates, extensions, and what lateness costs."""

import contextlib
import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from autograde.errors import UserError
from autograde.grading.gradebook import ASSIGNMENT, SUBMISSION, Gradebook, Marks, Registered
from autograde.grading.layout import Course
from autograde.grading.store import Store

DAY = 24 * 3600
OUR_PLUGIN = "autograde.course.plugins.LatePolicy"
Penalty = Callable[[str, float, float], float | None]


@dataclass(frozen=True)
class Policy:
    """Each day begun after the due date costs a share of the score, unless within the grace."""

    percent_a_day: float = 0
    grace_minutes: float = 0
    zone: str = ""

    def penalty(self, student: str, score: float, seconds_late: float) -> float | None:
        if not self.percent_a_day or seconds_late <= 60 * self.grace_minutes:
            return None
        return round(score * min(1, math.ceil(seconds_late / DAY) * self.percent_a_day / 100), 4)


def policy_of(course: Course, lab: str) -> Policy:
    return Policy(**Store(course).get("policy", lab))


def set_policy(course: Course, lab: str, policy: Policy, due: datetime | None) -> None:
    if due:
        Gradebook(course).change(ASSIGNMENT, {"name": lab}, duedate=naive_utc(due))
    Store(course).put("policy", lab, asdict(policy))


def naive_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)


def extend(course: Course, lab: str, entry: Registered, until: Mapping[str, datetime]) -> None:
    """nbgrader keeps an extension with the submission, so the store holds it until there is one."""
    if not entry.due:
        raise UserError(f"{lab} has no due date; set one with `autograde deadline {lab} DATE`.")
    extensions = {student: naive_utc(moment) - entry.due for student, moment in until.items()}
    if early := [student for student, extension in extensions.items() if extension < timedelta(0)]:
        raise UserError(f"The extension of {early[0]} ends before {lab} is due; check the date.")
    Store(course).put("extension", lab, {s: e.total_seconds() for s, e in extensions.items()})
    gradebook = Gradebook(course)
    for student in extensions.keys() & gradebook.submitted(entry):
        where = {"assignment_id": entry.id, "student_id": student}
        gradebook.change(SUBMISSION, where, extension=extensions[student] or None)


def seconds_late(entry: Registered, marks: Marks, marked_late: bool, policy: Policy) -> float:
    """A platform's late mark has no time, so it counts as the least lateness that costs."""
    if marks.timestamp and entry.due:
        due = entry.due + (marks.extension or timedelta(0))
        return max(0, (marks.timestamp - due).total_seconds())
    return 60 * policy.grace_minutes + 1 if marked_late and not marks.extension else 0


def penalty_rule(course: Course, policy: Policy) -> Penalty:
    """The lab's policy or, without one, the late plug-in configured for nbgrader."""
    plugin = course.setting("AssignLatePenalties", "plugin_class", OUR_PLUGIN)
    method = course.setting("LateSubmissionPlugin", "penalty_method", "none")
    if policy.percent_a_day or (plugin == OUR_PLUGIN and method == "none"):
        return policy.penalty

    def ask_nbgrader(student: str, score: float, seconds: float) -> float | None:
        with contextlib.chdir(course.root):
            return _plugin(course).late_submission_penalty(student, score, seconds)

    return ask_nbgrader


def _plugin(course: Course) -> Any:
    from nbgrader.preprocessors import AssignLatePenalties

    if str(course.root) not in sys.path:  # nbgrader finds a plug-in in the course's folder
        sys.path.append(str(course.root))
    step = AssignLatePenalties(config=course.config)
    step.init_plugin()
    return step.plugin_inst
