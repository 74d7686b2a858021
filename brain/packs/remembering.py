"""The memories that bear on a task."""

from collections.abc import Sequence

from sqlalchemy import select

from brain.access.transactions import View
from brain.evidence.quotes import Quoter
from brain.memory.views import Memory, describe_memories
from brain.packs.views import ContextRequest
from brain.retrieval.candidates import Candidate
from brain.retrieval.field import KEY, at_keys
from brain.retrieval.ranking import RELEVANT, relevances
from brain.store import tables as t

MEMORY_DEPTH = 100
MOST_MEMORIES = 24


def memories_for(view: View, quoter: Quoter, request: ContextRequest, candidates: Sequence[Candidate]) -> list[Memory]:
    """Those that rest on the best passages, and that bear on the task in their own words."""
    places = {candidate.key: place for place, candidate in enumerate(candidates[:MEMORY_DEPTH])}
    query = (
        select(t.Memory, KEY, t.Assertion.statement)
        .join(t.Memory.assertions)
        .join(t.Passage, t.Passage.id == t.Assertion.passage_id)
        .where(view.permits(t.Memory), at_keys(places))
    )
    found = sorted(view.db.execute(query).tuples(), key=lambda row: (places[row[1]], row[2]))
    rows = list(dict.fromkeys(memory for memory, _, _ in found))[:MOST_MEMORIES]
    described = describe_memories(view, quoter, rows, request.as_of)
    memories = list({each.statement: each for each in described if is_shown(each, request.strict)}.values())
    scored = zip(memories, relevances(request.task, [memory.statement for memory in memories]), strict=True)
    return [memory for memory, score in sorted(scored, key=lambda pair: -pair[1]) if score >= RELEVANT]


def is_shown(memory: Memory, strict: bool) -> bool:
    if strict:
        return memory.lifecycle == t.Lifecycle.ACTIVE and memory.authority.rank <= t.Authority.DOCUMENT.rank
    return memory.lifecycle in (t.Lifecycle.ACTIVE, t.Lifecycle.CANDIDATE)
