"""Run a notebook from top to bottom, for ordinary nbgrader tests and for the marker's figures."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from autograde.cells import DEMO_TAG, Cell, checked_name, has_tag, is_test, marks, released_text
from autograde.grading.attempt import public_error
from autograde.grading.intake.rebuild import Placed, Rebuilt
from autograde.grading.runner.handle import Stopped
from autograde.grading.runner.nursery import Nursery
from autograde.grading.statements import parse_cell

DEMO_SECONDS = 180.0
MAX_STUCK = 10
MAX_CELL_TEXT = 20_000
MAX_OUTPUT_BYTES = 30 * 2**20
_DENIED = re.compile(r"PermissionError|Errno (1|13)\]|name resolution|Name or service")
_SHELL_ESCAPE = re.compile(
    r"get_ipython\(\)\.((system|getoutput)\((?!.*\binstall\b)|run_cell_magic\('(bash|sh|script)')"
)


@dataclass
class Ran:
    """What a cell did. `credit` is its last value, where that is a number or a truth value."""

    outputs: list[dict[str, Any]] = field(default_factory=list)
    error: str = ""
    credit: float | bool | None = None
    denied: bool = False

    def score(self, cell: Cell) -> float:
        points = float(marks(cell)["points"])
        if self.error or self.credit is None or self.credit is True:
            return 0.0 if self.error else points
        return 0.0 if math.isnan(self.credit) else min(max(float(self.credit), 0.0), points)


@dataclass
class NotebookRun:
    """`stuck` holds the statements, by cell and text, that ended a runner."""

    nursery: Nursery
    rebuilt: Rebuilt
    seconds: float
    checked: Sequence[str] = ()
    stuck: dict[tuple[int, str], str] = field(default_factory=dict)

    def run(self, hidden_tests: bool, demos: bool) -> dict[int, Ran]:
        while True:
            runner = self.nursery.start(with_shell=True)
            ran: dict[int, Ran] = {}
            room = MAX_OUTPUT_BYTES
            for index, cell in enumerate(self.rebuilt.cells):
                if not self._runs(cell, demos):
                    continue
                ran[index] = result = Ran()
                is_demo = cell.original and has_tag(cell.original, DEMO_TAG)
                seconds = max(self.seconds, DEMO_SECONDS) if is_demo else self.seconds
                sources = self._sources(cell, hidden_tests, result)
                for position, source in enumerate(sources, 1):
                    if (index, source) in self.stuck or len(self.stuck) >= MAX_STUCK:
                        reason = self.stuck.get(
                            (index, source), "Too many cells had to be stopped."
                        )
                        reply = {"error": "Stopped", "message": reason}
                    else:
                        try:
                            request = ("show", source, position == len(sources))
                            (reply,) = runner.ask([request], seconds)
                        except Stopped as error:
                            self.stuck[index, source] = str(error)
                            break
                    result.denied |= bool(
                        _DENIED.search(f"{reply.get('error')} {reply.get('message')}")
                        or (cell.original and needs_shell(source))
                    )
                    room -= _note(result, reply, room)
                    # A student's failing line must not take the definitions below it along.
                    if result.error and cell.trusted:
                        break
                if not runner.alive:
                    break
            else:
                runner.close()
                return ran

    def _runs(self, cell: Placed, demos: bool) -> bool:
        original = cell.original
        if cell.kind != "code" or original is None:
            return cell.kind == "code"
        if is_test(original):
            return checked_name(original) not in self.checked
        return not has_tag(original, "skip-execution") and (
            demos or not has_tag(original, DEMO_TAG)
        )

    def _sources(self, cell: Placed, hidden_tests: bool, result: Ran) -> list[str]:
        source = cell.source
        if cell.trusted and cell.original and not hidden_tests:
            source = released_text(cell.original)
        parsed = parse_cell(source)
        if parsed.error:
            _note(result, {"error": "SyntaxError", "message": parsed.error}, MAX_OUTPUT_BYTES)
        # A stub that the student left in place must not undo the answer typed above it.
        sources = [
            statement.source
            for statement in parsed.statements
            if cell.original or not (statement.is_stub and self.rebuilt.template.is_stub(statement))
        ]
        return [*sources, "pass"] if source.rstrip().endswith(";") else sources


def needs_shell(source: str) -> bool:
    """Whether the code runs a program, which the sandbox cannot. Installs are not counted."""
    return any(_SHELL_ESCAPE.search(s.source) for s in parse_cell(source).statements)


def hidden_verdict(ran: Ran, cell: Cell) -> dict[str, Any]:
    if ran.error:
        text = f"A hidden test failed ({public_error(ran.error)})."
    else:
        text = f"With the hidden tests: {ran.score(cell):g} of {marks(cell)['points']:g} points."
    return _stream(f"{text}\n")


def _note(result: Ran, reply: dict[str, Any], room: int) -> int:
    """Add an untrusted reply to a cell's result, as text and PNG only. Returns the bytes kept."""
    outputs = []
    printed = sum(len(output.get("text", "")) for output in result.outputs)
    if reply.get("printed") and printed < MAX_CELL_TEXT:
        outputs.append(_stream(str(reply["printed"])[: MAX_CELL_TEXT + 80]))
    displays = reply.get("displays")
    for shown in displays if isinstance(displays, list) else ():
        png = str(shown.get("png", "")) if isinstance(shown, dict) else ""
        if re.fullmatch(r"[A-Za-z0-9+/=\n]+", png):
            outputs.append(
                {"output_type": "display_data", "metadata": {}, "data": {"image/png": png}}
            )
        elif isinstance(shown, dict):
            outputs.append(_stream(f"{str(shown.get('text', ''))[:MAX_CELL_TEXT]}\n"))
    size = len(str(outputs))
    result.outputs += outputs if size <= room else []
    if reply.get("error"):
        name, message, line = (str(reply.get(k, ""))[:500] for k in ("error", "message", "line"))
        result.error = result.error or name
        trace = [*filter(None, [line and f"--> {line}", f"{name}: {message}"])]
        result.outputs.append(
            {"output_type": "error", "ename": name, "evalue": message, "traceback": trace}
        )
    credit = reply.get("verdict", reply.get("number"))
    result.credit = credit if isinstance(credit, bool | float) else None
    return size


def _stream(text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": "stdout", "text": text}
