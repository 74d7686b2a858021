"""The last stage of understanding: save a source's session, episodes and memories."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from uuid import UUID

import numpy as np
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from brain.episodes import storage as episodes
from brain.episodes.drafts import Boundary
from brain.evidence.origins import origin_of
from brain.inference import Vector
from brain.inference.head import ENCODER
from brain.ingest.embed import SourceChanged
from brain.ingest.interpret.drafts import Extraction, Extractor
from brain.ingest.interpret.llm import polish
from brain.ingest.notes import migration
from brain.memory import storage as memories
from brain.parsers import sandbox, tasks
from brain.store import tables as t
from brain.store.locks import lock_artifact
from brain.store.postgres import among, transaction
from connectors.base import Passage, Place


def interpret(id: UUID) -> None:
    """A source that is ready, as in a reindex, is left alone. A log that has grown keeps its earlier episodes."""
    with transaction() as db:
        if (artifact := lock_artifact(db, id)) is None or artifact.is_managed or artifact.status != t.Status.INDEXED:
            return
        part = artifact.parts[0]
        last = _find_episode_before(db, part, artifact.appended_from) if artifact.appended_from else None
        with _preserve_episode_ids(db, part):
            assertions = _interpret_from(db, artifact, last) if last else _interpret_all(db, artifact)
        migration.follow_edits(db, artifact)
        memories.save_extracted(db, artifact.parts, assertions)
        artifact.status = t.Status.READY


def _find_episode_before(db: Session, part: t.Part, ordinal: int) -> t.Episode | None:
    begun = select(t.Episode).where(t.Episode.part_id == part.id, t.Episode.first < ordinal)
    return db.scalar(begun.order_by(t.Episode.first.desc()).limit(1))


@contextmanager
def _preserve_episode_ids(db: Session, part: t.Part) -> Iterator[None]:
    """An episode's id comes from its opening passage. If a reader changes that, the episode keeps its id."""
    own = t.Episode.part_id == part.id
    openings = select(t.Episode.id, t.Passage.ordinal).join(t.Passage, t.Passage.id == t.Episode.opening_id)
    before = dict(db.execute(openings.where(own).order_by(t.Passage.ordinal)).all())
    yield
    if not before:
        return
    after = set(db.scalars(select(t.Episode.id).where(own)))
    is_new = own & ~among(t.Episode.id, before)
    for id, ordinal in before.items():
        if id not in after:
            successor = update(t.Episode).where(is_new, t.Episode.first <= ordinal, t.Episode.last >= ordinal)
            db.connection().execute(successor.values(id=id))


def _interpret_all(db: Session, artifact: t.Artifact) -> list[t.Assertion]:
    parts = {part.name: part for part in artifact.parts}
    extractor = Extractor(artifact, _turn_vectors(db, parts[""]), limit=parts[""].size)

    @cache
    def rows_of(name: str) -> Iterator[tuple[UUID, bytes]]:
        query = select(t.Passage.id, t.Passage.digest).where(t.Passage.part_id == parts[name].id)
        return iter(db.execute(query.order_by(t.Passage.ordinal)).all())

    episodes.delete_session(db, parts[""])
    assertions, turns = [], 0
    for extraction in extractor:
        if extraction.part not in parts:
            raise SourceChanged
        ids = _match_passage_ids(extraction.passages, rows_of(extraction.part))
        boundary = Boundary.NEW_REQUEST if turns else Boundary.START
        assertions += _save_extraction(db, parts[extraction.part], extraction, ids, offset=turns, boundary=boundary)
        turns += len(ids)
    if extractor.conversation:
        episodes.identify_session(db, parts[""], extractor.conversation)
    return assertions


def _save_extraction(
    db: Session, part: t.Part, extraction: Extraction, ids: Sequence[UUID], *, offset: int, boundary: Boundary
) -> list[t.Assertion]:
    """Saves the extraction's episodes, and returns its assertions, which are saved together at the end."""
    found = memories.build_assertions(part, extraction.memories, extraction.passages, ids, part.artifact)
    drafts = polish(db, part, extraction, found)
    if extraction.passages[0].turn:
        episodes.save_episodes(db, part, drafts, extraction.passages, ids, offset=offset, boundary=boundary)
    return found


def _interpret_from(db: Session, artifact: t.Artifact, last: t.Episode) -> list[t.Assertion]:
    part = artifact.parts[0]
    in_part = t.Passage.part_id == part.id
    later = select(t.Passage).where(in_part, t.Passage.ordinal >= last.first)
    rows = db.scalars(later.order_by(t.Passage.ordinal)).all()
    passages = list(sandbox.run(tasks.reread, origin_of(artifact), [Place(row.locator, row.offset) for row in rows]))
    if len(passages) < len(rows):
        raise SourceChanged
    ids = _match_passage_ids(passages, ((row.id, row.digest) for row in rows))
    earlier = select(t.Assertion).join(t.Passage, t.Passage.id == t.Assertion.passage_id)
    assertions = list(db.scalars(earlier.where(in_part, t.Passage.ordinal < last.first)))
    extractor = Extractor(artifact, _turn_vectors(db, part, since=last.first))
    offset = last.first
    done, boundary = 0, Boundary(last.boundary)
    for extraction in extractor.extract_windows(iter(passages)):
        own = ids[done : done + len(extraction.passages)]
        assertions += _save_extraction(db, part, extraction, own, offset=offset + done, boundary=boundary)
        done, boundary = done + len(own), Boundary.NEW_REQUEST
    return assertions


def _turn_vectors(db: Session, part: t.Part, since: int = 0) -> dict[bytes, Vector]:
    turns = (t.Passage.part_id == part.id) & t.Passage.role.is_not(None) & (t.Passage.ordinal >= since)
    query = select(t.Passage.digest, t.Vector.embedding).join(t.Vector).where(turns, t.Vector.model == ENCODER)
    return {digest: np.asarray(vector, np.float32) for digest, vector in db.execute(query)}


def _match_passage_ids(passages: Sequence[Passage], rows: Iterable[tuple[UUID, bytes]]) -> list[UUID]:
    taken = list(islice(rows, len(passages)))
    if [digest for _, digest in taken] != [passage.digest for passage in passages]:
        raise SourceChanged
    return [id for id, _ in taken]
