"""Copies of files, made only on request, and read in their place.

A snapshot is a list of chunks, each named by its digest, so a new snapshot of a log stores only what has been added.
It never changes. A later one replaces it whole.
"""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from uuid import UUID

from sqlalchemy import delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from brain.access.caller import Caller
from brain.access.transactions import Command, command
from brain.addresses import find_source
from brain.errors import Conflict, Forbidden, Invalid, NotFound
from brain.evidence.origins import require_root
from brain.evidence.views import Artifact
from brain.jobs.queue import enqueue
from brain.store import tables as t
from brain.store.locks import lock_artifact
from brain.store.postgres import among
from connectors.base import Unreadable
from connectors.catalogue import is_database
from connectors.sources.files.journals import NOT_COPIED
from connectors.sources.files.ranges import BLOCK, LARGEST_COPY, TOO_LARGE, first_bytes
from policies.facts import Action


def snapshot(caller: Caller, id: UUID) -> Artifact:
    """Copy the file as it is now. Its citations then resolve to the copy, whatever becomes of the file."""
    with command(caller) as change:
        artifact = _lock_writable(change, id)
        if artifact.is_remote:
            raise Invalid(f"{artifact.name} is an item of a connected service, and those are never copied")
        if not artifact.has_original:
            raise Invalid(f"{artifact.name} is already a copy, and the server cannot see where it came from")
        try:
            _copy_file(change, artifact)
        except Unreadable as error:
            raise Conflict(f"{artifact.name} cannot be copied: {error}") from None
        if artifact.status != t.Status.PENDING and artifact.signature != (artifact.snapshot or b"").hex():
            enqueue(change.db, [id])
        return Artifact.of(artifact, change.rights, change.scopes | {artifact.parts[0].scope_id})


def renew(caller: Caller, id: UUID) -> bool:
    """Copy the file unless its snapshot is current, and say whether that changed anything. Raises `Unreadable`."""
    with command(caller) as change:
        artifact = lock_artifact(change.db, id)
        return artifact is not None and _copy_file(change, artifact)


def stored_sizes(db: Session, id: UUID) -> dict[bytes, int]:
    sizes = select(t.Chunk.digest, func.octet_length(t.Chunk.data)).where(t.Chunk.artifact_id == id)
    return dict(db.execute(sizes).all())


def store_chunk(db: Session, id: UUID, data: bytes) -> None:
    row = {"artifact_id": id, "digest": hashlib.sha256(data).digest(), "data": data}
    db.execute(insert(t.Chunk).values(row).on_conflict_do_nothing())


def commit_chunks(
    change: Command, artifact: t.Artifact, chunks: Sequence[bytes], size: int, modified: datetime
) -> bool:
    """Make these stored chunks the artifact's snapshot, and say whether that changed it."""
    name = hashlib.sha256(b"".join(chunks)).digest()
    change.db.execute(delete(t.Chunk).where(t.Chunk.artifact_id == artifact.id, ~among(t.Chunk.digest, chunks)))
    if name == artifact.snapshot:
        return False
    change.db.merge(t.Snapshot(artifact_id=artifact.id, chunks=list(chunks), size=size, modified=modified))
    artifact.snapshot = name
    change.record("snapshot", artifacts=[artifact.id], digest=name, size=size)
    return True


def _lock_writable(change: Command, id: UUID) -> t.Artifact:
    artifact = lock_artifact(change.db, id)
    if artifact is None or not artifact.scope_ids & change.scopes:
        raise NotFound(f"there is no artifact {id}")
    readable = next(part for part in artifact.parts if part.scope_id in change.scopes)
    change.require_scope(Action.WRITE, change.rights.scopes[readable.scope_id])
    if readable.name:
        raise Forbidden("a snapshot is of the whole file, and you may write only single sheets of it")
    return artifact


def _copy_file(change: Command, artifact: t.Artifact) -> bool:
    require_root(artifact, change.rights.policy)
    if is_database(artifact.name):
        raise Unreadable(NOT_COPIED)
    source = find_source(artifact.uri)
    if (entry := source.describe(artifact.uri)).stamp == artifact.copied_at:
        return False
    if entry.size > LARGEST_COPY:
        raise Unreadable(TOO_LARGE)
    stored = stored_sizes(change.db, artifact.id)
    chunks, size = [], 0
    with source.read(artifact.uri).open() as file, first_bytes(file, entry.size) as stream:
        while data := stream.read(BLOCK):
            chunks.append(hashlib.sha256(data).digest())
            size += len(data)
            if chunks[-1] not in stored:
                store_chunk(change.db, artifact.id, data)
    changed = commit_chunks(change, artifact, chunks, size, entry.modified or datetime.now(UTC))
    if artifact.snapshot and artifact.signature == entry.stamp == source.read_stamp(artifact.uri):
        artifact.signature = artifact.snapshot.hex()  # the copy is of what was indexed
    artifact.copied_at = entry.stamp
    return changed
