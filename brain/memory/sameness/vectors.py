"""Statements as vectors. The encoder is fixed, since what counts as close was measured with it."""

from functools import lru_cache

import numpy as np
from sqlalchemy import ColumnElement

from brain import inference
from brain.episodes.messages import ENCODER, Vector
from brain.memory.sameness.claims import claim_in
from brain.store import tables as t


@lru_cache(maxsize=10_000)
def vector_of(statement: str) -> Vector:
    """Rounded as it is stored, so that a stored vector and a fresh one compare alike."""
    return inference.embedder(ENCODER).embed_query(claim_in(statement)).astype(np.float16).astype(np.float32)


def similarity_to(statement: str) -> ColumnElement[float]:
    return -t.Assertion.embedding.max_inner_product(vector_of(statement))  # type: ignore[no-any-return]
