"""Write the whole brain, as it is at one moment, into a bundle.

Every declared table goes in, with the index, so that nothing has to be understood again and every id stays.
"""

from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from typing import IO, Any

from alembic.runtime.migration import MigrationContext
from pydantic import Field
from sqlalchemy import Column, ColumnElement, Select, Table, case, func, null, select
from sqlalchemy.orm import Session

from brain.access import ledger
from brain.access.caller import Caller
from brain.access.transactions import Command, command
from brain.addresses import read_stamp
from brain.errors import Conflict, Forbidden
from brain.messages import Request
from brain.operations.bundles import archive
from brain.operations.bundles.rows import copy_out
from brain.operations.bundles.secrets import refuse_secrets
from brain.store import tables as t
from brain.store.postgres import transaction
from connectors.base import Unreadable
from policies.facts import Classification

# What people asked, and the keys of their recent retries. Neither is knowledge, and nothing refers to them.
# Without the record of maskings, an import masks whatever it loads.
LEFT_OUT = ("packs", "receipts", "maskings")
# An import has no token to confirm permissions with, so their items are withheld until the service is connected again.
BLANKED = {"connections": ("credential",), "sync_states": ("tried_at", "succeeded_at")}
MOST_NAMED = 5

_COPIED = t.Artifact.snapshot.is_not(None) & (t.Artifact.root != t.MANAGED)


class Export(Request):
    snapshots: bool | None = Field(
        None,
        description="Whether to include the bytes of snapshots, with any secrets in them. "
        "By default they are left out, and the export is refused if one may be a file's only copy.",
    )


def export_bundle(caller: Caller, request: Export, file: IO[bytes]) -> None:
    with command(caller) as change:
        require_unrestricted_admin(change)
    ledger.seal()
    with transaction(snapshot=True) as db, closing(archive.Writer(file)) as writer:
        if request.snapshots is None:
            _refuse_losing_copies(db)
        refuse_secrets(db)
        tables = [
            writer.add(
                table.name, [column.name for column in stored_columns(table)], copy_out(db, _rows(table, request))
            )
            for table in t.Base.metadata.sorted_tables
            if table.name not in LEFT_OUT
        ]
        manifest = archive.Manifest(
            revision=str(MigrationContext.configure(db.connection()).get_current_revision()),
            created_at=datetime.now(UTC),
            snapshots=bool(request.snapshots),
            warnings=[] if request.snapshots else list(_omission_warnings(db)),
            tables=tables,
        )
        writer.finish(manifest)
    with command(caller) as change:
        change.record("export", manifest=ledger.fingerprint(manifest.model_dump_json()), snapshots=manifest.snapshots)


def require_unrestricted_admin(change: Command) -> None:
    change.require_root_admin()
    if change.caller.ceiling != Classification.RESTRICTED:
        raise Forbidden("a bundle holds every classification, so a token with a ceiling may not handle one")


def stored_columns(table: Table) -> list[Column[Any]]:
    return [column for column in table.columns if column.computed is None]


def _refuse_losing_copies(db: Session) -> None:
    """To leave an only copy out loses it, and to put it in exposes its secrets, so neither can be the default."""
    copied = db.scalars(select(t.Artifact).where(_COPIED).order_by(t.Artifact.uri))
    only_copies = [artifact.uri for artifact in copied if not _matches_original(artifact)]
    if only_copies:
        raise Conflict(
            f"snapshots that may be the only copy of a file that is gone, changed or was uploaded: {len(only_copies)}, "
            f"such as {', '.join(only_copies[:MOST_NAMED])}. Choose --snapshots to include all snapshots, with any "
            "secrets in them, or --no-snapshots to leave them out (over HTTP, snapshots=true or false)"
        )


def _matches_original(artifact: t.Artifact) -> bool:
    try:
        return artifact.has_original and read_stamp(artifact.uri) == artifact.copied_at
    except Unreadable:
        return False


def _rows(table: Table, request: Export) -> Select[Any]:
    """In the order of their keys, so that the same content has the same checksum."""
    query = select(*stored_columns(table)).order_by(*table.primary_key)
    if table.name in BLANKED:
        blanked = BLANKED[table.name]
        return query.with_only_columns(*(null() if column.name in blanked else column for column in table.columns))
    if request.snapshots:
        return query
    if table in (t.Chunk.__table__, t.Snapshot.__table__):
        return query.where(table.c.artifact_id.in_(select(t.Artifact.id).where(t.Artifact.root == t.MANAGED)))
    return (
        query.with_only_columns(*map(_without_snapshot, stored_columns(table)))
        if table is t.Artifact.__table__
        else query
    )


def _without_snapshot(column: Column[Any]) -> ColumnElement[Any]:
    """An artifact's column as if it had never been copied, so that it is read from its file again."""
    replaced = {"snapshot": null(), "copied_at": null(), "signature": null()}
    return case((_COPIED, replaced[column.name]), else_=column) if column.name in replaced else column


def _omission_warnings(db: Session) -> Iterator[str]:
    is_upload = t.Artifact.root.startswith(t.UPLOADED)
    counts = select(func.count().filter(~is_upload), func.count().filter(is_upload)).where(_COPIED)
    files, uploads = db.execute(counts).one()
    if files:
        yield f"Snapshots left out: {files}. They can be quoted only where their original files still match."
    if uploads:
        yield f"Uploads left out: {uploads}. They cannot be quoted until `brain register --snapshot` sends them again."
