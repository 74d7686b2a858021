"""Embeddings and reranking from a server, such as Ollama, vLLM or Text Embeddings Inference (TEI).

Whatever is passed in here is sent, so callers keep to BRAIN_LLM_CEILING. A server that fails is left alone for a while,
so that an outage slows one request and not all of them.
"""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, TypeVar

import httpx2
import numpy as np
from pydantic import AliasChoices, BaseModel, Field, FiniteFloat, SecretStr, TypeAdapter, ValidationError

from brain.errors import Unavailable
from brain.inference.models import Vector, unit
from brain.settings import ENDPOINT_PREFIX, settings

log = logging.getLogger(__name__)

BATCH = 32  # the most that TEI takes by default
MOST_CHARACTERS = 2000
REQUEST_SECONDS, INDEXING_SECONDS = 10, 120
REST_SECONDS = 15
_SUREST = 1e-7

T = TypeVar("T")


class _Embedding(BaseModel):
    index: int
    embedding: Annotated[list[FiniteFloat], Field(min_length=1)]


class _Embeddings(BaseModel):
    data: list[_Embedding]


class _Score(BaseModel):
    index: int
    score: FiniteFloat = Field(validation_alias=AliasChoices("relevance_score", "score"))


class _Scores(BaseModel):
    results: list[_Score]


_EMBEDDINGS = TypeAdapter(_Embeddings)
_SCORES: TypeAdapter[_Scores | list[_Score]] = TypeAdapter(_Scores | list[_Score])

_failures: dict[str, tuple[float, str]] = {}


@dataclass(frozen=True)
class _Server:
    setting: str
    url: str
    api_key: SecretStr | None

    def post(self, request: object, reply: TypeAdapter[T], seconds: float) -> T:
        """Redirects are not followed, so text goes only to the address that was configured."""
        until, cause = _failures.get(self.url, (0, ""))
        if time.monotonic() < until:
            raise Unavailable(cause)
        headers = {"Authorization": f"Bearer {self.api_key.get_secret_value()}"} if self.api_key else {}
        try:
            response = _client().post(self.url, json=request, headers=headers, timeout=seconds)
            return reply.validate_json(response.raise_for_status().content)
        except httpx2.HTTPStatusError as error:
            raise self.failure(f"answered HTTP {error.response.status_code}") from None
        except (httpx2.HTTPError, httpx2.InvalidURL):
            raise self.failure("could not be reached, or timed out") from None
        except ValidationError:
            raise self.failure("gave a reply of another form") from None

    def require_each(self, indexes: list[int], count: int) -> None:
        if sorted(indexes) != list(range(count)):
            raise self.failure("did not answer once for each text")

    def failure(self, what: str) -> Unavailable:
        """The message holds nothing that was sent or received."""
        cause = f"The server at {self.setting} {what}."
        _failures[self.url] = time.monotonic() + REST_SECONDS, cause
        log.warning("a model's server failed", extra={"fields": {"cause": cause}})
        return Unavailable(cause)


class EndpointEmbedder:
    """Speaks OpenAI's `/embeddings`, which all three servers have."""

    def __init__(self, name: str) -> None:
        if not (url := settings().embedding_url):
            raise Unavailable(f"Set BRAIN_EMBEDDING_URL to the server that has {name.removeprefix(ENDPOINT_PREFIX)}.")
        self.name = name
        self._server = _Server("BRAIN_EMBEDDING_URL", f"{url.rstrip('/')}/embeddings", settings().embedding_api_key)

    def embed_query(self, text: str) -> Vector:
        return self._embed([text], REQUEST_SECONDS)[0]

    def embed_passage(self, text: str) -> Vector:
        return self.embed_query(text)

    def embed_passages(self, texts: Sequence[str]) -> list[Vector]:
        return [vector for batch in _batches(texts) for vector in self._embed(batch, INDEXING_SECONDS)]

    def _embed(self, texts: Sequence[str], seconds: float) -> list[Vector]:
        request = {"model": self.name.removeprefix(ENDPOINT_PREFIX), "input": [*map(_sendable, texts)]}
        items = self._server.post(request, _EMBEDDINGS, seconds).data
        self._server.require_each([item.index for item in items], len(texts))
        if not all(any(item.embedding) for item in items):
            raise self._server.failure("gave a vector of zeros")
        return [unit(np.array(item.embedding, np.float32)) for item in sorted(items, key=lambda item: item.index)]


@dataclass(frozen=True)
class EndpointReranker:
    """Speaks the `/rerank` of vLLM, Cohere and Jina. With no model named, speaks that of TEI, which serves only one."""

    url: str
    model: str | None

    def score_texts(self, query: str, texts: Sequence[str]) -> list[float]:
        """As the server gives them: logits, or more often probabilities."""
        return [score for batch in _batches(texts) for score in self._score(_sendable(query), [*map(_sendable, batch)])]

    def _score(self, query: str, texts: list[str]) -> list[float]:
        server = _Server("BRAIN_RERANKING_URL", f"{self.url.rstrip('/')}/rerank", settings().reranking_api_key)
        request = {"model": self.model, "documents": texts} if self.model else {"texts": texts, "truncate": True}
        reply = server.post({"query": query, **request}, _SCORES, REQUEST_SECONDS)
        items = reply.results if isinstance(reply, _Scores) else reply
        server.require_each([item.index for item in items], len(texts))
        return [item.score for item in sorted(items, key=lambda item: item.index)]


def current_outages() -> list[str]:
    """Of the servers that are being left alone."""
    return sorted(cause for until, cause in list(_failures.values()) if time.monotonic() < until)


def to_logit(probability: float) -> float:
    probability = min(max(probability, _SUREST), 1 - _SUREST)
    return math.log(probability / (1 - probability))


def _batches(texts: Sequence[str]) -> list[Sequence[str]]:
    return [texts[start : start + BATCH] for start in range(0, len(texts), BATCH)]


def _sendable(text: str) -> str:
    """Servers refuse a text that is empty, too long for the model, or holds half of a surrogate pair."""
    return text[:MOST_CHARACTERS].encode(errors="replace").decode() or " "


@cache
def _client() -> httpx2.Client:
    return httpx2.Client()
