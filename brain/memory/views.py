"""Memories as a caller sees them: worded and cited from the evidence that still stands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, StrEnum, auto
from uuid import UUID

from pydantic import Field
from sqlalchemy import func, select

from brain.access.transactions import View
from brain.evidence.citations import cite, record_served
from brain.evidence.origins import availability_now
from brain.evidence.quotes import Quote, Quoter, passages_of
from brain.evidence.views import Citation
from brain.memory.lineage import lifecycle_in, select_undermined
from brain.memory.profiles.figures import find_correspondence_scopes
from brain.memory.withdrawal import SUPERSEDED
from brain.messages import Reply
from brain.store import tables as t
from brain.store.postgres import among
from policies.facts import Classification

MOST_CITATIONS = 20
UNDERMINED = "it rests on a memory that no longer holds"


class Grade(StrEnum):
    SINGLE_SOURCE = "single_source"
    CORROBORATED = "corroborated"
    OFFICIAL = "official"


class Memory(Reply):
    id: UUID
    type: str
    statement: str
    lifecycle: t.Lifecycle
    admitted: bool = Field(description="It is active, or was until it was superseded or went stale.")
    authority: t.Authority
    grade: Grade
    space: str
    classification: Classification
    held_for: str | None = Field(description="Until it is approved, only this person and reviewers see it.")
    domain: str
    tags: list[str]
    speaker: str | None
    agent: str | None
    time: datetime = Field(description="Since when it has held.")
    last_said: datetime
    until: datetime | None = Field(description="When something else took its place.")
    closed: bool = Field(description="A later outcome has ended this task.")
    attributed: bool = Field(description="It is from a correspondence space: someone's claim, and not a fact.")
    caution: str | None = Field(description="Why it is stale, or may no longer hold.")
    evidence: list[Citation]


class Conflict(Reply):
    """Memories that cannot both hold, newer first. One between two spaces is found on reading, and has no `id`."""

    id: UUID | None = None
    memories: list[Memory]


class Trust(IntEnum):
    """Whether an assertion's exact words were approved or admitted, in it or in another. Highest first."""

    APPROVED = auto()
    ADMITTED = auto()
    UNREVIEWED = auto()


@dataclass(frozen=True, slots=True)
class QuotedAssertion:
    """An assertion with its checked quotes. It has none if any passage that it cites is gone."""

    assertion: t.Assertion
    quotes: list[Quote]
    trust: Trust


@dataclass(frozen=True, slots=True)
class _Facts:
    """What is looked up once for a whole batch of memories."""

    lifecycles: dict[UUID, t.Lifecycle]
    closed: set[UUID]
    undermined: set[UUID]
    correspondence_scopes: set[int]


def describe_memories(view: View, quoter: Quoter, rows: Sequence[t.Memory], *, stale: bool = False) -> list[Memory]:
    """Describe the memories whose evidence is still in its source, and with `stale` the others too."""
    if not rows:
        return []
    quoted = quote_assertions(view, quoter, [row.id for row in rows])
    states = select(t.Memory.id, lifecycle_in(view)).where(view.permits(t.Memory), among(t.Memory.id, quoted))
    facts = _Facts(
        lifecycles=dict(view.db.execute(states).all()),
        closed=_find_closed_tasks(view, quoted),
        undermined=set(view.db.scalars(select_undermined(view, quoted))),
        correspondence_scopes=find_correspondence_scopes(view),
    )
    asserted = [row for row in rows if row.id in quoted]
    return [_describe(view, row, quoted[row.id], facts) for row in asserted if stale or quoted[row.id][0].quotes]


def serve_memories(view: View, rows: Sequence[t.Memory], *, stale: bool = True) -> list[Memory]:
    """Describe memories for a reply, and record in the ledger that their evidence was served."""
    memories = describe_memories(view, Quoter(view), rows, stale=stale)
    record_served(view, "memories", collect_citations(memories))
    return memories


def quote_assertions(view: View, quoter: Quoter, ids: Sequence[UUID]) -> dict[UUID, list[QuotedAssertion]]:
    """Each memory's assertions that can still be quoted, or all if none can. The first gives the memory's wording."""
    query = view.select(t.Assertion).where(among(t.Assertion.memory_id, ids))
    assertions = view.db.scalars(query.where(view.had_happened(t.Assertion.time))).all()
    cited = passages_of(view).where(among(t.Passage.id, {id for assertion in assertions for id in assertion.cites}))
    quotes = {quote.row.id: quote for quote in quoter.quote(view.db.scalars(cited))}
    trusted = _find_trusted_wordings(view, ids)
    found = defaultdict(list)
    for said in assertions:
        stands = quotes.keys() >= set(said.cites)
        trust = trusted.get((said.memory_id, said.key), Trust.UNREVIEWED)
        found[said.memory_id].append(QuotedAssertion(said, [quotes[id] for id in said.cites] if stands else [], trust))
    quotable = {id: [quoted for quoted in group if quoted.quotes] for id, group in found.items()}
    return {id: sorted(quotable[id] or group, key=_precedence) for id, group in found.items()}


def sort_newest_first(*memories: Memory) -> list[Memory]:
    return sorted(memories, key=lambda memory: (memory.last_said, memory.statement), reverse=True)


def collect_citations(memories: Sequence[Memory]) -> list[Citation]:
    return [citation for memory in memories for citation in memory.evidence]


