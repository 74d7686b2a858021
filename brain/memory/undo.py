"""Give an assertion back the lifecycle that it had before a review.

Admissions and reviews form a stack for each assertion, and an `undone` event takes off the top one.
"""

from collections.abc import Collection

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from brain.memory.admission import decide_admission
from brain.memory.storage import ensure_held_scope, place_proposal, regroup_moved_parts
from brain.store import tables as t

REVIEWS = (t.EventKind.REVIEWED, t.EventKind.RETRACTED)
ADMISSIONS = (t.EventKind.ADDED, t.EventKind.REVISED)


def list_rulings(db: Session, assertion: t.Assertion) -> list[t.MemoryEvent]:
    """Its admission and the reviews that have not been undone, oldest first."""
    sets_standing = t.MemoryEvent.kind.in_([*ADMISSIONS, *REVIEWS, t.EventKind.UNDONE])
    events = select(t.MemoryEvent).where(t.MemoryEvent.assertion_id == assertion.id, sets_standing)
    rulings: list[t.MemoryEvent] = []
    for event in db.scalars(events.order_by(t.MemoryEvent.learned_at)):
        rulings = rulings[:-1] if event.kind == t.EventKind.UNDONE else [*rulings, event]
    return rulings


def restore_standings(db: Session, rulings: dict[t.Assertion, list[t.MemoryEvent]]) -> None:
    """Make each assertion stand as the last of its rulings left it. The caller then rebuilds the memories."""
    for assertion, events in rulings.items():
        _restore_standing(db, assertion, events[-1] if events else None)
    regroup_moved_parts(db, _own_parts(rulings))


def _own_parts(assertions: Collection[t.Assertion]) -> list[int]:
    return [said.part_id for said in assertions if said.author and not said.cited_parts]


def _restore_standing(db: Session, assertion: t.Assertion, last: t.MemoryEvent | None) -> None:
    assertion.standing = (last or decide_admission(assertion.statement, assertion.type, assertion.authority)).lifecycle
    if last and last.kind in REVIEWS:
        assertion.reviewed_at = last.learned_at
        return
    assertion.reviewed_at, assertion.reviewed_in = None, None
    # A migrated note has an author too, but it is a document's, and was never held.
    if assertion.author and assertion.authority != t.Authority.DOCUMENT and assertion.standing != t.Lifecycle.ACTIVE:
        _hold_proposal(db, assertion, assertion.author)


def _hold_proposal(db: Session, proposal: t.Assertion, holder: str) -> None:
    if proposal.cited_parts:
        proposal.holder = holder
        place_proposal(db, proposal)
        return
    scope_id = ensure_held_scope(db, proposal.scope_id, holder)
    db.execute(update(t.Part).where(t.Part.id == proposal.part_id).values(scope_id=scope_id))
