"""Bring the book's edition into a workspace, carrying every answer and own cell across."""

import contextlib
import json
import re
import shutil
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from autograde.cells import Cell, grade_id, is_answer, is_code, new_cell, read_notebook
from autograde.checking.cases import read_cases
from autograde.errors import UserError
from autograde.files import CASES_FILE, write_whole
from autograde.grading.intake.reading import Handed, Unreadable, read_cells
from autograde.grading.intake.rebuild import Placed, rebuild
from autograde.grading.intake.template import Template
from autograde.study.workspace import book_files, fill_workspace, write_contents, write_solutions

BACKUPS = "backups"


def update_workspace(book: Path, workspace: Path) -> list[str]:
    """Returns a line for each thing that changed. What is replaced is first backed up."""
    fill_workspace(book, workspace)
    backup = workspace / BACKUPS / datetime.now().strftime("%Y-%m-%d-%H%M%S-%f")
    files = book_files(book)
    fresh = {name: path.read_bytes() for name, path in files.items()}
    said = []
    for lab in sorted({name.parts[0] for name in files if name.name == CASES_FILE}):
        name = Path(lab, f"{lab}.ipynb")
        carried, remark = _carried(files[name], workspace / name)
        if carried:
            fresh[name] = carried
            said.append(f"{lab}: {remark}")
        else:
            del fresh[name]
    # checks.json goes last: until then, a second run still knows which edition the work is in.
    for name in sorted(fresh, key=lambda name: name.name == CASES_FILE):
        path = workspace / name
        if path.exists() and path.read_bytes() == fresh[name]:
            continue
        if path.exists():
            (backup / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, backup / name)
        write_whole(path, fresh[name])
    for path in book.glob(f"labs/*/{CASES_FILE}"):
        write_solutions(book, workspace, path.parent.name)
    write_contents(workspace)
    return [*said, f"The earlier files are in {backup}."] if backup.exists() else said


def _carried(edition: Path, path: Path) -> tuple[bytes | None, str]:
    """The new notebook with the learner's work in it, or None where it is current and whole."""
    notebook = read_notebook(edition)
    old = tuple(notebook["cells"])
    with contextlib.suppress(UserError):
        old = read_cases(path.parent / CASES_FILE).cells
    handed, damage = _read_what_is_left(path)
    rebuilt = rebuild(Template(path.stem, old), handed)
    current = list(old) == notebook["cells"]
    in_order = [c.cell_id for c in handed if c.cell_id in rebuilt.template.by_cell_id]
    if current and not damage and in_order == [cell["id"] for cell in old]:
        texts = {cell.cell_id: (cell.source, cell.grade_id) for cell in handed}
        fixed = (cell for cell in old if not is_answer(cell) and is_code(cell))
        if all(texts[c["id"]] == (c["source"], grade_id(c)) for c in fixed) and not rebuilt.notes:
            return None, ""

    new = {cell["id"]: cell for cell in notebook["cells"]}
    below: dict[str, list[Cell]] = defaultdict(list)
    anchor = notebook["cells"][0]["id"]
    for number, placed in enumerate(rebuilt.cells):
        place = placed.original["id"] if placed.original else ""
        anchor = place if place in new else anchor
        if placed.trusted:
            continue
        if place in new and is_answer(new[place]):
            new[place].update(_own(placed, place), metadata=new[place]["metadata"])
        else:
            below[anchor].append(_own(placed, f"own-{number}"))
    notebook["cells"] = [c for cell in notebook["cells"] for c in (cell, *below[cell["id"]])]
    kept = f"{len(rebuilt.answered)} answers and {sum(map(len, below.values()))} own cells kept"
    remark = f"{'mended' if current else 'updated'}{damage}, {kept}"
    return json.dumps(notebook, indent=1).encode(), remark


def _own(placed: Placed, cell_id: str) -> Cell:
    cell = new_cell(placed.kind, placed.source, cell_id)
    return cell | ({"attachments": placed.attachments} if placed.attachments else {})


def _read_what_is_left(path: Path) -> tuple[list[Handed], str]:
    """From a file that no longer parses, each cell that is whole; failing that, its checkpoint."""
    if not path.exists():
        return [], " (it was missing)"
    try:
        return read_cells(path.read_bytes()), ""
    except Unreadable as error:
        damage = f" (the file {error})"
    checkpoint = path.parent / ".ipynb_checkpoints" / f"{path.stem}-checkpoint.ipynb"
    cells: dict[str, object] = {}
    for file in filter(Path.exists, (checkpoint, path)):
        text = file.read_text(encoding="utf-8", errors="replace")
        for start in re.finditer(r'\{\s*"(attachments|cell_type)"', text):
            with contextlib.suppress(ValueError):
                cell, _ = json.JSONDecoder().raw_decode(text, start.start())
                cells[str(cell.get("id", start.start()))] = cell
    salvaged = json.dumps({"cells": list(cells.values())}).encode()
    return read_cells(salvaged) if cells else [], damage
