"""Search English passages with a question in another language, without embedding them again.

The multilingual model gives a question nearly the vector of its English translation. A linear map, which
`benchmarks/bridge.py` fits, takes that to the vector that the default embedder would give the translation.
"""

from functools import cache
from pathlib import Path

import numpy as np

from brain.inference.models import Vector, embedder, unit
from brain.settings import DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER

FILE = Path(__file__).with_suffix(".npy")


class Bridge:
    name = "bridge"

    def embed_query(self, text: str) -> Vector:
        weights = _load_weights()
        return unit(embedder(MULTILINGUAL_EMBEDDER).embed_query(text) @ weights[:-1] + weights[-1])

    def embed_passage(self, text: str) -> Vector:
        return embedder(DEFAULT_EMBEDDER).embed_passage(text)


@cache
def _load_weights() -> Vector:
    """The last row is the intercept."""
    return np.asarray(np.load(FILE), np.float32)
