"""Lists in pages. A cursor holds the sort key of the last row served, so it tells nothing of rows that were not."""

import base64
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json
from sqlalchemy import ColumnElement, Select, SQLColumnExpression, literal, tuple_
from sqlalchemy.orm import Session

from brain.errors import Invalid
from brain.messages import Listing

T = TypeVar("T")


def page(
    db: Session, query: Select[T], request: Listing, *order: SQLColumnExpression[Any], descending: bool = False
) -> tuple[list[T], str | None]:
    """One page of rows in `order`, which must be unique and never null, and the cursor of the next."""
    keys: list[ColumnElement[Any]] = [column.label(None) for column in order]
    if request.cursor:
        last = tuple_(*_decode(request.cursor, keys))
        query = query.where(tuple_(*order) < last if descending else tuple_(*order) > last)
    query = query.order_by(*(column.desc() if descending else column for column in order))
    rows = db.execute(query.add_columns(*keys).limit(request.limit + 1)).all()
    served = rows[: request.limit]
    cursor = encode_cursor(*tuple(served[-1])[1:]) if len(rows) > len(served) else None
    return [row[0] for row in served], cursor


def encode_cursor(*keys: object) -> str:
    return base64.urlsafe_b64encode(to_json(keys)).decode()


def decode_cursor(cursor: str, *types: type) -> tuple[Any, ...]:
    shape: TypeAdapter[tuple[Any, ...]] = TypeAdapter(tuple[*types])  # type: ignore[valid-type]
    try:
        return shape.validate_json(base64.urlsafe_b64decode(cursor))
    except ValueError:
        raise Invalid("the cursor is not one that this list gave; start again without it") from None


def _decode(cursor: str, keys: Sequence[ColumnElement[Any]]) -> list[ColumnElement[Any]]:
    values = decode_cursor(cursor, *(key.type.python_type for key in keys))
    return [literal(value, key.type) for value, key in zip(values, keys, strict=True)]
