"""Run a connection's two kinds of sync, on request and on the schedule.

Content and permissions sync apart, each under its own lock, so a long listing delays no revocation. A listing that
changed anything is followed by the permissions, since an item's new text is not indexed until they are confirmed.

A service is called outside any transaction that writes. A sync that fails changes nothing but its own state.
"""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from sqlalchemy import func, select, update

from brain.access.rights import current_rights
from brain.access.transactions import Command
from brain.errors import NotFound
from brain.evidence.fetches import calling_source, find_kind, open_source
from brain.ingest.connections import audiences, items
from brain.ingest.listings import Changes, Failure, Known, Outcome, compare, load_known, queue_due, try_sync
from brain.ingest.read.revisions import WORKER
from brain.settings import settings
from brain.store import tables as t
from brain.store.postgres import transaction
from connectors.cleaning import one_line
from connectors.sources.base import Listing
from connectors.sources.errors import BadCredentials, Misconfigured

MOVES_AT_ONCE = 100
MOST_PROBLEMS = 20
RETRY = "brain sync; or wait, since it is tried again by itself"


def load_connections() -> Sequence[t.Connection]:
    with transaction() as db:
        return db.scalars(select(t.Connection).order_by(t.Connection.created_at)).all()


def sync_connection(connection: t.Connection) -> Outcome:
    """A thorough sync of both kinds. It waits for one that is running. The caller queues the items."""
    outcome = _run(connection, t.SyncKind.CONTENT, partial(_sync_content, thorough=True))
    if connection.mirrored:
        confirmed = _run(connection, t.SyncKind.PERMISSIONS, _sync_permissions)
        outcome.failures += [failure for failure in confirmed.failures if failure not in outcome.failures]
    return outcome


def sync_due() -> None:
    for connection in _load_due(t.SyncKind.CONTENT, settings().sync_seconds):
        outcome = _run(connection, t.SyncKind.CONTENT, _sync_content, wait=False)
        if outcome.has_changed and connection.mirrored:
            outcome = _run(connection, t.SyncKind.PERMISSIONS, _sync_permissions)
        if not outcome.failures:
            _queue_due(connection)


def confirm_due() -> None:
    for connection in _load_due(t.SyncKind.PERMISSIONS, settings().permission_seconds):
        if not _run(connection, t.SyncKind.PERMISSIONS, _sync_permissions, wait=False).failures:
            _queue_due(connection)


def write_connect_command(connection: t.Connection) -> str:
    """The command that gives the connection a new token."""
    words = ["brain", "connect", connection.kind, "--url", connection.url, "--space", connection.space]
    words += ["--user", connection.login] if connection.login else []
    return shlex.join([*words, *(word for name in connection.only for word in ("--only", name))])


def _load_due(kind: t.SyncKind, seconds: float) -> Sequence[t.Connection]:
    waited = (t.SyncState.tried_at > func.now() - timedelta(seconds=seconds)).is_not(True)
    with transaction() as db:
        return db.scalars(select(t.Connection).join(t.SyncState).where(t.SyncState.kind == kind, waited)).all()


def _run(
    connection: t.Connection, kind: t.SyncKind, sync: Callable[[UUID, datetime], Outcome], *, wait: bool = True
) -> Outcome:
    """One at a time for each connection and kind. How it went is recorded."""
    lock = func.pg_advisory_xact_lock if wait else func.pg_try_advisory_xact_lock
    with transaction() as db:
        if db.scalar(select(lock(func.hashtext(f"{kind} {connection.id}")))) is False:
            return Outcome(failures=[Failure(uri=connection.url, reason="another sync is running")])
        started = db.execute(select(func.clock_timestamp())).scalar_one()
        outcome = try_sync(connection.url, partial(sync, connection.id, started))
        state: dict[str, object]
        if outcome.failures:
            needs_admin = isinstance(outcome.error, BadCredentials | Misconfigured)
            remedy = write_connect_command(connection) if needs_admin else RETRY
            state = {"trouble": outcome.failures[0].reason, "remedy": remedy}
        else:
            problems = [one_line(problem, 500) for problem in outcome.problems[:MOST_PROBLEMS]]
            state = {"trouble": None, "remedy": None, "succeeded_at": started, "problems": problems}
        is_own = (t.SyncState.connection_id == connection.id) & (t.SyncState.kind == kind)
        db.execute(update(t.SyncState).where(is_own).values(state | {"tried_at": func.clock_timestamp()}))
    return outcome


@contextmanager
def _changing(id: UUID) -> Iterator[tuple[Command, t.Connection]]:
    """One transaction, during which the connection cannot be removed."""
    with transaction() as db:
        if (connection := db.get(t.Connection, id, with_for_update={"key_share": True})) is None:
            raise NotFound(f"there is no connection {id}")
        yield Command(db, WORKER, current_rights(db), frozenset()), connection


def _sync_content(id: UUID, started: datetime, *, thorough: bool = False) -> Outcome:
    with _changing(id) as (change, connection):
        known = load_known(change.db, connection.root)
    interval = timedelta(seconds=find_kind(connection.kind).thorough_seconds)
    thorough = thorough or connection.thorough_at is None or started - connection.thorough_at > interval
    with calling_source(), open_source(connection) as source:
        listing, changes = _list_changes(partial(source.list_entries, connection.cursor, thorough=thorough), known)
    with _changing(id) as (change, connection):
        outcome = items.apply_changes(change, connection, changes)
        connection.cursor = listing.cursor
        connection.thorough_at = started if thorough else connection.thorough_at
    outcome.problems = [*listing.problems, *listing.failures.values()]
    return outcome


def _list_changes(list_entries: Callable[[], Listing], known: Mapping[str, Known]) -> tuple[Listing, Changes]:
    """A change between two pages of a listing can hide an item. One that is merely absent is looked for again."""
    first = list_entries()
    changes = compare(known, first)
    reported = {known[item_id].artifact_id for item_id in first.deleted & known.keys()}
    if reported.issuperset(changes.gone):
        return first, changes
    second = list_entries()
    second.entries = {id: entry for id, entry in first.entries.items() if id not in second.deleted} | second.entries
    return second, compare(known, second)


def _sync_permissions(id: UUID, _: datetime) -> Outcome:
    with _changing(id) as (change, connection):
        own = select(t.Artifact.id, t.Artifact.address).where(t.Artifact.connection_id == id)
        addresses = {artifact_id: str(address) for artifact_id, address in change.db.execute(own)}
    with calling_source(), open_source(connection) as source:
        permissions = source.read_permissions(list(addresses.values()))
    readers = {item: permissions.readers.get(address, audiences.NOBODY) for item, address in addresses.items()}
    with _changing(id) as (change, connection):
        audiences.save_accounts(change.db, id, permissions)
        moves = audiences.plan_moves(change, id, readers)
    for start in range(0, len(moves), MOVES_AT_ONCE):
        with _changing(id) as (change, connection):
            audiences.apply_moves(change, moves[start : start + MOVES_AT_ONCE])
    unread = Counter(found.problem for found in readers.values() if found.problem)
    of_items = [f"{problem} (items: {count:,})" for problem, count in unread.most_common()]
    return Outcome(problems=[*permissions.problems, *of_items])


def _queue_due(connection: t.Connection) -> None:
    with transaction() as db:
        queue_due(Command(db, WORKER, current_rights(db), frozenset()), connection.root)
