"""Group assertions into memories. The result does not depend on the order in which they arrived.

1. Within a scope, assertions with the same words or a `same` tie form a cluster.
2. A cluster is split into groups at each time that it was superseded, so what is said again later is a new memory.
3. A group keeps the memory that it had. If two had the same one, it goes to the group that stayed in its scope, then
   to one that was reviewed, then to the older.
4. The memory's lifecycle comes from the latest review in this scope, else an admitted statement, else a review from
   before a move, else the best that admission gave. A live memory with a successor is superseded.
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
from brain.memory.neighbours import are_peers
from brain.memory.withdrawal import SUPERSEDED
from brain.store import tables as t
from brain.store.postgres import among

Group = list[t.Assertion]

_ADMISSION_ORDER = [t.Lifecycle.REJECTED, t.Lifecycle.QUARANTINED, t.Lifecycle.CANDIDATE, t.Lifecycle.ACTIVE]
# Each is made once, since an alias is slow on its first use.
_SEED = aliased(t.Assertion)
_OLD = aliased(t.Assertion), aliased(t.Scope)
_NEW = aliased(t.Assertion), aliased(t.Scope)


@dataclass(frozen=True, slots=True, order=True)
class Ending:
    since: datetime
    successor_id: UUID


def start_memories(db: Session, assertions: Sequence[t.Assertion]) -> None:
    """Store new assertions, each as a memory of its own until `rebuild_memories` has run."""
    for assertion in assertions:
        # A proposal's memory takes the proposal's id, so that the id still leads somewhere after a merge.
        assertion.memory_id = assertion.id if assertion.author else uuid4()
        db.add(t.Memory(id=assertion.memory_id, scope_id=assertion.scope_id, lifecycle=assertion.standing))
    db.flush()
    db.add_all(assertions)
    db.flush()


def rebuild_memories(db: Session, ids: Collection[UUID]) -> None:
    """Bring up to date every memory that these assertions bear on. The caller has locked their spaces."""
    if not ids:
        return
    assertions = find_connected(db, ids)
    query = select(t.Memory).where(among(t.Memory.id, {assertion.memory_id for assertion in assertions}))
    unclaimed = {row.id: row for row in db.scalars(query.execution_options(populate_existing=True))}
    endings = _find_endings(db, assertions)
    groups = [group for cluster in _cluster_assertions(db, assertions) for group in _split_at_endings(cluster, endings)]

    def has_moved(group: Group) -> bool:
        return all(unclaimed[assertion.memory_id].scope_id != assertion.scope_id for assertion in group)

    def priority(group: Group) -> tuple[bool, bool, datetime]:
        return has_moved(group), not any(assertion.reviewed_at for assertion in group), group[0].learned_at

    for group in sorted(groups, key=priority):
        _update_memory(db, _assign_memory(db, group, unclaimed), group, endings)
    db.flush()
    db.execute(delete(t.Memory).where(among(t.Memory.id, unclaimed)))
    _update_searchable(db, [said.id for said in assertions if said.author and not said.cited_parts])


def find_connected(db: Session, ids: Collection[UUID]) -> list[t.Assertion]:
    """The assertions, and all whose memory could change with them, oldest first."""
    known = set[UUID]()
    new = set(ids)
    said = t.Assertion
    while new:
        known |= new
        seeds = select(_SEED).where(among(_SEED.id, new))
        reached = union(
            select(said.id).where(said.memory_id.in_(seeds.with_only_columns(_SEED.memory_id))),
            select(said.id).where(
                tuple_(said.scope_id, said.key).in_(seeds.with_only_columns(_SEED.scope_id, _SEED.key))
            ),
            select(t.Tie.other_id).where(
                among(t.Tie.assertion_id, new), t.Tie.kind.in_([t.TieKind.SAME, *t.SUPERSEDING])
            ),
            select(t.Tie.assertion_id).where(among(t.Tie.other_id, new), t.Tie.kind == t.TieKind.SAME),
        )
        db.flush()
        new = set(db.scalars(reached)) - known
    query = select(said).where(among(said.id, known)).order_by(said.learned_at, said.time, said.statement)
    return list(db.scalars(query.execution_options(populate_existing=True)))


def _cluster_assertions(db: Session, assertions: Sequence[t.Assertion]) -> list[Group]:
    wording = {assertion.id: (assertion.scope_id, assertion.key) for assertion in assertions}
    parent = {key: key for key in wording.values()}

    def find_root(id: UUID) -> tuple[int, bytes]:
        key = wording[id]
        while parent[key] != key:
            key = parent[key]
        return key

    alike = select(t.Tie.assertion_id, t.Tie.other_id).where(t.Tie.kind == t.TieKind.SAME)
    alike = alike.where(among(t.Tie.assertion_id, wording))
    for one, other in db.execute(alike):
        if other in wording and wording[one][0] == wording[other][0]:
            parent[find_root(one)] = find_root(other)
    clusters = defaultdict(list)
    for assertion in assertions:
        clusters[find_root(assertion.id)].append(assertion)
    return list(clusters.values())


def _find_endings(db: Session, assertions: Sequence[t.Assertion]) -> dict[UUID, Ending]:
    """A successor counts only if all who read the older one can read it, and it is trusted at least as far."""
    (old, old_scope), (new, new_scope) = _OLD, _NEW
    shared = new_scope.holder.is_(None) & (new.standing == t.Lifecycle.ACTIVE)
    held_together = (new_scope.holder == old_scope.holder) & new.standing.in_(t.LIVE)
    query = (
        select(t.Tie.other_id, t.Tie.since, t.Tie.assertion_id)
        .join(old, old.id == t.Tie.other_id)
        .join(new, new.id == t.Tie.assertion_id)
        .join(old_scope, old_scope.id == old.scope_id)
        .join(new_scope, new_scope.id == new.scope_id)
        .where(
            among(t.Tie.other_id, (assertion.id for assertion in assertions)),
            t.Tie.kind.in_(t.SUPERSEDING),
            shared | held_together,
        )
        .where(are_peers(old_scope, new_scope))
    )
    return {id: Ending(since, by) for id, since, by in db.execute(query.order_by(t.Tie.since.desc())) if since}


def _split_at_endings(cluster: Group, endings: dict[UUID, Ending]) -> Iterable[Group]:
    cuts = sorted(endings[assertion.id].since for assertion in cluster if assertion.id in endings)
    by_end = defaultdict(list)
    for assertion in cluster:
        next_cut = next((cut for cut in cuts if cut > assertion.time), None)
        end = endings[assertion.id].since if assertion.id in endings else next_cut
        by_end[end].append(assertion)
    return by_end.values()


def _assign_memory(db: Session, group: Group, unclaimed: dict[UUID, t.Memory]) -> t.Memory:
    former = [unclaimed[assertion.memory_id] for assertion in group if assertion.memory_id in unclaimed]
    if former:
        return unclaimed.pop(min(former, key=lambda memory: memory.scope_id != group[0].scope_id).id)
    own_id = group[0].id if group[0].author and not db.get(t.Memory, group[0].id) else uuid4()
    memory = t.Memory(id=own_id, scope_id=group[0].scope_id, lifecycle=group[0].standing)
    db.add(memory)
    db.flush()
    return memory


def _update_memory(db: Session, memory: t.Memory, group: Group, endings: dict[UUID, Ending]) -> None:
    lifecycle = max(group, key=_precedence).standing
    previous = memory.lifecycle
    ending = min((endings[assertion.id] for assertion in group if assertion.id in endings), default=None)
    if lifecycle in t.LIVE and (ending or _is_withdrawn(group)):
        lifecycle = t.Lifecycle.SUPERSEDED
    memory.scope_id, memory.lifecycle = group[0].scope_id, lifecycle
    memory.until = ending.since if ending else None
    for assertion in group:
        assertion.memory_id = memory.id
    if lifecycle == t.Lifecycle.SUPERSEDED and previous != lifecycle:
        cause_id = ending.successor_id if ending else None
        record_event(db, t.EventKind.SUPERSEDED, group, lifecycle, valid_at=memory.until, cause_id=cause_id)


def _precedence(assertion: t.Assertion) -> tuple[int, float]:
    """The order of step 4: the highest decides the memory's lifecycle."""
    if assertion.reviewed_at:
        return 3 if assertion.reviewed_in == assertion.scope_id else 1, assertion.reviewed_at.timestamp()
    return 2 if assertion.standing == t.Lifecycle.ACTIVE else 0, _ADMISSION_ORDER.index(assertion.standing)


def _is_withdrawn(group: Group) -> bool:
    with_evidence = [assertion for assertion in group if assertion.passage_id]
    return all(assertion.remark == SUPERSEDED for assertion in with_evidence or group)


def _update_searchable(db: Session, ids: Collection[UUID]) -> None:
    """A proposal's own text is searchable only while its memory can be served."""
    if not ids:
        return
    served = t.Memory.lifecycle.in_([*t.LIVE, t.Lifecycle.SUPERSEDED])
    query = select(t.Part.artifact_id, served).join(t.Assertion, t.Assertion.part_id == t.Part.id).join(t.Memory)
    for artifact_id, searchable in db.execute(query.where(among(t.Assertion.id, ids), served != (t.Part.size > 0))):
        set_searchable(db, artifact_id, searchable)
