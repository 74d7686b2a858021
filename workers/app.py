"""The Celery app. `brain worker` runs it, with its schedule."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from celery import Celery, bootsteps, signals, states
from celery.exceptions import Ignore

from brain.jobs import liveness
from brain.jobs.queue import EXPRESS, broker_settings
from brain.logs import configure_logging
from brain.settings import settings
from brain.store.tables import Stage
from brain.store.volatile import redis

UPKEEP = "upkeep"
JOB_QUEUES = (EXPRESS, Stage.INDEX, Stage.ENRICH)
REST_FACTOR = 2  # two tasks rest, so even if both are slow, jobs get a third of the time
SCHEDULE = {
    liveness.SWEEP: liveness.HEARTBEAT_SECONDS,
    "brain.advance_reindex": 5,
    "brain.seal_ledger": 5,
    "brain.sync_watched": settings().watch_seconds,
    "brain.sync_connections": min(settings().watch_seconds, settings().sync_seconds),
    "brain.confirm_permissions": min(settings().watch_seconds, settings().permission_seconds),
    "brain.resume_upgrade": settings().watch_seconds,
    "brain.resume_embedding": settings().watch_seconds,
    "brain.repair_merges": 10,
    "brain.refresh_profiles": 3600,
}

app = Celery("brain", include=["workers.tasks"])
app.conf.update(
    broker_settings(),
    # Queues are drained in this order, so every file is searchable by its words before any is embedded.
    task_queues={str(name): {} for name in (UPKEEP, *JOB_QUEUES)},
    task_default_queue=UPKEEP,
    # The sweep resends what is lost. An acknowledgement kept in Redis can fail as it restarts, and stall the worker.
    broker_transport_options={"queue_order_strategy": "priority", "ack_emulation": False},
    worker_enable_prefetch_count_reduction=False,
    broker_connection_max_retries=None,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    task_ignore_result=True,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        task: {"task": task, "schedule": seconds, "options": {"expires": seconds * 12}}
        for task, seconds in SCHEDULE.items()
    },
)


def yield_to_jobs(run_round: Callable[[], None]) -> Callable[[], None]:
    """Scheduled tasks outrank jobs, so one that outlasts its interval would keep a lone worker for ever.

    After each round it therefore rests for longer than the round took. While it rests, it runs only if no job waits.
    """
    resting = f"resting:{run_round.__name__}"

    @wraps(run_round)
    def run_unless_resting() -> None:
        if redis().exists(resting) and redis().exists(*JOB_QUEUES):
            raise Ignore
        started = time.monotonic()
        try:
            run_round()
        finally:
            milliseconds = int(1000 * REST_FACTOR * (time.monotonic() - started))
            redis().set(resting, "", px=max(milliseconds, 1))

    return run_unless_resting


@signals.setup_logging.connect  # type: ignore[untyped-decorator]
def _log_as_the_api_does(**_: object) -> None:
    configure_logging()


class Heartbeat(bootsteps.StartStopStep):  # type: ignore[misc]
    """Runs in the worker's main process, for as long as that is connected to the queues."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    timer: Any = None

    def start(self, consumer: Any) -> None:
        liveness.record_heartbeat(liveness.WORKER)
        self.timer = consumer.timer.call_repeatedly(
            liveness.HEARTBEAT_SECONDS, liveness.record_heartbeat, (liveness.WORKER,)
        )

    def stop(self, consumer: Any) -> None:
        if self.timer:
            self.timer.cancel()


app.steps["consumer"].add(Heartbeat)


@signals.after_task_publish.connect  # type: ignore[untyped-decorator]
def _record_schedule_heartbeat(sender: str, **_: object) -> None:
    if sender in SCHEDULE:
        liveness.record_heartbeat(liveness.SCHEDULE)


@signals.task_postrun.connect  # type: ignore[untyped-decorator]
def _record_outcome(task: Any, state: str, **_: object) -> None:
    if task.name in SCHEDULE and state != states.IGNORED:
        liveness.record_outcome(task.name, succeeded=state == states.SUCCESS)
