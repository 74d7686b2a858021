"""Send snapshots of this machine's files to a brain that cannot see them. Only the bytes that it lacks travel."""

import hashlib
import json
import re
import socket
import time
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from brain.client.transport import Client, Json
from brain.errors import Conflict, RateLimited, TooLarge
from brain.home import Home
from connectors import folders
from connectors.catalogue import is_database
from connectors.sources.files.journals import NOT_COPIED
from connectors.sources.files.local import path_of
from connectors.sources.files.ranges import BLOCK, LARGEST_COPY, TOO_LARGE, first_bytes
from policies import names

RATE_PAUSE_SECONDS = 5


@dataclass(frozen=True)
class Upload:
    """A file or folder to send. `placement` holds the fields of the request, such as `space`."""

    path: str
    placement: Json = field(default_factory=dict)
    exclude: Sequence[str] = ()


class Uploader:
    """It remembers what it has sent, so sending again reads only the files that have changed since."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._sent: dict[Path, tuple[object, ...]] = {}

    def send(self, uploads: Iterable[Upload]) -> Iterator[Json]:
        """One result for each file, as registering gives. The deepest folder decides where a file goes."""
        done: list[Path] = []
        for upload in sorted(uploads, key=lambda upload: upload.path, reverse=True):
            top = Path(upload.path).resolve()
            if top.is_dir():
                yield from self._send_folder(top, upload, done)
            elif top not in done and (result := self._try(top, upload.placement | {"folder": None})):
                yield result
            done.append(top)

    def _send_folder(self, top: Path, upload: Upload, done: Sequence[Path]) -> Iterator[Json]:
        def is_its_own(path: Path) -> bool:
            return not any(map(path.is_relative_to, done)) and (path == top or not _is_in_brain_home(path))

        folder = {"host": host(), "folder": _encode_path(top)}
        held = list(filter(is_its_own, map(path_of, self._post("/uploads/folder", **folder)["paths"])))
        omit_private = not folders.is_private(top) and self._is_shared(upload.placement.get("space"))
        for found in folders.walk(top, exclude=upload.exclude, omit_private=omit_private, known=held):
            if not is_its_own(found if isinstance(found, Path) else found.path):
                continue
            if isinstance(found, folders.Skipped):
                yield _refused(found.path, found.reason)
            elif isinstance(found, folders.Omitted):
                yield from self._leave_out(found, folder, held)
            else:
                path, inside = (found, {}) if isinstance(found, Path) else (found.path, {"exclude": found.exclude})
                if result := self._try(path, upload.placement | {"folder": _encode_path(top)} | inside):
                    yield result

    def _leave_out(self, omitted: folders.Omitted, folder: Json, held: Sequence[Path]) -> Iterator[Json]:
        paths = [path for path in held if path.is_relative_to(omitted.path)]
        if not paths:
            yield _refused(omitted.path, omitted.reason) | {"outcome": "skipped"}
            return
        self._post("/uploads/folder", **folder, withdraw=[_encode_path(path) for path in paths])
        for path in paths:
            self._sent.pop(path, None)
            yield _refused(path, f"withdrawn, since {omitted.reason}") | {"outcome": "withdrawn"}

    def _is_shared(self, space: str | None) -> bool:
        return space is not None and not names.within(space, self._private_space)

    @cached_property
    def _private_space(self) -> str:
        return names.private_space(self._client.get("/me")["user"])

    def _try(self, path: Path, placement: Json) -> Json | None:
        try:
            status = path.stat()
            signature = (
                status.st_ino,
                status.st_size,
                status.st_mtime_ns,
                status.st_ctime_ns,
                placement.get("exclude"),
            )
            if self._sent.get(path) == signature:
                return None
            if reason := _refusal_reason(path, status.st_size):
                return _refused(path, reason)
            modified = datetime.fromtimestamp(int(status.st_mtime), UTC)
            with path.open("rb") as file, first_bytes(file, status.st_size) as stream:
                offer = placement | {"host": host(), "path": _encode_path(path), "modified": modified}
                result = self._upload(stream, offer)
        except OSError as error:
            return _refused(path, f"it cannot be read: {error.strerror}")
        except (Conflict, TooLarge) as error:
            return _refused(path, str(error))
        self._sent[path] = signature
        return result

    def _upload(self, stream: BinaryIO, offer: Json) -> Json:
        chunks = [hashlib.sha256(data).hexdigest() for data in iter(lambda: stream.read(BLOCK), b"")]
        wanted = self._post("/uploads", **offer, chunks=chunks)
        result: Json = wanted["artifact"]
        for digest in wanted["missing"]:
            stream.seek(chunks.index(digest) * BLOCK)
            self._post(f"/uploads/{result['id']}/chunks", **_encode_chunk(stream.read(BLOCK), wanted["tail"]))
        if not wanted["missing"]:
            return result
        if self._post("/uploads", **offer, chunks=chunks)["missing"]:
            raise Conflict("it was edited while it was being sent; send it again")
        return result | {"outcome": "added" if result["outcome"] == "added" else "updated"}

    def _post(self, path: str, /, **body: object) -> Json:
        while True:
            try:
                return self._client.post(path, **body)
            except RateLimited:
                time.sleep(RATE_PAUSE_SECONDS)


def host() -> str:
    """Without its domain, which changes as a laptop moves between networks."""
    return re.sub("[^a-z0-9]+", "-", socket.gethostname().partition(".")[0].lower()).strip("-")[:100] or "host"


def load_watched(client: Client) -> dict[str, Upload]:
    """The folders that this machine keeps sending to this brain, by path."""
    return {saved["path"]: Upload(**saved) for saved in _all_watched().get(client.url, [])}


def save_watched(client: Client, uploads: Iterable[Upload]) -> None:
    saved = _all_watched() | {client.url: [asdict(upload) for upload in uploads]}
    Home.current().write_private(_watched_file(), json.dumps(saved, indent=2))


def _watched_file() -> Path:
    return Home.current().path / "watched.json"


def _all_watched() -> Json:
    return dict(json.loads(_watched_file().read_text())) if _watched_file().exists() else {}


def _encode_chunk(data: bytes, tail: Json | None) -> Json:
    if tail and hashlib.sha256(data[: tail["size"]]).hexdigest() == tail["digest"]:
        return {"follows": tail["digest"], "data": b64encode(data[tail["size"] :]).decode()}
    return {"data": b64encode(data).decode()}


def _refusal_reason(path: Path, size: int) -> str | None:
    if _is_in_brain_home(path):
        return "it is inside BRAIN_HOME, which holds the brain's own files"
    if is_database(path.name):
        return NOT_COPIED
    return "it is not a regular file" if not path.is_file() else TOO_LARGE if size > LARGEST_COPY else None


def _is_in_brain_home(path: Path) -> bool:
    home = Home.current().path
    return path.is_relative_to(home) and not path.is_relative_to(home / "demo")


def _encode_path(path: Path) -> str:
    return path.as_uri().removeprefix("file://")


def _refused(path: Path, reason: str) -> Json:
    return {"id": None, "uri": path.as_uri(), "status": "failed", "outcome": "refused", "space": None, "reason": reason}
