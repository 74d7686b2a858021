"""The second stage: read and check the best candidates, merge repeats, and blend in the cross-encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from brain.access.transactions import View
from brain.evidence.quotes import Quote, Quoter
from brain.index.model_input import model_input
from brain.jobs.pacing import announce_search
from brain.retrieval.candidates import Candidate, Scorer
from brain.retrieval.corpus import Corpus
from brain.retrieval.effort import Effort
from brain.retrieval.filters import NO_FILTERS, Filters
from brain.retrieval.focus import apply_focus, put_end_first
from brain.retrieval.keys import key_of, load_passages
from brain.retrieval.query import Query
from brain.retrieval.rerankers import score_texts
from brain.retrieval.versions import offer_replacements, put_replacements_first
from brain.retrieval.weights import WEIGHTS
from brain.retrieval.windows import find_window
from brain.store import tables as t

THOROUGH = Effort(depth=20)
MOST_MOVABLE = 16
MUCH_CLOSER = 0.5
RELEVANT = -5.0


@dataclass(frozen=True, slots=True, eq=False)
class Hit:
    """`relevance` is the cross-encoder's logit, or an estimate of it. It means the same for every query.

    `score` only orders.
    """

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
    limit: int = THOROUGH.depth,
    effort: Effort = THOROUGH,
    filters: Filters = NO_FILTERS,
) -> Ranking:
    announce_search()
    corpus, count = Corpus(view, filters), max(limit, effort.depth)
    scorer = Scorer(corpus, text)
    query = scorer.query
    candidates = apply_focus(scorer, quoter, scorer.score_best(), limit)
    candidates = offer_replacements(scorer, quoter, candidates)
    checked = list(islice(_distinct(view, quoter, candidates, count), count))
    hits = sorted(_judge(query, checked, effort), key=lambda hit: -hit.score)
    hits = put_replacements_first(put_end_first(hits, query.end), query)
    return Ranking(hits[:limit], candidates, corpus, query)


def shortlist(view: View, quoter: Quoter, text: str, count: int) -> list[Quote]:
    """The best passages by the first stage alone, which is quick."""
    candidates = Scorer(Corpus(view), text).score_best()
    return [quote for quote, _ in islice(_distinct(view, quoter, candidates, count), count)]


def relevances(query: str, texts: Sequence[str], parts: Sequence[t.Part] | None = None) -> list[float]:
    """Logits, on one scale whichever reranker gives them. Each text's part, `quote.row.part`, chooses its reranker."""
    return score_texts(query, texts, parts or [None] * len(texts))


def _judge(query: Query, checked: Sequence[tuple[Quote, Candidate]], effort: Effort) -> list[Hit]:
    quotes = [quote for quote, _ in checked]

    def rerank(places: list[int]) -> list[float]:
        texts = [_show(quotes[place], query, effort.window) for place in places]
        return relevances(query.text, texts, [quotes[place].row.part for place in places])

    scores = [candidate.score for _, candidate in checked]
    needed = _find_movable(query, quotes[:MOST_MOVABLE], effort)
    if len(checked) > 1 and checked[1][1].meaning - checked[0][1].meaning > MUCH_CLOSER:
        needed.append(1)  # the words and the meaning disagree, so the first stage is unsure whatever its lead
    logits = effort.judge(scores, needed, rerank)
    return [
        Hit(quote, candidate.score + WEIGHTS.reranker * logit, logit, candidate.is_singled_out)
        for (quote, candidate), logit in zip(checked, logits, strict=True)
    ]


def _show(quote: Quote, query: Query, window: int | None) -> str:
    passage = quote.passage
    if window:
        passage = replace(passage, text=find_window(passage.text, query.weights.keys(), window))
    return model_input(passage, quote.artifact, query.text)


def _find_movable(query: Query, quotes: Sequence[Quote], effort: Effort) -> list[int]:
    """The places of those that may be moved up for their date or their version, which they are only if relevant."""
    if query.end:
        return list(range(min(len(quotes), effort.depth)))
    replacements = {quote.standing.replaced_by for quote in quotes if quote.standing.is_outdated}
    return [place for place, quote in enumerate(quotes) if quote.artifact in replacements]


def _distinct(
    view: View, quoter: Quoter, candidates: Sequence[Candidate], batch: int
) -> Iterator[tuple[Quote, Candidate]]:
    """The candidates that their sources bear out, each wording once, read only as far as they are wanted."""
    seen = set()
    for start in range(0, len(candidates), batch):
        by_key = {candidate.key: candidate for candidate in candidates[start : start + batch]}
        rows = load_passages(view, by_key)
        for quote in quoter.quote(rows[key] for key in by_key):
            if quote.row.digest not in seen:
                if not quote.standing.is_outdated:  # or it would stand in for the current document's same words
                    seen.add(quote.row.digest)
                yield quote, by_key[key_of(quote.row)]
