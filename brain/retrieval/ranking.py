"""The second stage: read and check the best candidates, merge repeats, and blend in the cross-encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat

from brain.access.transactions import View
from brain.evidence.quotes import Quote, Quoter, passages_of
from brain.index.model_input import model_input
from brain.retrieval.candidates import Candidate, Scorer
from brain.retrieval.corpus import Corpus, at_keys, key_of
from brain.retrieval.filters import NO_FILTERS, Filters
from brain.retrieval.focus import apply_focus, put_end_first
from brain.retrieval.query import Query
from brain.retrieval.rerankers import score_texts
from brain.retrieval.versions import offer_replacements, put_replacements_first
from brain.retrieval.weights import WEIGHTS
from brain.store import tables as t

DEPTH = 20
RELEVANT = -5.0


@dataclass(frozen=True, slots=True, eq=False)
class Hit:
    """`relevance` is the cross-encoder's logit, which means the same for every query. `score` only orders."""

    quote: Quote
    score: float
    relevance: float
    is_singled_out: bool = False
    """The query points at it by a document's name or date, or by a phrase."""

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
    view: View,
    quoter: Quoter,
    text: str,
    *,
    limit: int = DEPTH,
    depth: int | None = None,
    filters: Filters = NO_FILTERS,
) -> Ranking:
    """The cross-encoder judges the first `depth` candidates, by default all. The rest follow in their own order."""
    corpus, depth = Corpus(view, filters), depth or max(limit, DEPTH)
    query = Query.of(corpus, text)
    scorer = Scorer(corpus, query)
    candidates = apply_focus(scorer, quoter, scorer.score_best(), limit)
    candidates = offer_replacements(scorer, quoter, candidates)
    checked = list(islice(_distinct(view, quoter, candidates, max(limit, depth)), max(limit, depth)))
    texts = [model_input(quote.passage, quote.artifact, query.text) for quote, _ in checked[:depth]]
    judged = relevances(query.text, texts, [quote.row.part for quote, _ in checked[:depth]])
    hits = [
        Hit(quote, candidate.score + WEIGHTS.reranker * relevance, relevance, candidate.is_singled_out)
        for (quote, candidate), relevance in zip(checked, chain(judged, repeat(min(judged, default=0))), strict=False)
    ]
    hits.sort(key=lambda hit: -hit.score)
    hits = put_replacements_first(put_end_first(hits, query.end), query)
    return Ranking(hits[:limit], candidates, corpus, query)


def shortlist(view: View, quoter: Quoter, text: str, count: int) -> list[Quote]:
    """The best passages by the first stage alone, which is quick."""
    corpus = Corpus(view)
    candidates = Scorer(corpus, Query.of(corpus, text)).score_best()
    return [quote for quote, _ in islice(_distinct(view, quoter, candidates, count), count)]


def relevances(query: str, texts: Sequence[str], parts: Sequence[t.Part] | None = None) -> list[float]:
    """Logits, on one scale whichever reranker gives them. Each text's part, `quote.row.part`, chooses its reranker."""
    return score_texts(query, texts, parts or [None] * len(texts))


def _distinct(
    view: View, quoter: Quoter, candidates: Sequence[Candidate], batch: int
) -> Iterator[tuple[Quote, Candidate]]:
    """The candidates that their sources bear out, each wording once, read only as far as they are wanted."""
    seen = set()
    for start in range(0, len(candidates), batch):
        by_key = {candidate.key: candidate for candidate in candidates[start : start + batch]}
        rows = {key_of(row): row for row in view.db.scalars(passages_of(view).where(at_keys(by_key)))}
        for quote in quoter.quote(rows[key] for key in by_key):
            if quote.row.digest not in seen:
                if not quote.standing.is_outdated:  # or it would stand in for the current document's same words
                    seen.add(quote.row.digest)
                yield quote, by_key[key_of(quote.row)]
