"""Bring the artifacts of a connection in step with one listing of its service.

A new item has no readers until its permissions are read. An item is erased only when the listing says that it is gone,
which an outage, a partial listing or a bad token never does.

A new name, path or link may have been given after someone lost the item. So it is held back with the item's new text,
and takes effect when that is indexed, which is only after its readers have been confirmed.
"""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote
from uuid import UUID

from sqlalchemy import func, select

from brain.access.transactions import Command
from brain.evidence.names import mark_item
from brain.ingest.connections.audiences import ensure_home_scope
from brain.ingest.listings import Changes, Outcome
from brain.ingest.placement.registrations import Registered, add_artifacts
from brain.ingest.read.descriptions import Listed
from brain.ingest.removal import name_item, withdraw
from brain.store import tables as t
from brain.store.locks import lock_artifact
from brain.store.postgres import among
from connectors.cleaning import one_line
from connectors.sources.base import Entry

LONGEST_STEP, LONGEST_PATH = 100, 1500
HELD_BACK = ("path", "name", "link", "read_as", "exclude")


def apply_changes(change: Command, connection: t.Connection, changes: Changes) -> Outcome:
    edited = []
    kept = select(t.Artifact).where(among(t.Artifact.id, changes.kept)).execution_options(yield_per=1000)
    for artifact in change.db.scalars(kept):
        columns = _hold_back(artifact, _describe(changes.kept[artifact.id]))
        if any(getattr(artifact, name) != value for name, value in columns.items()):
            edited.append(artifact.id)
    retired = [*changes.gone, *changes.omitted]
    # All are locked before any memory is touched, as a worker takes its locks in that order.
    for id in sorted([*retired, *edited]):
        lock_artifact(change.db, id)
    withdraw(change, retired)
    moved = [_update(change, connection, id, changes.kept[id]) for id in edited]
    added = _add(change, connection, changes.new)
    return Outcome(results=[*filter(None, moved), *added], has_changed=bool(retired or edited or added))


def _add(change: Command, connection: t.Connection, entries: Sequence[Entry]) -> list[Registered]:
    root = connection.root
    forgotten = set(change.db.scalars(select(t.Tombstone.uri).where(func.starts_with(t.Tombstone.uri, root))))
    rows = [_describe(entry) for entry in entries if name_item(root, entry.id) not in forgotten]
    if not rows:
        return []
    shared = {"connection_id": connection.id, "root": root, "registered_by": connection.created_by}
    for row in rows:
        row |= shared | {"bound": False, "include_hidden": False}
        row["title"] = row["listed"]["title"] or PurePosixPath(row["name"]).stem
    added = add_artifacts(change, rows, ensure_home_scope(change, connection))
    change.record("register", artifacts=[result.id for result in added if result.id])
    return added


def _update(change: Command, connection: t.Connection, id: UUID, entry: Entry) -> Registered | None:
    """Returns the item if it has moved."""
    if (artifact := change.db.get(t.Artifact, id)) is None:
        return None
    columns = _hold_back(artifact, _describe(entry))
    pending = columns["listed"].get("pending", {})
    is_retitled = columns["listed"]["title"] != (artifact.listed or {}).get("title")
    if is_retitled or pending.keys() - {"link"}:
        artifact.revision = None  # its path and title are among the words that find it
    if is_retitled or pending:
        artifact.signature = None
    for name, value in columns.items():
        setattr(artifact, name, value)
    artifact.edit_seen_at = func.clock_timestamp()
    if "path" not in pending:
        return None
    return Registered(id=id, uri=connection.root + pending["path"], status=artifact.status, outcome="moved")


def _hold_back(artifact: t.Artifact, columns: dict[str, Any]) -> dict[str, Any]:
    """The columns to write now, with the changes that have to wait put into `listed`."""
    now = {name: value for name, value in columns.items() if name not in HELD_BACK}
    if pending := {name: columns[name] for name in HELD_BACK if columns[name] != getattr(artifact, name)}:
        now["listed"] = columns["listed"] | {"pending": pending}
    return now


def _describe(entry: Entry) -> dict[str, Any]:
    """The columns that a listing decides."""
    path, name = _write_path(entry)
    title, author = (one_line(text or "") or None for text in (entry.title, entry.author))
    listed = Listed(title=title, author=author, created=entry.created, modified=entry.modified)
    where = {"item_id": entry.id, "address": entry.address, "path": path, "name": name, "link": entry.url}
    reading = {"stamp": entry.stamp, "read_as": entry.kind, "exclude": list(entry.exclude)}
    return where | reading | {"listed": listed.model_dump(mode="json", exclude={"pending"})}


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
