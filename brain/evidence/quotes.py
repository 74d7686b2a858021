"""Read passages from their sources, and check each against the digest taken when it was indexed.

A checked passage is cached in Redis under its source's signature and reader, so a change to either is a miss.

A request waits only so long for a source. A read that takes longer, such as of a page that needs OCR, goes on in the
background and fills the cache for the next request. A source has at most one such read at a time. The items of
connected services are fetched first, within the bounds that `fetches` sets.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Thread
from uuid import UUID

from pydantic import TypeAdapter
from redis import RedisError
from sqlalchemy import Select
from sqlalchemy.orm import joinedload

from brain.access.transactions import View
from brain.evidence.fetches import Fetcher, NotFetched
from brain.evidence.origins import managed_passage, origin_of, signature_of
from brain.evidence.standings import Standing, find_standings
from brain.parsers import sandbox, tasks
from brain.settings import settings
from brain.store import tables as t
from brain.store.volatile import redis
from connectors.base import Passage, Place, Unreadable
from connectors.catalogue import reader_for
from connectors.locators import Locator
from connectors.sources.errors import Unreachable

PATIENCE_SECONDS = 15.0
CACHE_PREFIX = "quote:"

_PASSAGE = TypeAdapter(Passage)
_Read = Future[dict[t.Passage, Passage]]
_overdue: dict[UUID, _Read] = {}


@dataclass(frozen=True, slots=True)
class Quote:
    """A passage that its source holds right now."""

    row: t.Passage
    passage: Passage
    standing: Standing = field(default_factory=Standing)

    @property
    def artifact(self) -> t.Artifact:
        return self.row.part.artifact


def passages_of(view: View) -> Select[t.Passage]:
    """The readable passages, loaded with all that quoting them needs."""
    return with_artifacts(view.select(t.Passage))


def with_artifacts(query: Select[t.Passage]) -> Select[t.Passage]:
    return query.options(joinedload(t.Passage.part, innerjoin=True).joinedload(t.Part.artifact, innerjoin=True))


class Quoter:
    """One request's quotes. `drifted` holds the sources that failed the check, and `delayed` those too slow for it.

    `unreached` has the first passage that was wanted of each item whose service did not answer, with the cause.
    `unfetched` has the same for the items beyond the request's bound.
    """

    def __init__(self, view: View) -> None:
        self._db, self._policy = view.db, view.rights.policy
        self._view = view
        self._checked: dict[UUID, Quote | None] = {}
        self._standings: dict[UUID, Standing] = {}
        self.drifted: dict[UUID, t.Artifact] = {}
        self.delayed: set[UUID] = set()
        self.unreached: dict[UUID, tuple[t.Passage, str]] = {}
        self.unfetched: dict[UUID, tuple[t.Passage, str]] = {}
        self.fetcher = Fetcher.of(view.db)

    @property
    def changed(self) -> set[UUID]:
        """The sources to read again. That would only add to the load of a service that does not answer."""
        return self.drifted.keys() - self.unreached.keys()

    def quote(self, rows: Iterable[t.Passage]) -> list[Quote]:
        """The rows that still match their sources, in the same order."""
        rows = list(rows)
        new = list({row.id: row for row in rows if row.id not in self._checked}.values())
        self._checked |= dict.fromkeys(row.id for row in new)
        for row in new:
            if row.part.artifact.is_managed:
                passage = managed_passage(self._db, row.part.artifact)
                self._checked[row.id] = Quote(row, passage) if passage.digest == row.digest else None
        self._check_files([row for row in new if not row.part.artifact.is_managed])
        return list(filter(None, (self._checked[row.id] for row in rows)))

    def find_standings(self, artifacts: Collection[t.Artifact]) -> dict[UUID, Standing]:
        """Each is worked out once for the request."""
        new = [artifact for artifact in artifacts if artifact.id not in self._standings]
        self._standings |= find_standings(self._view, new)
        return {artifact.id: self._standings[artifact.id] for artifact in artifacts}

    def _check_files(self, rows: list[t.Passage]) -> None:
        rows = self._fetch_remote(rows)
        signatures = {artifact: self._signature(artifact) for artifact in {row.part.artifact for row in rows}}
        keys = {row: _cache_key(row, signature) for row in rows if (signature := signatures[row.part.artifact])}
        cached = _read_cache(keys)
        fresh = self._reread({row: key for row, key in keys.items() if row not in cached})
        standings = self.find_standings(signatures.keys())
        for row, passage in (cached | fresh).items():
            self._checked[row.id] = Quote(row, passage, standings[row.part.artifact_id])
        self.drifted |= {row.part.artifact_id: row.part.artifact for row in rows if not self._checked[row.id]}

    def _fetch_remote(self, rows: list[t.Passage]) -> list[t.Passage]:
        """Returns the rows, but for those of items beyond the request's bound."""
        keys = {row: _cache_key(row, str(row.part.artifact.signature)) for row in rows if row.part.artifact.is_remote}
        if not keys:
            return rows
        artifacts = {row.part.artifact_id: row.part.artifact for row in keys}
        uncached = {row.part.artifact_id for row in keys.keys() - _read_cache(keys).keys()}
        self.fetcher.fetch(list(artifacts.values()), quoted=artifacts.keys() - uncached)
        within_bound = []
        for row in rows:
            failure = self.fetcher.failures.get(row.part.artifact_id)
            if isinstance(failure, NotFetched):
                self.unfetched.setdefault(row.part.artifact_id, (row, str(failure)))
            else:
                within_bound.append(row)
                if isinstance(failure, Unreachable):
                    self.unreached.setdefault(row.part.artifact_id, (row, str(failure)))
        return within_bound

    def _reread(self, keys: dict[t.Passage, str]) -> dict[t.Passage, Passage]:
        by_source = defaultdict[UUID, dict[t.Passage, str]](dict)
        for row, key in keys.items():
            fetched = self.fetcher.fetched.get(row.part.artifact_id)
            if fetched is None or fetched.content is not None:  # or its quote has expired in the last moment
                by_source[row.part.artifact_id][row] = key
        self.delayed |= by_source.keys() & _overdue.keys()
        reads = {id: self._start_reading(wanted) for id, wanted in by_source.items() if id not in self.delayed}
        wait(reads.values(), PATIENCE_SECONDS)
        found: dict[t.Passage, Passage] = {}
        for id, read in reads.items():
            if read.done():
                found |= read.result()
            else:
                self.delayed.add(id)
                _mark_overdue(id, read)
        return found

    def _start_reading(self, keys: dict[t.Passage, str]) -> _Read:
        artifact = next(iter(keys)).part.artifact
        fetched = self.fetcher.fetched.get(artifact.id)
        return _start_reading(origin_of(artifact, fetched.content if fetched else None), keys)

    def _signature(self, artifact: t.Artifact) -> str | None:
        if artifact.id in self.fetcher.failures:
            return None
        try:
            fetched = self.fetcher.fetched.get(artifact.id)
            signature = fetched.stamp if fetched else signature_of(artifact, self._policy)
        except Unreadable:
            return None
        if signature != artifact.signature:
            self.drifted[artifact.id] = artifact
        return signature


