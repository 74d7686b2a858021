"""The links that sources state: "because", "caused by", "so we", "depends on".

Each side of such a sentence is an event. That one follows from the other is observed. That an event in one sentence is
the event in another, or in a memory, is only inferred, from the words that they share.
"""

from collections.abc import Iterator

from brain.claims.causes import CausalStatement, extract_causes
from brain.evidence.citations import cite
from brain.evidence.quotes import Quote
from brain.evidence.views import Citation
from brain.graph.nodes import NodeFinder
from brain.graph.views import Link, LinkKind, Node
from brain.retrieval.ranking import shortlist
from brain.store import tables as t
from brain.store.postgres import among
from brain.text.terms import terms_of
from connectors.base import Role

MOST_PASSAGES = 15
SHARED_TERMS = 0.6


def find_memory_causes(nodes: NodeFinder, node: Node) -> Iterator[Link]:
    statements = list(extract_causes(node.label))
    for statement in statements:
        yield _link_cause(node, statement, nodes.citations[node.id])
    subject = statements[0].effect if statements else node.label
    own_causes = {statement.cause for statement in statements}
    for link in _extract_links(_search_passages(nodes, subject)):
        if link.target.label not in own_causes:
            yield from _link_same_events(node, subject, link)


def find_event_causes(nodes: NodeFinder, node: Node) -> Iterator[Link]:
    quotes = _search_passages(nodes, node.label)
    for link in _extract_links(quotes):
        if node.id in (link.source.id, link.target.id):
            yield link
        else:
            yield from _link_same_events(node, node.label, link)
    for memory in nodes.memory(among(t.Assertion.passage_id, (quote.row.id for quote in quotes))):
        statement = next(extract_causes(memory.label), None)
        if statement and statement.cause == node.label:
            yield _link_cause(memory, statement, nodes.citations[memory.id])
        elif is_same_event(node.label, statement.effect if statement else memory.label):
            yield _link_as_same(node, memory)


def _search_passages(nodes: NodeFinder, phrase: str) -> list[Quote]:
    quotes = shortlist(nodes.view, nodes.quoter, phrase, MOST_PASSAGES)
    return [quote for quote in quotes if quote.row.role != Role.TOOL]


def _extract_links(quotes: list[Quote]) -> Iterator[Link]:
    for quote in quotes:
        for statement in extract_causes(quote.passage.text):
            yield _link_cause(Node.event(statement.effect), statement, cite([quote]))


def _link_cause(effect: Node, statement: CausalStatement, citation: Citation) -> Link:
    kind, cause = LinkKind(statement.kind), Node.event(statement.cause)
    return Link(source=effect, kind=kind, target=cause, reason=statement.sentence, citation=citation)


def _link_same_events(node: Node, phrase: str, link: Link) -> list[Link]:
    return [_link_as_same(node, end) for end in (link.source, link.target) if is_same_event(phrase, end.label)]


def _link_as_same(one: Node, other: Node) -> Link:
    one, other = sorted((one, other), key=lambda node: (node.kind, node.label))
    return Link.inferred(one, LinkKind.SAME_AS, other, "they are told in the same words")


def is_same_event(phrase: str, other: str) -> bool:
    """Whether two phrases name the same happening: most of the shorter one's words, and two at least, are in both."""
    ours, theirs = sorted((set(terms_of(phrase)), set(terms_of(other))), key=len)
    shared = len(ours & theirs)
    return shared >= max(SHARED_TERMS * len(ours), 1 if len(theirs) <= 2 and len(ours) == 1 else 2)
