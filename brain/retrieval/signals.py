"""What is known of a candidate before its text is read. Each signal is about 1 for the best candidate."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from brain.index import postings
from brain.retrieval.bm25 import Matches
from brain.retrieval.facts import Facts
from brain.retrieval.keys import Keys, Scores, look_up
from brain.retrieval.query import Query
from brain.text.terms import terms_of
from connectors.base import Role

# A passage and its neighbours, and the share that each lends it of a word.
STEPS, SHARES = np.array([[0], [-1], [1], [-2], [2]]), np.array([[1.0], [0.8], [0.8], [0.6], [0.6]])
NARROWEST_SPREAD = 0.02
SURELY_NAMING = 3
# People tell of a thing for weeks after it, and seldom long before.
TOLD_BEFORE, TOLD_AFTER = timedelta(days=3), timedelta(days=14)


@dataclass(frozen=True, slots=True)
class Scales:
    """The corpus's best word score, its mean passage length, and the range of its best similarities."""

    words: float
    length: float
    similarities: tuple[float, float]


def signals_of(query: Query, matches: Matches, facts: Facts, scales: Scales) -> dict[str, Scores]:
    signals = _of_words(matches, facts.keys, scales) | _of_meaning(facts, scales) | _of_facts(query, facts, scales)
    named = matches.naming_at(facts.keys)
    return signals | {
        "named document": named,
        "heading in that document": named * signals["heading"],
        "named section in that document": named * signals["named section"],
        "meaning in that document": named * signals["meaning"],
    }


def _of_words(matches: Matches, keys: Keys, scales: Scales) -> dict[str, Scores]:
    words, nearby, distinct, heading, in_heading, label = np.zeros((6, len(keys)))
    for term in matches.terms:
        around = term.score_at(keys + STEPS)
        words += around[0]
        nearby += (SHARES * around).max(axis=0)
        distinct += term.rarity * (SHARES * (around > 0)).max(axis=0)
        field = look_up(term.keys, term.fields, keys)
        is_in_heading = (field > 0) & (field < postings.LABEL)
        heading += is_in_heading / field.clip(2)
        in_heading += is_in_heading & ~term.is_titled(keys)
        label += (field > postings.LABEL) / (field - postings.LABEL).clip(1)
    return {
        "words": words / scales.words,
        "words nearby": nearby / scales.words,
        "distinct words nearby": distinct / scales.words,
        "heading": heading,
        # One word of a heading may be chance. Several name the section, however long the heading is.
        "named section": (in_heading - 1).clip(0, SURELY_NAMING) / SURELY_NAMING,
        "label": label,
    }


def _of_meaning(facts: Facts, scales: Scales) -> dict[str, Scores]:
    low, high = scales.similarities
    keys, similarities = facts.keys, np.where(np.isnan(facts.similarities), low, facts.similarities)
    meaning = ((similarities - low) / max(high - low, NARROWEST_SPREAD)).clip(-0.5)
    _, parts = np.unique(keys >> 32, return_inverse=True)
    best = np.zeros(len(keys))
    np.maximum.at(best, parts, meaning)
    return {
        "meaning": meaning,
        "meaning before": look_up(keys, meaning.clip(0), keys - 1),
        "meaning after": look_up(keys, meaning.clip(0), keys + 1),
        "meaning of the document": best[parts],
    }


def _of_facts(query: Query, facts: Facts, scales: Scales) -> dict[str, Scores]:
    named = _named_speakers(query, set(filter(None, facts.speakers)))
    return {
        "speaker": np.array([speaker in named for speaker in facts.speakers], float),
        "time": _timeliness(facts.times, *query.period) if query.period else np.zeros(len(facts.keys)),
        "length": np.log((facts.lengths + 1) / (scales.length + 1)).clip(-2, 1),
        "tool output": (facts.roles == Role.TOOL.value).astype(float),
        "harness": (facts.roles == Role.HARNESS.value).astype(float),
    }


def _named_speakers(query: Query, speakers: set[str]) -> set[str]:
    """A title that several share, such as "Doctor", does not name the others once the query has told them apart."""
    used = {speaker: query.own & terms_of(speaker).keys() for speaker in speakers}
    return {speaker for speaker, terms in used.items() if terms and not any(terms < other for other in used.values())}


def _timeliness(times: Scores, start: datetime, end: datetime) -> Scores:
    early = (start.timestamp() - times) / TOLD_BEFORE.total_seconds()
    late = (times - end.timestamp()) / TOLD_AFTER.total_seconds()
    return np.where(np.isnan(times), 0, np.exp(-np.maximum(early, late).clip(0)))
