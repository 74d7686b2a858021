"""Keep up with sources as they change, move and go."""

import sys
import time
from typing import Annotated
from urllib.parse import quote
from uuid import UUID

from typer import Argument, Exit, Option, Typer, confirm

from brain.cli import output, registering, understanding
from brain.cli.options import AsJson, Classification, Space
from brain.client.discovery import connect
from brain.client.transport import Client, Json
from brain.errors import Conflict, Invalid, Unavailable

app = Typer()

ArtifactId = Annotated[UUID, Argument(help="The artifact, from `brain sources`.")]


@app.command()
def sync(
    space: Space = None,
    wait: Annotated[bool, Option(help="Wait for the workers to finish.")] = True,
    as_json: AsJson = False,
) -> None:
    """Look in registered folders for new, moved, changed and missing files, and understand them."""
    client = connect()
    report = client.post("/sync", space=space)
    if wait:
        report |= understanding.follow(client, report["since"], space=space)
    output.show(report, as_json, _describe_sync)
    # That a file is gone is what a sync is there to find, and no failure of it.
    troubled = wait and any(
        understanding.failed(each) and each["availability"] != "missing" for each in report["artifacts"]
    )
    if report["failures"] or troubled:
        raise Exit(1)


def _describe_sync(report: Json) -> None:
    for failure in report["failures"]:
        output.tell(f"{output.path(failure['uri'])}: {failure['reason']}")
    waited = "built" in report
    new, moved = (sum(each["outcome"] == name for each in report["arrivals"]) for name in ("added", "moved"))
    read = (
        [each for each in report["artifacts"] if each["availability"] not in ("missing", "unreachable")]
        if waited
        else []
    )
    missing = [each for each in report["artifacts"] if each["availability"] == "missing"] if waited else []
    for each in missing:
        output.tell(f"{output.path(each['uri'])}: it is gone")
    output.say(f"Found {new} new, {moved} moved" + (f" and {len(missing)} missing." if waited else "."))
    if read:
        understanding.summarize(report | {"artifacts": read, "total": len(read)})


