"""Who says what, and whether it counts.

A source's sentence counts unless the memory made of it was turned down or superseded, its document says that it no
longer holds, or it is hearsay. A proposal speaks as its memory and never as a passage, and counts only once admitted.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from uuid import UUID

from brain.access.transactions import View
from brain.evidence.citations import cite
from brain.evidence.quotes import Quote, Quoter
from brain.evidence.views import Citation
from brain.memory.cautions import find_cautions
from brain.memory.lineage import load_memories
from brain.memory.listing import find_similar_memories
from brain.memory.profiles.figures import find_correspondence_scopes
from brain.memory.views import describe_memories
from brain.memory.withdrawal import SUPERSEDED
from brain.store import tables as t
from brain.store.postgres import among
from brain.text.terms import terms_of
from brain.verify.statements import Statement, is_asserted, statements_in
from connectors.base import Role

MOST_PROPOSALS = 6
SAME_SENTENCE = 0.6
TURNED_DOWN = (t.Lifecycle.QUARANTINED, t.Lifecycle.REJECTED, t.Lifecycle.RETRACTED)


class Standing(Enum):
    LIVE = auto()
    SUPERSEDED = auto()
    DISCOUNTED = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Testimony:
    """Testimonies with one `source` or one `wording` are not independent of each other."""

    statement: Statement
    citation: Citation
    authority: t.Authority
    source: object
    wording: object
    standing: Standing
    caution: str | None
    memory: t.Memory | None


def testimonies(view: View, quoter: Quoter, claim: str, quotes: Sequence[Quote]) -> list[Testimony]:
    said = [each for each in quotes if each.row.role not in (Role.TOOL, Role.HARNESS)]
    return [*_of_sources(view, said), *_of_proposals(view, quoter, claim)]


def _of_sources(view: View, quotes: Sequence[Quote]) -> Iterator[Testimony]:
    cautions = find_cautions(view, {quote.artifact.id for quote in quotes})
    remarks = {each.artifact_id: each.text for each in cautions if each.span is None}
    made, hearsay = _assertions_on(view, quotes), find_correspondence_scopes(view)
    for quote in quotes:
        if quote.artifact.is_managed and any(each.author for each in made[quote.row.id]):
            continue
        citation, remark = cite([quote]), remarks.get(quote.artifact.id)
        authority = t.Authority.TRANSCRIPT if quote.passage.turn or quote.artifact.is_managed else t.Authority.DOCUMENT
        for statement in statements_in(quote.passage, quote.artifact.title):
            memory = _memory_of(statement, made[quote.row.id])
            standing, caution = _standing(memory, remark, view.as_of, is_hearsay=quote.row.scope_id in hearsay)
            yield Testimony(
                statement, citation, authority, quote.artifact.id, quote.row.digest, standing, caution, memory
            )


def _of_proposals(view: View, quoter: Quoter, claim: str) -> Iterator[Testimony]:
    rows = load_memories(view, find_similar_memories(view, claim, MOST_PROPOSALS, t.Assertion.author.is_not(None)))
    stored = {row.id: row for row in rows}
    for memory in describe_memories(view, quoter, rows):
        if memory.type != "hypothesis" and is_asserted(memory.statement):
            row = stored[memory.id]
            standing, caution = _standing(row, memory.caution, view.as_of, is_hearsay=memory.attributed)
            if standing != Standing.DISCOUNTED and not memory.admitted:
                standing, caution = Standing.DISCOUNTED, "an unreviewed proposal"
            statement, citation = Statement(memory.statement), memory.evidence[0]
            source = citation.artifact_id
            yield Testimony(statement, citation, memory.authority, source, memory.id, standing, caution, row)


def _assertions_on(view: View, quotes: Sequence[Quote]) -> dict[UUID | None, list[t.Assertion]]:
    """A proposal that was turned down casts no doubt on a source that it merely cited."""
    query = view.select(t.Assertion).where(among(t.Assertion.passage_id, (quote.row.id for quote in quotes)))
    found = defaultdict(list)
    for each in view.db.scalars(query.where(t.Assertion.cited_parts == []).order_by(t.Assertion.statement)):
        found[each.passage_id].append(each)
    return found


def _memory_of(statement: Statement, assertions: Sequence[t.Assertion]) -> t.Memory | None:
    """A memory's wording is its sentence's, tidied."""
    ours = terms_of(statement.text).keys()

    def likeness(assertion: t.Assertion) -> float:
        theirs = terms_of(assertion.statement).keys()
        return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)

    best = max(assertions, key=likeness, default=None)
    return best.memory if best and likeness(best) >= SAME_SENTENCE else None


def _standing(
    memory: t.Memory | None, remark: str | None, when: datetime | None, *, is_hearsay: bool
) -> tuple[Standing, str | None]:
    if memory and memory.lifecycle in TURNED_DOWN:
        return Standing.DISCOUNTED, memory.lifecycle
    if is_hearsay:
        return Standing.DISCOUNTED, "someone's claim, from a correspondence space"
    if remark == SUPERSEDED or (memory and memory.lifecycle == t.Lifecycle.SUPERSEDED):
        until = memory.until if memory else None
        held_then = when is not None and (until is None or when < until)
        return Standing.LIVE if held_then else Standing.SUPERSEDED, remark
    return Standing.LIVE, remark
