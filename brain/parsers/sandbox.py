"""Parsers run in processes of their own, under time and memory caps, so that no file can take a server down.

They are plain subprocesses, because a Celery child may not start a `multiprocessing` pool, and they stream their
results, because a file may be larger than memory and its text may not touch the disk.
"""

import atexit
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import Pipe
from threading import BoundedSemaphore
from typing import Any, TypeVar, TypeVarTuple

from brain.settings import settings
from connectors.base import Unreadable

PROCESSES = min(os.cpu_count() or 1, 4) + 1

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class TimedOut(Unreadable):
    pass


class Crashed(Unreadable):
    pass


class _Parser:
    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        memory = settings().parser_megabytes << 20
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "brain.parsers.tasks", str(theirs.fileno()), str(memory)],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                # A library's complaint may quote the file, and logs hold no source text.
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                # Each idle BLAS thread reserves address space that would count against the cap.
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            )

    def exchange(self, request: object, seconds: float) -> Iterator[Any]:
        """The replies to one request. Only the time spent waiting for them counts."""
        left = seconds
        try:
            self.connection.send(request)
            while True:
                started = time.monotonic()
                if not self.connection.poll(max(left, 0)):
                    raise TimedOut(f"reading it took more than {seconds:g} seconds (BRAIN_PARSER_SECONDS)")
                reply = self.connection.recv()
                left -= time.monotonic() - started
                yield reply
        except (EOFError, ConnectionError):
            raise Crashed("its reader crashed or ran out of memory (BRAIN_PARSER_MEGABYTES)") from None

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()


_idle: list[_Parser] = []
_slots = BoundedSemaphore(PROCESSES)


def run(task: Callable[[*Arguments], Iterator[T]], *arguments: *Arguments, seconds: float | None = None) -> Iterator[T]:
    """Stream the results of a function, such as those of `brain.parsers.tasks`."""
    with _borrow_parser() as parser:
        replies = parser.exchange((task, arguments), seconds or settings().parser_seconds)
        while isinstance(reply := next(replies), list):
            yield from reply
    if reply is not None:
        raise reply


@contextmanager
def _borrow_parser() -> Iterator[_Parser]:
    with _slots:
        parser = _take_idle() or _Parser()
        try:
            yield parser
        except BaseException:
            parser.kill()  # it may be in the middle of an answer
            raise
        _idle.append(parser)


def _take_idle() -> _Parser | None:
    try:
        while (parser := _idle.pop()).process.poll() is not None:
            parser.kill()
    except IndexError:
        return None
    return parser


@atexit.register
def close() -> None:
    while parser := _take_idle():
        parser.kill()
