"""Start runners, and clear up after them."""

import contextlib
import json
import multiprocessing
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograde.grading.runner.handle import Runner, RunnerFault

CAN_FORK = hasattr(os, "fork")
# Python and matplotlib need these to start. They are gone before a student's code runs.
START_UP = ("HOME", "PYTHONPATH", "LD_LIBRARY_PATH", "XDG_CACHE_HOME", "MPLCONFIGDIR")
ENVIRONMENT = {
    "PATH": os.defpath,
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
    "MALLOC_ARENA_MAX": "2",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "NBGRADER_EXECUTION": "autograde",
}


@dataclass(frozen=True)
class Confinement:
    """`secrets` stay unreadable even where they lie inside the Python installation.

    Root may name a `user` to run the code as.
    """

    sandbox: bool = True
    secrets: tuple[Path, ...] = ()
    user: int | None = None


@dataclass(frozen=True)
class WarmUp:
    """The lab's imports, set-up cell and probes, which every fork would otherwise pay for."""

    imports: tuple[str, ...] = ()
    set_up: str = ""
    probes: str = ""


@dataclass
class Nursery:
    """One worker's scratch folder and warm processes.

    A process with NumPy alone forks fastest, so the one with IPython, matplotlib and the
    notebook's own imports is only started when some code needs those.
    """

    confinement: Confinement
    warm_up: WarmUp
    home: Path | None = None
    _warm: dict[bool, tuple["subprocess.Popen[bytes]", socket.socket]] = field(default_factory=dict)
    _runners: list[Runner] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="autograde-", dir=self.home)).resolve()

    def start(self, with_shell: bool) -> Runner:
        ours, theirs = socket.socketpair()
        end: Callable[[], object]
        with theirs:
            if CAN_FORK:
                pid = self._request(with_shell, 0, theirs.fileno())
                end = lambda: self._request(with_shell, pid)  # noqa: E731
            else:
                pid, end = _spawn(theirs, self.scratch, self.warm_up.probes)
        self._runners.append(Runner(ours, pid, self.scratch, end))
        return self._runners[-1]

    def reset(self, files: Mapping[str, Callable[[], bytes]]) -> None:
        """End every runner, and leave just these files in the scratch folder."""
        while self._runners:
            self._runners.pop().close()
        for entry in self.scratch.iterdir():
            _remove(entry)
        for name, read in files.items():
            with contextlib.suppress(NotADirectoryError, FileExistsError, IsADirectoryError):
                (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (self.scratch / name).write_bytes(read())

    def close(self) -> None:
        with contextlib.suppress(RunnerFault):
            self.reset({})
        for process, control in self._warm.values():
            control.close()
            process.communicate()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _request(self, with_shell: bool, pid: int, *descriptors: int) -> int:
        """Have the warm process fork a runner on a socket, or end the runner `pid`."""
        if with_shell not in self._warm:
            self._warm[with_shell] = self._start_warm(with_shell)
        process, control = self._warm[with_shell]
        with contextlib.suppress(OSError):
            socket.send_fds(control, [pid.to_bytes(8)], descriptors)
            if answer := control.recv(8):
                return int.from_bytes(answer)
        del self._warm[with_shell]
        self._runners.clear()
        last_words = process.communicate()[1].decode(errors="replace").strip().split("\n")[-1]
        raise RunnerFault(f"the warm process ended: {last_words or process.returncode}")

    def _start_warm(self, with_shell: bool) -> tuple["subprocess.Popen[bytes]", socket.socket]:
        control, theirs = socket.socketpair()
        imports = (f"import {module}" for module in self.warm_up.imports)
        settings = {
            "scratch": str(self.scratch),
            "with_shell": with_shell,
            "warm_up": [*imports, self.warm_up.set_up] if with_shell else [],
            "probes": self.warm_up.probes,
            "sandbox": self.confinement.sandbox,
            "secrets": [str(path) for path in self.confinement.secrets],
            "user": self.confinement.user,
            "forget": START_UP,
        }
        command = [sys.executable, "-P", "-m", "autograde.grading.runner.warm"]
        inherited = {name: os.environ[name] for name in START_UP if name in os.environ}
        with theirs:
            process = subprocess.Popen(
                [*command, str(theirs.fileno()), json.dumps(settings)],
                env=ENVIRONMENT | inherited | {"IPYTHONDIR": str(self.scratch / ".ipython")},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        return process, control


def _spawn(
    connection: socket.socket, scratch: Path, probes: str
) -> tuple[int, Callable[[], object]]:
    from autograde.grading.runner.requests import serve_in

    context = multiprocessing.get_context("spawn")
    process = context.Process(target=serve_in, args=(connection, scratch, probes), daemon=True)
    process.start()
    return process.pid or 0, lambda: (process.kill(), process.join())  # type: ignore[func-returns-value]


def _remove(path: Path) -> None:
    """Remove what a runner left, whatever permissions it chose and however deep it dug."""
    pending = [path]
    while pending:
        path = pending.pop()
        if path.is_symlink() or not path.is_dir():
            path.unlink()
            continue
        path.chmod(0o700)
        for child in path.iterdir():
            if child.is_dir() and not child.is_symlink():
                child.chmod(0o700)
                child = child.rename(path.parent / uuid.uuid4().hex)
                pending.append(child)
            else:
                child.unlink()
        path.rmdir()
