"""What was added, superseded or retracted since a cursor."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from pydantic import Field

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.errors import Invalid
from brain.evidence.citations import record_served
from brain.evidence.quotes import Quoter
from brain.memory.history import select_events
from brain.memory.lineage import load_memories
from brain.memory.views import Memory, collect_citations, describe_memories
from brain.messages import Reply, Request, SpaceFilter
from brain.store import tables as t
from brain.store.postgres import among
from brain.timeline.cursors import Cursor

OUTDATED_CURSOR = (
    "This cursor no longer fits what you may read: a source was edited, moved or forgotten, or your access changed. "
    "These changes may be incomplete, so resume afresh."
)


class ChangesRequest(Request):
    cursor: str | None = Field(None, max_length=4000, description="From `resume` or `changes`. Else, from the start.")
    space: SpaceFilter = None
    limit: int = Field(100, ge=1, le=1000, description="The most events to read.")


class Changes(Reply):
    """Each memory is listed once, by what it has become."""

    added: list[Memory] = Field(description="New, or newly approved.")
    superseded: list[Memory]
    retracted: list[Memory] = Field(
        description="Also those rejected, quarantined or edited out of their files after they had been served."
    )
    cursor: str
    more: bool = Field(description="Ask again with `cursor` for the rest.")
    fits: bool = Field(description="If false, these changes may be incomplete, and `notice` says why.")
    notice: str | None


def changes(caller: Caller, request: ChangesRequest) -> Changes:
    """The memories that were added, superseded or retracted since a cursor."""
    cursor = Cursor.parse(request.cursor) if request.cursor else Cursor(space=request.space)
    if request.space not in (None, cursor.space):
        raise Invalid(f"this cursor follows {cursor.space or 'every space'}, not {request.space}; resume there for one")
    with reading(caller, cursor.space) as view:
        events, reached = _load_events_after(view, cursor.seen, request.limit)
        memories = _describe_changed(view, events, cursor.seen)
        fits = cursor.fits(view)
        record_served(view, "changes", collect_citations(memories))
        following = Cursor.at(view, cursor.space, reached)
        return Changes(
            added=[memory for memory in memories if memory.lifecycle in t.LIVE],
            superseded=[memory for memory in memories if memory.lifecycle == t.Lifecycle.SUPERSEDED],
            retracted=[memory for memory in memories if memory.lifecycle not in (*t.LIVE, t.Lifecycle.SUPERSEDED)],
            cursor=str(following),
            more=following != Cursor.at(view, cursor.space),
            fits=fits,
            notice=None if fits else OUTDATED_CURSOR,
        )


def _load_events_after(view: View, seen: datetime, limit: int) -> tuple[list[tuple[t.MemoryEvent, UUID]], datetime]:
    """All that tie for the last place come too, since a cursor cannot stand between them."""
    later = select_events(view).where(t.MemoryEvent.learned_at > seen)
    reached = max(view.db.scalars(later.with_only_columns(t.MemoryEvent.learned_at).limit(limit)), default=seen)
    return list(view.db.execute(later.where(t.MemoryEvent.learned_at <= reached))), reached


def _describe_changed(view: View, events: Sequence[tuple[t.MemoryEvent, UUID]], seen: datetime) -> list[Memory]:
    """A known memory that is said again is no change, and nor is the loss of one that was never served.

    Nor is it a change when a memory is edited out of one file and another file still says it.
    """
    served = select_events(view).with_only_columns(t.Assertion.memory_id).where(t.MemoryEvent.lifecycle.in_(t.LIVE))
    served = served.where(among(t.Assertion.memory_id, {id for _, id in events}))
    served_before = set(view.db.scalars(served.where(t.MemoryEvent.learned_at <= seen)))
    ever_served = set(view.db.scalars(served))
    edited_out = {id for event, id in events if event.kind == t.EventKind.EDITED_OUT} & served_before
    others = [(event, id) for event, id in events if event.kind != t.EventKind.EDITED_OUT]
    news = {id for event, id in others if event.kind != t.EventKind.ADDED or id not in served_before} & ever_served
    rows = load_memories(view, [id for _, id in events if id in news or id in edited_out])

    def is_change(memory: Memory) -> bool:
        if not memory.evidence:
            return memory.id in edited_out and memory.lifecycle == t.Lifecycle.STALE
        return memory.id in news and (memory.id in served_before or memory.lifecycle != t.Lifecycle.QUARANTINED)

    return list(filter(is_change, describe_memories(view, Quoter(view), rows, stale=True)))
