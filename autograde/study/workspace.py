"""Copy the book to a learner's folder, never over their work."""

import ast
import inspect
import json
from pathlib import Path

from autograde.cells import (
    RUBRIC,
    grade_id,
    is_answer,
    is_code,
    new_cell,
    new_notebook,
    read_notebook,
    without_solution_markers,
)
from autograde.errors import UserError
from autograde.files import CASES_FILE, write_whole
from autograde.study.contents import contents_markdown
from autograde.study.records import FORMAT, SOLUTIONS_FILE

CONTENTS_FILE = "contents.ipynb"


def book_files(book: Path) -> dict[Path, Path]:
    """Each file of a workspace, and the book's copy of it."""
    paths = {p.relative_to(book / "labs"): p for p in sorted(book.glob("labs/*/*"))}
    paths |= {p.relative_to(book): p for p in book.glob("guides/*")}
    return {name: path for name, path in paths.items() if path.is_file()}


def fill_workspace(book: Path, workspace: Path) -> list[str]:
    """Add what is missing. Returns the labs of which the book has another edition."""
    if (workspace / "solutions").is_dir() and (workspace / "labs").is_dir():
        raise UserError(f"{workspace} holds the book or a course; name another folder to study in.")
    labs = [path.parent.name for path in sorted(book.glob(f"labs/*/{CASES_FILE}"))]
    outdated = [
        lab
        for lab in labs
        if (ours := workspace / lab / CASES_FILE).exists()
        and ours.read_bytes() != (book / "labs" / lab / CASES_FILE).read_bytes()
    ]
    for name, path in book_files(book).items():
        if not (workspace / name).exists() and name.parts[0] not in outdated:
            write_whole(workspace / name, path.read_bytes())
    for lab in labs:
        if not (workspace / lab / SOLUTIONS_FILE).exists():
            write_solutions(book, workspace, lab)
    write_contents(workspace)
    return outdated


def write_solutions(book: Path, workspace: Path, lab: str) -> None:
    explanations = _explanations(book / "solutions" / f"{lab}.checks.py")
    solutions = {}
    for cell in filter(
        is_answer, read_notebook(book / "solutions" / lab / f"{lab}.ipynb")["cells"]
    ):
        name, text = grade_id(cell), without_solution_markers(cell["source"])
        if is_code(cell):
            solutions[name] = f"```python\n{text}\n```\n\n{explanations.get(name, '')}"
        else:
            solutions[name] = text.replace(RUBRIC, "**Mark yourself.**")
    record = {"format": FORMAT, "solutions": solutions}
    write_whole(workspace / lab / SOLUTIONS_FILE, json.dumps(record))


def _explanations(checks: Path) -> dict[str, str]:
    """Read, not run: a lab's checks may import an extra that is not installed yet."""
    found = {}
    for node in ast.walk(ast.parse(checks.read_bytes())):
        match node:
            case ast.Call(func=ast.Attribute(attr="exercise"), args=[ast.Constant(value=name)]):
                (text,) = (given.value for given in node.keywords if given.arg == "explanation")
                found[str(name)] = inspect.cleandoc(ast.literal_eval(text))
    return found


def write_contents(workspace: Path) -> None:
    """Renew the table, and keep any cells that the learner added to the page."""
    path = workspace / CONTENTS_FILE
    table = new_cell("markdown", contents_markdown(workspace), "contents")
    table["metadata"]["editable"] = False
    live = new_cell("code", "from autograde import progress\n\nprogress()", "progress")
    try:
        notebook = read_notebook(path) if path.exists() else new_notebook([live])
    except (ValueError, KeyError):
        path.replace(path.with_suffix(".damaged"))
        notebook = new_notebook([live])
    notebook["cells"] = [table, *(c for c in notebook["cells"] if c.get("id") != "contents")]
    write_whole(path, json.dumps(notebook, indent=1))
