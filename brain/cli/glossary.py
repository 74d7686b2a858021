"""A company's own words for things."""

from pathlib import Path
from typing import Annotated
from uuid import UUID

from typer import Argument, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, Classification, Limit, Space, read_text
from brain.client import Json, connect
from brain.errors import Invalid

app = Typer(name="glossary", help="Teach search your own words for things.", no_args_is_help=True)


@app.command("add")
def add_entries(
    space: Annotated[str, Option("--space", metavar="SPACE", help="The space whose readers get the entries.")],
    entries: Annotated[list[str] | None, Argument(metavar="[ENTRY]...", help='Such as "PTO = paid time off".')] = None,
    file: Annotated[Path | None, Option(help="A text file with an entry on each line.", dir_okay=False)] = None,
    classification: Classification = None,
    as_json: AsJson = False,
) -> None:
    """Add phrases that stand for each other. A search for one then finds the others too."""
    lines = [*(entries or []), *(_read_entries(file) if file else [])]
    if not lines:
        raise Invalid('give an entry, such as "PTO = paid time off", or a --file that has some')
    reply = connect().post("/glossary", entries=lines, space=space, classification=classification)
    saved = output.counted(len(reply["entries"]), "entry", "entries")
    output.show(reply, as_json, lambda _: output.tell(f"Saved {saved} in {space}."))


@app.command("list")
def list_entries(space: Space = None, limit: Limit = 1000, as_json: AsJson = False) -> None:
    """List the entries that apply to a space."""
    entries = list(connect().items("/glossary", "entries", limit=limit, space=space))
    columns = output.columns("id", "space", entry=_as_written)
    output.show_list("entries", entries, as_json, columns, empty="No entries. `brain glossary add` adds one.")


@app.command("remove")
def remove_entry(id: UUID, as_json: AsJson = False) -> None:
    """Remove an entry, by the id that `brain glossary list` shows."""
    reply = connect().delete(f"/glossary/{id}")
    output.show(reply, as_json, lambda entry: output.tell(f"Removed {_as_written(entry)}."))


def _read_entries(file: Path) -> list[str]:
    with file.open("rb") as stream:
        lines = map(str.strip, read_text(stream).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _as_written(entry: Json) -> str:
    related = f" > {', '.join(entry['related'])}" if entry["related"] else ""
    return " = ".join(entry["phrases"]) + related
