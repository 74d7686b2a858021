"""Packs, searches and citations."""

import json
from typing import Annotated
from uuid import UUID

from typer import Argument, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, AsOf, Limit, Space, parse_json
from brain.client import Json, connect

app = Typer()


@app.command()
def context(
    task: Annotated[str, Argument(help="A question or task, in plain words.")],
    tokens: Annotated[int, Option(help="The budget for the pack's text.")] = 2000,
    space: Space = None,
    as_of: AsOf = None,
    strict: Annotated[
        bool, Option("--strict", help="Only reviewed memories, of document authority or better.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print a cited context pack, ready to put in a prompt."""
    reply = connect().post("/context", task=task, tokens=tokens, space=space, as_of=as_of, strict=strict)
    output.show(reply, as_json, show_pack)


@app.command()
def pack(id: UUID, as_json: AsJson = False) -> None:
    """Print an earlier pack again, checked against today's rules and sources."""
    output.show(connect().get(f"/packs/{id}"), as_json, show_pack)


def show_pack(pack: Json) -> None:
    output.say(pack["text"])
    output.tell("Pack {id}: {used} of {budget} tokens.".format(id=pack["id"], **pack["tokens"]))


@app.command()
def search(query: str, limit: Limit = 10, space: Space = None, as_of: AsOf = None, as_json: AsJson = False) -> None:
    """List the passages that best match a query."""
    output.show(connect().post("/search", query=query, limit=limit, space=space, as_of=as_of), as_json, _show_results)


def _show_results(reply: Json) -> None:
    for number, result in enumerate(reply["results"], 1):
        output.citation(result, f"{number}. ")
        output.say(f"{result['artifact_id']} {json.dumps(result['locator'], separators=(',', ':'))}\n", dim=True)
    if not reply["results"]:
        output.tell("Nothing found. `brain sources` shows what is registered and understood.")


@app.command()
def inspect(
    id: Annotated[str, Argument(help="A pack's handle, such as @3f9a2c1b. With --locator, an artifact's id.")],
    locator: Annotated[
        str | None, Option(metavar="JSON", help='Such as `{"pages":[3,3]}` or `{"sheet":"Costs","range":"A1:F9"}`.')
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Read a source at a pack's handle or at a locator."""
    place = {"handle": id} if locator is None else {"artifact_id": id, "locator": parse_json(locator, "--locator")}
    cited = connect().post("/inspect", **place)
    output.show(cited, as_json, output.citation)
