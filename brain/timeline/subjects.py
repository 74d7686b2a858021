"""What a timeline is about: a topic, an entity, both or neither."""

import re

from sqlalchemy import ColumnElement, or_, select

from brain.access.transactions import View
from brain.episodes.entities import Kind, mentions
from brain.episodes.listing import episodes_about
from brain.evidence.quotes import Quoter
from brain.memory.listing import MOST_RANKED, closest
from brain.retrieval.ranking import RELEVANT, rank, relevances
from brain.store import tables as t
from brain.store.postgres import among
from brain.timeline.moments import Subject

Conditions = tuple[ColumnElement[bool], ColumnElement[bool]]

_KINDS = (*Kind, "person")


def subject_of(view: View, quoter: Quoter, topic: str | None, entity: str | None) -> Subject:
    pairs = [*([_on_topic(view, quoter, topic)] if topic else []), *([_naming(entity)] if entity else [])]
    return Subject(tuple(episodes for episodes, _ in pairs), tuple(assertions for _, assertions in pairs))


def _on_topic(view: View, quoter: Quoter, topic: str) -> Conditions:
    hits = rank(view, quoter, topic, kind="conversation").hits
    episodes = episodes_about(view, topic, [hit.quote.row for hit in hits if hit.is_relevant])
    near = among(t.Assertion.memory_id, closest(view, topic, MOST_RANKED))
    said = view.db.scalars(select(t.Assertion.statement).where(view.permits(t.Assertion), near).distinct()).all()
    bearing = [text for text, score in zip(said, relevances(topic, said), strict=True) if score >= RELEVANT]
    return among(t.Episode.id, (each.id for each in episodes)), t.Assertion.statement.in_(bearing)


def _naming(entity: str) -> Conditions:
    """`OPS-12` and `ticket:OPS-12` are the same. A person's timeline also has what they said."""
    kind, _, rest = entity.partition(":")
    name = rest if kind in _KINDS and rest else entity
    ids = [f"{kind}:{name}" for kind, name in mentions(name)] + [f"{kind}:{name}" for kind in _KINDS]
    whole_word = rf"(^|\W){re.escape(name)}(\W|$)"
    in_episode = or_(t.Episode.entities.overlap(ids), t.Episode.title.regexp_match(whole_word, "i"))
    return in_episode, or_(t.Assertion.statement.regexp_match(whole_word, "i"), t.Assertion.speaker == name)
