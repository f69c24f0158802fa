"""Fill in the nbgrader metadata that follows from a source notebook's text."""

import hashlib
from typing import Any

from autograde.cells import (
    Cell,
    Notebook,
    checked_name,
    grade_id,
    is_code,
    marks,
    new_notebook,
)
from autograde.errors import UserError
from autograde.grading.statements import parse_cell


def annotate(notebook: Notebook) -> Notebook:
    """The notebook without outputs, each cell marked for nbgrader and given a lasting id."""
    cells: list[Cell] = []
    taken: set[str] = set()
    for cell in notebook["cells"]:
        metadata = {k: v for k, v in cell["metadata"].items() if k in ("tags", "nbgrader")}
        role = _role(cell)
        if role:
            flags = dict.fromkeys(("grade", "locked", "solution", "task"), False)
            metadata["nbgrader"] = {**flags, **role, "schema_version": 3}
        cell_id = role.get("grade_id") or cell.get("id") or _digest(cell)
        if cell_id in taken:
            raise UserError(f"Two cells are called {cell_id}; rename or delete one of them.")
        taken.add(cell_id)
        cleared: Cell = {"outputs": [], "execution_count": None} if is_code(cell) else {}
        cells.append({**cell, **cleared, "id": cell_id, "metadata": metadata})
    return new_notebook(cells)


def _role(cell: Cell) -> dict[str, Any]:
    shorthand, given = cell["metadata"], marks(cell)
    points = shorthand.get("points", given.get("points"))
    first_line = cell["source"].strip().split("\n")[0][:60]
    if is_code(cell) and checked_name(cell):
        if points is None:
            raise UserError(f"The cell `{first_line}` needs `points` in its metadata.")
        name = f"check_{checked_name(cell)}"
        return {"grade": True, "locked": True, "grade_id": name, "points": points}
    if given:
        return {**given, **({} if points is None else {"points": points})}
    if "BEGIN SOLUTION" not in cell["source"] and (is_code(cell) or points is None):
        locked = {"locked": True, "grade_id": grade_id(cell) or f"cell_{_digest(cell)}"}
        return locked if is_code(cell) else {}
    if is_code(cell):
        statements = parse_cell(cell["source"]).statements
        defined = [name for s in statements if s.kind == "definition" for name in s.binds]
        if not defined:
            raise UserError(f"The answer cell `{first_line}` defines no function or class.")
        return {"solution": True, "grade_id": defined[-1]}
    if points is None or "name" not in shorthand:
        raise UserError("A written answer needs `name` and `points` in its cell's metadata.")
    return {"solution": True, "grade": True, "grade_id": shorthand["name"], "points": points}


def _digest(cell: Cell) -> str:
    return hashlib.sha256(cell["source"].encode()).hexdigest()[:8]
