"""The memories that a caller may read."""

from sqlalchemy import func, select

from brain.access.caller import Caller
from brain.access.transactions import reading
from brain.evidence.quotes import Quoter
from brain.ledger.served import record_served
from brain.memory.drafts import MemoryType
from brain.memory.views import Memory, describe_memories
from brain.messages import Listing, Page
from brain.store import tables as t
from brain.store.paging import page


class MemoryFilter(Listing):
    type: MemoryType | None = None


class Memories(Page):
    memories: list[Memory]


def list_memories(caller: Caller, request: MemoryFilter) -> Memories:
    """Newest first."""
    with reading(caller, request.space) as view:
        said = (
            select(
                t.Assertion.memory_id,
                func.min(t.Assertion.time).label("time"),
                func.min(t.Assertion.statement).label("statement"),
            )
            .where(view.permits(t.Assertion), t.Assertion.passage_id.is_not(None))
            .where(*([t.Assertion.type == request.type] if request.type else []))
            .group_by(t.Assertion.memory_id)
            .subquery()
        )
        query = view.select(t.Memory).join(said)
        rows, cursor = page(view.db, query, request, said.c.time, said.c.statement, t.Memory.id, descending=True)
        memories = describe_memories(view, Quoter(view), rows)
        record_served(view, "memories", (citation for memory in memories for citation in memory.evidence))
        return Memories(memories=memories, cursor=cursor)
