"""Look through folders and documents."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from brain.cli import output
from brain.cli.options import AsJson, Limit, Space
from brain.cli.tables import show_table
from brain.client import Json, connect

app = Typer()


@app.command()
def ls(
    path: Annotated[
        str | None, Argument(metavar="[FOLDER_OR_ID]", help="A folder, a file, or an artifact's id.")
    ] = None,
    space: Space = None,
    limit: Limit = 1000,
    as_json: AsJson = False,
) -> None:
    """List a folder's entries, or a document's outline."""
    if path and Path(path).exists():
        path = str(Path(path).resolve())
    listed = connect().gather("/browse", ("entries", "outline", "tables"), limit=limit, path=path, space=space)
    output.show(listed, as_json, _show_document if listed["document"] else _show_folder)
    if listed["cursor"]:
        output.tell("There are more. Raise `--limit`.")


def _show_folder(listed: Json) -> None:
    if not listed["entries"]:
        return output.tell("Nothing is registered. `brain register FOLDER` adds files.")
    if listed["uri"]:
        output.say(output.path(listed["uri"]), dim=True)
    shown = output.columns("name", title=_describe_entry, date=lambda entry: output.day(entry["time"]), id="id")
    return output.table(listed["entries"], shown)


def _describe_entry(entry: Json) -> str:
    return entry["title"] or output.counted(entry["files"] or 0, "file")


def _show_document(listed: Json) -> None:
    document = listed["document"]
    output.say(", ".join(filter(None, [document["title"], output.day(document["time"]), document["id"]])), bold=True)
    for heading in listed["outline"]:
        locator = json.dumps(heading["locator"], separators=(",", ":"), ensure_ascii=False)
        output.say(f"{'  ' * heading['level']}{heading['title']}  {locator}")
    for table in listed["tables"]:
        show_table(table)
    for warning in listed["warnings"]:
        output.tell(warning)
