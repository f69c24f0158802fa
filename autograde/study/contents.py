"""The book's table of contents, with the learner's progress."""

import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograde.cells import checked_name, is_test
from autograde.errors import UserError
from autograde.files import CASES_FILE, lab_number
from autograde.study.records import read_progress

PLAN_FILE = "guides/book.toml"


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    question: str
    time: str
    needs: tuple[str, ...]
    passed: int
    tried: int
    exercises: int

    @property
    def number(self) -> str:
        return lab_number(self.name)

    def link(self, text: str) -> str:
        return f"[{text}]({self.name}/{self.name}.ipynb)"

    @property
    def done(self) -> bool:
        return self.passed == self.exercises

    @property
    def progress(self) -> str:
        return "✓ done" if self.done else f"{self.passed} of {self.exercises}"


def read_entries(workspace: Path) -> list[Entry]:
    entries = []
    for path in sorted(workspace.glob(f"*/{CASES_FILE}")):
        try:
            data = json.loads(path.read_bytes())
        except ValueError:  # `study --update` mends it
            continue
        if data["lab"] != path.parent.name:  # the learner's own copy of a lab's folder
            continue
        opening = data["cells"][0]["source"]
        about = _first(r"(?m)^(About .*)", opening)
        names = [checked_name(cell) for cell in data["cells"] if is_test(cell)]
        states = [read_progress(path.parent).get(name, "not started") for name in names]
        entries.append(
            Entry(
                name=path.parent.name,
                title=_first(r"# (?:\d+\. )?(.+)", opening),
                question=_first(r"(?m)^\*\*(.+)\*\*$", opening),
                time=_first(r"About (.+? hours?)", about),
                needs=tuple(re.findall(r"\]\(\.\./([^/]+)/", about)),
                passed=states.count("passed"),
                tried=len(states) - states.count("not started"),
                exercises=len(states),
            )
        )
    if not entries:
        raise UserError(f"{workspace} is not a workspace; `autograde study` makes one.")
    return entries


def next_lab(entries: list[Entry]) -> Entry | None:
    """A lab that is begun, or else the first whose prerequisites are done."""
    done = {entry.name for entry in entries if entry.done}
    left = [entry for entry in entries if not entry.done]
    ready = [entry for entry in left if done.issuperset(entry.needs)]
    return next(iter([entry for entry in left if entry.tried] or ready or left), None)


def parts(workspace: Path, entries: list[Entry]) -> dict[str, list[Entry]]:
    planned = {title: _chosen(entries, labs) for title, labs in _plan(workspace)["parts"].items()}
    rest = [entry for entry in entries if not any(entry in part for part in planned.values())]
    return {title: part for title, part in (planned | {"More labs": rest}).items() if part}


def progress_markdown(workspace: Path) -> str:
    entries = read_entries(workspace)
    begun = [f"{e.link(f'lab {e.number}')} ({e.progress})" for e in entries if e.tried]
    return "\n\n".join([_standing(entries), ", ".join(begun)])


def contents_markdown(workspace: Path) -> str:
    entries, plan = read_entries(workspace), _plan(workspace)
    by_name = {entry.name: entry for entry in entries}
    lines = [plan["welcome"], _standing(entries)]
    for title, part in parts(workspace, entries).items():
        lines += ["", f"## {title}", "", "| Lab | Its question | Time | Needs | Passed |"]
        lines.append("|:--|:--|:--|:--|:--|")
        for entry in part:
            needs = [by_name[n].link(by_name[n].number) for n in entry.needs if n in by_name]
            title = entry.link(f"{entry.number}. {entry.title}")
            cells = [title, entry.question, entry.time, ", ".join(needs), entry.progress]
            cells[2::2] = [cell.replace(" ", "&nbsp;") for cell in cells[2::2]]
            lines.append(f"| {' | '.join(cells)} |")
    lines += ["", "## Paths through the book", ""]
    for title, labs in plan["paths"].items():
        steps = " → ".join(e.link(e.number + " ✓" * e.done) for e in _chosen(entries, labs))
        lines.append(f"- **{title}:** {steps}")
    lines += ["", "The tables date from when you last started the book. For this moment, run:"]
    return "\n".join(lines)


def _standing(entries: list[Entry]) -> str:
    passed, total = sum(e.passed for e in entries), sum(e.exercises for e in entries)
    upcoming = next_lab(entries)
    if not upcoming:
        return f"**You have passed all {total} exercises.**"
    link = upcoming.link(f"{upcoming.number}. {upcoming.title}")
    verb = "Go on with" if any(entry.tried for entry in entries) else "Start with"
    return f"You have passed {passed} of {total} exercises. **{verb} {link}.**"


def _chosen(entries: list[Entry], numbers: list[int]) -> list[Entry]:
    return [entry for number in numbers for entry in entries if entry.number == str(number)]


def _plan(workspace: Path) -> dict[str, Any]:
    path = workspace / PLAN_FILE
    plan = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return {"welcome": "", "parts": {}, "paths": {}} | plan


def _first(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    return match[1] if match else ""
