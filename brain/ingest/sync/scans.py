"""Bring the brain in step with one listing of a registered folder: withdraw what it leaves out, and admit what is new.

A file is withdrawn only when a rule that could be read names it, or its mode is private. So an ignore file that cannot
be read, or a folder that cannot be listed, retires nothing. A file that was registered by name stays. One that
is gone keeps its rows, since it may turn up elsewhere, and is marked as missing when it is next read.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from uuid import UUID

from sqlalchemy import select, update
from sqlalchemy.orm import selectinload

from brain.access.transactions import Command
from brain.addresses import find_source, trust_listing
from brain.ingest.listings import Failure, Outcome, Withdrawal, compare, load_known
from brain.ingest.placement import permits
from brain.ingest.placement.registrations import Registered, SourceOptions, exclude_members
from brain.ingest.removal import may_maintain, withdraw
from brain.ingest.sync import arrivals
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Unreadable
from connectors.folders import Omission
from connectors.sources.base import Listing
from connectors.sources.files.base import Selection


def report_withdrawals(withdrawals: Sequence[Withdrawal], readable: frozenset[int]) -> list[Registered]:
    return [Registered.withdrawn(file.uri, file.reason) for file in withdrawals if file.scope_ids & readable]


def list_folder(change: Command, folder: t.Folder) -> Listing:
    """What is below the folder, but for the brain's own files. Raises `Unreadable`."""
    is_registrable = permits.match_registrable()
    if not is_registrable(folder.uri):
        raise Unreadable(permits.OWN_FILES)
    omit_private = not folder.private and permits.is_shared(change.rights, folder.scope_id, folder.registered_by)
    source = find_source(folder.uri, Selection(folder.exclude, omit_private, load_known(change.db, folder.uri)))
    return _narrow(source.list_entries(), is_registrable)


def apply_listing(change: Command, folder: t.Folder, whole: Listing) -> Outcome:
    """The caller holds the lock on addresses."""
    is_owned = permits.match_owned(folder, change.db.scalars(select(t.Folder)), change.rights.policy)
    listing = _narrow(whole, is_owned)
    known = {uri: file for uri, file in load_known(change.db, folder.uri).items() if is_owned(uri)}
    changes = compare(known, listing)
    clear_named(change, listing.entries)
    withdrawals = _withdraw_omitted(change, folder, changes.omitted)
    with trust_listing(whole.entries):
        results = arrivals.admit(change, changes.new, SourceOptions.of(folder))
    _update_archives(change, listing)
    for uri, omission in listing.omitted.items():
        if omission == Omission.PRIVATE and uri not in known:
            results.append(Registered.skipped(uri, omission))
    failures = [Failure(uri=uri, reason=reason) for uri, reason in listing.failures.items()]
    return Outcome(whole, list(changes.kept), results, withdrawals, failures=failures)


def clear_named(change: Command, listed: Collection[str]) -> None:
    """Files that their folder lists need no exemption, so a later rule applies to them."""
    change.db.execute(update(t.Artifact).where(t.Artifact.named, among(t.Artifact.uri, listed)).values(named=False))


def _narrow(listing: Listing, is_wanted: Callable[[str], bool]) -> Listing:
    return replace(
        listing,
        entries={uri: entry for uri, entry in listing.entries.items() if is_wanted(uri)},
        failures={uri: reason for uri, reason in listing.failures.items() if is_wanted(uri)},
        omitted={uri: omission for uri, omission in listing.omitted.items() if is_wanted(f"{uri}/")},
    )


def _update_archives(change: Command, listing: Listing) -> None:
    archives = [uri for uri in listing.entries if uri.lower().endswith(".zip")]
    query = select(t.Artifact).where(among(t.Artifact.uri, archives)).options(selectinload(t.Artifact.parts))
    for archive in change.db.scalars(query) if archives else ():
        if may_maintain(change, archive.scope_ids):
            exclude_members(archive, listing.entries[archive.uri].exclude)


def _withdraw_omitted(change: Command, folder: t.Folder, omitted: Mapping[UUID, Omission]) -> list[Withdrawal]:
    query = select(t.Artifact).where(among(t.Artifact.id, omitted), ~t.Artifact.named)
    withdrawals = {}
    for artifact in change.db.scalars(query.options(selectinload(t.Artifact.parts))):
        withdrawal = Withdrawal(artifact.uri, omitted[artifact.id], artifact.scope_ids)
        if _may_withdraw(change, folder, withdrawal):
            withdrawals[artifact.id] = withdrawal
    withdraw(change, sorted(withdrawals))
    return list(withdrawals.values())


def _may_withdraw(change: Command, folder: t.Folder, withdrawal: Withdrawal) -> bool:
    if withdrawal.reason == Omission.EXCLUDED:
        # Any writer of the folder's space can exclude, which must not erase what they could not forget.
        return may_maintain(change, withdrawal.scope_ids)
    if withdrawal.reason == Omission.PRIVATE:
        return any(permits.is_shared(change.rights, scope, folder.registered_by) for scope in withdrawal.scope_ids)
    return True
