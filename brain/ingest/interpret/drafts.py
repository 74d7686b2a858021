"""From a source's passages to drafts of its episodes and memories. Nothing here writes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import count, groupby, islice

import numpy as np

from brain import inference
from brain.episodes.drafts import EpisodeDraft
from brain.episodes.segmenter import segment
from brain.evidence.origins import origin_of
from brain.index.model_input import model_input
from brain.inference import Vector
from brain.inference.head import ENCODER
from brain.memory.drafts import MemoryDraft
from brain.memory.extraction.sources import extract
from brain.parsers import sandbox, tasks
from brain.settings import settings
from brain.store import tables as t
from connectors.base import About, Conversation, Passage, Role
from connectors.catalogue import SOURCE_CODE, format_for

WINDOW = 3000


@dataclass(frozen=True, slots=True)
class Extraction:
    """What a window of one part yields. The drafts count passages from the start of the window."""

    part: str
    passages: Sequence[Passage]
    episodes: Sequence[EpisodeDraft]
    memories: Sequence[MemoryDraft]


class Extractor:
    """Streams a source's extractions. It stops after `limit` turns, since a log may have grown since it was indexed."""

    def __init__(self, artifact: t.Artifact, vectors: dict[bytes, Vector], limit: int | None = None) -> None:
        self._artifact, self._vectors, self._limit = artifact, vectors, limit
        self.conversation: Conversation | None = None

    def __iter__(self) -> Iterator[Extraction]:
        for _, passages in groupby(self._passages(), key=lambda passage: (passage.part, passage.locator.get("file"))):
            yield from self.extract_windows(passages)

    def extract_windows(self, passages: Iterator[Passage]) -> Iterator[Extraction]:
        return map(self._extract_window, _split_windows(passages))

    def _extract_window(self, window: Sequence[Passage]) -> Extraction:
        if format_for(window[0].locator.get("file", self._artifact.name), self._artifact.read_as) is SOURCE_CODE:
            return Extraction(window[0].part, window, [], [])  # a "must" in code is addressed to its caller
        title, written = self._artifact.title, self._artifact.written_at
        memories = extract(window, self._embed, title=title, written=written, threshold=settings().sieve_threshold)
        return Extraction(window[0].part, window, segment(window, self._embed) if window[0].turn else [], memories)

    def _passages(self) -> Iterator[Passage]:
        turns = count()
        for item in sandbox.run(tasks.read, origin_of(self._artifact)):
            if isinstance(item, Passage) and not (item.turn and self._limit and next(turns) >= self._limit):
                yield item
            elif isinstance(item, About):
                self.conversation = item.conversation

    def _embed(self, passage: Passage) -> Vector:
        if (digest := passage.digest) not in self._vectors:
            vector = inference.embedder(ENCODER).embed_passage(model_input(passage, self._artifact))
            self._vectors[digest] = vector.astype(np.float16).astype(np.float32)  # as it would have been stored
        return self._vectors[digest]


def _split_windows(passages: Iterator[Passage]) -> Iterator[list[Passage]]:
    """A source is never held whole. A long conversation is cut where an episode would most likely begin anyway."""
    held: list[Passage] = []
    while held := [*held, *islice(passages, WINDOW - len(held))]:
        late = range(len(held), WINDOW // 2, -1)
        cut = max(late, key=lambda at: _pause_before(held, at)) if len(held) == WINDOW else len(held)
        yield held[:cut]
        held = held[cut:]


def _pause_before(passages: Sequence[Passage], at: int) -> tuple[bool, timedelta]:
    before = passages[at - 1].turn
    turn = passages[at].turn if at < len(passages) else None
    if not (before and turn and turn.role == Role.HUMAN and turn.event != before.event):
        return False, timedelta()
    return True, turn.time - before.time if turn.time and before.time else timedelta()
