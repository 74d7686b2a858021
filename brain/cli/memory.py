"""Memories."""

from typing import Annotated

from typer import Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, Limit, Space
from brain.client.discovery import connect

app = Typer(name="memory", help="Typed sentences that rest on evidence.", no_args_is_help=True)


@app.command("list")
def list_memories(
    type: Annotated[str | None, Option(help="Such as decision, constraint or task.")] = None,
    space: Space = None,
    limit: Limit = 100,
    as_json: AsJson = False,
) -> None:
    """List memories, newest first, candidates included."""
    rows = list(connect().items("/memories", "memories", limit=limit, space=space, type=type))
    columns: dict[str, output.Column | str] = {name: name for name in ("id", "type", "lifecycle", "statement")}
    columns["source"] = lambda row: output.place(row["evidence"][0])
    output.show_list("memories", rows, as_json, columns, empty="No memories. `brain understand` proposes them.")
