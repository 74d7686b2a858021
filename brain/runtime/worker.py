"""A home's worker process."""

from collections.abc import Mapping

import psutil

from brain.home import Home
from brain.runtime import BRAIN
from brain.runtime.daemon import Daemon


def daemon(home: Home) -> Daemon:
    # A job that is cut short is sent again, so stopping need not wait for one.
    return Daemon(home, "worker", stop_seconds=3)


def launch(home: Home, env: Mapping[str, str]) -> None:
    worker = daemon(home)
    if worker.pid is None:
        worker.start([*BRAIN, "worker"], env=env)


def wait_until_ready(home: Home) -> None:
    daemon(home).wait_until(lambda: bool(pool(home)))


def pool(home: Home) -> list[psutil.Process]:
    """The processes that run jobs. Celery forks them once its settings have loaded, which is where a start can fail."""
    pid = daemon(home).pid
    try:
        supervised = psutil.Process(pid).children() if pid else []
        return [process for child in supervised for process in child.children()]
    except psutil.NoSuchProcess:
        return []
