"""Episodes, memories and their endings in order of time, for a space, a topic or an entity.

Moments are ordered by time, kind and label, so stepping on from one skips none that share its time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pydantic import Field
from sqlalchemy import ColumnElement, Select, Subquery, Text, func, literal, select, union_all

from brain.access.transactions import View
from brain.episodes.listing import episodes_of
from brain.episodes.views import Episode, describe_episodes
from brain.evidence.quotes import Quoter
from brain.memory.lineage import memories_by_id
from brain.memory.views import Memory, describe_memories
from brain.messages import Reply
from brain.store import tables as t
from brain.store.postgres import among


class Kind(StrEnum):
    EPISODE = "episode"
    MEMORY = "memory"
    RETRACTED = "retracted"
    SUPERSEDED = "superseded"


class Moment(Reply):
    id: UUID = Field(description="That of its episode or memory.")
    time: datetime
    kind: Kind
    label: str
    episode: Episode | None = None
    memory: Memory | None = None


@dataclass(frozen=True, slots=True)
class Subject:
    """Conditions that narrow a timeline."""

    episodes: tuple[ColumnElement[bool], ...] = ()
    assertions: tuple[ColumnElement[bool], ...] = ()


def moments_of(view: View, subject: Subject) -> Subquery:
    """Rows of `time`, `kind`, `label`, `id`, and `until`, which is when the thing ended, if it has."""
    started = func.coalesce(t.Episode.started_at, t.Artifact.time)
    dated = episodes_of(view).where(started.is_not(None), *subject.episodes)
    episodes = dated.with_only_columns(
        started.label("time"),
        literal(Kind.EPISODE.value, Text).label("kind"),
        t.Episode.title.label("label"),
        t.Episode.id.label("id"),
        func.coalesce(t.Episode.ended_at, started).label("until"),
    )
    return union_all(episodes, *_of_memories(view, subject)).subquery()


def describe_moments(view: View, quoter: Quoter, rows: list[tuple[datetime, str, UUID]]) -> list[Moment]:
    """Those whose evidence still stands."""
    ids = [id for *_, id in rows]
    stored = view.db.scalars(view.select(t.Episode).where(among(t.Episode.id, ids))).all()
    episodes = {each.id: each for each in describe_episodes(view, quoter, stored)}
    memories = {each.id: each for each in describe_memories(view, quoter, memories_by_id(view, ids))}
    labels = {id: each.title for id, each in episodes.items()} | {id: each.statement for id, each in memories.items()}
    return [
        Moment(id=id, time=time, kind=Kind(kind), label=labels[id], episode=episodes.get(id), memory=memories.get(id))
        for time, kind, id in rows
        if id in labels
    ]


def _of_memories(view: View, subject: Subject) -> Iterator[Select[datetime, str, str, UUID, datetime]]:
    said, retracted = t.Assertion, t.Lifecycle.RETRACTED
    withdrawal = (
        (t.MemoryEvent.assertion_id == said.id) & (t.MemoryEvent.lifecycle == retracted) & view.permits(t.MemoryEvent)
    )
    retraction = func.max(t.MemoryEvent.valid_at).filter(t.Memory.lifecycle == retracted)
    matching = select(said.memory_id).where(view.permits(said), *subject.assertions)
    spans = (
        select(
            t.Memory.id,
            t.Memory.lifecycle,
            func.min(said.time).label("since"),
            func.min(said.statement).label("label"),
            func.coalesce(retraction, t.Memory.until).label("until"),
        )
        .join_from(t.Memory, said)
        .outerjoin(t.MemoryEvent, withdrawal)
        .where(view.permits(said), said.passage_id.is_not(None), t.Memory.id.in_(matching.correlate(None)))
        .where(t.Memory.lifecycle.in_([*t.LIVE, t.Lifecycle.SUPERSEDED, retracted]))
        .group_by(t.Memory.id)
        .cte()
    )
    yield select(spans.c.since, literal(Kind.MEMORY.value, Text), spans.c.label, spans.c.id, spans.c.until)
    ending = select(spans.c.until, spans.c.lifecycle.cast(Text), spans.c.label, spans.c.id, spans.c.until)
    yield ending.where(spans.c.until.is_not(None))
