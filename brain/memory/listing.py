"""The memories that a caller may read."""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import Literal
from uuid import UUID

from pydantic import Field
from sqlalchemy import ColumnElement, func, select

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.errors import Invalid
from brain.evidence.citations import list_left_out, record_served
from brain.evidence.quotes import Quoter
from brain.evidence.views import Unquoted
from brain.memory.drafts import MemoryType
from brain.memory.lineage import lifecycle_in, load_memories
from brain.memory.neighbours import similarity_to
from brain.memory.views import Memory, collect_citations, describe_memories
from brain.messages import Label, Listing, Page, Text, Time
from brain.retrieval.ranking import RELEVANT, relevances
from brain.store import tables as t
from brain.store.pagination import page

MOST_RANKED = 50


class Mode(StrEnum):
    NORMAL = "normal"
    STRICT = "strict"
    HISTORICAL = "historical"
    CANDIDATE = "candidate"


LIFECYCLES = {
    Mode.NORMAL: t.LIVE,
    Mode.STRICT: (t.Lifecycle.ACTIVE,),
    Mode.HISTORICAL: (*t.LIVE, t.Lifecycle.SUPERSEDED, t.Lifecycle.RETRACTED, t.Lifecycle.STALE),
    Mode.CANDIDATE: (t.Lifecycle.CANDIDATE,),
}


class MemoryFilter(Listing):
    query: Text | None = Field(None, description="Only what bears on this.")
    type: MemoryType | None = None
    tag: Label | None = None
    domain: Label | None = None
    agent: Label | None = Field(None, description="Only what this agent proposed.")
    mode: Mode = Field(
        Mode.NORMAL,
        description="normal: active and unreviewed. strict: active, of document authority or better. "
        "historical: also superseded, retracted and stale. candidate: only unreviewed.",
    )
    lifecycle: t.Lifecycle | None = Field(None, description="Only this lifecycle, whatever the mode.")
    as_of: Time | None = Field(None, description="What held then, even if it was later superseded.")
    order: Literal["relevance", "newest", "oldest"] | None = Field(
        None, description="By default, relevance with a query and newest without."
    )

    def admits(self, memory: Memory) -> bool:
        return memory.lifecycle == self.lifecycle if self.lifecycle else is_shown(memory, self.mode)


class Memories(Page):
    memories: list[Memory]
    unquoted: list[Unquoted] = Field([], description="Items that could not be fetched, whose memories are left out.")


def list_memories(caller: Caller, request: MemoryFilter) -> Memories:
    """Memories with their citations. With a query there is one page, of the best."""
    if request.order == "relevance" and not request.query:
        raise Invalid("to order by relevance, give a query")
    # A proposal that was turned down stays held, and its reviewers must be able to find it again.
    reviewing = request.lifecycle in (t.Lifecycle.REJECTED, t.Lifecycle.QUARANTINED)
    with reading(caller, request.space, as_of=request.as_of, reviewing=reviewing) as view:
        quoter = Quoter(view)
        if request.query:
            found = _list_by_query(view, quoter, request, request.query)
        else:
            found = _list_by_time(view, quoter, request)
        found.unquoted = list_left_out(quoter)
        record_served(view, "memories", collect_citations(found.memories))
        return found


def is_shown(memory: Memory, mode: Mode) -> bool:
    if mode == Mode.STRICT and memory.authority.rank > t.Authority.DOCUMENT.rank:
        return False
    return memory.lifecycle in LIFECYCLES[mode]


def find_similar_memories(view: View, text: str, count: int, *conditions: ColumnElement[bool]) -> list[UUID]:
    """The memories whose wording is nearest in meaning."""
    query = select(t.Assertion.memory_id).join(t.Memory).where(view.permits(t.Assertion), *conditions)
    query = query.where(view.had_happened(t.Assertion.time))
    order = func.max(similarity_to(text)).desc(), func.min(t.Assertion.statement), func.min(t.Assertion.time)
    return list(view.db.scalars(query.group_by(t.Assertion.memory_id).order_by(*order).limit(count)))


def rerank_memories(
    text: str, memories: Sequence[Memory], threshold: Callable[[Memory], float] = lambda _: RELEVANT
) -> list[Memory]:
    """The memories whose relevance to the text reaches their threshold, best first."""
    scored = zip(memories, relevances(text, [memory.statement for memory in memories]), strict=True)
    return [memory for memory, score in sorted(scored, key=lambda pair: -pair[1]) if score >= threshold(memory)]


def _list_by_query(view: View, quoter: Quoter, request: MemoryFilter, query: str) -> Memories:
    rows = load_memories(view, find_similar_memories(view, query, MOST_RANKED, *_build_conditions(view, request)))
    found = rerank_memories(query, _describe_matches(view, quoter, request, rows))
    if request.order in ("newest", "oldest"):
        found.sort(key=lambda memory: memory.time, reverse=request.order == "newest")
    return Memories(memories=found[: request.limit])


def _list_by_time(view: View, quoter: Quoter, request: MemoryFilter) -> Memories:
    time, statement = func.min(t.Assertion.time).label("time"), func.min(t.Assertion.statement).label("statement")
    matching = select(t.Assertion.memory_id, time, statement).join(t.Memory).where(view.permits(t.Assertion))
    said = matching.where(*_build_conditions(view, request)).group_by(t.Assertion.memory_id).subquery()
    query = view.select(t.Memory).join(said)
    order = (said.c.time, said.c.statement, t.Memory.id)
    found, cursor = list[Memory](), request.cursor
    # Only reading the sources tells which are stale, so a page may have to be topped up.
    while len(found) < request.limit:
        rest = Listing(limit=request.limit - len(found), cursor=cursor)
        rows, cursor = page(view.db, query, rest, *order, descending=request.order != "oldest")
        found += _describe_matches(view, quoter, request, rows)
        if cursor is None or quoter.unreached or quoter.unfetched:  # or an outage would use up every page
            break
    return Memories(memories=found, cursor=cursor)


def _describe_matches(view: View, quoter: Quoter, request: MemoryFilter, rows: Sequence[t.Memory]) -> list[Memory]:
    return list(filter(request.admits, describe_memories(view, quoter, rows, stale=True)))


def _build_conditions(view: View, request: MemoryFilter) -> Iterator[ColumnElement[bool]]:
    wanted = {request.lifecycle} if request.lifecycle else set(LIFECYCLES[request.mode])
    stored = wanted | set(t.LIVE) if t.Lifecycle.STALE in wanted else wanted
    lifecycle = lifecycle_in(view)
    # Once the approved words of an active memory are gone, it stands as its other words do.
    yield lifecycle.in_(stored) | ((lifecycle == t.Lifecycle.ACTIVE) & t.Assertion.standing.in_(stored))
    yield view.had_happened(t.Assertion.time)
    if wanted <= set(t.LIVE):
        yield t.Assertion.passage_id.is_not(None)
    if request.tag:
        yield t.Assertion.tags.contains([request.tag])
    for name in ("type", "domain", "agent"):
        if value := getattr(request, name):
            yield getattr(t.Assertion, name) == value
