"""Register files and folders where they are.

A new file takes the scope of the deepest registered folder above it. A file that is already registered stays where it
is, unless the request only narrows who can read it.
"""

from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter
from typing import Literal

from pydantic import Field
from sqlalchemy import select, update
from sqlalchemy.orm import selectinload

from brain import addresses
from brain.access.caller import Caller
from brain.access.rights import Scope
from brain.access.storage import scope_id
from brain.access.transactions import Command, command
from brain.errors import Forbidden
from brain.ingest import snapshots
from brain.ingest.placement import permits
from brain.ingest.placement.moves import move_parts
from brain.ingest.placement.registrations import Placement, Registered, SourceOptions, kind_of
from brain.ingest.reachability import folder_above
from brain.ingest.sync import arrivals, scans
from brain.messages import Label, Reply
from brain.store import tables as t
from brain.store.locks import lock_addresses
from brain.store.postgres import among
from connectors.base import Unreadable
from connectors.sources.errors import Missing
from policies import names
from policies.facts import Action, Classification


class Registration(Placement):
    uris: list[str] = Field(min_length=1, max_length=10_000, description="Absolute paths or URIs of files or folders.")
    exclude: list[Label] = []
    snapshot: bool = Field(False, description="Keep a copy of each file in the brain, and read that.")


class Registrations(Reply):
    artifacts: list[Registered]


def register(caller: Caller, request: Registration) -> Registrations:
    results: dict[str, Registered] = {}
    with command(caller) as change:
        uris = {addresses.resolve(address) for address in request.uris}
        lock_addresses(change.db)
        # Deepest first, so that a folder and one inside it give the same result in either order.
        for uri in sorted(uris, reverse=True):
            results = {result.uri: result for result in _register(change, uri, request)} | results
        _clear_needless_exemptions(change, [uri for uri in uris if uri in results and results[uri].id])
        changed = [result for result in results.values() if result.outcome != "unchanged"]
        if ids := [result.id for result in changed if result.id]:
            change.record("register", artifacts=ids)
    ordered = [results[uri] for uri in sorted(results)]
    if request.snapshot:
        ordered = [_take_snapshot(caller, result) for result in ordered]
    return Registrations(artifacts=ordered)


def _register(change: Command, uri: str, request: Registration) -> list[Registered]:
    permit = permits.permit(change, uri, request.space)
    scope = Scope(permit.space, request.classification or Classification.INTERNAL)
    folders = change.db.scalars(select(t.Folder).order_by(t.Folder.uri.desc())).all()
    above = next((folder for folder in folders if uri.startswith(folder.uri)), None)
    if above and permit.bound:
        scope = permits.clamp_to_folder(change, scope, change.rights.scopes[above.scope_id])
    change.require_scope(Action.WRITE, scope)
    try:
        permits.require_source(uri)
    except Unreadable as error:
        hint = f" on the server. {permits.ELSEWHERE}" if isinstance(error, Missing) and permit.bound else ""
        return [Registered.refused(uri, f"{error}{hint}")]
    options = SourceOptions.from_request(change, request, scope, permit.root, bound=permit.bound)
    if not uri.endswith("/"):
        result = register_file(change, uri, options, request)
        change.db.execute(update(t.Artifact).where(t.Artifact.id == result.id).values(named=True))
        return [result]
    folder = _save_folder(change, uri, options, request)
    writable = change.rights.permitted(change.caller, Action.WRITE)
    results = []
    for below in folders:
        if below.uri.startswith(uri) and below is not folder and below.scope_id in writable:
            results += _register_folder(change, below, None)
    if folder.scope_id not in writable:
        return [*results, Registered.elsewhere(uri)]
    return results + _register_folder(change, folder, request)


def register_file(change: Command, uri: str, options: SourceOptions, request: Placement) -> Registered:
    known = change.db.scalar(select(t.Artifact).where(t.Artifact.uri == uri))
    return _register_again(change, known, request) if known else arrivals.admit_named(change, uri, options)


def _register_again(change: Command, row: t.Artifact, request: Placement | None) -> Registered:
    whole = row.parts[0]
    if whole.scope_id not in change.rights.permitted(change.caller, Action.WRITE):
        return Registered.elsewhere(row.uri)
    scope = change.rights.scopes[whole.scope_id]
    updated, reason = False, row.reason
    if request:
        if (narrower := _narrow_scope(change, scope, request)) != scope:
            move_parts(change, row, [part for part in row.parts if part.scope_id == whole.scope_id], narrower)
            scope, updated = narrower, True
        if request.space not in (None, scope.space):
            reason = f"it stays in {scope.space}; `brain move` changes that"
        updated |= _update_read_options(row, request)
    outcome: Literal["updated", "unchanged"] = "updated" if updated else "unchanged"
    return Registered(id=row.id, uri=row.uri, status=row.status, outcome=outcome, space=scope.space, reason=reason)


