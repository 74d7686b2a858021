"""The first stage: the best passages by words and by meaning, and their neighbours, scored with their structure."""

from dataclasses import dataclass
from itertools import starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import and_, or_, select

from brain.inference import Vector
from brain.retrieval import meaning
from brain.retrieval.field import KEY, Field, Keys, Scores, at_keys, leading
from brain.retrieval.gist import ROW_KEYS
from brain.retrieval.query import Query
from brain.retrieval.signals import Facts, Scales, signals_of
from brain.retrieval.weights import WEIGHTS
from brain.retrieval.words import match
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


def first_stage(field: Field, query: Query) -> list[Candidate]:
    """Best first."""
    if (pool := gather(field, query)) is None:
        return []
    keys, scores = pool.keys, WEIGHTS.weigh(pool.signals, pool.kinds)
    return [Candidate(int(keys[at]), float(scores[at])) for at in np.lexsort((_content_order(field, keys), -scores))]


def gather(field: Field, query: Query) -> Pool | None:
    _, passages, length = field.totals
    vector = meaning.vector_of(field, query.text)
    matches = match(field, query)
    holding, words = matches.totals()
    best = float(words.max(initial=1e-9))
    near, similarities = meaning.nearest(field, vector, POOL)
    by_words = _best(field, *field.in_time(holding, words / best + TITLE_SHARE * matches.title_at(holding)))
    seeds = np.union1d(by_words, _best(field, near, similarities))
    if not (pool := _facts(field, np.concatenate([seeds, seeds[seeds % 2**32 > 0] - 1, seeds + 1]), vector)):
        return None
    spread = (float(similarities.min()), float(similarities.max())) if len(near) else (0.0, 1.0)
    keys, kinds = np.array([(facts.key, facts.kind) for facts in pool], np.int64).T
    return Pool(keys, kinds, signals_of(query, matches, pool, keys, Scales(best, length / passages, spread)))


def _facts(field: Field, keys: Keys, vector: Vector) -> list[Facts]:
    row, embedded = t.Passage, and_(t.Vector.passage_id == t.Passage.id, meaning.in_current_model(field))
    similarity, is_row = -meaning.distance_to(vector), or_(*map(row.locator.has_key, ROW_KEYS))
    query = select(KEY.label("key"), row.role, row.speaker, row.time, row.length, similarity, is_row)
    query = query.select_from(row).outerjoin(t.Vector, embedded).where(at_keys(np.setdiff1d(keys, field.too_late)))
    rows = field.view.db.execute(query.where(field.holds(row)).order_by("key"))
    return list(starmap(Facts, rows))


def _best(field: Field, keys: Keys, scores: Scores) -> Keys:
    keys, scores = leading(keys, scores, POOL)
    if len(keys) > POOL:
        keys = keys[np.lexsort((_content_order(field, keys), -scores))[:POOL]]
    return keys


def _content_order(field: Field, keys: Keys) -> Keys:
    """What breaks a tie: address, sheet, then place. A part's id would tell of the parts made before it."""
    parts, places = np.unique(keys >> 32, return_inverse=True)
    query = select(t.Part.id).join(t.Artifact).where(among(t.Part.id, parts.tolist()), field.view.permits(t.Part))
    ranks = {id: rank for rank, id in enumerate(field.view.db.scalars(query.order_by(t.Artifact.uri, t.Part.name)))}
    return np.array([ranks[part] for part in parts.tolist()], np.int64)[places] << 32 | keys % 2**32
