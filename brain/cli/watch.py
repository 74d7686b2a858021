"""Keep folders in step: on the server's schedule, or by uploading from here."""

import sys
import time
from typing import Annotated

from typer import Argument, Option, Typer

from brain.cli import output, registration
from brain.cli.options import AsJson, Classification
from brain.client import Client, Json, connect
from brain.errors import Invalid, RateLimited, Unavailable

LEFT_OUT = ("refused", "skipped", "withdrawn")

app = Typer()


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
    sending = uploads.load_watched(client)
    path = folder and str(registration.local_path(folder))
    placement = {"space": space, "classification": classification}
    if folder is None:
        if stop or (snapshot and not sending):
            raise Invalid("name the folder")
        return _keep_sending(client, seconds) if snapshot else _list_folders(client, as_json)
    if stop and path in sending:
        uploads.save_watched(client, (upload for upload in sending.values() if upload.path != path))
        return output.show({"uri": registration.address(folder), "watched": False}, as_json, _describe_watch)
    if not (stop or _register(client, folder, snapshot=snapshot, exclude=exclude or [], **placement)):
        sending[str(path)] = uploads.Upload(str(path), placement, exclude or [])
        uploads.save_watched(client, sending.values())
        return _keep_sending(client, seconds)
    watched = client.post("/folders/watch", uri=registration.address(folder), watched=not stop)
    if not stop:
        client.post("/sync", space=watched["space"])
    return output.show(watched, as_json, _describe_watch)


def _register(client: Client, folder: str, *, snapshot: bool, **request: object) -> bool:
    """Whether the server can see the folder."""
    if (path := registration.local_path(folder)) and path.is_file():
        raise Invalid("only a folder can be watched; `brain sync` follows single files")
    if snapshot:
        results = registration.register_on_server(client, folder, snapshot=True, **request)
    else:
        results = client.post("/artifacts", uris=[registration.address(folder)], **request)["artifacts"]
        registration.suggest_snapshots(results or [])
    registration.tell_reasons([result for result in results or [] if result["outcome"] in LEFT_OUT])
    return results is not None


def _describe_watch(folder: Json) -> None:
    output.say(f"{'Watching' if folder['watched'] else 'No longer watching'} {output.path(folder['uri'])}")


def _list_folders(client: Client, as_json: bool) -> None:
    from brain.client import uploads

    rows = list(client.items("/folders", "folders", limit=sys.maxsize))
    for upload in uploads.load_watched(client).values():
        sent = {"watched": True, "snapshot": True, "trouble": None}
        rows.append({"uri": registration.address(upload.path), "space": upload.placement["space"], **sent})
    columns: output.Columns = {"folder": lambda row: output.path(row["uri"]), "space": "space"}
    columns |= output.columns("watched", "snapshot", "trouble")
    output.show_list("folders", rows, as_json, columns, empty="No folders. Add one with `brain watch FOLDER`.")


def _keep_sending(client: Client, seconds: float) -> None:
    from brain.client import uploads

    output.tell(f"Sending snapshots to {client.url} until you stop this. `brain watch --snapshot` resumes it.")
    uploader = uploads.Uploader(client)
    told = set[str]()
    unread = set[str]()
    while watched := uploads.load_watched(client).values():
        troubles = set()
        try:
            for result in uploader.send(watched):
                if result["outcome"] in LEFT_OUT:
                    troubles.add(f"{output.path(result['uri'])}: {result['reason']}")
                elif result["space"]:
                    unread.add(result["space"])
            for space in sorted(unread):
                if queued := client.post("/understand", space=space)["queued"]:
                    output.tell(f"Sent {output.counted(queued, 'file')} to {space}.")
                unread.remove(space)
        except (Unavailable, RateLimited) as error:
            troubles.add(f"{error}; trying again")
        for trouble in sorted(troubles - told):
            output.tell(trouble)
        told = troubles
        time.sleep(seconds)
