"""Propose a memory. A person's statement is admitted, and anyone else's is held for its person until it is reviewed."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from uuid import UUID, uuid4

from brain.access.caller import Caller
from brain.access.ledger import fingerprint
from brain.access.rights import Scope
from brain.access.storage import scope_id
from brain.access.transactions import Command
from brain.claims.relations import Relation
from brain.claims.vectors import vector_of
from brain.errors import Conflict, Forbidden
from brain.evidence.citations import record_served
from brain.evidence.quotes import Quoter
from brain.index.managed import keep_text
from brain.memory import lineage
from brain.memory.admission import VERSION, admit
from brain.memory.drafts import MemoryType
from brain.memory.extraction.cues import reason_in
from brain.memory.extraction.domains import domain_of
from brain.memory.groups import settle, start_memories
from brain.memory.history import note
from brain.memory.neighbours import kin_of, tie_up
from brain.memory.review.conflicts import open_conflicts
from brain.memory.review.evidence import cited_passages, scope_for
from brain.memory.review.views import Claim, Destination, Proposal, Proposed
from brain.memory.review.writes import once, writing
from brain.memory.storage import key_of
from brain.memory.views import describe_memories
from brain.messages import Reply
from brain.store import tables as t
from policies.facts import Action


class Lodged(Reply):
    id: UUID
    relation: Relation
    related: list[UUID]
    admission: str


def propose(caller: Caller, request: Proposal) -> Proposed:
    """Add a memory, or a citation to one that says the same. A contradiction opens a conflict."""
    with writing(replace(caller, agent=caller.agent or request.agent), request) as change:
        return report(change, once(change, request, Lodged, lambda: lodge(change, request, request)))


def lodge(change: Command, claim: Claim, destination: Destination, *, speaker: str | None = None) -> Lodged:
    if Action.WRITE not in change.caller.actions:
        raise Forbidden("this token may not write")
    cited = cited_passages(change, claim.evidence)
    earlier = [lineage.find_memory(change, claim.revises)] if claim.revises else []
    scope = scope_for(change, destination, {row.scope_id for row in cited} | {row.scope_id for row in earlier})
    bases = [
        each for id in claim.derives_from for each in lineage.assertions_in(change, lineage.find_memory(change, id))
    ]
    inherited = lineage.assertions_in(change, earlier[0])[0].type if earlier else MemoryType.FACT
    assertion = drafted(change.caller, claim, claim.type or inherited)
    assertion.session, assertion.speaker = destination.session, speaker or assertion.speaker
    admission = admit(assertion.statement, assertion.type, assertion.authority)
    assertion.standing = admission.lifecycle
    enter(change, assertion, scope, cited)
    kind = t.EventKind.REVISED if earlier else t.EventKind.ADDED
    note(
        change.db,
        kind,
        [assertion],
        assertion.standing,
        by=change.caller,
        reason=admission.reason,
        valid_at=assertion.time,
    )
    tie(change, [assertion], t.TieKind.DERIVES, bases)
    if claim.revises:
        _revise(change, assertion, lineage.find_memory(change, claim.revises))
    settle(change.db, [assertion.id])
    if claim.revises:
        _refuse_if_turned_down(change, assertion)
    relation, related = _relation(change, assertion)
    return Lodged(id=assertion.id, relation=relation, related=related, admission=admission.reason)


def report(change: Command, lodged: Lodged) -> Proposed:
    [memory] = describe_memories(change, Quoter(change), [lineage.find_memory(change, lodged.id)], stale=True)
    record_served(change, "memories", memory.evidence)
    related = [row.id for row in lineage.memories_by_id(change, lodged.related)]
    return Proposed(**dict(memory), relation=lodged.relation, related=related, admission=lodged.admission)


def drafted(caller: Caller, claim: Claim, type: str) -> t.Assertion:
    own = t.Authority.AGENT if caller.agent else t.Authority.PERSON
    if claim.authority not in (None, own, t.Authority.AGENT, t.Authority.TOOL, t.Authority.WEB):
        raise Forbidden(
            f"authority comes from who is calling: yours is {own}, and you may only lower it to tool or web"
        )
    return t.Assertion(
        id=uuid4(),
        key=key_of(claim.statement),
        type=type,
        statement=claim.statement,
        embedding=vector_of(claim.statement).tolist(),
        because=reason_in(claim.statement),
        domain=domain_of(claim.statement),
        tags=claim.tags,
        confidence=claim.confidence,
        authority=claim.authority or own,
        speaker=caller.agent or caller.user,
        author=caller.user,
        agent=caller.agent,
        time=claim.valid_from or datetime.now(UTC),
    )


def enter(change: Command, assertion: t.Assertion, scope: Scope, cited: Sequence[t.Passage]) -> None:
    """Store it on its evidence, or on its own text, and tie it to its neighbours. Returns with the space locked."""
    is_held = assertion.standing != t.Lifecycle.ACTIVE
    holder = change.caller.user if is_held or any(change.rights.scopes[row.scope_id].holder for row in cited) else None
    assertion.scope_id = scope_id(change, replace(scope, holder=holder))
    if cited:
        assertion.cited_parts = sorted({row.part_id for row in cited})
        assertion.holder = holder if is_held else None
    else:
        cited = [_own_statement(change, assertion)]
    assertion.part_id, assertion.passage_id, assertion.cites = cited[0].part_id, cited[0].id, [row.id for row in cited]
    assertion.follows_id = assertion.part_id if cited[0].scope_id == assertion.scope_id else None
    start_memories(change.db, [assertion])
    tie_up(change.db, [assertion])
    change.record(
        "memory.propose",
        artifacts=[row.part.artifact_id for row in cited],
        memory=assertion.id,
        statement=fingerprint(assertion.statement),
        lifecycle=assertion.standing,
        admission=VERSION,
    )


def tie(
    change: Command,
    these: Sequence[t.Assertion],
    kind: t.TieKind,
    those: Sequence[t.Assertion],
    since: datetime | None = None,
) -> None:
    for one in these:
        for other in set(those):
            change.db.add(t.Tie(assertion_id=one.id, scope_id=one.scope_id, other_id=other.id, kind=kind, since=since))
    change.db.flush()


def _own_statement(change: Command, assertion: t.Assertion) -> t.Passage:
    voice = f"{assertion.agent}, for {assertion.author}" if assertion.agent else assertion.author
    passage = keep_text(change, assertion.scope_id, assertion.statement, title=f"Stated by {voice}")
    passage.part.artifact.time = assertion.time
    return passage


def _revise(change: Command, assertion: t.Assertion, earlier: t.Memory) -> None:
    if earlier.lifecycle not in t.LIVE:
        raise Conflict(f"memory {earlier.id} is {earlier.lifecycle}; `brain memory show --latest` gives what holds now")
    tie(change, [assertion], t.TieKind.REVISES, lineage.assertions_in(change, earlier), assertion.time)


def _refuse_if_turned_down(change: Command, assertion: t.Assertion) -> None:
    """Or a revision could end a memory and leave nothing in its place."""
    memory = lineage.find_memory(change, assertion.id)
    if assertion.standing in t.LIVE and memory.lifecycle not in t.LIVE:
        raise Conflict(f"this says the same as memory {memory.id}, which is {memory.lifecycle}")


def _relation(change: Command, assertion: t.Assertion) -> tuple[Relation, list[UUID]]:
    memory, quoter = lineage.find_memory(change, assertion.id), Quoter(change)
    restated = change.db.execute(lineage.tied(change, t.TieKind.SAME).where(lineage.NEAR.id == assertion.id))
    worded_alike = t.Memory.assertions.any(t.Assertion.key == assertion.key)
    twins = change.select(t.Memory).where(
        t.Memory.scope_id.in_(kin_of([memory.scope_id])),
        t.Memory.scope_id != memory.scope_id,
        t.Memory.lifecycle.in_(t.LIVE),
        worded_alike | t.Memory.id.in_([far for _, far in restated]),
    )
    same = describe_memories(change, quoter, change.db.scalars(twins).all())
    if same or len(lineage.assertions_in(change, memory)) > 1:
        return Relation.SAME, [each.id for each in same]
    conflicts = open_conflicts(change, quoter, about=[memory.id])
    rivals = [side.id for conflict in conflicts for side in conflict.memories if side.id != memory.id]
    return Relation.CONFLICT if rivals else Relation.NEW, rivals
