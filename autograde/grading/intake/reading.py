"""Read a submitted notebook leniently, keeping only what grading needs."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

MAX_NOTEBOOK_BYTES = 100 * 2**20
MAX_CELLS = 2_000
MAX_TEXT = 1_000_000
IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif")


class Unreadable(Exception):
    """The message gives the cause."""


@dataclass(frozen=True)
class Handed:
    """A cell as the student left it."""

    kind: str
    source: str
    grade_id: str = ""
    cell_id: str = ""
    claims_answer: bool = False
    attachments: dict[str, Any] = field(default_factory=dict, compare=False)


def read_cells(raw: bytes) -> list[Handed]:
    text = raw.decode(json.detect_encoding(raw), errors="replace")
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        raise Unreadable(_why_not_json(text)) from None
    sheets = _field(notebook, "worksheets", list) or [notebook]  # format 3 has worksheets
    cells = [c for sheet in sheets for c in _field(sheet, "cells", list) if isinstance(c, dict)]
    if not cells:
        raise Unreadable("has no cells")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than {MAX_CELLS:,} cells")
    handed = [_cell(cell) for cell in cells]
    if sum(len(cell.source) for cell in handed if cell.kind == "code") > MAX_TEXT:
        raise Unreadable(f"has more than {MAX_TEXT:,} characters of code")
    return handed


def _field(holder: Any, name: str, kind: type) -> Any:
    value = holder.get(name) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def _text(value: Any) -> str:
    parts = value if isinstance(value, list) else [value]
    text = "".join(part for part in parts if isinstance(part, str))
    text = re.sub(r"\r\n?", "\n", text).replace("\0", "").removeprefix("\ufeff")
    return text.encode(errors="replace").decode()


def _cell(cell: dict[str, Any]) -> Handed:
    metadata = _field(cell, "metadata", dict)
    marks = _field(metadata, "nbgrader", dict)
    attachments = {
        _text(name): {kind: data}
        for name, bundle in _field(cell, "attachments", dict).items()
        for kind in IMAGE_TYPES
        if isinstance(bundle, dict)
        and re.fullmatch(r"[\w+/=\s]+", data := _text(bundle.get(kind)), re.ASCII)
    }
    return Handed(
        kind="code" if cell.get("cell_type") == "code" else "markdown",
        source=_text(cell.get("source", cell.get("input"))),
        grade_id=_field(marks, "grade_id", str),
        cell_id=_field(cell, "id", str) or _field(metadata, "id", str),  # Colab's place for it
        claims_answer=bool(marks.get("solution")),
        attachments=attachments,
    )


def _why_not_json(text: str) -> str:
    start = text[:1000].lstrip().lower()
    if not text.strip("\0 \n\r\t"):
        return "is empty"
    if start.startswith("%pdf"):
        return "is a PDF, not a notebook"
    if re.search(r"(?m)^(<{7}|>{7}) ", text):
        return "holds the markers of a merge conflict"
    if start.startswith("<"):
        return "is an HTML page, not a notebook"
    if start.startswith("{"):
        return "is damaged" if text.rstrip().endswith("\n}") else "is cut off or damaged"
    return "is not a notebook"
