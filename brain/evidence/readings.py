"""What is learnt by reading a whole source, such as its tables or its outline.

The file must have the digest with which it was indexed, before the reading and after it. The result is kept in this
process's memory, within a bound and under the source's signature, so a change to the source is a miss.

A reading covers every part of its file. Whoever asks for one must leave out the parts that the caller may not read.
"""

import pickle
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from functools import cache
from threading import Lock, Thread
from typing import Any, TypeVar

from cachetools import TTLCache

from brain.access.transactions import View
from brain.errors import Conflict, Unavailable
from brain.evidence.fetches import Fetcher
from brain.evidence.origins import origin_of, signature_of
from brain.parsers import sandbox, tasks
from brain.settings import settings
from brain.store import tables as t
from connectors.base import Unreadable

T = TypeVar("T")

_lock = Lock()
_running: dict[Hashable, Future[list[Any]]] = {}


def read_whole(
    view: View, artifact: t.Artifact, task: Callable[[tasks.Origin], Iterator[T]], patience: float | None = None
) -> list[T]:
    """What `task` yields in a parser process. One that outlasts `patience` goes on, and serves a later request."""
    try:
        fetched = Fetcher.of(view.db).fetch_one(artifact) if artifact.is_remote else None
        signature = fetched.stamp if fetched else signature_of(artifact, view.rights.policy)
        if artifact.revision is None:
            raise Unreadable(artifact.reason or "it has not been understood yet")
        reading = _start_reading(
            task, origin_of(artifact, fetched.content if fetched else None), artifact.revision, signature
        )
        if not wait([reading], patience).done:
            raise Unavailable(f"{artifact.name} is slow to read, and is still being read; ask again in a minute")
        return reading.result()
    except Unreadable as error:
        raise Conflict(f"{artifact.name} cannot be read: {error}; run `brain understand`") from None


def readable_parts(view: View, artifact: t.Artifact) -> dict[str, t.Part]:
    return {part.name: part for part in artifact.parts if part.scope_id in view.scopes}


@cache
def _finished() -> TTLCache[Hashable, list[Any]]:
    size, seconds = settings().table_megabytes << 20, settings().quote_seconds
    return TTLCache(size, seconds, getsizeof=lambda results: len(pickle.dumps(results)))


def _start_reading(
    task: Callable[[tasks.Origin], Iterator[T]], origin: tasks.Origin, revision: bytes, signature: str
) -> Future[list[T]]:
    key = (task, replace(origin, content=None), revision, signature)
    reading = Future[list[T]]()

    def work() -> None:
        try:
            results = list(sandbox.run(tasks.read_revision, task, origin, revision))
            with _lock, suppress(ValueError):  # it may be larger than the whole cache
                _finished()[key] = results
            reading.set_result(results)
        except Exception as error:
            reading.set_exception(error)
        finally:
            with _lock:
                del _running[key]

    with _lock:
        if (results := _finished().get(key)) is not None:
            reading.set_result(results)
        elif _running.setdefault(key, reading) is reading:
            Thread(target=work, daemon=True).start()
        return _running.get(key, reading)
