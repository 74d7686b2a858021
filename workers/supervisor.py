"""Run Celery's worker and its schedule as two child processes, and start again whichever dies.

Celery replaces the processes of the worker's pool itself. The children are forks, so they share what is imported here.
"""

import gc
import logging
import multiprocessing
import signal
import sys
import time
from collections.abc import Callable

from celery.platforms import set_pdeathsig

from brain.garbage import collect_seldom
from brain.jobs import liveness
from brain.logs import configure_logging
from brain.settings import settings
from workers.app import app

POLL_SECONDS = 0.5
START_SECONDS = 10
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)

log = logging.getLogger("brain.worker")


class Child:
    def __init__(self, name: str, *arguments: str) -> None:
        self.name, self.arguments = name, arguments
        self.start()

    def start(self) -> None:
        self.started = time.monotonic()
        self.process = multiprocessing.get_context("fork").Process(target=self._run, name=self.name)
        self.process.start()

    def restart_if_dead(self) -> None:
        if (status := self.process.exitcode) is None:
            return
        if status > 0 and time.monotonic() - self.started < START_SECONDS:
            sys.exit(f"brain: the {self.name} process cannot start")
        log.error("a process died, and is started again", extra={"fields": {"process": self.name, "status": status}})
        self.start()

    def _run(self) -> None:
        _handle_stop_signals(signal.SIG_DFL)
        set_pdeathsig("SIGKILL")  # so that killing `brain worker` leaves nothing behind
        sys.exit(app.start(["--quiet", *self.arguments]))


def supervise() -> None:
    collect_seldom()
    configure_logging()
    app.loader.import_default_modules()
    for process in (liveness.WORKER, liveness.SCHEDULE):
        liveness.record_heartbeat(process)  # the silence of an earlier worker is not this one's
    _handle_stop_signals(lambda *_: sys.exit())
    options = [f"--concurrency={settings().workers}", "--without-mingle", "--without-gossip", "--without-heartbeat"]
    gc.freeze()  # or each child's collector would write to every imported object, and so copy it
    try:
        children = [Child(liveness.WORKER, "worker", *options), Child(liveness.SCHEDULE, "beat")]
        while True:
            time.sleep(POLL_SECONDS)
            for child in children:
                child.restart_if_dead()
    finally:
        for running in multiprocessing.active_children():
            running.terminate()  # Python waits for them as it exits


def _handle_stop_signals(handler: Callable[..., object] | signal.Handlers) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, handler)


if __name__ == "__main__":
    supervise()
