"""Rescan registered folders, now or on the schedule.

A folder is scanned with the rights and source roots that its registrant has at that moment. Each is a transaction of
its own, so one that fails changes nothing and stops no other.
"""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter

from pydantic import Field
from sqlalchemy import ColumnElement, func, select, update

from brain.access.caller import Caller
from brain.access.mirror import awaits_permissions
from brain.access.transactions import Command, command, reading
from brain.addresses import trust_listing
from brain.errors import Forbidden, Unauthenticated
from brain.evidence.listing import artifacts_of
from brain.evidence.origins import is_snapshot_stale
from brain.ingest import snapshots
from brain.ingest.connections import admin
from brain.ingest.connections.syncs import load_connections, sync_connection
from brain.ingest.listings import Failure, Outcome, queue_due, try_sync
from brain.ingest.placement import permits
from brain.ingest.placement.registrations import Registered
from brain.ingest.reachability import probe_folder
from brain.ingest.sync import scans
from brain.ingest.understand import Started, Understanding, understand
from brain.messages import Listing, Request, SpaceFilter
from brain.store import tables as t
from brain.store.locks import lock_addresses
from brain.store.postgres import among, transaction
from connectors.base import Unreadable
from policies import names
from policies.facts import Action


class Sync(Request):
    space: SpaceFilter = None


class Synced(Started):
    """`arrivals` are the new and moved files that the caller may read."""

    arrivals: list[Registered]
    failures: list[Failure]
    left_out: list[Registered] = Field(description="What was withdrawn, or skipped as private.")
    connections: list[admin.Connection] = Field(description="Only the admins of `/` sync these.")


def sync(caller: Caller, request: Sync) -> Synced:
    """Look for new, moved, changed and missing files, and queue them. Withdraw those that are now left out.

    For an admin of `/`, connected services are synced too.
    """
    with command(caller) as change:
        writable = change.rights.permitted(caller, Action.WRITE, request.space or names.ROOT)
    own = among(t.Folder.scope_id, change.scopes) | (t.Folder.registered_by == caller.user)
    outcomes = [rescan(folder) for folder in _load_folders(among(t.Folder.scope_id, writable) & own)]
    files = {uri: entry for outcome in outcomes for uri, entry in outcome.listing.entries.items()}
    connections = _list_syncable(change, request)
    outcomes += map(sync_connection, connections)
    with trust_listing(files):
        started = understand(caller, Understanding(space=request.space))
    found = [result for outcome in outcomes for result in outcome.results]
    left_out = [result for result in found if result.outcome == "skipped"]
    for outcome in outcomes:
        left_out += scans.report_withdrawals(outcome.withdrawals, change.scopes)
    with transaction() as db:
        ids = among(t.Artifact.id, (result.id for result in found if result.id))
        confirmed = db.scalars(select(t.Artifact.id).where(ids, ~awaits_permissions())).all()
    with reading(caller) as view:
        arrived = artifacts_of(view).where(among(t.Artifact.id, confirmed))
        readable = set(view.db.scalars(arrived.with_only_columns(t.Artifact.id)))
    by_uri = attrgetter("uri")
    return Synced(
        **dict(started),
        arrivals=sorted((result for result in found if result.id in readable), key=by_uri),
        failures=sorted((failure for outcome in outcomes for failure in outcome.failures), key=by_uri),
        left_out=sorted(left_out, key=by_uri),
        connections=admin.list_connections(caller, Listing(space=request.space)).connections if connections else [],
    )


def sync_watched() -> None:
    """One round at a time, so that slow folders never take up every worker."""
    with transaction() as db:
        if db.scalar(select(func.pg_try_advisory_xact_lock(func.hashtext("watch")))):
            scanned = [(folder, rescan(folder)) for folder in _load_folders(t.Folder.watched.is_(True))]
            # Jobs are queued after all the scans, so a file that moved between folders is not taken for missing.
            for folder, outcome in scanned:
                if all(failure.uri != folder.uri for failure in outcome.failures):
                    with command(_registrant(folder)) as change, trust_listing(outcome.listing.entries):
                        queue_due(change, folder.uri)


def rescan(folder: t.Folder) -> Outcome:
    outcome = try_sync(folder.uri, partial(_sync_folder, folder))
    trouble = outcome.failures[0].reason if outcome.failures else None
    if trouble != folder.trouble:
        with transaction() as db:
            db.execute(update(t.Folder).where(t.Folder.id == folder.id).values(trouble=trouble))
    return outcome


def _sync_folder(folder: t.Folder) -> Outcome:
    registrant = _registrant(folder)
    try:
        with command(registrant) as change:
            outcome = _scan(change, folder)
        if folder.snapshot:
            outcome.failures += _renew_snapshots(registrant, outcome)
    except (Forbidden, Unauthenticated) as error:
        raise Forbidden(f"it was registered by {registrant.user}, who is now refused: {error}") from None
    return outcome


def _list_syncable(change: Command, request: Sync) -> list[t.Connection]:
    """A sync spends a service's allowance of calls, and tells of its failures, so it is for those who may connect."""
    if not change.is_root_admin:
        return []
    return [row for row in load_connections() if names.within(row.space, request.space or names.ROOT)]


def _registrant(folder: t.Folder) -> Caller:
    """What was registered through a source root stays held to it, even for the owner."""
    return Caller(folder.registered_by, agent="sync" if folder.bound else None)


def _load_folders(condition: ColumnElement[bool]) -> Sequence[t.Folder]:
    with transaction() as db:
        return db.scalars(select(t.Folder).where(condition).order_by(t.Folder.uri.desc())).all()


def _scan(change: Command, folder: t.Folder) -> Outcome:
    db, scope = change.db, change.rights.scopes[folder.scope_id]
    permits.permit(change, folder.uri, scope.space)
    change.require_scope(Action.WRITE, scope)
    probe = probe_folder(db, folder)
    folder.private &= probe.is_private  # making a folder private does not admit the private files in it
    listing = scans.list_folder(change, folder)
    lock_addresses(change.db)
    # It may have been narrowed, relinked or given other exclusions while it was being listed.
    current = db.scalar(select(t.Folder).where(t.Folder.uri == folder.uri))
    if current is None or current.exclude != folder.exclude:
        return Outcome()
    current.identity = probe.identity
    current.private &= probe.is_private
    outcome = scans.apply_listing(change, current, listing)
    if added := [result.id for result in outcome.results if result.id and result.outcome == "added"]:
        change.record("register", artifacts=added)
    return outcome


def _renew_snapshots(registrant: Caller, outcome: Outcome) -> list[Failure]:
    ids = [*outcome.kept, *(result.id for result in outcome.results if result.id)]
    with command(registrant) as change:
        writable = among(t.Part.scope_id, change.rights.permitted(registrant, Action.WRITE)) & (t.Part.name == "")
        query = select(t.Artifact).where(among(t.Artifact.id, ids), t.Artifact.parts.any(writable))
        artifacts = change.db.scalars(query).all()
    with trust_listing(outcome.listing.entries):
        stale = list(filter(is_snapshot_stale, artifacts))
    failures = []
    for artifact in stale:
        try:
            snapshots.renew(registrant, artifact.id)
        except Unreadable as error:
            failures.append(Failure(uri=artifact.uri, reason=f"it could not be copied: {error}"))
    return failures
