"""The three things that the brain asks of a model. Each model is loaded on first use, once in a process."""

import os
from functools import cache
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brain.errors import Unavailable
from brain.inference.network import Network
from brain.settings import settings

Vector = NDArray[np.float32]


def unit(vector: Vector) -> Vector:
    return np.asarray(vector / np.linalg.norm(vector), np.float32)


class Embedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._network = _network(name)
        if self._network.manifest.labels:
            raise Unavailable(f"The model {name} is a classifier, not an embedding model.")

    def embed_query(self, text: str) -> Vector:
        return self._embed(self._network.manifest.query_prefix + text)

    def embed_passage(self, text: str) -> Vector:
        return self._embed(self._network.manifest.passage_prefix + text)

    def count_tokens(self, text: str) -> int:
        return self._network.count_tokens(text)

    def _embed(self, text: str) -> Vector:
        return unit(self._pool(self._network.run(text)))

    def _pool(self, states: Vector) -> Vector:
        manifest = self._network.manifest
        if states.ndim == 1:  # the graph has pooled them itself
            return states
        if manifest.pools_first_token or manifest.pools_last_token:
            return np.asarray(states[0 if manifest.pools_first_token else -1])
        return np.asarray(states.mean(axis=0))


class Reranker:
    def __init__(self, name: str) -> None:
        self.name = name
        self._network = _network(name)
        if len(self._network.manifest.labels) != 1:
            raise Unavailable(f"The model {name} is not a reranker: it does not give one score for a pair of texts.")

    def score(self, query: str, text: str) -> float:
        """How well the text answers the query, as a logit."""
        return float(self._network.run(query, text)[0])


class Judgement(NamedTuple):
    """Probabilities that sum to one."""

    entailment: float
    contradiction: float
    neutral: float


class Entailer:
    def __init__(self, name: str) -> None:
        self.name = name
        self._network = _network(name)
        if set(self._network.manifest.labels) != set(Judgement._fields):
            raise Unavailable(f"The model {name} does not judge entailment, contradiction and neutral.")

    def judge(self, premise: str, hypothesis: str) -> Judgement:
        logits = self._network.run(premise, hypothesis)
        odds = np.exp(logits - logits.max())
        return Judgement(**dict(zip(self._network.manifest.labels, (odds / odds.sum()).tolist(), strict=True)))


def embedder(name: str | None = None) -> Embedder:
    return Embedder(name or settings().embedder)


def reranker() -> Reranker:
    return Reranker(settings().reranker)


def entailer() -> Entailer:
    return Entailer(settings().entailer)


def judge() -> Entailer:
    """A stronger entailer than memories use. It is slow and large, so it is fetched only when a claim is checked."""
    return Entailer(settings().judge)


_locks: dict[str, Lock] = {}
_load = cache(Network)
os.register_at_fork(after_in_child=_locks.clear)  # the thread that held one does not live on in the child


def _network(name: str) -> Network:
    """Each model has its own lock, so that one model's download holds up no other."""
    with _locks.setdefault(name, Lock()):
        return _load(name)
