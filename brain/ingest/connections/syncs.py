"""Run a connection's two kinds of sync, on request and on the schedule.

Content and permissions sync apart, each under its own lock, so a long listing delays no revocation. A listing that
changed anything is followed by the permissions, since an item's new text is not indexed until they are confirmed.

A service is called outside any transaction that writes. A sync that fails changes nothing but its own state.
"""

import logging
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from sqlalchemy import exists, func, or_, select, update

from brain.access.mirror import awaits_permissions
from brain.access.rights import current_rights
from brain.access.transactions import Command
from brain.errors import BrainError, NotFound
from brain.evidence.fetches import calling_source, find_kind, open_source
from brain.ingest.connections import audiences, items
from brain.ingest.placement.registrations import Registered
from brain.ingest.read.revisions import WORKER
from brain.ingest.understand import ACTIVE
from brain.jobs.queue import enqueue
from brain.settings import settings
from brain.store import tables as t
from brain.store.postgres import transaction
from connectors.base import Unreadable
from connectors.cleaning import one_line
from connectors.sources.base import Listing, LiveSource
from connectors.sources.errors import BadCredentials, Misconfigured

MOVES_AT_ONCE = 100
MOST_PROBLEMS = 20
PASSING = (t.Availability.UNREACHABLE, t.Availability.MISSING, t.Availability.FORBIDDEN)
RETRY = "brain sync; or wait, since it is tried again by itself"

log = logging.getLogger(__name__)


@dataclass
class Outcome:
    arrivals: list[Registered] = field(default_factory=list)
    has_changed: bool = False
    troubles: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def load_connections() -> Sequence[t.Connection]:
    with transaction() as db:
        return db.scalars(select(t.Connection).order_by(t.Connection.created_at)).all()


def sync_connection(connection: t.Connection) -> Outcome:
    """A thorough sync of both kinds. It waits for one that is running. The caller queues the items."""
    outcome = _run(connection, t.SyncKind.CONTENT, partial(_sync_content, thorough=True))
    if connection.mirrored:
        confirmed = _run(connection, t.SyncKind.PERMISSIONS, _sync_permissions)
        outcome.troubles = list(dict.fromkeys(outcome.troubles + confirmed.troubles))
    return outcome


def sync_due() -> None:
    for connection in _load_due(t.SyncKind.CONTENT, settings().sync_seconds):
        outcome = _run(connection, t.SyncKind.CONTENT, _sync_content, wait=False)
        if outcome.has_changed and connection.mirrored:
            outcome = _run(connection, t.SyncKind.PERMISSIONS, _sync_permissions)
        if not outcome.troubles:
            _queue_due(connection.id)


def confirm_due() -> None:
    for connection in _load_due(t.SyncKind.PERMISSIONS, settings().permission_seconds):
        if not _run(connection, t.SyncKind.PERMISSIONS, _sync_permissions, wait=False).troubles:
            _queue_due(connection.id)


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
    """Whatever goes wrong is recorded, so that one connection stops no other."""
    lock = func.pg_advisory_xact_lock if wait else func.pg_try_advisory_xact_lock
    with transaction() as db:
        if db.scalar(select(lock(func.hashtext(f"{kind} {connection.id}")))) is False:
            return Outcome(troubles=["another sync is running"])
        started = db.execute(select(func.clock_timestamp())).scalar_one()
        state: dict[str, object] = {"trouble": None, "remedy": None}
        try:
            outcome = sync(connection.id, started)
            problems = [one_line(problem, 500) for problem in outcome.problems[:MOST_PROBLEMS]]
            state |= {"succeeded_at": started, "problems": problems}
        except NotFound:
            return Outcome()
        except Exception as error:
            trouble = _explain(error)
            outcome = Outcome(troubles=[trouble])
            needs_admin = isinstance(error, BadCredentials | Misconfigured)
            state = {"trouble": trouble, "remedy": write_connect_command(connection) if needs_admin else RETRY}
        is_own = (t.SyncState.connection_id == connection.id) & (t.SyncState.kind == kind)
        db.execute(update(t.SyncState).where(is_own).values(state | {"tried_at": func.clock_timestamp()}))
    return outcome


def _explain(error: Exception) -> str:
    if isinstance(error, Unreadable | BrainError):
        return one_line(str(error), 500)
    log.exception("a sync failed")
    return f"an internal error ({type(error).__name__}); the server's log has its trace"


@contextmanager
def _changing(id: UUID) -> Iterator[tuple[Command, t.Connection]]:
    """One transaction, during which the connection cannot be removed."""
    with transaction() as db:
        if (connection := db.get(t.Connection, id, with_for_update={"key_share": True})) is None:
            raise NotFound(f"there is no connection {id}")
        yield Command(db, WORKER, current_rights(db), frozenset()), connection


def _sync_content(id: UUID, started: datetime, *, thorough: bool = False) -> Outcome:
    with _changing(id) as (_, connection):
        interval = timedelta(seconds=find_kind(connection.kind).thorough_seconds)
    thorough = thorough or connection.thorough_at is None or started - connection.thorough_at > interval
    with calling_source(), open_source(connection) as source:
        listing = _list_items(connection, source, thorough=thorough)
    items.drop_unusable(listing)
    with _changing(id) as (change, connection):
        arrivals, has_changed = items.apply_listing(change, connection, listing)
        connection.cursor = listing.cursor
        connection.thorough_at = started if thorough else connection.thorough_at
    return Outcome(arrivals, has_changed, problems=listing.problems)


def _list_items(connection: t.Connection, source: LiveSource, *, thorough: bool) -> Listing:
    """A change between two pages of a listing can hide an item. One that is merely absent is looked for again."""
    first = source.list_entries(connection.cursor, thorough=thorough)
    with transaction() as db:
        if first.deleted.issuperset(items.find_gone(db, connection.id, first).values()):
            return first
    second = source.list_entries(connection.cursor, thorough=thorough)
    second.entries = {id: entry for id, entry in first.entries.items() if id not in second.deleted} | second.entries
    return second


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


def _queue_due(connection_id: UUID) -> None:
    """An item that failed is not tried again until it changes, unless its service was at fault."""
    item = t.Artifact
    is_free = ~exists().where(t.Job.id == item.id, t.Job.state.in_(ACTIVE)) & ~awaits_permissions()
    is_due = or_(item.signature.is_distinct_from(item.stamp), item.availability.in_(PASSING))
    with transaction() as db:
        enqueue(db, db.scalars(select(item.id).where(item.connection_id == connection_id, is_due, is_free)).all())
