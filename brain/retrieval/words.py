"""BM25, with document counts and lengths taken from the field alone."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from math import log

import numpy as np
from sqlalchemy import select

from brain.retrieval import postings
from brain.retrieval.field import Field, Keys, Scores
from brain.store import tables as t
from brain.store.postgres import among

K1, B = 1.2, 0.6


@dataclass(frozen=True, slots=True)
class WordScores:
    """The score of every passage that holds a query term, by ascending key, and of every title that holds one."""

    keys: Keys
    scores: Scores
    titles: dict[int, float]

    def at(self, keys: Keys) -> Scores:
        if not len(self.keys):
            return np.zeros(len(keys))
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.scores[places], 0)

    def title_at(self, keys: Keys) -> Scores:
        parts, places = np.unique(keys >> 32, return_inverse=True)
        return np.array([self.titles.get(part, 0.0) for part in parts.tolist()], float)[places]


def score_words(field: Field, terms: Iterable[int]) -> WordScores:
    parts, passages, length = field.totals
    query = select(t.Posting.term, t.Posting.part_id, t.Posting.block, t.Posting.entries)
    rows = field.view.db.execute(
        query.where(among(t.Posting.term, terms), field.holds(t.Posting)).order_by(t.Posting.term)
    )
    keys, scores, titles = [np.empty(0, np.int64)], [np.empty(0)], defaultdict[int, float](float)
    for _, group in groupby(rows, key=lambda row: row.term):
        blocks = list(group)
        titled = [row.part_id for row in blocks if row.block == postings.TITLE_BLOCK]
        for part in titled:
            titles[part] += _rarity(len(titled), parts)
        if blocks := [row for row in blocks if row.block != postings.TITLE_BLOCK]:
            entries = np.frombuffer(b"".join(row.entries for row in blocks), postings.ENTRY)
            starts = [row.part_id << 32 | row.block * postings.BLOCK for row in blocks]
            sizes = [len(row.entries) // postings.ENTRY.itemsize for row in blocks]
            keys.append(np.repeat(starts, sizes) + entries["slot"])
            counts, damping = entries["count"].astype(float), K1 * (1 - B + B * entries["length"] / (length / passages))
            scores.append(_rarity(len(entries), passages) * counts * (K1 + 1) / (counts + damping))
    found, places = np.unique(np.concatenate(keys), return_inverse=True)
    sums, in_time = np.bincount(places, np.concatenate(scores)), ~np.isin(found, field.too_late)
    return WordScores(found[in_time], sums[in_time].astype(float), dict(titles))


def _rarity(holding: int, total: int) -> float:
    return log(1 + (total - holding + 0.5) / (holding + 0.5))
