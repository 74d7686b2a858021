"""Follow the ties between memories, as far as the caller can read both ends."""

from collections.abc import Collection, Iterable, Sequence
from uuid import UUID

from sqlalchemy import Select, select
from sqlalchemy.orm import aliased

from brain.access.transactions import View
from brain.errors import NotFound
from brain.memory.lifecycles import lifecycle_in
from brain.store import tables as t
from brain.store.postgres import among

FALLEN = (t.Lifecycle.SUPERSEDED, t.Lifecycle.RETRACTED, t.Lifecycle.REJECTED)

NEAR, FAR = aliased(t.Assertion, name="near"), aliased(t.Assertion, name="far")


def find_memory(view: View, id: UUID) -> t.Memory:
    """The id of a proposal that was merged into another memory leads to that memory."""
    merged = view.select(t.Assertion).with_only_columns(t.Assertion.memory_id).where(t.Assertion.id == id)
    for named in (t.Memory.id == id, t.Memory.id.in_(merged)):
        query = view.select(t.Memory).where(named, t.Memory.assertions.any())
        if row := view.db.scalar(query.execution_options(populate_existing=True)):
            return row
    raise NotFound(f"there is no memory {id}")


def memories_by_id(view: View, ids: Iterable[UUID]) -> list[t.Memory]:
    places = {id: place for place, id in enumerate(dict.fromkeys(ids))}
    rows = view.db.scalars(view.select(t.Memory).where(among(t.Memory.id, places)))
    return sorted(rows, key=lambda row: places[row.id])


def assertions_in(view: View, memory: t.Memory) -> Sequence[t.Assertion]:
    query = view.select(t.Assertion).where(t.Assertion.memory_id == memory.id)
    query = query.order_by(t.Assertion.authority, t.Assertion.time, t.Assertion.statement)
    return view.db.scalars(query.execution_options(populate_existing=True)).all()


def tied(view: View, *kinds: t.TieKind) -> Select[UUID, UUID]:
    """Pairs of different memories: that of the `NEAR` assertion, which owns the tie, and that of the `FAR` one."""
    return (
        select(NEAR.memory_id.label("near"), FAR.memory_id.label("far"))
        .select_from(t.Tie)
        .join(NEAR, NEAR.id == t.Tie.assertion_id)
        .join(FAR, FAR.id == t.Tie.other_id)
        .where(view.permits(t.Tie), view.permits(FAR), t.Tie.kind.in_(kinds), NEAR.memory_id != FAR.memory_id)
    )


def touching(query: Select[UUID, UUID], ids: Collection[UUID]) -> Select[UUID, UUID]:
    return query.where(among(NEAR.memory_id, ids) | among(FAR.memory_id, ids))


def revisions_of(view: View, id: UUID) -> list[t.Memory]:
    """The memory with all that it replaced and all that replaced it, or was meant to, oldest first."""
    known, new = set[UUID](), {id}
    while new:
        known |= new
        new = {end for pair in view.db.execute(touching(tied(view, *t.SUPERSEDING), new)) for end in pair} - known
    query = view.select(t.Memory).join(t.Assertion).where(among(t.Memory.id, known))
    return list(dict.fromkeys(view.db.scalars(query.order_by(t.Assertion.time, t.Assertion.learned_at))))


def shaken(view: View, ids: Collection[UUID] | None = None) -> Select[UUID]:
    """The memories that derive from one that has fallen, and have not been approved again since."""
    basis = aliased(t.Memory)
    news = select(t.MemoryEvent.id).where(
        t.MemoryEvent.assertion_id == FAR.id,
        t.MemoryEvent.lifecycle == basis.lifecycle,
        t.MemoryEvent.learned_at > NEAR.reviewed_at,
    )
    query = tied(view, t.TieKind.DERIVES).join(basis, basis.id == FAR.memory_id).with_only_columns(NEAR.memory_id)
    query = query.where(lifecycle_in(view, basis).in_(FALLEN), NEAR.reviewed_at.is_(None) | news.exists())
    return query if ids is None else query.where(among(NEAR.memory_id, ids))
