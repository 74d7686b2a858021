"""A home's worker process."""

from collections.abc import Mapping

import psutil

from brain.home import Home
from brain.runtime.api import BRAIN
from brain.runtime.daemon import Daemon


def daemon(home: Home) -> Daemon:
    # A job that is cut short is sent again, so stopping need not wait for one.
    return Daemon(home, "worker", stop_seconds=3)


def start(home: Home, env: Mapping[str, str]) -> None:
    worker = daemon(home)
    if worker.pid is None:
        worker.start([*BRAIN, "worker"], env=env)
    worker.wait_until(lambda: _has_pool(worker))


def _has_pool(worker: Daemon) -> bool:
    """Celery forks its pool once settings and tasks have loaded, which is where a start can fail."""
    try:
        return bool(psutil.Process(worker.pid).children())
    except psutil.NoSuchProcess:
        return False
