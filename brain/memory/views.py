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
from brain.evidence.citations import cite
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
    """How far an assertion's own words were accepted, in it or in another with the same words. Highest first."""

    APPROVED = auto()
    ADMITTED = auto()
    UNREVIEWED = auto()


@dataclass(frozen=True, slots=True)
class QuotedAssertion:
    """An assertion with its checked quotes, which are none if any is gone."""

    assertion: t.Assertion
    quotes: list[Quote]
    trust: Trust


def describe_memories(view: View, quoter: Quoter, rows: Sequence[t.Memory], *, stale: bool = False) -> list[Memory]:
    """Those of the memories that some source still bears out, and with `stale` the others too."""
    backings = quote_assertions(view, quoter, [row.id for row in rows])
    doubted, hearsay = set(view.db.scalars(select_undermined(view, backings))), find_correspondence_scopes(view)
    closed = _find_closed_tasks(view, backings)
    states = select(t.Memory.id, lifecycle_in(view)).where(view.permits(t.Memory), among(t.Memory.id, backings))
    lifecycles = dict(view.db.execute(states).all())
    return [
        _describe(
            view,
            row,
            found,
            lifecycles[row.id],
            closed=row.id in closed,
            doubted=row.id in doubted,
            attributed=row.scope_id in hearsay,
        )
        for row in rows
        if (found := backings.get(row.id)) and (stale or found[0].quotes)
    ]


def quote_assertions(view: View, quoter: Quoter, ids: Sequence[UUID]) -> dict[UUID, list[QuotedAssertion]]:
    """For each memory, the assertions that stand, or if none does, those that have fallen. The first words it."""
    query = view.select(t.Assertion).where(among(t.Assertion.memory_id, ids))
    assertions = view.db.scalars(query.where(view.had_happened(t.Assertion.time))).all()
    cited = passages_of(view).where(among(t.Passage.id, {id for each in assertions for id in each.cites}))
    quotes = {quote.row.id: quote for quote in quoter.quote(view.db.scalars(cited))}
    trusted = _find_trusted_wordings(view, ids)
    found = defaultdict(list)
    for said in assertions:
        stands = quotes.keys() >= set(said.cites)
        trust = trusted.get((said.memory_id, said.key), Trust.UNREVIEWED)
        found[said.memory_id].append(QuotedAssertion(said, [quotes[id] for id in said.cites] if stands else [], trust))
    return {id: sorted([b for b in all_ if b.quotes] or all_, key=_precedence) for id, all_ in found.items()}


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


def _find_closed_tasks(view: View, backings: dict[UUID, list[QuotedAssertion]]) -> set[UUID]:
    tasks = [backing.assertion for found in backings.values() for backing in found if backing.assertion.closed_by]
    if not tasks:
        return set()
    query = select(t.Assertion.id).where(view.permits(t.Assertion), view.had_happened(t.Assertion.time))
    outcomes = set(view.db.scalars(query.where(among(t.Assertion.id, (task.closed_by for task in tasks)))))
    return {task.memory_id for task in tasks if task.closed_by in outcomes}


def _precedence(backing: QuotedAssertion) -> tuple[bool, Trust, bool, int, datetime, list[tuple[str, int]], str]:
    said, places = backing.assertion, [(quote.artifact.uri, quote.row.ordinal) for quote in backing.quotes]
    is_withdrawn, has_remark = said.remark == SUPERSEDED, said.remark is not None
    return is_withdrawn, backing.trust, has_remark, said.authority.rank, said.time, places, said.statement


def _describe(
    view: View,
    row: t.Memory,
    backings: list[QuotedAssertion],
    lifecycle: t.Lifecycle,
    *,
    closed: bool,
    doubted: bool,
    attributed: bool,
) -> Memory:
    said = [backing.assertion for backing in backings]
    first, scope, is_stale = said[0], view.rights.scopes[row.scope_id], not backings[0].quotes
    # A resumed or forked log repeats earlier messages, and a repeat is not more evidence.
    distinct: dict[tuple[bytes, str | None], Quote] = {}
    for quote in (quote for backing in backings for quote in backing.quotes):
        distinct.setdefault((quote.row.digest, quote.artifact.title if quote.artifact.is_managed else None), quote)
    is_trusted = backings[0].trust != Trust.UNREVIEWED
    if lifecycle == t.Lifecycle.ACTIVE and not is_trusted:
        lifecycle = first.standing  # an approval covers the words that were approved, and no others
    is_live = lifecycle in t.LIVE
    return Memory(
        id=row.id,
        type=first.type,
        statement=first.statement,
        lifecycle=t.Lifecycle.STALE if is_stale and is_live else lifecycle,
        admitted=is_trusted and lifecycle in (t.Lifecycle.ACTIVE, t.Lifecycle.SUPERSEDED),
        authority=first.authority,
        grade=_grade_evidence(lifecycle, backings),
        space=scope.space,
        classification=scope.classification,
        held_for=scope.holder,
        domain=first.domain,
        tags=sorted({tag for each in said for tag in each.tags}),
        speaker=first.speaker,
        agent=first.agent,
        time=min(each.time for each in said),
        last_said=max(each.time for each in said),
        until=row.until if lifecycle == row.lifecycle else None,
        closed=closed,
        attributed=attributed,
        caution=_explain_staleness(view, first) if is_stale else UNDERMINED if doubted else first.remark,
        evidence=[cite([quote]) for quote in list(distinct.values())[:MOST_CITATIONS]],
    )


def _grade_evidence(lifecycle: t.Lifecycle, backings: list[QuotedAssertion]) -> Grade:
    """A person and their agents are one source. So is a file, whatever cites it, and so are copies of a passage."""
    trusted = {backing.assertion.authority for backing in backings if backing.trust != Trust.UNREVIEWED}
    if lifecycle == t.Lifecycle.ACTIVE and t.Authority.DOCUMENT in trusted:
        return Grade.OFFICIAL
    sources: dict[object, object] = {}
    for backing in (backing for backing in backings if backing.quotes):
        quote, author = backing.quotes[0], backing.assertion.author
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
