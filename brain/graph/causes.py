"""The links that sources state: "because", "caused by", "so we", "depends on".

Each side of such a sentence is an event. That one follows from the other is observed. That an event in one sentence is
the event in another, or in a memory, is only inferred, from the words that they share.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from brain.evidence.citations import cite
from brain.evidence.quotes import Quote
from brain.graph.nodes import NodeFinder
from brain.graph.views import Link, LinkKind, Node
from brain.retrieval.ranking import shortlist
from brain.store import tables as t
from brain.store.postgres import among
from brain.text.terms import terms_of
from connectors.base import Role
from connectors.text.prose import sentences

MOST_PASSAGES = 15


def find_memory_causes(nodes: NodeFinder, node: Node) -> Iterator[Link]:
    stated = list(extract_causes(node.label))
    for each in stated:
        cause, citation = Node.event(each.cause), nodes.citations[node.id]
        yield Link(source=node, kind=each.kind, target=cause, reason=each.sentence, citation=citation)
    subject = stated[0].effect if stated else node.label
    own = {each.cause for each in stated}
    for link in _extract_links(_search_passages(nodes, subject)):
        if link.target.label not in own:
            yield from (
                _link_as_same(node, side) for side in (link.source, link.target) if is_same_event(subject, side.label)
            )


def find_event_causes(nodes: NodeFinder, node: Node) -> Iterator[Link]:
    quotes = _search_passages(nodes, node.label)
    for link in _extract_links(quotes):
        if node.id in (link.source.id, link.target.id):
            yield link
        else:
            yield from (
                _link_as_same(node, side)
                for side in (link.source, link.target)
                if is_same_event(node.label, side.label)
            )
    for memory in nodes.memory(among(t.Assertion.passage_id, (quote.row.id for quote in quotes))):
        stated = next(extract_causes(memory.label), None)
        if stated and stated.cause == node.label:
            yield Link(
                source=memory,
                kind=stated.kind,
                target=node,
                reason=stated.sentence,
                citation=nodes.citations[memory.id],
            )
        elif is_same_event(node.label, stated.effect if stated else memory.label):
            yield _link_as_same(node, memory)


def _search_passages(nodes: NodeFinder, phrase: str) -> list[Quote]:
    quotes = shortlist(nodes.view, nodes.quoter, phrase, MOST_PASSAGES)
    return [quote for quote in quotes if quote.row.role != Role.TOOL]


def _extract_links(quotes: list[Quote]) -> Iterator[Link]:
    for quote in quotes:
        for stated in extract_causes(quote.passage.text):
            effect, cause = Node.event(stated.effect), Node.event(stated.cause)
            yield Link(source=effect, kind=stated.kind, target=cause, reason=stated.sentence, citation=cite([quote]))


def _link_as_same(one: Node, other: Node) -> Link:
    one, other = sorted((one, other), key=lambda node: (node.kind, node.label))
    return Link(
        source=one, kind=LinkKind.SAME_AS, target=other, observed=False, reason="they are told in the same words"
    )


LONGEST_PHRASE = 200
SHARED_TERMS = 0.6

_BE = r"(?:(?:was|were|is|are|has been|had been) )?"
_FORMS = [
    (LinkKind.BECAUSE_OF, r"(?:because(?: of)?|due to|owing to) (?P<cause>[^,]+), (?P<effect>.+)"),
    (LinkKind.BECAUSE_OF, r"the (?:root )?(?:cause of|reason for) (?P<effect>.+?) (?:was|is) (?:that )?(?P<cause>.+)"),
    (
        LinkKind.BECAUSE_OF,
        rf"(?P<effect>.+?),? {_BE}(?:because(?: of)?|caused by|triggered by|due to|(?:as )?a result of|resulted from) "
        r"(?P<cause>.+)",
    ),
    (
        LinkKind.BECAUSE_OF,
        r"(?P<cause>.+?),? (?:which |and that )?(?:caused|led to|resulted in|triggered) (?P<effect>.+)",
    ),
    (
        LinkKind.BECAUSE_OF,
        r"(?P<cause>.+?)(?:,? so(?= (?:we|i|they)\b)|, so(?! that| far)|[,;] (?:and )?therefore) (?P<effect>.+)",
    ),
    (LinkKind.DEPENDS_ON, rf"(?P<effect>.+?) {_BE}(?:depends? on|relies on|rely on|blocked (?:by|on)) (?P<cause>.+)"),
]
_PATTERNS = [(kind, re.compile(form, re.IGNORECASE)) for kind, form in _FORMS]
_UNSTATED = re.compile(
    r"\?$|^(?:if|maybe|perhaps|suppose)\b|\b(?:might|may|could) (?:be|have)\b|\b(?:possibly|unclear|whether)\b"
    r"|(?:\bnot|n't|\bnever)(?: \w+)? (?:because|caused|cause|due to|triggered|a result|depend|rely|blocked)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class CausalStatement:
    kind: LinkKind
    effect: str
    cause: str
    sentence: str


def extract_causes(text: str) -> Iterator[CausalStatement]:
    """A question, a guess or a denial states nothing."""
    for sentence in (each.text for each in sentences({0: text}) if not _UNSTATED.search(each.text)):
        kind, found = next(((k, m) for k, form in _PATTERNS if (m := form.fullmatch(sentence))), (None, None))
        if kind and found:
            effect, cause = (found[side].strip(" .,;:!")[:LONGEST_PHRASE] for side in ("effect", "cause"))
            if terms_of(effect) and terms_of(cause):
                yield CausalStatement(kind, effect, cause, sentence)


def is_same_event(phrase: str, other: str) -> bool:
    """Whether two phrases name the same happening: most of the shorter one's words, and two at least, are in both."""
    ours, theirs = sorted((set(terms_of(phrase)), set(terms_of(other))), key=len)
    shared = len(ours & theirs)
    return shared >= max(SHARED_TERMS * len(ours), 1 if len(theirs) <= 2 and len(ours) == 1 else 2)
