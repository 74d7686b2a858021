"""The first stage: the best passages by words and by meaning, and their neighbours, scored with their structure."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brain.retrieval import vectors
from brain.retrieval.bm25 import match
from brain.retrieval.corpus import Corpus
from brain.retrieval.facts import load_facts
from brain.retrieval.keys import Keys, Scores, leading, look_up
from brain.retrieval.languages import level_word_signals
from brain.retrieval.parts import only_parts
from brain.retrieval.query import Query
from brain.retrieval.signals import Scales, signals_of
from brain.retrieval.weights import WEIGHTS, Kind

POOL, MOST_TIED = 100, 25
TITLE_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class Candidate:
    key: int
    score: float
    meaning: float = 0.0
    """About 1 for the passage that is closest in meaning, and 0 for the hundredth."""
    kind: int = Kind.PROSE
    is_singled_out: bool = False

    @property
    def part(self) -> int:
        return self.key >> 32


class Pool(NamedTuple):
    keys: Keys
    kinds: NDArray[np.intp]
    signals: dict[str, Scores]


class Scorer:
    """Scores passages for one query, all on one scale. Each list is best first."""

    def __init__(self, corpus: Corpus, text: str) -> None:
        embedding = vectors.embed_query(corpus, text)  # at once, since most queries reach the models as they are
        self.corpus, self.query = corpus, Query.of(corpus, text)
        if self.query.text != text:
            embedding = vectors.embed_query(corpus, self.query.text)
        self.matches = match(corpus, self.query)
        self._embedded = list(embedding)
        self._near, self._similarities = vectors.nearest(corpus, self._embedded, POOL)
        holding, words = self.matches.totals()
        self._best_words = float(words.max(initial=1e-9))
        with_titles = words / self._best_words + TITLE_SHARE * self.matches.title_at(holding)
        self._holding, self._words = corpus.without_dropped(holding, with_titles)

    def score_best(self) -> list[Candidate]:
        return self._weigh(self.gather())

    def score_parts(self, parts: Collection[int]) -> list[Candidate]:
        """The best passages of these parts, however many better ones there are elsewhere."""
        if not parts:
            return []
        narrowed = replace(self.corpus, view=only_parts(self.corpus.view, frozenset(parts)))
        inside = np.isin(self._holding >> 32, list(parts))
        by_words = _best(self.corpus, self._holding[inside], self._words[inside])
        by_meaning = _best(self.corpus, *vectors.nearest(narrowed, self._embedded, POOL))
        return self.score_keys(np.union1d(by_words, by_meaning))

    def score_keys(self, keys: Keys) -> list[Candidate]:
        """These passages, and their neighbours."""
        return self._weigh(self._pool_around(keys)) if len(keys) else []

    def order_by_words(self, keys: Keys) -> Keys:
        return keys[self.corpus.order_best_first(keys, look_up(self._holding, self._words, keys))]

    def gather(self) -> Pool | None:
        by_words = _best(self.corpus, self._holding, self._words)
        return self._pool_around(np.union1d(by_words, _best(self.corpus, self._near, self._similarities)))

    def _pool_around(self, seeds: Keys) -> Pool | None:
        around = np.concatenate([seeds, seeds[seeds % 2**32 > 0] - 1, seeds + 1])
        if not (facts := load_facts(self.corpus, around, self._embedded)):
            return None
        _, passages, length, *_ = self.corpus.totals
        similarities = self._similarities
        spread = (float(similarities.min()), float(similarities.max())) if len(similarities) else (0.0, 1.0)
        scales = Scales(self._best_words, length / passages, spread)
        signals = signals_of(self.query, self.matches, facts, scales)
        return Pool(facts.keys, facts.kinds, level_word_signals(self.corpus, self.query.text, facts.keys, signals))

    def _weigh(self, pool: Pool | None) -> list[Candidate]:
        if pool is None:
            return []
        scores = WEIGHTS.weigh(pool.signals, pool.kinds)
        order = self.corpus.order_best_first(pool.keys, scores)
        columns = pool.keys, scores, pool.signals["meaning"], pool.kinds
        return list(map(Candidate, *(values[order].tolist() for values in columns)))


def _best(corpus: Corpus, keys: Keys, scores: Scores) -> Keys:
    """All that tie for the last place come too, unless they are so many that it pays to put them in order."""
    keys, scores = leading(keys, scores, POOL)
    if len(keys) > POOL + MOST_TIED:
        keys = keys[corpus.order_best_first(keys, scores)[:POOL]]
    return keys
