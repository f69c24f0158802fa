"""Feedback pages under the names by which the platform knows each student."""

from collections.abc import Sequence
from pathlib import Path

from autograde.course.handout import zipped
from autograde.files import write_whole
from autograde.grading.layout import Course
from autograde.grading.store import Store


def write_feedback_zip(course: Course, lab: str, students: Sequence[str], path: Path) -> None:
    imports = Store(course).get("import", lab)
    files = {}
    for student in students:
        prefix = imports.get(student, {}).get("prefix") or f"{student}/"
        for page in course.folder("feedback", student, lab).glob("*.html"):
            files[f"{prefix}{page.stem}-feedback.html"] = page.read_bytes()
    write_whole(path, zipped(files))
