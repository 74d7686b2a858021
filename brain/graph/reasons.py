"""The reasons that a document gives by its structure: a postmortem's causes, and a decision record's context.

Such a section seldom says "because", or repeats the words of the question. So the document is found first, and then the
sentences of those sections are ranked against the question.
"""

from collections.abc import Sequence

from brain.claims.causes import extract_causes
from brain.evidence.citations import cite
from brain.evidence.quotes import Quote, passages_of
from brain.graph.nodes import NodeFinder
from brain.graph.views import Link, LinkKind, Node
from brain.memory.drafts import MemoryType
from brain.memory.extraction.outline import Line, read_lines
from brain.memory.extraction.sections import Section, name_section
from brain.retrieval.ranking import rank, relevances
from brain.store import tables as t

ABOUT = 0.0
"""The least relevance at which a document is taken to be about what was asked."""
CLOSE = 2.0
MOST_DOCUMENTS = 2
MOST_REASONS = 3
MOST_RANKED = 30
REACH = 25

_EXPLAINING = (Section.CAUSE, Section.CONTEXT)
_EXPLAINED = (MemoryType.DECISION, MemoryType.INCIDENT)


def find_documented_reasons(nodes: NodeFinder, node: Node) -> list[Link]:
    """A memory's own document is observed to explain it. That a document explains a user's words is inferred."""
    links = []
    for anchor in _find_anchors(nodes, node):
        quotes = _quote_around(nodes, anchor)
        for line in _choose_reasons(node.label, anchor, quotes):
            reason, citation = Node.event(line.text.rstrip(".")), cite([quotes[line.index]])
            link = Link(source=node, kind=LinkKind.BECAUSE_OF, target=reason, reason=line.text, citation=citation)
            links.append(link.model_copy(update={"observed": node.kind == "memory"}))
    return links


def _find_anchors(nodes: NodeFinder, node: Node) -> list[Quote]:
    """The passage that is about the node, in each document that is."""
    if node.kind == "memory" and nodes.memories[node.id].type in _EXPLAINED:
        stated = passages_of(nodes.view).join(t.Assertion, t.Assertion.passage_id == t.Passage.id)
        own = stated.where(nodes.view.permits(t.Assertion), t.Assertion.memory_id == node.id)
        quotes = sorted(nodes.quoter.quote(nodes.view.db.scalars(own)), key=lambda quote: quote.artifact.uri)
    elif node.kind == "event":
        hits = rank(nodes.view, nodes.quoter, node.label).hits
        least = max([ABOUT, *(hit.relevance - CLOSE for hit in hits)])
        quotes = [hit.quote for hit in hits if hit.relevance >= least]
    else:
        return []
    firsts: dict[int, Quote] = {}
    for quote in quotes:
        if quote.passage.turn is None:
            firsts.setdefault(quote.row.part_id, quote)
    return list(firsts.values())[:MOST_DOCUMENTS]


def _quote_around(nodes: NodeFinder, anchor: Quote) -> list[Quote]:
    near = t.Passage.ordinal.between(anchor.row.ordinal - REACH, anchor.row.ordinal + REACH)
    query = passages_of(nodes.view).where(t.Passage.part_id == anchor.row.part_id, near)
    return nodes.quoter.quote(nodes.view.db.scalars(query.order_by(t.Passage.ordinal)))


def _choose_reasons(question: str, anchor: Quote, quotes: Sequence[Quote]) -> list[Line]:
    """A section named for the cause comes first. In a file of several records, only the anchor's own is read."""
    subject = _list_subject_headings(anchor.passage.path)
    lines = read_lines(enumerate(quote.passage for quote in quotes))
    own = [line for line in lines if subject[: len(above := _list_subject_headings(line.headings))] == above]
    own = own if len(subject) > 1 and any(line.section in _EXPLAINING for line in own) else lines
    if not any(line.section in (*_EXPLAINING, Section.TIMELINE) for line in own):
        return []
    reasons = [line for line in own if _gives_reason(line)][:MOST_RANKED]
    texts = [f"{line.previous} {line.text}" for line in reasons]
    relevance = dict(zip(reasons, relevances(question, texts, [anchor.row.part] * len(texts)), strict=True))
    best = sorted(reasons, key=lambda line: (not line.is_under_cause, -relevance[line]))[:MOST_REASONS]
    return [line for line in reasons if line in best]


def _list_subject_headings(headings: Sequence[str]) -> Sequence[str]:
    return headings[: next((depth for depth, name in enumerate(headings) if name_section(name)), None)]


def _gives_reason(line: Line) -> bool:
    if line.is_label or line.text.endswith((":", "?")) or line.section in (Section.OPTIONS, Section.EXAMPLE):
        return False
    return line.section in (*_EXPLAINING, Section.SUMMARY) or any(extract_causes(line.text))
