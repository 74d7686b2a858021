"""The passages nearest in meaning. A small corpus is scanned exactly, and a large one is shortlisted by its sketches.

One graph over every scope would be quicker still, but would let hidden rows steer the search.

A corpus may hold vectors of several models: a server's, the local embedder's and the multilingual one's. The query is
embedded for each model that the caller's own passages use, and all similarities are put on the local embedder's scale.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, and_, case, exists, func, select

from brain.access.ceiling import sendable_scopes
from brain.errors import Unavailable
from brain.index.embedders import load_embedder
from brain.inference import Embedder, Vector, embedder
from brain.inference.bridge import Bridge
from brain.inference.downloads import obtain
from brain.inference.scales import Scale, similarity_scale
from brain.retrieval import sketches
from brain.retrieval.corpus import KEY, Corpus, Keys, Scores, at_keys, leading
from brain.retrieval.languages import language_of
from brain.settings import DEFAULT_EMBEDDER, ENGLISH, MULTILINGUAL_EMBEDDER
from brain.store import tables as t
from brain.store.embedding_models import is_endpoint, local_model

EXACT_UP_TO = 30_000
SHORTLIST = 1000
PASSAGES_PER_EXTRA_PLACE = 400
MOST_THREADS = 64  # some may be waiting for a server or a download

_threads = ThreadPoolExecutor(MOST_THREADS, thread_name_prefix="embed")


class QueryVector(NamedTuple):
    """A query, to be compared with the vectors of one model."""

    model: str
    vector: Vector
    scale: Scale = Scale()


def embed_query(corpus: Corpus, query: str) -> Iterator[QueryVector]:
    """The models run at once, and meanwhile the caller may do other work."""
    local = embedder(local_model(corpus.model))
    started = [_threads.submit(_embed_locally, local, query)]
    started += [_threads.submit(_embed_with, name, local, query) for name in _other_models(corpus)]
    return (vector for embedding in started for vector in embedding.result())


def _embed_locally(local: Embedder, query: str) -> list[QueryVector]:
    is_bridged = local.name == DEFAULT_EMBEDDER and language_of(query) != ENGLISH and obtain(MULTILINGUAL_EMBEDDER)
    model = Bridge() if is_bridged else local
    return [QueryVector(local.name, model.embed_query(query), similarity_scale(model, local))]


def _embed_with(name: str, local: Embedder, query: str) -> list[QueryVector]:
    """Where a model cannot be had just now, its passages are left to the words."""
    try:
        model = load_embedder(name)
        return [QueryVector(name, model.embed_query(query), similarity_scale(model, local))]
    except Unavailable:
        return []


def _other_models(corpus: Corpus) -> list[str]:
    models = []
    if local_model(corpus.model) == DEFAULT_EMBEDDER and corpus.totals.languages:
        models.append(MULTILINGUAL_EMBEDDER)
    may_ask_server = is_endpoint(corpus.model) and sendable_scopes(corpus.view.db)
    if may_ask_server and corpus.view.db.scalar(select(exists().where(_in_model(corpus, corpus.model)))):
        models.append(corpus.model)
    return models


def similarity_to(corpus: Corpus, queries: Sequence[QueryVector]) -> ColumnElement[float]:
    """Of a passage, or null if it has no vector. While it changes models it may have two, and the closer counts."""
    by_model = {query.model: query.scale.offset - query.scale.slope * _distance_to(query) for query in queries}
    closest = select(func.max(case(by_model, value=t.Vector.model)))
    return closest.where(t.Vector.passage_id == t.Passage.id, corpus.view.permits(t.Vector)).scalar_subquery()


def nearest(corpus: Corpus, queries: Sequence[QueryVector], count: int) -> tuple[Keys, Scores]:
    """The closest passages and their similarities. All that tie for the last place come too, so no id decides."""
    search = exactly_nearest if corpus.totals.passages <= EXACT_UP_TO else _nearest_by_sketches
    keys, similarities = map(np.concatenate, zip(*(search(corpus, query, count) for query in queries), strict=True))
    closest_first = np.argsort(-similarities, kind="stable")
    keys, firsts = np.unique(keys[closest_first], return_index=True)
    return leading(keys, similarities[closest_first][firsts], count)


def exactly_nearest(corpus: Corpus, query: QueryVector, count: int) -> tuple[Keys, Scores]:
    if not corpus.drops_passages:
        return _closest(corpus, query, count)
    return _closest(corpus, query, count, ~exists().where(t.Passage.id == t.Vector.passage_id, corpus.is_dropped))


def _nearest_by_sketches(corpus: Corpus, query: QueryVector, count: int) -> tuple[Keys, Scores]:
    keys, estimates = corpus.without_dropped(*sketches.estimates(corpus, query.model, query.vector))
    shortlist, _ = leading(keys, estimates, SHORTLIST + corpus.totals.passages // PASSAGES_PER_EXTRA_PLACE)
    return _closest(corpus, query, count, at_keys(shortlist, t.Vector.passage_id))


def _closest(corpus: Corpus, query: QueryVector, count: int, *conditions: ColumnElement[bool]) -> tuple[Keys, Scores]:
    distance = _distance_to(query).label("distance")
    scan = select(t.Vector.passage_id, distance).where(_in_model(corpus, query.model), *conditions)
    closest = scan.order_by(distance).fetch(count, with_ties=True).subquery()
    key = select(KEY).where(t.Passage.id == closest.c.passage_id).scalar_subquery()
    rows = corpus.view.db.execute(select(key, closest.c.distance)).all()
    similarities = [query.scale.apply(-distance) for _, distance in rows]
    return np.array([key for key, _ in rows], np.int64), np.array(similarities, float)


def _distance_to(query: QueryVector) -> ColumnElement[float]:
    """The negative cosine, since vectors have unit length."""
    return t.Vector.embedding.max_inner_product(query.vector)  # type: ignore[no-any-return]


def _in_model(corpus: Corpus, model: str) -> ColumnElement[bool]:
    return and_(t.Vector.model == model, corpus.holds(t.Vector))
