"""Look around a node, find the path between two, and ask what led to one."""

from collections.abc import Iterable
from uuid import UUID

from pydantic import Field

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.episodes.views import Episode, Session, describe_episodes, describe_session
from brain.errors import NotFound
from brain.evidence.citations import record_served
from brain.graph.nodes import NodeFinder
from brain.graph.reasons import find_documented_reasons
from brain.graph.structure import is_asserted_in
from brain.graph.views import Link, LinkKind, Node, Walked
from brain.graph.walker import Walker, is_told
from brain.memory.views import Memory, collect_citations
from brain.messages import Label, Request, SpaceFilter, Time
from brain.store import tables as t

NODE = "An id, an entity such as `push.go` or `ticket:OPS-12`, or an event in a few words."
ORIGINS = (LinkKind.DERIVED_FROM, LinkKind.CONTINUES)


class GraphRequest(Request):
    node: Label = Field(description=NODE)
    depth: int = Field(1, ge=1, le=2)
    space: SpaceFilter = None


class Graph(Walked):
    center: Node
    nodes: list[Node]
    links: list[Link]


class TraceRequest(Request):
    source: Label = Field(description=NODE)
    target: Label
    depth: int = Field(4, ge=1, le=6)
    space: SpaceFilter = None


class Trace(Walked):
    source: Node
    target: Node
    path: list[Link] | None = Field(description="Null if none was found. Unless the walk stopped, there is none.")


class WhyRequest(Request):
    node: Label = Field(description=NODE)
    depth: int = Field(3, ge=1, le=6)
    space: SpaceFilter = None
    as_of: Time | None = None


class Reasons(Walked):
    node: Node
    paths: list[list[Link]] = Field(description="Chains of causes, each leading back from the node.")
    origins: list[Link] = Field(description="What it was derived from, or continues.")


class EpisodeDetail(Walked, Episode):
    session: Session
    memories: list[Memory]
    links: list[Link]


class EpisodeId(Request):
    id: UUID


def graph(caller: Caller, request: GraphRequest) -> Graph:
    """The links around a node."""
    with reading(caller, request.space) as view:
        nodes = NodeFinder(view)
        center, walker = nodes.find(request.node), Walker(nodes)
        links = _record_links(view, "graph", walker.walk_around(center, request.depth))
        ends = {node.id: node for link in links for node in (link.source, link.target)}
        reached = list(({center.id: center} | ends).values())
        return Graph(center=center, nodes=reached, links=links, stopped_at=walker.stopped_at)


def trace(caller: Caller, request: TraceRequest) -> Trace:
    """The path between two things."""
    with reading(caller, request.space) as view:
        nodes = NodeFinder(view)
        source, target = nodes.find(request.source), nodes.find(request.target)
        walker = Walker(nodes)
        path = walker.find_path(source, target, request.depth)
        _record_links(view, "trace", path or [])
        return Trace(source=source, target=target, path=path, stopped_at=walker.stopped_at if path is None else [])


def why(caller: Caller, request: WhyRequest) -> Reasons:
    """What led to something."""
    with reading(caller, request.space, as_of=request.as_of) as view:
        nodes = NodeFinder(view)
        node, walker = nodes.find(request.node), Walker(nodes)
        paths = walker.find_causes(node, request.depth)
        told = [link for path in paths for link in path]
        paths += [[link] for link in find_documented_reasons(nodes, node) if not is_told(link, told)]
        origins = [link for link in walker.find_links(node) if link.source.id == node.id and link.kind in ORIGINS]
        _record_links(view, "why", (link for path in paths for link in path))
        return Reasons(node=node, paths=paths, origins=origins, stopped_at=walker.stopped_at)


def get_episode(caller: Caller, id: UUID) -> EpisodeDetail:
    with reading(caller) as view:
        nodes = NodeFinder(view)
        rows = view.db.scalars(view.select(t.Episode).where(t.Episode.id == id)).all()
        if not (episodes := describe_episodes(view, nodes.quoter, rows)):
            raise NotFound(f"there is no episode {id}")
        memories = [nodes.memories[node.id] for node in reversed(nodes.memory(is_asserted_in(rows[0])))]
        walker = Walker(nodes)
        links = walker.find_links(nodes.find(str(id)))
        link_citations = [link.citation for link in links if link.citation]
        record_served(view, "episode", collect_citations(memories) + link_citations)
        session = describe_session(view.db.get_one(t.Session, rows[0].session_id))
        episode = dict(episodes[0])
        return EpisodeDetail(**episode, session=session, memories=memories, links=links, stopped_at=walker.stopped_at)


def open_episode(caller: Caller, request: EpisodeId) -> EpisodeDetail:
    return get_episode(caller, request.id)


def _record_links(view: View, event: str, links: Iterable[Link]) -> list[Link]:
    served = list(links)
    record_served(view, event, (link.citation for link in served if link.citation))
    return served
