"""Moodle's grading worksheet. Its headings are translated, so columns are known by their values."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograde.course.platforms.sheet import Row, Sheet, plain, read_sheet
from autograde.errors import UserError

IDENTIFIER = re.compile(r"([^\d,;\t|]+?)\s*(\d+)")


def number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None


@dataclass(frozen=True)
class Worksheet:
    sheet: Sheet
    identifier: int
    rows: dict[str, Row]  # by participant id

    def _where(self, heading: str, fits: Callable[[set[str]], object], start: int = 0) -> list[int]:
        if (known := self.sheet.column(heading)) is not None:
            return [known]
        columns = range(start, len(self.sheet.header.cells))
        return [c for c in columns if fits({row[c] for row in self.rows.values()})]

    @cached_property
    def maximum(self) -> int | None:
        found = self._where("Maximum Grade", lambda seen: len(seen) == 1 and number(min(seen)))
        return found[-1] if found else None

    @cached_property
    def grade(self) -> int | None:
        known = self.sheet.column("Grade")
        return known if known is not None else self.maximum and self.maximum - 1

    @cached_property
    def email(self) -> int | None:
        return next(iter(self._where("Email address", lambda seen: "@" in "".join(seen))), None)

    @cached_property
    def submitted(self) -> int | None:
        def has_dates(seen: set[str]) -> bool:
            return any(re.search(r"\d:\d\d", text) for text in seen)

        found = self._where("Last modified (submission)", has_dates, self.maximum or 0)
        return next(iter(found), None)

    def rows_for(self, name: str, participant: str) -> list[Row]:
        """A person's row, or the rows of a team, whose id in the zip is no participant's."""
        row, key = self.rows.get(participant), plain(name)
        if row:
            texts = [plain(cell) for cell in row.cells if cell]
            reversed_name = plain("".join(name.split()[::-1]))
            full_name = plain(row[self.identifier + 1])
            if (
                key + participant in texts
                or {key, reversed_name} & {*texts}
                or (full_name and key.endswith(full_name))
            ):
                return [row]
        return self._by_text.get(key, [])

    @cached_property
    def _by_text(self) -> dict[str, list[Row]]:
        """The rows by each text after the name, of which one may be a team's."""
        found = defaultdict(list)
        for row in self.rows.values():
            for text in set(map(plain, row.cells[self.identifier + 2 :])) - {""}:
                found[text].append(row)
        return found


def read_worksheet(path: Path) -> Worksheet:
    def is_header(row: list[str], below: list[str]) -> bool:
        has_id = any(IDENTIFIER.fullmatch(cell) for cell in below[:2])
        is_data = any(IDENTIFIER.fullmatch(cell) for cell in row[:2])
        return sum(map(bool, row)) >= 3 and (
            "identifier" in map(plain, row) or (has_id and not is_data)
        )

    sheet = read_sheet(path, "Moodle grading worksheet", is_header)
    column = sheet.column("Identifier") or next(
        i for i, cell in enumerate(sheet.header.cells) if cell
    )
    rows = {m[2]: row for row in sheet.rows if (m := IDENTIFIER.fullmatch(row[column]))}
    if not rows:
        raise UserError(f"{path} has no row such as “Participant 12”; is it Moodle's worksheet?")
    return Worksheet(sheet, column, rows)
