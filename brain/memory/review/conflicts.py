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
from brain.memory.lineage import TIE_SOURCE, TIE_TARGET, filter_ties, lifecycle_in, load_memories, select_ties
from brain.memory.views import Conflict, collect_citations, describe_memories, sort_newest_first
from brain.messages import Listing, Page
from brain.store import tables as t
from brain.store.pagination import page
from brain.store.postgres import among

UNDECIDED = (*t.LIVE, t.Lifecycle.QUARANTINED)

_SIDES = aliased(t.Memory), aliased(t.Memory)


class Conflicts(Page):
    conflicts: list[Conflict]


def list_conflicts(caller: Caller, request: Listing) -> Conflicts:
    """Open conflicts, newest first. A reviewer also sees those between proposals that wait for review."""
    with reading(caller, request.space, reviewing=True) as view:
        pairs = select_conflicts(view)
        order = pairs.c.time, pairs.c.statement, pairs.c.id
        ids, cursor = page(view.db, select(pairs.c.id), request, *order, descending=True)
        rows = view.db.execute(select(pairs).where(among(pairs.c.id, ids)).order_by(*(key.desc() for key in order)))
        conflicts = _describe_conflicts(view, Quoter(view), [(row.id, row.one, row.other) for row in rows])
        sides = [side for conflict in conflicts for side in conflict.memories]
        record_served(view, "memories", collect_citations(sides))
        return Conflicts(conflicts=conflicts, cursor=cursor)


def find_open_conflicts(
    view: View, quoter: Quoter, *, about: Collection[UUID], lifecycles: Collection[t.Lifecycle] = UNDECIDED
) -> list[Conflict]:
    if not about:
        return []
    pairs = select_conflicts(view, about, lifecycles)
    rows = view.db.execute(select(pairs).order_by(pairs.c.time.desc(), pairs.c.statement))
    return _describe_conflicts(view, quoter, [(row.id, row.one, row.other) for row in rows])


def select_conflicts(
    view: View, about: Collection[UUID] | None = None, lifecycles: Collection[t.Lifecycle] = UNDECIDED
) -> Subquery:
    """A row for each pair of memories, `one` and `other`. Its `id` is that of one of the ties between them."""
    one = func.least(TIE_SOURCE.memory_id, TIE_TARGET.memory_id, type_=Uuid)
    other = func.greatest(TIE_SOURCE.memory_id, TIE_TARGET.memory_id, type_=Uuid)
    query = select_ties(view, t.TieKind.CONFLICT, t.TieKind.COEXISTS)
    return (
        (query if about is None else filter_ties(query, about))
        .join(_SIDES[0], _SIDES[0].id == TIE_SOURCE.memory_id)
        .join(_SIDES[1], _SIDES[1].id == TIE_TARGET.memory_id)
        .where(*(lifecycle_in(view, side).in_(lifecycles) for side in _SIDES))
        .with_only_columns(
            func.min(t.Tie.id.cast(Text)).cast(Uuid).label("id"),
            one.label("one"),
            other.label("other"),
            func.max(func.greatest(TIE_SOURCE.time, TIE_TARGET.time, type_=TIE_SOURCE.time.type)).label("time"),
            func.min(func.least(TIE_SOURCE.statement, TIE_TARGET.statement, type_=Text)).label("statement"),
        )
        .group_by(one, other)
        .having(func.bool_and(t.Tie.kind == t.TieKind.CONFLICT))
        .having(func.bool_or(TIE_SOURCE.passage_id.is_not(None) & TIE_TARGET.passage_id.is_not(None)))
        .subquery()
    )


def _describe_conflicts(view: View, quoter: Quoter, pairs: Sequence[tuple[UUID, UUID, UUID]]) -> list[Conflict]:
    rows = load_memories(view, (id for _, *ends in pairs for id in ends))
    sides = {memory.id: memory for memory in describe_memories(view, quoter, rows)}
    return [
        Conflict(id=id, memories=sort_newest_first(sides[one], sides[other]))
        for id, one, other in pairs
        if one in sides and other in sides
    ]
