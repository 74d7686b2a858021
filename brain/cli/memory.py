"""Recall and propose memories."""

from typing import Annotated
from uuid import UUID

from typer import Argument, BadParameter, Option, Typer

from brain.cli import memory_loop, memory_review, output
from brain.cli.memory_output import COLUMNS, Key, show_memory, show_proposed
from brain.cli.options import AsJson, AsOf, Classification, DryRun, Limit, Space, parse_json
from brain.client import connect

app = Typer(name="memory", help="Typed sentences that rest on evidence.", no_args_is_help=True)

Type = Annotated[str | None, Option("--type", help="Such as decision, constraint or task.")]


@app.command("list")
def list_memories(
    query: Annotated[str | None, Option(help="Only what bears on this, best first.")] = None,
    type: Type = None,
    tag: str | None = None,
    domain: str | None = None,
    agent: Annotated[str | None, Option(help="Only what this agent proposed.")] = None,
    mode: Annotated[str | None, Option(help="normal, strict, historical or candidate.")] = None,
    lifecycle: Annotated[str | None, Option(help="Such as stale, rejected or superseded.")] = None,
    order: Annotated[str | None, Option(help="relevance, newest or oldest.")] = None,
    as_of: AsOf = None,
    space: Space = None,
    limit: Limit = 100,
    as_json: AsJson = False,
) -> None:
    """List memories, newest first, candidates included."""
    wanted = {"query": query, "type": type, "tag": tag, "domain": domain, "agent": agent, "space": space}
    when = {"mode": mode, "lifecycle": lifecycle, "order": order, "as_of": as_of}
    reply = connect().gather("/memories", ["memories", "unquoted"], limit=limit, also=(), **wanted, **when)
    output.show_quoted_list("memories", reply, as_json, COLUMNS, empty="No memories. `brain understand` proposes them.")


@app.command()
def propose(
    text: Annotated[str, Argument(help="One sentence that stands on its own.")],
    space: Annotated[str | None, Option(help="By default that of its evidence, or else your private space.")] = None,
    classification: Classification = None,
    type: Type = None,
    evidence: Annotated[
        list[str] | None, Option(metavar="JSON", help='`{"artifact_id": ..., "locator": ..., "quote": ...}`')
    ] = None,
    revises: Annotated[UUID | None, Option(help="The memory that this takes the place of.")] = None,
    derives_from: Annotated[list[UUID] | None, Option(help="A memory that it rests on.")] = None,
    tag: list[str] | None = None,
    confidence: float | None = None,
    authority: Annotated[str | None, Option(help="tool or web, if that is where it came from.")] = None,
    agent: Annotated[str | None, Option(help="Propose as this agent of yours, for review.")] = None,
    session: Annotated[str | None, Option(help="The conversation that it came from.")] = None,
    valid_from: Annotated[str | None, Option(metavar="TIME", help="Since when it has held.")] = None,
    idempotency_key: Key = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Propose a memory. One that restates another adds a citation, and one that contradicts it opens a conflict."""
    cited = [parse_json(citation, "--evidence") for citation in evidence or []]
    claim = {"statement": text, "type": type, "tags": tag, "confidence": confidence, "valid_from": valid_from}
    basis = {"evidence": cited, "revises": revises, "derives_from": derives_from}
    origin = {"authority": authority, "agent": agent, "session": session}
    placement = {"space": space, "classification": classification}
    write_options = {"idempotency_key": idempotency_key, "dry_run": dry_run}
    reply = connect().post("/memories", **claim, **basis, **origin, **placement, **write_options)
    output.show(reply, as_json, show_proposed)
    if dry_run:
        output.tell("A dry run: nothing was kept.")


@app.command()
def show(
    id: UUID,
    latest: Annotated[bool, Option("--latest", help="The revision that holds now.")] = False,
    first: Annotated[bool, Option("--first", help="The first revision.")] = False,
    every: Annotated[bool, Option("--all", help="Every revision, oldest first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a memory, or its revisions."""
    if latest + first + every > 1:
        raise BadParameter("give only one of --latest, --first and --all")
    if every:
        output.show_list("memories", connect().get(f"/memories/{id}/revisions")["memories"], as_json, COLUMNS, empty="")
    else:
        revision = "latest" if latest else "first" if first else None
        output.show(connect().get(f"/memories/{id}", revision=revision), as_json, show_memory)


app.add_typer(memory_review.app)
app.add_typer(memory_loop.app)
