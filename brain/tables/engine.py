"""DuckDB, which is only ever run in a parser process, and only in memory.

Each statement gets a new database that holds just the tables that it was given. The database is then cut off from
files, the network and extensions, and its settings are locked, before the statement is even parsed. DuckDB's own limits
stop most runaway statements. The caps on the process stop the rest.
"""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import duckdb
from fsspec.implementations.memory import MemoryFileSystem
from pydantic import JsonValue

from brain.tables.columns import TypedColumn
from connectors.base import Unreadable
from connectors.cleaning import printable
from connectors.text.values import FIGURES, ValueType

AS_WRITTEN = "_text"
"""Added to a table's alias, it names all of the table's rows as they are written, totals included."""
LARGEST_RESULT = 8 << 20

_MOST_DECIMALS = 6
_DECIMAL_DIGITS = 18
_CONFIG: dict[str, Any] = {
    "threads": 1,
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
}


class BadStatement(Unreadable):
    """The statement was refused, or failed. The message holds nothing but what the statement could have read."""


@dataclass(frozen=True, slots=True)
class Packed:
    """A table as a Parquet file, with the statements that select its values and its texts from that file."""

    parquet: bytes
    values: str
    texts: str


@dataclass(frozen=True, slots=True)
class Rows:
    columns: list[str]
    rows: list[list[JsonValue]]
    truncated: bool


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@contextmanager
def connect(**config: Any) -> Iterator[duckdb.DuckDBPyConnection]:
    with duckdb.connect(config=_CONFIG | config) as database:
        database.register_filesystem(MemoryFileSystem())
        yield database


def pack(
    database: duckdb.DuckDBPyConnection,
    columns: Mapping[str, TypedColumn],
    texts: Sequence[Sequence[str | None]],
    totals: Iterable[int],
) -> Packed:
    is_total = [False] * len(texts[0])
    for index in totals:
        is_total[index] = True
    fields: dict[str, tuple[str, Sequence[object]]] = {"total": ("BOOLEAN", is_total)}
    as_values, as_texts = [], []
    for number, (name, column) in enumerate(columns.items()):
        fields[f"text{number}"] = ("VARCHAR", texts[number])
        as_texts.append(f"text{number} AS {quote_name(name)}")
        if column.type is ValueType.TEXT:
            as_values.append(as_texts[-1])
        else:
            fields[f"value{number}"] = _choose_storage(column)
            as_values.append(f"value{number} AS {quote_name(name)}")
    values = f"SELECT {', '.join(as_values)} FROM (FROM read_parquet($file) WHERE NOT total)"
    return Packed(_write_parquet(database, fields), values, f"SELECT {', '.join(as_texts)} FROM read_parquet($file)")


def _choose_storage(column: TypedColumn) -> tuple[str, Sequence[object]]:
    """Figures with few decimals are stored exactly, so that a sum of money has no stray digits."""
    distinct = set(column.values) - {None}
    if column.type in FIGURES:
        largest = max(map(abs, distinct), default=0)
        for decimals in range(_MOST_DECIMALS + 1):
            if largest < 10 ** (_DECIMAL_DIGITS - 3 - decimals) and all(round(x, decimals) == x for x in distinct):
                return f"DECIMAL({_DECIMAL_DIGITS}, {decimals})" if decimals else "BIGINT", column.values
        return "DOUBLE", column.values
    if column.type is ValueType.BOOLEAN:
        return "BOOLEAN", column.values
    return "TIMESTAMP" if any(isinstance(value, datetime) for value in distinct) else "DATE", column.values


def _write_parquet(database: duckdb.DuckDBPyConnection, fields: Mapping[str, tuple[str, Sequence[object]]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(zip(*(values for _, values in fields.values()), strict=True))
    data = text.getvalue().encode()
    types = {name: storage for name, (storage, _) in fields.items()}
    rows = """read_csv($file, columns = $types, max_line_size = $longest,
        header = false, auto_detect = false, delim = ',', quote = '"', escape = '"')"""
    with _memory_file("rows.csv", data) as source, _memory_file("rows.parquet", b"") as target:
        arguments = {"file": source, "types": types, "longest": max(map(len, data.split(b"\r\n"))) + 4096}
        database.execute(f"COPY (FROM {rows}) TO '{target}' (COMPRESSION zstd, USE_TMP_FILE false)", arguments)
        return bytes(MemoryFileSystem().cat_file(target))


@contextmanager
def _memory_file(name: str, data: bytes) -> Iterator[str]:
    """The files are shared by the whole process, which does one task at a time, so none may outlast its use."""
    path, files = f"memory:///{name}", MemoryFileSystem()
    files.pipe_file(path, data)
    try:
        yield path
    finally:
        files.rm_file(path)


def run_statement(
    tables: Mapping[str, tuple[bytes, str]], sql: str, limit: int, seconds: float, megabytes: int
) -> Iterator[Rows]:
    """`tables` gives each name a Parquet file, and the statement that selects from it."""
    try:
        with connect(memory_limit=f"{megabytes}MB") as database:
            for name, (parquet, selection) in tables.items():
                with _memory_file("table.parquet", parquet) as file:
                    database.execute(f"CREATE TABLE {quote_name(name)} AS {selection}", {"file": file})
            _lock(database, seconds)
            statements = database.extract_statements(sql)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise BadStatement("give one SELECT statement; nothing else can be run")
            rows = _fetch(database.execute(statements[0]), limit)
    except duckdb.InterruptException:
        raise BadStatement(describe_timeout(seconds)) from None
    except (duckdb.OutOfMemoryException, MemoryError):
        raise BadStatement("the query needs more memory than is allowed (BRAIN_PARSER_MEGABYTES)") from None
    except duckdb.PermissionException:
        raise BadStatement("a query can read only its tables, and no file, address or extension") from None
    except (duckdb.Error, ValueError, OverflowError) as error:
        raise BadStatement(printable(str(error))[:1000]) from None
    yield rows


def describe_timeout(seconds: float) -> str:
    return f"the query took more than {seconds:g} seconds (BRAIN_QUERY_SECONDS)"


def _lock(database: duckdb.DuckDBPyConnection, seconds: float) -> None:
    database.unregister_filesystem("memory")
    database.execute(f"""
        SET TimeZone = 'UTC';
        SET max_execution_time = {math.ceil(seconds * 1000)};
        SET enable_external_access = false;
        SET disabled_filesystems = 'LocalFileSystem';
        SET lock_configuration = true;
    """)


def _fetch(result: duckdb.DuckDBPyConnection, limit: int) -> Rows:
    names = [column[0] for column in result.description]
    rows: list[list[JsonValue]] = []
    size = 0
    while (row := result.fetchone()) is not None:
        size += len(repr(row))
        if len(rows) == limit or size > LARGEST_RESULT:
            return Rows(names, rows, truncated=True)
        rows.append(list(map(_as_json, row)))
    return Rows(names, rows, truncated=False)


def _as_json(value: object) -> JsonValue:
    match value:
        case None | bool() | int() | str():
            return value
        case float() if math.isfinite(value):
            return value
        case Decimal():
            return int(value) if value == int(value) else float(value)
        case date() | time():
            return value.isoformat()
        case list() | tuple():
            return list(map(_as_json, value))
        case dict():
            return {str(key): _as_json(entry) for key, entry in value.items()}
    return str(value)
