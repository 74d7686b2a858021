"""Remove an artifact and all that came only from it. The file itself is never touched."""

from contextlib import suppress
from uuid import UUID

from redis import RedisError
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from brain.access.caller import Caller
from brain.access.transactions import Command, command
from brain.errors import Forbidden, NotFound
from brain.evidence.origins import locked
from brain.evidence.quotes import cache_prefix
from brain.evidence.terms import lock_addresses
from brain.memory.storage import releasing
from brain.messages import Reply
from brain.store import tables as t
from brain.store.postgres import among
from brain.store.volatile import redis
from policies.facts import Action


class Forgotten(Reply):
    """`memories` counts those that the caller could read and that had no other evidence."""

    id: UUID
    memories: int


def forget(caller: Caller, id: UUID) -> Forgotten:
    with command(caller) as change:
        artifact = _removable(change, id)
        lock_addresses(change)
        db, parts = change.db, [part.id for part in artifact.parts]
        resting = db.scalars(select(t.Assertion.memory_id).where(among(t.Assertion.part_id, parts))).all()
        if not artifact.is_managed:
            db.merge(_tombstone(db, artifact))
        with releasing(db, parts):
            db.execute(delete(t.Artifact).where(t.Artifact.id == id))
            bare = delete(t.Memory).where(among(t.Memory.id, resting), ~t.Memory.assertions.any())
            scopes = db.scalars(bare.returning(t.Memory.scope_id)).all()
        change.record("forget", artifacts=[id])
    _drop_cached_quotes(id)
    return Forgotten(id=id, memories=sum(scope in change.scopes for scope in scopes))


def may_tend(change: Command, scope_ids: set[int]) -> bool:
    rights, caller = change.rights, change.caller
    return scope_ids <= rights.permitted(caller, Action.WRITE) | rights.permitted(caller, Action.ADMIN)


def _removable(change: Command, id: UUID) -> t.Artifact:
    artifact = locked(change.db, id)
    scopes = {part.scope_id for part in artifact.parts} if artifact else set()
    if artifact is None or not scopes & (change.scopes | change.rights.permitted(change.caller, Action.ADMIN)):
        raise NotFound(f"there is no artifact {id}")
    if not may_tend(change, scopes):
        raise Forbidden("forgetting an artifact takes the right to write all of it")
    return artifact


def _tombstone(db: Session, artifact: t.Artifact) -> t.Tombstone:
    revisions = select(t.Revision).where(t.Revision.artifact_id == artifact.id)
    last = db.scalar(revisions.order_by(t.Revision.seen_at.desc()).limit(1)) if artifact.has_original else None
    return t.Tombstone(uri=artifact.uri, digest=last and last.digest, size=last and last.size)


def _drop_cached_quotes(id: UUID) -> None:
    """If Redis is down, its quotes are gone with it, or will expire with nothing left that leads to them."""
    with suppress(RedisError):
        if keys := list(redis().scan_iter(f"{cache_prefix(id)}*", count=1000)):
            redis().delete(*keys)
