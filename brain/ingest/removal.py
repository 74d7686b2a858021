"""Remove an artifact and all that came only from it. The file itself is never touched."""

from collections.abc import Sequence, Set
from contextlib import suppress
from os import fsdecode
from os.path import commonprefix
from uuid import UUID

from redis import RedisError
from sqlalchemy import delete, select
from sqlalchemy.orm import Session, selectinload

from brain.access.caller import Caller
from brain.access.transactions import Command, command
from brain.addresses import find_source
from brain.errors import Forbidden, NotFound
from brain.evidence import cache
from brain.evidence.origins import digest_of, inode_of, last_revision, origin_of
from brain.memory.storage import deleting_parts
from brain.messages import Reply
from brain.store import tables as t
from brain.store.locks import lock_addresses, lock_artifact
from brain.store.postgres import among
from brain.store.volatile import redis
from connectors.base import Unreadable
from policies.facts import Action

HASHES_KEPT = 64


class Forgotten(Reply):
    """`memories` counts those that the caller could read and that had no other evidence."""

    id: UUID
    memories: int


def forget(caller: Caller, id: UUID) -> Forgotten:
    with command(caller) as change:
        artifact = _lock_removable(change, id)
        lock_addresses(change.db)
        if not artifact.is_managed:
            tombstone = _make_tombstone(change.db, artifact)
            if tombstone.digest is None and artifact.has_original:
                with suppress(Unreadable):  # it was never read, and is to be recognised all the same
                    tombstone.digest = digest_of(origin_of(artifact))
                    tombstone.size = find_source(artifact.uri).describe(artifact.uri).size
            change.db.merge(tombstone)
        scopes = erase(change.db, [artifact])
        change.record("forget", artifacts=[id])
    drop_cached_quotes([id])
    return Forgotten(id=id, memories=sum(scope in change.scopes for scope in scopes))


def withdraw(change: Command, ids: Sequence[UUID]) -> None:
    """Remove what its source no longer lists. A file may come back, to no more readers than it had."""
    if not ids:
        return
    query = select(t.Artifact).where(among(t.Artifact.id, ids)).order_by(t.Artifact.id).with_for_update()
    query = query.options(selectinload(t.Artifact.parts)).execution_options(populate_existing=True)
    artifacts = change.db.scalars(query).all()
    for artifact in artifacts:
        if not (artifact.is_remote or artifact.is_managed):
            tombstone = _make_tombstone(change.db, artifact)
            tombstone.scope_ids = sorted(artifact.scope_ids)
            change.db.merge(tombstone)
    erase(change.db, artifacts)
    change.record("withdraw", artifacts=ids)
    drop_cached_quotes(ids)


def copy_tombstone(tombstone: t.Tombstone, uri: str) -> t.Tombstone:
    columns = {name: getattr(tombstone, name) for name in t.Tombstone.__table__.columns.keys()}  # noqa: SIM118
    return t.Tombstone(**columns | {"uri": uri})


def name_item(root: str, item_id: str) -> str:
    """The address on the tombstone of a connected service's item, which stays the same when the item is renamed."""
    return f"{root}#{item_id}"


def may_maintain(change: Command, scope_ids: Set[int]) -> bool:
    rights, caller = change.rights, change.caller
    return scope_ids <= rights.permitted(caller, Action.WRITE) | rights.permitted(caller, Action.ADMIN)


def _lock_removable(change: Command, id: UUID) -> t.Artifact:
    artifact = lock_artifact(change.db, id)
    visible = change.scopes | change.rights.permitted(change.caller, Action.ADMIN)
    if artifact is None or not artifact.scope_ids & visible:
        raise NotFound(f"there is no artifact {id}")
    if not may_maintain(change, artifact.scope_ids):
        raise Forbidden("forgetting an artifact takes the right to write all of it")
    return artifact


def erase(db: Session, artifacts: Sequence[t.Artifact]) -> Sequence[int]:
    """Returns the scope of each memory that had no other evidence."""
    parts = [part.id for artifact in artifacts for part in artifact.parts]
    memory_ids = db.scalars(select(t.Assertion.memory_id).where(among(t.Assertion.part_id, parts))).all()
    with deleting_parts(db, parts):
        db.execute(delete(t.Artifact).where(among(t.Artifact.id, (artifact.id for artifact in artifacts))))
        unsupported = delete(t.Memory).where(among(t.Memory.id, memory_ids), ~t.Memory.assertions.any())
        return db.scalars(unsupported.returning(t.Memory.scope_id)).all()


def _make_tombstone(db: Session, artifact: t.Artifact) -> t.Tombstone:
    """It holds hashes of whole passages, and none of single words, which a dictionary would give away."""
    uri = name_item(artifact.root, artifact.item_id) if artifact.item_id else artifact.uri
    tombstone = t.Tombstone(uri=uri, inode=inode_of(artifact), wordings=[], scope_ids=[])
    if artifact.has_original and (last := last_revision(db, artifact)):
        tombstone.digest, tombstone.size, tombstone.seen_at = last.digest, last.size, last.seen_at
        wordings = select(t.Passage.wording).where(among(t.Passage.part_id, artifact.part_ids))
        tombstone.wordings = list(db.scalars(wordings.distinct().order_by(t.Passage.wording).limit(HASHES_KEPT)))
    return tombstone


def drop_cached_quotes(ids: Sequence[UUID]) -> None:
    """A failure of Redis does no harm: the quotes expire, and until then no row leads to them."""
    prefixes = tuple(cache.artifact_prefix(id) for id in ids)
    cache.drop_kept(prefixes)
    with suppress(RedisError):
        candidates = redis().scan_iter(f"{commonprefix(prefixes)}*", count=1000)  # noqa: RUF071, as these are no paths
        if keys := [key for key in candidates if fsdecode(key).startswith(prefixes)]:
            redis().delete(*keys)
