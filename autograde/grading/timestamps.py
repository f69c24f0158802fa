"""nbgrader's timestamp.txt."""

from datetime import UTC, datetime
from pathlib import Path

from dateutil import parser, tz

from autograde.grading.intake.folder import TIMESTAMP_FILE


def timestamp_text(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S.%f UTC")


def read_timestamp(folder: Path, problems: list[str]) -> str | None:
    """The time of submission in UTC, as nbgrader reads it: a date, a time and perhaps a zone."""
    path = folder / TIMESTAMP_FILE
    if path.is_symlink() or not path.is_file():
        return None
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        parts = file.read(200).split()
    if not parts:
        return None
    try:
        zone = tz.gettz(parts[2]) if len(parts) == 3 and parts[2][0].isalpha() else None
        moment = parser.parse(" ".join(parts[:2] if zone else parts))
        moment = moment.replace(tzinfo=zone or moment.tzinfo or UTC)
        return moment.astimezone(UTC).replace(tzinfo=None).isoformat()
    except (ValueError, OverflowError):
        problems.append(f"{TIMESTAMP_FILE} holds no time that can be read")
        return None
