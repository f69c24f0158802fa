"""The two files that a study workspace keeps beside each notebook."""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path

from autograde.files import write_whole

FORMAT = 1
SOLUTIONS_FILE = ".solutions.json"
PROGRESS_FILE = ".progress.json"


def read_progress(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / PROGRESS_FILE).read_bytes())["exercises"])
    except (OSError, ValueError, KeyError, TypeError):  # the next check writes it afresh
        return {}


def save_progress(folder: Path, states: Mapping[str, str]) -> None:
    if (folder / SOLUTIONS_FILE).exists():
        record = {"format": FORMAT, "exercises": read_progress(folder) | dict(states)}
        with contextlib.suppress(OSError):  # a read-only folder must not break a check
            write_whole(folder / PROGRESS_FILE, json.dumps(record))
