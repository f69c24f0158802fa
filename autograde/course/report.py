"""One offline page on how the class did."""

import statistics
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from autograde.course.pages import template
from autograde.course.standings import Standing, standings
from autograde.errors import UserError
from autograde.files import write_whole
from autograde.grading.layout import Course

BINS = 10
MAX_ROWS = 15


def write_report(course: Course, lab: str, path: Path) -> None:
    everyone = standings(course, lab)
    graded = [standing for standing in everyone if standing.score is not None]
    if not graded:
        raise UserError(f"Nothing of {lab} is graded yet; run `autograde grade {lab}`.")
    scores, most = [standing.score or 0 for standing in graded], graded[0].max_score or 1
    bins = Counter(min(int(BINS * score / most), BINS - 1) for score in scores)
    diagnoses: Counter[tuple[str, str]] = Counter()
    alike = defaultdict(list)
    for standing in graded:
        for name, found in (standing.record.exercises if standing.record else {}).items():
            if "diagnosis" in found:
                diagnoses[name, found["diagnosis"]] += 1
            elif "output" in found:
                alike[name, found["output"], found["example"]].append(standing.student)
    groups = [(key[0], key[2], students) for key, students in alike.items() if len(students) > 1]
    page = template("report.html").render(
        lab=lab,
        graded=len(graded),
        most=most,
        mean=statistics.fmean(scores),
        median=statistics.median(scores),
        unmarked=sum(bool(standing.unmarked) for standing in graded),
        bins=[bins[index] for index in range(BINS)],
        rates=_rates(graded),
        diagnoses=diagnoses.most_common(MAX_ROWS),
        groups=sorted(groups, key=lambda group: -len(group[2]))[:MAX_ROWS],
        concerns=[standing for standing in everyone if standing.concerns],
        missing=[s.student for s in everyone if s.status == "missing" and not s.concerns],
    )
    write_whole(path, page)


def _rates(graded: list[Standing]) -> list[dict[str, Any]]:
    """For each exercise, how many have full marks, fewer, or nothing to mark yet."""
    in_order = next((s.record.exercises for s in graded if s.record), {})
    answered = {
        s.student: {name for given in s.record.answers.values() for name in given}
        if s.record
        else set()
        for s in graded
    }
    anyones = set().union(*answered.values())
    rates = []
    for name in dict.fromkeys([*in_order, *graded[0].exercises]):
        states: Counter[str] = Counter()
        for standing in graded:
            mark = standing.exercises[name]
            found = standing.record.exercises.get(name, {}) if standing.record else {}
            unwritten = name in anyones and not found and name not in answered[standing.student]
            if mark["score"] is None or unwritten or found.get("state") == "not started":
                states["blank"] += 1
            else:
                states["passed" if mark["score"] >= (mark["max_score"] or 0) else "failing"] += 1
        rates.append({"name": name, "states": states})
    return rates
