"""The passages that one query may find. Every statistic of a ranking comes from these alone."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    ColumnElement,
    LargeBinary,
    Select,
    SQLColumnExpression,
    and_,
    exists,
    false,
    func,
    or_,
    select,
    true,
)
from sqlalchemy.util import memoized_property  # in Python 3.11, all requests would share `cached_property`'s lock

from brain.access.transactions import View
from brain.retrieval.filters import NO_FILTERS, Filters
from brain.retrieval.keys import KEY, Keys, Scores
from brain.settings import ENGLISH
from brain.store import embedding_models
from brain.store import tables as t
from brain.store.postgres import among, among_given
from brain.store.statements import built_once

if TYPE_CHECKING:
    from brain.retrieval.postings import Postings

LARGEST_SMALL = 30_000

_EDITION = np.dtype([("part", ">i4"), ("number", ">i8")])
_HAS_FAILED = t.Artifact.status == t.Status.FAILED


class Editions(NamedTuple):
    """Parts, by ascending id, and the edition of each."""

    parts: Keys
    numbers: NDArray[np.int64]

    def take(self, places: NDArray[np.intp] | NDArray[np.bool_]) -> "Editions":
        return Editions(self.parts[places], self.numbers[places])

    def matches(self, other: "Editions") -> NDArray[np.bool_]:
        return np.asarray((self.parts == other.parts) & (self.numbers == other.numbers))


class Totals(NamedTuple):
    parts: int
    passages: int
    terms: int
    languages: dict[int, str]
    """Of the parts that are not in English, by their ids."""
    packed_editions: bytes


@dataclass
class Corpus:
    view: View
    filters: Filters = NO_FILTERS
    postings: dict[int, "Postings"] = field(default_factory=dict, init=False)
    """Those that have been loaded, by term."""

    @property
    def bounds(self) -> Hashable:
        """For `built_once`. Without filters, only the parts of failed sources are left out."""
        return None if self.filters.narrows or not self.view.bounds else (self.view.bounds, self._left_out)

    def holds(self, table: type[t.Posting | t.Vector | t.Sketch | t.Passage | t.Abbreviation]) -> ColumnElement[bool]:
        return and_(self.view.permits(table), self._outside_left_out(table.part_id))

    @property
    def holds_part(self) -> ColumnElement[bool]:
        return and_(self.view.permits(t.Part), t.Part.size > 0, self._outside_left_out(t.Part.id))

    def content_order(self, keys: Keys) -> Keys:
        """What breaks a tie: address, sheet, then place. A part's id would tell of the parts made before it."""
        parts, places = np.unique(keys >> 32, return_inverse=True)
        if len(parts) < 2:
            return keys
        in_order = self.view.db.scalars(_select_in_order(self.view), {"parts": parts.tolist()})
        ranks = {id: rank for rank, id in enumerate(in_order)}
        return np.array([ranks[part] for part in parts.tolist()], np.int64)[places] << 32 | keys % 2**32

    def order_best_first(self, keys: Keys, scores: Scores) -> NDArray[np.intp]:
        _, groups, sizes = np.unique(scores, return_inverse=True, return_counts=True)
        tie_breaks, is_tied = np.zeros_like(keys), sizes[groups] > 1
        if is_tied.any():
            tie_breaks[is_tied] = self.content_order(keys[is_tied])
        return np.lexsort((tie_breaks, -scores))

    @memoized_property
    def model(self) -> str:
        return embedding_models.active(self.view.db)

    @memoized_property
    def totals(self) -> Totals:
        parts, passages, length, foreign, editions = self.view.db.execute(_select_totals(self)).one()
        languages = {int(id): language for id, language in (foreign or {}).items()}
        return Totals(parts, int(passages or 0), int(length or 0), languages, editions or b"")

    @memoized_property
    def editions(self) -> Editions:
        packed = np.frombuffer(self.totals.packed_editions, _EDITION)
        editions = Editions(packed["part"].astype(np.int64), packed["number"].astype(np.int64))
        return editions.take(np.argsort(editions.parts))

    @property
    def is_large(self) -> bool:
        return self.totals.passages > LARGEST_SMALL

    def keep(self, keys: Keys) -> Keys:
        """Those that are not dropped."""
        return keys[self._is_kept(keys)]

    def without_dropped(self, keys: Keys, scores: Scores) -> tuple[Keys, Scores]:
        kept = self._is_kept(keys)
        return keys[kept], scores[kept]

    @property
    def drops_passages(self) -> bool:
        return bool(self.view.as_of) or self.filters.tells_passages_apart

    @property
    def is_dropped(self) -> ColumnElement[bool]:
        """True of the turns and dated sections that `as_of` or a filter leaves out of a part that is kept."""
        is_late = t.Passage.time > self.view.as_of if self.view.as_of else false()
        return and_(self.holds(t.Passage), is_late | self.filters.drops_passage())

    def _is_kept(self, keys: Keys) -> NDArray[np.bool_] | slice:
        if not (self.drops_passages and len(self._dropped)):
            return slice(None)
        return np.asarray(self._dropped.take(np.searchsorted(self._dropped, keys), mode="clip") != keys)

    @memoized_property
    def _dropped(self) -> Keys:
        """Ascending. They come as one value, since they may be most of a million."""
        packed = select(func.string_agg(func.int8send(KEY), b"", type_=LargeBinary)).where(self.is_dropped)
        return np.sort(np.frombuffer(self.view.db.scalar(packed) or b"", ">i8").astype(np.int64))

    @memoized_property
    def _left_out(self) -> frozenset[int]:
        reasons: list[ColumnElement[bool]] = []
        if self.view.as_of:
            began = exists().where(t.Passage.part_id == t.Part.id, t.Passage.role.is_(None))
            began = began.where(self.view.permits(t.Passage), t.Passage.time <= self.view.as_of)
            reasons.append((t.Artifact.time > self.view.as_of) & ~began)  # running notes began with their first section
        if self.filters.narrows:
            reasons.append(~self.filters.keeps_part(self.view))
        query = _select_parts(self.view).where(or_(_HAS_FAILED, *reasons)) if reasons else _select_failed(self.view)
        return frozenset(self.view.db.scalars(query))

    def _outside_left_out(self, part_id: SQLColumnExpression[int]) -> ColumnElement[bool]:
        return ~among(part_id, self._left_out) if self._left_out else true()


def _select_parts(view: View) -> Select[int]:
    return select(t.Part.id).join(t.Artifact).where(view.permits(t.Part))


@built_once
def _select_failed(view: View) -> Select[int]:
    return _select_parts(view).where(_HAS_FAILED)


@built_once
def _select_in_order(view: View) -> Select[int]:
    return _select_parts(view).where(among_given(t.Part.id, "parts")).order_by(t.Artifact.uri, t.Part.name)


@built_once
def _select_totals(corpus: Corpus) -> Select[int, int, int, dict[str, str], bytes]:
    part = t.Part
    foreign = func.json_object_agg(part.id, part.language).filter(part.language != ENGLISH)
    editions = func.string_agg(func.int4send(part.id).op("||")(func.int8send(part.edition)), b"", type_=LargeBinary)
    return select(func.count(), func.sum(part.size), func.sum(part.length), foreign, editions).where(corpus.holds_part)
