"""Put the text that is already stored through today's masking. It needs no source, so it reaches offline ones too."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, cast

from redis import RedisError
from redis.client import Pipeline
from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from brain.evidence import cache
from brain.evidence.origins import managed_passage
from brain.index.managed import replace_text
from brain.memory.live import buffer
from brain.memory.storage import mask_assertion
from brain.store import tables as t
from brain.store.postgres import among
from brain.store.volatile import redis
from brain.text.terms import terms_of
from connectors.base import Passage
from connectors.catalogue import SHARED_VERSION
from connectors.secrets import contains_secret, mask

CACHES_MASKED = "masking:version"
# Besides statements, every column that holds the words of a source or a person. An address has to stay as it is.
TEXT_COLUMNS: Sequence[InstrumentedAttribute[Any]] = (
    *(t.Artifact.title, t.Artifact.reason, t.Artifact.notes, t.Part.notes, t.Passage.speaker),
    *(t.Artifact.author, t.Artifact.supersedes, t.Artifact.supersedes_in_part, t.Artifact.superseded_by),
    *(t.Assertion.because, t.Assertion.tags, t.Assertion.speaker, t.Assertion.session, t.MemoryEvent.reason),
    *(t.Session.project, t.Session.branch, t.Session.participants),
    *(t.Episode.title, t.Episode.goal, t.Episode.outcome, t.Episode.files, t.Episode.commands),
    *(t.Episode.commits, t.Episode.tickets, t.Episode.entities),
    *(t.Link.source, t.Link.target, t.Link.reason, t.Pack.request, t.Token.label),
    *(t.Artifact.listed, t.GlossaryEntry.phrases, t.GlossaryEntry.related),
)


def mask_rows(db: Session) -> None:
    for column in TEXT_COLUMNS:
        _mask_column(db, column)
    _mask_statements(db)
    _mask_managed_text(db)
    db.execute(delete(t.Masking))
    db.add(t.Masking(version=SHARED_VERSION))


def mask_caches() -> None:
    """Redis may be down, or older than the database, so it keeps its own record of this."""
    with suppress(RedisError):
        if redis().get(CACHES_MASKED) == str(SHARED_VERSION).encode():
            return
        for key in redis().scan_iter(f"{cache.PREFIX}*", count=1000):
            redis().delete(key)
        for key in redis().scan_iter(f"{buffer.KEY_PREFIX}*", count=1000, _type="list"):
            redis().transaction(partial(_mask_buffer, key), key)
        redis().set(CACHES_MASKED, SHARED_VERSION)


def _mask_column(db: Session, column: InstrumentedAttribute[Any]) -> None:
    values = db.scalars(select(column).distinct().execution_options(yield_per=1000))
    for value in [value for value in values if _masked(value) != value]:
        db.connection().execute(update(column.class_).where(column == value).values({column: _masked(value)}))


def _masked(value: object) -> object:
    match value:
        case str():
            return mask(value)
        case list():
            return [_masked(item) for item in value]
        case dict():
            return {key: _masked(item) for key, item in value.items()}
    return value


def _mask_statements(db: Session) -> None:
    statements = db.execute(select(t.Assertion.id, t.Assertion.statement).execution_options(yield_per=1000))
    ids = [id for id, statement in statements if contains_secret(statement)]
    for assertion in db.scalars(select(t.Assertion).where(among(t.Assertion.id, ids))).all():
        mask_assertion(assertion, mask)


def _mask_managed_text(db: Session) -> None:
    """Such text has no file to read again, so it is also indexed again here if its digest or terms would differ."""
    query = select(t.Artifact, t.Passage.digest).join(t.Artifact.parts).join(t.Passage, t.Passage.part_id == t.Part.id)
    for artifact, digest in db.execute(query.where(t.Artifact.root == t.MANAGED)).all():
        passage = managed_passage(db, artifact)
        if contains_secret(passage.text) or passage.digest != digest or _has_other_terms(db, artifact, passage):
            replace_text(db, artifact, mask(passage.text))


def _has_other_terms(db: Session, artifact: t.Artifact, passage: Passage) -> bool:
    stored = set(db.scalars(select(func.unnest(t.Posting.terms)).where(among(t.Posting.part_id, artifact.part_ids))))
    return bool(stored) and stored != terms_of(passage.text).keys()


def _mask_buffer(key: bytes, pipeline: Pipeline) -> None:
    stored = cast(list[bytes], pipeline.lrange(key, 0, -1))
    pipeline.multi()
    for position, data in enumerate(stored):
        pipeline.lset(key, position, buffer.Entry.model_validate_json(data).model_dump_json())  # an entry masks itself
