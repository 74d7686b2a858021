"""Statements as vectors. The encoder is fixed, since what counts as close was measured with it."""

from functools import lru_cache

import numpy as np

from brain import inference
from brain.claims.parsing import extract_claim
from brain.inference import Vector
from brain.inference.head import ENCODER


@lru_cache(maxsize=10_000)
def embed_statement(statement: str) -> Vector:
    """Rounded as it is stored, so that a stored vector and a fresh one compare alike."""
    return inference.embedder(ENCODER).embed_query(extract_claim(statement)).astype(np.float16).astype(np.float32)
