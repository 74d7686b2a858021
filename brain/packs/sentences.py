"""Which sentences, items and rows of the ranked passages are worth quoting.

Each gets its chance of being the answer, under a softmax over all of them. When one stands out the rest get little, so
the pack is short. When none does, the chance is spread and the pack is wide. A sentence is worth its chance divided by
its length, and is kept if that reaches a bar. One that is far less relevant than the best of its own passage is worth
nothing. `python -m benchmarks.packs` fits the weights and both bars.

The reranker has already read the best passages, so it reads single sentences only in the first one or two. In the
others, sentences are told apart by the words that they share with the task.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log
from pathlib import Path
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from brain.evidence.excerpts import Excerpt, split_excerpts
from brain.index.model_input import model_input
from brain.packs.surroundings import find_introductions
from brain.retrieval import coverage
from brain.retrieval.query import Query
from brain.retrieval.ranking import Hit, Ranking, relevances
from brain.text.terms import terms_of

FILE = Path(__file__).with_name("sentences.json")
RERANKED_CHARS = 1200
INTRODUCTION_CHARS = 120
OVERHEAD_BYTES = 100
FITTED_BUDGET = 2000


@dataclass(frozen=True, slots=True, eq=False)
class Sentence:
    """One of a passage's `excerpts`, which may also be an item or a row."""

    hit: Hit
    excerpts: Sequence[Excerpt]
    index: int
    signals: dict[str, float]

    @property
    def excerpt(self) -> Excerpt:
        return self.excerpts[self.index]


class SentenceModel(BaseModel, frozen=True):
    least_worth: float
    widest_gap: float
    weights: dict[str, float]

    def appraise(self, sentences: Sequence[Sentence]) -> dict[Sentence, float]:
        """What each is worth, best first."""
        logits = np.array([self._weigh(sentence) for sentence in sentences])
        odds = np.exp(logits - logits.max())
        sizes = np.array([len(sentence.excerpt.text.encode()) + OVERHEAD_BYTES for sentence in sentences])
        worths = odds / odds.sum() / sizes * (np.array(measure_gaps(sentences)) <= self.widest_gap)
        return dict(sorted(zip(sentences, worths.tolist(), strict=True), key=lambda pair: -pair[1]))

    def _weigh(self, sentence: Sentence) -> float:
        return sum(weight * sentence.signals[name] for name, weight in self.weights.items())


MODEL = SentenceModel.model_validate_json(FILE.read_bytes())


def choose_sentences(ranking: Ranking, budget: int) -> list[Sentence]:
    """Best first. A larger budget than usual lowers the bar in step."""
    worths = MODEL.appraise(list_sentences(ranking))
    bar = min(MODEL.least_worth * FITTED_BUDGET / max(budget, FITTED_BUDGET), max(worths.values()))
    chosen = [sentence for sentence, worth in worths.items() if worth >= bar]
    rest = [sentence for sentence, worth in worths.items() if worth < bar]
    return chosen + _find_sequel(chosen[0], rest) + _cover_other_words(ranking.query, chosen, rest)


def list_sentences(ranking: Ranking) -> list[Sentence]:
    """Those of the passages that are on the task's topic, each wording once. The first passage always counts as one."""
    first, *rest = ranking.hits
    related = [hit for hit in rest if hit.is_singled_out or hit.relevance >= coverage.MODEL.related_bar]
    unrepeated: dict[int, Hit] = {}
    for hit in (first, *related):
        unrepeated.setdefault(hit.quote.row.wording, hit)
    passages = {hit: split_excerpts(hit.quote) for hit in unrepeated.values()}
    leads = _measure_leads(ranking.query, passages)
    asked, sentences = ranking.query.own, []
    for hit, excerpts in passages.items():
        for index, excerpt in enumerate(excerpts):
            signals = {
                "score": hit.score - first.score,
                "sentences": log(len(excerpts)),
                "overlap": len(asked & terms_of(excerpt.text).keys()) / max(len(asked), 1),
                "lead": leads[hit][index] if hit in leads else 0.0,
            }
            sentences.append(Sentence(hit, excerpts, index, signals))
    return sentences


def measure_gaps(sentences: Sequence[Sentence]) -> list[float]:
    """How many logits each is behind the best of its passage."""
    best = defaultdict[Hit, float](float)
    for sentence in sentences:
        best[sentence.hit] = max(best[sentence.hit], sentence.signals["lead"])
    return [best[sentence.hit] - sentence.signals["lead"] for sentence in sentences]


def _measure_leads(query: Query, passages: dict[Hit, list[Excerpt]]) -> dict[Hit, list[float]]:
    """For the first passages that have several sentences, how far each is above their mean relevance."""
    reranked, room = list[Hit](), RERANKED_CHARS
    for hit, excerpts in passages.items():
        if len(excerpts) > 1 and ((room := room - len(hit.quote.passage.text)) >= 0 or not reranked):
            reranked.append(hit)
    places = [(hit, index) for hit in reranked for index in range(len(passages[hit]))]
    texts = [_write_model_input(passages[hit], index) for hit, index in places]
    judged = iter(relevances(query.text, texts, [hit.quote.row.part for hit, _ in places]))
    leads = {}
    for hit in reranked:
        logits = [next(judged) for _ in passages[hit]]
        leads[hit] = [logit - fmean(logits) for logit in logits]
    return leads


def _write_model_input(excerpts: Sequence[Excerpt], index: int) -> str:
    quote, text = excerpts[index].quote, excerpts[index].text.strip()
    if (introduction := next(find_introductions(excerpts, index), None)) is not None:
        text = f"{excerpts[introduction].text.strip()[-INTRODUCTION_CHARS:]}\n{text}"
    return model_input(replace(quote.passage, text=text, blocks=()), quote.artifact)


def _find_sequel(best: Sentence, rest: Sequence[Sentence]) -> list[Sentence]:
    """The next sentence of its paragraph, which often goes on with the answer without naming the subject again."""
    following = [sentence for sentence in rest if (sentence.hit, sentence.index) == (best.hit, best.index + 1)]
    return [sentence for sentence in following if not sentence.excerpt.opens_paragraph]


def _cover_other_words(query: Query, chosen: Sequence[Sentence], rest: Sequence[Sentence]) -> list[Sentence]:
    """A task may have a second part, which the answer to the first outshines. Its words bring in a sentence."""
    uncovered = set(query.own)
    for sentence in chosen:
        uncovered -= terms_of(_write_model_input(sentence.excerpts, sentence.index)).keys()
    added = []
    for sentence in rest:
        if uncovered and sentence.hit.is_relevant and (terms := uncovered & terms_of(sentence.excerpt.text).keys()):
            added.append(sentence)
            uncovered -= terms
    return added
