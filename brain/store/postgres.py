"""The connection to PostgreSQL."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache, lru_cache
from typing import Any, cast

import psycopg
from psycopg import sql
from sqlalchemy import (
    ColumnElement,
    Connection,
    Dialect,
    Engine,
    Integer,
    Select,
    SQLColumnExpression,
    TypeDecorator,
    any_,
    bindparam,
    create_engine,
    literal,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session
from sqlalchemy.types import TypeEngine

from brain.errors import Invalid, Unavailable
from brain.settings import settings
from brain.store.tables import Base

STREAMED_ROWS = 256
# Set for each transaction: a pooler refuses start-up options, and may give the next transaction another connection.
TRANSACTION_SETTINGS = "SET LOCAL timezone = 'UTC'; SET LOCAL jit = off"


class Integers(TypeDecorator[list[int]]):
    """An array that is sent as one text. The driver would look at each of its items in Python."""

    impl = ARRAY(Integer)
    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Callable[[Iterable[int] | None], str]:
        return lambda values: "{" + ",".join(map(str, values or ())) + "}"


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
    with _reporting_outage(), Session(engine(), expire_on_commit=False) as db, db.begin():
        options = {"isolation_level": "REPEATABLE READ"} if snapshot else {}
        db.connection(execution_options=options).exec_driver_sql(TRANSACTION_SETTINGS)
        yield db


@contextmanager
def connection() -> Iterator[Connection]:
    """For a lone statement, which a transaction would cost three more round trips."""
    with _reporting_outage(), engine().connect() as db:
        yield db.execution_options(isolation_level="AUTOCOMMIT")


@contextmanager
def _reporting_outage() -> Iterator[None]:
    try:
        yield
    except (OperationalError, psycopg.OperationalError) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise Unavailable(f"the database could not answer: {cause}") from error


def among(column: SQLColumnExpression[Any], values: Iterable[object]) -> ColumnElement[bool]:
    """Like `in_`, as one array parameter, so that the list may be of any length."""
    return column == any_(literal(list(values), _array_of(cast(ColumnElement[Any], column).type)))


def among_given(column: SQLColumnExpression[Any], name: str) -> ColumnElement[bool]:
    """Like `among`, for a list that is given under this name when the statement is run."""
    return column == any_(bindparam(name, type_=_array_of(cast(ColumnElement[Any], column).type)))


@lru_cache(maxsize=256)  # a type works out how to bind its values once
def _array_of(item: TypeEngine[Any]) -> TypeEngine[Any]:
    return Integers() if type(item) is Integer else ARRAY(item)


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
