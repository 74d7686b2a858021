"""The second stage: read and check the best candidates, merge repeats, and blend in the cross-encoder."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice, repeat

from brain import inference
from brain.access.transactions import View
from brain.evidence.quotes import Quote, Quoter, passages_of
from brain.index.model_input import model_input
from brain.retrieval.candidates import Candidate, first_stage
from brain.retrieval.corpus import Corpus, at_keys, key_of
from brain.retrieval.query import Query
from brain.retrieval.weights import WEIGHTS
from brain.store import tables as t

DEPTH = 20
RELEVANT = -5.0

_threads = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="rerank")


@dataclass(frozen=True, slots=True, eq=False)
class Hit:
    """`relevance` is the cross-encoder's logit, which means the same for every query. `score` only orders."""

    quote: Quote
    score: float
    relevance: float

    @property
    def is_relevant(self) -> bool:
        return self.relevance >= RELEVANT


@dataclass(frozen=True, slots=True)
class Ranking:
    hits: list[Hit]
    candidates: list[Candidate]
    corpus: Corpus
    query: Query


def rank(
    view: View, quoter: Quoter, text: str, *, limit: int = DEPTH, depth: int | None = None, kind: str | None = None
) -> Ranking:
    """The cross-encoder judges the first `depth` candidates, by default all. The rest follow in their own order."""
    corpus, depth = Corpus(view, kind), depth or max(limit, DEPTH)
    query = Query.of(corpus, text)
    candidates = first_stage(corpus, query)
    checked = list(islice(_distinct(view, quoter, candidates, max(limit, depth)), max(limit, depth)))
    texts = [model_input(quote.passage, quote.artifact, query.text) for quote, _ in checked[:depth]]
    judged = relevances(query.text, texts, [quote.row.part for quote, _ in checked[:depth]])
    hits = [
        Hit(quote, score + WEIGHTS.reranker * relevance, relevance)
        for (quote, score), relevance in zip(checked, chain(judged, repeat(min(judged, default=0))), strict=False)
    ]
    return Ranking(sorted(hits, key=lambda hit: -hit.score)[:limit], candidates, corpus, query)


def shortlist(view: View, quoter: Quoter, text: str, count: int) -> list[Quote]:
    """The best passages by the first stage alone, which is quick."""
    corpus = Corpus(view)
    candidates = first_stage(corpus, Query.of(corpus, text))
    return [quote for quote, _ in islice(_distinct(view, quoter, candidates, count), count)]


def relevances(query: str, texts: Sequence[str], parts: Sequence[t.Part] | None = None) -> list[float]:
    """Logits, on one scale whichever reranker gives them. Each text's part, `quote.row.part`, chooses its reranker."""
    model = inference.reranker()
    return list(_threads.map(lambda text: model.score(query, text), texts))


def _distinct(view: View, quoter: Quoter, candidates: Sequence[Candidate], batch: int) -> Iterator[tuple[Quote, float]]:
    """The candidates that their sources bear out, each wording once, read only as far as they are wanted."""
    seen = set()
    for start in range(0, len(candidates), batch):
        scores = {candidate.key: candidate.score for candidate in candidates[start : start + batch]}
        rows = {key_of(row): row for row in view.db.scalars(passages_of(view).where(at_keys(scores)))}
        for quote in quoter.quote(rows[key] for key in scores):
            if quote.row.digest not in seen:
                seen.add(quote.row.digest)
                yield quote, scores[key_of(quote.row)]
