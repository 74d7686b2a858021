"""From rows to nodes, and from what a user typed to a node."""

import re
from collections.abc import Sequence
from typing import TypeVar
from uuid import UUID

from sqlalchemy import ColumnElement, Select, func, select

from brain.access.ceiling import guard_quoted_queries
from brain.access.transactions import View
from brain.episodes.entities import Kind, find_entities
from brain.episodes.views import describe_episodes
from brain.errors import NotFound
from brain.evidence.citations import cite
from brain.evidence.listing import artifacts_of
from brain.evidence.quotes import Quoter, passages_of
from brain.evidence.views import Citation
from brain.graph.views import Limit, Node
from brain.memory.views import Memory, describe_memories
from brain.store import tables as t
from connectors.locators import describe

MOST_NEIGHBOURS = 50
SHOWN = (t.Lifecycle.ACTIVE, t.Lifecycle.CANDIDATE, t.Lifecycle.SUPERSEDED)

T = TypeVar("T")

_NAMED = re.compile(rf"(?:{'|'.join(Kind)}|person|event):.+", re.DOTALL)


class NodeFinder:
    """Each method gives the nodes that meet some conditions, that the caller may read, and whose evidence stands."""

    def __init__(self, view: View, quoter: Quoter | None = None) -> None:
        guard_quoted_queries(view.db, view.scopes)  # a walk searches with the labels of the nodes that it reaches
        self.view = view
        self.quoter = quoter or Quoter(view)
        self.memories: dict[str, Memory] = {}
        self.citations: dict[str, Citation] = {}
        self.limits_reached: set[Limit] = set()

    def cap_neighbours(self, neighbours: Sequence[T]) -> Sequence[T]:
        if len(neighbours) > MOST_NEIGHBOURS:
            self.limits_reached.add(Limit.NEIGHBOURS)
        return neighbours[:MOST_NEIGHBOURS]

    def _first_rows(self, query: Select[T]) -> Sequence[T]:
        return self.cap_neighbours(self.view.db.scalars(query.limit(MOST_NEIGHBOURS + 1)).all())

    def find(self, reference: str) -> Node:
        """An id, an entity such as `push.go` or `ticket:OPS-12`, or any other words, which are taken as an event."""
        if node := self.get(reference):
            return node
        raise NotFound(f"there is nothing with the id {reference}")

    def get(self, reference: str) -> Node | None:
        if _NAMED.fullmatch(reference):
            return Node.named(reference)
        try:
            id = UUID(reference)
        except ValueError:
            entities = [f"{kind}:{name}" for kind, name in find_entities(reference) if name == reference]
            return Node.named(entities[0]) if entities else Node.event(reference)
        kinds = (
            (self.memory, t.Memory),
            (self.episode, t.Episode),
            (self.session, t.Session),
            (self.artifact, t.Artifact),
            (self.passage, t.Passage),
        )
        return next((node for lookup, table in kinds for node in lookup(table.id == id)), None)

    def session(self, *conditions: ColumnElement[bool]) -> list[Node]:
        query = self.view.select(t.Session).join(t.Session.part).join(t.Part.artifact).where(*conditions)
        rows = self._first_rows(query.where(self.view.had_happened(t.Artifact.time)).order_by(t.Artifact.uri))
        return [
            Node(
                id=str(row.id),
                kind="session",
                label=row.part.artifact.title,
                time=row.started_at,
                artifact_id=row.part.artifact_id,
            )
            for row in rows
        ]

    def episode(self, *conditions: ColumnElement[bool]) -> list[Node]:
        query = self.view.select(t.Episode).join(t.Episode.part).join(t.Part.artifact).where(*conditions)
        newest = query.order_by(t.Episode.started_at.desc().nulls_last(), t.Artifact.uri, t.Episode.first)
        episodes = describe_episodes(self.view, self.quoter, self._first_rows(newest))
        return [Node(id=str(row.id), kind="episode", label=row.title, time=row.started_at) for row in episodes]

    def artifact(self, *conditions: ColumnElement[bool]) -> list[Node]:
        query = artifacts_of(self.view).where(self.view.had_happened(t.Artifact.time), *conditions)
        rows = self._first_rows(query.order_by(t.Artifact.uri))
        return [Node(id=str(row.id), kind="artifact", label=row.name, time=row.time) for row in rows]

    def memory(self, *conditions: ColumnElement[bool]) -> list[Node]:
        """The conditions may also be on a memory's assertions."""
        query = self.view.select(t.Memory).join(t.Memory.assertions).where(t.Memory.lifecycle.in_(SHOWN), *conditions)
        query = query.where(self.view.had_happened(t.Assertion.time))
        order = func.max(t.Assertion.time).desc(), func.min(t.Assertion.statement)
        newest = query.group_by(t.Memory.id).order_by(*order)
        memories = describe_memories(self.view, self.quoter, self._first_rows(newest))
        self.memories |= {str(memory.id): memory for memory in memories}
        self.citations |= {str(memory.id): memory.evidence[0] for memory in memories}
        return [Node(id=str(row.id), kind="memory", label=row.statement, time=row.time) for row in memories]

    def passage(self, *conditions: ColumnElement[bool]) -> list[Node]:
        written = select(t.Artifact.time).join(t.Part).where(t.Part.id == t.Passage.part_id).scalar_subquery()
        time = func.coalesce(t.Passage.time, written)
        query = passages_of(self.view).where(self.view.had_happened(time), *conditions)
        quotes = self.quoter.quote(self.view.db.scalars(query))
        nodes = []
        for quote in sorted(quotes, key=lambda quote: (quote.artifact.uri, quote.row.part.name, quote.row.ordinal)):
            id, citation = str(quote.row.id), cite([quote])
            self.citations[id] = citation
            label = f"{quote.artifact.name}, {describe(citation.locator)}"
            place = citation.model_dump(include={"time", "artifact_id", "locator"})
            nodes.append(Node(id=id, kind="passage", label=label, **place))
        return nodes
