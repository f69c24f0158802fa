"""What grading one submission found."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass
class Record:
    """`scores` and `answers` go by notebook, then by cell.

    A score of None waits for a marker. `answers` has a digest of each answer that was given.
    """

    status: Literal["graded", "unreadable", "error"]
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    scores: dict[str, dict[str, float | None]] = field(default_factory=dict)
    answers: dict[str, dict[str, str]] = field(default_factory=dict)
    exercises: dict[str, dict[str, str]] = field(default_factory=dict)
    submission: str = ""  # fingerprints of what was graded, and of what it was graded by
    edition: str = ""
    figures: bool = False
    timestamp: str | None = None
