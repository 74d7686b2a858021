"""Approve, reject, quarantine or retract memories. A review changes the lifecycle, and never the authority.

To overrule an earlier review, a reviewer names the lifecycle that they saw. So of two who act at once, the second is
told what the first did.
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Self
from uuid import UUID

from pydantic import Field, model_validator
from sqlalchemy import func, select, update

from brain.access.caller import Caller
from brain.access.storage import scope_id
from brain.access.transactions import Command
from brain.errors import Conflict, Forbidden
from brain.evidence.quotes import Quoter
from brain.memory.groups import rebuild_memories
from brain.memory.history import record_event
from brain.memory.lineage import find_memory, load_assertions
from brain.memory.neighbours import lock_spaces
from brain.memory.review.writes import Write, run_once, writing
from brain.memory.storage import place_proposal, regroup_moved_parts
from brain.memory.undo import REVIEWS, list_rulings, restore_standings
from brain.memory.views import Memory, quote_assertions, serve_memories
from brain.messages import Reply, Text
from brain.store import tables as t
from brain.store.postgres import among
from policies.facts import Action


class Verdict(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    QUARANTINE = "quarantine"
    RETRACT = "retract"
    UNDO = "undo"


OUTCOMES = {
    Verdict.APPROVE: t.Lifecycle.ACTIVE,
    Verdict.REJECT: t.Lifecycle.REJECTED,
    Verdict.QUARANTINE: t.Lifecycle.QUARANTINED,
    Verdict.RETRACT: t.Lifecycle.RETRACTED,
}


class Review(Write):
    ids: list[UUID] = Field(min_length=1, max_length=1000, description="Either all are reviewed, or none is.")
    verdict: Verdict
    reason: Text | None = Field(None, description="Needed for all but `approve` and `undo`.")
    was: t.Lifecycle | None = Field(None, description="The lifecycle that you saw. Needed to overrule a review.")

    @model_validator(mode="after")
    def _has_reason(self) -> Self:
        if self.verdict not in (Verdict.APPROVE, Verdict.UNDO) and not self.reason:
            raise ValueError(f"give a reason to {self.verdict} a memory")
        return self


class Reviewed(Reply):
    memories: list[Memory]


class Decided(Reply):
    """It holds the ids of assertions, because those of memories change in a merge."""

    ids: list[UUID]


def review(caller: Caller, request: Review) -> Reviewed:
    """Give a verdict on memories, or `undo` your last. An author may also retract what only they have said."""
    act = _undo if request.verdict == Verdict.UNDO else _review
    with writing(caller, request) as change:
        return describe_reviewed(change, run_once(change, request, Decided, lambda: act(change, request)))


def describe_reviewed(change: Command, decided: Decided) -> Reviewed:
    change.see_proposals()
    rows = list(dict.fromkeys(find_memory(change, id) for id in decided.ids))
    return Reviewed(memories=serve_memories(change, rows))


def lock_for_review(change: Command, ids: Sequence[UUID]) -> list[t.Memory]:
    """Lock the memories' spaces, create any scope that an approval will need, and load the memories afresh."""
    change.see_proposals()
    scopes = {find_memory(change, id).scope_id for id in ids}
    for id in scopes:
        scope_id(change, change.rights.scopes[id].shared)
    lock_spaces(change.db, scopes)
    change.reload_rights()
    change.see_proposals()
    return list(dict.fromkeys(find_memory(change, id) for id in ids))


def load_for_review(change: Command, memory: t.Memory) -> list[t.Assertion]:
    """The memory's assertions, led by the one whose words a reviewer sees."""
    said = load_assertions(change, memory)
    shown = quote_assertions(change, Quoter(change), [memory.id])[memory.id][0].assertion
    return sorted(said, key=lambda assertion: assertion is not shown)


def apply_verdict(change: Command, said: Sequence[t.Assertion], verdict: Verdict, reason: str | None) -> None:
    """An approval covers only the assertions worded as the first is, and releases held ones to their space."""
    caller = change.caller
    scope = change.rights.scopes[said[0].scope_id]
    if verdict == Verdict.APPROVE and caller.agent and any(_is_own(caller, assertion) for assertion in said):
        raise Forbidden("an agent may not approve its own proposal")
    if verdict == Verdict.APPROVE:
        said = [assertion for assertion in said if assertion.key == said[0].key]
    releases = verdict == Verdict.APPROVE and scope.holder is not None
    home = scope_id(change, replace(scope, holder=None)) if releases else said[0].scope_id
    now = change.db.scalar(select(func.clock_timestamp()))
    for assertion in said:
        assertion.standing, assertion.reviewed_at, assertion.reviewed_in = OUTCOMES[verdict], now, home
    kind = t.EventKind.RETRACTED if verdict == Verdict.RETRACT else t.EventKind.REVIEWED
    record_event(change.db, kind, said, OUTCOMES[verdict], by=caller, reason=reason)
    _record_verdict(change, said, verdict)
    if releases:
        _release_to_space(change, said, home)
    rebuild_memories(change.db, [assertion.id for assertion in said])


