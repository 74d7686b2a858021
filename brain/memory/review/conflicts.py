"""The contradictions that nobody has settled."""

from collections.abc import Collection, Sequence
from uuid import UUID

from sqlalchemy import Text, Uuid, func, select
from sqlalchemy.orm import aliased
from sqlalchemy.sql.selectable import Subquery

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.evidence.citations import record_served
from brain.evidence.quotes import Quoter
from brain.memory.lifecycles import lifecycle_in
from brain.memory.lineage import FAR, NEAR, memories_by_id, tied, touching
from brain.memory.views import Conflict, citations_in, describe_memories, newer_first
from brain.messages import Listing, Page
from brain.store import tables as t
from brain.store.pagination import page
from brain.store.postgres import among

UNDECIDED = (*t.LIVE, t.Lifecycle.QUARANTINED)


class Conflicts(Page):
    conflicts: list[Conflict]


def list_conflicts(caller: Caller, request: Listing) -> Conflicts:
    """Open conflicts, newest first. A reviewer also sees those between proposals that wait for review."""
    with reading(caller, request.space, reviewing=True) as view:
        pairs = disputes(view)
        order = pairs.c.time, pairs.c.statement, pairs.c.id
        ids, cursor = page(view.db, select(pairs.c.id), request, *order, descending=True)
        rows = view.db.execute(select(pairs).where(among(pairs.c.id, ids)).order_by(*(key.desc() for key in order)))
        conflicts = _described(view, Quoter(view), [(row.id, row.one, row.other) for row in rows])
        record_served(view, "memories", citations_in([side for each in conflicts for side in each.memories]))
        return Conflicts(conflicts=conflicts, cursor=cursor)


def open_conflicts(
    view: View, quoter: Quoter, *, about: Collection[UUID], lifecycles: Collection[t.Lifecycle] = UNDECIDED
) -> list[Conflict]:
    pairs = disputes(view, about, lifecycles)
    rows = view.db.execute(select(pairs).order_by(pairs.c.time.desc(), pairs.c.statement))
    return _described(view, quoter, [(row.id, row.one, row.other) for row in rows])


def disputes(
    view: View, about: Collection[UUID] | None = None, lifecycles: Collection[t.Lifecycle] = UNDECIDED
) -> Subquery:
    """A row for each pair of memories, `one` and `other`. Its `id` is that of one of the ties between them."""
    sides = aliased(t.Memory), aliased(t.Memory)
    one = func.least(NEAR.memory_id, FAR.memory_id, type_=Uuid)
    other = func.greatest(NEAR.memory_id, FAR.memory_id, type_=Uuid)
    query = tied(view, t.TieKind.CONFLICT, t.TieKind.COEXISTS)
    return (
        (query if about is None else touching(query, about))
        .join(sides[0], sides[0].id == NEAR.memory_id)
        .join(sides[1], sides[1].id == FAR.memory_id)
        .where(*(lifecycle_in(view, side).in_(lifecycles) for side in sides))
        .with_only_columns(
            func.min(t.Tie.id.cast(Text)).cast(Uuid).label("id"),
            one.label("one"),
            other.label("other"),
            func.max(func.greatest(NEAR.time, FAR.time, type_=NEAR.time.type)).label("time"),
            func.min(func.least(NEAR.statement, FAR.statement, type_=Text)).label("statement"),
        )
        .group_by(one, other)
        .having(func.bool_and(t.Tie.kind == t.TieKind.CONFLICT))
        .having(func.bool_or(NEAR.passage_id.is_not(None) & FAR.passage_id.is_not(None)))
        .subquery()
    )


def _described(view: View, quoter: Quoter, pairs: Sequence[tuple[UUID, UUID, UUID]]) -> list[Conflict]:
    rows = memories_by_id(view, (id for _, *ends in pairs for id in ends))
    sides = {memory.id: memory for memory in describe_memories(view, quoter, rows)}
    return [
        Conflict(id=id, memories=newer_first(sides[one], sides[other]))
        for id, one, other in pairs
        if one in sides and other in sides
    ]
