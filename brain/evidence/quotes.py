"""Read passages from their sources, and check each against the digest taken when it was indexed.

A request waits only so long for a source. A read that takes longer, such as of a page that needs OCR, goes on in the
background and fills the cache for the next request. A source has at most one such read at a time. The items of
connected services are fetched first, within the bounds that `fetches` sets.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Thread
from uuid import UUID

from sqlalchemy import Select
from sqlalchemy.orm import joinedload

from brain.access.transactions import View
from brain.evidence import cache
from brain.evidence.fetches import Fetcher, NotFetched
from brain.evidence.origins import managed_passage, origin_of, signature_of
from brain.evidence.standings import Standing, find_standings
from brain.parsers import sandbox, tasks
from brain.store import tables as t
from connectors.base import Passage, Place, Unreadable
from connectors.sources.errors import Unreachable

PATIENCE_SECONDS = 15.0
SPARE_PASSAGES = 100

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
        keys = _make_keys(rows, signatures)
        cached = cache.recall(keys)
        fresh = self._reread([row for row in keys if row not in cached], signatures)
        standings = self.find_standings(signatures.keys())
        for row, passage in (cached | fresh).items():
            self._checked[row.id] = Quote(row, passage, standings[row.part.artifact_id])
        self.drifted |= {row.part.artifact_id: row.part.artifact for row in rows if not self._checked[row.id]}

    def _fetch_remote(self, rows: list[t.Passage]) -> list[t.Passage]:
        """Returns the rows, but for those of items beyond the request's bound."""
        remote = {artifact: str(artifact.signature) for row in rows if (artifact := row.part.artifact).is_remote}
        if not (keys := _make_keys(rows, remote)):
            return rows
        artifacts = {row.part.artifact_id: row.part.artifact for row in keys}
        uncached = {row.part.artifact_id for row in keys.keys() - cache.recall(keys).keys()}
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

    def _reread(self, rows: list[t.Passage], signatures: Mapping[t.Artifact, str | None]) -> dict[t.Passage, Passage]:
        by_source = defaultdict[UUID, list[t.Passage]](list)
        for row in rows:
            fetched = self.fetcher.fetched.get(row.part.artifact_id)
            if fetched is None or fetched.content is not None:  # or its quote has expired in the last moment
                by_source[row.part.artifact_id].append(row)
        self.delayed |= by_source.keys() & _overdue.keys()
        reads = {
            id: self._start_reading(wanted, signatures) for id, wanted in by_source.items() if id not in self.delayed
        }
        wait(reads.values(), PATIENCE_SECONDS)
        found: dict[t.Passage, Passage] = {}
        for id, read in reads.items():
            if read.done():
                found |= read.result()
            else:
                self.delayed.add(id)
                _mark_overdue(id, read)
        return found

    def _start_reading(self, rows: list[t.Passage], signatures: Mapping[t.Artifact, str | None]) -> _Read:
        artifact = rows[0].part.artifact
        fetched = self.fetcher.fetched.get(artifact.id)
        origin = origin_of(artifact, fetched.content if fetched else None)
        prefix = cache.source_prefix(artifact, str(signatures[artifact]))
        return _start_reading(origin, prefix, rows, is_file=not artifact.is_remote)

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


def _make_keys(rows: Iterable[t.Passage], signatures: Mapping[t.Artifact, str | None]) -> dict[t.Passage, str]:
    """For the rows whose sources have a signature."""
    prefixes = {artifact: cache.source_prefix(artifact, own) for artifact, own in signatures.items() if own}
    return {row: cache.make_key(prefix, row) for row in rows if (prefix := prefixes.get(row.part.artifact))}


def _start_reading(origin: tasks.Origin, prefix: str, rows: list[t.Passage], *, is_file: bool) -> _Read:
    """The thread may outlive the request's session, so it takes what it needs from the rows first."""
    read = _Read()
    places = [Place(row.locator, row.offset) for row in rows]
    wanted = {cache.make_key(prefix, row): row for row in rows}

    def work() -> None:
        found: dict[str, Passage] = {}
        try:
            with suppress(Unreadable):
                passages = sandbox.run(tasks.reread, origin, places, SPARE_PASSAGES if is_file else 0)
                current = {cache.make_key(prefix, passage): passage for passage in passages}
                found = {key: current[key] for key in wanted.keys() & current.keys()}
                cache.share(found)
                if is_file:
                    cache.keep(current)
        finally:
            read.set_result({wanted[key]: passage for key, passage in found.items()})

    Thread(target=work, daemon=True).start()
    return read


def _mark_overdue(id: UUID, read: _Read) -> None:
    _overdue[id] = read
    read.add_done_callback(lambda _: _overdue.pop(id, None))
