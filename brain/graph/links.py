"""Links that people and agents add. No source states them, so they count as inferred, and they name their author."""

from collections.abc import Iterator
from uuid import UUID

from pydantic import Field

from brain.access.caller import Caller
from brain.access.rights import Scope
from brain.access.storage import scope_id
from brain.access.transactions import Command, command
from brain.errors import Conflict, Forbidden, Invalid, NotFound
from brain.evidence.listing import find_artifact
from brain.evidence.places import Inspection, passages_at
from brain.graph.nodes import MOST_NEIGHBOURS, NodeFinder
from brain.graph.views import Link, LinkKind, Node
from brain.messages import Label, Reply, Request, SpacePath
from brain.store import tables as t
from policies import names
from policies.facts import Action, Classification

CAUSAL = (LinkKind.BECAUSE_OF, LinkKind.DEPENDS_ON)


class NewLink(Request):
    source: Label = Field(description="An id, an entity such as `push.go`, or an event in a few words.")
    kind: LinkKind
    target: Label
    reason: Label | None = None
    evidence: Inspection | None = None
    space: SpacePath | None = Field(None, description="By default the evidence's space, or else your private one.")


class Removed(Reply):
    id: UUID


def add_link(caller: Caller, request: NewLink) -> Link:
    """Link two things. A causal link needs a reason and evidence."""
    if request.kind in CAUSAL and not (request.reason and request.evidence):
        raise Invalid(f"a {request.kind} link needs a reason and evidence")
    with command(caller) as change:
        nodes = NodeFinder(change)
        source, target = nodes.find(request.source), nodes.find(request.target)
        if source.id == target.id:
            raise Invalid("a link joins two different things")
        evidence = _check_evidence(change, nodes, request.evidence) if request.evidence else None
        private = Scope(names.private_space(caller.user), Classification.INTERNAL)
        scope = change.rights.scopes[evidence.scope_id] if evidence else private
        scope = Scope(request.space or scope.space, scope.classification)
        change.require_scope(Action.WRITE, scope)
        columns = {"source": source.id, "kind": request.kind, "target": target.id, "reason": request.reason}
        columns |= {"scope_id": scope_id(change, scope), "evidence_id": evidence and evidence.id, "author": caller.user}  # type: ignore[dict-item]
        row = change.db.scalar(change.select(t.Link).filter_by(**columns)) or t.Link(**columns, agent=caller.agent)
        change.db.add(row)
        change.db.flush()
        change.record("link.add", link=row.id)
        return _describe(nodes, row, source, target)


def remove_link(caller: Caller, id: UUID) -> Removed:
    with command(caller) as change:
        row = change.db.scalar(change.select(t.Link).where(t.Link.id == id))
        if row is None:
            raise NotFound(f"there is no link {id}")
        action = Action.WRITE if row.author == caller.user else Action.REVIEW
        if not change.rights.allows(caller, action, change.rights.scopes[row.scope_id].space):
            raise Forbidden("a link is removed by its author or a reviewer")
        change.db.delete(row)
        change.record("link.remove", link=id)
        return Removed(id=id)


def find_added_links(nodes: NodeFinder, node: Node) -> Iterator[Link]:
    query = nodes.view.select(t.Link).where((t.Link.source == node.id) | (t.Link.target == node.id))
    links = []
    for row in nodes.view.db.scalars(query.order_by(t.Link.created_at)).all():
        source, target = nodes.get(row.source), nodes.get(row.target)
        if source and target and (row.evidence_id is None or nodes.passage(t.Passage.id == row.evidence_id)):
            links.append(_describe(nodes, row, source, target))
        if len(links) > MOST_NEIGHBOURS:
            break
    yield from nodes.cap_neighbours(links)


def _check_evidence(change: Command, nodes: NodeFinder, place: Inspection) -> t.Passage:
    first, *_ = passages_at(change, find_artifact(change, place.artifact_id), place.locator)
    if not nodes.passage(t.Passage.id == first.id):
        raise Conflict("the evidence has changed since it was indexed; run `brain understand`")
    return first


def _describe(nodes: NodeFinder, row: t.Link, source: Node, target: Node) -> Link:
    return Link(
        id=row.id,
        source=source,
        kind=LinkKind(row.kind),
        target=target,
        observed=False,
        reason=row.reason,
        citation=nodes.citations.get(str(row.evidence_id)),
        author=f"{row.agent}, for {row.author}" if row.agent else row.author,
    )
