"""Mirror what a service says of its permissions: its accounts, and the audience of each item.

An item whose readers have changed moves to the scope of its new audience, with all that was derived from it, and is not
read again. Its space and classification stay. An item that the service says nothing of has no readers.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from brain.access.rights import Scope
from brain.access.storage import create_scopes, scope_id
from brain.access.transactions import Command
from brain.memory.storage import regroup_moved_parts
from brain.store import tables as t
from brain.store.postgres import among
from connectors.cleaning import one_line
from connectors.sources.permissions import Permissions, Readers

NOBODY = Readers.unknown("the service has not said who may read it")


class Move(NamedTuple):
    artifact_id: UUID
    audience_id: int


def ensure_home_scope(change: Command, connection: t.Connection) -> int:
    """The scope of a new item."""
    audience_id = ensure_audiences(change, connection.id, [NOBODY])[NOBODY] if connection.mirrored else None
    return scope_id(change, Scope(connection.space, connection.classification, audience_id=audience_id))


def ensure_audiences(change: Command, connection_id: UUID, wanted: Collection[Readers]) -> dict[Readers, int]:
    digests = {readers: hashlib.sha256(json.dumps(readers.unions).encode()).digest() for readers in wanted}
    stored = select(t.Audience.digest, t.Audience.id).where(t.Audience.connection_id == connection_id)
    ids = dict(change.db.execute(stored).all())
    if new := [
        {"digest": digest, "unions": readers.unions} for readers, digest in digests.items() if digest not in ids
    ]:
        change.db.execute(insert(t.Audience).values(connection_id=connection_id), new)
        ids = dict(change.db.execute(stored).all())
    return {readers: ids[digest] for readers, digest in digests.items()}


def save_accounts(db: Session, connection_id: UUID, permissions: Permissions) -> None:
    """Only what differs is written, since any write has every process compile the rights again."""
    groups = defaultdict(list)
    for group, members in sorted(permissions.groups.items()):
        for member in members:
            groups[member].append(group)
    stored = {row.id: row for row in db.scalars(select(t.Account).where(t.Account.connection_id == connection_id))}
    for account in {account.id: account for account in permissions.accounts}.values():
        row = stored.pop(account.id, None) or t.Account(connection_id=connection_id, id=account.id)
        row.name, row.email, row.groups, row.active = one_line(account.name), account.email, groups[account.id], True
        db.add(row)
    for row in stored.values():
        if row.user:
            row.active = False
        else:
            db.delete(row)


def plan_moves(change: Command, connection_id: UUID, readers: Mapping[UUID, Readers]) -> list[Move]:
    """Find the items that are not with these readers yet, and create the scopes that they need."""
    audiences = ensure_audiences(change, connection_id, set(readers.values()))
    parts = select(t.Part.artifact_id, t.Scope.space, t.Scope.classification, t.Scope.audience_id).join(t.Scope)
    moves, scopes = set(), []
    for id, space, level, audience_id in change.db.execute(parts.where(among(t.Part.artifact_id, readers))):
        if (wanted := audiences[readers[id]]) != audience_id:
            moves.add(Move(id, wanted))
            scopes.append(Scope(space, level, audience_id=wanted))
    create_scopes(change, scopes)
    return sorted(moves)


def apply_moves(change: Command, moves: Sequence[Move]) -> None:
    db, audience_of = change.db, dict(moves)
    artifacts = select(t.Artifact.id).where(among(t.Artifact.id, audience_of)).order_by(t.Artifact.id)
    db.execute(artifacts.with_for_update(key_share=True))
    parts = db.execute(
        select(t.Part.id, t.Part.artifact_id, t.Part.scope_id).where(among(t.Part.artifact_id, audience_of))
    )
    change.reload_rights()
    by_scope = defaultdict(list)
    for part_id, artifact_id, before in parts.all():
        after = replace(change.rights.scopes[before], audience_id=audience_of[artifact_id])
        by_scope[scope_id(change, after)].append(part_id)
    for scope, part_ids in by_scope.items():
        db.execute(update(t.Part).where(among(t.Part.id, part_ids)).values(scope_id=scope))
    regroup_moved_parts(db, [id for part_ids in by_scope.values() for id in part_ids])
    change.record("mirror", artifacts=audience_of)
