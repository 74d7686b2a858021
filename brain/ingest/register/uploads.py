"""Receive snapshots of files that the server cannot see.

The sender offers a file as the digests of its chunks, sends those that the reply asks for, and offers it again. An
offer with nothing missing takes effect. The address names the sender and their machine, and so belongs to no one else.
"""

from typing import Annotated
from urllib.parse import quote
from uuid import UUID

from pydantic import Base64Bytes, Field, StringConstraints
from sqlalchemy import func, literal, select
from sqlalchemy.orm import Session, selectinload

from brain.access.caller import Caller
from brain.access.rights import Scope
from brain.access.transactions import Command, command
from brain.errors import Conflict, Invalid, NotFound, TooLarge
from brain.ingest import snapshots
from brain.ingest.placement.registrations import Placement, Registered, SourceOptions, exclude_members
from brain.ingest.register.paths import register_file
from brain.ingest.removal import may_maintain, withdraw
from brain.messages import Label, Reply, Request, Time
from brain.store import tables as t
from brain.store.locks import lock_addresses, lock_artifact
from connectors.sources.files.ranges import BLOCK, LARGEST_COPY
from policies import names
from policies.facts import Action, Classification

MOST_CHUNKS = LARGEST_COPY // BLOCK

Digest = Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
Host = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$")]
EncodedPath = Annotated[str, StringConstraints(pattern="^(/([A-Za-z0-9_.~-]|%[0-9A-F]{2})+)+$", max_length=2000)]


class Offer(Placement):
    host: Host
    path: EncodedPath = Field(description="The file's absolute path on that host, percent-encoded.")
    folder: EncodedPath | None = Field(
        None, description="The folder in which it was found, unless it was named itself."
    )
    chunks: list[Digest] = Field(max_length=MOST_CHUNKS, description="The SHA-256 of each MiB of the file.")
    modified: Time
    exclude: list[Label] = Field([], description="For an archive, the ignore patterns that reach the files in it.")


class Tail(Reply):
    """The last chunk of the snapshot that the server has. A longer one can be sent as what follows it."""

    digest: str
    size: int


class Wanted(Reply):
    artifact: Registered
    missing: list[str] = []
    tail: Tail | None = None


class Piece(Request):
    data: Base64Bytes
    follows: Digest | None = Field(None, description="A stored chunk that, with this data after it, makes the new one.")


class Stored(Reply):
    size: int


class Review(Request):
    host: Host
    folder: EncodedPath
    withdraw: list[EncodedPath] = Field([], description="The files that the folder now leaves out.")


class Held(Reply):
    paths: list[str]


def review_folder(caller: Caller, request: Review) -> Held:
    """Withdraw these of the files that you have sent as part of a folder, and list the rest."""
    with command(caller) as change:
        machine = _upload_prefix(caller) + request.host
        folder = f"{machine}{request.folder}/"
        lock_addresses(change.db)
        query = select(t.Artifact).where(func.starts_with(t.Artifact.uri, folder), ~t.Artifact.named)
        query = query.where(func.starts_with(literal(folder), t.Artifact.root)).options(selectinload(t.Artifact.parts))
        held = {
            artifact.uri.removeprefix(machine): artifact
            for artifact in change.db.scalars(query)
            if may_maintain(change, artifact.scope_ids)
        }
        withdraw(change, [held.pop(path).id for path in request.withdraw if path in held])
        return Held(paths=sorted(held))


def offer(caller: Caller, request: Offer) -> Wanted:
    with command(caller) as change:
        result = _register(change, request)
    if result.id is None:
        return Wanted(artifact=result)
    with command(caller) as change:
        artifact = _lock_own_upload(change, result.id)
        chunks = [bytes.fromhex(digest) for digest in request.chunks]
        stored = snapshots.stored_sizes(change.db, artifact.id)
        if missing := [digest.hex() for digest in dict.fromkeys(chunks) if digest not in stored]:
            return Wanted(artifact=result, missing=missing, tail=_find_tail(change.db, artifact, stored))
        if any(stored[digest] != BLOCK for digest in chunks[:-1]):
            raise Invalid("every chunk but the last must be of exactly 1 MiB")
        size = sum(stored[digest] for digest in chunks)
        changed = snapshots.commit_chunks(change, artifact, chunks, size, request.modified)
        if changed and result.outcome == "unchanged":
            result.outcome = "updated"
        return Wanted(artifact=result)


def send_chunk(caller: Caller, id: UUID, request: Piece) -> Stored:
    with command(caller) as change:
        _lock_own_upload(change, id)
        data = _load_chunk(change.db, id, request.follows) + request.data if request.follows else request.data
        if len(data) > BLOCK or len(snapshots.stored_sizes(change.db, id)) >= 2 * MOST_CHUNKS:
            raise TooLarge(f"a chunk may be at most 1 MiB, and a file may have at most {MOST_CHUNKS}")
        snapshots.store_chunk(change.db, id, data)
        return Stored(size=len(data))


def _upload_prefix(caller: Caller) -> str:
    return f"{t.UPLOADED}{quote(caller.user, safe='')}/"


def _register(change: Command, request: Offer) -> Registered:
    space = request.space or names.private_space(change.caller.user)
    scope = Scope(space, request.classification or Classification.INTERNAL)
    change.require_scope(Action.WRITE, scope)
    folder = request.folder or request.path.rpartition("/")[0]
    if not request.path.startswith(f"{folder}/"):
        raise Invalid("the path is not in the folder")
    machine = _upload_prefix(change.caller) + request.host
    lock_addresses(change.db)
    tombstone = change.db.get(t.Tombstone, machine + request.path)
    if request.folder and tombstone and tombstone.is_forgotten:
        return Registered.forgotten(machine + request.path)
    options = SourceOptions.from_request(change, request, scope, f"{machine}{folder}/", bound=False)
    result = register_file(change, machine + request.path, options, request)
    if result.id and (request.folder or result.outcome == "added"):
        change.db.get_one(t.Artifact, result.id).named = not request.folder
    if result.id and request.folder:
        exclude_members(change.db.get_one(t.Artifact, result.id), request.exclude)
    if result.id and result.outcome != "unchanged":
        change.record("register", artifacts=[result.id])
    return result


def _lock_own_upload(change: Command, id: UUID) -> t.Artifact:
    artifact = lock_artifact(change.db, id)
    writable = change.rights.permitted(change.caller, Action.WRITE)
    if artifact and artifact.uri.startswith(_upload_prefix(change.caller)) and artifact.parts[0].scope_id in writable:
        return artifact
    raise NotFound(f"there is no upload {id} of yours")


def _find_tail(db: Session, artifact: t.Artifact, stored: dict[bytes, int]) -> Tail | None:
    snapshot = db.get(t.Snapshot, artifact.id)
    if snapshot is None or not snapshot.chunks:
        return None
    return Tail(digest=snapshot.chunks[-1].hex(), size=stored[snapshot.chunks[-1]])


def _load_chunk(db: Session, id: UUID, digest: str) -> bytes:
    if chunk := db.get(t.Chunk, (id, bytes.fromhex(digest))):
        return chunk.data
    raise Conflict("the chunk that it follows is no longer stored; offer the file again")
