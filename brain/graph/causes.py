"""The links that sources state: "because", "caused by", "so we", "depends on".

Each side of such a sentence is an event. That one follows from the other is observed. That an event in one sentence is
the event in another, or in a memory, is only inferred, from the words that they share.
"""

from collections.abc import Iterator

from brain.evidence.citations import cite
from brain.evidence.quotes import Quote
from brain.graph.nodes import Nodes
from brain.graph.statements import is_about, stated_in
from brain.graph.views import Link, LinkKind, Node
from brain.retrieval.ranking import shortlist
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Role

NEAR = 15


def of_memory(nodes: Nodes, node: Node) -> Iterator[Link]:
    stated = list(stated_in(node.label))
    for each in stated:
        cause, citation = Node.event(each.cause), nodes.citations[node.id]
        yield Link(source=node, kind=each.kind, target=cause, reason=each.sentence, citation=citation)
    subject = stated[0].effect if stated else node.label
    own = {each.cause for each in stated}
    for link in _stated(_near(nodes, subject)):
        if link.target.label not in own:
            yield from (_same(node, side) for side in (link.source, link.target) if is_about(subject, side.label))


def of_event(nodes: Nodes, node: Node) -> Iterator[Link]:
    quotes = _near(nodes, node.label)
    for link in _stated(quotes):
        if node.id in (link.source.id, link.target.id):
            yield link
        else:
            yield from (_same(node, side) for side in (link.source, link.target) if is_about(node.label, side.label))
    for memory in nodes.memory(among(t.Assertion.passage_id, (quote.row.id for quote in quotes))):
        stated = next(stated_in(memory.label), None)
        if stated and stated.cause == node.label:
            yield Link(
                source=memory,
                kind=stated.kind,
                target=node,
                reason=stated.sentence,
                citation=nodes.citations[memory.id],
            )
        elif is_about(node.label, stated.effect if stated else memory.label):
            yield _same(node, memory)


def _near(nodes: Nodes, phrase: str) -> list[Quote]:
    quotes = shortlist(nodes.view, nodes.quoter, phrase, NEAR)
    return [quote for quote in quotes if quote.row.role != Role.TOOL]


def _stated(quotes: list[Quote]) -> Iterator[Link]:
    for quote in quotes:
        for stated in stated_in(quote.passage.text):
            effect, cause = Node.event(stated.effect), Node.event(stated.cause)
            yield Link(source=effect, kind=stated.kind, target=cause, reason=stated.sentence, citation=cite([quote]))


def _same(one: Node, other: Node) -> Link:
    one, other = sorted((one, other), key=lambda node: (node.kind, node.label))
    return Link(
        source=one, kind=LinkKind.SAME_AS, target=other, observed=False, reason="they are told in the same words"
    )
