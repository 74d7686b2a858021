"""Walk the graph. Every walk is breadth first, bounded, and visits a node once, so a cycle ends it.

A walk that a bound cuts short notes which, so that "nothing was found" is never taken for "there is nothing".
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from brain.graph import causes, structure
from brain.graph.links import CAUSAL, find_added_links
from brain.graph.nodes import NodeFinder
from brain.graph.views import Limit, Link, LinkKind, Node

MOST_VISITS = 150

Path = list[Link]
LinkFinder = Callable[[NodeFinder, Node], Iterator[Link]]

_FINDERS: dict[str, tuple[LinkFinder, ...]] = {
    "session": (structure.find_session_links,),
    "episode": (structure.find_episode_links,),
    "memory": (causes.find_memory_causes, structure.find_memory_links),
    "passage": (structure.find_passage_links,),
    "artifact": (structure.find_artifact_links,),
    "event": (causes.find_event_causes,),
}


class Walker:
    def __init__(self, nodes: NodeFinder) -> None:
        self._nodes = nodes
        self._known: dict[str, list[Link]] = {}

    @property
    def stopped_at(self) -> list[Limit]:
        return sorted(self._nodes.limits_reached)

    def find_links(self, node: Node) -> list[Link]:
        if node.id not in self._known:
            finders = (find_added_links, *_FINDERS.get(node.kind, (structure.find_entity_links,)))
            self._known[node.id] = dedupe_links([link for find in finders for link in find(self._nodes, node)])
        return self._known[node.id]

    def walk_around(self, start: Node, depth: int) -> list[Link]:
        reached = [node for node, _ in self._walk(start, depth - 1)]
        self._nodes.limits_reached.discard(Limit.DEPTH)  # the depth is the question here, and cuts no answer short
        return dedupe_links([link for node in reached for link in self.find_links(node)])

    def find_path(self, start: Node, goal: Node, depth: int) -> Path | None:
        """A shortest path. A chain of stated causes is preferred to one that merely shares a file or a session."""
        # No link leads to an event in the user's own words, so the last step is found from that end.
        last_steps = {link.other_end(goal).id: link for link in self.find_links(goal) if link.kind == LinkKind.SAME_AS}
        for causal in (True, False):
            for node, path in self._walk(start, 2 * depth if causal else depth, causal=causal):
                if node.id == goal.id:
                    return path
                if node.id in last_steps:
                    return [*path, last_steps[node.id]]
        return None

    def find_causes(self, start: Node, depth: int) -> list[Path]:
        """Each chain of at most `depth` causes that leads back from `start`, with the inferred steps that join them."""
        paths: list[Path] = []
        seen = {start.id}
        queue = deque[tuple[Node, Path]]([(start, [])])
        told: list[Link] = []
        while queue and len(self._known) < MOST_VISITS:
            node, path = queue.popleft()
            for link in self.find_links(node):
                if not _carries_cause(link, path):
                    continue
                extended = [*path, link]
                if link.kind in CAUSAL:
                    # A memory and its passage state the same cause, and once is enough.
                    if link.source.id != node.id or is_told(link, told):
                        continue
                    told.append(link)
                    paths.append(extended)
                following = link.other_end(node)
                if following.id in seen:
                    continue
                if sum(step.kind in CAUSAL for step in extended) < depth:
                    seen.add(following.id)
                    queue.append((following, extended))
                else:
                    self._nodes.limits_reached.add(Limit.DEPTH)
        if queue:
            self._nodes.limits_reached.add(Limit.NODES)
        prefixes = [path[:length] for path in paths for length in range(1, len(path))]
        return [path for path in paths if path not in prefixes]

    def _walk(self, start: Node, depth: int, *, causal: bool = False) -> Iterator[tuple[Node, Path]]:
        seen = {start.id}
        queue = deque[tuple[Node, Path]]([(start, [])])
        visits = 0
        yield start, []
        while queue:
            node, path = queue.popleft()
            visits += 1
            if len(path) == depth or visits > MOST_VISITS:
                self._nodes.limits_reached.add(Limit.DEPTH if len(path) == depth else Limit.NODES)
                return
            for link in self.find_links(node):
                following = link.other_end(node)
                if following.id not in seen and (not causal or _carries_cause(link, path)):
                    seen.add(following.id)
                    queue.append((following, [*path, link]))
                    yield queue[-1]


def is_told(link: Link, told: Iterable[Link]) -> bool:
    """Whether another link rests on the same sentence. A memory may have put a subject in front of it."""
    pairs = (sorted((link.reason or "", other.reason or ""), key=len) for other in told)
    return any(longer == shorter or longer.endswith(f": {shorter}") for shorter, longer in pairs)


def _carries_cause(link: Link, path: Path) -> bool:
    """Two `same_as` links in a row are not followed, since each is only approximate."""
    return link.kind in CAUSAL or (link.kind == LinkKind.SAME_AS and not (path and path[-1].kind == link.kind))


def dedupe_links(links: list[Link]) -> list[Link]:
    first: dict[object, Link] = {}
    for link in links:
        first.setdefault((link.source.id, link.kind, link.target.id, link.id), link)
    return list(first.values())
