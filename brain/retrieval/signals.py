"""What is known of a candidate before its text is read. Each signal is about 1 for the best candidate.

The weights were fitted on conversations, tables and documents together, and rounded. `benchmarks/stages.py` shows what
each adds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import exp
from typing import NamedTuple

import numpy as np

from brain.retrieval import postings
from brain.retrieval.field import Keys, Scores, look_up
from brain.retrieval.question import Question
from brain.retrieval.terms import terms_of
from brain.retrieval.words import Matches
from connectors.base import Role

WEIGHTS = {
    "words": 0.5,
    "words nearby": 3.1,
    "meaning": 2.5,
    "meaning of the turn before": 1.0,
    "meaning of the turn after": 0.35,
    "meaning of the document": 1.8,
    "title": 1.9,
    "heading": 0.7,
    "whole heading": 3.8,
    "whole label": 3.6,
    "speaker": 2.0,
    "time": 3.5,
    "length": 1.1,
    "tool output": -1.8,
}
NEARBY = {0: 1.0, -1: 0.8, 1: 0.8, -2: 0.6, 2: 0.6}
TELLING_TITLE = 3.0
NARROWEST_SPREAD = 0.02
# People tell of a thing for weeks after it, and seldom long before.
TOLD_BEFORE, TOLD_AFTER = timedelta(days=3), timedelta(days=14)


class Facts(NamedTuple):
    key: int
    role: Role | None
    speaker: str | None
    time: datetime | None
    length: int
    similarity: float | None


@dataclass(frozen=True, slots=True)
class Scales:
    """The field's best word score, its mean passage length, and the range of its best similarities."""

    words: float
    length: float
    similarities: tuple[float, float]


def signals_of(
    question: Question, matches: Matches, pool: Sequence[Facts], keys: Keys, scales: Scales
) -> dict[str, Scores]:
    """`keys` are the pool's, and ascend."""
    return _of_words(matches, keys, scales) | _of_meaning(pool, keys, scales) | _of_facts(question, pool, scales)


def _of_words(matches: Matches, keys: Keys, scales: Scales) -> dict[str, Scores]:
    words, nearby, heading, whole_heading, whole_label = np.zeros((5, len(keys)))
    for term in matches.terms:
        words += term.score_at(keys)
        nearby += np.max([share * term.score_at(keys + step) for step, share in NEARBY.items()], axis=0)
        field = look_up(term.keys, term.fields, keys)
        in_heading, in_label = (field > 0) & (field < postings.LABEL), field > postings.LABEL
        heading += term.rarity * (in_heading & ~np.isin(keys >> 32, term.titled))
        whole_heading += in_heading / field.clip(2)
        whole_label += in_label / (field - postings.LABEL).clip(1)
    return {
        "words": words / scales.words,
        "words nearby": nearby / scales.words,
        "heading": heading / scales.words,
        "whole heading": whole_heading,
        "whole label": whole_label,
        "title": matches.title_at(keys) / max([TELLING_TITLE, *matches.titles.values()]),
    }


def _of_meaning(pool: Sequence[Facts], keys: Keys, scales: Scales) -> dict[str, Scores]:
    low, high = scales.similarities
    similarities = np.array([low if facts.similarity is None else facts.similarity for facts in pool])
    meaning = ((similarities - low) / max(high - low, NARROWEST_SPREAD)).clip(-0.5)
    _, parts = np.unique(keys >> 32, return_inverse=True)
    best, is_turn = np.zeros(len(keys)), np.array([facts.role is not None for facts in pool])
    np.maximum.at(best, parts, meaning)
    return {
        "meaning": meaning,
        "meaning of the turn before": is_turn * look_up(keys, meaning.clip(0), keys - 1),
        "meaning of the turn after": is_turn * look_up(keys, meaning.clip(0), keys + 1),
        "meaning of the document": best[parts],
    }


def _of_facts(question: Question, pool: Sequence[Facts], scales: Scales) -> dict[str, Scores]:
    named = {name for name in {facts.speaker for facts in pool} if name and not question.own.isdisjoint(terms_of(name))}
    return {
        "speaker": np.array([facts.speaker in named for facts in pool], float),
        "time": np.array([_timeliness(facts.time, question.period) for facts in pool]),
        "length": np.log([(facts.length + 1) / (scales.length + 1) for facts in pool]).clip(-2, 1),
        "tool output": np.array([facts.role == Role.TOOL for facts in pool], float),
    }


def _timeliness(time: datetime | None, period: tuple[datetime, datetime] | None) -> float:
    if not (time and period):
        return 0.0
    start, end = period
    return exp(-max((start - time) / TOLD_BEFORE, (time - end) / TOLD_AFTER, 0))
