"""The passages nearest in meaning. A small corpus is scanned exactly, and a large one is shortlisted by its sketches.

One graph over every scope would be quicker still, but would let hidden rows steer the search.

A corpus may hold vectors of several models: a server's, the local embedder's and the multilingual one's. The query is
embedded for each model that the caller's own passages use, and all similarities are put on the local embedder's scale.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple
from uuid import UUID

import numpy as np
from pydantic_core import to_json
from sqlalchemy import (
    ColumnElement,
    Float,
    Select,
    SQLColumnExpression,
    Text,
    and_,
    bindparam,
    case,
    cast,
    exists,
    func,
    select,
)

from brain.access.ceiling import sendable_scopes
from brain.errors import Unavailable
from brain.index.embedders import load_embedder
from brain.inference import Embedder, Vector, embedder
from brain.inference.bridge import Bridge
from brain.inference.downloads import obtain
from brain.inference.scales import Scale, similarity_scale
from brain.retrieval import sketches
from brain.retrieval.corpus import Corpus
from brain.retrieval.keys import KEY, Keys, Scores, at_given_keys, given, leading
from brain.retrieval.languages import language_of
from brain.settings import DEFAULT_EMBEDDER, ENGLISH, MULTILINGUAL_EMBEDDER
from brain.store import tables as t
from brain.store.embedding_models import is_endpoint, local_model
from brain.store.statements import built_once

SHORTLIST = 1000
PASSAGES_PER_EXTRA_PLACE = 2000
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


def similarity_to(corpus: Corpus, passage_id: SQLColumnExpression[UUID], models: int) -> ColumnElement[float]:
    """Of a passage, or null if it has no vector. While it changes models it may have two, and the closer counts.

    `describe_queries` gives its parameters.
    """
    by_model = []
    for number in range(models):
        offset, slope = (bindparam(f"{name}{number}", type_=Float) for name in ("offset", "slope"))
        by_model.append((t.Vector.model == bindparam(f"model{number}"), offset - slope * _distance_to(number)))
    closest = select(func.max(case(*by_model)))
    return closest.where(t.Vector.passage_id == passage_id, corpus.view.permits(t.Vector)).scalar_subquery()


def describe_queries(queries: Sequence[QueryVector]) -> dict[str, object]:
    parameters: dict[str, object] = {}
    for number, (model, vector, scale) in enumerate(queries):
        written = to_json(vector.tolist()).decode()  # as pgvector reads it, and far sooner than its library writes it
        own = {"model": model, "vector": written, "offset": scale.offset, "slope": scale.slope}
        parameters |= {f"{name}{number}": value for name, value in own.items()}
    return parameters


def nearest(corpus: Corpus, queries: Sequence[QueryVector], count: int) -> tuple[Keys, Scores]:
    """The closest passages and their similarities. All that tie for the last place come too, so no id decides."""
    search = _nearest_by_sketches if corpus.is_large else exactly_nearest
    keys, similarities = map(np.concatenate, zip(*(search(corpus, query, count) for query in queries), strict=True))
    closest_first = np.argsort(-similarities, kind="stable")
    keys, firsts = np.unique(keys[closest_first], return_index=True)
    return leading(keys, similarities[closest_first][firsts], count)


def exactly_nearest(corpus: Corpus, query: QueryVector, count: int) -> tuple[Keys, Scores]:
    if not corpus.drops_passages:
        return _run_scan(corpus, _select_closest_of_all(corpus, count), query)
    is_kept = ~exists().where(t.Passage.id == t.Vector.passage_id, corpus.is_dropped)
    return _run_scan(corpus, _select_closest(corpus, count, is_kept), query)


def _nearest_by_sketches(corpus: Corpus, query: QueryVector, count: int) -> tuple[Keys, Scores]:
    keys, estimates = corpus.without_dropped(*sketches.estimates(corpus, query.model, query.vector))
    shortlist, _ = leading(keys, estimates, SHORTLIST + corpus.totals.passages // PASSAGES_PER_EXTRA_PLACE)
    scan = _select_closest(corpus, count, at_given_keys(t.Vector.passage_id))
    return _run_scan(corpus, scan, query, **given(shortlist))


def _run_scan(
    corpus: Corpus, scan: Select[int, float], query: QueryVector, **parameters: object
) -> tuple[Keys, Scores]:
    rows = corpus.view.db.execute(scan, describe_queries([query]) | parameters).all()
    similarities = [query.scale.apply(-distance) for _, distance in rows]
    return np.array([key for key, _ in rows], np.int64), np.array(similarities, float)


@built_once
def _select_closest_of_all(corpus: Corpus, count: int) -> Select[int, float]:
    return _select_closest(corpus, count)


def _select_closest(corpus: Corpus, count: int, *conditions: ColumnElement[bool]) -> Select[int, float]:
    distance = _distance_to(0).label("distance")
    scan = select(t.Vector.passage_id, distance).where(_in_model(corpus, bindparam("model0")), *conditions)
    closest = scan.order_by(distance).fetch(count, with_ties=True).subquery()
    key = select(KEY).where(t.Passage.id == closest.c.passage_id).scalar_subquery()
    return select(key, closest.c.distance)


def _distance_to(number: int) -> ColumnElement[float]:
    """The negative cosine, since vectors have unit length."""
    query = cast(bindparam(f"vector{number}", type_=Text), t.Vector.embedding.type)
    return t.Vector.embedding.max_inner_product(query)  # type: ignore[no-any-return]


def _in_model(corpus: Corpus, model: str | ColumnElement[str]) -> ColumnElement[bool]:
    return and_(t.Vector.model == model, corpus.holds(t.Vector))
