"""Tell the brain that a folder or a file is somewhere else now.

It takes the rights that registering the new address would. It moves only what the caller may write, and nothing
becomes readable by more people than the registered folder that it arrives in.
"""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import selectinload

from brain import addresses
from brain.access.caller import Caller
from brain.access.transactions import Command, command
from brain.errors import Conflict, Invalid, NotFound
from brain.ingest.placement import permits
from brain.ingest.placement.strictness import choose_strictest, tighten_parts
from brain.ingest.removal import copy_tombstone, may_maintain
from brain.ingest.sync.arrivals import change_address
from brain.jobs.queue import enqueue
from brain.messages import Reply, Request
from brain.store import tables as t
from brain.store.locks import lock_addresses, lock_artifact
from brain.store.postgres import among
from connectors.base import Unreadable


class Relinking(Request):
    old: str
    new: str


class Relinked(Reply):
    """`artifacts` are those that the caller may read."""

    folders: int
    artifacts: list[UUID]


def relink(caller: Caller, request: Relinking) -> Relinked:
    with command(caller) as change:
        new = addresses.resolve(request.new)
        _require_files(change, new)
        old = addresses.resolve_moved(request.old) + ("/" if new.endswith("/") else "")
        lock_addresses(change.db)
        folders, artifacts, others = _find_registered(change, old)
        if not (folders or artifacts):
            raise NotFound(f"nothing that you may write is registered at {old}")
        old_uris = [folder.uri for folder in folders] + [artifact.uri for artifact in artifacts]
        _require_free(change, [new + uri.removeprefix(old) for uri in old_uris])
        relinker = _Relinker(change, old, new, others)
        for folder in folders:
            relinker.move_folder(folder)
        for artifact in artifacts:
            relinker.move_artifact(artifact)
        enqueue(change.db, [artifact.id for artifact in artifacts if artifact.status != t.Status.PENDING])
        change.record("relink", artifacts=[artifact.id for artifact in artifacts])
        readable = [artifact.id for artifact in artifacts if artifact.scope_ids & change.scopes]
        return Relinked(folders=len(folders), artifacts=readable)


class _Relinker:
    def __init__(self, change: Command, old: str, new: str, others: Sequence[t.Folder]) -> None:
        self._change, self._old, self._new, self._others = change, old, new, others

    def move_folder(self, folder: t.Folder) -> None:
        db, before = self._change.db, folder.uri
        uri, permit, above = self._destination(folder, folder.scope_id)
        folder.root, folder.path, folder.bound = permit.root, uri.removeprefix(permit.root), permit.bound
        folder.registered_by, folder.identity, folder.trouble = self._change.caller.user, None, None
        if above:
            folder.scope_id = choose_strictest(self._change, [folder.scope_id], above.scope_id)
        for tombstone in db.scalars(select(t.Tombstone).where(func.starts_with(t.Tombstone.uri, before))).all():
            db.merge(copy_tombstone(tombstone, uri + tombstone.uri.removeprefix(before)))

    def move_artifact(self, artifact: t.Artifact) -> None:
        lock_artifact(self._change.db, artifact.id)
        uri, permit, above = self._destination(artifact, artifact.parts[0].scope_id)
        root = permit.root
        if not permit.bound and self._new.endswith("/"):
            below = artifact.root.removeprefix(self._old) if artifact.root.startswith(self._old) else ""
            root = self._new + below
        change_address(self._change, artifact, uri, root=root, bound=permit.bound)
        if above:
            tighten_parts(self._change, artifact, above.scope_id)

    def _destination(self, row: t.Folder | t.Artifact, scope_id: int) -> tuple[str, permits.Permit, t.Folder | None]:
        """As in registering, only the owner may put a folder inside another and keep its scope."""
        uri = self._new + row.uri.removeprefix(self._old)
        scopes = self._change.rights.scopes
        permit = permits.permit(self._change, uri, scopes[scope_id].space)
        above = next((folder for folder in self._others if uri.startswith(folder.uri)), None)
        if above and permit.bound:
            permits.clamp_to_folder(self._change, scopes[scope_id], scopes[above.scope_id])
        elif above and self._new.endswith("/") and not above.uri.startswith(self._new):
            above = None
        return uri, permit, above


def _require_files(change: Command, uri: str) -> None:
    permits.permit(change, uri, None)
    try:
        permits.require_source(uri)
    except Unreadable as error:
        raise Invalid(f"{uri} cannot be read: {error}") from None


def _find_registered(change: Command, old: str) -> tuple[list[t.Folder], list[t.Artifact], list[t.Folder]]:
    """The folders and artifacts to move, and the other folders, deepest first."""
    is_folder = old.endswith("/")
    folders = change.db.scalars(select(t.Folder).order_by(t.Folder.uri.desc())).all()
    inside = [folder for folder in folders if is_folder and folder.uri.startswith(old)]
    moving = [folder for folder in inside if may_maintain(change, {folder.scope_id})]
    at_old = func.starts_with(t.Artifact.uri, old) if is_folder else t.Artifact.uri == old
    query = select(t.Artifact).where(at_old).order_by(t.Artifact.uri).options(selectinload(t.Artifact.parts))
    artifacts = [artifact for artifact in change.db.scalars(query) if may_maintain(change, artifact.scope_ids)]
    return moving, artifacts, [folder for folder in folders if folder not in moving]


def _require_free(change: Command, uris: list[str]) -> None:
    for column in (t.Artifact.uri, t.Folder.uri):
        if taken := change.db.scalar(select(column).where(among(column, uris)).order_by(column).limit(1)):
            raise Conflict(f"{taken} is already registered; `brain sync` pairs up moved files by their content")
