"""Append, seal and verify.

An entry is inserted unchained, in the transaction of the thing that it records, so that no request waits on the head
of the chain. `seal` then gives waiting entries their positions and links: each link is the SHA-256 of the one before
it and the entry's fields.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from uuid import UUID

from pydantic_core import to_jsonable_python
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from brain.access.caller import Caller
from brain.messages import Reply
from brain.store import tables as t
from brain.store.postgres import transaction

BATCH = 2000


class Verification(Reply):
    """Keep `head` somewhere else, and pass it to a later check to show that the tail has not been cut."""

    intact: bool
    entries: int
    head: str
    problem: str | None = None


def append(
    db: Session, caller: Caller, version: int, event: str, artifacts: Iterable[UUID], detail: Mapping[str, object]
) -> None:
    entry = t.LedgerEntry(
        time=datetime.now(UTC),
        user=caller.user,
        token_id=caller.token_id,
        agent=caller.agent,
        event=event,
        policy_version=version,
        artifacts=sorted(set(artifacts)),
        detail=to_jsonable_python(detail, bytes_mode="hex"),
    )
    db.add(entry)


def fingerprint(text: str) -> str:
    """What stands for a query or statement in the ledger."""
    return hashlib.sha256(text.encode()).hexdigest()


def seal() -> None:
    while _seal_batch() == BATCH:
        pass


def verify(db: Session, saved_head: str | None = None) -> Verification:
    count, link, found = 0, b"", saved_head in (None, "0:")
    sealed = select(t.LedgerEntry).where(t.LedgerEntry.position.is_not(None)).order_by(t.LedgerEntry.position)
    problem = None
    for entry in db.scalars(sealed.execution_options(yield_per=BATCH)):
        if entry.position != count + 1 or entry.link != _link(link, entry):
            problem = f"entry {count + 1} has been {'edited' if entry.position == count + 1 else 'removed'}"
            break
        count, link = entry.position, entry.link
        found |= saved_head == f"{count}:{link.hex()}"
    if not (problem or found):
        problem = "the saved head is not in the chain: its tail has been cut or rewritten"
    return Verification(intact=problem is None, entries=count, head=f"{count}:{link.hex()}", problem=problem)


def _seal_batch() -> int:
    entry = t.LedgerEntry
    with transaction() as db:
        db.execute(select(func.pg_advisory_xact_lock(func.hashtext("ledger"))))
        newest = select(entry.position, entry.link).where(entry.position.is_not(None)).order_by(entry.position.desc())
        position, link = db.execute(newest.limit(1)).first() or (0, b"")
        waiting = db.scalars(select(entry).where(entry.position.is_(None)).order_by(entry.time).limit(BATCH)).all()
        for unsealed in waiting:
            unsealed.position = position = (position or 0) + 1
            unsealed.link = link = _link(link or b"", unsealed)
        return len(waiting)


def _link(previous: bytes, entry: t.LedgerEntry) -> bytes:
    fields = [entry.position, entry.id, entry.time.astimezone(UTC), entry.user, entry.token_id, entry.agent]
    fields += [entry.event, entry.policy_version, entry.artifacts, entry.detail]  # type: ignore[list-item]
    return hashlib.sha256(previous + json.dumps(fields, default=str, sort_keys=True).encode()).digest()
