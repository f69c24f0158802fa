"""Grades as CSV or JSON."""

import csv
import io
import json
from collections.abc import Sequence

from autograde.course.standings import Standing


def as_json(standings: Sequence[Standing]) -> str:
    rows = ",\n".join(json.dumps(standing.to_data()) for standing in standings)
    return f"[\n{rows}\n]\n"


def as_csv(standings: Sequence[Standing]) -> str:
    """One lab's export has a column for each exercise too."""
    one_lab = len({standing.lab for standing in standings}) == 1
    exercises = list(dict.fromkeys(name for s in standings for name in s.exercises if one_lab))
    head = ["student", "name", "email", "lab", "status", "score", "max_score", "late_penalty"]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(as_text, [*head, *exercises, "notes"]))
    for s in standings:
        scores = [s.exercises.get(name, {}).get("score") for name in exercises]
        facts = [s.student, s.name, s.email, s.lab, s.status, s.score, s.max_score, s.penalty]
        writer.writerow(map(as_text, [*facts, *scores, "; ".join(s.notes)]))
    return text.getvalue()


def as_text(value: object) -> object:
    """Keep a spreadsheet from taking a user's text for a formula."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value