def _find_trusted_wordings(view: View, ids: Sequence[UUID]) -> dict[tuple[UUID, bytes], Trust]:
    said = t.Assertion
    query = (
        select(said.memory_id, said.key, func.count(said.reviewed_at))
        .where(view.permits(said), among(said.memory_id, ids), said.standing == t.Lifecycle.ACTIVE)
        .group_by(said.memory_id, said.key)
    )
    return {(id, key): Trust.APPROVED if reviews else Trust.ADMITTED for id, key, reviews in view.db.execute(query)}


def _find_closed_tasks(view: View, by_memory: dict[UUID, list[QuotedAssertion]]) -> set[UUID]:
    tasks = [quoted.assertion for found in by_memory.values() for quoted in found if quoted.assertion.closed_by]
    if not tasks:
        return set()
    query = select(t.Assertion.id).where(view.permits(t.Assertion), view.had_happened(t.Assertion.time))
    outcomes = set(view.db.scalars(query.where(among(t.Assertion.id, (task.closed_by for task in tasks)))))
    return {task.memory_id for task in tasks if task.closed_by in outcomes}


def _precedence(quoted: QuotedAssertion) -> tuple[bool, Trust, bool, int, datetime, list[tuple[str, int]], str]:
    said = quoted.assertion
    places = [(quote.artifact.uri, quote.row.ordinal) for quote in quoted.quotes]
    is_withdrawn, has_remark = said.remark == SUPERSEDED, said.remark is not None
    return is_withdrawn, quoted.trust, has_remark, said.authority.rank, said.time, places, said.statement


def _describe(view: View, row: t.Memory, assertions: list[QuotedAssertion], facts: _Facts) -> Memory:
    lifecycle = facts.lifecycles[row.id]
    said = [quoted.assertion for quoted in assertions]
    first = said[0]
    scope = view.rights.scopes[row.scope_id]
    is_stale = not assertions[0].quotes
    # A resumed or forked log repeats earlier messages, and a repeat is not more evidence.
    distinct: dict[tuple[bytes, str | None], Quote] = {}
    for quoted in assertions:
        for quote in quoted.quotes:
            voice = quote.artifact.title if quote.artifact.is_managed else None
            distinct.setdefault((quote.row.digest, voice), quote)
    is_trusted = assertions[0].trust != Trust.UNREVIEWED
    if lifecycle == t.Lifecycle.ACTIVE and not is_trusted:
        lifecycle = first.standing  # an approval covers the words that were approved, and no others
    remark = UNDERMINED if row.id in facts.undermined else first.remark
    if lifecycle in t.LIVE and (replacement := _find_replacement(assertions)):
        lifecycle, remark = t.Lifecycle.SUPERSEDED, replacement
    return Memory(
        id=row.id,
        type=first.type,
        statement=first.statement,
        lifecycle=t.Lifecycle.STALE if is_stale and lifecycle in t.LIVE else lifecycle,
        admitted=is_trusted and lifecycle in (t.Lifecycle.ACTIVE, t.Lifecycle.SUPERSEDED),
        authority=first.authority,
        grade=_grade_evidence(lifecycle, assertions),
        space=scope.space,
        classification=scope.classification,
        held_for=scope.holder,
        domain=first.domain,
        tags=sorted({tag for assertion in said for tag in assertion.tags}),
        speaker=first.speaker,
        agent=first.agent,
        time=min(assertion.time for assertion in said),
        last_said=max(assertion.time for assertion in said),
        until=row.until if lifecycle == row.lifecycle else None,
        closed=row.id in facts.closed,
        attributed=row.scope_id in facts.correspondence_scopes,
        caution=_explain_staleness(view, first) if is_stale else remark,
        evidence=[cite([quote]) for quote in list(distinct.values())[:MOST_CITATIONS]],
    )


def _find_replacement(assertions: list[QuotedAssertion]) -> str | None:
    """Why a memory no longer holds, if only documents say it and each has been replaced by one that the view reads."""
    standings = [quote.standing for quoted in assertions for quote in quoted.quotes]
    if any(quoted.assertion.author for quoted in assertions):
        return None
    is_replaced = bool(standings) and all(standing.is_replaced for standing in standings)
    return standings[0].note if is_replaced else None


def _grade_evidence(lifecycle: t.Lifecycle, assertions: list[QuotedAssertion]) -> Grade:
    """A person and their agents are one source. So is a file, whatever cites it, and so are copies of a passage."""
    trusted = {quoted.assertion.authority for quoted in assertions if quoted.trust != Trust.UNREVIEWED}
    if lifecycle == t.Lifecycle.ACTIVE and t.Authority.DOCUMENT in trusted:
        return Grade.OFFICIAL
    sources: dict[object, object] = {}
    for quoted in assertions:
        if not quoted.quotes:
            continue
        quote, author = quoted.quotes[0], quoted.assertion.author
        if quote.artifact.is_managed:
            sources[author] = author
        else:
            sources.setdefault(quote.row.digest, quote.artifact.id)
    return Grade.CORROBORATED if len(set(sources.values())) > 1 else Grade.SINGLE_SOURCE


def _explain_staleness(view: View, assertion: t.Assertion) -> str:
    artifact = view.db.get_one(t.Part, assertion.part_id).artifact
    availability, reason = availability_now(artifact, view.rights.policy)
    if availability == t.Availability.AVAILABLE:
        return f"the passage of {artifact.name} that it rested on was edited or removed"
    return f"{artifact.name} is {availability}" + (f": {reason}" if reason else "")
