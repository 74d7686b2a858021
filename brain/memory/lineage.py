"""Load memories, and follow the ties between them as far as the caller can read both ends."""

from collections.abc import Collection, Iterable, Sequence
from uuid import UUID

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, case, literal, select
from sqlalchemy.orm import aliased

from brain.access.transactions import View
from brain.errors import NotFound
from brain.store import tables as t
from brain.store.postgres import among

ENDED = (t.Lifecycle.SUPERSEDED, t.Lifecycle.RETRACTED, t.Lifecycle.REJECTED)

TIE_SOURCE, TIE_TARGET = aliased(t.Assertion, name="near"), aliased(t.Assertion, name="far")
_BASIS = aliased(t.Memory, name="basis")


def find_memory(view: View, id: UUID) -> t.Memory:
    """The id of a proposal that was merged into another memory leads to that memory."""
    merged = view.select(t.Assertion).with_only_columns(t.Assertion.memory_id).where(t.Assertion.id == id)
    for named in (t.Memory.id == id, t.Memory.id.in_(merged)):
        query = view.select(t.Memory).where(named, t.Memory.assertions.any())
        if row := view.db.scalar(query.execution_options(populate_existing=True)):
            return row
    raise NotFound(f"there is no memory {id}")


def load_memories(view: View, ids: Iterable[UUID]) -> list[t.Memory]:
    positions = {id: position for position, id in enumerate(dict.fromkeys(ids))}
    if not positions:
        return []
    rows = view.db.scalars(view.select(t.Memory).where(among(t.Memory.id, positions)))
    return sorted(rows, key=lambda row: positions[row.id])


def load_assertions(view: View, memory: t.Memory) -> Sequence[t.Assertion]:
    query = view.select(t.Assertion).where(t.Assertion.memory_id == memory.id)
    query = query.order_by(t.Assertion.authority, t.Assertion.time, t.Assertion.statement)
    return view.db.scalars(query.execution_options(populate_existing=True)).all()


def select_ties(view: View, *kinds: t.TieKind) -> Select[UUID, UUID]:
    """Select the ids of the two memories that each tie joins, where they differ. `TIE_SOURCE` owns the tie."""
    return (
        select(TIE_SOURCE.memory_id.label("near"), TIE_TARGET.memory_id.label("far"))
        .select_from(t.Tie)
        .join(TIE_SOURCE, TIE_SOURCE.id == t.Tie.assertion_id)
        .join(TIE_TARGET, TIE_TARGET.id == t.Tie.other_id)
        .where(
            view.permits(t.Tie),
            view.permits(TIE_TARGET),
            t.Tie.kind.in_(kinds),
            TIE_SOURCE.memory_id != TIE_TARGET.memory_id,
        )
    )


def filter_ties(query: Select[UUID, UUID], ids: Collection[UUID]) -> Select[UUID, UUID]:
    return query.where(among(TIE_SOURCE.memory_id, ids) | among(TIE_TARGET.memory_id, ids))


def load_revisions(view: View, id: UUID) -> list[t.Memory]:
    """The memory with all that it replaced and all that replaced it, or was meant to, oldest first."""
    known, new = set[UUID](), {id}
    while new:
        known |= new
        pairs = view.db.execute(filter_ties(select_ties(view, *t.SUPERSEDING), new))
        new = {end for pair in pairs for end in pair} - known
    query = view.select(t.Memory).join(t.Assertion).where(among(t.Memory.id, known))
    return list(dict.fromkeys(view.db.scalars(query.order_by(t.Assertion.time, t.Assertion.learned_at))))


def select_undermined(view: View, ids: Collection[UUID] | None = None) -> Select[UUID]:
    """Select the memories that derive from one that has ended, and have not been approved again since."""
    ended_after_review = select(t.MemoryEvent.id).where(
        t.MemoryEvent.assertion_id == TIE_TARGET.id,
        t.MemoryEvent.lifecycle == _BASIS.lifecycle,
        t.MemoryEvent.learned_at > TIE_SOURCE.reviewed_at,
    )
    ties = select_ties(view, t.TieKind.DERIVES).join(_BASIS, _BASIS.id == TIE_TARGET.memory_id)
    query = ties.with_only_columns(TIE_SOURCE.memory_id).where(lifecycle_in(view, _BASIS).in_(ENDED))
    query = query.where(TIE_SOURCE.reviewed_at.is_(None) | ended_after_review.exists())
    return query if ids is None else query.where(among(TIE_SOURCE.memory_id, ids))


def lifecycle_in(view: View, memory: type[t.Memory] = t.Memory) -> SQLColumnExpression[t.Lifecycle]:
    """A memory's lifecycle at the view's `as_of`. Reviews are always today's.

    What was superseded only later, or by a source that does not say when, was still active.
    """
    if view.as_of is None:
        return memory.lifecycle
    ended_later: ColumnElement[bool] = memory.until.is_(None) | (memory.until > view.as_of)
    in_force = literal(t.Lifecycle.ACTIVE, t.Memory.lifecycle.type)
    return case(((memory.lifecycle == t.Lifecycle.SUPERSEDED) & ended_later, in_force), else_=memory.lifecycle)
