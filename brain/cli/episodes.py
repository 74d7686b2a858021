"""Sessions and episodes."""

from typing import Annotated

from typer import Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, Limit, Space
from brain.client.discovery import connect

app = Typer()

EMPTY = "None found. They come from conversation logs: `brain register` some, then `brain understand`."


@app.command()
def sessions(space: Space = None, limit: Limit = 100, as_json: AsJson = False) -> None:
    """List conversations."""
    rows = list(connect().items("/sessions", "sessions", limit=limit, space=space))
    columns: dict[str, output.Column | str] = {"id": "id", "started": lambda row: output.day(row["started_at"])}
    columns |= {name: name for name in ("tool", "title", "project", "branch", "participants")}
    output.show_list("sessions", rows, as_json, columns, empty=EMPTY)


@app.command()
def episodes(
    query: Annotated[str | None, Option(help="Rank by relevance to this.")] = None,
    space: Space = None,
    limit: Limit = 100,
    as_json: AsJson = False,
) -> None:
    """List the stretches of conversations that had one goal."""
    rows = list(connect().items("/episodes", "episodes", limit=limit, space=space, query=query))
    columns: dict[str, output.Column | str] = {
        "id": "id",
        "started": lambda row: output.day(row["started_at"]),
        "status": "status",
        "title": "title",
        "source": output.place,
    }
    output.show_list("episodes", rows, as_json, columns, empty=EMPTY)
