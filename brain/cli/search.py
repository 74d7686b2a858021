"""Packs, searches and citations."""

import json
from typing import Annotated
from uuid import UUID

from typer import Argument, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, AsOf, Limit, Space, parse_json
from brain.client import Json, connect

app = Typer()

Since = Annotated[str | None, Option(metavar="DATE", help="Only what was written from this day, month or year on.")]
Until = Annotated[str | None, Option(metavar="DATE", help="Only what was written up to the end of it.")]
InPath = Annotated[
    str | None, Option(metavar="TEXT", help="Only files with this in their path. * stands for anything.")
]
Kind = Annotated[str | None, Option(help="Only this artifact type, such as document or conversation.")]
Author = Annotated[str | None, Option(metavar="NAME", help="Only what this person wrote or said.")]


@app.command()
def context(
    task: Annotated[str, Argument(help="A question or task, in plain words.")],
    tokens: Annotated[int, Option(help="The budget for the pack's text.")] = 2000,
    space: Space = None,
    as_of: AsOf = None,
    since: Since = None,
    until: Until = None,
    strict: Annotated[
        bool, Option("--strict", help="Only reviewed memories, of document authority or better.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print a cited context pack, ready to put in a prompt."""
    filters = {"space": space, "as_of": as_of, "since": since, "until": until}
    reply = connect().post("/context", task=task, tokens=tokens, strict=strict, **filters)
    output.show(reply, as_json, show_pack)


@app.command()
def pack(id: UUID, as_json: AsJson = False) -> None:
    """Print an earlier pack again, checked against today's rules and sources."""
    output.show(connect().get(f"/packs/{id}"), as_json, show_pack)


def show_pack(pack: Json) -> None:
    output.say(pack["text"])
    output.tell("Pack {id}: {used} of {budget} tokens.".format(id=pack["id"], **pack["tokens"]))


@app.command()
def search(
    query: str,
    limit: Limit = 10,
    space: Space = None,
    as_of: AsOf = None,
    since: Since = None,
    until: Until = None,
    path: InPath = None,
    kind: Kind = None,
    author: Author = None,
    as_json: AsJson = False,
) -> None:
    """List the passages that best match a query."""
    filters = {"space": space, "as_of": as_of, "since": since, "until": until, "path": path, "kind": kind}
    reply = connect().post("/search", query=query, limit=limit, author=author, **filters)
    output.show(reply, as_json, _show_results)


@app.command()
def grep(
    text: str,
    limit: Limit = 20,
    space: Space = None,
    as_of: AsOf = None,
    since: Since = None,
    until: Until = None,
    path: InPath = None,
    kind: Kind = None,
    author: Author = None,
    as_json: AsJson = False,
) -> None:
    """List the passages that hold this exact text, as whole words and in any case."""
    filters = {"space": space, "as_of": as_of, "since": since, "until": until, "path": path, "kind": kind}
    reply = connect().post("/search", query=text, limit=limit, author=author, exact=True, **filters)
    output.show(reply, as_json, _show_results)


def _show_results(reply: Json) -> None:
    for typed, meant in reply["corrections"].items():
        output.tell(f"No source has {typed}, so {meant} was searched for too.")
    for number, result in enumerate(reply["results"], 1):
        output.citation(result, f"{number}. ")
        output.say(f"{result['artifact_id']} {json.dumps(result['locator'], separators=(',', ':'))}\n", dim=True)
    for missed in reply["unquoted"]:
        output.say(output.describe_unquoted(missed))
    if reply["stopped_early"]:
        output.tell("It stopped early, so there may be more. Raise --limit, or narrow it with --path or --space.")
    elif not (reply["results"] or reply["unquoted"]):
        output.tell("Nothing found. `brain sources` shows what is registered and understood.")


@app.command()
def inspect(
    id: Annotated[str, Argument(help="A pack's handle, such as @3f9a2c1b. With --locator, an artifact's id.")],
    locator: Annotated[
        str | None, Option(metavar="JSON", help='Such as `{"pages":[3,3]}` or `{"sheet":"Costs","range":"A1:F9"}`.')
    ] = None,
    section: Annotated[bool, Option("--section", help="Read the whole section that it stands in.")] = False,
    before: Annotated[int, Option(metavar="N", help="Also read this many passages before it.")] = 0,
    after: Annotated[int, Option(metavar="N", help="Also read this many passages after it.")] = 0,
    tokens: Annotated[int | None, Option(help="The budget for the quote.")] = None,
    as_json: AsJson = False,
) -> None:
    """Read a source at a pack's handle or at a locator."""
    place = {"handle": id} if locator is None else {"artifact_id": id, "locator": parse_json(locator, "--locator")}
    cited = connect().post("/inspect", **place, section=section, before=before, after=after, tokens=tokens)
    output.show(cited, as_json, output.citation)
    if "cut" in cited:
        output.tell(cited["cut"])
