"""What every sync does with a listing, whether of a folder, a bucket or a connected service.

1. `compare` sorts its items into the new and the kept, and the known ones that it lacks into the omitted and the gone.
   What a partial or failed listing did not reach is none of these, and so is left alone.
2. The source's own step records that. `connections.items` follows an item by its id, and erases one that is gone. A
   file has no lasting id, so `sync.scans` looks among the new files for moved ones, and keeps the rows of the gone.
3. `queue_due` queues each item whose stamp is not the one that it was read under.

`try_sync` keeps one source's failure from stopping the others.
"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import exists, func, or_, select
from sqlalchemy.orm import Session

from brain.access.mirror import awaits_permissions
from brain.access.transactions import Command
from brain.errors import BrainError
from brain.ingest.placement.registrations import Registered
from brain.ingest.understand import ACTIVE, PASSING, is_due
from brain.jobs.queue import enqueue
from brain.messages import Reply
from brain.store import tables as t
from connectors.base import Unreadable
from connectors.cleaning import one_line, printable
from connectors.folders import Omission
from connectors.sources.base import Entry, Listing

LONGEST_ID = 2600
"""In bytes. PostgreSQL indexes little more."""

log = logging.getLogger(__name__)


class Known(NamedTuple):
    artifact_id: UUID
    address: str


@dataclass(slots=True)
class Changes:
    """Known items are given by the ids of their artifacts."""

    new: list[Entry] = field(default_factory=list)
    kept: dict[UUID, Entry] = field(default_factory=dict)
    omitted: dict[UUID, Omission] = field(default_factory=dict)
    gone: list[UUID] = field(default_factory=list)


class Failure(Reply):
    uri: str
    reason: str


class Withdrawal(NamedTuple):
    uri: str
    reason: Omission
    scope_ids: frozenset[int]


@dataclass(slots=True)
class Outcome:
    """`results` are of the items that are new, have moved or were not let in. `error` stopped the whole sync."""

    listing: Listing = field(default_factory=Listing)
    kept: list[UUID] = field(default_factory=list)
    results: list[Registered] = field(default_factory=list)
    withdrawals: list[Withdrawal] = field(default_factory=list)
    has_changed: bool = False
    failures: list[Failure] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    error: Exception | None = None


def try_sync(uri: str, sync: Callable[[], Outcome]) -> Outcome:
    try:
        return sync()
    except Exception as error:
        return Outcome(failures=[Failure(uri=uri, reason=_explain(error))], error=error)


def load_known(db: Session, root: str) -> dict[str, Known]:
    """The items below `root`, by their ids at the source. A file's id and address are both its URI."""
    item = t.Artifact
    query = select(func.coalesce(item.item_id, item.uri), item.id, func.coalesce(item.address, item.uri))
    rows = db.execute(query.where(func.starts_with(item.uri, root)))
    return {item_id: Known(id, address) for item_id, id, address in rows}


def compare(known: Mapping[str, Known], listing: Listing) -> Changes:
    """An entry that the database could not hold becomes a failure of the listing, so that it stops no other."""
    changes = Changes()
    for entry in listing.entries.values():
        keys = f"{entry.id}{entry.address}{entry.stamp}{entry.url}"
        if printable(keys) != keys:
            listing.failures[entry.address] = "an item was left out, since its id holds a control character"
        elif entry.id in known:
            changes.kept[known[entry.id].artifact_id] = entry
        elif len(entry.id.encode()) > LONGEST_ID:
            listing.failures[entry.address] = "an item was left out, since its path or id is too long"
        else:
            changes.new.append(entry)
    for item_id in known.keys() - listing.entries.keys():
        artifact_id, address = known[item_id]
        if omission := listing.find_omission(address):
            changes.omitted[artifact_id] = omission
        elif listing.is_gone(item_id, address):
            changes.gone.append(artifact_id)
    return changes


def queue_due(change: Command, root: str) -> None:
    """An item whose job failed is not tried again until it changes."""
    item = t.Artifact
    is_free = ~exists().where(t.Job.id == item.id, t.Job.state.in_(ACTIVE)) & ~awaits_permissions()
    # Only a service's stamps are stored, and those spare loading the items that are up to date.
    may_be_due = or_(item.stamp.is_(None), item.signature.is_distinct_from(item.stamp), item.availability.in_(PASSING))
    artifacts = change.db.scalars(select(item).where(func.starts_with(item.uri, root), is_free, may_be_due))
    enqueue(change.db, [artifact.id for artifact in artifacts if is_due(change, artifact)])


def _explain(error: Exception) -> str:
    if isinstance(error, Unreadable | BrainError):
        return one_line(str(error), 500)
    log.exception("a sync failed")
    return f"an internal error ({type(error).__name__}); the server's log has its trace"
