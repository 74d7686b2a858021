"""Looking at and killing the processes that a test has started."""

import os
import signal
import time
from contextlib import suppress

import psutil
import pytest

THROWAWAY_UID = 59_123

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


def unconfigured():
    """This environment without the settings of any other brain. The cache stays shared."""
    return {name: value for name, value in os.environ.items() if name == "BRAIN_CACHE" or not name.startswith("BRAIN_")}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def crash(daemon):
    os.kill(daemon.pid, signal.SIGKILL)
    eventually(lambda: daemon.pid is None)


def family(pid):
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def survivors(processes):
    alive = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive
