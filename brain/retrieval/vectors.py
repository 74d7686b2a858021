"""The passages nearest in meaning. A small corpus is scanned exactly, and a large one is shortlisted by its sketches.

One graph over every scope would be quicker still, but would let hidden rows steer the search.
"""

import numpy as np
from sqlalchemy import ColumnElement, and_, exists, select

from brain.inference import Vector, embedder
from brain.retrieval import sketches
from brain.retrieval.corpus import KEY, Corpus, Keys, Scores, at_keys, leading
from brain.store import tables as t

EXACT_UP_TO = 30_000
SHORTLIST = 1000
PASSAGES_PER_EXTRA_PLACE = 400


def vector_of(corpus: Corpus, query: str) -> Vector:
    return embedder(corpus.model).embed_query(query)


def distance_to(query: Vector) -> ColumnElement[float]:
    """The negative cosine, since vectors have unit length."""
    return t.Vector.embedding.max_inner_product(query)  # type: ignore[no-any-return]


def in_current_model(corpus: Corpus) -> ColumnElement[bool]:
    return and_(t.Vector.model == corpus.model, corpus.holds(t.Vector))


def nearest(corpus: Corpus, query: Vector, count: int) -> tuple[Keys, Scores]:
    """The closest passages and their similarities. All that tie for the last place come too, so no id decides."""
    if corpus.totals.passages <= EXACT_UP_TO:
        return exactly_nearest(corpus, query, count)
    keys, estimates = corpus.in_time(*sketches.estimates(corpus, query))
    shortlist, _ = leading(keys, estimates, SHORTLIST + corpus.totals.passages // PASSAGES_PER_EXTRA_PLACE)
    return _closest(corpus, query, count, at_keys(shortlist, t.Vector.passage_id))


def exactly_nearest(corpus: Corpus, query: Vector, count: int) -> tuple[Keys, Scores]:
    if not corpus.drops_turns:
        return _closest(corpus, query, count)
    return _closest(corpus, query, count, ~exists().where(t.Passage.id == t.Vector.passage_id, corpus.is_too_late))


def _closest(corpus: Corpus, query: Vector, count: int, *conditions: ColumnElement[bool]) -> tuple[Keys, Scores]:
    distance = distance_to(query).label("distance")
    scan = select(t.Vector.passage_id, distance).where(in_current_model(corpus), *conditions)
    closest = scan.order_by(distance).fetch(count, with_ties=True).subquery()
    key = select(KEY).where(t.Passage.id == closest.c.passage_id).scalar_subquery()
    rows = corpus.view.db.execute(select(key, closest.c.distance)).all()
    return np.array([key for key, _ in rows], np.int64), np.array([-distance for _, distance in rows], float)
