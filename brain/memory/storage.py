"""Save what sources assert, and group the assertions of each scope into memories."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from uuid import UUID, uuid4, uuid5

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session, aliased

from brain.memory.drafts import MemoryDraft
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Passage


def key_of(statement: str) -> bytes:
    words = re.findall(r"\w+(?:[.,]\d+)*|[^\w\s.,;:!\"'`*]", statement.casefold())
    return hashlib.sha256(" ".join(words).encode()).digest()[:16]


def assertions_of(
    part: t.Part, drafts: Sequence[MemoryDraft], passages: Sequence[Passage], ids: Sequence[UUID], artifact: t.Artifact
) -> list[t.Assertion]:
    assertions = []
    for draft in drafts:
        stating, *context = draft.cites
        turn, key = passages[stating].turn, key_of(draft.statement)
        assertion = t.Assertion(
            id=uuid5(ids[stating], key.hex()),
            part_id=part.id,
            scope_id=part.scope_id,
            passage_id=ids[stating],
            context_id=ids[context[0]] if context else None,
            key=key,
            type=draft.type,
            statement=draft.statement,
            because=draft.because,
            domain=draft.domain,
            confidence=draft.score,
            authority=t.Authority.TRANSCRIPT if turn else t.Authority.DOCUMENT,
            speaker=turn and turn.speaker,
            time=(turn and turn.time) or artifact.time or datetime.now(UTC),
            closed_by=None,
        )
        assertions.append(assertion)
        if draft.closes is not None:
            assertions[draft.closes].closed_by = assertion.id
    return assertions


def save_extracted(db: Session, parts: Sequence[t.Part], found: Sequence[t.Assertion]) -> None:
    """Make `found` the parts' assertions. One whose passage was edited away stays, to keep its memory as stale."""
    _lock_scopes(db, {part.scope_id for part in parts})
    own = among(t.Assertion.part_id, (part.id for part in parts))
    old = {assertion.id: assertion for assertion in db.scalars(select(t.Assertion).where(own))}
    new = {assertion.id: assertion for assertion in found}
    _group(db, [assertion for id, assertion in new.items() if id not in old])
    for id, assertion in old.items():
        if id in new:
            assertion.passage_id, assertion.closed_by = new[id].passage_id, new[id].closed_by
        elif assertion.passage_id:
            db.delete(assertion)
    live = aliased(t.Assertion)
    restated = select(live).where(live.memory_id == t.Assertion.memory_id, live.passage_id.is_not(None)).exists()
    db.execute(delete(t.Assertion).where(own, t.Assertion.passage_id.is_(None), restated))
    _drop_empty(db, {assertion.memory_id for assertion in old.values()})


def regroup(db: Session, part_ids: Collection[int]) -> None:
    """After parts have moved, have each take its share of every memory along."""
    query = select(t.Assertion).join(t.Memory).where(among(t.Assertion.part_id, part_ids))
    strays = db.scalars(
        query.where(t.Assertion.scope_id != t.Memory.scope_id).execution_options(populate_existing=True)
    ).all()
    _lock_scopes(db, {scope for stray in strays for scope in (stray.scope_id, stray.memory.scope_id)})
    shares = defaultdict(list)
    for stray in strays:
        shares[stray.memory].append(stray)
    for memory, share in shares.items():
        scope_id = share[0].scope_id
        same = (
            select(t.Memory)
            .join(t.Assertion)
            .where(
                t.Memory.scope_id == scope_id,
                t.Memory.lifecycle == memory.lifecycle,
                among(t.Assertion.key, (a.key for a in share)),
            )
        )
        if (home := db.scalars(same).first()) is None:
            whole = len(share) == len(memory.assertions)
            home = memory if whole else t.Memory(lifecycle=memory.lifecycle, created_at=memory.created_at)
            home.scope_id = scope_id
            db.add(home)
        for assertion in share:
            assertion.memory = home
    _drop_empty(db, [memory.id for memory in shares])


def _group(db: Session, assertions: Sequence[t.Assertion]) -> None:
    known = select(t.Assertion.scope_id, t.Assertion.key, t.Assertion.memory_id).where(
        among(t.Assertion.scope_id, {each.scope_id for each in assertions}),
        among(t.Assertion.key, (each.key for each in assertions)),
    )
    homes = {(scope_id, key): memory_id for scope_id, key, memory_id in db.execute(known)}
    for assertion in assertions:
        if (place := (assertion.scope_id, assertion.key)) not in homes:
            homes[place] = uuid4()
            db.add(t.Memory(id=homes[place], scope_id=assertion.scope_id, lifecycle=t.Lifecycle.CANDIDATE))
        assertion.memory_id = homes[place]
    db.add_all(assertions)


def _drop_empty(db: Session, ids: Collection[UUID]) -> None:
    db.execute(delete(t.Memory).where(among(t.Memory.id, ids), ~t.Memory.assertions.any()))


def _lock_scopes(db: Session, ids: Collection[int]) -> None:
    """Two workers that meet the same statement must not each start a memory for it."""
    for id in sorted(ids):
        db.execute(select(func.pg_advisory_xact_lock(func.hashtext("memories"), id)))
