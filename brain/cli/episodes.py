"""Sessions and episodes."""

from typing import Annotated
from uuid import UUID

from typer import Option, Typer

from brain.cli import output
from brain.cli.graph import show_limits, show_links
from brain.cli.options import AsJson, Limit, Space
from brain.client import Json, connect

app = Typer()

STARTED = output.columns("id", started=lambda row: output.day(row["started_at"]))
EMPTY = "None found. They come from conversation logs: `brain register` some, then `brain understand`."


@app.command()
def sessions(space: Space = None, limit: Limit = 100, as_json: AsJson = False) -> None:
    """List conversations."""
    rows = list(connect().items("/sessions", "sessions", limit=limit, space=space))
    columns = STARTED | output.columns("tool", "title", "project", "branch", "participants")
    output.show_list("sessions", rows, as_json, columns, empty=EMPTY)


@app.command()
def episodes(
    query: Annotated[str | None, Option(help="Rank by relevance to this.")] = None,
    session: Annotated[UUID | None, Option(help="Only this session's.")] = None,
    space: Space = None,
    limit: Limit = 100,
    as_json: AsJson = False,
) -> None:
    """List the stretches of conversations that had one goal."""
    reply = connect().gather(
        "/episodes", ["episodes", "unquoted"], limit=limit, space=space, query=query, session=session
    )
    columns = STARTED | output.columns("status", "title", source=output.place)
    output.show_quoted_list("episodes", reply, as_json, columns, empty=EMPTY)


@app.command()
def episode(id: UUID, as_json: AsJson = False) -> None:
    """Show an episode: its goal and outcome, what it touched, and its memories."""
    output.show(connect().get(f"/episodes/{id}"), as_json, _describe)


def _describe(episode: Json) -> None:
    output.say(episode["title"], bold=True)
    facts = {
        "source": output.place(episode),
        "started": f"{output.day(episode['started_at'])} ({episode['boundary'].replace('_', ' ')})",
        **{name: episode[name] for name in ("status", "goal", "outcome")},
        **{name: ", ".join(episode[name]) for name in ("phases", "files", "commands", "commits", "tickets")},
    }
    for name, value in facts.items():
        if value:
            output.say(f"  {name:<9}{value}")
    for memory in episode["memories"]:
        output.say(f"  {memory['type']}: {memory['statement']} [{output.place(memory['evidence'][0])}]")
    show_links([link for link in episode["links"] if link["kind"] in ("continues", "verified_by")], episode)
    show_limits(episode)
