"""The links that follow from how things were recorded: what continues, holds, mentions or verifies what."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, SQLColumnExpression, false, select

from brain.episodes.entities import find_entities
from brain.graph.nodes import NodeFinder
from brain.graph.views import Link, LinkKind, Node
from brain.store import tables as t
from brain.store.postgres import among

CONTINUES, MENTIONS = LinkKind.CONTINUES, LinkKind.MENTIONS
DERIVED_FROM, VERIFIED_BY = LinkKind.DERIVED_FROM, LinkKind.VERIFIED_BY


def find_session_links(nodes: NodeFinder, node: Node) -> Iterator[Link]:
    row = nodes.view.db.scalars(nodes.view.select(t.Session).where(t.Session.id == UUID(node.id))).one()
    yield from _link_to(node, DERIVED_FROM, nodes.artifact(t.Artifact.id == row.part.artifact_id))
    yield from _link_from(nodes.episode(t.Episode.session_id == row.id), DERIVED_FROM, node)
    others = t.Session.id != row.id
    reason = "its log names that session as its parent"
    parents = nodes.session(others, _equals(t.Session.own_id, row.parent_id), ~t.Session.is_subagent)
    children = [] if row.is_subagent else nodes.session(others, _equals(t.Session.parent_id, row.own_id))
    yield from _link_to(node, CONTINUES, parents, reason=reason)
    yield from _link_from(children, CONTINUES, node, reason=reason)
    openings = select(t.Episode.opening).where(t.Episode.session_id == row.id)
    repeating = t.Session.id.in_(select(t.Episode.session_id).where(t.Episode.opening.in_(openings)))
    for other in nodes.session(others, repeating):
        if other not in parents + children:
            other_row = nodes.view.db.get_one(t.Session, UUID(other.id))
            is_later = (row.ended_at, row.part.artifact.uri) > (other_row.ended_at, other_row.part.artifact.uri)
            later, earlier = (node, other) if is_later else (other, node)
            yield Link.inferred(later, CONTINUES, earlier, "it repeats that session's messages")


def find_episode_links(nodes: NodeFinder, node: Node) -> Iterator[Link]:
    row = nodes.view.db.scalars(nodes.view.select(t.Episode).where(t.Episode.id == UUID(node.id))).one()
    siblings = t.Episode.session_id == row.session_id
    yield from _link_to(node, DERIVED_FROM, nodes.session(t.Session.id == row.session_id))
    yield from _link_to(node, CONTINUES, nodes.episode(siblings, t.Episode.last == row.first - 1))
    yield from _link_from(nodes.episode(siblings, t.Episode.first == row.last + 1), CONTINUES, node)
    yield from _link_from(nodes.memory(is_asserted_in(row)), DERIVED_FROM, node)
    for proof in nodes.passage(_equals(t.Passage.id, row.proof_id)):
        reason = "its last test run passed"
        yield Link(source=node, kind=VERIFIED_BY, target=proof, reason=reason, citation=nodes.citations[proof.id])
    yield from _link_to(node, MENTIONS, [Node.named(entity) for entity in nodes.cap_neighbours(row.entities)])


def is_asserted_in(episode: t.Episode) -> ColumnElement[bool]:
    held = (t.Passage.part_id == episode.part_id) & t.Passage.ordinal.between(episode.first, episode.last)
    return t.Assertion.passage_id.in_(select(t.Passage.id).where(held))


def find_memory_links(nodes: NodeFinder, node: Node) -> Iterator[Link]:
    query = nodes.view.select(t.Assertion).where(t.Assertion.memory_id == UUID(node.id))
    assertions = nodes.view.db.scalars(query).all()
    passages = [assertion.passage_id for assertion in assertions if assertion.passage_id]
    citation = nodes.citations[node.id]
    yield from _link_to(node, DERIVED_FROM, nodes.passage(among(t.Passage.id, passages)))
    yield from _link_to(node, DERIVED_FROM, nodes.episode(_holds_any(passages)))
    outcome_ids = [assertion.closed_by for assertion in assertions if assertion.closed_by]
    for outcome in nodes.memory(among(t.Assertion.id, outcome_ids)):
        yield _link_outcome(nodes, node, outcome)
    for task in nodes.memory(among(t.Assertion.closed_by, (assertion.id for assertion in assertions))):
        yield _link_outcome(nodes, task, node)
    for kind, name in sorted(find_entities(node.label)):
        yield Link(source=node, kind=MENTIONS, target=Node.named(f"{kind}:{name}"), citation=citation)
        for artifact in nodes.artifact(t.Artifact.name == name):
            yield _link_named_file(nodes, node, artifact)


def find_passage_links(nodes: NodeFinder, node: Node) -> Iterator[Link]:
    id = UUID(node.id)
    yield from _link_to(node, DERIVED_FROM, nodes.artifact(t.Artifact.id == nodes.citations[node.id].artifact_id))
    yield from _link_from(nodes.memory(t.Assertion.passage_id == id), DERIVED_FROM, node)
    yield from _link_from(nodes.episode(_holds_any([id])), DERIVED_FROM, node)


def find_artifact_links(nodes: NodeFinder, node: Node) -> Iterator[Link]:
    parts = select(t.Part.id).where(t.Part.artifact_id == UUID(node.id))
    yield from _link_from(nodes.session(t.Session.part_id.in_(parts)), DERIVED_FROM, node)
    yield from _link_from(nodes.memory(t.Assertion.part_id.in_(parts)), DERIVED_FROM, node)
    yield from (_link_named_file(nodes, memory, node) for memory in _find_mentions(nodes, "file", node.label))
    yield _link_same_name(Node.named(f"file:{node.label}"), node)


def find_entity_links(nodes: NodeFinder, node: Node) -> Iterator[Link]:
    yield from _link_from(nodes.episode(t.Episode.entities.contains([node.id])), MENTIONS, node)
    for memory in _find_mentions(nodes, node.kind, node.label):
        yield Link(source=memory, kind=MENTIONS, target=node, citation=nodes.citations[memory.id])
    if node.kind == "file":
        yield from (_link_same_name(node, artifact) for artifact in nodes.artifact(t.Artifact.name == node.label))


def _find_mentions(nodes: NodeFinder, kind: str, name: str) -> list[Node]:
    found = nodes.memory(t.Assertion.statement.icontains(name, autoescape=True))
    return [memory for memory in found if (kind, name) in find_entities(memory.label)]


def _holds_any(passages: list[UUID]) -> ColumnElement[bool]:
    inside = (t.Passage.part_id == t.Episode.part_id) & t.Passage.ordinal.between(t.Episode.first, t.Episode.last)
    return select(t.Passage.id).where(among(t.Passage.id, passages), inside).exists()


def _link_outcome(nodes: NodeFinder, task: Node, outcome: Node) -> Link:
    link = Link.inferred(task, VERIFIED_BY, outcome, "a later outcome reports it done")
    return link.model_copy(update={"citation": nodes.citations[outcome.id]})


def _link_named_file(nodes: NodeFinder, memory: Node, artifact: Node) -> Link:
    reason = f"it names {artifact.label}"
    return Link(source=memory, kind=MENTIONS, target=artifact, reason=reason, citation=nodes.citations[memory.id])


def _link_same_name(entity: Node, artifact: Node) -> Link:
    return Link.inferred(entity, LinkKind.SAME_AS, artifact, "they have the same name")


def _equals(column: SQLColumnExpression[Any], value: object) -> ColumnElement[bool]:
    """Unlike `==`, an unknown value matches nothing."""
    return false() if value is None else column == value


def _link_to(source: Node, kind: LinkKind, targets: list[Node], reason: str | None = None) -> Iterator[Link]:
    return (Link(source=source, kind=kind, target=target, reason=reason) for target in targets)


def _link_from(sources: list[Node], kind: LinkKind, target: Node, reason: str | None = None) -> Iterator[Link]:
    return (Link(source=source, kind=kind, target=target, reason=reason) for source in sources)
