"""The passages that one query may find. Every statistic of a ranking comes from these alone.

A passage's key packs its part and its ordinal into one integer, so its neighbours' keys are the next integers.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Integer,
    SQLColumnExpression,
    and_,
    any_,
    cast,
    exists,
    false,
    func,
    literal,
    or_,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import ARRAY

from brain.access.transactions import View
from brain.index.postings import BLOCK
from brain.retrieval.filters import NO_FILTERS, Filters
from brain.settings import ENGLISH
from brain.store import embedding_models
from brain.store import tables as t
from brain.store.postgres import among

Keys = NDArray[np.int64]
Scores = NDArray[np.float64]


def _key(part_id: SQLColumnExpression[int], ordinal: SQLColumnExpression[int]) -> ColumnElement[int]:
    return cast(part_id, BigInteger) * 2**32 + ordinal


KEY = _key(t.Passage.part_id, t.Passage.ordinal)
_PLACED = t.Passage.__table__.alias("placed")


def key_of(row: t.Passage) -> int:
    return row.part_id << 32 | row.ordinal


def first_key_of(block: type[t.Posting | t.Sketch]) -> ColumnElement[int]:
    return _key(block.part_id, block.block * BLOCK)


def leading(keys: Keys, scores: Scores, count: int) -> tuple[Keys, Scores]:
    """The `count` best, and all that tie with the last of them."""
    if len(keys) <= count:
        return keys, scores
    contending = scores >= np.partition(scores, -count)[-count]
    return keys[contending], scores[contending]


def look_up(known: Keys, values: NDArray[Any], keys: Keys) -> Scores:
    """The values at `keys`, and 0 at a key that is not among the ascending `known`."""
    if not len(known):
        return np.zeros(keys.shape)
    places = np.searchsorted(known, keys).clip(max=len(known) - 1)
    return np.where(known[places] == keys, values[places], 0).astype(float)


def at_keys(keys: Iterable[int], id: SQLColumnExpression[UUID] = t.Passage.id) -> ColumnElement[bool]:
    """Each key is looked up by itself. For a join, row-level security misleads the planner into scanning the table."""
    halves = (literal(half.tolist(), ARRAY(Integer)) for half in divmod(np.fromiter(keys, np.int64), 2**32))
    place, row = func.unnest(*halves).table_valued("part_id", "ordinal").render_derived(), _PLACED.c
    found = select(row.id).where(row.part_id == place.c.part_id, row.ordinal == place.c.ordinal).scalar_subquery()
    return id == any_(func.array(select(found).select_from(place).scalar_subquery()))


_SUMS = select(
    func.count(),
    func.sum(t.Part.size),
    func.sum(t.Part.length),
    func.json_object_agg(t.Part.id, t.Part.language).filter(t.Part.language != ENGLISH),
)


class Totals(NamedTuple):
    parts: int
    passages: int
    terms: int
    languages: dict[int, str]
    """Of the parts that are not in English, by their ids."""


@dataclass
class Corpus:
    view: View
    filters: Filters = NO_FILTERS

    def holds(self, table: type[t.Posting | t.Vector | t.Sketch | t.Passage | t.Abbreviation]) -> ColumnElement[bool]:
        return and_(self.view.permits(table), self._outside_left_out(table.part_id))

    @property
    def holds_part(self) -> ColumnElement[bool]:
        return and_(self.view.permits(t.Part), t.Part.size > 0, self._outside_left_out(t.Part.id))

    def find_indexed(self, terms: Collection[int]) -> set[int]:
        """Those of the terms that any passage or title has."""
        if not terms:
            return set()
        term = func.unnest(literal(sorted(terms), ARRAY(Integer))).column_valued("wanted")
        is_indexed = exists().where(t.Posting.term == term, self.holds(t.Posting))
        return set(self.view.db.scalars(select(term).where(is_indexed)))

    def content_order(self, keys: Keys) -> Keys:
        """What breaks a tie: address, sheet, then place. A part's id would tell of the parts made before it."""
        parts, places = np.unique(keys >> 32, return_inverse=True)
        if len(parts) < 2:
            return keys
        query = select(t.Part.id).join(t.Artifact).where(among(t.Part.id, parts.tolist()), self.view.permits(t.Part))
        ranks = {id: rank for rank, id in enumerate(self.view.db.scalars(query.order_by(t.Artifact.uri, t.Part.name)))}
        return np.array([ranks[part] for part in parts.tolist()], np.int64)[places] << 32 | keys % 2**32

    def order_best_first(self, keys: Keys, scores: Scores) -> NDArray[np.intp]:
        _, groups, sizes = np.unique(scores, return_inverse=True, return_counts=True)
        tie_breaks, is_tied = np.zeros_like(keys), sizes[groups] > 1
        if is_tied.any():
            tie_breaks[is_tied] = self.content_order(keys[is_tied])
        return np.lexsort((tie_breaks, -scores))

    @cached_property
    def model(self) -> str:
        return embedding_models.active(self.view.db)

    @cached_property
    def totals(self) -> Totals:
        parts, passages, length, foreign = self.view.db.execute(_SUMS.where(self.holds_part)).one()
        languages = {int(id): language for id, language in (foreign or {}).items()}
        return Totals(parts, int(passages or 0), int(length or 0), languages)

    def without_dropped(self, keys: Keys, scores: Scores) -> tuple[Keys, Scores]:
        kept = ~np.isin(keys, self.dropped)
        return keys[kept], scores[kept]

    @property
    def drops_passages(self) -> bool:
        return bool(self.view.as_of) or self.filters.tells_passages_apart

    @property
    def is_dropped(self) -> ColumnElement[bool]:
        """True of the turns and dated sections that `as_of` or a filter leaves out of a part that is kept."""
        is_late = t.Passage.time > self.view.as_of if self.view.as_of else false()
        return and_(self.holds(t.Passage), is_late | self.filters.drops_passage())

    @cached_property
    def dropped(self) -> Keys:
        keys = self.view.db.scalars(select(KEY).where(self.is_dropped)).all() if self.drops_passages else []
        return np.array(keys, np.int64)

    @cached_property
    def _left_out(self) -> list[int]:
        reasons = [t.Artifact.status == t.Status.FAILED]
        if self.view.as_of:
            began = exists().where(t.Passage.part_id == t.Part.id, t.Passage.role.is_(None))
            began = began.where(self.view.permits(t.Passage), t.Passage.time <= self.view.as_of)
            reasons.append((t.Artifact.time > self.view.as_of) & ~began)  # running notes began with their first section
        if self.filters.path or self.filters.kind or self.filters.tells_passages_apart:
            reasons.append(~self.filters.keeps_part(self.view))
        return list(
            self.view.db.scalars(select(t.Part.id).join(t.Artifact).where(self.view.permits(t.Part), or_(*reasons)))
        )

    def _outside_left_out(self, part_id: SQLColumnExpression[int]) -> ColumnElement[bool]:
        return ~among(part_id, self._left_out) if self._left_out else true()
