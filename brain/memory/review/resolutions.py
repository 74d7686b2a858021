"""Settle a conflict: keep one side, keep both, or merge them into new text that cites both."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import Field, model_validator
from sqlalchemy import select, update

from brain.access.caller import Caller
from brain.access.transactions import Command
from brain.errors import Conflict, Invalid, NotFound
from brain.evidence.quotes import Quoter
from brain.memory.admission import Risk, assess_risk
from brain.memory.groups import rebuild_memories
from brain.memory.history import record_event
from brain.memory.lineage import TIE_SOURCE, TIE_TARGET, find_memory, select_ties
from brain.memory.review import reviews
from brain.memory.review.conflicts import select_conflicts
from brain.memory.review.proposals import add_ties, build_assertion, store_assertion
from brain.memory.review.reviews import Decided, Reviewed, Verdict
from brain.memory.review.views import Claim, Statement
from brain.memory.review.writes import Write, run_once, writing
from brain.memory.views import quote_assertions
from brain.messages import Text
from brain.store import tables as t
from brain.store.postgres import among
from policies.facts import Action

Side = Sequence[t.Assertion]


class Resolution(Write):
    keep: UUID | Literal["both"] | None = Field(None, description="The memory that holds, or `both`.")
    merge: Statement | None = Field(None, description="New text that takes the place of both.")
    reason: Text | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if (self.keep is None) == (self.merge is None):
            raise ValueError("give either what to keep, or the merged text")
        return self


def resolve(caller: Caller, id: UUID, request: Resolution) -> Reviewed:
    """What holds comes first in the reply. A side that loses is superseded, or rejected if it was still held."""
    with writing(caller, request) as change:
        decided = run_once(change, request, Decided, lambda: _resolve(change, id, request), about=id)
        return reviews.describe_reviewed(change, decided)


def _resolve(change: Command, id: UUID, request: Resolution) -> Decided:
    memories = _lock_sides(change, id)
    if isinstance(request.keep, UUID):
        kept = find_memory(change, request.keep)
        if kept not in memories:
            raise Invalid(f"memory {request.keep} is not a side of this conflict")
        memories.sort(key=lambda memory: memory is not kept)
    one, other = (reviews.load_for_review(change, memory) for memory in memories)
    change.record("memory.resolve", conflict=id, keep=request.keep, memories=[memory.id for memory in memories])
    merged = [_merge_sides(change, request.merge, one, other)] if request.merge else []
    if request.keep == "both":
        _keep_both(change, one, other)
    elif request.keep:
        _keep_one(change, one, other)
    pairs = [(one, other), (other, one)] + [([assertion], one) for assertion in merged]
    kind = t.EventKind.RESOLVED
    for side, rival in pairs:
        lifecycle = find_memory(change, side[0].id).lifecycle
        record_event(change.db, kind, side, lifecycle, by=change.caller, reason=request.reason, cause_id=rival[0].id)
    return Decided(ids=[assertion.id for assertion in (*merged, one[0], other[0])])


def _lock_sides(change: Command, id: UUID) -> list[t.Memory]:
    change.see_proposals()
    ties = select_ties(change, t.TieKind.CONFLICT, t.TieKind.COEXISTS).where(t.Tie.id == id)
    ends = change.db.execute(ties.with_only_columns(TIE_SOURCE.id, TIE_TARGET.id)).first()
    if ends is None:
        raise NotFound(f"there is no conflict {id}")
    memories = reviews.lock_for_review(change, list(ends))
    scopes = [change.rights.scopes[memory.scope_id] for memory in memories]
    for scope in scopes:
        change.require_scope(Action.REVIEW, scope)
    pairs = select_conflicts(change, [memories[0].id])
    ids = [memory.id for memory in memories]
    if not change.db.scalar(select(pairs.c.id).where(among(pairs.c.one, ids), among(pairs.c.other, ids))):
        raise Conflict(f"conflict {id} has been settled already; `brain memory explain {ids[0]}` says how")
    if scopes[0].shared != scopes[1].shared:
        raise Invalid("its sides are in different spaces or classifications by now; review each one by itself")
    return memories


def _keep_one(change: Command, winner: Side, loser: Side) -> None:
    reviews.apply_verdict(change, winner, Verdict.APPROVE, None)
    if change.rights.scopes[loser[0].scope_id].holder:
        reviews.apply_verdict(change, loser, Verdict.REJECT, "it lost a conflict")
        return
    won_at, lost_at = (max(assertion.time for assertion in side) for side in (winner, loser))
    _supersede(change, winner, loser, won_at if won_at > lost_at else datetime.now(UTC))


def _keep_both(change: Command, one: Side, other: Side) -> None:
    for side in (one, other):
        reviews.apply_verdict(change, side, Verdict.APPROVE, None)
    ids = [assertion.id for assertion in (*one, *other)]
    between = among(t.Tie.assertion_id, ids) & among(t.Tie.other_id, ids) & (t.Tie.kind == t.TieKind.CONFLICT)
    change.db.execute(update(t.Tie).where(between).values(kind=t.TieKind.COEXISTS))


def _merge_sides(change: Command, text: str, one: Side, other: Side) -> t.Assertion:
    if assess_risk(text, one[0].type) == Risk.STEERING:
        raise Invalid(f"the merged text reads as {Risk.STEERING}")
    for side in (one, other):
        reviews.apply_verdict(change, side, Verdict.APPROVE, None)
    ids = [find_memory(change, side[0].id).id for side in (one, other)]
    by_memory = quote_assertions(change, Quoter(change), ids)
    shown = [by_memory[id][0] for id in ids]
    if not all(quoted.quotes for quoted in shown):
        raise Conflict("one side has gone stale, so there is nothing of it to cite")
    merged = build_assertion(change.caller, Claim(statement=text), one[0].type)
    # Review never raises authority, so the merged text takes the lowest of the reviewer's and the two sides'.
    authorities = [merged.authority, *(quoted.assertion.authority for quoted in shown)]
    merged.authority = max(authorities, key=lambda authority: authority.rank)
    merged.standing = t.Lifecycle.ACTIVE
    merged.tags = sorted({tag for assertion in (*one, *other) for tag in assertion.tags})
    cited = list(dict.fromkeys(quote.row for quoted in shown for quote in quoted.quotes))
    store_assertion(change, merged, change.rights.scopes[one[0].scope_id].shared, cited)
    record_event(change.db, t.EventKind.ADDED, [merged], merged.standing, by=change.caller, valid_at=merged.time)
    _supersede(change, [merged], [*one, *other], merged.time)
    return merged


def _supersede(change: Command, winner: Side, loser: Side, since: datetime) -> None:
    add_ties(change, winner, t.TieKind.REPLACES, loser, since)
    rebuild_memories(change.db, [assertion.id for assertion in winner])
