"""A background process that belongs to a home and outlives the command that started it."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from tempfile import TemporaryFile

import psutil
from filelock import FileLock

from brain.errors import Unavailable
from brain.home import Home
from brain.runtime.process_record import ProcessRecord

KILL_SECONDS = 30  # on a busy machine, even a killed process waits for its turn to end
START_SECONDS = 180
CAUSE_LINES = 5
PROBE_BYTES = 1 << 20

# The program runs only once its record is saved. If the starter dies first, the pipe closes and nothing is left behind.
GATE = ("/bin/sh", "-c", 'read -r _ && exec "$@" </dev/null', "sh")


@contextmanager
def lock_home(home: Home, name: str) -> Iterator[None]:
    """Create the home if need be, and keep other commands out of `name` meanwhile."""
    try:
        for folder in (home.path, home.path / "run", home.path / "logs"):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home.path / "run" / f"{name}.lock"):
            yield
    except OSError as error:
        raise Unavailable(f"Cannot run a brain in {home.path}: {error}") from error


@dataclass(frozen=True)
class Daemon:
    home: Home
    name: str
    folder: str = "."
    stop_signal: signal.Signals = signal.SIGTERM
    stop_seconds: float = 5

    @property
    def cwd(self) -> Path:
        return self.home.path / self.folder

    @property
    def log(self) -> Path:
        return self.home.path / "logs" / f"{self.name}.log"

    @property
    def pid(self) -> int | None:
        record = ProcessRecord.load(self.home, self.name)
        return record.pid if record and record.alive else None

    def start(self, command: Sequence[str | Path], *, env: Mapping[str, str], user: int | None = None) -> None:
        self.stop()
        if self.log.exists():
            self.log.replace(self.log.with_suffix(".previous.log"))
        with self.log.open("ab") as log:
            child = subprocess.Popen(
                [*GATE, *command],
                cwd=self.cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
                user=user,
                group=user,
                extra_groups=None if user is None else [],
            )
        assert child.stdin
        with child.stdin as gate:
            ProcessRecord.of(self.home, child.pid).save(self.home, self.name)
            gate.write(b"\n")
        threading.Thread(target=child.wait, daemon=True).start()  # a long-lived starter must not collect zombies

    def wait_until(self, ready: Callable[[], bool]) -> None:
        if not wait_for(START_SECONDS, lambda: self.pid is None or ready()):
            raise self._failure(f"was not ready after {START_SECONDS} seconds")
        if self.pid is None:
            raise self._failure("stopped while starting")

    def stop(self) -> None:
        """Ask the process to end, then kill whatever is left of its process group."""
        if pid := self.pid:
            with suppress(ProcessLookupError):
                os.kill(pid, self.stop_signal)
            wait_for(self.stop_seconds, lambda: self.pid is None)
        if not wait_for(KILL_SECONDS, lambda: not self._kill_group()):
            raise self._failure("could not be stopped")
        ProcessRecord.remove(self.home, self.name)

    def _kill_group(self) -> bool:
        """Say whether there was anything to kill."""
        record = ProcessRecord.load(self.home, self.name)
        if record is None or not (record.alive or self._left_orphans(record.pid)):
            return False
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a group of zombies
            os.killpg(record.pid, signal.SIGKILL)
        return True

    def _left_orphans(self, group: int) -> bool:
        """A group's number can be reused too, so it is ours only if it has no leader and works in our folder."""
        members = dict(_working_folders(group))
        return group not in members and self.cwd.resolve() in members.values()

    def _failure(self, what: str) -> Unavailable:
        failure = f"The {self.name} process {what}."
        if refusal := _write_error(self.log.parent):  # then the log could not be written either
            return Unavailable(f"{failure} Cannot write to {self.home.path}: {refusal}.")
        if cause := _log_tail(self.log.read_text(errors="replace")):
            return Unavailable(f"{failure} From {self.log}:\n{cause}")
        return Unavailable(f"{failure} It logged nothing, as happens when the system runs out of memory.")


def _write_error(folder: Path) -> str | None:
    """Only a real write shows a quota, or blocks that are kept for root."""
    try:
        with TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(PROBE_BYTES))
    except OSError as error:
        return error.strerror
    return None


def _log_tail(log: str) -> str:
    """The end of a log, or if it holds a traceback, the start of the error below the last one."""
    _, traceback, rest = log.strip().rpartition("Traceback (most recent call last):\n")
    lines = rest.splitlines()
    if traceback:
        lines = list(dropwhile(lambda line: line.startswith(" "), lines))[:CAUSE_LINES]
    return "\n".join(lines[-CAUSE_LINES:])


def _working_folders(group: int) -> Iterator[tuple[int, Path]]:
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            if os.getpgid(process.pid) == group and process.status() != psutil.STATUS_ZOMBIE:
                yield process.pid, Path(process.cwd())


def wait_for(seconds: float, done: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