def cache_prefix(artifact_id: UUID) -> str:
    return f"{CACHE_PREFIX}{artifact_id}:"


def _cache_key(row: t.Passage, signature: str) -> str:
    artifact = row.part.artifact
    reader = reader_for(artifact.name, artifact.read_as)
    return f"{cache_prefix(artifact.id)}{reader}:{signature}:{row.digest.hex()}:{json.dumps(row.locator)}"


def _read_cache(keys: dict[t.Passage, str]) -> dict[t.Passage, Passage]:
    with suppress(RedisError):
        stored = zip(keys, redis().mget(list(keys.values())) if keys else [], strict=True)
        cached = {row: _PASSAGE.validate_json(data) for row, data in stored if data}
        return {row: passage for row, passage in cached.items() if passage.digest == row.digest}
    return {}


def _write_cache(passages: dict[str, Passage]) -> None:
    with suppress(RedisError), redis().pipeline(transaction=False) as pipeline:
        for key, passage in passages.items():
            pipeline.set(key, _PASSAGE.dump_json(passage), ex=settings().quote_seconds)
        pipeline.execute()


def _start_reading(origin: tasks.Origin, keys: dict[t.Passage, str]) -> _Read:
    """The thread may outlive the request's session, so it takes what it needs from the rows first."""
    read = _Read()
    places = [Place(row.locator, row.offset) for row in keys]
    rows = {_identify(row.digest, row.locator): row for row in keys}

    def work() -> None:
        found: dict[t.Passage, Passage] = {}
        try:
            with suppress(Unreadable):
                current = {
                    _identify(passage.digest, passage.locator): passage
                    for passage in sandbox.run(tasks.reread, origin, places)
                }
                found = {row: current[identity] for identity, row in rows.items() if identity in current}
                _write_cache({keys[row]: passage for row, passage in found.items()})
        finally:
            read.set_result(found)

    Thread(target=work, daemon=True).start()
    return read


def _mark_overdue(id: UUID, read: _Read) -> None:
    _overdue[id] = read
    read.add_done_callback(lambda _: _overdue.pop(id, None))


def _identify(digest: bytes, locator: Locator) -> tuple[bytes, str]:
    return digest, json.dumps(locator, sort_keys=True)
