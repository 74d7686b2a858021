"""Stream rows out of PostgreSQL and into it, in COPY's text format."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from psycopg import sql
from sqlalchemy import Select
from sqlalchemy.orm import Session

from brain.store.postgres import driver


def copy_out(db: Session, query: Select[Any]) -> Iterator[bytes]:
    """One row at a time."""
    compiled = query.compile(db.connection(), compile_kwargs={"literal_binds": True})
    with driver(db).cursor() as cursor:
        cursor.execute("SET LOCAL datestyle = ISO; SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = hex")
        with cursor.copy(f"COPY ({compiled}) TO STDOUT".encode()) as copy:
            yield from map(bytes, copy)


def copy_in(db: Session, schema: str, table: str, columns: Sequence[str], pieces: Iterable[bytes]) -> None:
    statement = sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier(schema, table), _listed(columns))
    with driver(db).cursor() as cursor, cursor.copy(statement) as copy:
        for piece in pieces:
            copy.write(piece)


def _listed(columns: Sequence[str]) -> sql.Composable:
    return sql.SQL(", ").join(map(sql.Identifier, columns))
