"""Ask for sources to be understood, and follow the work."""

from collections import Counter
from datetime import datetime
from uuid import UUID

from pydantic import Field
from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import selectinload

from brain.access.caller import Caller
from brain.access.transactions import Command, command, reading
from brain.errors import Forbidden, Invalid, NotFound
from brain.evidence.listing import artifacts_of, find_artifact
from brain.evidence.origins import availability_now, signature_of
from brain.evidence.views import Artifact
from brain.ingest.interpret.drafts import Extractor
from brain.ingest.read.descriptions import describe_unread
from brain.ingest.read.revisions import is_outdated
from brain.jobs.liveness import explain_wait
from brain.jobs.queue import enqueue
from brain.messages import Reply, Request, SpaceFilter, Time
from brain.retrieval.languages import NOT_DOWNLOADED, lacks_models
from brain.settings import ENGLISH
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Unreadable
from policies import names
from policies.facts import Action

ACTIVE = (t.JobState.QUEUED, t.JobState.RUNNING)
PASSING = (t.Availability.UNREACHABLE, t.Availability.MISSING, t.Availability.FORBIDDEN)


class Selection(Request):
    ids: list[UUID] = Field([], description="By default, every source that is new or has changed.")
    space: SpaceFilter = None


class Understanding(Selection):
    dry_run: bool = False


class Started(Reply):
    """`artifacts` are those of the queued sources that the caller may read."""

    queued: int
    since: datetime
    artifacts: list[UUID]


class Watching(Selection):
    since: Time


class Built(Reply):
    passages: int = 0
    episodes: int = 0
    memories: int = 0


class Progress(Reply):
    """`built` and `artifacts` are filled in once nothing is left, and cover what the caller may read."""

    total: int
    searchable: int
    finished: int
    built: Built | None = None
    artifacts: list[Artifact] = []
    outage: str | None = Field(None, description="What is down, if that keeps the work from going on.")
    notice: str | None = Field(None, description="Set while sources wait for a model that is not downloaded yet.")


def understand(caller: Caller, request: Understanding) -> Started:
    with command(caller) as change:
        artifacts = change.db.scalars(_select_maintainable(change, request).order_by(t.Artifact.uri)).all()
        if missing := set(request.ids) - {artifact.id for artifact in artifacts}:
            raise NotFound(f"there is no artifact {min(missing)} that you may write")
        failed = set(change.db.scalars(select(t.Job.id).where(t.Job.state == t.JobState.FAILED)))
        if not request.ids:
            artifacts = [artifact for artifact in artifacts if artifact.id in failed or is_due(change, artifact)]
        due = [artifact.id for artifact in artifacts]
        if due and not request.dry_run:
            for artifact in artifacts if request.ids else []:
                artifact.revision = None
            enqueue(change.db, due)
            change.record("understand", artifacts=due)
        readable = artifacts_of(change).where(among(t.Artifact.id, due)).order_by(t.Artifact.uri)
        ids = change.db.scalars(readable.with_only_columns(t.Artifact.id))
        return Started(queued=len(due), since=change.db.execute(select(func.now())).scalar_one(), artifacts=list(ids))


def progress(caller: Caller, request: Watching) -> Progress:
    with command(caller) as change:
        recent = t.Job.state.in_(ACTIVE) | (t.Job.updated_at >= request.since)
        watched = _select_maintainable(change, request).join(t.Job).where(recent)
        jobs = change.db.execute(watched.with_only_columns(t.Job.stage, t.Job.state))
        steps = Counter(stage if state in ACTIVE else "finished" for stage, state in jobs)
        total, finished = steps.total(), steps["finished"]
        report = Progress(total=total, searchable=total - steps[t.Stage.INDEX], finished=finished)
        if lacks_models():
            foreign = watched.where(t.Artifact.parts.any(change.permits(t.Part) & (t.Part.language != ENGLISH)))
            report.notice = NOT_DOWNLOADED if change.db.scalar(select(foreign.exists())) else None
        if finished == total:
            readable = watched.where(t.Artifact.parts.any(change.permits(t.Part))).order_by(t.Artifact.uri)
            rows = change.db.scalars(readable.options(selectinload(t.Artifact.parts))).all()
            report.artifacts = [Artifact.of(row, change.rights, change.scopes) for row in rows]
            report.built = _count_built(change, [row for row in rows if row.status != t.Status.FAILED])
        else:
            report.outage = explain_wait(change.db)
        return report


def preview(caller: Caller, id: UUID) -> Built:
    """What understanding the source would build. Nothing is written."""
    with reading(caller) as view:
        artifact = find_artifact(view, id)
        if artifact.is_managed:
            raise Invalid("nothing is extracted from text that was written in the brain")
        parts = view.db.scalars(view.select(t.Part).where(t.Part.artifact_id == id)).all()
        if not any(part.scope_id in view.rights.permitted(caller, Action.WRITE) for part in parts):
            raise Forbidden("a preview is for those who may write the artifact")
    # A sheet that is not known yet may be a restricted one under a new name.
    whole = artifact.time is None and parts[0].name == ""
    built = Built()
    try:
        signature_of(artifact, view.rights.policy)
        if artifact.status == t.Status.PENDING:
            describe_unread(artifact)
        for extraction in Extractor(artifact, {}):
            if whole or extraction.part in (part.name for part in parts):
                built.passages += len(extraction.passages)
                built.episodes += len(extraction.episodes)
                built.memories += len(extraction.memories)
    except Unreadable as error:
        raise Invalid(str(error)) from None
    return built


def _select_maintainable(change: Command, request: Selection) -> Select[t.Artifact]:
    """The sources that the caller may have understood. For an admin, these include some that they cannot read."""
    caller = change.caller
    caller.require(Action.WRITE)
    writable = change.rights.permitted(caller, Action.WRITE, request.space or names.ROOT)
    administered = change.rights.permitted(caller, Action.ADMIN, request.space or names.ROOT)

    def within(scopes: frozenset[int]) -> ColumnElement[bool]:
        return t.Artifact.parts.any(among(t.Part.scope_id, scopes))

    own = (t.Artifact.registered_by == caller.user) & within(writable - change.scopes)
    allowed = within((writable & change.scopes) | administered) | own
    query = select(t.Artifact).where(allowed, t.Artifact.root != t.MANAGED)
    return query.where(among(t.Artifact.id, request.ids)) if request.ids else query


def is_due(change: Command, artifact: t.Artifact) -> bool:
    if artifact.availability in (t.Availability.MOVED, t.Availability.UNREACHABLE):
        return True
    if artifact.is_remote and artifact.availability in PASSING:  # its stamp will not tell when its service relents
        return True
    availability, _ = availability_now(artifact, change.rights.policy)
    if availability == t.Availability.AVAILABLE and is_outdated(artifact):
        return True
    return artifact.status == t.Status.PENDING or availability != artifact.availability


def _count_built(change: Command, artifacts: list[t.Artifact]) -> Built:
    parts = [part for artifact in artifacts for part in artifact.parts if part.scope_id in change.scopes]
    ids = [part.id for part in parts]
    episodes = select(func.count()).where(among(t.Episode.part_id, ids))
    is_cited = among(t.Assertion.part_id, ids) & t.Assertion.passage_id.is_not(None)
    memories = select(func.count(t.Assertion.memory_id.distinct())).where(is_cited)
    return Built(
        passages=sum(part.size for part in parts),
        episodes=change.db.execute(episodes).scalar_one(),
        memories=change.db.execute(memories).scalar_one(),
    )
