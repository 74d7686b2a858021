"""Who says what, and whether it counts.

A source's sentence counts unless the memory made of it was turned down or superseded, its document no longer holds
or was never adopted, or it is hearsay. A proposal speaks as its memory and never as a passage, and counts only once
admitted.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from urllib.parse import unquote
from uuid import UUID

from brain.access.transactions import View
from brain.claims.statements import Statement
from brain.evidence.citations import cite
from brain.evidence.quotes import Quote, Quoter
from brain.evidence.standings import Standing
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
from brain.verify.statements import extract_statements, is_asserted
from connectors.base import Role
from policies.facts import Classification

MOST_PROPOSALS = 6
NAMING_FOLDERS = 3
SAME_SENTENCE = 0.6
TURNED_DOWN = (t.Lifecycle.QUARANTINED, t.Lifecycle.REJECTED, t.Lifecycle.RETRACTED)


class Status(Enum):
    LIVE = auto()
    SUPERSEDED = auto()
    DISCOUNTED = auto()


@dataclass(frozen=True, slots=True, eq=False)
class SourcedStatement:
    """Statements with one `source` or one `wording` are not independent of each other."""

    statement: Statement
    citation: Citation
    authority: t.Authority
    source: object
    wording: object
    status: Status
    caution: str | None
    memory: t.Memory | None
    classification: Classification


def attribute_statements(view: View, quoter: Quoter, claim: str, quotes: Sequence[Quote]) -> list[SourcedStatement]:
    authored = [quote for quote in quotes if quote.row.role not in (Role.TOOL, Role.HARNESS)]
    return [*_attribute_passages(view, claim, authored), *_attribute_proposals(view, quoter, claim)]


def _attribute_passages(view: View, claim: str, quotes: Sequence[Quote]) -> Iterator[SourcedStatement]:
    cautions = find_cautions(view, {quote.artifact.id for quote in quotes})
    remarks = {caution.artifact_id: caution.text for caution in cautions if caution.span is None}
    assertions, hearsay = _load_assertions(view, quotes), find_correspondence_scopes(view)
    for quote in quotes:
        if quote.artifact.is_managed and any(assertion.author for assertion in assertions[quote.row.id]):
            continue
        citation, remark = cite([quote]), remarks.get(quote.artifact.id)
        authority = t.Authority.TRANSCRIPT if quote.passage.turn or quote.artifact.is_managed else t.Authority.DOCUMENT
        level = view.rights.scopes[quote.row.scope_id].classification
        for statement in extract_statements(quote.passage, _describe_document(quote, claim), quote.artifact.id):
            memory = _find_memory(statement, assertions[quote.row.id])
            status, caution = _decide_status(memory, remark, view.as_of, is_hearsay=quote.row.scope_id in hearsay)
            if status == Status.LIVE:
                status, caution = _decide_by_standing(quote.standing, view.as_of), caution or _note_of(quote.standing)
            yield SourcedStatement(
                statement, citation, authority, quote.artifact.id, quote.row.digest, status, caution, memory, level
            )


def _describe_document(quote: Quote, claim: str) -> str:
    """A document seldom names its own team or product, so the parts of its path that the claim mentions are added."""
    artifact, wanted = quote.artifact, terms_of(claim).keys() - terms_of(quote.artifact.title).keys()
    places = [] if artifact.is_managed else unquote(artifact.uri).rsplit(".", 1)[0].split("/")[-NAMING_FOLDERS:]
    facts = [re.sub("[-_]", " ", place) for place in places if wanted & terms_of(place).keys()]
    if not quote.passage.turn:
        facts.append(artifact.title)
    if written := quote.passage.turn.time if quote.passage.turn else artifact.written_at:
        facts.append(f"{written.day} {written:%B %Y}")
    if quote.standing.status == t.RecordStatus.ACCEPTED:
        facts.append("accepted")
    return ", ".join(facts)


def _attribute_proposals(view: View, quoter: Quoter, claim: str) -> Iterator[SourcedStatement]:
    rows = load_memories(view, find_similar_memories(view, claim, MOST_PROPOSALS, t.Assertion.author.is_not(None)))
    stored = {row.id: row for row in rows}
    for memory in describe_memories(view, quoter, rows):
        if memory.type != "hypothesis" and is_asserted(memory.statement):
            row = stored[memory.id]
            status, caution = _decide_status(row, memory.caution, view.as_of, is_hearsay=memory.attributed)
            if status != Status.DISCOUNTED and not memory.admitted:
                status, caution = Status.DISCOUNTED, "an unreviewed proposal"
            statement, citation = Statement(memory.statement, source=memory.id), memory.evidence[0]
            source = citation.artifact_id
            yield SourcedStatement(
                statement, citation, memory.authority, source, memory.id, status, caution, row, memory.classification
            )


def _load_assertions(view: View, quotes: Sequence[Quote]) -> dict[UUID | None, list[t.Assertion]]:
    """A proposal that was turned down casts no doubt on a source that it merely cited."""
    query = view.select(t.Assertion).where(among(t.Assertion.passage_id, (quote.row.id for quote in quotes)))
    found = defaultdict(list)
    for assertion in view.db.scalars(query.where(t.Assertion.cited_parts == []).order_by(t.Assertion.statement)):
        found[assertion.passage_id].append(assertion)
    return found


def _find_memory(statement: Statement, assertions: Sequence[t.Assertion]) -> t.Memory | None:
    """A memory's wording is its sentence's, tidied."""
    ours = terms_of(statement.text).keys()

    def similarity(assertion: t.Assertion) -> float:
        theirs = terms_of(assertion.statement).keys()
        return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)

    best = max(assertions, key=similarity, default=None)
    return best.memory if best and similarity(best) >= SAME_SENTENCE else None


def _decide_status(
    memory: t.Memory | None, remark: str | None, when: datetime | None, *, is_hearsay: bool
) -> tuple[Status, str | None]:
    if memory and memory.lifecycle in TURNED_DOWN:
        return Status.DISCOUNTED, memory.lifecycle
    if is_hearsay:
        return Status.DISCOUNTED, "someone's claim, from a correspondence space"
    if remark == SUPERSEDED or (memory and memory.lifecycle == t.Lifecycle.SUPERSEDED):
        until = memory.until if memory else None
        held_then = when is not None and (until is None or when < until)
        return Status.LIVE if held_then else Status.SUPERSEDED, remark
    return Status.LIVE, remark


def _decide_by_standing(standing: Standing, when: datetime | None) -> Status:
    """If nothing tells when a document was replaced, it is taken to have held at an earlier time."""
    if standing.is_outdated:
        return Status.LIVE if when and not standing.replaced_by else Status.SUPERSEDED
    return Status.LIVE if standing.is_in_force else Status.DISCOUNTED


def _note_of(standing: Standing) -> str | None:
    return None if standing.status in (None, t.RecordStatus.ACCEPTED) else standing.note
