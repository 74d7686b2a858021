"""Fetch the items of connected services. Their bytes stay in this process's memory, for a few minutes at most.

A worker waits for as long as the service asks. A request does not. It fetches its items together, only so many of them,
and waits BRAIN_FETCH_SECONDS in all. It stops asking a service that has failed. A stamp that it has seen is trusted for
the source's `stamp_seconds`, and until then a quote that was checked under that stamp needs no call.

A request that runs out of time leaves its best missing item to be fetched in the background, for the next one. A large
file could otherwise never be quoted.
"""

import logging
import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from threading import BoundedSemaphore, Lock, Thread, Timer
from typing import NamedTuple, Self
from uuid import UUID

from cachetools import TTLCache
from redis import RedisError
from sqlalchemy.orm import Session, object_session

from brain.access.credentials import decrypt
from brain.errors import BrainError
from brain.settings import settings
from brain.store import tables as t
from brain.store.postgres import transaction
from brain.store.volatile import redis
from connectors.base import Unreadable
from connectors.catalogue import format_for
from connectors.locators import Locator
from connectors.sources.base import Config, Content, LiveSource
from connectors.sources.client import ServerFault
from connectors.sources.errors import BadCredentials, Misconfigured, Missing, Unreachable
from connectors.sources.kinds import load_kind

FEW_ITEMS, MOST_ITEMS = 24, 200
AT_ONCE = 8
KEPT_BYTES, KEPT_SECONDS = 128 << 20, 300
REUSE_SECONDS = 30
LATE_AT_ONCE, LATE_SECONDS = 2, 120
MOMENT_SECONDS = 0.1

log = logging.getLogger(__name__)
find_kind = cache(load_kind)

_contents: TTLCache[tuple[UUID, str], Content] = TTLCache(
    KEPT_BYTES, KEPT_SECONDS, getsizeof=lambda kept: len(kept.load()) + 1000
)
_contents_lock = Lock()
_reused: dict[UUID, LiveSource] = {}
_reuse_locks: dict[UUID, Lock] = {}
_late_slots = BoundedSemaphore(LATE_AT_ONCE)


class NotFetched(Unreachable):
    """The request has fetched as many items as it may."""


class Item(NamedTuple):
    """What a fetch needs of an artifact, since its thread may outlive the session."""

    id: UUID
    connection_id: UUID
    address: str
    stamp: str
    is_supported: bool

    @classmethod
    def of(cls, artifact: t.Artifact) -> Self:
        assert artifact.connection_id
        is_supported = format_for(artifact.name, artifact.read_as) is not None
        return cls(artifact.id, artifact.connection_id, str(artifact.address), str(artifact.stamp), is_supported)


@dataclass(frozen=True, slots=True)
class Fetched:
    """An item's stamp now, and its content unless that was not needed."""

    stamp: str
    content: Content | None = None


def open_source(connection: t.Connection, seconds: float | None = None) -> LiveSource:
    """Raises `Unreachable`."""
    kind = find_kind(connection.kind)
    if connection.credential is None and kind.needs_token:
        raise BadCredentials("it has no token, since a bundle holds none")
    token = decrypt(connection.credential) if connection.credential else None
    return kind(Config(connection.url, token, connection.login, tuple(connection.only)), seconds=seconds)


@contextmanager
def calling_source() -> Iterator[None]:
    """A source may be another package's, whose errors could quote a token or a text. Only their type is kept."""
    try:
        yield
    except (Unreadable, BrainError):
        raise
    except Exception as error:
        log.exception("a source failed")
        raise Unreadable(f"the service's reply was not understood ({type(error).__name__})") from None


def link_to(artifact: t.Artifact, locator: Locator) -> str | None:
    """The service's own page for a place in an item."""
    if artifact.link is None:
        return None
    try:
        return find_kind(artifact.root.partition(":")[0]).link_to(artifact.link, locator, artifact.anchors)
    except Misconfigured:
        return artifact.link


def fetch_patiently(artifact: t.Artifact, *, anew: bool = False) -> Content:
    """The item as it was last listed, if that is at hand, or else as it is now. Raises `Unreadable`."""
    item = Item.of(artifact)
    if not anew and (kept := _find_kept(item.id, item.stamp)):
        return kept
    with _reuse_locks.setdefault(item.connection_id, Lock()), calling_source():
        if source := _reused.get(item.connection_id):
            # It may remember how things stood before the item was listed, so only the listed stamp is believed.
            with suppress(Missing, BadCredentials):
                if (content := _read(source, item)).stamp == item.stamp:
                    return content
            source.close()
        source = _reused[item.connection_id] = _open_by_id(item.connection_id)
        closing = Timer(REUSE_SECONDS, _stop_reusing, (item.connection_id, source))
        closing.daemon = True
        closing.start()
        return _read(source, item)