@app.command()
def watch(
    folder: Annotated[
        str | None, Argument(help="With none, list the folders; or with --snapshot, resume sending.")
    ] = None,
    space: Annotated[str | None, Option(help="Where its files go. By default, your private space.")] = None,
    classification: Classification = None,
    exclude: Annotated[list[str] | None, Option(help="A gitignore pattern to leave out. Repeat it for more.")] = None,
    snapshot: Annotated[bool, Option("--snapshot", help="Keep copies, uploading them if need be.")] = False,
    stop: Annotated[bool, Option("--stop", help="Stop watching it. Its files stay registered.")] = False,
    seconds: Annotated[float, Option(min=0.1, help="How often to look, when uploading.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Register a folder and keep it in step, across restarts."""
    from brain.client import uploads

    client = connect()
    sending, path = uploads.watched(client), folder and str(registering.local_path(folder))
    placement = {"space": space, "classification": classification}
    if folder is None:
        if stop or (snapshot and not sending):
            raise Invalid("name the folder")
        return _keep_sending(client, seconds) if snapshot else _list_folders(client, as_json)
    if stop and path in sending:
        uploads.save_watched(client, (each for each in sending.values() if each.path != path))
        return output.show({"uri": registering.address(folder), "watched": False}, as_json, _describe_watch)
    if not (stop or _register(client, folder, snapshot=snapshot, exclude=exclude or [], **placement)):
        uploads.save_watched(
            client, (sending | {str(path): uploads.Consignment(str(path), placement, exclude or [])}).values()
        )
        return _keep_sending(client, seconds)
    watched = client.post("/folders/watch", uri=registering.address(folder), watched=not stop)
    if not stop:
        client.post("/sync", space=watched["space"])
    return output.show(watched, as_json, _describe_watch)


def _register(client: Client, folder: str, *, snapshot: bool, **request: object) -> bool:
    """Whether the server can see the folder."""
    if (path := registering.local_path(folder)) and path.is_file():
        raise Invalid("only a folder can be watched; `brain sync` follows single files")
    if snapshot:
        results = registering.on_server(client, folder, snapshot=True, **request)
    else:
        results = client.post("/artifacts", uris=[registering.address(folder)], **request)["artifacts"]
        registering.suggest_snapshots(results or [])
    for refused in (each for each in results or [] if each["outcome"] == "refused"):
        output.tell(f"{output.path(refused['uri'])}: {refused['reason']}")
    return results is not None


def _describe_watch(folder: Json) -> None:
    output.say(f"{'Watching' if folder['watched'] else 'No longer watching'} {output.path(folder['uri'])}")


def _list_folders(client: Client, as_json: bool) -> None:
    from brain.client import uploads

    rows = list(client.items("/folders", "folders", limit=sys.maxsize))
    for each in uploads.watched(client).values():
        sent = {"watched": True, "snapshot": True, "trouble": None}
        rows.append({"uri": registering.address(each.path), "space": each.placement["space"], **sent})
    columns: dict[str, output.Column | str] = {"folder": lambda row: output.path(row["uri"]), "space": "space"}
    columns |= {name: name for name in ("watched", "snapshot", "trouble")}
    output.show_list("folders", rows, as_json, columns, empty="No folders. Add one with `brain watch FOLDER`.")


def _keep_sending(client: Client, seconds: float) -> None:
    from brain.client import uploads

    output.tell(f"Sending snapshots to {client.url} until you stop this. `brain watch --snapshot` resumes it.")
    uploader, told = uploads.Uploader(client), set[str]()
    while consignments := uploads.watched(client).values():
        try:
            results = list(uploader.send(consignments))
            client.post("/understand")
        except Unavailable as error:
            troubles = {f"{error}; trying again"}
        else:
            troubles = {
                f"{output.path(each['uri'])}: {each['reason']}" for each in results if each["outcome"] == "refused"
            }
            if sent := sum(each["outcome"] in ("added", "updated") for each in results):
                output.tell(f"Sent {output.counted(sent, 'file')}.")
        for trouble in sorted(troubles - told):
            output.tell(trouble)
        told = troubles
        time.sleep(seconds)


@app.command()
def relink(
    old: Annotated[str, Argument(help="Where the folder or file was registered.")],
    new: Annotated[str, Argument(help="Where it is now.")],
    as_json: AsJson = False,
) -> None:
    """Follow a folder or file that has moved. Its ids, vectors and memories stay."""
    reply = connect().post("/relink", old=registering.address(old), new=registering.address(new))
    output.show(reply, as_json, lambda _: output.say(f"Relinked {output.counted(len(reply['artifacts']), 'file')}."))


@app.command()
def snapshot(id: ArtifactId, as_json: AsJson = False) -> None:
    """Keep a copy of a file as it is now. Its citations then outlive it."""
    client = connect()
    artifact = _send_again(client, id) or client.post(f"/artifacts/{id}/snapshot")
    output.show(artifact, as_json, lambda _: output.say(f"{artifact['name']} is now read from its snapshot."))


def _send_again(client: Client, id: UUID) -> Json | None:
    """Upload the file anew, if it came from this machine."""
    from brain.client import uploads

    machine = f"snapshot://{quote(client.get('/me')['user'], safe='')}/{uploads.host()}/"
    if not (uri := client.get(f"/artifacts/{id}")["uri"]).startswith(machine):
        return None
    path = registering.local_path(f"file:///{uri.removeprefix(machine)}")
    for result in uploads.Uploader(client).send([uploads.Consignment(str(path))]):
        if result["outcome"] == "refused":
            raise Conflict(f"{path}: {result['reason']}")
    client.post("/understand", space=result["space"])
    return client.get(f"/artifacts/{id}")


@app.command()
def forget(
    id: ArtifactId,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Remove a source and all that came only from it. The file itself is not touched."""
    client = connect()
    if not (yes or sys.stdin.isatty()):
        raise Invalid("this cannot be undone, so confirm it with --yes")
    if not yes:
        output.tell(output.path(client.get(f"/artifacts/{id}")["uri"]))
        confirm("Forget it, with its snapshot and the memories that rest only on it?", abort=True, err=True)
    reply = client.delete(f"/artifacts/{id}")
    output.show(
        reply,
        as_json,
        lambda _: output.say(f"Forgot it, and {output.counted(reply['memories'], 'memory', 'memories')}."),
    )
