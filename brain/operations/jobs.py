"""See the work on sources, and try again what has failed."""

from datetime import datetime
from typing import Self
from uuid import UUID

from pydantic import Field
from sqlalchemy import Select, func, select

from brain.access.caller import Caller
from brain.access.transactions import View, command, reading
from brain.errors import NotFound
from brain.ingest.understand import Started
from brain.jobs.queue import enqueue
from brain.messages import Listing, Page, Reply, Request, SpaceFilter
from brain.store import tables as t
from brain.store.pagination import page
from brain.store.postgres import among
from policies import names
from policies.facts import Action


class JobFilter(Listing):
    state: t.JobState | None = Field(None, description="By default, every job that is not done.")


class Job(Reply):
    """It has the id of its artifact. `error` is why its last attempt failed."""

    id: UUID
    uri: str
    name: str
    stage: t.Stage
    state: t.JobState
    attempts: int
    error: str | None
    updated_at: datetime

    @classmethod
    def of(cls, job: t.Job, artifact: t.Artifact) -> Self:
        return cls.model_validate(vars(job) | {"uri": artifact.uri, "name": artifact.name})


class Jobs(Page):
    jobs: list[Job]


class Retry(Request):
    ids: list[UUID] = Field([], description="By default, every failed job.")
    space: SpaceFilter = None


def jobs_of(view: View) -> Select[t.Job]:
    return select(t.Job).join(t.Artifact).where(t.Artifact.parts.any(view.permits(t.Part)))


def list_jobs(caller: Caller, request: JobFilter) -> Jobs:
    """The jobs on the sources that you may read."""
    with reading(caller, request.space) as view:
        wanted = t.Job.state == request.state if request.state else t.Job.state != t.JobState.DONE
        rows, cursor = page(view.db, jobs_of(view).where(wanted), request, t.Artifact.uri)
        artifacts = view.db.scalars(select(t.Artifact).where(among(t.Artifact.id, (row.id for row in rows))))
        by_id = {artifact.id: artifact for artifact in artifacts}
        return Jobs(jobs=[Job.of(row, by_id[row.id]) for row in rows], cursor=cursor)


def retry_jobs(caller: Caller, request: Retry) -> Started:
    """Queue failed jobs again, on sources that you may read and write."""
    with command(caller) as change:
        caller.require(Action.WRITE)
        writable = change.scopes & change.rights.permitted(caller, Action.WRITE, request.space or names.ROOT)
        is_writable = t.Artifact.parts.any(among(t.Part.scope_id, writable))
        failed = jobs_of(change).where(t.Job.state == t.JobState.FAILED, is_writable)
        chosen = failed.where(among(t.Job.id, request.ids)) if request.ids else failed
        ids = list(change.db.scalars(chosen.with_only_columns(t.Job.id).order_by(t.Artifact.uri)))
        if missing := set(request.ids) - set(ids):
            raise NotFound(f"there is no failed job {min(missing)} that you may retry")
        if ids:
            enqueue(change.db, ids)
            change.record("retry", artifacts=ids)
        return Started(queued=len(ids), since=change.db.execute(select(func.now())).scalar_one(), artifacts=ids)
