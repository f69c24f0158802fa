"""A CSV file as a spreadsheet saved it, which can be written back with only some cells changed."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from autograde.errors import UserError

MAX_BYTES = 50 * 2**20
HEADER_WITHIN = 30


def plain(text: str) -> str:
    """For matching names and headings: letters and digits, without case or accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    spans: list[tuple[int, int]]

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: Row
    rows: list[Row]
    separator: str
    text: str
    encoding: str
    mark: bytes

    def column(self, *headings: str) -> int | None:
        """The column under the first of these headings that the sheet has."""
        found = [plain(cell) for cell in self.header.cells]
        return next((found.index(plain(h)) for h in headings if plain(h) in found), None)

    def with_cells(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file, with a new value in this column on each of the given lines."""
        pieces, position = [], 0
        for row in self.rows:
            if row.line in values:
                value = values[row.line]
                missing = column + 1 - len(row.spans)
                start, end = (row.spans[-1][1],) * 2 if missing > 0 else row.spans[column]
                if self.separator in value or self.text[start:end].startswith('"'):
                    value = f'"{value}"'
                pieces += [self.text[position:start], self.separator * missing, value]
                position = end
        return self.mark + "".join([*pieces, self.text[position:]]).encode(self.encoding)


def read_sheet(path: Path, what: str, is_header: Callable[[list[str], list[str]], bool]) -> Sheet:
    """`is_header` sees a row and the next. Titles above it, and empty rows, are passed over."""
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES >> 20} MB, which no {what} is.")
    raw = path.read_bytes()
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf")):
        raise UserError(f"{path} is a workbook or an archive; save the {what} as CSV.")
    decoded = UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    candidates = []
    for separator in ",;\t|":
        top = [row for row, _ in zip(_rows(text, separator), range(HEADER_WITHIN))]
        for row, below in zip(top, [*top[1:], Row(0, [], [])]):
            if is_header(row.cells, below.cells):
                candidates.append((sum(map(bool, row.cells)), -row.line, separator))
    if not candidates:
        raise UserError(f"{path} has no header row of a {what}.")
    _, line, separator = max(candidates, key=lambda candidate: candidate[:2])
    header, *rows = (row for row in _rows(text, separator) if row.line >= -line)
    rows = [row for row in rows if row.cells != header.cells]
    mark = raw[: len(raw) - len(text.encode(encoding))]
    return Sheet(path, header, rows, separator, text, encoding, mark)


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The csv module does not say where in the text each cell lies."""
    s = re.escape(separator)
    cell = re.compile(rf'( *"((?:[^"]|"")*+)" *|[^{s}\r\n]*)({s}|\r\n|\r|\n|\Z)')
    row = Row(1, [], [])
    for match in cell.finditer(text):
        value = match[1] if match[2] is None else match[2].replace('""', '"')
        row.cells.append(" ".join(value.split()))
        row.spans.append(match.span(1))
        if match[3] != separator:
            if any(row.cells):
                yield row
            row = Row(row.line + 1, [], [])
