"""Time: what happened in order, where things stand, and what has changed."""

from typing import Annotated

from typer import Argument, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, Limit, Space
from brain.client import Json, connect

app = Typer()

CHANGES = ("added", "superseded", "retracted")


@app.command()
def timeline(
    topic: Annotated[str | None, Argument(help="Only what bears on this.")] = None,
    entity: Annotated[str | None, Option(help="Only what names this file, ticket, service or person.")] = None,
    at: Annotated[str | None, Option(metavar="TIME|ID", help="What held or was under way then.")] = None,
    around: Annotated[str | None, Option(metavar="TIME|ID", help="What came just before and after.")] = None,
    before: Annotated[str | None, Option(metavar="TIME|ID", help="What led up to it.")] = None,
    after: Annotated[str | None, Option(metavar="TIME|ID", help="What followed.")] = None,
    limit: Limit = 20,
    space: Space = None,
    as_json: AsJson = False,
) -> None:
    """List episodes and memories in order of time. By default, the latest."""
    window = {"at": at, "around": around, "before": before, "after": after}
    reply = connect().get("/timeline", topic=topic, entity=entity, limit=limit, space=space, **window)
    output.show(reply, as_json, _show_timeline)


@app.command()
def resume(
    tokens: Annotated[int, Option(help="The budget for the text.")] = 1000, space: Space = None, as_json: AsJson = False
) -> None:
    """Print the current state, recent decisions, constraints, open work and next steps."""

    def describe(reply: Json) -> None:
        output.say(reply["text"])
        output.tell(f"Later, for what is new: brain changes {reply['cursor']}")

    output.show(connect().post("/resume", tokens=tokens, space=space), as_json, describe)


@app.command()
def changes(
    cursor: Annotated[str | None, Argument(help="From `brain resume`, or from the last `brain changes`.")] = None,
    limit: Limit = 100,
    space: Space = None,
    as_json: AsJson = False,
) -> None:
    """List the memories that were added, superseded or retracted since a cursor."""
    output.show(connect().get("/changes", cursor=cursor, limit=limit, space=space), as_json, _show_changes)


def _show_timeline(reply: Json) -> None:
    def when(moment: Json) -> object:
        return moment["time"][:16].replace("T", " ")

    def kind(moment: Json) -> object:
        return moment["memory"]["type"] if moment["kind"] == "memory" else moment["kind"]

    if not reply["moments"]:
        output.tell("Nothing is on this timeline.")
        return
    output.table(reply["moments"], {"time (UTC)": when, "kind": kind, "what": "label", "id": "id"})
    for more, option, edge in (("earlier", "before", 0), ("later", "after", -1)):
        if reply[more]:
            output.tell(f"For {more} ones: --{option} {reply['moments'][edge]['id']}")


def _show_changes(reply: Json) -> None:
    def name(change: str, memory: Json) -> str:
        return "edited out" if memory["lifecycle"] == "stale" else change

    rows = [memory | {"change": name(change, memory)} for change in CHANGES for memory in reply[change]]
    if rows:
        output.table(rows, output.columns("change", "type", "statement", "id"))
    if reply["notice"] or not rows:
        output.tell(reply["notice"] or "Nothing has changed.")
    output.tell(f"{'For the rest' if reply['more'] else 'Next time'}: brain changes {reply['cursor']}")
