"""The passages that one query may find. Every statistic of a ranking comes from these alone.

A passage's key packs its part and its ordinal into one integer, so its neighbours' keys are the next integers.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, ColumnElement, Integer, SQLColumnExpression, and_, func, literal, or_, select, tuple_
from sqlalchemy.dialects.postgresql import ARRAY

from brain.access.transactions import View
from brain.store import embedding_models
from brain.store import tables as t
from brain.store.postgres import among

Keys = NDArray[np.int64]
Scores = NDArray[np.float64]

KEY: ColumnElement[int] = t.Passage.part_id.cast(BigInteger) * 2**32 + t.Passage.ordinal


def key_of(row: t.Passage) -> int:
    return row.part_id << 32 | row.ordinal


def look_up(known: Keys, values: NDArray[Any], keys: Keys) -> Scores:
    """The values at `keys`, and 0 at a key that is not among the ascending `known`."""
    if not len(known):
        return np.zeros(len(keys))
    places = np.searchsorted(known, keys).clip(max=len(known) - 1)
    return np.where(known[places] == keys, values[places], 0).astype(float)


def at_keys(keys: Iterable[int]) -> ColumnElement[bool]:
    packed = func.unnest(literal([int(key) for key in keys], ARRAY(BigInteger)), type_=BigInteger).column_valued(
        joins_implicitly=True
    )
    return tuple_(t.Passage.part_id, t.Passage.ordinal).in_(
        select((packed // 2**32).cast(Integer), (packed % 2**32).cast(Integer))
    )


@dataclass
class Field:
    view: View
    as_of: datetime | None = None
    kind: str | None = None

    def holds(self, table: type[t.Posting | t.Vector | t.Passage]) -> ColumnElement[bool]:
        return and_(self.view.permits(table), self._outside_left_out(table.part_id))

    @cached_property
    def model(self) -> str:
        return embedding_models.active(self.view.db)

    @cached_property
    def totals(self) -> tuple[int, int, int]:
        """How many parts, passages and terms there are."""
        sums = select(func.count(), func.sum(t.Part.size), func.sum(t.Part.length))
        query = sums.where(self.view.permits(t.Part), t.Part.size > 0, self._outside_left_out(t.Part.id))
        parts, passages, length = self.view.db.execute(query).one()
        return parts, int(passages or 0), int(length or 0)

    @cached_property
    def too_late(self) -> Keys:
        """The turns after `as_of` of conversations that began before it."""
        query = select(KEY).where(self.holds(t.Passage), t.Passage.time > self.as_of) if self.as_of else None
        return np.array(self.view.db.scalars(query).all() if query is not None else [], np.int64)

    @cached_property
    def _left_out(self) -> list[int]:
        reasons = [t.Artifact.status == t.Status.FAILED]
        if self.as_of:
            reasons.append(t.Artifact.time > self.as_of)
        if self.kind:
            reasons.append(t.Artifact.kind != self.kind)
        return list(
            self.view.db.scalars(select(t.Part.id).join(t.Artifact).where(self.view.permits(t.Part), or_(*reasons)))
        )

    def _outside_left_out(self, part_id: SQLColumnExpression[int]) -> ColumnElement[bool]:
        return ~among(part_id, self._left_out)
