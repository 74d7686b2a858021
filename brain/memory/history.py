"""What has happened to memories. Events are only ever added, and go only when their source is forgotten."""

from collections.abc import Iterable
from datetime import UTC, datetime
from uuid import UUID, uuid4

from pydantic import Field
from sqlalchemy import Select, insert, select
from sqlalchemy.orm import Session, aliased

from brain.access.caller import Caller
from brain.access.transactions import View
from brain.memory.admission import decide_admission
from brain.messages import Reply
from brain.store import tables as t
from brain.store.postgres import among


class Event(Reply):
    memory_id: UUID
    kind: t.EventKind
    lifecycle: t.Lifecycle = Field(description="What it left the memory, or this citation of it, as.")
    user: str | None
    agent: str | None
    reason: str | None
    valid_at: datetime = Field(description="Since when it has held.")
    learned_at: datetime = Field(description="When the brain learned of it.")


def record_event(
    db: Session,
    kind: t.EventKind,
    assertions: Iterable[t.Assertion],
    lifecycle: t.Lifecycle,
    *,
    by: Caller | None = None,
    reason: str | None = None,
    valid_at: datetime | None = None,
    cause_id: UUID | None = None,
) -> None:
    """Record one act, as a row for each assertion that it concerns."""
    db.flush()
    act = {"act": uuid4(), "kind": kind, "lifecycle": lifecycle, "reason": reason, "cause_id": cause_id}
    when = {"valid_at": valid_at or datetime.now(UTC), "user": by and by.user, "agent": by and by.agent}
    db.execute(insert(t.MemoryEvent), [act | when | {"assertion_id": a.id, "scope_id": a.scope_id} for a in assertions])


def record_additions(db: Session, assertions: Iterable[t.Assertion]) -> None:
    """Record that extracted assertions were added, each as an act of its own."""
    rows = [
        {
            "act": uuid4(),
            "kind": t.EventKind.ADDED,
            "lifecycle": assertion.standing,
            "reason": decide_admission(assertion.statement, assertion.type, assertion.authority).reason,
            "valid_at": assertion.time,
            "assertion_id": assertion.id,
            "scope_id": assertion.scope_id,
        }
        for assertion in assertions
    ]
    if rows:
        db.execute(insert(t.MemoryEvent), rows)


def select_events(view: View) -> Select[t.MemoryEvent, UUID]:
    """The events that the caller may see, each with its memory's id, oldest first. Rows of one `act` are one event."""
    cause = aliased(t.Assertion)
    readable_cause = select(cause.id).where(cause.id == t.MemoryEvent.cause_id, view.permits(cause)).exists()
    return (
        select(t.MemoryEvent, t.Assertion.memory_id)
        .join(t.Assertion, t.Assertion.id == t.MemoryEvent.assertion_id)
        .where(view.permits(t.MemoryEvent), t.MemoryEvent.cause_id.is_(None) | readable_cause)
        .order_by(t.MemoryEvent.learned_at, t.Assertion.statement)
    )


def list_events(view: View, memory_ids: Iterable[UUID]) -> list[Event]:
    rows = view.db.execute(select_events(view).where(among(t.Assertion.memory_id, memory_ids)))
    acts = {(row.act, memory_id): row for row, memory_id in rows}
    return [Event.model_validate(vars(row) | {"memory_id": memory_id}) for (_, memory_id), row in acts.items()]
