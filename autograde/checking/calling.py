"""Call an answer on one case and describe, as plain data, what happened."""

import contextlib
import functools
import io
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from autograde.checking.compare import Namespace
from autograde.checking.values import Probe, Seed, TooLarge, decode, encode
from autograde.files import PACKAGE, PROBES_FILE

MAX_PRINTED = 2_000
NOT_STARTED = "NotImplementedError"
STOPPED = "Stopped"


@dataclass(frozen=True)
class Outcome:
    """A returned value, or the type of the error with its message and line."""

    value: Any = None
    error: str = ""
    message: str = ""
    line: str = ""
    changed: tuple[str, ...] = ()
    printed: str = ""

    def to_data(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "value" and value}
        return {"value": encode(self.value), **fields}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Outcome":
        texts = ("error", "message", "line", "printed")
        return cls(
            decode(data.get("value")),
            changed=tuple(str(name)[:80] for name in data.get("changed", ())[:20]),
            **{name: str(data.get(name, ""))[: MAX_PRINTED + 80] for name in texts},
        )


class OutOfTime(BaseException):
    """Not an Exception, so that an answer's own `except Exception` lets it through."""


class ClippedText(io.StringIO):
    """Keeps the start of what is written to it."""

    def __init__(self, limit: int = MAX_PRINTED) -> None:
        super().__init__()
        self.room = limit

    def write(self, text: str) -> int:
        if self.room >= 0:
            super().write(text[: self.room])
            self.room -= len(text)
            if self.room < 0:
                super().write("\n[output clipped]\n")
        return len(text)


def load_probes(source: str) -> dict[str, Any]:
    probes: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, PROBES_FILE, "exec"), probes)
    return probes


def read_probes(folder: Path) -> str:
    path = folder / PROBES_FILE
    return path.read_text(encoding="utf-8") if path.exists() else ""


def materialise(value: Any, probes: Namespace) -> Any:
    """Replace seeds by generators and probes by callables."""
    if isinstance(value, Seed):
        return np.random.default_rng(value.value)
    if isinstance(value, Probe):
        return functools.partial(probes[value.name], **materialise(value.bound, probes))
    if isinstance(value, dict):
        return {key: materialise(part, probes) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(materialise(part, probes) for part in value)
    return value


def call(
    answer: Callable[..., Any], encoded_inputs: Any, driver: str | None, probes: Namespace
) -> dict[str, Any]:
    """Run one case on fresh inputs. The result is what `Outcome.from_data` reads."""
    inputs = materialise(decode(encoded_inputs), probes)
    before = {name: encode(value) for name, value in inputs.items()}
    printed = ClippedText()
    result: dict[str, Any]
    with (
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(printed),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        try:
            # By position, so that renaming a parameter costs nothing.
            value = probes[driver](answer, **inputs) if driver else answer(*inputs.values())
            result = {"value": encode(value)}
            result["changed"] = [name for name in inputs if encode(inputs[name]) != before[name]]
        except TooLarge as error:
            result = {"error": STOPPED, "message": f"The result is too large: {error}."}
        except OutOfTime:
            result = {"error": STOPPED, "message": "It did not finish. Does a loop never end?"}
        except (Exception, SystemExit) as error:
            result = describe(error)
    return result | {"printed": printed.getvalue()}


def describe(error: BaseException) -> dict[str, Any]:
    """An error's type, its message, and the last line of the learner's code that it crossed."""
    installed = (str(PACKAGE), str(Path(np.__file__).parents[1]), str(Path(io.__file__).parent))
    frames = traceback.extract_tb(error.__traceback__, limit=-40)
    own = [f for f in frames if f.filename != PROBES_FILE and not f.filename.startswith(installed)]
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    line = (own[-1].line or "") if own else ""
    return {"error": kind, "message": str(error)[:500], "line": line[:200]}


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise OutOfTime after so much CPU time, where the platform has a timer for that."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        raise OutOfTime

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
