"""Data goes to stdout and progress to stderr. Nothing here lets a source's text act as markup or a terminal code."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote

import typer

from brain.client import Json
from connectors.locators import describe

Column = Callable[[Json], object]
Columns = dict[str, Column | str]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def say(text: str = "", *, bold: bool = False, dim: bool = False) -> None:
    typer.secho(safe(text), bold=bold or None, dim=dim or None)


def tell(text: str) -> None:
    print(safe(text), file=sys.stderr)


def show(data: Json, as_json: bool, describe: Callable[[Json], None]) -> None:
    if as_json:
        print(json.dumps(data, indent=2))
    else:
        describe(data)


def show_text(data: Json, as_json: bool, text: str) -> None:
    show(data, as_json, lambda _: say(text))


def columns(*keys: str, **others: Column | str) -> Columns:
    """The columns that are titled by their keys, and then the others."""
    return {key: key for key in keys} | others


def show_list(key: str, rows: Sequence[Json], as_json: bool, columns: Columns, *, empty: str) -> None:
    show({key: rows}, as_json, lambda _: table(rows, columns) if rows else tell(empty))


def show_quoted_list(key: str, reply: Json, as_json: bool, columns: Columns, *, empty: str) -> None:
    """For a list whose rows rest on quotes, some of which a connected service may not have given."""
    rows, unquoted = reply[key], list({missed["artifact_id"]: missed for missed in reply["unquoted"]}.values())

    def describe(_: Json) -> None:
        if rows:
            table(rows, columns)
        elif not unquoted:
            tell(empty)
        for missed in unquoted:
            tell(describe_unquoted(missed))

    show({key: rows, "unquoted": unquoted}, as_json, describe)


def describe_unquoted(missed: Json) -> str:
    return f"Not quoted: {missed['title']}, {missed['link'] or path(missed['uri'])}: {missed['reason']}"


def table(rows: Sequence[Json], columns: Columns) -> None:
    """A column is a key or a function of the row."""
    values = [[row[column] if isinstance(column, str) else column(row) for column in columns.values()] for row in rows]
    grid(list(columns), values)


def grid(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """An id is never cut short, and a pipe gets one line a row."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=None, pad_edge=False, header_style="bold")
    for title in titles:
        is_id = title == "id"
        drawn.add_column(Text(safe(title)), overflow="fold", no_wrap=is_id, min_width=36 if is_id else None)
    for row in rows:
        drawn.add_row(*(Text(safe(_cell(value))) for value in row))
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:
        console.print(drawn)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def section(title: str, lines: Iterable[str]) -> None:
    """An empty section is left out. An indented line is a note on the one above, and is dimmed."""
    for number, line in enumerate(lines):
        if number == 0:
            say(f"\n{title}", bold=True)
        say(f"  {line}", dim=line.startswith(" "))


def citation(cited: Json, mark: str = "") -> None:
    link = cited["link"]
    voice = cited["speaker"] or cited["role"] or (link and cited["author"])
    facts = [path(cited["uri"]), describe(cited["locator"]), voice, date_of(cited), cited["status_note"], link]
    say(mark + ", ".join(filter(None, facts)), bold=True)
    if cited["heading"]:
        say(cited["heading"], dim=True)
    say(cited["quote"])


def date_of(source: Json) -> str:
    """The day of a citation or an artifact, and where that came from if not from its own text."""
    if source["dated_by"] == "modified":
        return "undated"
    is_stated = source["dated_by"] in (None, "content", "service")
    return day(source["time"]) + ("" if is_stated else f" (from its {source['dated_by']})".replace("its git", "git"))


def place(cited: Json) -> str:
    return f"{unquote(cited['uri'].rpartition('/')[2])}, {describe(cited['locator'])}"


def place_or_title(cited: Json) -> str:
    """Text that was written in the brain has no file to name."""
    return cited["title"] if cited["uri"].startswith("brain://") else place(cited)


def path(uri: str) -> str:
    return unquote(uri.removeprefix("file://"))


def day(time: str | None) -> str:
    return (time or "")[:10]


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def _cell(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)


def safe(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)
