"""Generate a lab's student copy and its file of visible cases."""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from traitlets.config import Config

from autograde.authoring.draw import draw_visible
from autograde.authoring.source import load_source
from autograde.cells import Notebook, read_notebook
from autograde.checking.compare import Close, agrees, comparison_from_data
from autograde.checking.values import decode
from autograde.course.nbgrader_calls import run_nbgrader
from autograde.errors import UserError
from autograde.files import CASES_FILE, PROBES_FILE, write_whole
from autograde.grading.layout import Course

LITTER = {".ipynb_checkpoints", "__pycache__", ".DS_Store"}


def build(course: Course, lab: str) -> list[Path]:
    """Bring the generated files up to date, and return those that changed."""
    stale = stale_files(course, lab)
    for path, content in stale.items():
        if content is not None:
            write_whole(path, content)
        elif path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    return list(stale)


def stale_files(course: Course, lab: str) -> dict[Path, bytes | None]:
    """Each generated file that is out of date, with its new content, or None if it must go."""
    from nbgrader.converters import GenerateAssignment

    folder, released = course.source(lab), course.released(lab)
    refuse_strays(course, lab)
    source = load_source(folder.parent, lab)
    cases = draw_visible(source)
    name = f"{lab}.ipynb"
    files = {folder / name: _notebook_bytes(source.notebook)}
    if (folder / PROBES_FILE).exists():
        files[released / PROBES_FILE] = (folder / PROBES_FILE).read_bytes()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_whole(root / "source" / lab / name, files[folder / name])
        config = Config({**course.config, "CourseDirectory": {}, "SaveCells": {"enabled": False}})
        run_nbgrader(GenerateAssignment, Course(root, config), lab, no_database=True)
        blank = read_notebook(root / "release" / lab / name)
    files[released / name] = _notebook_bytes(blank)
    data = replace(cases, cells=tuple(blank["cells"])).dumps().encode()
    if _same_cases(folder / CASES_FILE, data):
        data = (folder / CASES_FILE).read_bytes()
    files[folder / CASES_FILE] = files[released / CASES_FILE] = data

    stale: dict[Path, bytes | None] = {
        path: content
        for path, content in files.items()
        if not path.exists() or path.read_bytes().replace(b"\r\n", b"\n") != content
    }
    extra = [p for p in released.glob("*") if p not in files and p.name not in LITTER]
    return stale | dict.fromkeys(extra)


def refuse_strays(course: Course, lab: str) -> None:
    allowed = LITTER | {f"{lab}.ipynb", CASES_FILE, PROBES_FILE}
    if strays := sorted(p.name for p in course.source(lab).iterdir() if p.name not in allowed):
        raise UserError(
            f"{course.source(lab)} holds {', '.join(strays)}, which nbgrader would hand to "
            "students; move that out of the lab's folder."
        )


def _notebook_bytes(notebook: Notebook) -> bytes:
    cells = [{**c, "source": c["source"].splitlines(keepends=True)} for c in notebook["cells"]]
    text = json.dumps({**notebook, "cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode()


def _same_cases(path: Path, fresh: bytes) -> bool:
    """Equal but for rounding, so that another BLAS does not make the file stale."""
    try:
        old, new = json.loads(path.read_bytes()), json.loads(fresh)
        pairs = list(zip(old.pop("exercises"), new.pop("exercises"), strict=True))
        return old == new and all(_same_exercise(*pair) for pair in pairs)
    except (OSError, ValueError, KeyError):
        return False


def _same_exercise(old: dict[str, Any], new: dict[str, Any]) -> bool:
    def split(exercise: dict[str, Any]) -> tuple[list[Any], list[Any]]:
        inputs = [case.pop("inputs") for case in exercise["cases"]]
        outputs = [case.pop("out") for case in exercise["cases"]]
        outputs += [o.pop("value") for m in exercise["mistakes"] for o in m["outcomes"] if o]
        return _comparable(inputs), decode(outputs)

    (old_inputs, old_outputs), (new_inputs, new_outputs) = split(old), split(new)
    how = comparison_from_data(new["compare"])
    return (
        old == new
        and Close(1e-9, 1e-12).agrees(old_inputs, new_inputs)
        and all(agrees(how, *pair) for pair in zip(old_outputs, new_outputs, strict=True))
    )


def _comparable(data: Any) -> Any:
    """Decode just the arrays, and leave seeds and probes as the data that they are stored as."""
    if isinstance(data, dict):
        return decode(data) if "array" in data else {k: _comparable(v) for k, v in data.items()}
    return [_comparable(item) for item in data] if isinstance(data, list) else data