def _narrow_scope(change: Command, scope: Scope, request: Placement) -> Scope:
    level = max(scope.classification, request.classification or scope.classification, key=attrgetter("level"))
    if request.space and names.within(request.space, scope.space):
        deeper = Scope(request.space, level)
        if not change.rights.widens(scope, deeper):
            return deeper
    return Scope(scope.space, level)


def _update_read_options(row: t.Artifact, request: Placement) -> bool:
    include_hidden = request.include_hidden or row.include_hidden
    wanted = (request.artifact_type or row.read_as, include_hidden, request.encoding or row.encoding)
    if wanted == (row.read_as, row.include_hidden, row.encoding):
        return False
    row.read_as, row.include_hidden, row.encoding = wanted
    row.kind = kind_of(row.name, row.read_as)
    row.status, row.signature, row.revision = t.Status.PENDING, None, None
    return True


def _clear_needless_exemptions(change: Command, named: Sequence[str]) -> None:
    """Naming a file exempts it from its folder's rules, unless the folder takes it in anyway."""
    for folder in filter(None, {folder_above(change.db, uri) for uri in named}):
        with suppress(Unreadable):
            scans.clear_named(change, scans.list_folder(change, folder).entries)


def _register_folder(change: Command, folder: t.Folder, request: Registration | None) -> list[Registered]:
    """`request` is None for a registered folder that lies inside the one that was asked for."""
    try:
        if request is None:
            permits.permit(change, folder.uri, change.rights.scopes[folder.scope_id].space)
            permits.require_source(folder.uri)
        outcome = scans.apply_listing(change, folder, scans.list_folder(change, folder))
    except (Unreadable, Forbidden) as error:
        return [Registered.refused(folder.uri, str(error))] if request else []
    query = select(t.Artifact).where(among(t.Artifact.id, outcome.kept)).options(selectinload(t.Artifact.parts))
    again = [_register_again(change, row, request) for row in change.db.scalars(query).all()]
    refused = [Registered.refused(failure.uri.removesuffix("/"), failure.reason) for failure in outcome.failures]
    return refused + again + outcome.results + scans.report_withdrawals(outcome.withdrawals, change.scopes)


def _save_folder(change: Command, uri: str, options: SourceOptions, request: Registration) -> t.Folder:
    folder = change.db.scalar(select(t.Folder).where(t.Folder.uri == uri))
    if folder is None:
        folder = t.Folder(**options.columns(uri), scope_id=options.scope_id)
        folder.exclude, folder.snapshot = request.exclude, request.snapshot
        with suppress(Unreadable):
            probe = addresses.find_source(uri).probe()
            folder.identity, folder.private = probe.identity, probe.is_private
        change.db.add(folder)
    elif folder.scope_id in change.rights.permitted(change.caller, Action.WRITE):
        folder.scope_id = scope_id(change, _narrow_scope(change, change.rights.scopes[folder.scope_id], request))
        folder.root, folder.path, folder.bound = options.root, uri.removeprefix(options.root), options.bound
        folder.registered_by = options.registered_by
        folder.exclude = _merge_exclusions(folder.exclude, request.exclude)
        with suppress(Unreadable):
            folder.private = addresses.find_source(uri).probe().is_private
        folder.read_as = request.artifact_type or folder.read_as
        folder.include_hidden |= request.include_hidden
        folder.encoding = request.encoding or folder.encoding
        folder.snapshot |= request.snapshot
    change.db.flush()
    return folder


def _merge_exclusions(stored: Sequence[str], asked: Sequence[str]) -> list[str]:
    """In order, since a later pattern outranks an earlier. `!PATTERN` takes back a stored PATTERN."""
    lifted = {pattern for pattern in stored if f"!{pattern}" in asked}
    kept = [pattern for pattern in stored if pattern not in lifted and pattern not in asked]
    return kept + [pattern for pattern in asked if pattern.removeprefix("!") not in lifted]


def _take_snapshot(caller: Caller, result: Registered) -> Registered:
    """Each copy is a transaction of its own, since a folder of them may take long."""
    try:
        if result.id and snapshots.renew(caller, result.id) and result.outcome == "unchanged":
            result.outcome = "updated"
    except Unreadable as error:
        result.outcome, result.reason = "refused", f"it could not be copied: {error}"
    return result
