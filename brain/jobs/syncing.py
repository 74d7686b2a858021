"""Rescan registered folders, now or on the schedule.

A folder is scanned with the rights and source roots that its registrant has at that moment. Each is a transaction of
its own, so one that fails changes nothing and stops no other.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, select, update

from brain.access.caller import Caller
from brain.access.transactions import Command, command, reading
from brain.errors import Forbidden, Unauthenticated
from brain.evidence import arrivals, boundaries, snapshots
from brain.evidence.listing import artifacts_of
from brain.evidence.origins import outgrew_copy
from brain.evidence.reach import reach
from brain.evidence.stores.base import Unlisted
from brain.evidence.terms import Registered, Terms, lock_addresses
from brain.jobs.queue import enqueue
from brain.jobs.understanding import ACTIVE, Started, Understanding, is_due, understand
from brain.messages import Reply, Request, SpaceFilter
from brain.store import tables as t
from brain.store.postgres import among, transaction
from connectors.base import Unreadable
from policies import names
from policies.facts import Action


class Sync(Request):
    space: SpaceFilter = None


class Failure(Reply):
    uri: str
    reason: str


class Synced(Started):
    """`arrivals` are the new and moved files that the caller may read."""

    arrivals: list[Registered]
    failures: list[Failure]


def sync(caller: Caller, request: Sync) -> Synced:
    """Look for new, moved, changed and missing files, and queue them."""
    with command(caller) as change:
        writable = change.rights.permitted(caller, Action.WRITE, request.space or names.ROOT)
    own = among(t.Folder.scope_id, change.scopes) | (t.Folder.registered_by == caller.user)
    found, failures = [], []
    for folder in _folders(among(t.Folder.scope_id, writable) & own):
        new, trouble = rescan(folder)
        found += new
        failures += trouble
    started = understand(caller, Understanding(space=request.space))
    with reading(caller) as view:
        arrived = artifacts_of(view).where(among(t.Artifact.id, (each.id for each in found if each.id)))
        readable = set(view.db.scalars(arrived.with_only_columns(t.Artifact.id)))
    seen = sorted((each for each in found if each.id in readable), key=lambda each: each.uri)
    return Synced(**dict(started), arrivals=seen, failures=sorted(failures, key=lambda each: each.uri))


def sync_watched() -> None:
    """One round at a time, so that slow folders never take up every worker."""
    with transaction() as db:
        if db.scalar(select(func.pg_try_advisory_xact_lock(func.hashtext("watch")))):
            scanned = [folder for folder in _folders(t.Folder.watched.is_(True)) if _is_scanned(folder)]
            for folder in scanned:  # only now, so that a file that moved between two of them is not taken for missing
                _queue_due(folder)


def _is_scanned(folder: t.Folder) -> bool:
    _, failures = rescan(folder)
    return all(failure.uri != folder.uri for failure in failures)


def rescan(folder: t.Folder) -> tuple[list[Registered], list[Failure]]:
    registrant = _registrant(folder)
    try:
        with command(registrant) as change:
            found, files, failures = _scan(change, folder)
        if folder.snapshot:
            failures += _renew_copies(registrant, files)
    except (Forbidden, Unauthenticated) as error:
        found, failures = (
            [],
            [Failure(uri=folder.uri, reason=f"it was registered by {registrant.user}, who is now refused: {error}")],
        )
    except Unreadable as error:
        found, failures = [], [Failure(uri=folder.uri, reason=str(error))]
    _note(folder, failures[0].reason if failures else None)
    return found, failures


def _registrant(folder: t.Folder) -> Caller:
    """What was registered through a source root stays held to it, even for the owner."""
    return Caller(folder.registered_by, agent="sync" if folder.bound else None)


def _folders(condition: ColumnElement[bool]) -> Sequence[t.Folder]:
    with transaction() as db:
        return db.scalars(select(t.Folder).where(condition).order_by(t.Folder.uri.desc())).all()


def _scan(change: Command, folder: t.Folder) -> tuple[list[Registered], list[str], list[Failure]]:
    db, scope = change.db, change.rights.scopes[folder.scope_id]
    boundaries.permit(change, folder.uri, scope.space)
    change.require_scope(Action.WRITE, scope)
    identity, listed = reach(db, folder), boundaries.files_at(folder.uri, folder.exclude)
    lock_addresses(change)
    folders = db.scalars(select(t.Folder)).all()
    # It may have been narrowed or relinked while it was being listed.
    if (current := next((each for each in folders if each.uri == folder.uri), None)) is None:
        return [], [], []
    current.identity = identity
    reasons = {each.uri + "/": each.reason for each in listed if isinstance(each, Unlisted)}
    files = boundaries.share_of(
        current, [each for each in listed if isinstance(each, str)], folders, change.rights.policy
    )
    known = set(db.scalars(select(t.Artifact.uri).where(among(t.Artifact.uri, files))))
    found = arrivals.admit(change, [uri for uri in files if uri not in known], Terms.of(current))
    if added := [each.id for each in found if each.id and each.outcome == "added"]:
        change.record("register", artifacts=added)
    unlisted = boundaries.share_of(current, reasons, folders, change.rights.policy)
    return found, files, [Failure(uri=uri, reason=reasons[uri]) for uri in unlisted]


def _renew_copies(registrant: Caller, files: list[str]) -> list[Failure]:
    with command(registrant) as change:
        writable = among(t.Part.scope_id, change.rights.permitted(registrant, Action.WRITE)) & (t.Part.name == "")
        query = select(t.Artifact).where(among(t.Artifact.uri, files), t.Artifact.parts.any(writable))
        artifacts = change.db.scalars(query).all()
    failures = []
    for artifact in filter(outgrew_copy, artifacts):
        try:
            snapshots.renew(registrant, artifact.id)
        except Unreadable as error:
            failures.append(Failure(uri=artifact.uri, reason=f"it could not be copied: {error}"))
    return failures


def _queue_due(folder: t.Folder) -> None:
    """A job that failed is not tried again until its file changes."""
    with command(_registrant(folder)) as change:
        busy = select(t.Job).where(t.Job.id == t.Artifact.id, t.Job.state.in_(ACTIVE)).exists()
        idle = change.db.scalars(select(t.Artifact).where(func.starts_with(t.Artifact.uri, folder.uri), ~busy))
        enqueue(change.db, [each.id for each in idle if is_due(change, each)])


def _note(folder: t.Folder, trouble: str | None) -> None:
    if trouble != folder.trouble:
        with transaction() as db:
            db.execute(update(t.Folder).where(t.Folder.id == folder.id).values(trouble=trouble))
