"""What a runner does when asked. All of this runs beside the student's code and is not trusted."""

import __future__

import ast
import contextlib
import inspect
import json
import linecache
import os
import random
import socket
import sys
import tempfile
import warnings
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from autograde.checking import stray_globals
from autograde.checking.calling import ClippedText, call, describe, load_probes
from autograde.checking.values import Seed, encode
from autograde.grading.runner.wire import HEADER_BYTES, frame

if TYPE_CHECKING:
    from autograde.grading.runner.shell import Shell

# An answer's annotations are never evaluated, so it needs no import of their types.
LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class Magics:
    """Stands in for `get_ipython()`. Shell escapes, installs and most magics do nothing."""

    def __init__(self, session: "Session") -> None:
        self._session = session

    def run_line_magic(self, name: str, line: str) -> None:
        if name == "run":
            path = Path(line.split()[-1]).with_suffix(".py")
            self._session.execute(path.read_text(encoding="utf-8"))
        elif name == "pylab":
            self._session.execute("from pylab import *")

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in ("writefile", "file"):
            Path(line.split()[-1]).write_text(body, encoding="utf-8")

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments, **options: None


class Session:
    """A notebook's namespace. Each public method below `settle_in` is a request."""

    def __init__(self, with_shell: bool, probes: str) -> None:
        self.module = ModuleType("__main__")
        self.scope = vars(self.module)
        self.shell: Shell | None = None
        if with_shell:
            from autograde.grading.runner.shell import start_shell

            self.shell = start_shell(self.module)
        self.scope["get_ipython"] = lambda: Magics(self)
        self.scope.setdefault("display", print)
        self.probes = load_probes(probes)
        self.executed = 0
        self.flags = LAZY_ANNOTATIONS | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

    def rehearse(self) -> None:
        """Take the usual paths once, so that no fork pays for their lazy imports."""
        inputs = encode({"matrix": np.eye(2), "rng": Seed(0)})
        for answer in (lambda m, rng: np.linalg.pinv(np.unique(m)[None]), lambda m, rng: m[5]):
            frame(call(answer, inputs, None, {}))
        if self.shell:
            self.shell.rehearse()

    def settle_in(self, scratch: Path) -> None:
        os.chdir(scratch)
        tempfile.tempdir = str(scratch)
        # As in a kernel, the working folder comes after the standard library.
        packages = (i for i, path in enumerate(sys.path) if path.endswith("-packages"))
        sys.path.insert(next(packages, len(sys.path)), str(scratch))
        sys.dont_write_bytecode = True
        sys.modules["__main__"] = self.module
        np.random.seed(0)  # noqa: NPY002  (unseeded code must score the same every time)

    def execute(self, source: str, scope: dict[str, Any] | None = None, mode: str = "exec") -> Any:
        self.executed += 1
        name = f"<cell {self.executed}>"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        code = compile(source, name, mode, self.flags, dont_inherit=True)
        asked = code.co_flags & LAZY_ANNOTATIONS  # by a `from __future__` statement
        self.flags |= asked
        value = eval(code, self.scope if scope is None else scope)
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            return asyncio.run(value)
        return value

    def define(self, source: str, unless_bound: list[str]) -> dict[str, Any]:
        if unless_bound and all(name in self.scope for name in unless_bound):
            return {}
        with (
            contextlib.redirect_stdout(ClippedText(0)),
            contextlib.redirect_stderr(ClippedText(0)),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            try:
                self.execute(source)
            except BaseException as error:
                return describe(error)
        return {}

    def substitute(self, sources: list[str], names: list[str]) -> dict[str, Any]:
        """Put reference solutions, with a namespace of their own, in place of the student's."""
        scope: dict[str, Any] = {"__name__": "__main__"}
        for source in sources:
            self.execute(source, scope)
        self.scope.update({name: scope[name] for name in names})
        return {}

    def defined(self, name: str) -> dict[str, Any]:
        return {"defined": callable(self.scope.get(name))}

    def case(self, name: str, inputs: Any, driver: str | None) -> dict[str, Any]:
        return call(self.scope[name], inputs, driver, self.probes)

    def trials(self, name: str, inputs: Any) -> dict[str, Any]:
        return {"trials": stray_globals.trials(self.scope[name], inputs, self.probes)}

    def loaded(self, modules: list[str]) -> dict[str, Any]:
        return {"modules": [name for name in modules if name in sys.modules]}

    def show(self, source: str, ends_cell: bool) -> dict[str, Any]:
        """Run a statement as a notebook would, and report its outputs."""
        assert self.shell
        if not self.executed:  # a notebook's tests may read annotations
            self.flags &= ~LAZY_ANNOTATIONS
        return self.shell.capture(lambda: self._value_of(source, ends_cell), ends_cell)

    def _value_of(self, source: str, wanted: bool) -> Any:
        match ast.parse(source).body:
            case [ast.Expr()] if wanted:
                return self.execute(source, mode="eval")
        return self.execute(source)


def serve(connection: socket.socket, session: Session) -> None:
    random.seed(0)
    reader = connection.makefile("rb")
    connection.sendall(frame({"ready": True}))
    while size := int.from_bytes(reader.read(HEADER_BYTES)):
        for name, *arguments in json.loads(reader.read(size)):
            connection.sendall(frame(getattr(session, name)(*arguments)))


def serve_in(connection: socket.socket, scratch: Path, probes: str) -> None:
    """Serve from a process of its own, where there is no fork."""
    session = Session(with_shell=False, probes=probes)
    session.settle_in(scratch)
    serve(connection, session)
