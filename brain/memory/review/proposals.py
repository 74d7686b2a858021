"""Propose a memory. A person's statement is admitted, and anyone else's is held for its person until it is reviewed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from uuid import UUID, uuid4

from sqlalchemy import select

from brain.access.caller import Caller
from brain.access.ledger import fingerprint
from brain.access.rights import Scope
from brain.access.storage import scope_id
from brain.access.transactions import Command
from brain.claims.relations import Relation
from brain.claims.vectors import embed_statement
from brain.errors import Conflict, Forbidden, Invalid
from brain.evidence.citations import cite
from brain.evidence.listing import find_artifact
from brain.evidence.places import passages_at
from brain.evidence.quotes import Quote, Quoter
from brain.index.managed import keep_text
from brain.memory import lineage
from brain.memory.admission import VERSION, decide_admission
from brain.memory.drafts import MemoryType
from brain.memory.extraction.cues import reason_in
from brain.memory.extraction.domains import domain_of
from brain.memory.groups import rebuild_memories, start_memories
from brain.memory.history import record_event
from brain.memory.neighbours import select_peer_scopes, tie_to_neighbours
from brain.memory.review.conflicts import find_open_conflicts
from brain.memory.review.views import Claim, Destination, Evidence, Proposal, Proposed
from brain.memory.review.writes import run_once, writing
from brain.memory.storage import hash_statement
from brain.memory.views import describe_memories, serve_memories
from brain.messages import Reply
from brain.store import tables as t
from brain.store.postgres import among
from connectors.locators import describe
from policies import names
from policies.facts import Action, Classification


class SavedProposal(Reply):
    id: UUID
    relation: Relation
    related: list[UUID]
    admission: str


def propose(caller: Caller, request: Proposal) -> Proposed:
    """Add a memory, or a citation to one that says the same. A contradiction opens a conflict."""
    with writing(replace(caller, agent=caller.agent or request.agent), request) as change:
        saved = run_once(change, request, SavedProposal, lambda: save_proposal(change, request, request))
        return describe_proposal(change, saved)


def save_proposal(
    change: Command, claim: Claim, destination: Destination, *, speaker: str | None = None
) -> SavedProposal:
    change.caller.require(Action.WRITE)
    cited = find_cited_passages(change, claim.evidence)
    earlier = [lineage.find_memory(change, claim.revises)] if claim.revises else []
    scope = choose_scope(change, destination, {row.scope_id for row in cited} | {row.scope_id for row in earlier})
    basis_memories = [lineage.find_memory(change, id) for id in claim.derives_from]
    bases = [basis for memory in basis_memories for basis in lineage.load_assertions(change, memory)]
    inherited = lineage.load_assertions(change, earlier[0])[0].type if earlier else MemoryType.FACT
    assertion = build_assertion(change.caller, claim, claim.type or inherited)
    assertion.session, assertion.speaker = destination.session, speaker or assertion.speaker
    admission = decide_admission(assertion.statement, assertion.type, assertion.authority)
    assertion.standing = admission.lifecycle
    store_assertion(change, assertion, scope, cited)
    kind = t.EventKind.REVISED if earlier else t.EventKind.ADDED
    lifecycle, reason = admission.lifecycle, admission.reason
    record_event(change.db, kind, [assertion], lifecycle, by=change.caller, reason=reason, valid_at=assertion.time)
    add_ties(change, [assertion], t.TieKind.DERIVES, bases)
    if claim.revises:
        _tie_revision(change, assertion, lineage.find_memory(change, claim.revises))
    rebuild_memories(change.db, [assertion.id])
    if claim.revises:
        _refuse_if_turned_down(change, assertion)
    relation, related = _find_relation(change, assertion)
    return SavedProposal(id=assertion.id, relation=relation, related=related, admission=admission.reason)


def describe_proposal(change: Command, saved: SavedProposal) -> Proposed:
    [memory] = serve_memories(change, [lineage.find_memory(change, saved.id)])
    related = [row.id for row in lineage.load_memories(change, saved.related)]
    return Proposed(**dict(memory), relation=saved.relation, related=related, admission=saved.admission)


def build_assertion(caller: Caller, claim: Claim, type: str) -> t.Assertion:
    own = t.Authority.AGENT if caller.agent else t.Authority.PERSON
    if claim.authority not in (None, own, t.Authority.AGENT, t.Authority.TOOL, t.Authority.WEB):
        raise Forbidden(
            f"authority comes from who is calling: yours is {own}, and you may only lower it to tool or web"
        )
    return t.Assertion(
        id=uuid4(),
        key=hash_statement(claim.statement),
        type=type,
        statement=claim.statement,
        embedding=embed_statement(claim.statement).tolist(),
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


def store_assertion(change: Command, assertion: t.Assertion, scope: Scope, cited: Sequence[t.Passage]) -> None:
    """Store it with its evidence, or with its own text, and tie it to its neighbours. This locks the space."""
    is_held = assertion.standing != t.Lifecycle.ACTIVE
    holder = change.caller.user if is_held or any(change.rights.scopes[row.scope_id].holder for row in cited) else None
    assertion.scope_id = scope_id(change, replace(scope, holder=holder))
    if cited:
        assertion.cited_parts = sorted({row.part_id for row in cited})
        assertion.holder = holder if is_held else None
    else:
        cited = [_store_statement(change, assertion)]
    assertion.part_id = cited[0].part_id
    assertion.passage_id = cited[0].id
    assertion.cites = [row.id for row in cited]
    assertion.follows_id = assertion.part_id if cited[0].scope_id == assertion.scope_id else None
    start_memories(change.db, [assertion])
    tie_to_neighbours(change.db, [assertion])
    change.record(
        "memory.propose",
        artifacts=[row.part.artifact_id for row in cited],
        memory=assertion.id,
        statement=fingerprint(assertion.statement),
        lifecycle=assertion.standing,
        admission=VERSION,
    )


def add_ties(
    change: Command,
    sources: Sequence[t.Assertion],
    kind: t.TieKind,
    targets: Sequence[t.Assertion],
    since: datetime | None = None,
) -> None:
    for source in sources:
        for target in set(targets):
            tie = t.Tie(assertion_id=source.id, scope_id=source.scope_id, other_id=target.id, kind=kind, since=since)
            change.db.add(tie)
    change.db.flush()


def _store_statement(change: Command, assertion: t.Assertion) -> t.Passage:
    voice = f"{assertion.agent}, for {assertion.author}" if assertion.agent else assertion.author
    passage = keep_text(change, assertion.scope_id, assertion.statement, title=f"Stated by {voice}")
    passage.part.artifact.time = assertion.time
    return passage


def _tie_revision(change: Command, assertion: t.Assertion, earlier: t.Memory) -> None:
    if earlier.lifecycle not in t.LIVE:
        raise Conflict(f"memory {earlier.id} is {earlier.lifecycle}; `brain memory show --latest` gives what holds now")
    add_ties(change, [assertion], t.TieKind.REVISES, lineage.load_assertions(change, earlier), assertion.time)


def _refuse_if_turned_down(change: Command, assertion: t.Assertion) -> None:
    """A revision that repeats a rejected memory would end the old one and leave nothing in its place."""
    memory = lineage.find_memory(change, assertion.id)
    if assertion.standing in t.LIVE and memory.lifecycle not in t.LIVE:
        raise Conflict(f"this says the same as memory {memory.id}, which is {memory.lifecycle}")


def _find_relation(change: Command, assertion: t.Assertion) -> tuple[Relation, list[UUID]]:
    memory = lineage.find_memory(change, assertion.id)
    quoter = Quoter(change)
    same_ties = lineage.select_ties(change, t.TieKind.SAME)
    restated = change.db.execute(same_ties.where(lineage.TIE_SOURCE.id == assertion.id))
    worded_alike = t.Memory.assertions.any(t.Assertion.key == assertion.key)
    twins = change.select(t.Memory).where(
        t.Memory.scope_id.in_(select_peer_scopes([memory.scope_id])),
        t.Memory.scope_id != memory.scope_id,
        t.Memory.lifecycle.in_(t.LIVE),
        worded_alike | t.Memory.id.in_([target for _, target in restated]),
    )
    same = describe_memories(change, quoter, change.db.scalars(twins).all())
    if same or len(lineage.load_assertions(change, memory)) > 1:
        return Relation.SAME, [twin.id for twin in same]
    conflicts = find_open_conflicts(change, quoter, about=[memory.id])
    rivals = [side.id for conflict in conflicts for side in conflict.memories if side.id != memory.id]
    return Relation.CONFLICT if rivals else Relation.NEW, rivals


MOST_PASSAGES = 5


def find_cited_passages(change: Command, evidence: Sequence[Evidence]) -> list[t.Passage]:
    """The passages that hold the quotes. Their parts cannot move until the change commits."""
    rows = list(dict.fromkeys(quote.row for item in evidence for quote in _locate_quote(change, item)))
    parts = select(t.Part.id, t.Part.scope_id).where(among(t.Part.id, (row.part_id for row in rows)))
    scopes = dict(change.db.execute(parts.with_for_update(read=True, key_share=True)).all())
    if any(scopes.get(row.part_id) != row.scope_id for row in rows):
        raise Invalid("the evidence has just been moved; try again")
    return rows


def choose_scope(change: Command, asked: Destination, bound_to: Collection[int]) -> Scope:
    """A proposal stays in the scope of what it cites or revises. Otherwise it could show that more widely."""
    homes = {change.rights.scopes[id].shared for id in bound_to}
    if len(homes) > 1:
        raise Invalid(
            "its evidence, and any memory that it revises, must all be in one space and classification, "
            "and have the same readers at any service that they are from"
        )
    home = next(iter(homes), None) or Scope(_choose_default_space(change), Classification.INTERNAL)
    scope = replace(home, space=asked.space or home.space, classification=asked.classification or home.classification)
    if homes and scope != home:
        raise Invalid(f"it must be kept with what it cites or revises: in {home.space}, as {home.classification}")
    for action in (Action.WRITE, Action.READ):
        change.require_scope(action, scope)
    return scope


def _choose_default_space(change: Command) -> str:
    private = names.private_space(change.caller.user)
    caller = change.caller
    return private if caller.covers(Action.READ, private) else caller.spaces[0]


def _locate_quote(change: Command, evidence: Evidence) -> list[Quote]:
    """The shortest run of passages that holds the quote."""
    artifact = find_artifact(change, evidence.artifact_id)
    quotes = Quoter(change).quote(passages_at(change, artifact, evidence.locator))
    words = _normalize(evidence.quote)
    for length in range(1, MOST_PASSAGES + 1):
        for start in range(len(quotes) - length + 1):
            run = quotes[start : start + length]
            if words in _normalize(cite(run).quote):
                return run
    raise Invalid(
        f"{artifact.name} does not say that at {describe(evidence.locator)}; "
        f"quote it exactly, from at most {MOST_PASSAGES} passages"
    )


def _normalize(text: str) -> str:
    return re.sub(r"\s+", " ", text).casefold()
