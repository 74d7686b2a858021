"""Mend a slip in a query. The index holds only hashes, so every word that is one slip away is hashed and looked up.

Only a word that the corpus lacks is mended, and only to one that it has, so nothing hidden is ever suggested. A
term stands for every word with its stem, so a source must then show the word itself, and a name with its capital.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np

from brain.evidence.quotes import Quoter
from brain.retrieval.corpus import Corpus
from brain.retrieval.exact import quote_keys
from brain.retrieval.postings import load_postings
from brain.text.terms import fold, hash_words, terms_of

MOST_WORDS = 4
MOST_TRIED = PASSAGES_READ = 3
FEW_WORDS = 3
# The shorter a word, the likelier that one slip away there is another word altogether.
SHORTEST_NAME, SHORTEST_FREELY_MENDED, SHORTEST_WORD = 4, 6, 7

_WORD = re.compile(r"\b[^\W\d_]{2,24}\b")


@dataclass(frozen=True, slots=True)
class Correction:
    typed: str
    meant: str
    is_name: bool


def find_corrections(corpus: Corpus, text: str) -> list[Correction]:
    words = _WORD.findall(text)
    names = {word for place, word in enumerate(words) if len(words) <= FEW_WORDS or (place and word.istitle())}
    terms = {
        word: terms_of(word).keys()
        for word in words
        if len(word) >= (SHORTEST_NAME if word in names else SHORTEST_WORD) and fold(word).isascii()
    }
    known = load_postings(corpus, {term for some in terms.values() for term in some}).keys()
    unknown = [word for word, some in terms.items() if some and known.isdisjoint(some)]
    corrections = []
    for word in unknown[:MOST_WORDS]:
        meant = _find_meant(corpus, word, is_name=word in names, needs_capital=word.istitle() and word != words[0])
        if meant:
            corrections.append(Correction(word, meant, word in names))
    return corrections


def _find_meant(corpus: Corpus, word: str, *, is_name: bool, needs_capital: bool) -> str | None:
    """The word as a source spells it."""
    spellings = list(dict.fromkeys(_respell(fold(word), is_name=is_name)))
    terms = hash_words(spellings)
    known = load_postings(corpus, set(terms))
    for term in [term for term in dict.fromkeys(terms) if term in known][:MOST_TRIED]:
        for written in _sample_words(corpus, term):
            if fold(written) in spellings and (written[0].isupper() or not needs_capital):
                return written
    return None


def _sample_words(corpus: Corpus, term: int) -> Iterator[str]:
    """The words of the first few passages that have the term."""
    for postings in load_postings(corpus, [term]).values():
        keys = corpus.keep(postings.keys)
        first = keys[np.argsort(corpus.content_order(keys))][:PASSAGES_READ]
        for quote in quote_keys(corpus, Quoter(corpus.view), first.tolist()):
            yield from _WORD.findall(f"{quote.row.speaker or ''} {quote.passage.heading} {quote.passage.text}")


def _respell(word: str, *, is_name: bool) -> Iterator[str]:
    """The likeliest slips first. The first letter is taken as right."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    for head, tail in cuts:
        yield head + head[-1] + tail
        if tail[:1] == head[-1]:
            yield head + tail[1:]
        if len(tail) > 1:
            yield head + tail[1] + tail[0] + tail[2:]
    if len(word) >= SHORTEST_FREELY_MENDED:
        yield from (head + letter + tail for head, tail in cuts for letter in ascii_lowercase)
        yield from (head + tail[1:] for head, tail in cuts if tail)
    if len(word) >= SHORTEST_FREELY_MENDED and is_name:  # in a common word, another letter makes another word
        yield from (head + letter + tail[1:] for head, tail in cuts if tail for letter in ascii_lowercase)
