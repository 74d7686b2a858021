"""Why a memory is believed, and what has become of it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import Field

from brain.access.caller import Caller
from brain.access.transactions import reading
from brain.evidence.citations import cite, record_served
from brain.evidence.quotes import Quoter
from brain.evidence.views import Citation
from brain.memory import lineage, views
from brain.memory.history import Event, list_events
from brain.memory.review.conflicts import find_open_conflicts
from brain.memory.views import Conflict, Memory
from brain.messages import Reply, Request
from brain.store import tables as t


class Source(Reply):
    """One occasion on which it was said."""

    statement: str
    authority: t.Authority
    speaker: str | None
    author: str | None = Field(description="The person who proposed it, or whose agent did.")
    agent: str | None
    session: str | None
    confidence: float
    time: datetime
    learned_at: datetime
    evidence: list[Citation] = []

    @classmethod
    def of(cls, quoted: views.QuotedAssertion) -> Self:
        evidence = [cite([quote]) for quote in quoted.quotes]
        return cls.model_validate(quoted.assertion).model_copy(update={"evidence": evidence})


class Explanation(Reply):
    memory: Memory
    sources: list[Source]
    derives_from: list[Memory]
    supports: list[Memory] = Field(description="The memories that derive from it.")
    revisions: list[Memory] = Field(description="Itself, what it replaced and what replaced it, oldest first.")
    conflicts: list[Conflict]
    history: list[Event] = Field(description="Of every revision, oldest first.")


class RevisionChoice(Request):
    revision: Literal["first", "latest"] | None = Field(None, description="By default, the one that the id names.")


class Revisions(Reply):
    memories: list[Memory]


def explain_memory(caller: Caller, id: UUID) -> Explanation:
    """Who said it and on what evidence, what it derives from, and every revision and review."""
    with reading(caller, reviewing=True) as view:
        row, quoter = lineage.find_memory(view, id), Quoter(view)

        def describe(ids: Iterable[UUID]) -> list[Memory]:
            found = views.describe_memories(view, quoter, lineage.load_memories(view, ids), stale=True)
            return sorted(found, key=lambda memory: (memory.time, memory.statement))

        derivations = view.db.execute(lineage.filter_ties(lineage.select_ties(view, t.TieKind.DERIVES), [row.id])).all()
        revisions = views.describe_memories(view, quoter, lineage.load_revisions(view, row.id), stale=True)
        found = Explanation(
            memory=next(revision for revision in revisions if revision.id == row.id),
            sources=[Source.of(quoted) for quoted in views.quote_assertions(view, quoter, [row.id])[row.id]],
            derives_from=describe(basis for derived, basis in derivations if derived == row.id),
            supports=describe(derived for derived, basis in derivations if basis == row.id),
            revisions=revisions,
            conflicts=find_open_conflicts(view, quoter, about=[row.id]),
            history=list_events(view, (revision.id for revision in revisions)),
        )
        rivals = [side for conflict in found.conflicts for side in conflict.memories]
        served = [*revisions, *found.derives_from, *found.supports, *rivals]
        record_served(view, "explain", views.collect_citations(served))
        return found


def get_memory(caller: Caller, id: UUID, request: RevisionChoice) -> Memory:
    """One memory, or its first or latest revision. A revision that still waits for review is not the latest."""
    with reading(caller, reviewing=True) as view:
        row = lineage.find_memory(view, id)
        if request.revision:
            chain = lineage.load_revisions(view, row.id)
            live = [revision for revision in chain if revision.lifecycle in t.LIVE]
            shared = [revision for revision in live if view.rights.scopes[revision.scope_id].holder is None]
            row = chain[0] if request.revision == "first" else (shared or live or chain)[-1]
        return views.serve_memories(view, [row])[0]


def list_revisions(caller: Caller, id: UUID) -> Revisions:
    """Every revision of a memory, oldest first."""
    with reading(caller, reviewing=True) as view:
        rows = lineage.load_revisions(view, lineage.find_memory(view, id).id)
        return Revisions(memories=views.serve_memories(view, rows))
