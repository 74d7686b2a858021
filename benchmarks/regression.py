"""Fit a head on named features alone."""

from collections.abc import Mapping, Sequence

import numpy as np

from brain.inference.head import ENCODER, Head


def fit_head(examples: Sequence[Mapping[str, float]], labels: Sequence[bool], penalty: float) -> Head:
    """Ridge logistic regression, by Newton's method."""
    names = sorted({name for features in examples for name in features})
    x = np.array([[1, *(features.get(name, 0) for name in names)] for features in examples], float)
    y, weights = np.array(labels), np.zeros(len(names) + 1)
    for _ in range(20):
        chance = (1 + np.tanh(x @ weights / 2)) / 2
        curvature = (x.T * chance * (1 - chance)) @ x + penalty * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, x.T @ (chance - y) + penalty * weights)
    bias, *rest = weights.round(3).tolist()
    return Head(encoder=ENCODER, bias=bias, features={n: w for n, w in zip(names, rest, strict=True) if w}, vector=())
