"""The reasons that a document gives by its structure: a postmortem's causes, and a decision record's context.

Such a section seldom says "because", or repeats the words of the question. So the document is found first, and then the
sentences of those sections are ranked against the question.
"""

from collections.abc import Sequence

from brain.access.transactions import View
from brain.claims.causes import extract_causes
from brain.evidence.citations import cite
from brain.evidence.quotes import Quote, Quoter, passages_of
from brain.graph.nodes import NodeFinder
from brain.graph.views import Link, LinkKind, Node
from brain.memory.drafts import MemoryType
from brain.memory.extraction.outline import Line, read_lines
from brain.memory.extraction.sections import Section, find_section, name_section
from brain.retrieval.ranking import Hit, rank, relevances
from brain.store import tables as t
from brain.text.words import stems

SURELY_ABOUT, MAYBE_ABOUT = 1.0, -3.0
"""Between these relevances, a passage is about what was asked only if it also has half of the question's words."""
CLOSE = 2.0
MOST_DOCUMENTS = 2
MOST_REASONS = 4
MOST_RANKED = 30
REACH = 25

_NO_REASONS = (Section.DECISION, Section.STATUS, Section.CONSEQUENCES, Section.ACTIONS, Section.EXAMPLE)
_IN_ANY_POSTMORTEM = stems("outage incident failure downtime")
_EXPLAINED = (MemoryType.DECISION, MemoryType.INCIDENT)


def find_documented_reasons(nodes: NodeFinder, node: Node) -> list[Link]:
    """A memory's own document is observed to explain it. That a document explains a user's words is inferred."""
    links = []
    for anchor in _find_anchors(nodes, node):
        quotes = quote_around(nodes.view, nodes.quoter, anchor)
        for line in _choose_reasons(node.label, anchor, quotes):
            reason, citation = Node.event(line.text.rstrip(".")), cite([quotes[line.index]])
            link = Link(source=node, kind=LinkKind.BECAUSE_OF, target=reason, reason=line.text, citation=citation)
            links.append(link.model_copy(update={"observed": node.kind == "memory"}))
    return links


def find_passages_about(view: View, quoter: Quoter, topic: str) -> list[Quote]:
    """The passage that is most about the topic, in each of the few documents that are."""
    hits = rank(view, quoter, topic).hits
    least = max((hit.relevance for hit in hits), default=0) - CLOSE
    return _choose_firsts([hit.quote for hit in hits if hit.relevance >= least and _is_about(topic, hit)])


def quote_around(view: View, quoter: Quoter, anchor: Quote, reach: int = REACH) -> list[Quote]:
    near = t.Passage.ordinal.between(anchor.row.ordinal - reach, anchor.row.ordinal + reach)
    query = passages_of(view).where(t.Passage.part_id == anchor.row.part_id, near)
    return quoter.quote(view.db.scalars(query.order_by(t.Passage.ordinal)))


def _find_anchors(nodes: NodeFinder, node: Node) -> list[Quote]:
    if node.kind == "memory" and nodes.memories[node.id].type in _EXPLAINED:
        stated = passages_of(nodes.view).join(t.Assertion, t.Assertion.passage_id == t.Passage.id)
        own = stated.where(nodes.view.permits(t.Assertion), t.Assertion.memory_id == node.id)
        quotes = nodes.quoter.quote(nodes.view.db.scalars(own))
        return _choose_firsts(sorted(quotes, key=lambda quote: quote.artifact.uri))
    return find_passages_about(nodes.view, nodes.quoter, node.label) if node.kind == "event" else []


def _choose_firsts(quotes: Sequence[Quote]) -> list[Quote]:
    firsts: dict[int, Quote] = {}
    for quote in quotes:
        if quote.passage.turn is None:
            firsts.setdefault(quote.row.part_id, quote)
    return list(firsts.values())[:MOST_DOCUMENTS]


def _is_about(question: str, hit: Hit) -> bool:
    passage = hit.quote.passage
    asked = stems(question.replace("-", " ")) - _IN_ANY_POSTMORTEM
    shared = asked & stems(f"{hit.quote.artifact.title} {passage.heading} {passage.text}".replace("-", " "))
    return hit.relevance >= (MAYBE_ABOUT if 2 * len(shared) >= len(asked) else SURELY_ABOUT)


def _choose_reasons(question: str, anchor: Quote, quotes: Sequence[Quote]) -> list[Line]:
    """A section named for the cause comes first. In a file of several records, only the anchor's own is read."""
    subject = _list_subject_headings(anchor.passage.path)
    lines = read_lines(enumerate(quote.passage for quote in quotes))
    own = [line for line in lines if subject[: len(above := _list_subject_headings(line.headings))] == above]
    own = own if len(subject) > 1 and any(map(_is_explaining, own)) else lines
    if not any(_is_explaining(line) or line.section in (Section.CAUSE, Section.TIMELINE) for line in own):
        return []
    if any(line.is_under_cause for line in own):
        own = [line for line in own if line.section is not Section.TIMELINE]
    found = [line for line in own if _gives_reason(line) or (_is_stated(line) and quotes[line.index] == anchor)]
    reasons = sorted(found, key=lambda line: (not line.is_under_cause, quotes[line.index] != anchor))[:MOST_RANKED]
    texts = [" ".join([*line.headings[-1:], *line.leads, line.previous, line.text]) for line in reasons]
    relevance = dict(zip(reasons, relevances(question, texts, [anchor.row.part] * len(texts)), strict=True))
    best = sorted(reasons, key=lambda line: (not line.is_under_cause, -relevance[line]))[:MOST_REASONS]
    return [line for line in own if line in best]


def _list_subject_headings(headings: Sequence[str]) -> Sequence[str]:
    return headings[: next((depth for depth, name in enumerate(headings) if name_section(name)), None)]


def _is_explaining(line: Line) -> bool:
    return find_section(line.headings) in (Section.CAUSE, Section.CONTEXT)


def _is_stated(line: Line) -> bool:
    """A decision is not its own reason, and a list's items are judged one by one."""
    is_lead = line.text.endswith((":", "?")) or (not line.depth and not line.text.endswith(".") and ": " in line.text)
    return " " in line.text and not (line.is_label or is_lead or line.section in _NO_REASONS)


def _gives_reason(line: Line) -> bool:
    is_placed = _is_explaining(line) or line.section in (Section.CAUSE, Section.SUMMARY)
    return (is_placed and _is_stated(line)) or any(extract_causes(line.text))
