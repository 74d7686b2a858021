"""How well what was found covers a task. Packs and `verify` abstain by this one test.

The first rule that applies decides.

1. A request for what a named document says is *answered* by that document. So is a task that singles out a passage.
2. If even the best passage is as irrelevant as those of an off-topic question, there is *nothing*.
3. A task asks for no one fact, and may name things that do not exist yet. A passage that bears on it *answers* it.
4. A question is *answered* if a small linear model says so, and otherwise the passages are only *related*.

The reranker's logit alone cannot tell an answer in other words from a passage that only shares the topic. So the model
also weighs how plainly one passage matches the question's words and meaning. Where one does, and the reranker is still
cool towards it, the topic is there and the answer is not. Where that leaves it open, a slower model, which was trained
to tell whether a text answers a question, reads the first passage. `python -m benchmarks.packs` fits the linear model
and its bars.
"""

import re
from enum import StrEnum
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from brain import inference
from brain.index.model_input import model_input
from brain.inference.downloads import obtain
from brain.retrieval.corpus import Corpus
from brain.retrieval.languages import language_of
from brain.retrieval.postings import load_postings
from brain.retrieval.query import MOST_TERMS, Query
from brain.retrieval.ranking import Ranking
from brain.settings import ANSWER_CHECKER, ENGLISH
from brain.text.terms import LONGEST_WORD, terms_of
from brain.text.words import keywords

FILE = Path(__file__).with_name("coverage.json")
LEAST_ANSWERING, MOST_ANSWERING = -5.0, 3.0
CHECKED_CHARS = 1500

_ASKS = re.compile(
    r"\?\W*$|^(?:who|whom|whose|what|which|why|how|(?:when|where) (?:is|are|was|were|do|does|did|will|can|should)"
    r"|is|are|was|were|does|did|do(?! not))\b(?!.*[.!]$)",
    re.IGNORECASE,
)


class Coverage(StrEnum):
    ANSWERED = "answered"
    RELATED = "related"
    NOTHING = "nothing"


class Signals(BaseModel, frozen=True):
    relevance: float
    """The reranker's best logit."""
    score: float
    """The first passage's blended score."""
    singled_out: bool
    """Whether that score has a bonus in it."""
    missing: float
    """The share of the query's words that no readable source has, unless the first passage is in another language."""
    answering: float = 0.0
    """The answer checker's logit for the first passage, or 0 where it cannot say."""

    def given(self, answering: float) -> Self:
        return self.model_copy(update={"answering": answering})


class CoverageModel(BaseModel, frozen=True):
    related_bar: float
    task_bar: float
    question_bar: float
    weights: dict[str, float]

    def weigh(self, signals: Signals) -> float:
        return sum(self.weights[name] * float(value) for name, value in signals)

    def judge(self, task: str, signals: Signals) -> Coverage:
        asks = is_question(task)
        if signals.singled_out and not asks:
            return Coverage.ANSWERED
        if signals.relevance < self.related_bar and not signals.singled_out:
            return Coverage.NOTHING
        is_answered = self.weigh(signals) >= self.question_bar if asks else signals.relevance >= self.task_bar
        return Coverage.ANSWERED if is_answered else Coverage.RELATED


MODEL = CoverageModel.model_validate_json(FILE.read_bytes())


def is_question(text: str) -> bool:
    return bool(_ASKS.search(text))


def judge_coverage(ranking: Ranking) -> Coverage:
    if not ranking.hits:
        return Coverage.NOTHING
    if ranking.query.wants_summary:
        return Coverage.ANSWERED
    task, signals = ranking.query.asked, measure_signals(ranking)
    at_worst, at_best = (MODEL.judge(task, signals.given(bound)) for bound in (LEAST_ANSWERING, MOST_ANSWERING))
    return at_best if at_best is at_worst else MODEL.judge(task, signals.given(check_answer(ranking)))


def check_answer(ranking: Ranking) -> float:
    query, quote = ranking.query, ranking.hits[0].quote
    if {language_of(query.asked), quote.row.part.language} != {ENGLISH} or not obtain(ANSWER_CHECKER):
        return 0.0
    text = model_input(quote.passage, quote.artifact, query.text)[:CHECKED_CHARS]
    logit = inference.Reranker(ANSWER_CHECKER).score(query.text, text)
    return min(max(logit, LEAST_ANSWERING), MOST_ANSWERING)


def measure_signals(ranking: Ranking) -> Signals:
    first = ranking.hits[0]
    is_same_language = language_of(ranking.query.asked) == first.quote.row.part.language
    missing = find_missing_words(ranking.corpus, ranking.query) if is_same_language else []
    return Signals(
        relevance=max(hit.relevance for hit in ranking.hits),
        score=first.score,
        singled_out=first.is_singled_out,
        missing=len(missing) / max(len(_list_words(ranking.query)), 1),
    )


def find_missing_words(corpus: Corpus, query: Query) -> list[str]:
    """The query's words, as they were typed, that no readable source has in any form."""
    words = _list_words(query)
    found = load_postings(corpus, set().union(*words.values())).keys()
    return [word for word, terms in words.items() if not terms & found]


def _list_words(query: Query) -> dict[str, set[int]]:
    """Those that say what it is about, with their terms. A word that a glossary explains needs no source."""
    words = [word for word in keywords(query.asked)[:MOST_TERMS] if len(word) <= LONGEST_WORD]
    return {word: terms for word in words if (terms := terms_of(word).keys() - query.explained)}
