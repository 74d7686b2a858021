"""Change the embedding model or the stemmer, while search goes on.

`reindex` only records the model to build. On the schedule, `advance` queues the sources that lack its vectors, and
switches once none does. It keeps no state of its own, so it carries on after any crash.

A source that is gone or unreadable does not hold up the switch, since it is understood afresh if it returns. One that
is only unreachable does.
"""

from collections import defaultdict
from contextlib import suppress
from uuid import UUID

from pydantic import Field
from sqlalchemy import ColumnElement, Select, delete, exists, func, select, update
from sqlalchemy.orm import Session

from brain.access.caller import Caller
from brain.access.rights import current_rights
from brain.access.transactions import Command, command
from brain.errors import Invalid, Unavailable
from brain.index.embedders import load_embedder
from brain.index.managed import set_searchable
from brain.inference.scales import similarity_scale
from brain.ingest.embed import needs_vector
from brain.ingest.read.revisions import WORKER
from brain.ingest.understand import ACTIVE
from brain.jobs.liveness import explain_wait
from brain.jobs.queue import enqueue
from brain.messages import Label, Reply, Request
from brain.settings import settings
from brain.store import embedding_models
from brain.store import tables as t
from brain.store.embedding_models import model_of_part
from brain.store.postgres import transaction

MODEL_ABSENT = "A model cannot be downloaded, or its server does not answer; the workers' log has the cause"


class Reindexing(Request):
    model: Label | None = Field(
        None, description="A Hugging Face name, or a folder on the server. By default, BRAIN_EMBEDDER if it is set."
    )


class Backlog(Reply):
    sources: int = Field(description="Those that still lack the new vectors.")
    unreachable: int = Field(description="Those of them that must be restored, or forgotten, before the switch.")
    jobs: int = Field(description="Those that are queued or running, for any reason.")
    outage: str | None = Field(description="What is down, if that keeps the work from going on.")


class Index(Reply):
    embedder: str = Field(description="The model that search uses.")
    building: str | None = Field(description="The model that will take its place.")
    stemmer: str
    warnings: list[str]
    backlog: Backlog | None = Field(description="Only for the admins of `/`.")


def describe_index(caller: Caller) -> Index:
    """The models that the index is made with, and how far a change of them has come."""
    with command(caller) as change:
        return _describe(change)


def reindex(caller: Caller, request: Reindexing) -> Index:
    """Start to build another model's vectors. Naming the model in use gives up a change that is under way."""
    with command(caller) as change:
        change.require_root_admin()
        embedding_models.pin(change.db)
        model = request.model or _default_model(change.db)
    _require_usable(model)
    with transaction() as db:
        _restem(db)
    with command(caller) as change:
        state = change.db.scalars(select(t.Indexing).with_for_update()).one()
        state.building = None if model == state.embedder else model
        change.record("reindex", model=model, stemmer=settings().stemmer)
        change.db.flush()
        _drop_unused_vectors(change.db)
        change.db.execute(update(t.Part).where(t.Part.awaits_vectors).values(awaits_vectors=False))  # to try them now
        _queue_unembedded(change.db, model)
        return _describe(change)


def advance() -> None:
    with transaction() as db:
        state = db.scalar(select(t.Indexing).with_for_update(key_share=True, skip_locked=True))
        if state is None or state.building is None or _queue_unembedded(db, state.building):
            return
        state.embedder, state.building = state.building, None
        db.flush()
        _drop_unused_vectors(db)
        Command(db, WORKER, current_rights(db), frozenset()).record("reindex.switch", model=state.embedder)


def resume_embedding() -> None:
    """Queue the sources whose model could not be had when they were read, now that it can."""
    with transaction() as db:
        waiting = defaultdict(list)
        for embedder in embedding_models.wanted(db):
            parts = _select_unembedded(embedder).with_only_columns(t.Artifact.id, model_of_part(embedder))
            for id, model in db.execute(parts.where(t.Part.awaits_vectors, _is_idle())):
                waiting[model].append(id)
    for model, ids in waiting.items():
        with suppress(Unavailable):
            load_embedder(model, patience=0).embed_query("ready")
            with transaction() as db:
                enqueue(db, set(ids), t.Stage.ENRICH)


