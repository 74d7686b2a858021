"""Look for credentials in what was derived from sources, in case masking missed one on the way in."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from sqlalchemy import Column, ColumnElement, Enum, String, Table, Text, cast, func, literal_column, select
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.orm import Session

from brain.errors import Conflict
from brain.store import tables as t
from connectors.secrets import contains_secret

MOST_NAMED = 10

_STRINGS = literal_column("""'strict $.** ? (@.type() == "string")'""", String)


def refuse_secrets(db: Session) -> None:
    """The refusal says where each one is, and never what."""
    if places := list(islice(_find_secrets(db), MOST_NAMED)):
        raise Conflict(
            f"nothing was exported, because there is a credential in {'; '.join(places)}. "
            "`brain forget ID` removes an artifact with all that came from it"
        )


def _find_secrets(db: Session) -> Iterator[str]:
    for table in t.Base.metadata.sorted_tables:
        if "scope_id" in table.c or table is t.Artifact.__table__:
            for column in table.columns:
                yield from _find_secrets_in(db, table, column)
    statements = select(t.Chunk.artifact_id, t.Chunk.data).join(t.Artifact).where(t.Artifact.root == t.MANAGED)
    yield from (f"the text of artifact {id}" for id, data in db.execute(statements) if contains_secret(data.decode()))


def _find_secrets_in(db: Session, table: Table, column: Column[Any]) -> Iterator[str]:
    if (text := _text_of(column)) is None:
        return
    noun, owner = _owner(table)
    found = select(text.label("text"), cast(owner, Text).label("owner")).select_from(table).subquery()
    distinct = select(found.c.text, func.min(found.c.owner)).where(found.c.text != "").group_by(found.c.text)
    with db.execute(distinct.execution_options(yield_per=1000)) as rows:
        owners = {id for value, id in rows if contains_secret(value)}
    yield from (f"{table.name}.{column.name} of {noun} {id}" for id in sorted(owners))


def _text_of(column: Column[Any]) -> ColumnElement[str] | None:
    """Each string in the column, as a row of its own."""
    match column.type:
        case String() if not isinstance(column.type, Enum) and column.computed is None:
            return column
        case ARRAY(item_type=String()):
            return func.unnest(column, type_=Text)
        case JSONB():
            return func.jsonb_path_query(column, _STRINGS).op("#>>", return_type=Text)(literal_column("'{}'"))
    return None


def _owner(table: Table) -> tuple[str, ColumnElement[Any]]:
    """The artifact that a row came from, or else the row itself."""
    if "assertion_id" in table.c:
        source = select(t.Part.artifact_id).join(t.Assertion, t.Assertion.part_id == t.Part.id)
        return "artifact", source.where(t.Assertion.id == table.c.assertion_id).scalar_subquery()
    if "part_id" in table.c:
        return "artifact", select(t.Part.artifact_id).where(t.Part.id == table.c.part_id).scalar_subquery()
    if "artifact_id" in table.c:
        return "artifact", table.c.artifact_id
    return table.name.removesuffix("s"), next(iter(table.primary_key))
