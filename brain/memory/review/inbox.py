"""What waits for a reviewer, most useful first."""

from uuid import UUID

from pydantic import Field
from sqlalchemy import ColumnElement, Integer, and_, case, func, select, union
from sqlalchemy.orm import aliased

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.evidence.standings import find_standings
from brain.memory.drafts import MemoryType
from brain.memory.lineage import select_undermined
from brain.memory.review.conflicts import UNDECIDED, select_conflicts
from brain.memory.views import UNDERMINED, Memory, serve_memories
from brain.messages import Listing, Page, Reply
from brain.store import tables as t
from brain.store.pagination import page
from brain.store.postgres import among
from policies import names
from policies.facts import Action

POINTS = {"conflict": 100, "undermined": 80, "proposal": 60, "quarantined": 20, "source": 10, "confidence": 9}
TYPE_POINTS = {MemoryType.DECISION: 15, MemoryType.CONSTRAINT: 15, MemoryType.CORRECTION: 15, MemoryType.PROCEDURE: 10}
MOST_SOURCES = 4

# A handbook has hundreds of rules, which someone has already written down with care. They wait behind the rest.
_IS_WRITTEN_RULE = (t.Assertion.type == MemoryType.CONSTRAINT) & (t.Assertion.authority == t.Authority.DOCUMENT)
WRITTEN_RULE_POINTS = -20


class Waiting(Memory):
    why: list[str] = Field(description="What puts it this high.")


class InboxFilter(Listing):
    artifact: UUID | None = Field(None, description="Only the memories that this source states.")


class Inbox(Page):
    memories: list[Waiting]
    warnings: list[str]


class Document(Reply):
    id: UUID
    uri: str
    title: str
    waiting: int


class Documents(Page):
    documents: list[Document]


def inbox(caller: Caller, request: InboxFilter) -> Inbox:
    """Unreviewed memories, and active ones whose basis has fallen, in the spaces that you may review."""
    with reading(caller, request.space, reviewing=True) as view:
        pairs, said = select_conflicts(view), t.Assertion
        disputed = union(select(pairs.c.one), select(pairs.c.other))
        undermined = select_undermined(view)
        points = (
            POINTS["conflict"] * said.memory_id.in_(disputed).cast(Integer)
            + POINTS["undermined"] * said.memory_id.in_(undermined).cast(Integer)
            + POINTS["proposal"] * func.bool_or(said.author.is_not(None)).cast(Integer)
            + POINTS["quarantined"] * func.bool_or(t.Memory.lifecycle == t.Lifecycle.QUARANTINED).cast(Integer)
            + POINTS["source"] * func.least(func.count(said.part_id.distinct()), MOST_SOURCES)
            + POINTS["confidence"] * func.max(said.confidence)
            + func.max(case(TYPE_POINTS, value=said.type, else_=0))
            + WRITTEN_RULE_POINTS * func.bool_and(_IS_WRITTEN_RULE).cast(Integer)
        )
        latest = func.max(said.time).label("time")
        keys = points.cast(Integer).label("points"), latest, func.min(said.statement).label("text")
        scored = (
            select(said.memory_id, *keys).join(t.Memory).where(_is_waiting(view)).group_by(said.memory_id).subquery()
        )
        query = view.select(t.Memory).join(scored)
        if request.artifact:
            parts = view.select(t.Part).with_only_columns(t.Part.id).where(t.Part.artifact_id == request.artifact)
            query = query.where(t.Memory.assertions.any(said.part_id.in_(parts) & said.passage_id.is_not(None)))
        order = scored.c.points, scored.c.time, scored.c.text, t.Memory.id
        rows, cursor = page(view.db, query, request, *order, descending=True)
        # Only describing a memory tells that a newer document has replaced its own, which leaves nothing to decide.
        memories = [memory for memory in serve_memories(view, rows, stale=False) if memory.lifecycle in UNDECIDED]
        in_conflict = set(view.db.scalars(disputed))
        waiting = [Waiting(**dict(memory), why=_list_reasons(memory, memory.id in in_conflict)) for memory in memories]
        return Inbox(memories=waiting, warnings=_warn_of_unreadable(view, request.space), cursor=cursor)


def list_documents(caller: Caller, request: Listing) -> Documents:
    """The sources whose memories wait in the inbox, those with most first."""
    with reading(caller, request.space, reviewing=True) as view:
        counts = (
            select(t.Part.artifact_id, func.count(t.Assertion.memory_id.distinct()).label("waiting"))
            .select_from(t.Assertion)
            .join(t.Memory)
            .join(t.Part, t.Part.id == t.Assertion.part_id)
            .where(_is_waiting(view), view.permits(t.Part))
            .group_by(t.Part.artifact_id)
            .subquery()
        )
        files = select(t.Artifact).join(counts, counts.c.artifact_id == t.Artifact.id)
        rows, cursor = page(
            view.db, files.where(t.Artifact.root != t.MANAGED), request, -counts.c.waiting, t.Artifact.uri
        )
        waiting = dict(view.db.execute(select(counts.c.artifact_id, counts.c.waiting)).all())
        standings = find_standings(view, rows)
        current = [row for row in rows if not standings[row.id].is_replaced]
        documents = [Document(id=row.id, uri=row.uri, title=row.title, waiting=waiting[row.id]) for row in current]
        return Documents(documents=documents, cursor=cursor)


def _is_waiting(view: View) -> ColumnElement[bool]:
    """Of an assertion, joined to its memory."""
    said = t.Assertion
    is_undermined = said.memory_id.in_(select_undermined(view))
    return and_(
        view.permits(said),
        among(said.scope_id, view.rights.reviewable(view.caller)),
        said.passage_id.is_not(None),
        t.Memory.lifecycle.in_(UNDECIDED),
        (t.Memory.lifecycle != t.Lifecycle.ACTIVE) | is_undermined | _outlives_approval(view),
    )


def _warn_of_unreadable(view: View, top: str | None) -> list[str]:
    """Without this, an empty inbox would say that nothing waits."""
    spaces = view.rights.spaces(view.caller, Action.REVIEW) - view.rights.spaces(view.caller, Action.READ)
    spaces = {space for space in spaces if names.within(space, top or names.ROOT)}
    return [
        f"you may review {space} but not read it, so what waits there is not shown; ask an admin for `read` on {space}"
        for space in sorted(spaces)
        if names.parent(space) not in spaces
    ]


def _outlives_approval(view: View) -> ColumnElement[bool]:
    """True of an unreviewed assertion in a memory whose approved wording has lost all of its sources."""
    other = aliased(t.Assertion)
    accepted = (
        select(other.id)
        .join(t.Part, t.Part.id == other.part_id)
        .join(t.Artifact)
        .where(view.permits(other), other.memory_id == t.Assertion.memory_id, other.standing == t.Lifecycle.ACTIVE)
    )
    same_words = accepted.where(other.key == t.Assertion.key)
    standing = accepted.where(other.passage_id.is_not(None), t.Artifact.availability == t.Availability.AVAILABLE)
    return t.Assertion.standing.in_(UNDECIDED) & ~same_words.exists() & ~standing.exists()


def _list_reasons(memory: Memory, in_conflict: bool) -> list[str]:
    reasons = {
        "in a conflict": in_conflict,
        "its basis no longer holds": memory.caution == UNDERMINED,
        "quarantined": memory.lifecycle == t.Lifecycle.QUARANTINED,
        f"proposed by {memory.speaker}": memory.held_for is not None,
        f"cited {len(memory.evidence)} times": len(memory.evidence) > 1,
    }
    return [reason for reason, holds in reasons.items() if holds]
