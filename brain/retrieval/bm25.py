"""BM25, with document counts and lengths taken from the corpus alone.

A word that is in a document's title holds for the whole document, so each of its passages gets the same full credit for
it. The question's other words then choose the passage.

A question names a document by those words of its title that few other documents use. "Leave" in the title of one
page of a handbook names little, and a customer's name in that of their contract names it well.
"""

from collections import defaultdict
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from brain.retrieval.corpus import Corpus
from brain.retrieval.keys import Keys, Scores, look_up
from brain.retrieval.postings import load_postings
from brain.retrieval.query import Query

K1, B = 1.2, 0.6
TITLE_CREDIT = 1.3
TELLING_TITLE = 3.0


@dataclass(frozen=True, slots=True)
class Term:
    """One term's passages, by ascending key, and the parts that have it in their titles."""

    rarity: float
    keys: Keys
    scores: Scores
    fields: NDArray[np.uint8]
    titled: Keys

    @property
    def share_titled(self) -> float:
        """Of the parts that hold the term, the share that have it in their titles."""
        return float(np.isin(np.unique(self.keys >> 32), self.titled).mean())

    def is_titled(self, keys: Keys) -> NDArray[np.bool_]:
        return np.isin(keys >> 32, self.titled) if len(self.titled) else np.zeros(keys.shape, bool)

    def score_at(self, keys: Keys) -> Scores:
        return np.where(self.is_titled(keys), TITLE_CREDIT * self.rarity, look_up(self.keys, self.scores, keys))


@dataclass(frozen=True, slots=True)
class Matches:
    """`titles` scores each part whose title has any of the question's own words, and `names` how well they name it."""

    terms: list[Term]
    titles: dict[int, float]
    names: dict[int, float]
    titled: dict[int, list[int]]
    """The parts that have each of the question's own terms in their titles."""

    def totals(self) -> tuple[Keys, Scores]:
        """The score of every passage that holds a term. A title stands for its part's first passage."""
        firsts = np.array(list(self.titles), np.int64) << 32
        keys = np.concatenate([*(term.keys for term in self.terms), firsts])
        own = np.concatenate([*(term.scores * ~term.is_titled(term.keys) for term in self.terms), firsts * 0.0])
        order = np.argsort(keys, kind="stable")  # which merges the ascending runs
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        keys, sums = keys[order[starts]], np.add.reduceat(own[order], starts)
        for term in (term for term in self.terms if len(term.titled)):
            sums += TITLE_CREDIT * term.rarity * term.is_titled(keys)
        return keys, sums

    def title_at(self, keys: Keys) -> Scores:
        return _share_of_best(self.titles, keys)

    def naming_at(self, keys: Keys) -> Scores:
        return _share_of_best(self.titles, keys) * _share_of_best(self.names, keys)


def match(corpus: Corpus, query: Query) -> Matches:
    parts, passages, length, *_ = corpus.totals
    found, terms = load_postings(corpus, query.weights.keys() | query.compounds), {}
    titled = {term: postings.titled.tolist() for term, postings in found.items() if len(postings.titled)}
    for term, (keys, entries, _) in found.items():
        if term not in query.weights or not len(keys):
            continue
        rarity = query.weights[term] * _rarity(len(keys), passages)
        counts, damping = entries["count"].astype(float), K1 * (1 - B + B * entries["length"] / (length / passages))
        joined = (titled.get(compound, []) for compound, pair in query.compounds.items() if term in pair)
        in_titles = np.array([part for some in (titled.get(term, []), *joined) for part in some], np.int64)
        scores = rarity * counts * (K1 + 1) / (counts + damping)
        terms[term] = Term(rarity, keys, scores, entries["field"], in_titles)
    titles, names = defaultdict[int, float](float), defaultdict[int, float](float)
    for term in sorted(titled.keys() & (query.own | query.compounds.keys())):
        rarity = _rarity(len(titled[term]), parts)
        confined = terms[term].share_titled if term in terms else 1.0
        for part in titled[term]:
            titles[part] += rarity
            names[part] += rarity * confined
    own_titled = {term: titled[term] for term in titled.keys() & query.own}
    return Matches(list(terms.values()), dict(titles), dict(names), own_titled)


def _share_of_best(by_part: dict[int, float], keys: Keys) -> Scores:
    parts = sorted(by_part)
    scores = look_up(np.array(parts, np.int64), np.array([by_part[part] for part in parts]), keys >> 32)
    return scores / max([TELLING_TITLE, *by_part.values()])


def _rarity(holding: int, total: int) -> float:
    return log(1 + (total - holding + 0.5) / (holding + 0.5))
