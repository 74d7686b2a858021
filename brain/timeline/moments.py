"""Episodes, memories, their endings and postmortems' entries in order of time, for a space, a topic or an entity.

Moments are ordered by time, kind and label, so stepping on from one skips none that share its time.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pydantic import Field
from sqlalchemy import (
    ColumnElement,
    DateTime,
    Select,
    Subquery,
    Text,
    Uuid,
    column,
    func,
    literal,
    or_,
    select,
    union_all,
    values,
)

from brain.access.transactions import View
from brain.episodes import entities
from brain.episodes.listing import find_relevant_episodes, select_episodes
from brain.episodes.views import Episode, describe_episodes
from brain.evidence.citations import cite
from brain.evidence.quotes import Quoter
from brain.evidence.views import Citation
from brain.memory.lineage import load_memories
from brain.memory.listing import MOST_RANKED, find_similar_memories
from brain.memory.views import Memory, describe_memories
from brain.messages import Reply
from brain.retrieval.filters import CONVERSATIONS
from brain.retrieval.ranking import RELEVANT, rank, relevances
from brain.store import tables as t
from brain.store.postgres import among
from brain.timeline.entries import Entry, find_entries

Conditions = tuple[ColumnElement[bool], ColumnElement[bool]]
"""One on episodes and one on assertions."""

_ENTITY_KINDS = (*entities.Kind, "person")


class Kind(StrEnum):
    ENTRY = "entry"
    EPISODE = "episode"
    MEMORY = "memory"
    RETRACTED = "retracted"
    SUPERSEDED = "superseded"


class Moment(Reply):
    id: UUID = Field(description="That of its episode or memory, if it is one.")
    time: datetime
    kind: Kind
    label: str
    episode: Episode | None = None
    memory: Memory | None = None
    citation: Citation | None = Field(None, description="For an entry of a document's own timeline, where it stands.")


@dataclass(frozen=True, slots=True)
class Subject:
    """Conditions that narrow a timeline, and the entries that its topic adds."""

    episodes: tuple[ColumnElement[bool], ...] = ()
    assertions: tuple[ColumnElement[bool], ...] = ()
    entries: dict[UUID, Entry] = field(default_factory=dict)


def select_moments(view: View, subject: Subject) -> Subquery:
    """Rows of `time`, `kind`, `label`, `id`, and `until`, which is when the thing ended, if it has."""
    started = func.coalesce(t.Episode.started_at, t.Artifact.time)
    dated = select_episodes(view).where(started.is_not(None), *subject.episodes)
    episodes = dated.with_only_columns(
        started.label("time"),
        literal(Kind.EPISODE.value, Text).label("kind"),
        t.Episode.title.label("label"),
        t.Episode.id.label("id"),
        func.coalesce(t.Episode.ended_at, started).label("until"),
    )
    return union_all(episodes, *_select_memory_moments(view, subject), *_select_entries(subject)).subquery()


def describe_moments(
    view: View, quoter: Quoter, subject: Subject, rows: list[tuple[datetime, str, UUID]]
) -> list[Moment]:
    """Describe the moments whose evidence is still in its source."""
    ids = [id for *_, id in rows]
    stored = view.db.scalars(view.select(t.Episode).where(among(t.Episode.id, ids))).all()
    episodes = {row.id: row for row in describe_episodes(view, quoter, stored)}
    memories = {row.id: row for row in describe_memories(view, quoter, load_memories(view, ids))}
    labels = {id: episode.title for id, episode in episodes.items()}
    labels |= {id: memory.statement for id, memory in memories.items()}
    citations = {id: cite([subject.entries[id].quote]) for id in ids if id in subject.entries}
    labels |= {id: subject.entries[id].text for id in citations}
    return [
        Moment(
            id=id,
            time=time,
            kind=Kind(kind),
            label=labels[id],
            episode=episodes.get(id),
            memory=memories.get(id),
            citation=citations.get(id),
        )
        for time, kind, id in rows
        if id in labels
    ]


def _select_entries(subject: Subject) -> Iterator[Select[datetime, str, str, UUID, datetime]]:
    """An entry's place in its document stands in for its label, so that those of one minute keep their order."""
    if subject.entries:
        rows = [(entry.time, f"{place:06}", entry.id) for place, entry in enumerate(subject.entries.values())]
        columns = column("time", DateTime(timezone=True)), column("place", Text), column("id", Uuid)
        given = values(*columns, name="entries").data(rows).c
        yield select(given.time, literal(Kind.ENTRY.value, Text), given.place, given.id, given.time.label("until"))


def _select_memory_moments(view: View, subject: Subject) -> Iterator[Select[datetime, str, str, UUID, datetime]]:
    said, retracted = t.Assertion, t.Lifecycle.RETRACTED
    is_retraction = (t.MemoryEvent.lifecycle == retracted) & view.permits(t.MemoryEvent)
    withdrawal = (t.MemoryEvent.assertion_id == said.id) & is_retraction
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


def build_subject(view: View, quoter: Quoter, topic: str | None, entity: str | None) -> Subject:
    pairs = [_match_topic(view, quoter, topic)] if topic else []
    if entity:
        pairs.append(_match_entity(entity))
    entries = {entry.id: entry for entry in find_entries(view, quoter, topic)} if topic and not entity else {}
    return Subject(tuple(episodes for episodes, _ in pairs), tuple(assertions for _, assertions in pairs), entries)


def _match_topic(view: View, quoter: Quoter, topic: str) -> Conditions:
    hits = rank(view, quoter, topic, filters=CONVERSATIONS).hits
    episodes = find_relevant_episodes(view, topic, [hit.quote.row for hit in hits if hit.is_relevant])
    near = among(t.Assertion.memory_id, find_similar_memories(view, topic, MOST_RANKED))
    said = view.db.scalars(select(t.Assertion.statement).where(view.permits(t.Assertion), near).distinct()).all()
    bearing = [text for text, score in zip(said, relevances(topic, said), strict=True) if score >= RELEVANT]
    return among(t.Episode.id, (episode.id for episode in episodes)), t.Assertion.statement.in_(bearing)


def _match_entity(entity: str) -> Conditions:
    """`OPS-12` and `ticket:OPS-12` are the same. A person's timeline also has what they said."""
    kind, _, rest = entity.partition(":")
    name = rest if kind in _ENTITY_KINDS and rest else entity
    ids = [f"{kind}:{normalized}" for kind, normalized in entities.find_entities(name)]
    ids += [f"{kind}:{name}" for kind in _ENTITY_KINDS]
    whole_word = rf"(^|\W){re.escape(name)}(\W|$)"
    in_episode = or_(t.Episode.entities.overlap(ids), t.Episode.title.regexp_match(whole_word, "i"))
    return in_episode, or_(t.Assertion.statement.regexp_match(whole_word, "i"), t.Assertion.speaker == name)
