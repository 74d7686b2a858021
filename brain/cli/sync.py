"""Keep up with sources as they change, move and go."""

import sys
from typing import Annotated
from urllib.parse import quote
from uuid import UUID

from typer import Argument, Exit, Option, Typer, confirm

from brain.cli import output, registration, understand
from brain.cli.options import AsJson, Space, Wait
from brain.client import Client, Json, connect
from brain.errors import Conflict, Invalid

app = Typer()

ArtifactId = Annotated[UUID, Argument(help="The artifact, from `brain sources`.")]


@app.command()
def sync(
    space: Space = None,
    wait: Wait = True,
    as_json: AsJson = False,
) -> None:
    """Look in registered folders and connected services for what is new, moved, changed or gone, and understand it."""
    client = connect()
    report = client.post("/sync", space=space)
    if wait:
        report |= understand.follow(client, report["since"], space=space)
    output.show(report, as_json, _describe_sync)
    # Finding that a file is gone is a normal result of a sync, so it is not a failure.
    failed = filter(understand.failed, report["artifacts"] if wait else [])
    if report["failures"] or any(artifact["availability"] != "missing" for artifact in failed):
        raise Exit(1)


def _describe_sync(report: Json) -> None:
    for failure in report["failures"]:
        output.tell(f"{output.path(failure['uri'])}: {failure['reason']}")
    registration.tell_reasons(report["left_out"])
    for connection in report["connections"]:
        items = output.counted(connection["items"]["total"], "item")
        output.say(f"{connection['url']} has {items}.")
        for problem in connection["problems"]:
            output.tell(f"{connection['url']}: {problem}")
    if any(connection["mirrored"] for connection in report["connections"]):
        output.say("The figures below count only what you may read, which a service decides by your account there.")
    waited = "built" in report
    new, moved = (sum(arrival["outcome"] == name for arrival in report["arrivals"]) for name in ("added", "moved"))
    artifacts = report["artifacts"] if waited else []
    read = [artifact for artifact in artifacts if artifact["availability"] not in ("missing", "unreachable")]
    missing = [artifact for artifact in artifacts if artifact["availability"] == "missing"]
    for artifact in missing:
        output.tell(f"{output.path(artifact['uri'])}: it is gone")
    output.say(f"Found {new} new, {moved} moved" + (f" and {len(missing)} missing." if waited else "."))
    if read:
        understand.summarize(report | {"artifacts": read, "total": len(read)})


@app.command()
def relink(
    old: Annotated[str, Argument(help="Where the folder or file was registered.")],
    new: Annotated[str, Argument(help="Where it is now.")],
    as_json: AsJson = False,
) -> None:
    """Follow a folder or file that has moved. Its ids, vectors and memories stay."""
    reply = connect().post("/relink", old=registration.address(old), new=registration.address(new))
    output.show_text(reply, as_json, f"Relinked {output.counted(len(reply['artifacts']), 'file')}.")


@app.command()
def snapshot(id: ArtifactId, as_json: AsJson = False) -> None:
    """Keep a copy of a file as it is now. Its citations then outlive it."""
    client = connect()
    artifact = _send_again(client, id) or client.post(f"/artifacts/{id}/snapshot")
    output.show_text(artifact, as_json, f"{artifact['name']} is now read from its snapshot.")


def _send_again(client: Client, id: UUID) -> Json | None:
    """Upload the file anew, if it came from this machine."""
    from brain.client import uploads

    machine = f"snapshot://{quote(client.get('/me')['user'], safe='')}/{uploads.host()}/"
    if not (uri := client.get(f"/artifacts/{id}")["uri"]).startswith(machine):
        return None
    path = registration.local_path(f"file:///{uri.removeprefix(machine)}")
    for result in uploads.Uploader(client).send([uploads.Upload(str(path))]):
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
    output.show_text(reply, as_json, f"Forgot it, and {output.counted(reply['memories'], 'memory', 'memories')}.")
