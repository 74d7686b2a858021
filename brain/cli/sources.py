"""Register, list and move sources."""

from typing import Annotated
from uuid import UUID

from typer import Argument, Exit, Option, Typer

from brain.cli import output, registration, sync, watch
from brain.cli.options import AsJson, Classification, Limit, Space
from brain.cli.registration import address
from brain.client import Json, connect

app = Typer()
app.add_typer(sync.app)
app.add_typer(watch.app)


@app.command()
def register(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Files, folders or s3:// addresses.")],
    space: Annotated[str | None, Option(help="Where they go. By default, your private space.")] = None,
    classification: Classification = None,
    artifact_type: Annotated[
        str | None, Option(help="Read them as worksheet, structured_data, conversation or document.")
    ] = None,
    exclude: Annotated[list[str] | None, Option(help="A gitignore pattern to leave out. Repeat it for more.")] = None,
    include_hidden: Annotated[
        bool, Option("--include-hidden", help="Take in hidden sheets, rows, slides and text.")
    ] = False,
    encoding: Annotated[
        str | None, Option(help="The encoding of text files, such as cp1250. By default, it is detected.")
    ] = None,
    snapshot: Annotated[
        bool, Option("--snapshot", help="Keep a copy, uploading it if the server cannot see it.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Register files and folders where they are. Nothing is copied without `--snapshot`."""
    client = connect()
    placement: Json = {"space": space, "classification": classification}
    placement |= {"artifact_type": artifact_type, "include_hidden": include_hidden, "encoding": encoding}
    if snapshot:
        artifacts = registration.register_snapshots(client, paths, placement, exclude or [])
    else:
        uris = [address(path) for path in paths]
        artifacts = client.post("/artifacts", uris=uris, exclude=exclude, **placement)["artifacts"]
        registration.suggest_snapshots(artifacts)
    output.show({"artifacts": artifacts}, as_json, lambda _: registration.summarize(artifacts))
    unread = (row["status"] == "pending" or row["outcome"] in ("moved", "updated") for row in artifacts)
    if not as_json and any(unread):
        output.tell("Next: brain understand")
    if any(artifact["outcome"] == "refused" for artifact in artifacts):
        raise Exit(1)


@app.command()
def sources(
    name: Annotated[str | None, Option(help="Part of the file's name or title.")] = None,
    kind: Annotated[str | None, Option(help="Such as worksheet, document or conversation.")] = None,
    status: Annotated[str | None, Option(help="pending, indexed, ready, unsupported or failed.")] = None,
    availability: Annotated[str | None, Option(help="Such as missing, changed or unreachable.")] = None,
    space: Space = None,
    limit: Limit = 1000,
    as_json: AsJson = False,
) -> None:
    """List the registered files, with the cause of any trouble."""
    filters = {"name": name, "kind": kind, "status": status, "availability": availability, "space": space}
    rows = connect().items("/artifacts", "artifacts", limit=limit, **filters)
    columns = output.columns("id", "name", "kind", "space", status=_status, note=_note)
    hint = "No sources. Add some with `brain register PATH`."
    output.show_list("artifacts", list(rows), as_json, columns, empty=hint)


def _status(source: Json) -> object:
    return source["status"] if source["availability"] == "available" else source["availability"]


def _note(source: Json) -> str:
    is_copied = source["snapshot"] and source["kind"] != "managed"
    return "; ".join(filter(None, [is_copied and "snapshot", source["reason"], *source["notes"]]))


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

    placement = {"space": destination or space, "classification": classification}
    artifact = connect().post(f"/artifacts/{id}/move", sheet=sheet, **placement)
    moved = next((part for part in artifact["sheets"] if part["name"] == sheet), artifact)
    output.show_text(artifact, as_json, f"{moved['name']} is in {moved['space']}, as {moved['classification']}.")
