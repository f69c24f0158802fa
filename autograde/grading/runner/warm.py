"""The warm process. It imports once and forks a runner on request.

It is a fresh interpreter and only ever receives sockets, so a fork inherits no expected output,
no seed and nobody's work.
"""

import contextlib
import gc
import json
import os
import resource
import signal
import socket
import sys
from pathlib import Path
from typing import Any

import psutil

from autograde.grading.runner import sandbox
from autograde.grading.runner.requests import Session, serve

MEMORY_BYTES = 2 * 2**30
FILE_BYTES = 64 * 2**20
OPEN_FILES = 64


def main(control: socket.socket, settings: dict[str, Any]) -> None:
    sandbox.die_with_parent()
    scratch = Path(settings["scratch"])
    session = Session(settings["with_shell"], settings["probes"])
    for source in settings["warm_up"]:
        with contextlib.suppress(Exception):  # the notebook's own run will report it
            exec(source, {})
    session.rehearse()
    limits = {
        resource.RLIMIT_AS: psutil.Process().memory_info().vms + MEMORY_BYTES,
        resource.RLIMIT_FSIZE: FILE_BYTES,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    program = sandbox.compile_filter() if settings["sandbox"] else b""
    for name in settings["forget"]:
        os.environ.pop(name, None)
    os.environ.update(HOME=str(scratch), TMPDIR=str(scratch))
    session.settle_in(scratch)
    if (user := settings["user"]) is not None:
        os.chown(scratch, user, user)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    if program:
        sandbox.restrict_files(scratch, [Path(path) for path in settings["secrets"]])
    for limit, value in limits.items():
        with contextlib.suppress(ValueError):  # already lower, or one that macOS lacks
            resource.setrlimit(limit, (value, value))
    # Collections would touch, and so copy, every page of the parent in each fork.
    gc.collect()
    gc.freeze()

    running = set()
    while True:
        request, descriptors, _, _ = socket.recv_fds(control, 8, 1)
        if not request:
            break
        if descriptors:
            pid = os.fork()
            if pid == 0:
                control.close()
                _run(descriptors[0], session, program)
            os.close(descriptors[0])
            running.add(pid)
        else:
            pid = int.from_bytes(request)
            running.remove(pid)
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        control.sendall(pid.to_bytes(8))
    for pid in running:
        os.kill(pid, signal.SIGKILL)


def _run(descriptor: int, session: Session, program: bytes) -> None:
    try:
        sandbox.die_with_parent()
        os.dup2(1, 2)  # the grader reads the warm process's errors, but no runner's
        if program:
            sandbox.restrict_calls(program)
        serve(socket.socket(fileno=descriptor), session)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), json.loads(sys.argv[2]))
    os._exit(0)
