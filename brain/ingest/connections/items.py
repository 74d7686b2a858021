"""Bring the artifacts of a connection in step with one listing of its service.

A new item has no readers until its permissions are read. An item is erased only when the listing says that it is gone,
which an outage, a partial listing or a bad token never does.
"""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote
from uuid import UUID, uuid4

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session, selectinload

from brain.access.transactions import Command
from brain.evidence.names import mark_item
from brain.ingest.connections.audiences import ensure_home_scope
from brain.ingest.placement.registrations import Registered, kind_of
from brain.ingest.read.descriptions import Listed
from brain.ingest.removal import drop_cached_quotes, erase, name_item
from brain.store import tables as t
from brain.store.locks import lock_artifact
from brain.store.postgres import among
from connectors.cleaning import one_line, printable
from connectors.sources.base import Entry, Listing

LONGEST_STEP, LONGEST_PATH, LONGEST_ID = 100, 1500, 1000


def drop_unusable(listing: Listing) -> None:
    """One entry that the database could not hold must not stop the others."""
    for entry in list(listing.entries.values()):
        keys = f"{entry.id}{entry.address}{entry.stamp}{entry.url}"
        if printable(keys) != keys or len(entry.id.encode(errors="replace")) > LONGEST_ID:
            del listing.entries[entry.id]
            listing.problems.append("an item was left out, since its id is too long or holds a control character")


def find_gone(db: Session, connection_id: UUID, listing: Listing) -> dict[UUID, str]:
    """The artifacts that the listing would retire, with their items' ids."""
    known = select(t.Artifact.id, t.Artifact.item_id, t.Artifact.address)
    rows = db.execute(known.where(t.Artifact.connection_id == connection_id))
    return {id: str(item_id) for id, item_id, address in rows if listing.is_gone(str(item_id), str(address))}


def apply_listing(change: Command, connection: t.Connection, listing: Listing) -> tuple[list[Registered], bool]:
    """Returns the items that are new or have moved, and whether anything changed at all."""
    db = change.db
    is_own = t.Artifact.connection_id == connection.id
    gone = list(find_gone(db, connection.id, listing))
    forgotten = set(db.scalars(select(t.Tombstone.uri).where(func.starts_with(t.Tombstone.uri, connection.root))))
    new = {id: entry for id, entry in listing.entries.items() if name_item(connection.root, id) not in forgotten}

    edited = {}
    listed_again = select(t.Artifact).where(is_own, among(t.Artifact.item_id, new)).order_by(t.Artifact.id)
    for artifact in db.scalars(listed_again.execution_options(yield_per=1000)):
        columns = _describe(new.pop(str(artifact.item_id)))
        if any(getattr(artifact, name) != value for name, value in columns.items()):
            edited[artifact.id] = columns
    # All are locked before any memory is touched, as a worker takes its locks in that order.
    for id in sorted([*gone, *edited]):
        lock_artifact(db, id)
    retire(change, gone)
    moved = [_update(change, connection, id, columns) for id, columns in edited.items()]
    added = _add(change, connection, list(new.values()))
    return [*filter(None, moved), *added], bool(gone or edited or added)


def retire(change: Command, ids: Sequence[UUID]) -> None:
    if ids:
        query = select(t.Artifact).where(among(t.Artifact.id, ids)).order_by(t.Artifact.id).with_for_update()
        erase(change.db, change.db.scalars(query.options(selectinload(t.Artifact.parts))).all())
        change.record("withdraw", artifacts=ids)
        drop_cached_quotes(ids)


def _add(change: Command, connection: t.Connection, entries: Sequence[Entry]) -> list[Registered]:
    if not entries:
        return []
    scope_id = ensure_home_scope(change, connection)
    shared = {"connection_id": connection.id, "root": connection.root, "registered_by": connection.created_by}
    rows: list[dict[str, Any]] = []
    for entry in entries:
        row: dict[str, Any] = _describe(entry) | shared | {"id": uuid4(), "bound": False, "include_hidden": False}
        title = row["listed"]["title"] or PurePosixPath(row["name"]).stem
        rows.append(row | {"title": title, "kind": kind_of(row["name"], entry.kind)})
    change.db.execute(insert(t.Artifact), rows)
    change.db.execute(insert(t.Part), [{"artifact_id": row["id"], "name": "", "scope_id": scope_id} for row in rows])
    change.record("register", artifacts=[row["id"] for row in rows])
    outcome: dict[str, Any] = {"status": t.Status.PENDING, "outcome": "added", "space": connection.space}
    return [Registered(id=row["id"], uri=connection.root + row["path"], **outcome) for row in rows]


def _update(change: Command, connection: t.Connection, id: UUID, columns: dict[str, Any]) -> Registered | None:
    """Returns the item if it has moved."""
    if (artifact := change.db.get(t.Artifact, id)) is None:
        return None
    has_moved = columns["path"] != artifact.path
    is_retitled = columns["listed"]["title"] != (artifact.listed or {}).get("title")
    if has_moved or is_retitled or columns["read_as"] != artifact.read_as:
        artifact.revision = artifact.signature = None  # its path and title are among the words that find it
    for name, value in columns.items():
        setattr(artifact, name, value)
    artifact.edit_seen_at = func.now()
    moved = Registered(id=id, uri=connection.root + artifact.path, status=artifact.status, outcome="moved")
    return moved if has_moved else None


def _describe(entry: Entry) -> dict[str, Any]:
    """The columns that a listing decides."""
    path, name = _write_path(entry)
    title, author = (one_line(text or "") or None for text in (entry.title, entry.author))
    listed = Listed(title=title, author=author, created=entry.created, modified=entry.modified)
    where = {"item_id": entry.id, "address": entry.address, "path": path, "name": name, "link": entry.url}
    return where | {"stamp": entry.stamp, "read_as": entry.kind, "listed": listed.model_dump(mode="json")}


def _write_path(entry: Entry) -> tuple[str, str]:
    """Its path below the connection's root, and its name. Neither depends on any other item, which may be hidden."""
    *folders, last = entry.path.split("/")
    suffix = PurePosixPath(last).suffix[:LONGEST_STEP]
    stem, suffix = _clean_step(last.removesuffix(suffix)), one_line(suffix)
    steps = [quote(_clean_step(folder)) for folder in folders if folder]
    while steps and len("/".join([*steps, quote(stem)])) > LONGEST_PATH:
        steps.pop()
    plain = "/".join([*steps, quote(stem + suffix)])
    is_unique = plain == quote(entry.id)
    return plain if is_unique else "/".join([*steps, quote(stem + mark_item(entry.id) + suffix)]), stem + suffix


def _clean_step(step: str) -> str:
    cleaned = one_line(step, LONGEST_STEP)
    return cleaned if cleaned.strip(".") else "_"
