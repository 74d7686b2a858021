"""Work out memories from assertions and their ties. The result does not depend on the order in which they came.

1. Within a scope, assertions with the same words or a `same` tie form a cluster.
2. A supersession cuts a cluster in time: what is said again afterwards is a new memory, and not the old one revived.
3. A piece keeps the memory that it had. Where two claim one, the piece that stayed in its scope wins, then one that was
   reviewed, then the older.
4. Its lifecycle is that of its weightiest assertion: the latest review in this scope, else an admitted statement, else
   a review from before a move, else the best that admission gave. A live memory with a successor is superseded.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID, uuid4

from sqlalchemy import delete, select, tuple_, union
from sqlalchemy.orm import Session, aliased

from brain.index.managed import set_searchable
from brain.memory.history import record_event
from brain.memory.withdrawal import SUPERSEDED
from brain.store import tables as t
from brain.store.postgres import among

Group = list[t.Assertion]

_ADMISSION_ORDER = [t.Lifecycle.REJECTED, t.Lifecycle.QUARANTINED, t.Lifecycle.CANDIDATE, t.Lifecycle.ACTIVE]


@dataclass(frozen=True, slots=True, order=True)
class Ending:
    since: datetime
    successor_id: UUID


def start_memories(db: Session, assertions: Sequence[t.Assertion]) -> None:
    """Store new assertions, each as a memory of its own until `rebuild_memories` has run.

    A proposal's memory takes its id, so that the id still leads somewhere after a merge.
    """
    for assertion in assertions:
        assertion.memory_id = assertion.id if assertion.author else uuid4()
    db.add_all(t.Memory(id=each.memory_id, scope_id=each.scope_id, lifecycle=each.standing) for each in assertions)
    db.flush()
    db.add_all(assertions)
    db.flush()


def rebuild_memories(db: Session, ids: Collection[UUID]) -> None:
    """Bring up to date every memory that these assertions bear on. The caller has locked their spaces."""
    assertions = find_connected(db, ids)
    query = select(t.Memory).where(among(t.Memory.id, {each.memory_id for each in assertions}))
    unclaimed = {row.id: row for row in db.scalars(query.execution_options(populate_existing=True))}
    endings = _find_endings(db, assertions)
    pieces = [piece for cluster in _cluster_assertions(db, assertions) for piece in _split_at_endings(cluster, endings)]

    def has_moved(piece: Group) -> bool:
        return all(unclaimed[each.memory_id].scope_id != each.scope_id for each in piece)

    def priority(piece: Group) -> tuple[bool, bool, datetime]:
        return has_moved(piece), not any(assertion.reviewed_at for assertion in piece), piece[0].learned_at

    for piece in sorted(pieces, key=priority):
        _update_memory(db, _assign_memory(db, piece, unclaimed), piece, endings)
    db.flush()
    db.execute(delete(t.Memory).where(among(t.Memory.id, unclaimed)))
    _update_searchable(db, [each.id for each in assertions if each.author and not each.cited_parts])


def find_connected(db: Session, ids: Collection[UUID]) -> list[t.Assertion]:
    """The assertions, and all whose memory could change with them, oldest first."""
    known, new, a, seed = set[UUID](), set(ids), t.Assertion, aliased(t.Assertion)
    while new:
        known |= new
        seeds = select(seed).where(among(seed.id, new))
        reached = union(
            select(a.id).where(a.memory_id.in_(seeds.with_only_columns(seed.memory_id))),
            select(a.id).where(tuple_(a.scope_id, a.key).in_(seeds.with_only_columns(seed.scope_id, seed.key))),
            select(t.Tie.other_id).where(
                among(t.Tie.assertion_id, new), t.Tie.kind.in_([t.TieKind.SAME, *t.SUPERSEDING])
            ),
            select(t.Tie.assertion_id).where(among(t.Tie.other_id, new), t.Tie.kind == t.TieKind.SAME),
        )
        db.flush()
        new = set(db.scalars(reached)) - known
    query = select(a).where(among(a.id, known)).order_by(a.learned_at, a.time, a.statement)
    return list(db.scalars(query.execution_options(populate_existing=True)))


def _cluster_assertions(db: Session, assertions: Sequence[t.Assertion]) -> list[Group]:
    wording = {each.id: (each.scope_id, each.key) for each in assertions}
    leader = {place: place for place in wording.values()}

    def root(id: UUID) -> tuple[int, bytes]:
        place = wording[id]
        while leader[place] != place:
            place = leader[place]
        return place

    alike = select(t.Tie.assertion_id, t.Tie.other_id).where(
        among(t.Tie.assertion_id, wording), t.Tie.kind == t.TieKind.SAME
    )
    for one, other in db.execute(alike):
        if other in wording and wording[one][0] == wording[other][0]:
            leader[root(one)] = root(other)
    clusters = defaultdict(list)
    for assertion in assertions:
        clusters[root(assertion.id)].append(assertion)
    return list(clusters.values())


def _find_endings(db: Session, assertions: Sequence[t.Assertion]) -> dict[UUID, Ending]:
    """A successor counts only if all who read the older one can read it, and it is trusted at least as far."""
    old, new, old_scope, new_scope = aliased(t.Assertion), aliased(t.Assertion), aliased(t.Scope), aliased(t.Scope)
    shared = new_scope.holder.is_(None) & (new.standing == t.Lifecycle.ACTIVE)
    held_together = (new_scope.holder == old_scope.holder) & new.standing.in_(t.LIVE)
    query = (
        select(t.Tie.other_id, t.Tie.since, t.Tie.assertion_id)
        .join(old, old.id == t.Tie.other_id)
        .join(new, new.id == t.Tie.assertion_id)
        .join(old_scope, old_scope.id == old.scope_id)
        .join(new_scope, new_scope.id == new.scope_id)
        .where(
            among(t.Tie.other_id, (each.id for each in assertions)),
            t.Tie.kind.in_(t.SUPERSEDING),
            shared | held_together,
        )
        .where(old_scope.space == new_scope.space, old_scope.classification == new_scope.classification)
    )
    return {id: Ending(since, by) for id, since, by in db.execute(query.order_by(t.Tie.since.desc())) if since}


def _split_at_endings(cluster: Group, endings: dict[UUID, Ending]) -> Iterable[Group]:
    cuts = sorted(endings[each.id].since for each in cluster if each.id in endings)
    eras = defaultdict(list)
    for each in cluster:
        later = (cut for cut in cuts if cut > each.time)
        eras[endings[each.id].since if each.id in endings else next(later, None)].append(each)
    return eras.values()


def _assign_memory(db: Session, piece: Group, unclaimed: dict[UUID, t.Memory]) -> t.Memory:
    held = [unclaimed[each.memory_id] for each in piece if each.memory_id in unclaimed]
    if held:
        return unclaimed.pop(min(held, key=lambda memory: memory.scope_id != piece[0].scope_id).id)
    own_id = piece[0].id if piece[0].author and not db.get(t.Memory, piece[0].id) else uuid4()
    db.add(memory := t.Memory(id=own_id, scope_id=piece[0].scope_id, lifecycle=piece[0].standing))
    db.flush()
    return memory


def _update_memory(db: Session, memory: t.Memory, piece: Group, endings: dict[UUID, Ending]) -> None:
    lifecycle, was = max(piece, key=_precedence).standing, memory.lifecycle
    ending = min((endings[each.id] for each in piece if each.id in endings), default=None)
    if lifecycle in t.LIVE and (ending or _is_withdrawn(piece)):
        lifecycle = t.Lifecycle.SUPERSEDED
    memory.scope_id, memory.lifecycle = piece[0].scope_id, lifecycle
    memory.until = ending.since if ending else None
    for assertion in piece:
        assertion.memory_id = memory.id
    if lifecycle == t.Lifecycle.SUPERSEDED and was != lifecycle:
        cause_id = ending.successor_id if ending else None
        record_event(db, t.EventKind.SUPERSEDED, piece, lifecycle, valid_at=memory.until, cause_id=cause_id)


def _precedence(assertion: t.Assertion) -> tuple[int, float]:
    if assertion.reviewed_at:
        return 3 if assertion.reviewed_in == assertion.scope_id else 1, assertion.reviewed_at.timestamp()
    return 2 if assertion.standing == t.Lifecycle.ACTIVE else 0, _ADMISSION_ORDER.index(assertion.standing)


def _is_withdrawn(piece: Group) -> bool:
    return all(each.remark == SUPERSEDED for each in [each for each in piece if each.passage_id] or piece)


def _update_searchable(db: Session, ids: Collection[UUID]) -> None:
    """A proposal's own text is searchable only while its memory can be served."""
    served = t.Memory.lifecycle.in_([*t.LIVE, t.Lifecycle.SUPERSEDED])
    query = select(t.Part.artifact_id, served).join(t.Assertion, t.Assertion.part_id == t.Part.id).join(t.Memory)
    for artifact_id, searchable in db.execute(query.where(among(t.Assertion.id, ids), served != (t.Part.size > 0))):
        set_searchable(db, artifact_id, searchable)
