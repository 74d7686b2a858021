"""The first stage: the best passages by words and by meaning, and their neighbours, scored with their structure."""

from dataclasses import dataclass
from itertools import starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import and_, or_, select

from brain.index.model_input import ROW_KEYS
from brain.inference import Vector
from brain.retrieval import vectors
from brain.retrieval.bm25 import match
from brain.retrieval.corpus import KEY, Corpus, Keys, Scores, at_keys, leading
from brain.retrieval.query import Query
from brain.retrieval.signals import Facts, Scales, signals_of
from brain.retrieval.weights import WEIGHTS
from brain.store import tables as t
from brain.store.postgres import among

POOL = 100
TITLE_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class Candidate:
    key: int
    score: float


class Pool(NamedTuple):
    keys: Keys
    kinds: NDArray[np.intp]
    signals: dict[str, Scores]


def first_stage(corpus: Corpus, query: Query) -> list[Candidate]:
    """Best first."""
    if (pool := gather(corpus, query)) is None:
        return []
    keys, scores = pool.keys, WEIGHTS.weigh(pool.signals, pool.kinds)
    return [Candidate(int(keys[at]), float(scores[at])) for at in np.lexsort((_content_order(corpus, keys), -scores))]


def gather(corpus: Corpus, query: Query) -> Pool | None:
    _, passages, length = corpus.totals
    vector = vectors.vector_of(corpus, query.text)
    matches = match(corpus, query)
    holding, words = matches.totals()
    best = float(words.max(initial=1e-9))
    near, similarities = vectors.nearest(corpus, vector, POOL)
    by_words = _best(corpus, *corpus.in_time(holding, words / best + TITLE_SHARE * matches.title_at(holding)))
    seeds = np.union1d(by_words, _best(corpus, near, similarities))
    if not (pool := _facts(corpus, np.concatenate([seeds, seeds[seeds % 2**32 > 0] - 1, seeds + 1]), vector)):
        return None
    spread = (float(similarities.min()), float(similarities.max())) if len(near) else (0.0, 1.0)
    keys, kinds = np.array([(facts.key, facts.kind) for facts in pool], np.int64).T
    return Pool(keys, kinds, signals_of(query, matches, pool, keys, Scales(best, length / passages, spread)))


def _facts(corpus: Corpus, keys: Keys, vector: Vector) -> list[Facts]:
    row, embedded = t.Passage, and_(t.Vector.passage_id == t.Passage.id, vectors.in_current_model(corpus))
    similarity, is_row = -vectors.distance_to(vector), or_(*map(row.locator.has_key, ROW_KEYS))
    query = select(KEY.label("key"), row.role, row.speaker, row.time, row.length, similarity, is_row)
    query = query.select_from(row).outerjoin(t.Vector, embedded).where(at_keys(np.setdiff1d(keys, corpus.too_late)))
    rows = corpus.view.db.execute(query.where(corpus.holds(row)).order_by("key"))
    return list(starmap(Facts, rows))


def _best(corpus: Corpus, keys: Keys, scores: Scores) -> Keys:
    keys, scores = leading(keys, scores, POOL)
    if len(keys) > POOL:
        keys = keys[np.lexsort((_content_order(corpus, keys), -scores))[:POOL]]
    return keys


def _content_order(corpus: Corpus, keys: Keys) -> Keys:
    """What breaks a tie: address, sheet, then place. A part's id would tell of the parts made before it."""
    parts, places = np.unique(keys >> 32, return_inverse=True)
    query = select(t.Part.id).join(t.Artifact).where(among(t.Part.id, parts.tolist()), corpus.view.permits(t.Part))
    ranks = {id: rank for rank, id in enumerate(corpus.view.db.scalars(query.order_by(t.Artifact.uri, t.Part.name)))}
    return np.array([ranks[part] for part in parts.tolist()], np.int64)[places] << 32 | keys % 2**32
