"""A finding is one excerpt that bears on a task, with all that must be quoted beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

from brain.access.transactions import View
from brain.evidence.excerpts import Excerpt, split_excerpts
from brain.evidence.quotes import Quote, Quoter
from brain.packs.sentences import Sentence
from brain.packs.surroundings import continues_from_before, find_surroundings, goes_on
from brain.retrieval.keys import key_of, load_passages

MOST_PASSAGES_BACK = 3
LONGEST_QUESTION = 300


@dataclass(frozen=True, slots=True)
class Finding:
    """`quote` and `score` are those of its passage. `question` is what a reply answers, and is left out if need be."""

    quote: Quote
    score: float
    excerpts: tuple[Excerpt, ...]
    question: tuple[Excerpt, ...] = ()

    @property
    def everything(self) -> tuple[Excerpt, ...]:
        return self.question + self.excerpts


def build_findings(view: View, quoter: Quoter, sentences: Sequence[Sentence]) -> list[Finding]:
    """In the same order. What a sentence needs may lie in the passages around its own, which are read only then."""
    keys = {key for sentence in sentences for key in _list_needed_keys(sentence)}
    rows = load_passages(view, keys).values() if keys else []
    others = {key_of(quote.row): split_excerpts(quote) for quote in quoter.quote(rows)}
    return [_build_finding(sentence, others) for sentence in sentences]


def _list_needed_keys(sentence: Sentence) -> list[int]:
    row = sentence.hit.quote.row
    keys = [] if row.answers is None else [row.part_id << 32 | row.answers]
    return keys + _list_keys_before(sentence) + _list_keys_after(sentence)


def _list_keys_before(sentence: Sentence) -> list[int]:
    row = sentence.hit.quote.row
    count = min(row.ordinal, MOST_PASSAGES_BACK) if continues_from_before(sentence.excerpts, sentence.index) else 0
    return [key_of(row) - step for step in range(1, count + 1)]


def _list_keys_after(sentence: Sentence) -> list[int]:
    is_last = sentence.index == len(sentence.excerpts) - 1
    return [key_of(sentence.hit.quote.row) + 1] if is_last and goes_on(sentence.excerpt) else []


def _build_finding(sentence: Sentence, others: dict[int, list[Excerpt]]) -> Finding:
    quote = sentence.hit.quote
    earlier = _take_same_section(quote, _list_keys_before(sentence), others)
    later = _take_same_section(quote, _list_keys_after(sentence), others)
    before = [excerpt for passage in reversed(earlier) for excerpt in passage]
    excerpts = [*before, *sentence.excerpts, *(excerpt for passage in later for excerpt in passage)]
    needed = [excerpts[index] for index in find_surroundings(excerpts, len(before) + sentence.index)]
    asked = [] if quote.row.answers is None else others.get(quote.row.part_id << 32 | quote.row.answers, [])
    return Finding(quote, sentence.hit.score, tuple(needed), _shorten_question(asked))


def _take_same_section(quote: Quote, keys: Sequence[int], others: dict[int, list[Excerpt]]) -> list[list[Excerpt]]:
    taken = []
    for key in keys:
        passage = others[key][0].quote.passage if key in others else None
        if not passage or (passage.heading, passage.turn) != (quote.passage.heading, quote.passage.turn):
            break
        taken.append(others[key])
    return taken


def _shorten_question(excerpts: Sequence[Excerpt]) -> tuple[Excerpt, ...]:
    if not excerpts or excerpts[-1].end <= LONGEST_QUESTION:
        return tuple(excerpts)
    asking = [index for index, excerpt in enumerate(excerpts) if excerpt.text.endswith("?")]
    return tuple(excerpts[index] for index in find_surroundings(excerpts, asking[-1] if asking else 0))
