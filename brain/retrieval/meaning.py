"""An exact scan of the field's vectors. One graph over every scope would let hidden rows steer the search."""

import numpy as np
from sqlalchemy import ColumnElement, and_, select

from brain.inference import Vector, embedder
from brain.retrieval.field import KEY, Field, Keys, Scores
from brain.store import tables as t


def vector_of(field: Field, query: str) -> Vector:
    return embedder(field.model).embed_query(query)


def distance_to(query: Vector) -> ColumnElement[float]:
    """The negative cosine, since vectors have unit length."""
    return t.Vector.embedding.max_inner_product(query)  # type: ignore[no-any-return]


def in_current_model(field: Field) -> ColumnElement[bool]:
    return and_(t.Vector.model == field.model, field.holds(t.Vector))


def nearest(field: Field, query: Vector, count: int) -> tuple[Keys, Scores]:
    """The closest passages and their similarities. All that tie for the last place come too, so no id decides."""
    distance = distance_to(query).label("distance")
    scan = select(t.Vector.passage_id, distance).where(in_current_model(field))
    if field.as_of:
        scan = scan.join(t.Passage).where(t.Passage.time.is_(None) | (t.Passage.time <= field.as_of))
    closest = scan.order_by(distance).fetch(count, with_ties=True).subquery()
    rows = field.view.db.execute(
        select(KEY, closest.c.distance).join(closest, closest.c.passage_id == t.Passage.id)
    ).all()
    return np.array([key for key, _ in rows], np.int64), np.array([-distance for _, distance in rows], float)
