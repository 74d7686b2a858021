"""Tie assertions to the close neighbours that they restate or contradict.

Neighbours come from the same space and classification, held for review or not. Each scope gives its own few, so what a
caller cannot read never crowds out what they can. The models run before the lock is taken, and afterwards only for what
another worker has committed in between.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session, aliased

from brain.claims.relations import VERSION, Relation, relate
from brain.claims.vectors import embed_statement
from brain.memory.drafts import MemoryType
from brain.store import tables as t
from brain.store.postgres import among

MIN_SIMILARITY = 0.75
MIN_EXTRACTED_SIMILARITY = 0.90
MOST_JUDGED = 4
# Two tasks or outcomes in like words are usually two pieces of work.
TRANSIENT_TYPES = (MemoryType.TASK, MemoryType.QUESTION, MemoryType.OUTCOME)

Relations = dict[tuple[UUID, UUID], Relation]


def lock_spaces(db: Session, scope_ids: Collection[int]) -> None:
    """Whatever changes a space's memories holds this, so that two writers cannot each miss the other."""
    spaces = select(func.hashtext(t.Scope.space)).where(among(t.Scope.id, scope_ids))
    for space in sorted(set(db.scalars(spaces))):
        db.execute(select(func.pg_advisory_xact_lock(func.hashtext("memories"), space)))


def tie_to_neighbours(db: Session, assertions: Sequence[t.Assertion], *, also_lock: Collection[int] = ()) -> None:
    """Add `same` and `conflict` ties. The spaces stay locked until the transaction ends."""
    if not assertions:
        lock_spaces(db, also_lock)
        return
    scopes = {assertion.scope_id for assertion in assertions}
    peers = select(t.Assertion.id).where(t.Assertion.scope_id.in_(select_peer_scopes(scopes)))
    before = set(db.scalars(peers))
    found = _judge_all(db, assertions)
    lock_spaces(db, scopes.union(also_lock))
    after = set(db.scalars(peers))
    if added_meanwhile := after - before:
        found |= _judge_all(db, assertions, only=added_meanwhile)
    scope_of = {assertion.id: assertion.scope_id for assertion in assertions}
    rows = [
        {"assertion_id": id, "scope_id": scope_of[id], "other_id": other, "kind": t.TieKind(relation)}
        for (id, other), relation in found.items()
        if other in after
    ]
    if rows:
        db.execute(insert(t.Tie).values(judge_version=VERSION).on_conflict_do_nothing(), rows)


def select_peer_scopes(scope_ids: Collection[int]) -> Select[int]:
    """Select the scopes with the same space and classification as these, whoever holds them."""
    own = aliased(t.Scope)
    alike = (own.space == t.Scope.space) & (own.classification == t.Scope.classification)
    return select(t.Scope.id).join(own, alike).where(among(own.id, scope_ids))


def _judge_all(db: Session, assertions: Sequence[t.Assertion], only: Collection[UUID] | None = None) -> Relations:
    relations: Relations = {}
    for assertion in assertions:
        if assertion.type not in TRANSIENT_TYPES:
            for other_id, relation in _judge_neighbours(db, assertion, only):
                if relation != Relation.NEW:
                    relations[assertion.id, other_id] = relation
    return relations


def _judge_neighbours(
    db: Session, assertion: t.Assertion, only: Collection[UUID] | None
) -> Iterator[tuple[UUID, Relation]]:
    other, similarity = t.Assertion, similarity_to(assertion.statement)
    query = select(other.id, other.scope_id, other.statement, other.author).where(
        other.scope_id.in_(select_peer_scopes([assertion.scope_id])),
        other.key != assertion.key,
        other.type.not_in(TRANSIENT_TYPES),
        similarity >= MIN_SIMILARITY,
    )
    if assertion.author is None:
        query = query.where((similarity >= MIN_EXTRACTED_SIMILARITY) | other.author.is_not(None))
    if only is not None:
        query = query.where(among(other.id, only))
    judged: defaultdict[int, set[str]] = defaultdict(set)
    for id, scope_id, statement, author in db.execute(query.order_by(similarity.desc(), other.statement)):
        if statement in judged[scope_id] or len(judged[scope_id]) < MOST_JUDGED:
            judged[scope_id].add(statement)
            yield id, relate(assertion.statement, statement, wary=not (author and assertion.author))


def similarity_to(statement: str) -> ColumnElement[float]:
    return -t.Assertion.embedding.max_inner_product(embed_statement(statement))  # type: ignore[no-any-return]
