"""Where the book lies, and writing that a crash cannot leave half done."""

import os
from pathlib import Path

from autograde.errors import UserError

PACKAGE = Path(__file__).resolve().parent
CASES_FILE = "checks.json"
PROBES_FILE = "probes.py"


def book_root() -> Path:
    """The folder that holds `solutions/` and `labs/`: in the wheel, or the checkout itself."""
    for root in (PACKAGE / "book", PACKAGE.parent):
        if (root / "solutions").is_dir() and (root / "labs").is_dir():
            return root
    raise UserError(
        "This is the student edition, which holds no copy of the book; "
        "open the notebook that your instructor handed out."
    )


def lab_number(lab: str) -> str:
    return lab.split("-")[0].lstrip("0")


def write_whole(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    draft.replace(path)
