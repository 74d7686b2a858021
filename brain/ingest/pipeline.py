"""Claim a job, do its next step under a lease, and queue the step after."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from uuid import UUID, uuid4

from sqlalchemy import Update, case, func, update

from brain.access.rights import current_rights
from brain.errors import BrainError, Unavailable
from brain.evidence.fetches import fetch_patiently
from brain.evidence.origins import availability_now, signature_of
from brain.ingest.embed import SLICE, SourceChanged, embed_next_slice
from brain.ingest.interpret.storage import interpret
from brain.ingest.read.revisions import index, is_outdated
from brain.jobs import queue
from brain.jobs.pacing import give_way
from brain.settings import settings
from brain.store import tables as t
from brain.store.locks import lock_artifact
from brain.store.postgres import transaction
from connectors.base import Unreadable
from connectors.sources.errors import Unreachable

log = logging.getLogger(__name__)


def run_job(id: UUID, express_steps: int = 0) -> None:
    if not express_steps:
        give_way()
    if (job := _claim_job(id)) is None:
        return
    if job.attempts > queue.MOST_ATTEMPTS:
        _fail_job(job, job.error or "the worker died each time that it took this file")
        return
    try:
        with _renew_lease(job):
            next_stage = _run_step(job)
    except Exception as error:
        # An unforeseen error's message may quote the source, so only its type is kept.
        cause = str(error) if isinstance(error, BrainError) else f"an internal error ({type(error).__name__})"
        log.exception("a job failed", extra={"fields": {"job": id, "attempt": job.attempts}})
        _release_job(job, state=t.JobState.QUEUED, error=cause)
    else:
        _advance_job(job, next_stage, max(express_steps - 1, 0))


def _run_step(job: t.Job) -> t.Stage | None:
    if job.stage == t.Stage.INDEX:
        return t.Stage.ENRICH if index(job.id) else None
    try:
        embedded = embed_next_slice(job.id)
        # A language model takes long over memories, so then other files' vectors go first.
        if embedded >= SLICE or (embedded and settings().llm_url):
            return t.Stage.ENRICH
        interpret(job.id)
    except (SourceChanged, Unreadable) as error:
        return _start_over(job.id, error)
    return None


def _start_over(id: UUID, error: Exception) -> t.Stage:
    with transaction() as db:
        artifact = db.get(t.Artifact, id)
        if artifact is None or is_outdated(artifact):
            return t.Stage.INDEX
        if artifact.is_remote and (isinstance(error, Unreachable) or _has_changed(artifact)):
            return t.Stage.INDEX
        if availability_now(artifact, current_rights(db).policy)[0] == t.Availability.AVAILABLE:
            # Starting over on a source that has not changed could go round for ever.
            raise Unavailable("it did not read the same way twice; `brain understand ID` reads it afresh")
    return t.Stage.INDEX


def _has_changed(item: t.Artifact) -> bool:
    with suppress(Unreadable):
        return fetch_patiently(item).stamp != item.signature
    return True


def _claim_job(id: UUID) -> t.Job | None:
    claimed = {"state": t.JobState.RUNNING, "lease": uuid4(), "attempts": t.Job.attempts + 1, "updated_at": func.now()}
    queued = update(t.Job).where(t.Job.id == id, t.Job.state == t.JobState.QUEUED)
    with transaction() as db:
        return db.scalar(queued.values(claimed).returning(t.Job))


@contextmanager
def _renew_lease(job: t.Job) -> Iterator[None]:
    finished = Event()

    def renew() -> None:
        while not finished.wait(queue.LEASE.total_seconds() / 4):
            with suppress(Unavailable), transaction() as db:
                db.execute(_update_leased(job))

    Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _advance_job(job: t.Job, next_stage: t.Stage | None, express_steps: int) -> None:
    """A job that was asked for again while it ran starts over."""
    stage = case((t.Job.again, t.Stage.INDEX), else_=next_stage or job.stage)
    state = t.JobState.QUEUED if next_stage else case((t.Job.again, t.JobState.QUEUED), else_=t.JobState.DONE)
    advanced = _update_leased(job).values(stage=stage, state=state, again=False, attempts=0, lease=None, error=None)
    with transaction() as db:
        row = db.connection().execute(advanced.returning(t.Job.stage, t.Job.state)).first()
        if row and row.state == t.JobState.QUEUED:
            queue.send_after_commit(db, [job.id], row.stage, express_steps=express_steps)


def _fail_job(job: t.Job, cause: str) -> None:
    with transaction() as db:
        if artifact := lock_artifact(db, job.id):
            artifact.status, artifact.reason, artifact.revision = t.Status.FAILED, cause, None
            with suppress(Unreadable):  # so that a watched folder tries it again only once it has changed
                artifact.availability = t.Availability.INVALID
                artifact.signature = signature_of(artifact, current_rights(db).policy)
    _release_job(job, state=t.JobState.FAILED, error=cause)


def _release_job(job: t.Job, *, state: t.JobState, error: str) -> None:
    """A job that is queued again here is not sent: waiting for the sweep spaces out its attempts."""
    with transaction() as db:
        db.execute(_update_leased(job).values(state=state, error=error, lease=None))


def _update_leased(job: t.Job) -> Update:
    return update(t.Job).where(t.Job.id == job.id, t.Job.lease == job.lease).values(updated_at=func.now())
