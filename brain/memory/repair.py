"""Split the memories that an earlier version of the sameness check merged wrongly. No source is read.

1. Each `same` tie of an earlier version is judged again, and is dropped, or made a conflict, if it no longer holds.
2. Whatever was done to a merged memory (a review, a revision, a derivation) was recorded on all of its assertions, but
   was meant for the one whose words were shown. It is taken from those that say something else.
3. An assertion that loses a review gets its earlier lifecycle back. A proposal that the review released is held again.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from brain.claims.relations import VERSION, Relation, relate
from brain.memory.groups import find_connected, rebuild_memories
from brain.memory.neighbours import lock_spaces
from brain.memory.undo import REVIEWS, list_rulings, restore_standings
from brain.store import tables as t
from brain.store.postgres import among, transaction

SECONDS_PER_RUN = 10
OUTDATED: ColumnElement[bool] = (t.Tie.kind == t.TieKind.SAME) & (t.Tie.judge_version < VERSION)

ById = dict[UUID, t.Assertion]


def repair_merges() -> None:
    """Repair what a short while allows, a few memories to a transaction. The schedule comes back for the rest."""
    deadline = time.monotonic() + SECONDS_PER_RUN
    while time.monotonic() < deadline:
        with transaction() as db:
            id = db.scalar(select(t.Tie.assertion_id).where(OUTDATED).limit(1))
            if id is None:
                return
            _repair_around(db, id)


def _repair_around(db: Session, id: UUID) -> None:
    lock_spaces(db, {assertion.scope_id for assertion in find_connected(db, [id])})
    assertions = {assertion.id: assertion for assertion in find_connected(db, [id])}
    if not _rejudge_ties(db, assertions):
        return
    _drop_misplaced_ties(db, assertions)
    unreviewed = _drop_misplaced_events(db, assertions)
    restore_standings(db, {assertion: list_rulings(db, assertion) for assertion in unreviewed})
    rebuild_memories(db, assertions)


def _rejudge_ties(db: Session, assertions: ById) -> bool:
    """Return whether any tie was dropped."""
    is_split = False
    for tie in db.scalars(select(t.Tie).where(OUTDATED, among(t.Tie.assertion_id, assertions))).all():
        relation = _relate_assertions(assertions[tie.assertion_id], assertions[tie.other_id])
        if relation == Relation.SAME:
            tie.judge_version = VERSION
            continue
        is_split = True
        db.delete(tie)
        if relation == Relation.CONFLICT:
            ends = {"assertion_id": tie.assertion_id, "scope_id": tie.scope_id, "other_id": tie.other_id}
            conflict = insert(t.Tie).values(**ends, kind=t.TieKind.CONFLICT, judge_version=VERSION)
            db.execute(conflict.on_conflict_do_nothing())
    return is_split


def _drop_misplaced_ties(db: Session, assertions: ById) -> None:
    """A tie that someone made to or from a memory has a row for each assertion that the memory then had."""
    made = select(t.Tie).where(t.Tie.kind.in_([*t.SUPERSEDING, t.TieKind.DERIVES]))
    for own_end, far_end in ((t.Tie.other_id, t.Tie.assertion_id), (t.Tie.assertion_id, t.Tie.other_id)):
        acts = defaultdict[object, dict[t.Assertion, UUID]](dict)
        for tie, own_id, far_id in db.execute(made.add_columns(own_end, far_end).where(among(own_end, assertions))):
            assertion = assertions[own_id]
            acts[far_id, tie.kind, tie.since, assertion.memory_id][assertion] = tie.id
        for ties in acts.values():
            misplaced = [ties[other] for other in _find_wrongly_merged(db, list(ties))]
            db.execute(delete(t.Tie).where(among(t.Tie.id, misplaced)))


def _drop_misplaced_events(db: Session, assertions: ById) -> set[t.Assertion]:
    """Return the assertions that lost a review."""
    acts = defaultdict[UUID, dict[t.Assertion, t.MemoryEvent]](dict)
    for event in db.scalars(select(t.MemoryEvent).where(among(t.MemoryEvent.assertion_id, assertions))):
        acts[event.act][assertions[event.assertion_id]] = event
    unreviewed = set()
    for events in acts.values():
        for assertion in _find_wrongly_merged(db, list(events)):
            db.delete(events[assertion])
            if events[assertion].kind in REVIEWS:
                unreviewed.add(assertion)
    return unreviewed


def _find_wrongly_merged(db: Session, merged: Sequence[t.Assertion]) -> list[t.Assertion]:
    """Those of a memory's assertions that do not say what the memory was shown as saying."""

    def precedence(said: t.Assertion) -> tuple[bool, bool, int, datetime, str, int, str]:
        has_newer = any(other.part_id == said.part_id and other.learned_at > said.learned_at for other in merged)
        was_rewritten = said.passage_id is None and has_newer
        uri, ordinal = _locate_assertion(db, said)
        return was_rewritten, said.remark is not None, said.authority.rank, said.time, uri, ordinal, said.statement

    shown = min(merged, key=precedence)
    return [said for said in merged if _relate_assertions(shown, said) != Relation.SAME]


def _locate_assertion(db: Session, assertion: t.Assertion) -> tuple[str, int]:
    passage = db.get(t.Passage, assertion.passage_id) if assertion.passage_id else None
    return db.get_one(t.Part, assertion.part_id).artifact.uri, passage.ordinal if passage else 0


def _relate_assertions(one: t.Assertion, other: t.Assertion) -> Relation:
    if one.key == other.key:
        return Relation.SAME
    return relate(one.statement, other.statement, wary=not (one.author and other.author))
