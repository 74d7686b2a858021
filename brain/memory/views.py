"""Memories as a caller sees them: worded and cited from the evidence that still stands."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from pydantic import Field

from brain.access.transactions import View
from brain.evidence.citations import cite
from brain.evidence.quotes import Quote, Quoter, passages_of
from brain.evidence.views import Citation
from brain.messages import Reply
from brain.store import tables as t
from brain.store.postgres import among
from policies.facts import Classification

MOST_CITATIONS = 20


class Memory(Reply):
    id: UUID
    type: str
    statement: str
    lifecycle: t.Lifecycle
    authority: t.Authority
    space: str
    classification: Classification
    domain: str
    speaker: str | None
    time: datetime
    closed: bool = Field(description="A later outcome has ended this task.")
    evidence: list[Citation]


def describe_memories(
    view: View, quoter: Quoter, rows: Sequence[t.Memory], as_of: datetime | None = None
) -> list[Memory]:
    """Those of the memories that some source still bears out."""
    query = view.select(t.Assertion).where(among(t.Assertion.memory_id, (row.id for row in rows)))
    assertions = view.db.scalars(query.where(t.Assertion.time <= as_of) if as_of else query).all()
    cited = {id for assertion in assertions for id in (assertion.passage_id, assertion.context_id) if id}
    passages = view.db.scalars(passages_of(view).where(among(t.Passage.id, cited)))
    quotes: dict[UUID | None, Quote] = {quote.row.id: quote for quote in quoter.quote(passages)}
    standing = defaultdict(list)
    for assertion in assertions:
        if assertion.passage_id in quotes and (assertion.context_id is None or assertion.context_id in quotes):
            standing[assertion.memory_id].append(assertion)
    return [_describe(view, row, standing[row.id], quotes) for row in rows if row.id in standing]


def _describe(view: View, row: t.Memory, assertions: list[t.Assertion], quotes: dict[UUID | None, Quote]) -> Memory:
    def precedence(assertion: t.Assertion) -> tuple[int, datetime, str, int]:
        quote = quotes[assertion.passage_id]
        return assertion.authority.rank, assertion.time, quote.artifact.uri, quote.row.ordinal

    assertions = sorted(assertions, key=precedence)
    first, scope = assertions[0], view.rights.scopes[row.scope_id]
    # A resumed or forked log repeats earlier messages, and a repeat is not more evidence.
    distinct: dict[bytes, Quote] = {}
    for id in (id for assertion in assertions for id in (assertion.passage_id, assertion.context_id) if id):
        distinct.setdefault(quotes[id].row.digest, quotes[id])
    return Memory(
        id=row.id,
        type=first.type,
        statement=first.statement,
        lifecycle=row.lifecycle,
        authority=first.authority,
        space=scope.space,
        classification=scope.classification,
        domain=first.domain,
        speaker=first.speaker,
        time=first.time,
        closed=any(assertion.closed_by for assertion in assertions),
        evidence=[cite([quote]) for quote in list(distinct.values())[:MOST_CITATIONS]],
    )
