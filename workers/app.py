"""The Celery app. `brain worker` runs it, with its schedule."""

import os
from contextlib import suppress
from pathlib import Path

from celery import Celery, signals

from brain.jobs.queue import EXPRESS, broker_url
from brain.logs import configure_logging
from brain.settings import settings
from brain.store.tables import Stage

NICENESS = 10  # a tenth of a contested core, so that a busy machine still gets its files understood
UPKEEP = "upkeep"
SCHEDULE = {
    "brain.sweep": 5,
    "brain.advance_reindex": 5,
    "brain.seal_ledger": 5,
    "brain.sync_watched": settings().watch_seconds,
    "brain.refresh_profiles": 3600,
}

app = Celery("brain", broker=broker_url(), include=["workers.tasks"])
app.conf.update(
    # Queues are drained in this order, so every file is searchable by its words before any is embedded.
    task_queues={str(name): {} for name in (UPKEEP, EXPRESS, Stage.INDEX, Stage.ENRICH)},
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


@signals.setup_logging.connect  # type: ignore[untyped-decorator]
def _log_as_the_api_does(**_: object) -> None:
    configure_logging()


@signals.worker_init.connect  # type: ignore[untyped-decorator]
def _yield_to_requests(**_: object) -> None:
    """Linux may share the processor among sessions first, and then only a session's own niceness counts."""
    os.nice(NICENESS)
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(NICENESS))
