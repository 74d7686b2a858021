"""The last stage of understanding: from a source's passages to its session, episodes and memories."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, islice
from uuid import UUID

import numpy as np
from sqlalchemy import select

from brain import inference
from brain.episodes import storage as episodes
from brain.episodes.drafts import EpisodeDraft
from brain.episodes.segmenter import segment
from brain.evidence import parser, sandbox
from brain.evidence.embedding import Outdated, text_to_embed
from brain.evidence.origins import locked, origin_of
from brain.memory import sieve
from brain.memory import storage as memories
from brain.memory.drafts import MemoryDraft
from brain.memory.extraction import extract
from brain.settings import settings
from brain.store import tables as t
from brain.store.postgres import transaction
from connectors.base import About, Conversation, Passage

WINDOW = 5000


@dataclass(frozen=True, slots=True)
class Reading:
    """What a stretch of one part yields. The drafts count passages from the start of the stretch."""

    part: str
    passages: Sequence[Passage]
    episodes: Sequence[EpisodeDraft]
    memories: Sequence[MemoryDraft]


class Reader:
    """Streams a source's readings. It stops after `limit` turns, since a log may have grown since it was indexed."""

    def __init__(
        self, artifact: t.Artifact, vectors: "dict[bytes, inference.Vector]", limit: int | None = None
    ) -> None:
        self._artifact, self._vectors, self._limit = artifact, vectors, limit
        self.conversation: Conversation | None = None

    def __iter__(self) -> Iterator[Reading]:
        for part, passages in groupby(self._passages(), key=lambda passage: passage.part):
            for stretch in self._stretches(passages):
                found = extract(stretch, self._embed, title=self._artifact.title, threshold=settings().sieve_threshold)
                yield Reading(part, stretch, segment(stretch, self._embed) if stretch[0].turn else [], found)

    def _passages(self) -> Iterator[Passage]:
        for item in sandbox.run(parser.read, origin_of(self._artifact)):
            if isinstance(item, Passage):
                yield item
            elif isinstance(item, About):
                self.conversation = item.conversation

    def _stretches(self, passages: Iterator[Passage]) -> Iterator[list[Passage]]:
        """A conversation is read whole, since an episode may span any two turns."""
        while stretch := list(islice(passages, WINDOW)):
            yield [*stretch, *passages][: self._limit] if stretch[0].turn else stretch

    def _embed(self, passage: Passage) -> "inference.Vector":
        if (digest := passage.digest) not in self._vectors:
            vector = inference.embedder(sieve.ENCODER).embed_passage(text_to_embed(passage, self._artifact))
            self._vectors[digest] = vector.astype(np.float16).astype(np.float32)  # as it would have been stored
        return self._vectors[digest]


def interpret(id: UUID) -> None:
    with transaction() as db:
        if (artifact := locked(db, id)) is None or artifact.status not in (t.Status.INDEXED, t.Status.READY):
            return
        parts = {part.name: part for part in artifact.parts}
        stored = (
            select(t.Passage.digest, t.Vector.embedding)
            .join(t.Vector)
            .where(t.Vector.part_id == parts[""].id, t.Vector.model == sieve.ENCODER, t.Passage.role.is_not(None))
        )
        reader = Reader(
            artifact, {digest: np.asarray(vector, np.float32) for digest, vector in db.execute(stored)}, parts[""].size
        )

        @cache
        def rows_of(name: str) -> Iterator[tuple[UUID, bytes]]:
            query = select(t.Passage.id, t.Passage.digest).where(t.Passage.part_id == parts[name].id)
            return iter(db.execute(query.order_by(t.Passage.ordinal)).tuples().all())

        assertions: list[t.Assertion] = []
        episodes.clear(db, parts[""])
        for reading in reader:
            if reading.part not in parts:
                raise Outdated
            part, ids = parts[reading.part], _ids(reading.passages, rows_of(reading.part))
            assertions += memories.assertions_of(part, reading.memories, reading.passages, ids, artifact)
            if reading.passages[0].turn:
                episodes.save(db, part, reader.conversation, reading.episodes, reading.passages, ids)
        memories.save_extracted(db, artifact.parts, assertions)
        artifact.status = t.Status.READY


def _ids(passages: Sequence[Passage], rows: Iterable[tuple[UUID, bytes]]) -> list[UUID]:
    taken = list(islice(rows, len(passages)))
    if [digest for _, digest in taken] != [passage.digest for passage in passages]:
        raise Outdated
    return [id for id, _ in taken]
