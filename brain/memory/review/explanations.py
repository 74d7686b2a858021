"""Why a memory is believed, and what has become of it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from brain.access.caller import Caller
from brain.access.transactions import reading
from brain.evidence.citations import cite, record_served
from brain.evidence.quotes import Quoter
from brain.evidence.views import Citation
from brain.memory import lineage
from brain.memory.history import Event, history_of
from brain.memory.review.conflicts import open_conflicts
from brain.memory.views import Backing, Conflict, Memory, backings_of, citations_in, describe_memories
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


class Explanation(Reply):
    memory: Memory
    sources: list[Source]
    derives_from: list[Memory]
    supports: list[Memory] = Field(description="The memories that derive from it.")
    revisions: list[Memory] = Field(description="Itself, what it replaced and what replaced it, oldest first.")
    conflicts: list[Conflict]
    history: list[Event] = Field(description="Of every revision, oldest first.")


class Which(Request):
    revision: Literal["first", "latest"] | None = Field(None, description="By default, the one that the id names.")


class Revisions(Reply):
    memories: list[Memory]


def explain_memory(caller: Caller, id: UUID) -> Explanation:
    """Who said it and on what evidence, what it derives from, and every revision and review."""
    with reading(caller, reviewing=True) as view:
        row, quoter = lineage.find_memory(view, id), Quoter(view)

        def described(ids: Iterable[UUID]) -> list[Memory]:
            found = describe_memories(view, quoter, lineage.memories_by_id(view, ids), stale=True)
            return sorted(found, key=lambda memory: (memory.time, memory.statement))

        derivations = view.db.execute(lineage.touching(lineage.tied(view, t.TieKind.DERIVES), [row.id])).all()
        revisions = describe_memories(view, quoter, lineage.revisions_of(view, row.id), stale=True)
        found = Explanation(
            memory=next(each for each in revisions if each.id == row.id),
            sources=[_source(backing) for backing in backings_of(view, quoter, [row.id])[row.id]],
            derives_from=described(far for near, far in derivations if near == row.id),
            supports=described(near for near, far in derivations if far == row.id),
            revisions=revisions,
            conflicts=open_conflicts(view, quoter, about=[row.id]),
            history=history_of(view, (each.id for each in revisions)),
        )
        rivals = [side for conflict in found.conflicts for side in conflict.memories]
        record_served(view, "explain", citations_in([*revisions, *found.derives_from, *found.supports, *rivals]))
        return found


def get_memory(caller: Caller, id: UUID, request: Which) -> Memory:
    """One memory, or its first or latest revision. A revision that still waits for review is not the latest."""
    with reading(caller, reviewing=True) as view:
        row = lineage.find_memory(view, id)
        if request.revision:
            chain = lineage.revisions_of(view, row.id)
            holding = [each for each in chain if each.lifecycle in t.LIVE]
            shared = [each for each in holding if view.rights.scopes[each.scope_id].holder is None]
            row = chain[0] if request.revision == "first" else (shared or holding or chain)[-1]
        [memory] = describe_memories(view, Quoter(view), [row], stale=True)
        record_served(view, "memories", memory.evidence)
        return memory


def list_revisions(caller: Caller, id: UUID) -> Revisions:
    """Every revision of a memory, oldest first."""
    with reading(caller, reviewing=True) as view:
        rows = lineage.revisions_of(view, lineage.find_memory(view, id).id)
        memories = describe_memories(view, Quoter(view), rows, stale=True)
        record_served(view, "memories", citations_in(memories))
        return Revisions(memories=memories)


def _source(backing: Backing) -> Source:
    evidence = [cite([quote]) for quote in backing.quotes]
    return Source.model_validate(backing.assertion).model_copy(update={"evidence": evidence})
