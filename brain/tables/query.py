"""Run one read-only SQL statement over tables that the caller may read."""

import re
from collections.abc import Iterator, Mapping
from threading import BoundedSemaphore
from typing import Annotated

from pydantic import Field, StringConstraints, field_validator

from brain.access.caller import Caller
from brain.access.ledger import fingerprint
from brain.access.transactions import reading
from brain.errors import Invalid
from brain.evidence.citations import record_served
from brain.messages import LONGEST_TEXT, Label, Request
from brain.parsers import sandbox
from brain.settings import settings
from brain.tables import engine
from brain.tables.catalogue import SourceTable, find_table
from brain.tables.views import Result

LOADING_SECONDS = 15

Alias = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,62}$")]

# Slow statements must leave some parser processes for quotes.
_slots = BoundedSemaphore(max(sandbox.PROCESSES // 2, 1))


class Query(Request):
    tables: dict[Alias, Label] = Field(min_length=1, max_length=16, description="Each table's id, by its name in SQL.")
    sql: str = Field(min_length=1, max_length=LONGEST_TEXT, description="One SELECT statement, in DuckDB's dialect.")
    limit: int = Field(1000, ge=1, le=100_000, description="The most rows to give.")

    @field_validator("tables")
    @classmethod
    def _distinct(cls, tables: dict[str, str]) -> dict[str, str]:
        if len(set(map(str.lower, tables))) < len(tables):
            raise ValueError("SQL does not tell names apart by their case")
        return tables


def query(caller: Caller, request: Query) -> Result:
    """Exact totals, counts, groupings and joins. The cells are read from the sources, and checked."""
    with reading(caller) as view:
        tables = {alias: find_table(view, name) for alias, name in request.tables.items()}
        result = run_query(tables, request.sql, request.limit)
        record_served(view, "query", result.citations, query=fingerprint(request.sql))
        return result


def run_query(tables: Mapping[str, SourceTable], sql: str, limit: int) -> Result:
    selections, warnings, read = {}, [], {}
    for alias, table in tables.items():
        cells = table.extract.cells
        if _mentions(sql, alias):
            selections[alias] = (cells.parquet, cells.values)
            warnings += [f"{alias}: {note}" for note in _list_notes(table, sql)]
            read[table.id] = table
        if _mentions(sql, as_written := alias + engine.AS_WRITTEN) and as_written.lower() not in map(str.lower, tables):
            selections[as_written] = (cells.parquet, cells.texts)
            read[table.id] = table
    if not selections:
        raise Invalid(f"the statement reads none of its tables, whose names in SQL are: {', '.join(tables)}")
    found = _run_capped(selections, sql, limit)
    if found.truncated:
        cause = "raise `limit`" if len(found.rows) == limit else f"it may take {engine.LARGEST_RESULT >> 20} MiB"
        warnings.insert(0, f"the result was cut after {len(found.rows):,} rows; {cause}, or ask for less")
    citations = [table.cite() for table in read.values()]
    return Result(
        columns=found.columns, rows=found.rows, truncated=found.truncated, warnings=warnings, citations=citations
    )


def _run_capped(selections: Mapping[str, tuple[bytes, str]], sql: str, limit: int) -> engine.Rows:
    seconds, megabytes = settings().query_seconds, settings().parser_megabytes // 3
    try:
        with _slots:
            arguments = (selections, sql, limit, seconds, megabytes)
            [rows] = sandbox.run(engine.run_statement, *arguments, seconds=seconds + LOADING_SECONDS)
    except engine.BadStatement as error:
        raise Invalid(str(error)) from None
    except sandbox.TimedOut:
        raise Invalid(engine.describe_timeout(seconds)) from None
    except sandbox.Crashed:
        raise Invalid("the query crashed or ran out of memory (BRAIN_PARSER_MEGABYTES)") from None
    return rows


def _list_notes(table: SourceTable, sql: str) -> Iterator[str]:
    """A wide table can have a note on every column, so those that the statement does not name share one line."""
    yield from table.part.notes
    yield from table.extract.notes
    others = []
    for name, note in table.extract.column_notes.items():
        if _mentions(sql, name.replace('"', '""')) or len(table.extract.column_notes) == 1:
            yield f"{engine.quote_name(name)} {note}"
        else:
            others.append(engine.quote_name(name))
    if others:
        yield f"these columns also have values that would not convert, or mixed units or spellings: {', '.join(others)}"


def _mentions(sql: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sql, re.IGNORECASE))
