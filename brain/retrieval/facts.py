"""What the index knows of some passages, beyond their terms."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Float, Select, Text, case, func, or_, select, true, type_coerce
from sqlalchemy.orm import aliased

from brain.index.model_input import ROW_KEYS
from brain.retrieval import vectors
from brain.retrieval.corpus import Corpus
from brain.retrieval.keys import PLACES, Keys, Scores, given, key_in
from brain.retrieval.weights import Kind
from brain.store import tables as t
from brain.store.statements import built_once


class Facts(NamedTuple):
    """By ascending key. A time is in seconds, and a time or a similarity that is not known is NaN."""

    keys: Keys
    kinds: NDArray[np.intp]
    roles: NDArray[np.object_]
    speakers: NDArray[np.object_]
    times: Scores
    lengths: Scores
    similarities: Scores


_TYPES = (np.int64, np.intp, object, object, float, float, float)


def load_facts(corpus: Corpus, keys: Keys, embedded: Sequence[vectors.QueryVector]) -> Facts | None:
    """Of those of the keys that the corpus has."""
    parameters = given(corpus.keep(np.unique(keys))) | vectors.describe_queries(embedded)
    rows = corpus.view.db.execute(_select_facts(corpus, len(embedded)), parameters).all()
    return Facts(*map(np.array, zip(*rows, strict=True), _TYPES)) if rows else None


@built_once
def _select_facts(corpus: Corpus, models: int) -> Select[*tuple[Any, ...]]:
    is_there = (t.Passage.part_id == PLACES.c.part_id) & (t.Passage.ordinal == PLACES.c.ordinal)
    # The offset keeps each key a look-up of its own, as in `at_given_keys`, and keeps long lists of parts out of that.
    row = aliased(t.Passage, select(t.Passage).where(is_there).offset(0).lateral())
    is_row = or_(*map(row.locator.has_key, ROW_KEYS))
    kind = case((row.role.is_not(None), Kind.TURN.value), (is_row, Kind.ROW.value), else_=Kind.PROSE.value)
    key, seconds = key_in(row).label("key"), func.date_part("epoch", row.time, type_=Float)
    similarity = vectors.similarity_to(corpus, row.id, models)
    facts = select(key, kind, type_coerce(row.role, Text), row.speaker, seconds, row.length, similarity)
    return facts.select_from(PLACES).join(row, true()).where(corpus.holds(row)).order_by(key)
