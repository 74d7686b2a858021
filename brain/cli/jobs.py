"""List jobs, and retry failed ones."""

from typing import Annotated
from uuid import UUID

from typer import Argument, Context, Exit, Option, Typer

from brain.cli import output, understand
from brain.cli.options import AsJson, Limit, Space, Wait
from brain.client import connect

app = Typer(name="jobs")


@app.callback(invoke_without_command=True)
def jobs(
    context: Context,
    state: Annotated[str | None, Option(help="queued, running, failed or done. By default, all but done.")] = None,
    space: Space = None,
    limit: Limit = 100,
    as_json: AsJson = False,
) -> None:
    """List the work on sources that waits, runs or has failed."""
    if context.invoked_subcommand:
        return
    rows = list(connect().items("/jobs", "jobs", limit=limit, state=state, space=space))
    columns = output.columns("id", "state", "stage", "attempts")
    columns |= {"source": lambda row: output.path(row["uri"]), "error": "error"}
    output.show_list("jobs", rows, as_json, columns, empty=f"No job is {state or 'queued, running or failed'}.")


@app.command()
def retry(
    ids: Annotated[list[UUID] | None, Argument(metavar="[ID]...", help="By default, every failed job.")] = None,
    space: Space = None,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Try failed jobs again."""
    client = connect()
    started = client.post("/jobs/retry", ids=ids, space=space)
    if not (wait and started["queued"]):
        output.show(started, as_json, lambda reply: output.say(f"Queued {output.counted(reply['queued'], 'job')}."))
        return
    report = started | understand.follow(client, started["since"], ids=started["artifacts"])
    output.show(report, as_json, understand.summarize)
    if any(map(understand.failed, report["artifacts"])):
        raise Exit(1)