def _review(change: Command, request: Review) -> Decided:
    reviewed = [(memory, load_for_review(change, memory)) for memory in lock_for_review(change, request.ids)]
    for memory, said in reviewed:
        withdraws = request.verdict == Verdict.RETRACT and all(_is_own(change.caller, assertion) for assertion in said)
        change.require_scope(Action.WRITE if withdraws else Action.REVIEW, change.rights.scopes[memory.scope_id])
        _check_is_open(memory, said, request, withdraws=withdraws)
    for _, said in reviewed:
        apply_verdict(change, said, request.verdict, request.reason)
    return Decided(ids=[said[0].id for _, said in reviewed])


def _undo(change: Command, request: Review) -> Decided:
    ids = []
    for memory in lock_for_review(change, request.ids):
        change.require_scope(Action.REVIEW, change.rights.scopes[memory.scope_id])
        earlier = _find_earlier_rulings(change, memory)
        said = list(earlier)
        _record_verdict(change, said, Verdict.UNDO)
        restore_standings(change.db, earlier)
        for lifecycle in {assertion.standing for assertion in said}:
            restored = [assertion for assertion in said if assertion.standing == lifecycle]
            record_event(change.db, t.EventKind.UNDONE, restored, lifecycle, by=change.caller, reason=request.reason)
        rebuild_memories(change.db, [assertion.id for assertion in said])
        ids.append(said[0].id)
    return Decided(ids=ids)


def _find_earlier_rulings(change: Command, memory: t.Memory) -> dict[t.Assertion, list[t.MemoryEvent]]:
    """The assertions that the memory's last verdict was on, each with the rulings that came before it."""
    rulings = {assertion: list_rulings(change.db, assertion) for assertion in load_assertions(change, memory)}
    verdicts = {assertion: events[-1] for assertion, events in rulings.items() if events and events[-1].kind in REVIEWS}
    last = max(verdicts.values(), key=lambda event: event.learned_at, default=None)
    if last is None:
        raise Conflict(f"memory {memory.id} has no verdict to undo")
    if last.user != change.caller.user or change.caller.agent not in (None, last.agent):
        raise Conflict(f"the last verdict on memory {memory.id} is not yours; to overrule it, give another")
    settlements = select(t.MemoryEvent).where(among(t.MemoryEvent.assertion_id, (said.id for said in rulings)))
    since = settlements.where(t.MemoryEvent.kind == t.EventKind.RESOLVED, t.MemoryEvent.learned_at >= last.learned_at)
    if change.db.scalar(select(since.exists())):
        raise Conflict(f"a conflict over memory {memory.id} has been settled since; to change it, give a new verdict")
    return {assertion: rulings[assertion][:-1] for assertion, event in verdicts.items() if event.act == last.act}


def _record_verdict(change: Command, said: Sequence[t.Assertion], verdict: Verdict) -> None:
    sources = select(t.Part.artifact_id).where(among(t.Part.id, (assertion.part_id for assertion in said)))
    change.record("memory.review", artifacts=change.db.scalars(sources), memory=said[0].memory_id, verdict=verdict)


def _check_is_open(memory: t.Memory, said: Sequence[t.Assertion], request: Review, *, withdraws: bool) -> None:
    lifecycle = memory.lifecycle
    as_shown = [assertion for assertion in said if assertion.key == said[0].key]
    if lifecycle == t.Lifecycle.ACTIVE and all(assertion.standing != lifecycle for assertion in as_shown):
        # The approved words are gone, and these wait for a review of their own.
        lifecycle, said = said[0].standing, as_shown
    if lifecycle == t.Lifecycle.SUPERSEDED:
        raise Conflict(f"memory {memory.id} is superseded; revise or retract what took its place")
    if request.was not in (None, lifecycle):
        raise Conflict(f"memory {memory.id} is {lifecycle} by now, and not {request.was}")
    if request.verdict == Verdict.RETRACT:
        if lifecycle != t.Lifecycle.ACTIVE and not (withdraws and lifecycle == t.Lifecycle.CANDIDATE):
            raise Conflict(f"memory {memory.id} is {lifecycle}, and only an active one can be retracted")
    elif request.was is None and any(assertion.reviewed_at for assertion in said):
        raise Conflict(
            f"memory {memory.id} has been reviewed and is {lifecycle}; to overrule that, pass `--was {lifecycle}`"
        )


def _is_own(caller: Caller, assertion: t.Assertion) -> bool:
    return assertion.author == caller.user and caller.agent in (None, assertion.agent)


def _release_to_space(change: Command, said: Sequence[t.Assertion], home: int) -> None:
    statements = [assertion.part_id for assertion in said if not assertion.cited_parts]
    for assertion in said:
        assertion.holder = None
        place_proposal(change.db, assertion)
    change.db.execute(update(t.Part).where(among(t.Part.id, statements)).values(scope_id=home))
    regroup_moved_parts(change.db, statements)
