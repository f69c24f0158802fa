"""Dates as people type them, refused where they could mean two things."""

import re
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz

from autograde.errors import UserError

# What is left unsaid. Two sets that differ show whether a part of the date was missing.
_DEFAULTS = (datetime(2000, 1, 1, 23, 59, 59), datetime(2004, 3, 2, 23, 59, 59))
_SHORT_DATE = re.compile(r"(?<![\d:./-])(\d{1,2})([./-])(\d{1,2})\2\d{2,4}\b")


def zone_name(typed: str) -> str:
    if not typed:
        from tzlocal import get_localzone_name

        return get_localzone_name() or "UTC"
    names = {name.lower(): name for name in available_timezones()}
    if typed.lower() not in names:
        raise UserError(f"{typed} is not a time zone; use a name such as Europe/Zurich.")
    return names[typed.lower()]


def spelled(naive_utc: datetime, zone: str) -> str:
    local = naive_utc.replace(tzinfo=UTC).astimezone(ZoneInfo(zone))
    return f"{local:%A %d %B %Y, %H:%M} ({zone})"


def day_comes_first(texts: list[str]) -> bool | None:
    """What a column of dates shows about the order of day and month, if anything."""
    found = [match for text in texts if (match := _SHORT_DATE.search(text))]
    orders = {True for m in found if int(m[1]) > 12} | {False for m in found if int(m[3]) > 12}
    return orders.pop() if len(orders) == 1 else None


def read_date(text: str, zone: str, day_first: bool | None = None) -> datetime:
    """A date alone means the end of that day, and a time without a zone is in `zone`."""
    typed, text = text, text.strip()
    if named := re.search(r"\s([A-Za-z]+/[A-Za-z_/-]+)$", text):
        text, zone = text[: named.start()], zone_name(named[1])
    short = _SHORT_DATE.search(text)
    if short and day_first is None:
        first, second = int(short[1]), int(short[3])
        if short[2] != "." and first != second and max(first, second) <= 12:
            raise UserError(
                f"“{typed}” could have the day or the month first; write it like 2027-03-01 23:59."
            )
        day_first = short[2] == "." or first > 12
    moment = _parsed(text, zone, bool(short and day_first))
    if not moment:
        raise UserError(f"“{typed}” is not a whole date; write it like 2027-03-01 23:59.")
    return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone))


def _parsed(text: str, zone: str, day_first: bool) -> datetime | None:
    def zones(name: str | None, offset: int | None) -> Any:
        if offset is not None or not name:
            return offset
        if name not in {datetime(2024, m, 1, tzinfo=ZoneInfo(zone)).tzname() for m in (1, 7)}:
            raise UserError(f"“{name}” may mean several time zones; use a name like Europe/Zurich.")
        return tz.gettz(zone)

    has_time = re.search(r"\d(:\d\d|\s*[ap]\.?m\b)", text, re.IGNORECASE)
    defaults = [d.replace(minute=0, second=0) if has_time else d for d in _DEFAULTS]
    # dateutil would read UTC+1 as POSIX does: an hour behind.
    text = re.sub(r"\b(UTC|GMT)\s*(?=[+-]\d)", "", text)
    try:
        one, other = (
            parser.parse(text, default=d, dayfirst=day_first, tzinfos=zones) for d in defaults
        )
    except (ValueError, OverflowError):
        import dateparser  # names of months in other languages; it is slow to import

        moment = dateparser.parse(
            text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        )
        return moment if has_time or not moment else moment.replace(hour=23, minute=59, second=59)
    return one if one == other else None
