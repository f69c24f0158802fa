"""Talk to a runner, and stop it when it passes a limit."""

import contextlib
import json
import os
import select
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import psutil

from autograde.grading.runner.wire import HEADER_BYTES, MAX_MESSAGE_BYTES, frame

POLL_SECONDS = 0.1
IDLE_SECONDS = 10
SCRATCH_BYTES = 256 * 2**20
SCRATCH_FILES = 5_000
MAX_THREADS = 64


class Stopped(Exception):
    """The student's code ended its runner or passed a limit. The message is for the student."""


class RunnerFault(Exception):
    """A runner could not be started: the grader's fault, never the student's."""


class Runner:
    def __init__(
        self, connection: socket.socket, pid: int, scratch: Path, end: Callable[[], object]
    ) -> None:
        self.alive = True
        self._connection, self._pid, self._scratch, self._end = connection, pid, scratch, end
        self._received = bytearray()
        try:
            self._reply(seconds=60)
        except Stopped as error:
            self.close()
            raise RunnerFault("a runner did not start") from error

    def ask(self, requests: Sequence[Sequence[Any]], seconds: float) -> Iterator[dict[str, Any]]:
        """A reply for each request, each within `seconds` of CPU time. Read them all."""
        try:
            self._connection.settimeout(120)
            self._connection.sendall(frame(requests))
            for _ in requests:
                yield self._reply(seconds)
        except (Stopped, OSError, ValueError, RecursionError, psutil.Error) as error:
            self.close()
            raise (error if isinstance(error, Stopped) else _crashed()) from None

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self._end()
            self._connection.close()

    def _reply(self, seconds: float) -> dict[str, Any]:
        watch, due = self._watch(seconds), time.monotonic() + POLL_SECONDS
        while (reply := self._take()) is None:
            if select.select([self._connection], [], [], POLL_SECONDS)[0]:
                if not (chunk := self._connection.recv(2**16)):
                    raise _crashed()
                self._received += chunk
            if time.monotonic() >= due:
                next(watch)
                due = time.monotonic() + POLL_SECONDS
        return reply

    def _take(self) -> dict[str, Any] | None:
        end = HEADER_BYTES + int.from_bytes(self._received[:HEADER_BYTES])
        if end > MAX_MESSAGE_BYTES:
            raise Stopped("The result is too large.")
        if len(self._received) < end:
            return None
        reply = json.loads(self._received[HEADER_BYTES:end])
        del self._received[:end]
        if not isinstance(reply, dict):
            raise _crashed()
        return reply

    def _watch(self, seconds: float) -> Iterator[None]:
        """Check the limits at each step. Time spent waiting for a busy CPU never counts."""
        process = psutil.Process(self._pid)
        started, idle = sum(process.cpu_times()[:2]), 0.0
        while True:
            idle += POLL_SECONDS * (process.status() == psutil.STATUS_SLEEPING)
            if sum(process.cpu_times()[:2]) - started > seconds:
                raise Stopped(f"It did not finish in {seconds:g} s. Does a loop never end?")
            if idle > max(seconds, IDLE_SECONDS):
                raise Stopped("It slept or waited for too long.")
            if process.num_threads() > MAX_THREADS:
                raise Stopped(f"It started more than {MAX_THREADS} threads.")
            if _overfull(self._scratch):
                raise Stopped("It wrote too much to the disk.")
            yield


def _crashed() -> Stopped:
    return Stopped("It crashed or ended the Python interpreter.")


def _overfull(folder: Path) -> bool:
    size = count = 0
    pending = [str(folder)]
    while pending and size <= SCRATCH_BYTES and count <= SCRATCH_FILES:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                size, count = size + entry.stat().st_size, count + 1
                if entry.is_dir():
                    pending.append(entry.path)
    return size > SCRATCH_BYTES or count > SCRATCH_FILES
