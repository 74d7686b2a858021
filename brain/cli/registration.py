"""Register what the server can see, and upload snapshots of what it cannot."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from brain.cli import output
from brain.client import Client, Json
from brain.errors import Forbidden
from brain.runtime.address import LOOPBACK

AGENT_LOGS = ("/.claude/projects/", "/.codex/sessions/", "/.codex/archived_sessions/")


def address(text: str) -> str:
    return text if "://" in text else Path(text).expanduser().absolute().as_uri()


def local_path(text: str) -> Path | None:
    from connectors.sources.files import local

    uri = address(text)
    return local.path_of(uri).resolve() if uri.startswith(local.SCHEME) else None


def register_on_server(client: Client, text: str, **request: object) -> list[Json] | None:
    """Register the path on the server, unless it is a file of this machine that the server may not or cannot see."""
    path = local_path(text)
    if path is None or not path.exists():
        return list(client.post("/artifacts", uris=[address(text)], **request)["artifacts"])
    # On another machine, the same path would be another file.
    if urlsplit(client.url).hostname in LOOPBACK:
        with suppress(Forbidden):
            results = client.post("/artifacts", uris=[address(text)], **request)["artifacts"]
            if not results or any(result["id"] or result["outcome"] != "refused" for result in results):
                return list(results)
    return None


def register_snapshots(client: Client, paths: Sequence[str], placement: Json, exclude: Sequence[str]) -> list[Json]:
    from brain.client.uploads import Upload, Uploader

    results: dict[str, Json] = {}
    unseen = []
    for text in sorted(paths, key=address, reverse=True):
        if (registered := register_on_server(client, text, snapshot=True, exclude=exclude, **placement)) is None:
            unseen.append(Upload(str(local_path(text)), placement, exclude))
        results = {result["uri"]: result for result in registered or []} | results
    results |= {result["uri"]: result for result in Uploader(client).send(unseen)}
    return [results[uri] for uri in sorted(results)]


def tell_reasons(artifacts: Sequence[Json]) -> None:
    for reason, count in Counter(file["reason"] for file in artifacts if file["reason"]).items():
        names = [output.path(file["uri"]) for file in artifacts if file["reason"] == reason]
        output.tell("\n".join(f"{name}: {reason}" for name in names) if count <= 20 else f"{count} files: {reason}")


def summarize(artifacts: Sequence[Json]) -> None:
    tell_reasons(artifacts)
    outcomes = Counter(file["outcome"] for file in artifacts)
    spaces = ", ".join(sorted({file["space"] for file in artifacts if file["outcome"] == "added"}))
    names = ["moved", "updated", "unchanged", "forgotten", "skipped", "withdrawn", "refused"]
    others = "".join(f", {outcomes[name]} {name}" for name in names if outcomes[name])
    output.say(f"Registered {output.counted(outcomes['added'], 'new file')}{spaces and ' in '}{spaces}{others}.")


def suggest_snapshots(artifacts: Sequence[Json]) -> None:
    if any(folder in file["uri"] for file in artifacts if file["outcome"] == "added" for folder in AGENT_LOGS):
        output.tell("An agent tool may delete its old logs, and their citations with them. `--snapshot` keeps a copy.")
