"""Register, list and move sources."""

from collections import Counter
from pathlib import Path
from typing import Annotated
from uuid import UUID

from typer import Argument, Exit, Option, Typer

from brain.cli import output
from brain.cli.options import AsJson, Classification, Limit, Space
from brain.client.discovery import connect
from brain.client.transport import Json

app = Typer()


def address(text: str) -> str:
    return text if "://" in text else Path(text).expanduser().absolute().as_uri()


@app.command()
def register(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Files or folders.")],
    space: Annotated[str | None, Option(help="Where they go. By default, your private space.")] = None,
    classification: Classification = None,
    artifact_type: Annotated[
        str | None, Option(help="Read them as worksheet, structured_data, conversation or document.")
    ] = None,
    exclude: Annotated[list[str] | None, Option(help="A gitignore pattern to leave out. Repeat it for more.")] = None,
    include_hidden: Annotated[
        bool, Option("--include-hidden", help="Take in hidden sheets, rows and columns.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Register files and folders where they are. Nothing is copied."""
    reply = connect().post(
        "/artifacts",
        uris=[address(path) for path in paths],
        space=space,
        classification=classification,
        artifact_type=artifact_type,
        exclude=exclude,
        include_hidden=include_hidden,
    )
    output.show(reply, as_json, _summarize)
    if any(artifact["outcome"] == "refused" for artifact in reply["artifacts"]):
        raise Exit(1)


def _summarize(reply: Json) -> None:
    artifacts = reply["artifacts"]
    for reason, count in Counter(each["reason"] for each in artifacts if each["reason"]).items():
        names = [output.path(each["uri"]) for each in artifacts if each["reason"] == reason]
        output.tell("\n".join(f"{name}: {reason}" for name in names) if count <= 20 else f"{count} files: {reason}")
    outcomes = Counter(each["outcome"] for each in artifacts)
    spaces = ", ".join(sorted({each["space"] for each in artifacts if each["outcome"] == "added"}))
    others = "".join(f", {outcomes[name]} {name}" for name in ("updated", "unchanged", "refused") if outcomes[name])
    output.say(f"Registered {output.counted(outcomes['added'], 'new file')}{spaces and ' in '}{spaces}{others}.")
    if any(each["status"] == "pending" for each in artifacts):
        output.tell("Next: brain understand")


@app.command()
def sources(
    name: Annotated[str | None, Option(help="Part of the file's name or title.")] = None,
    kind: Annotated[str | None, Option(help="Such as worksheet, document or conversation.")] = None,
    status: Annotated[str | None, Option(help="pending, indexed, ready, unsupported or failed.")] = None,
    space: Space = None,
    limit: Limit = 1000,
    as_json: AsJson = False,
) -> None:
    """List the registered files, with the cause of any trouble."""
    rows = list(
        connect().items("/artifacts", "artifacts", limit=limit, name=name, kind=kind, status=status, space=space)
    )
    columns: dict[str, output.Column | str] = {
        "id": "id",
        "name": "name",
        "kind": "kind",
        "space": "space",
        "status": lambda row: row["status"] if row["availability"] == "available" else row["availability"],
        "note": lambda row: "; ".join(filter(None, [row["reason"], *row["notes"]])),
    }
    output.show_list("artifacts", rows, as_json, columns, empty="No sources. Add some with `brain register PATH`.")


@app.command()
def move(
    id: Annotated[UUID, Argument(help="The artifact, from `brain sources`.")],
    destination: Annotated[str | None, Argument(metavar="[SPACE]", help="The space to move it to.")] = None,
    space: Annotated[str | None, Option(help="The same as SPACE.")] = None,
    classification: Classification = None,
    sheet: Annotated[str | None, Option(help="Move only this sheet of a workbook.")] = None,
    as_json: AsJson = False,
) -> None:
    """Move or reclassify a file or one sheet. Its memories and episodes go with it."""

    def describe(artifact: Json) -> None:
        moved = next((each for each in artifact["sheets"] if each["name"] == sheet), artifact)
        output.say(f"{moved['name']} is in {moved['space']}, as {moved['classification']}.")

    reply = connect().post(
        f"/artifacts/{id}/move", space=destination or space, classification=classification, sheet=sheet
    )
    output.show(reply, as_json, describe)
