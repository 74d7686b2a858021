"""The job queue. Jobs are rows. Celery carries only their ids, after the commit, and `sweep` resends lost ones.

A message may come twice or late. Only a queued job can be claimed, so that does no harm.

A request for a few sources uses the express queue, ahead of any backlog. Each job stays there for EXPRESS_STEPS steps,
which is enough to finish a small file. A large file does its remaining steps in the ordinary queues.
"""

import logging
import ssl
from collections.abc import Collection, Iterable
from datetime import timedelta
from functools import cache
from urllib.parse import urlsplit
from uuid import UUID

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError
from sqlalchemy import case, event, func, literal, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from brain.store import tables as t
from brain.store.postgres import among, transaction
from brain.store.volatile import redis, redis_url

TASK = "brain.run_job"
LEASE = timedelta(seconds=20)
MOST_ATTEMPTS = 5
RESEND_AFTER = timedelta(seconds=3)
EXPRESS = "express"
FEW_SOURCES, EXPRESS_STEPS = 10, 3

log = logging.getLogger(__name__)


def broker_settings() -> dict[str, object]:
    url = redis_url()
    scheme = urlsplit(url).scheme
    if scheme == "unix":  # Celery and redis-py spell a socket's address differently
        return {"broker_url": "redis+socket://" + url.removeprefix("unix://").replace("?db=", "?virtual_host=")}
    # Unlike redis-py, Celery would accept any certificate.
    checks = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    return {"broker_url": url, "broker_use_ssl": checks if scheme == "rediss" else None}


@cache
def _producer() -> Celery:
    app = Celery(set_as_current=False)
    app.conf.update(broker_settings(), broker_transport_options={"max_retries": 0})
    return app


def enqueue(db: Session, ids: Collection[UUID], stage: t.Stage = t.Stage.INDEX) -> None:
    """Ask for the artifacts to be understood, from `stage` on. One that is being worked on is done again afterwards."""
    if not ids:
        return
    job = t.Job
    running = job.state == t.JobState.RUNNING
    awaits_indexing = (job.state == t.JobState.QUEUED) & (job.stage == t.Stage.INDEX)
    new = select(t.Artifact.id, literal(str(stage)), literal(str(t.JobState.QUEUED))).where(among(t.Artifact.id, ids))
    statement = insert(job).from_select(["id", "stage", "state"], new.order_by(t.Artifact.id))
    requeued = {
        "again": running,
        "stage": case((running | awaits_indexing, job.stage), else_=str(stage)),
        "state": case((running, job.state), else_=str(t.JobState.QUEUED)),
        "attempts": case((running, job.attempts), else_=0),
        "updated_at": case((running, job.updated_at), else_=func.now()),
        "error": None,
    }
    db.execute(statement.on_conflict_do_update(index_elements=[job.id], set_=requeued))
    send_after_commit(db, ids, stage, express_steps=EXPRESS_STEPS if len(ids) <= FEW_SOURCES else 0)


def refresh(ids: Collection[UUID]) -> None:
    """Queue sources that a read found to have changed."""
    if ids:
        with transaction() as db:
            enqueue(db, ids)


def send_after_commit(db: Session, ids: Iterable[UUID], stage: t.Stage, *, express_steps: int = 0) -> None:
    queue = EXPRESS if express_steps else str(stage)
    event.listen(db, "after_commit", lambda _: _send(ids, queue, express_steps), once=True)


def sweep() -> None:
    """Take back the jobs of dead workers, and resend the waiting ones if their queue has run dry."""
    job = t.Job
    with transaction() as db:
        lapsed = (job.state == t.JobState.RUNNING) & (job.updated_at < func.now() - LEASE)
        db.execute(update(job).where(lapsed).values(state=t.JobState.QUEUED, lease=None))
        waiting = (job.state == t.JobState.QUEUED) & (job.updated_at < func.now() - RESEND_AFTER)
        for stage in t.Stage:
            if not redis().llen(stage):
                send_after_commit(db, db.scalars(select(job.id).where(waiting, job.stage == stage)).all(), stage)


def _send(ids: Iterable[UUID], queue: str, express_steps: int) -> None:
    try:
        with _producer().producer_or_acquire() as producer:
            for id in ids:
                _producer().send_task(
                    TASK, [str(id), express_steps], queue=queue, producer=producer, retry=False, ignore_result=True
                )
    except (KombuError, RedisError, OSError):
        log.warning("Redis did not take a job; the next sweep will send it again")
