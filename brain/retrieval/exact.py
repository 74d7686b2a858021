"""Find words in their order. The index has no positions, so it gives a shortlist, which the sources then confirm."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from sqlalchemy import select

from brain.evidence.quotes import Quote, Quoter
from brain.retrieval.corpus import Corpus
from brain.retrieval.keys import KEY, Keys, load_passages
from brain.retrieval.postings import load_postings
from brain.store import tables as t
from brain.text.terms import JOINED_SCRIPTS, fold, terms_of
from connectors.base import Passage

BATCH = 100
MOST_READ = 2000

_LETTER = rf"[^\W_{JOINED_SCRIPTS}]"


@dataclass(frozen=True, slots=True)
class Found:
    quotes: list[Quote]
    stopped_early: bool


def find_text(corpus: Corpus, quoter: Quoter, text: str, limit: int) -> Found:
    """The passages that hold the text as whole words, in any case and spacing, in the order of their addresses."""
    keys = find_holders(corpus, text)
    keys = keys[np.argsort(corpus.content_order(keys))]
    found = confirm(corpus, quoter, keys[:MOST_READ].tolist(), _compile(text.split(), r"\s+"), limit + 1)
    is_partial = len(found) > limit or len(keys) > MOST_READ or bool(quoter.delayed or quoter.fetcher.failures)
    return Found(found[:limit], is_partial)


def compile_phrase(phrase: str) -> re.Pattern[str]:
    """Punctuation and markup may stand between its words."""
    return _compile(re.findall(r"[^\W_]+(?:\+\+|#)?", phrase) or [phrase], r"[\W_]*")


def find_holders(corpus: Corpus, text: str) -> Keys:
    """The passages that have every term of the text. Text with no terms, such as "to be", could be in any."""
    terms = terms_of(fold(text)).keys()
    if not terms:
        in_order = select(KEY).join(t.Part, t.Part.id == t.Passage.part_id).join(t.Artifact).where(t.Part.size > 0)
        in_order = in_order.where(corpus.holds(t.Passage), corpus.is_dropped.is_not(True))
        first = in_order.order_by(t.Artifact.uri, t.Part.name, t.Passage.ordinal).limit(MOST_READ + 1)
        return np.array(corpus.view.db.scalars(first).all(), np.int64)
    holders = [postings.keys for postings in load_postings(corpus, terms).values()]
    if len(holders) < len(terms):
        return np.empty(0, np.int64)
    return corpus.keep(reduce(np.intersect1d, holders))


def confirm(corpus: Corpus, quoter: Quoter, keys: Sequence[int], pattern: re.Pattern[str], count: int) -> list[Quote]:
    """The first `count` of these passages in whose heading or text the pattern is found."""
    found: list[Quote] = []
    for start in range(0, len(keys), BATCH):
        quotes = quote_keys(corpus, quoter, keys[start : start + BATCH])
        found += [quote for quote in quotes if _holds(quote.passage, pattern)]
        if len(found) >= count:
            break
    return found[:count]


def quote_keys(corpus: Corpus, quoter: Quoter, keys: Sequence[int]) -> list[Quote]:
    """Those of the passages that their sources bear out, in the same order."""
    rows = load_passages(corpus.view, keys)
    return quoter.quote(rows[key] for key in keys)


def _holds(passage: Passage, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(fold(text)) for text in (passage.text, passage.heading))


def _compile(words: Sequence[str], between: str) -> re.Pattern[str]:
    words = [fold(word) for word in words]
    before = rf"(?<!{_LETTER})" if re.match(_LETTER, words[0][:1]) else ""
    after = rf"(?!{_LETTER})" if re.match(_LETTER, words[-1][-1:]) else ""
    return re.compile(before + between.join(map(re.escape, words)) + after)
