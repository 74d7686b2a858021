"""The profiles of spaces."""

from typing import Annotated

from typer import Argument, Option

from brain.cli import output
from brain.cli.access import spaces
from brain.cli.options import AsJson, DryRun, Space
from brain.client.discovery import connect
from brain.client.transport import Json


def _label(row: Json) -> str:
    if row["drifted"]:
        return f"{row['label']} (pinned, but measures as {row['measured']})"
    return f"{row['label']} (pinned)" if row["pinned"] else str(row["label"])


def _figures(template: str) -> output.Column:
    return lambda row: template.format(**row["figures"])


COLUMNS: dict[str, output.Column | str] = {
    "space": "space",
    "classification": "classification",
    "version": "version",
    "label": _label,
    "memories": _figures("{memories}"),
    "churn": _figures("{revisions_per_memory}/memory, {revisions_per_day}/day, depth {supersession_depth}"),
    "stability": _figures("{active:.0%} active, {median_age_days} days old"),
    "evidence": _figures("{official:.0%} official, {corroborated:.0%} corroborated, {informal:.0%} informal"),
}


@spaces.command()
def profile(
    space: Space = None,
    history: Annotated[bool, Option("--history", help="List the saved versions, and measure nothing.")] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Measure how settled each space's memories are, and label it canonical, working or correspondence."""
    client = connect()
    reply = client.get("/profiles", space=space) if history else client.post("/profiles", space=space, dry_run=dry_run)
    output.show_list("profiles", reply["profiles"], as_json, COLUMNS, empty="No profiles: they need memories.")


@spaces.command()
def pin(
    space: str,
    label: Annotated[str | None, Argument(help="canonical, working or correspondence. Leave it out to unpin.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fix a space's label, whatever its figures say."""
    reply = connect().post("/profiles/pin", space=space, label=label)
    output.show(reply, as_json, lambda _: output.tell(f"{reply['space']}: {reply['label'] or 'no longer'} pinned."))
