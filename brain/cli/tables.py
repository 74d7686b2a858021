"""Tables, and SQL over them."""

import csv
import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, Limit, Space
from brain.client import Json, connect

app = Typer()

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "\uff1d", "\uff0b", "\uff0d", "\uff20")


@app.command()
def tables(space: Space = None, limit: Limit = 1000, as_json: AsJson = False) -> None:
    """List the tables in your sources, with their columns."""
    listed = connect().gather("/tables", ("tables", "warnings"), limit=limit, space=space)
    output.show(listed, as_json, _show_listing)


def _show_listing(listed: Json) -> None:
    for table in listed["tables"]:
        show_table(table)
    for warning in listed["warnings"]:
        output.tell(warning)
    if listed["cursor"]:
        output.tell("There are more. Raise `--limit`, or give a `--space`.")
    if not listed["tables"]:
        output.tell("No tables. `brain sources` shows what is registered and understood.")


def show_table(table: Json) -> None:
    size = output.counted(table["rows"], "row")
    output.say(f"{table['id']}  {table['name']} ({output.place(table)}; {size})", bold=True)
    output.say("  " + ", ".join(f"{column['name']} ({column['type']})" for column in table["columns"]))


@app.command()
def query(
    table: Annotated[str, Argument(help="An id from `brain tables`, or a file that has one table. SQL calls it `t`.")],
    sql: Annotated[str, Argument(help="One SELECT statement, such as `SELECT sum(Amount) FROM t`.")],
    others: Annotated[
        list[str] | None, Option("--with", metavar="NAME=TABLE", help="Another table, and its name in SQL.")
    ] = None,
    limit: Limit = 1000,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV that is safe to open in a spreadsheet.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run SQL over a table, or over several."""
    named = {"t": _address_of(table)}
    for other in others or []:
        alias, _, name = other.partition("=")
        if not name or alias in named:
            raise BadParameter("give each table a name of its own, as in people=staff.csv", param_hint="--with")
        named[alias] = _address_of(name)
    result = connect().post("/query", tables=named, sql=sql, limit=limit)
    output.show(result, as_json, _write_csv if as_csv else _show_rows)
    if not as_json:
        for line in [*result["warnings"], *(f"From {output.place(cited)}." for cited in result["citations"])]:
            output.tell(line)


def _address_of(table: str) -> str:
    """A bare name is left for the server to find, since the file may have been uploaded."""
    return Path(table).resolve().as_uri() if "/" in table and "://" not in table else table


def _show_rows(result: Json) -> None:
    output.grid(result["columns"], [list(map(_as_text, row)) for row in result["rows"]])


def _write_csv(result: Json) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in [result["columns"], *result["rows"]]:
        writer.writerow(value if type(value) in (int, float) else _defuse(_as_text(value)) for value in row)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _defuse(text: str) -> str:
    """A spreadsheet would run a text that starts as a formula does, unless an apostrophe comes first."""
    return output.safe(f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text)