def _default_model(db: Session) -> str:
    models = embedding_models.current(db)
    if chosen := models.building or embedding_models.configured_embedder():
        return chosen
    return embedding_models.local_model(models.embedder)  # a server that is no longer set is given up


def _require_usable(model: str) -> None:
    """This may download it, so it is done outside any transaction."""
    try:
        embedder = load_embedder(model, patience=None)
        embedder.embed_query("ready")
        similarity_scale(embedder, load_embedder(embedding_models.local_model(model)))
    except Unavailable as error:
        raise Invalid(str(error)) from None


def _restem(db: Session) -> None:
    """Terms cannot be told apart by stemmer, so every source is read again."""
    if embedding_models.current(db).stemmers == [settings().stemmer]:
        return
    files = update(t.Artifact).where(t.Artifact.root != t.MANAGED, t.Artifact.revision.is_not(None))
    enqueue(db, db.scalars(files.values(revision=None).returning(t.Artifact.id)).all())
    statements = select(t.Artifact.id).join(t.Part).where(t.Artifact.root == t.MANAGED, t.Part.size > 0)
    for id in db.scalars(statements).all():
        set_searchable(db, id, False)
        set_searchable(db, id, True)
    db.execute(update(t.Indexing).values(stemmers=[settings().stemmer]))


def _drop_unused_vectors(db: Session) -> None:
    for table in (t.Vector, t.Sketch):
        is_wanted = table.model.in_([*map(model_of_part, embedding_models.wanted(db))])
        db.execute(delete(table).where(table.part_id == t.Part.id, ~is_wanted))


def _select_unembedded(model: str) -> Select[UUID]:
    """A source comes once for each of its parts that lacks vectors."""
    bare = select(t.Passage.id).where(t.Passage.part_id == t.Part.id, needs_vector(model_of_part(model)))
    unfinished = (t.Part.size > 0) & bare.exists()
    return select(t.Artifact.id).join_from(t.Artifact, t.Part).where(t.Artifact.status != t.Status.FAILED, unfinished)


def _is_idle() -> ColumnElement[bool]:
    busy = exists().where(t.Job.id == t.Artifact.id, t.Job.state.in_(ACTIVE))
    return ~busy & (t.Artifact.availability != t.Availability.UNREACHABLE)


def _queue_unembedded(db: Session, model: str) -> bool:
    """Whether any source lacks the model's vectors."""
    idle = _select_unembedded(model).where(_is_idle(), ~t.Part.awaits_vectors)
    enqueue(db, set(db.scalars(idle)), t.Stage.ENRICH)
    return db.scalar(_select_unembedded(model).limit(1)) is not None


def _describe(change: Command) -> Index:
    models = embedding_models.current(change.db)
    return Index(
        embedder=models.embedder,
        building=models.building,
        stemmer=settings().stemmer,
        warnings=embedding_models.warnings(change.db),
        backlog=_backlog(change.db, models.building or models.embedder) if change.is_root_admin else None,
    )


def _backlog(db: Session, model: str) -> Backlog:
    rows = db.execute(_select_unembedded(model).add_columns(t.Artifact.availability, t.Part.awaits_vectors)).all()
    states = list({row.id: row.availability for row in rows}.values())
    jobs = db.execute(select(func.count()).where(t.Job.state.in_(ACTIVE))).scalar_one()
    unreachable = states.count(t.Availability.UNREACHABLE)
    is_stalled = not jobs and any(row.awaits_vectors for row in rows)
    outage = explain_wait(db) or (MODEL_ABSENT if is_stalled else None)
    return Backlog(sources=len(states), unreachable=unreachable, jobs=jobs, outage=outage)
