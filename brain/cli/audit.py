"""The ledger."""

from typing import Annotated
from uuid import UUID

from typer import Context, Exit, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, Limit, Space
from brain.client import Json, connect

app = Typer(name="audit")


@app.callback(invoke_without_command=True)
def audit(
    context: Context,
    user: Annotated[str | None, Option(help="What this person, or their agents, saw and did.")] = None,
    agent: Annotated[str | None, Option(help="An agent token's label.")] = None,
    token: Annotated[UUID | None, Option(help="A token's id.")] = None,
    artifact: Annotated[UUID | None, Option(help="Who saw or changed this file.")] = None,
    event: Annotated[str | None, Option(help="Such as pack, search, inspect, policy or move.")] = None,
    since: Annotated[str | None, Option(metavar="TIME")] = None,
    until: Annotated[str | None, Option(metavar="TIME")] = None,
    space: Space = None,
    limit: Limit = 100,
    as_json: AsJson = False,
) -> None:
    """List the ledger, newest first: every change, and everything that was served."""
    if context.invoked_subcommand:
        return
    filters = {"user": user, "agent": agent, "token": token, "artifact": artifact, "event": event, "space": space}
    rows = list(connect().items("/audit", "entries", limit=limit, since=since, until=until, **filters))
    columns: output.Columns = {"#": "position", "time": lambda row: row["time"][:19].replace("T", " ")}
    columns |= {
        "user": "user",
        "agent": "agent",
        "event": "event",
        "policy": "policy_version",
        "what": _summarize_entry,
    }
    output.show_list("entries", rows, as_json, columns, empty="No entries match.")


def _summarize_entry(entry: Json) -> str:
    detail = entry["detail"]
    files = output.counted(len(entry["artifacts"]), "file")
    if entry["event"] == "policy":
        return "; ".join([*(f"- {fact}" for fact in detail["removed"]), *(f"+ {fact}" for fact in detail["added"])])
    if "citations" in detail:
        return f"{output.counted(len(detail['citations']), 'citation')} from {files}"
    return ", ".join([*[files] * bool(entry["artifacts"]), *(f"{name} {value}" for name, value in detail.items())])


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
