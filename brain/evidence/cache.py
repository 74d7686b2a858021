"""Passages that have been read from their sources, kept under the source's signature and reader.

A change to either is a miss, and so is a passage without the digest that is asked for. Redis has those that were
quoted, for every API process. Most formats are parsed whole to quote one passage, so this process also keeps, in its
own memory, some of what it has read of files.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from threading import Lock
from uuid import UUID

from cachetools import TTLCache
from pydantic import TypeAdapter
from redis import RedisError

from brain.settings import settings
from brain.store import tables as t
from brain.store.volatile import redis
from connectors.base import Passage
from connectors.catalogue import reader_for

PREFIX = "quote:"
KEPT_CHARACTERS = 4_000_000
LEAST_CHARACTERS = 500  # what a passage's structure takes, however short its text is

_PASSAGE = TypeAdapter(Passage)
_lock = Lock()


def artifact_prefix(artifact_id: UUID) -> str:
    return f"{PREFIX}{artifact_id}:"


def source_prefix(artifact: t.Artifact, signature: str) -> str:
    return f"{artifact_prefix(artifact.id)}{reader_for(artifact.name, artifact.read_as)}:{signature}:"


def make_key(prefix: str, passage: t.Passage | Passage) -> str:
    return f"{prefix}{passage.digest.hex()}:{json.dumps(passage.locator, sort_keys=True)}"


def recall(keys: Mapping[t.Passage, str]) -> dict[t.Passage, Passage]:
    with _lock:
        found = {row: passage for row, key in keys.items() if (passage := _kept().get(key))}
    if rest := [row for row in keys if row not in found]:
        with suppress(RedisError):
            stored = zip(rest, redis().mget([keys[row] for row in rest]), strict=True)
            shared = {row: _PASSAGE.validate_json(data) for row, data in stored if data}
            found |= {row: passage for row, passage in shared.items() if passage.digest == row.digest}
    return found


def share(passages: Mapping[str, Passage]) -> None:
    with suppress(RedisError), redis().pipeline(transaction=False) as pipeline:
        for key, passage in passages.items():
            pipeline.set(key, _PASSAGE.dump_json(passage), ex=settings().quote_seconds)
        pipeline.execute()


def keep(passages: Mapping[str, Passage]) -> None:
    """Each under the key that was made from it, which therefore has its digest."""
    with _lock:
        _kept().update(passages)


def drop_kept(prefixes: tuple[str, ...]) -> None:
    with _lock:
        for key in [key for key in _kept() if key.startswith(prefixes)]:
            _kept().pop(key, None)


@cache
def _kept() -> TTLCache[str, Passage]:
    return TTLCache(KEPT_CHARACTERS, settings().quote_seconds, getsizeof=_measure)


def _measure(passage: Passage) -> int:
    return min(max(len(passage.text), LEAST_CHARACTERS), KEPT_CHARACTERS)