class Fetcher:
    """One request's fetches. `failures` has the cause for each item that could not be had."""

    def __init__(self) -> None:
        self.most_items = MOST_ITEMS
        self.fetched: dict[UUID, Fetched] = {}
        self.failures: dict[UUID, Unreadable] = {}
        self._seconds_left = settings().fetch_seconds
        self._outages: dict[UUID, Unreachable] = {}
        self._asked: set[UUID] = set()

    @classmethod
    def of(cls, db: Session) -> "Fetcher":
        fetcher: Fetcher = db.info.setdefault("fetcher", cls())
        return fetcher

    def fetch(self, artifacts: Sequence[t.Artifact], quoted: Collection[UUID] = ()) -> None:
        """The best come first. Those in `quoted` need only their stamps checked, unless they have changed."""
        wanted = []
        for artifact in artifacts:
            if len(self._asked) >= self.most_items and artifact.id not in self._asked:
                self.failures[artifact.id] = NotFetched(f"a request fetches only {self.most_items} items; ask for less")
            elif artifact.id not in self.failures:
                self._asked.add(artifact.id)
                known = artifact.signature if artifact.id in quoted else None
                if not self._recall(artifact, known):
                    wanted.append((Item.of(artifact), known))
        self._call_services(wanted)

    def fetch_one(self, artifact: t.Artifact) -> Fetched:
        """Raises `Unreadable`."""
        self.fetch([artifact])
        if artifact.id in self.failures:
            raise self.failures[artifact.id]
        return self.fetched[artifact.id]

    def _recall(self, artifact: t.Artifact, known: str | None) -> bool:
        """Whether what is at hand will do, with no call."""
        earlier = self.fetched.pop(artifact.id, None)
        if earlier is None and artifact.stamp and _is_trusted(artifact.id, artifact.stamp):
            earlier = Fetched(artifact.stamp, _find_kept(artifact.id, artifact.stamp))
        if earlier and (earlier.content or earlier.stamp == known):
            self.fetched[artifact.id] = earlier
        return artifact.id in self.fetched

    def _call_services(self, wanted: Sequence[tuple[Item, str | None]]) -> None:
        slow = Unreachable("the service did not answer in time")
        to_call = [(item, known) for item, known in wanted if item.connection_id not in self._outages]
        calls = {}
        if to_call and self._seconds_left > MOMENT_SECONDS:
            started = time.monotonic()
            calls = _start_calls(to_call, self._seconds_left)
            wait(calls.values(), self._seconds_left)
            self._seconds_left -= time.monotonic() - started
        for item, _ in wanted:
            call = calls.get(item.id)
            try:
                if call is None or not call.done():
                    raise self._outages.get(item.connection_id, slow)
                self.fetched[item.id] = call.result()
            except Unreadable as error:
                self.failures[item.id] = error
                if isinstance(error, Unreachable) and not isinstance(error, ServerFault):  # which may be of one item
                    self._outages[item.connection_id] = error
        missed = [item for item, _ in to_call if item.id in calls and item.id in self.failures]
        if missed and self._seconds_left <= MOMENT_SECONDS and _late_slots.acquire(blocking=False):
            Thread(target=_fetch_late, args=missed[:1], daemon=True).start()


def find_failure(artifact: t.Artifact) -> Unreadable | None:
    """Why the request that loaded this item could not fetch it."""
    db = object_session(artifact)
    return Fetcher.of(db).failures.get(artifact.id) if db and artifact.connection_id else None


def _start_calls(wanted: Sequence[tuple[Item, str | None]], seconds: float) -> dict[UUID, Future[Fetched]]:
    """Each service has threads of its own, so one that is slow holds up no other. Its calls end within `seconds`."""
    calls: dict[UUID, Future[Fetched]] = {}
    for connection_id in {item.connection_id for item, _ in wanted}:
        own = [(item, known) for item, known in wanted if item.connection_id == connection_id]
        with ExitStack() as stack:
            try:
                source = stack.enter_context(_open_by_id(connection_id, seconds))
            except Unreadable as error:
                failed = Future[Fetched]()
                failed.set_exception(error)
                calls |= {item.id: failed for item, _ in own}
                continue
            threads = stack.enter_context(ThreadPoolExecutor(AT_ONCE, thread_name_prefix="fetch"))
            calls |= {item.id: threads.submit(_check_item, source, item, known) for item, known in own}
            Thread(target=stack.pop_all().close, daemon=True).start()
    return calls


def _fetch_late(item: Item) -> None:
    try:
        with suppress(Unreadable, BrainError), _open_by_id(item.connection_id, LATE_SECONDS) as source:
            _check_item(source, item, None)
    finally:
        _late_slots.release()


def _check_item(source: LiveSource, item: Item, known: str | None) -> Fetched:
    with calling_source():
        has_cheap_stamp = type(source).read_stamp is not LiveSource.read_stamp
        kept = _find_kept(item.id, item.stamp)
        at_hand = Fetched(kept.stamp, kept) if kept else Fetched(known) if known else None
        if at_hand and has_cheap_stamp and source.read_stamp(item.address) == at_hand.stamp:
            fetched = at_hand
        else:
            content = _read(source, item)
            fetched = Fetched(content.stamp, content)
    with suppress(RedisError):
        redis().set(_stamp_key(item.id), fetched.stamp, ex=max(source.stamp_seconds, 1))
    return fetched


def _read(source: LiveSource, item: Item) -> Content:
    """What no connector reads, such as a video, is found by its name alone, and is not downloaded."""
    content = source.read(item.address) if item.is_supported else Content(b"", source.read_stamp(item.address))
    content = replace(content, data=content.load())
    with _contents_lock, suppress(ValueError):  # it may be larger than the whole cache
        _contents[item.id, content.stamp] = content
    return content


def _open_by_id(connection_id: UUID, seconds: float | None = None) -> LiveSource:
    """In a transaction of its own, since a reader's may not see connections."""
    with transaction() as db:
        if (connection := db.get(t.Connection, connection_id)) is None:
            raise Missing("its source has been disconnected")
        return open_source(connection, seconds)


def _stop_reusing(connection_id: UUID, source: LiveSource) -> None:
    with _reuse_locks[connection_id]:
        if _reused.get(connection_id) is source:
            _reused.pop(connection_id).close()


def _find_kept(id: UUID, stamp: str) -> Content | None:
    with _contents_lock:
        return _contents.get((id, stamp))


def _stamp_key(id: UUID) -> str:
    return f"stamp:{id}"


def _is_trusted(id: UUID, stamp: str) -> bool:
    with suppress(RedisError):
        return bool(redis().get(_stamp_key(id)) == stamp.encode())
    return False
