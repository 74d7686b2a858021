"""A logistic regression on an embedding and a few named features: small enough to ship in the package as JSON."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from operator import mul
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

ENCODER = "intfloat/e5-small-v2"
"""The embedder that the shipped heads were fitted on, whichever one the index uses."""


@dataclass(frozen=True, slots=True)
class Example:
    vector: NDArray[np.float32]
    features: Mapping[str, float]


class Head(BaseModel, frozen=True):
    encoder: str
    """The model whose vectors it was trained on. Another model's mean nothing to it, even at the same size."""
    bias: float
    features: dict[str, float]
    """A feature that has no weight here, such as a rare word, counts for nothing."""
    vector: tuple[float, ...]

    def probability(self, example: Example) -> float:
        weights = map(self.features.get, example.features, repeat(0))
        logit = self.bias + sum(map(mul, weights, example.features.values()))
        if self.vector:
            logit += float(np.dot(self.vector, example.vector))
        return (1 + math.tanh(logit / 2)) / 2


@cache
def load_head(path: Path, *, encoder: str) -> Head:
    head = Head.model_validate_json(path.read_bytes())
    if head.encoder != encoder:
        raise ValueError(f"{path.name} was trained on {head.encoder}, not on {encoder}")
    return head
