"""Bring the brain in step with one listing of a registered folder: withdraw what it leaves out, and admit what is new.

A file is withdrawn only when a rule that could be read names it, or its mode is private. So an ignore file that cannot
be read, or a folder that cannot be listed, retires nothing. A file that was registered by name stays.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy import func, select, update
from sqlalchemy.orm import selectinload

from brain.access.transactions import Command
from brain.ingest.placement import permits
from brain.ingest.placement.registrations import Registered, SourceOptions, exclude_members
from brain.ingest.removal import may_maintain, withdraw
from brain.ingest.sync import arrivals
from brain.store import tables as t
from brain.store.postgres import among
from connectors.folders import Omission
from connectors.sources.files.base import Contents
from connectors.sources.files.buckets import trust_listing


@dataclass(frozen=True, slots=True)
class Withdrawal:
    uri: str
    reason: Omission
    scope_ids: frozenset[int]


@dataclass(frozen=True, slots=True)
class Scan:
    """`files` are the folder's own, not a deeper folder's. `known` are those of them that were already registered."""

    files: list[str]
    known: list[str]
    results: list[Registered]
    withdrawals: list[Withdrawal]
    unlisted: dict[str, str]


def report_withdrawals(withdrawals: Sequence[Withdrawal], readable: frozenset[int]) -> list[Registered]:
    return [Registered.withdrawn(file.uri, file.reason) for file in withdrawals if file.scope_ids & readable]


def list_folder(change: Command, folder: t.Folder) -> Contents:
    """Raises `Unreadable`."""
    known = change.db.scalars(select(t.Artifact.uri).where(func.starts_with(t.Artifact.uri, folder.uri))).all()
    omit_private = not folder.private and permits.is_shared(change.rights, folder.scope_id, folder.registered_by)
    return permits.list_contents(folder.uri, folder.exclude, known, omit_private=omit_private)


def apply_listing(change: Command, folder: t.Folder, contents: Contents) -> Scan:
    """The caller holds the lock on addresses."""
    folders = change.db.scalars(select(t.Folder)).all()
    owned = partial(permits.filter_owned, folder, folders, change.rights.policy)
    files = owned(contents.files)
    registered = set(change.db.scalars(select(t.Artifact.uri).where(func.starts_with(t.Artifact.uri, folder.uri))))
    clear_named(change, files)
    withdrawals = _withdraw_omitted(change, folder, owned(registered), contents)
    private = [f"{uri}/" for uri, reason in contents.omitted.items() if reason == Omission.PRIVATE]
    unclaimed = [uri.removesuffix("/") for uri in owned(private)]
    skipped = [Registered.skipped(uri, Omission.PRIVATE) for uri in unclaimed if uri not in registered]
    with trust_listing(contents.stats):
        arrived = arrivals.admit(change, [uri for uri in files if uri not in registered], SourceOptions.of(folder))
    _update_archives(change, files, contents)
    unlisted = {uri: contents.unlisted[uri] for uri in owned(contents.unlisted)}
    return Scan(files, [uri for uri in files if uri in registered], arrived + skipped, withdrawals, unlisted)


def clear_named(change: Command, listed: Sequence[str]) -> None:
    """Files that their folder lists need no exemption, so a later rule applies to them."""
    change.db.execute(update(t.Artifact).where(t.Artifact.named, among(t.Artifact.uri, listed)).values(named=False))


def _update_archives(change: Command, listed: Sequence[str], contents: Contents) -> None:
    archives = [uri for uri in listed if uri.lower().endswith(".zip")]
    query = select(t.Artifact).where(among(t.Artifact.uri, archives)).options(selectinload(t.Artifact.parts))
    for archive in change.db.scalars(query) if archives else ():
        if may_maintain(change, archive.scope_ids):
            exclude_members(archive, contents.exclusions.get(archive.uri, ()))


def _withdraw_omitted(change: Command, folder: t.Folder, uris: Sequence[str], contents: Contents) -> list[Withdrawal]:
    reasons = {uri: reason for uri in uris if (reason := _find_omission(uri, contents))} if contents.omitted else {}
    query = select(t.Artifact).where(among(t.Artifact.uri, reasons), ~t.Artifact.named).order_by(t.Artifact.id)
    artifacts, withdrawals = [], []
    for artifact in change.db.scalars(query.options(selectinload(t.Artifact.parts))).all():
        withdrawal = Withdrawal(artifact.uri, reasons[artifact.uri], artifact.scope_ids)
        if _may_withdraw(change, folder, withdrawal):
            artifacts.append(artifact)
            withdrawals.append(withdrawal)
    withdraw(change, artifacts)
    return withdrawals


def _find_omission(uri: str, contents: Contents) -> Omission | None:
    """Why the file, or a folder above it, is left out."""
    while uri and uri not in contents.omitted:
        uri = uri.rpartition("/")[0]
    return contents.omitted.get(uri)


def _may_withdraw(change: Command, folder: t.Folder, withdrawal: Withdrawal) -> bool:
    if withdrawal.reason == Omission.EXCLUDED:
        # Any writer of the folder's space can exclude, which must not erase what they could not forget.
        return may_maintain(change, withdrawal.scope_ids)
    if withdrawal.reason == Omission.PRIVATE:
        return any(permits.is_shared(change.rights, scope, folder.registered_by) for scope in withdrawal.scope_ids)
    return True
