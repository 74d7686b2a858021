"""Keep what a large corpus would otherwise load for every search, in this process's memory.

A segment holds what was loaded of some parts, and the edition that each then had. A search uses it only for the parts
that its own corpus has in that same edition, and loads the others as a new segment. So what is kept is never out of
date, and what one caller loaded tells another nothing. Small segments are loaded again as one, so that they stay few.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from brain.retrieval.corpus import Corpus, Editions
from brain.retrieval.keys import Keys

KEPT_SECONDS = 3600
"""No caller can tell a part that is gone from one that is hidden, so only age clears such parts out."""

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Segment(Generic[T]):
    editions: Editions
    contents: T

    def __len__(self) -> int:
        return len(self.editions.parts)

    def has(self, wanted: Editions) -> NDArray[np.bool_]:
        places = np.searchsorted(self.editions.parts, wanted.parts).clip(max=len(self) - 1)
        return self.editions.take(places).matches(wanted)


class Share(NamedTuple, Generic[T]):
    """A segment's contents, and the parts to take from them. None stands for all."""

    contents: T
    parts: Keys | None

    def pick(self, keys: Keys) -> NDArray[np.bool_] | slice:
        return slice(None) if self.parts is None else np.isin(keys >> 32, self.parts)


@dataclass
class Segments(Generic[T]):
    """The largest first."""

    kept: list[Segment[T]] = field(default_factory=list)
    _lock: Lock = field(default_factory=Lock)

    def cover(self, corpus: Corpus, load: Callable[[Keys], T]) -> list[Share[T]]:
        """Shares that have each of the corpus's parts once. `load` is given the parts that are not kept."""
        with self._lock:
            shares, missing = self._divide(corpus.editions)
            while self.kept and len(self.kept[-1]) <= len(missing.parts):
                self.kept.pop()
                shares, missing = self._divide(corpus.editions)
            if len(missing.parts):
                self.kept.append(Segment(missing, load(missing.parts)))
                shares.append(Share(self.kept[-1].contents, None))
            return shares

    def _divide(self, wanted: Editions) -> tuple[list[Share[T]], Editions]:
        shares = []
        for segment in self.kept:
            is_kept = segment.has(wanted)
            if count := np.count_nonzero(is_kept):
                shares.append(Share(segment.contents, None if count == len(segment) else wanted.parts[is_kept]))
                wanted = wanted.take(~is_kept)
        return shares, wanted
