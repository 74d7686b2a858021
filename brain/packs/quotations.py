"""From the chosen excerpts to what a pack shows of them.

Each unbroken stretch is a citation, whose locator gives exactly its quote. In the text, the stretches of neighbouring
passages share one fence, with a mark wherever words were left out.

A sentence is said once. If a document's unreviewed memory only repeats part of a quote, the quote stands for it, since
it has the heading and the surroundings. Any other memory is written out, and its sentence is left out of the quote.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from uuid import UUID

from brain.evidence.citations import cite, runs
from brain.evidence.excerpts import Excerpt, narrow_quote
from brain.evidence.quotes import Quote
from brain.evidence.views import Citation
from brain.memory.cautions import Caution, apply_cautions
from brain.memory.views import Memory
from brain.packs.findings import Finding
from brain.store import tables as t
from connectors.chunking import has_words
from connectors.text.prose import plain

GAP = "…"

Stretch = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Quotations:
    evidence: list[Citation]
    fenced: list[Citation]
    """One for each fence, whose quote has the marks of gaps."""
    stood_for: frozenset[UUID]
    """The memories that need not be written out."""


def build_quotations(
    findings: Sequence[Finding], memories: Sequence[Memory], disputed: Sequence[Memory], cautions: Sequence[Caution]
) -> Quotations:
    """Best first. A question has its reply's score, so it comes just before it."""
    chosen, scores = defaultdict[UUID, list[Excerpt]](list), dict[UUID, float]()
    for finding in findings:
        for excerpt in finding.everything:
            id = excerpt.quote.row.id
            chosen[id].append(excerpt)
            scores[id] = max(finding.score, scores.get(id, finding.score))
    for id, excerpts in chosen.items():
        chosen[id] = sorted({excerpt.start: excerpt for excerpt in excerpts}.values(), key=attrgetter("start"))
    neighbours = runs(excerpts[0].quote for excerpts in chosen.values())
    scored = [(max(scores[quote.row.id] for quote in run), run) for run in neighbours]
    foldable = find_foldable(memories)
    stood_for = {memory.id for run in neighbours for memory in _find_stood_for(run, chosen, foldable)}
    written = [memory for memory in (*memories, *disputed) if memory.id not in stood_for]
    evidence, fenced = list[Citation](), list[Citation]()
    for score, run in sorted(scored, key=lambda pair: -pair[0]):
        by_passage = [chosen[quote.row.id] for quote in run]
        evidence += _cite_stretches(by_passage, score)
        [fence] = apply_cautions([_cite_with_gaps(by_passage, written)], cautions)
        is_remarked_on = fence.caution or fence.status_note
        if is_remarked_on or not all(_is_said(excerpt, written) for own in by_passage for excerpt in own):
            fenced.append(fence)
    return Quotations(apply_cautions(evidence, cautions), fenced, frozenset(stood_for))


def is_in(memory: Memory, text: str) -> bool:
    """Whether the text has the memory's very words."""
    return _own_letters(memory) in _letters(text)


def is_in_excerpts(memory: Memory, excerpts: Iterable[Excerpt]) -> bool:
    texts = [excerpt.text for excerpt in excerpts if _rests_on(memory, excerpt)]
    return bool(texts) and is_in(memory, "\n".join(texts))


def is_from_document(memory: Memory) -> bool:
    """Whether it was taken from a document, and no person has approved it."""
    return not memory.admitted and memory.authority == t.Authority.DOCUMENT


def find_foldable(memories: Sequence[Memory]) -> list[Memory]:
    """Those that a quote may stand for. One that outranks all that must be written out is written out above them."""
    first_written = next((place for place, memory in enumerate(memories) if not _adds_nothing(memory)), 0)
    return [memory for memory in memories[first_written:] if _adds_nothing(memory)]


def _adds_nothing(memory: Memory) -> bool:
    return is_from_document(memory) and not (memory.closed or memory.until or memory.caution or memory.attributed)


def _find_stood_for(run: Sequence[Quote], chosen: dict[UUID, list[Excerpt]], memories: list[Memory]) -> list[Memory]:
    excerpts = [excerpt for quote in run for excerpt in chosen[quote.row.id]]
    repeating = [memory for memory in memories if is_in_excerpts(memory, excerpts)]
    says_more = run[0].passage.heading or not all(_is_said(excerpt, repeating) for excerpt in excerpts)
    return repeating if says_more else []


def _is_said(excerpt: Excerpt, memories: Iterable[Memory]) -> bool:
    """Whether a memory from the same source has all of the excerpt's words, and is mostly made of them."""
    words = _letters(excerpt.text)
    for memory in memories:
        has_them = _rests_on(memory, excerpt) and words in _letters(memory.statement)
        if has_them and 2 * len(words) > len(_own_letters(memory)):
            return True
    return False


def _rests_on(memory: Memory, excerpt: Excerpt) -> bool:
    return any(cited.artifact_id == excerpt.quote.artifact.id for cited in memory.evidence)


def _own_letters(memory: Memory) -> str:
    """A statement may open with the subject or label that its line stood under."""
    return _letters(memory.statement.rpartition(": ")[2]) or _letters(memory.statement)


@lru_cache(maxsize=1024)
def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, plain(text).casefold()))


def merge_stretches(excerpts: Sequence[Excerpt]) -> list[Stretch]:
    """The slices that the excerpts of one passage cover, joined where no word lies between them."""
    stretches: list[Stretch] = []
    for excerpt in sorted(excerpts, key=lambda excerpt: excerpt.start):
        if stretches and not has_words(excerpt.quote.passage.text[stretches[-1][1] : excerpt.start]):
            stretches[-1] = (stretches[-1][0], max(stretches[-1][1], excerpt.end))
        else:
            stretches.append((excerpt.start, excerpt.end))
    return stretches


def _cite_stretches(run: Sequence[Sequence[Excerpt]], score: float) -> list[Citation]:
    """Neighbours that are quoted whole are one citation."""
    narrowed = [(own[0].quote, narrow_quote(own[0].quote, *stretch)) for own in run for stretch in merge_stretches(own)]
    citations = []
    for is_whole, pairs in groupby(narrowed, key=lambda pair: pair[0] is pair[1]):
        quotes = [quote for _, quote in pairs]
        citations += [cite(quotes, score)] if is_whole else [cite([quote], score) for quote in quotes]
    return citations


def _cite_with_gaps(run: Sequence[Sequence[Excerpt]], written: Sequence[Memory]) -> Citation:
    quotes: list[Quote] = []
    for own in run:
        stretches = merge_stretches(own)
        unsaid = [excerpt for excerpt in own if not _is_said(excerpt, written)]
        text = _mark_gaps(own[0].quote.passage.text, merge_stretches(unsaid))
        if quotes and quotes[-1].passage.text.endswith(GAP):
            text = text.removeprefix(f"{GAP}\n")
        quote = narrow_quote(own[0].quote, stretches[0][0], stretches[-1][1])
        if text != quote.passage.text:
            quote = replace(quote, passage=replace(quote.passage, text=text))
        quotes.append(quote)
    return cite(quotes)


def _mark_gaps(text: str, stretches: Sequence[Stretch]) -> str:
    lines, position = [], 0
    for start, end in [*stretches, (len(text), len(text))]:
        if has_words(text[position:start]):
            lines.append(GAP)
        lines.append(text[start:end])
        position = end
    return "\n".join(lines[:-1])
