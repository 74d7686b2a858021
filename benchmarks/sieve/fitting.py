"""Logistic regression by Newton's method, with a Gaussian prior on each weight."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brain.inference.head import ENCODER, Example, Head
from brain.memory.extraction.features import WORD

STEPS = 8


@dataclass(frozen=True)
class Recipe:
    """The penalties are on standardized inputs. `features` limits the head to those, where examples are few."""

    feature_penalty: float
    vector_penalty: float = 1
    word_penalty: float = 1
    words: int = 0
    features: tuple[str, ...] = ()


@dataclass(frozen=True)
class Labelled:
    example: Example
    label: float
    weight: float = 1


def fit(data: Sequence[Labelled], recipe: Recipe) -> Head:
    examples = [row.example for row in data]
    named, words = _names(examples, recipe)
    blocks = [_columns(examples, named), _columns(examples, words), np.array([example.vector for example in examples])]
    scale = np.concatenate([blocks[0].std(axis=0) + 0.05, *map(_common_scale, blocks[1:])])
    rows = np.column_stack(blocks)
    centre = rows.mean(axis=0)
    penalties = np.repeat(
        [1e-3, recipe.feature_penalty, recipe.word_penalty, recipe.vector_penalty],
        [1, *(block.shape[1] for block in blocks)],
    )
    weights = _newton(np.column_stack([np.ones(len(rows)), (rows - centre) / scale]), data, penalties)
    slopes = (weights[1:] / scale).round(3)
    return Head(
        encoder=ENCODER,
        bias=round(weights[0] - slopes @ centre, 3),
        features=dict(zip(named + words, slopes.tolist(), strict=False)),
        vector=slopes[len(named + words) :].tolist(),
    )


def shifted(head: Head, cut: float) -> Head:
    """The same head, with what scored `cut` now scoring one half."""
    return head.model_copy(update={"bias": round(head.bias - float(np.log(cut / (1 - cut))), 3)})


def _names(examples: Sequence[Example], recipe: Recipe) -> tuple[list[str], list[str]]:
    counts = Counter(name for example in examples for name in example.features if name.startswith(WORD))
    names = dict.fromkeys(name for example in examples for name in example.features)
    named = recipe.features or [name for name in names if not name.startswith(WORD)]
    return list(named), [name for name, _ in counts.most_common(recipe.words)]


def _columns(examples: Sequence[Example], names: Sequence[str]) -> np.ndarray:
    return np.array([[example.features.get(name, 0) for name in names] for example in examples], np.float32)


def _common_scale(block: np.ndarray) -> np.ndarray:
    return np.full(block.shape[1], block.std(axis=0).mean() if block.size else 1)


def _newton(inputs: np.ndarray, data: Sequence[Labelled], penalties: np.ndarray) -> np.ndarray:
    labels, importance = np.array([(row.label, row.weight) for row in data]).T
    inputs, weights = inputs.astype(np.float32), np.zeros(len(penalties))
    for _ in range(STEPS):
        predicted = (1 + np.tanh(inputs @ weights / 2)) / 2
        gradient = inputs.T @ (importance * (predicted - labels)) + penalties * weights
        weighted = inputs * np.sqrt(importance * predicted * (1 - predicted)).astype(np.float32)[:, None]
        weights -= np.linalg.solve(weighted.T @ weighted + np.diag(penalties), gradient)
    return weights
