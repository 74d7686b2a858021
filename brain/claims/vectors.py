"""Statements as vectors. The encoder is fixed, since what counts as close was measured with it."""

from functools import lru_cache

import numpy as np

from brain import inference
from brain.claims.labels import claim_in
from brain.inference import Vector
from brain.inference.head import ENCODER


@lru_cache(maxsize=10_000)
def vector_of(statement: str) -> Vector:
    """Rounded as it is stored, so that a stored vector and a fresh one compare alike."""
    return inference.embedder(ENCODER).embed_query(claim_in(statement)).astype(np.float16).astype(np.float32)
