"""From a source's passages to drafts of its episodes and memories. Nothing here writes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np

from brain import inference
from brain.episodes.drafts import EpisodeDraft
from brain.episodes.segmenter import segment
from brain.evidence import parser, sandbox
from brain.evidence.origins import origin_of
from brain.inference import Vector
from brain.memory import sieve
from brain.memory.drafts import MemoryDraft
from brain.memory.extraction import extract
from brain.retrieval.gist import gist
from brain.settings import settings
from brain.store import tables as t
from connectors.base import About, Conversation, Passage
from connectors.catalogue import SOURCE_CODE, format_for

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

    def __init__(self, artifact: t.Artifact, vectors: dict[bytes, Vector], limit: int | None = None) -> None:
        self._artifact, self._vectors, self._limit = artifact, vectors, limit
        self.conversation: Conversation | None = None

    def __iter__(self) -> Iterator[Reading]:
        for _, passages in groupby(self._passages(), key=lambda passage: passage.part):
            yield from map(self.read, self._stretches(passages))

    def read(self, stretch: Sequence[Passage]) -> Reading:
        if format_for(self._artifact.name, self._artifact.read_as) is SOURCE_CODE:
            return Reading(stretch[0].part, stretch, [], [])  # a "must" in code is addressed to its caller
        memories = extract(stretch, self._embed, title=self._artifact.title, threshold=settings().sieve_threshold)
        return Reading(stretch[0].part, stretch, segment(stretch, self._embed) if stretch[0].turn else [], memories)

    def _passages(self) -> Iterator[Passage]:
        for item in sandbox.run(parser.read, origin_of(self._artifact)):
            if isinstance(item, Passage):
                yield item
            elif isinstance(item, About):
                self.conversation = item.conversation

    def _stretches(self, passages: Iterator[Passage]) -> Iterable[list[Passage]]:
        """A conversation is read whole, since an episode may span any two turns."""
        while stretch := list(islice(passages, WINDOW)):
            yield [*stretch, *passages][: self._limit] if stretch[0].turn else stretch

    def _embed(self, passage: Passage) -> Vector:
        if (digest := passage.digest) not in self._vectors:
            vector = inference.embedder(sieve.ENCODER).embed_passage(gist(passage, self._artifact))
            self._vectors[digest] = vector.astype(np.float16).astype(np.float32)  # as it would have been stored
        return self._vectors[digest]
