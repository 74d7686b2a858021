"""The ledger."""

from typing import Annotated
from uuid import UUID

from typer import Context, Exit, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, Limit, Space
from brain.client import Json, connect

app = Typer(name="audit")

FILES_NAMED = 3


@app.callback(invoke_without_command=True)
def audit(
    context: Context,
    user: Annotated[str | None, Option(help="What this person, or their agents, saw and did.")] = None,
    agent: Annotated[str | None, Option(help="An agent token's label.")] = None,
    token: Annotated[UUID | None, Option(help="A token's id.")] = None,
    artifact: Annotated[UUID | None, Option(help="Who saw or changed this file.")] = None,
    file: Annotated[str | None, Option(help="The same, by part of its path, or a sealed file's whole name.")] = None,
    event: Annotated[str | None, Option(help="Such as pack, search, inspect, policy or move.")] = None,
    since: Annotated[str | None, Option(metavar="TIME", help="From this time, day, month or year, in UTC.")] = None,
    until: Annotated[str | None, Option(metavar="TIME", help="Up to the end of this one.")] = None,
    space: Space = None,
    limit: Limit = 100,
    as_json: AsJson = False,
) -> None:
    """List the ledger, newest first: every change, and everything that was served."""
    if context.invoked_subcommand:
        return
    filters = {"user": user, "agent": agent, "token": token, "artifact": artifact, "event": event, "space": space}
    filters |= {"file": file, "since": since, "until": until}
    reply = connect().gather("/audit", ["entries"], also=["sources"], limit=limit, names=True, **filters)
    names = {source["id"]: source["name"] or f"a file in {source['space']}" for source in reply["sources"]}
    columns: output.Columns = {"#": "position", "time": lambda row: row["time"][:19].replace("T", " ")}
    columns |= output.columns("user", "agent", "event", policy="policy_version")
    columns |= {"what": lambda entry: _summarize_entry(entry, names)}
    rows = reply["entries"]
    output.show(reply, as_json, lambda _: output.table(rows, columns) if rows else output.tell("No entries match."))


def _summarize_entry(entry: Json, names: dict[str, str]) -> str:
    detail = entry["detail"]
    files = _list_files([names.get(id, "a forgotten file") for id in entry["artifacts"]])
    if entry["event"] == "policy":
        return "; ".join([*(f"- {fact}" for fact in detail["removed"]), *(f"+ {fact}" for fact in detail["added"])])
    if "citations" in detail:
        return output.counted(len(detail["citations"]), "citation") + (files and f" from {files}")
    return ", ".join(filter(None, [files, *(f"{name} {value}" for name, value in detail.items())]))


def _list_files(names: list[str]) -> str:
    more = f" and {len(names) - FILES_NAMED} more" if names[FILES_NAMED:] else ""
    return ", ".join(sorted(names)[:FILES_NAMED]) + more


@app.command()
def verify(
    head: Annotated[str | None, Option(help="A head that an earlier check printed, to find a cut tail.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check that no entry has been edited or removed."""
    check = connect().get("/audit/verify", head=head)
    verdict = f"Intact. Head: {check['head']}" if check["intact"] else f"Broken: {check['problem']}."
    output.show_text(check, as_json, verdict)
    if not check["intact"]:
        raise Exit(1)
