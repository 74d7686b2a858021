"""Review memories, settle conflicts, and ask why."""

from typing import Annotated
from uuid import UUID

from typer import Argument, Option, Typer

from brain.cli import output
from brain.cli.memory_output import COLUMNS, Key, line, show_memory
from brain.cli.options import AsJson, DryRun, Limit, Space
from brain.client import Json, connect

app = Typer()

Reason = Annotated[str | None, Option("--reason", help="Why. It is kept in the memory's history.")]


@app.command()
def inbox(
    artifact: Annotated[UUID | None, Option(help="Only what this source states.")] = None,
    space: Space = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List what waits for your review, most useful first."""
    reply = connect().gather("/memories/inbox", ["memories"], limit=limit, space=space, artifact=artifact)
    empty = "Nothing that you may read waits for your review."
    output.show_list("memories", reply["memories"], as_json, COLUMNS | {"why": "why"}, empty=empty)
    for warning in reply["warnings"]:
        output.tell(warning)


@app.command()
def review(
    verdict: Annotated[str, Argument(help="approve, reject, quarantine, retract, or undo for your last verdict.")],
    ids: Annotated[list[UUID], Argument(help="One memory or many. Either all are reviewed, or none is.")],
    reason: Reason = None,
    was: Annotated[str | None, Option(help="The lifecycle that you saw. Needed to overrule a review.")] = None,
    idempotency_key: Key = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Give a verdict on memories."""
    write_options = {"idempotency_key": idempotency_key, "dry_run": dry_run}
    reply = connect().post("/memories/review", ids=ids, verdict=verdict, reason=reason, was=was, **write_options)
    _show_outcome(reply, as_json, dry_run)


@app.command()
def conflicts(space: Space = None, limit: Limit = 50, as_json: AsJson = False) -> None:
    """List the memories that cannot both hold, newer side first."""
    rows = list(connect().items("/conflicts", "conflicts", limit=limit, space=space))
    output.show({"conflicts": rows}, as_json, _show_conflicts)


@app.command()
def resolve(
    id: Annotated[UUID, Argument(help="From `brain memory conflicts`.")],
    keep: Annotated[str | None, Option(metavar="MEMORY", help="The id of the side that holds, or `both`.")] = None,
    merge: Annotated[str | None, Option(metavar="TEXT", help="New text that takes the place of both.")] = None,
    reason: Reason = None,
    idempotency_key: Key = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Settle a conflict."""
    write_options = {"idempotency_key": idempotency_key, "dry_run": dry_run}
    reply = connect().post(f"/conflicts/{id}/resolve", keep=keep, merge=merge, reason=reason, **write_options)
    _show_outcome(reply, as_json, dry_run)


@app.command()
def explain(id: UUID, as_json: AsJson = False) -> None:
    """Show who said it and on what evidence, what it derives from, and every revision and review."""
    output.show(connect().get(f"/memories/{id}/explain"), as_json, _show_explanation)


def _show_outcome(reply: Json, as_json: bool, dry_run: bool) -> None:
    output.show_list("memories", reply["memories"], as_json, COLUMNS, empty="")
    if dry_run:
        output.tell("A dry run: nothing was changed.")


def _show_conflicts(reply: Json) -> None:
    for conflict in reply["conflicts"]:
        sides = conflict["memories"]
        output.section(f"Conflict {conflict['id']} in {sides[0]['space']}", map(line, sides))
    hint = "\nSettle one with `brain memory resolve ID --keep MEMORY`, `--keep both` or `--merge TEXT`."
    output.tell(hint if reply["conflicts"] else "No open conflicts.")


def _show_explanation(reply: Json) -> None:
    show_memory(reply["memory"])
    output.section("Said", map(_source, reply["sources"]))
    output.section("Derives from", map(line, reply["derives_from"]))
    output.section("Supports", map(line, reply["supports"]))
    output.section("Revisions", map(line, reply["revisions"]) if len(reply["revisions"]) > 1 else [])
    rivals = (side for conflict in reply["conflicts"] for side in conflict["memories"] if side != reply["memory"])
    output.section("In conflict with", map(line, rivals))
    output.section("History", map(_event, reply["history"]))


def _source(source: Json) -> str:
    who = _who(source["author"], source["agent"]) or source["speaker"]
    session = source["session"] and f"session {source['session']}"
    facts = [output.day(source["time"]), who, session, *map(output.place_or_title, source["evidence"])]
    return f"{source['statement']} ({'; '.join(filter(None, facts))})"


def _event(event: Json) -> str:
    who = _who(event["user"], event["agent"])
    what = f"{event['kind']} by {who}" if who else event["kind"]
    outcome = "" if event["lifecycle"] == event["kind"] else f", now {event['lifecycle']}"
    reason = f": {event['reason']}" if event["reason"] else ""
    return f"{event['learned_at'][:16].replace('T', ' ')}  {event['memory_id'][:8]} {what}{outcome}{reason}"


def _who(user: str | None, agent: str | None) -> str | None:
    return f"{agent}, for {user}" if agent else user
