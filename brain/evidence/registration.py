"""Register files and folders where they are.

A new file takes the scope of the deepest registered folder above it. A file that is already registered stays where it
is, unless the request only narrows who can read it.
"""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import Field
from sqlalchemy import delete, select
from sqlalchemy.orm import selectinload

from brain.access.caller import Caller
from brain.access.rights import Scope
from brain.access.storage import scope_id
from brain.access.transactions import Command, command
from brain.evidence import addresses, arrivals, boundaries, snapshots
from brain.evidence.narrowing import narrowed, register_again
from brain.evidence.stores.base import Missing, Unlisted
from brain.evidence.terms import Placement, Registered, Terms, add_artifacts, lock_addresses
from brain.messages import Label, Reply
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Unreadable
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
        lock_addresses(change)
        # Deepest first, so that a folder and one inside it give the same result in either order.
        for uri in sorted(uris, reverse=True):
            results = {each.uri: each for each in _register(change, uri, request)} | results
        if changed := [each.id for each in results.values() if each.id and each.outcome != "unchanged"]:
            change.record("register", artifacts=changed)
    ordered = [results[uri] for uri in sorted(results)]
    return Registrations(artifacts=[_copied(caller, each) for each in ordered] if request.snapshot else ordered)


def _register(change: Command, uri: str, request: Registration) -> list[Registered]:
    permit = boundaries.permit(change, uri, request.space)
    scope = Scope(permit.space, request.classification or Classification.INTERNAL)
    folders = change.db.scalars(select(t.Folder).order_by(t.Folder.uri.desc())).all()
    above = next((folder for folder in folders if uri.startswith(folder.uri)), None)
    if above and permit.bound:
        scope = boundaries.within_folder(change, scope, change.rights.scopes[above.scope_id])
    change.require_scope(Action.WRITE, scope)
    try:
        found = boundaries.files_at(uri, request.exclude)
    except Unreadable as error:
        hint = f" on the server. {boundaries.ELSEWHERE}" if isinstance(error, Missing) and permit.bound else ""
        return [Registered.refused(uri, f"{error}{hint}")]
    terms = Terms(
        permit.root,
        permit.bound,
        scope_id(change, scope),
        request.artifact_type,
        request.include_hidden,
        change.caller.user,
    )
    if not uri.endswith("/"):
        return [register_file(change, uri, terms, request)]
    refused = [Registered.refused(each.uri, each.reason) for each in found if isinstance(each, Unlisted)]
    files = [each for each in found if isinstance(each, str)]
    return refused + _register_folder(change, _remember_folder(change, uri, terms, request), files, folders, request)


def register_file(change: Command, uri: str, terms: Terms, request: Placement) -> Registered:
    """Naming a file undoes its having been forgotten."""
    change.db.execute(delete(t.Tombstone).where(t.Tombstone.uri == uri))
    known = change.db.scalar(select(t.Artifact).where(t.Artifact.uri == uri))
    return register_again(change, known, request) if known else add_artifacts(change, [uri], terms)[0]


def _register_folder(
    change: Command, folder: t.Folder, files: list[str], folders: Sequence[t.Folder], request: Registration
) -> list[Registered]:
    results = []
    for each in (*(below for below in folders if below.uri.startswith(folder.uri) and below is not folder), folder):
        if each.scope_id in change.rights.permitted(change.caller, Action.WRITE):
            share = boundaries.share_of(each, files, folders, change.rights.policy)
            results += _admit(change, share, Terms.of(each), request if each is folder else None)
        elif each is folder:
            results.append(Registered.elsewhere(folder.uri))
    return results


def _remember_folder(change: Command, uri: str, terms: Terms, request: Registration) -> t.Folder:
    folder = change.db.scalar(select(t.Folder).where(t.Folder.uri == uri))
    if folder is None:
        folder = t.Folder(
            **terms.columns(uri), scope_id=terms.scope_id, exclude=request.exclude, snapshot=request.snapshot
        )
        with suppress(Unreadable):
            folder.identity = addresses.store_for(uri).probe(uri).identity
        change.db.add(folder)
    elif folder.scope_id in change.rights.permitted(change.caller, Action.WRITE):
        folder.scope_id = scope_id(change, narrowed(change, change.rights.scopes[folder.scope_id], request))
        folder.root, folder.path, folder.bound = terms.root, uri.removeprefix(terms.root), terms.bound
        folder.registered_by = terms.registered_by
        folder.exclude = sorted({*folder.exclude, *request.exclude})
        folder.read_as = request.artifact_type or folder.read_as
        folder.include_hidden |= request.include_hidden
        folder.snapshot |= request.snapshot
    change.db.flush()
    return folder


def _admit(change: Command, uris: Sequence[str], terms: Terms, request: Registration | None) -> list[Registered]:
    query = select(t.Artifact).where(among(t.Artifact.uri, uris)).options(selectinload(t.Artifact.parts))
    known = {row.uri: row for row in change.db.scalars(query)}
    again = [register_again(change, row, request) for row in known.values()]
    return again + arrivals.admit(change, [uri for uri in uris if uri not in known], terms)


def _copied(caller: Caller, result: Registered) -> Registered:
    """Each copy is a transaction of its own, since a folder of them may take long."""
    try:
        if result.id and snapshots.renew(caller, result.id) and result.outcome == "unchanged":
            result.outcome = "updated"
    except Unreadable as error:
        result.outcome, result.reason = "refused", f"it could not be copied: {error}"
    return result
