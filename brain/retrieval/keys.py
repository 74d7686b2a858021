"""A passage's key packs its part and its ordinal into one integer, so its neighbours' keys are the next integers."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Select,
    SQLColumnExpression,
    any_,
    bindparam,
    cast,
    func,
    select,
)

from brain.access.transactions import View
from brain.evidence.quotes import passages_of
from brain.store import tables as t
from brain.store.postgres import Integers
from brain.store.statements import built_once

Keys = NDArray[np.int64]
Scores = NDArray[np.float64]


def key_in(row: type[t.Passage]) -> ColumnElement[int]:
    return cast(row.part_id, BigInteger) * 2**32 + row.ordinal


KEY = key_in(t.Passage)
_PLACED = t.Passage.__table__.alias("placed")


def key_of(row: t.Passage) -> int:
    return row.part_id << 32 | row.ordinal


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


_HALVES = [bindparam(name, type_=Integers()) for name in ("key_parts", "key_ordinals")]
PLACES = func.unnest(*_HALVES).table_valued("part_id", "ordinal").render_derived()
"""The part and the ordinal of each key that is `given`."""


def given(keys: Iterable[int]) -> dict[str, list[int]]:
    """The parameters of a statement that has `PLACES` or `at_given_keys`."""
    parts, ordinals = divmod(np.fromiter(keys, np.int64), 2**32)
    return {"key_parts": parts.tolist(), "key_ordinals": ordinals.tolist()}


def at_given_keys(id: SQLColumnExpression[UUID] = t.Passage.id) -> ColumnElement[bool]:
    """Each key is looked up by itself. For a join, row-level security misleads the planner into scanning the table."""
    row = _PLACED.c
    found = select(row.id).where(row.part_id == PLACES.c.part_id, row.ordinal == PLACES.c.ordinal).scalar_subquery()
    return id == any_(func.array(select(found).select_from(PLACES).scalar_subquery()))


def load_passages(view: View, keys: Iterable[int]) -> dict[int, t.Passage]:
    """The readable passages at these keys, with all that quoting them needs."""
    return {key_of(row): row for row in view.db.scalars(_select_passages(view), given(keys))}


@built_once
def _select_passages(view: View) -> Select[t.Passage]:
    return passages_of(view).where(at_given_keys())
