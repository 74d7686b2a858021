"""The connection to PostgreSQL."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache, lru_cache
from typing import Any, cast

import psycopg
from psycopg import sql
from sqlalchemy import ColumnElement, Engine, Select, SQLColumnExpression, any_, create_engine, literal, text
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from brain.errors import Invalid, Unavailable
from brain.settings import settings
from brain.store.tables import Base

STREAMED_ROWS = 256
# Set for each transaction: a pooler refuses start-up options, and may give the next transaction another connection.
TRANSACTION_SETTINGS = text("SET LOCAL timezone = 'UTC'; SET LOCAL jit = off")

_array_of = lru_cache(maxsize=256)(ARRAY)  # a type works out how to bind its values once


@cache
def engine() -> Engine:
    if not (url := settings().database_url):
        raise Invalid("set BRAIN_DATABASE_URL to a PostgreSQL server, or run `brain up` to start one")
    return create_engine(
        url,
        pool_size=10,
        max_overflow=40,
        pool_pre_ping=True,
        hide_parameters=True,
        # The best plan depends on how much the caller may read, so a generic one will not do.
        connect_args={"prepare_threshold": None, "connect_timeout": 10},
    )


@contextmanager
def transaction(*, snapshot: bool = False) -> Iterator[Session]:
    try:
        with Session(engine(), expire_on_commit=False) as db, db.begin():
            if snapshot:
                db.connection(execution_options={"isolation_level": "REPEATABLE READ"})
            db.execute(TRANSACTION_SETTINGS)
            yield db
    except (OperationalError, psycopg.OperationalError) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise Unavailable(f"the database could not answer: {cause}") from error


def among(column: SQLColumnExpression[Any], values: Iterable[object]) -> ColumnElement[bool]:
    """Like `in_`, as one array parameter, so that the list may be of any length."""
    return column == any_(literal(list(values), _array_of(cast(ColumnElement[Any], column).type)))


def copy_rows(db: Session, table: type[Base], columns: Mapping[str, str], rows: Iterable[Sequence[object]]) -> None:
    """`columns` maps each column to the PostgreSQL type that its values are written as."""
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT BINARY)").format(
        sql.Identifier(table.__tablename__), sql.SQL(", ").join(map(sql.Identifier, columns))
    )
    with driver(db).cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(list(columns.values()))
        for row in rows:
            copy.write_row(row)


@contextmanager
def streaming(db: Session, query: Select[*tuple[Any, ...]]) -> Iterator[Iterator[tuple[Any, ...]]]:
    """For megabytes of `bytea`, which SQLAlchemy would fetch whole and spelled out in hexadecimal."""
    compiled = query.compile(db.connection())
    with driver(db).cursor(binary=True) as cursor:
        rows = cursor.stream(str(compiled).encode(), compiled.params, size=STREAMED_ROWS)
        with closing(cast(Generator[Any, None, None], rows)):  # until it is closed, it holds the connection's lock
            yield rows


def driver(db: Session) -> psycopg.Connection:
    return cast(psycopg.Connection, db.connection().connection.driver_connection)
