"""Register files and folders where they are. Nothing is read but their names.

A new file takes the scope of the deepest registered folder above it. A file that is already registered stays where it
is, unless the request only narrows who can read it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any, Literal
from uuid import UUID, uuid4

from pydantic import AfterValidator, Field
from sqlalchemy import func, insert, select
from sqlalchemy.orm import selectinload

from brain.access.caller import Caller
from brain.access.rights import Scope
from brain.access.storage import scope_id
from brain.access.transactions import Command, command
from brain.errors import Forbidden
from brain.evidence import addresses, boundaries
from brain.evidence.moving import move_parts
from brain.evidence.stores.base import Missing, Unlisted
from brain.messages import Label, Reply, Request, SpacePath
from brain.store import tables as t
from brain.store.postgres import among
from connectors import registry
from connectors.base import Unreadable
from policies import names
from policies.facts import Action, Classification

OTHER_KIND = "other"


def _known_kind(kind: str) -> str:
    if kind not in registry.kinds():
        raise ValueError(f"use one of {', '.join(registry.kinds())}")
    return kind


class Registration(Request):
    uris: list[str] = Field(min_length=1, max_length=10_000, description="Absolute paths or URIs of files or folders.")
    space: SpacePath | None = Field(None, description="By default, your private space, or the source root's.")
    classification: Classification | None = None
    artifact_type: Annotated[str, AfterValidator(_known_kind)] | None = None
    exclude: list[Label] = []
    include_hidden: bool = Field(False, description="Take in hidden sheets, rows and columns.")


class Registered(Reply):
    """`id` is null for an address that could not be registered."""

    id: UUID | None = None
    uri: str
    status: t.Status
    outcome: Literal["added", "unchanged", "updated", "refused"]
    space: str | None = None
    reason: str | None = None


class Registrations(Reply):
    artifacts: list[Registered]


@dataclass(frozen=True, slots=True)
class Terms:
    """What a registration says of the files that it covers."""

    root: str
    bound: bool
    scope_id: int
    read_as: str | None
    include_hidden: bool
    registered_by: str

    def columns(self, uri: str) -> dict[str, Any]:
        shared = ("root", "bound", "read_as", "include_hidden", "registered_by")
        return {name: getattr(self, name) for name in shared} | {"path": uri.removeprefix(self.root)}


def register(caller: Caller, request: Registration) -> Registrations:
    with command(caller) as change:
        change.db.execute(select(func.pg_advisory_xact_lock(func.hashtext("register"))))
        results: dict[str, Registered] = {}
        # Deepest first, so that a folder and one inside it give the same result in either order.
        for uri in sorted({addresses.resolve(address) for address in request.uris}, reverse=True):
            results = {each.uri: each for each in _register(change, uri, request)} | results
        if changed := [each.id for each in results.values() if each.id and each.outcome != "unchanged"]:
            change.record("register", artifacts=changed)
        return Registrations(artifacts=[results[uri] for uri in sorted(results)])


def add_artifacts(change: Command, uris: Sequence[str], terms: Terms) -> list[Registered]:
    rows = [terms.columns(uri) | _new_artifact(uri, terms.read_as) for uri in uris]
    if rows:
        change.db.execute(insert(t.Artifact), rows)
        change.db.execute(
            insert(t.Part), [{"artifact_id": r["id"], "name": "", "scope_id": terms.scope_id} for r in rows]
        )
    space = change.rights.scopes[terms.scope_id].space
    return [
        Registered(id=row["id"], uri=uri, status=t.Status.PENDING, outcome="added", space=space)
        for uri, row in zip(uris, rows, strict=True)
    ]


def _register(change: Command, uri: str, request: Registration) -> list[Registered]:
    permit = boundaries.permit(change, uri, request.space)
    scope = Scope(permit.space, request.classification or Classification.INTERNAL)
    folders = change.db.scalars(select(t.Folder).order_by(t.Folder.uri.desc())).all()
    if above := next((folder for folder in folders if uri.startswith(folder.uri)), None):
        scope = _within_folder(change, scope, change.rights.scopes[above.scope_id], permit.bound)
    change.require_scope(Action.WRITE, scope)
    try:
        found = _files(uri, request.exclude)
    except Unreadable as error:
        hint = f" on the server. {boundaries.ELSEWHERE}" if isinstance(error, Missing) and permit.bound else ""
        return [_refused(uri, f"{error}{hint}")]
    terms = Terms(
        permit.root,
        permit.bound,
        scope_id(change, scope),
        request.artifact_type,
        request.include_hidden,
        change.caller.user,
    )
    if uri.endswith("/"):
        _remember_folder(change, uri, terms, request)
    files = [each for each in found if isinstance(each, str)]
    below = [folder for folder in folders if folder.uri.startswith(uri) and folder.uri != uri and uri.endswith("/")]
    results = [_refused(each.uri, each.reason) for each in found if isinstance(each, Unlisted)]
    for folder in below:
        theirs, files = _split(files, folder.uri)
        if folder.scope_id in change.rights.permitted(change.caller, Action.WRITE):
            results += _admit(change, theirs, terms_of(folder), request=None)
    for root in change.rights.policy.roots:
        if permit.bound and root.startswith(uri) and root != permit.root:
            _, files = _split(files, root)
    return results + _admit(change, files, terms, request)


def terms_of(folder: t.Folder) -> Terms:
    return Terms(
        folder.root, folder.bound, folder.scope_id, folder.read_as, folder.include_hidden, folder.registered_by
    )


def _within_folder(change: Command, asked: Scope, folder: Scope, bound: bool) -> Scope:
    """A file is no less secret than the registered folder that holds it, unless the owner says where it goes."""
    if not bound:
        return asked
    if not change.rights.allows(change.caller, Action.WRITE, folder.space):
        raise Forbidden("the path is in a folder that is registered to a space that you may not write")
    space = asked.space if names.within(asked.space, folder.space) else folder.space
    return Scope(space, max(asked.classification, folder.classification, key=lambda each: each.level))


def _files(uri: str, exclude: Sequence[str]) -> list[str | Unlisted]:
    store, (home, demo) = addresses.store_for(uri), boundaries.own_files()
    if uri.startswith(home) and not uri.startswith(demo):
        raise Unreadable("it is inside BRAIN_HOME, which holds the brain's own files")
    if not uri.endswith("/"):
        store.signature(uri)
        return [uri]
    found = store.walk(uri, exclude)
    return [each for each in found if uri.startswith(demo) or not getattr(each, "uri", each).startswith(home)]  # type: ignore[union-attr]


def _split(uris: Iterable[str], prefix: str) -> tuple[list[str], list[str]]:
    inside: list[str] = []
    outside: list[str] = []
    for uri in uris:
        (inside if uri.startswith(prefix) else outside).append(uri)
    return inside, outside


def _remember_folder(change: Command, uri: str, terms: Terms, request: Registration) -> None:
    folder = change.db.scalar(select(t.Folder).where(t.Folder.uri == uri))
    if folder is None:
        change.db.add(t.Folder(**terms.columns(uri), scope_id=terms.scope_id, exclude=request.exclude))
    elif folder.scope_id in change.rights.permitted(change.caller, Action.WRITE):
        folder.scope_id = scope_id(change, _narrowed(change, change.rights.scopes[folder.scope_id], request))
        folder.exclude = sorted({*folder.exclude, *request.exclude})


def _admit(change: Command, uris: Sequence[str], terms: Terms, request: Registration | None) -> list[Registered]:
    query = select(t.Artifact).where(among(t.Artifact.uri, uris)).options(selectinload(t.Artifact.parts))
    known = {row.uri: row for row in change.db.scalars(query)}
    again = [_again(change, row, request) for row in known.values()]
    return again + add_artifacts(change, [uri for uri in uris if uri not in known], terms)


def _again(change: Command, row: t.Artifact, request: Registration | None) -> Registered:
    whole = row.parts[0]
    if whole.scope_id not in change.rights.permitted(change.caller, Action.WRITE):
        return Registered(uri=row.uri, status=row.status, outcome="unchanged", reason="it is registered elsewhere")
    scope, updated, reason = change.rights.scopes[whole.scope_id], False, row.reason
    if request:
        if (narrowed := _narrowed(change, scope, request)) != scope:
            move_parts(change, row, [part for part in row.parts if part.scope_id == whole.scope_id], narrowed)
            scope, updated = narrowed, True
        if request.space not in (None, scope.space):
            reason = f"it stays in {scope.space}; `brain move` changes that"
        updated |= _read_differently(row, request)
    outcome: Literal["updated", "unchanged"] = "updated" if updated else "unchanged"
    return Registered(id=row.id, uri=row.uri, status=row.status, outcome=outcome, space=scope.space, reason=reason)


def _narrowed(change: Command, scope: Scope, request: Registration) -> Scope:
    """As much of the request as takes readers away and adds none."""
    level = max(scope.classification, request.classification or scope.classification, key=lambda each: each.level)
    if request.space and names.within(request.space, scope.space):
        deeper = Scope(request.space, level)
        if not change.rights.widens(scope, deeper):
            return deeper
    return Scope(scope.space, level)


def _read_differently(row: t.Artifact, request: Registration) -> bool:
    wanted = (request.artifact_type or row.read_as, request.include_hidden or row.include_hidden)
    if wanted == (row.read_as, row.include_hidden):
        return False
    row.read_as, row.include_hidden = wanted
    row.kind = registry.kind_of(row.name, row.read_as) or OTHER_KIND
    row.status, row.signature, row.revision = t.Status.PENDING, None, None
    return True


def _new_artifact(uri: str, read_as: str | None) -> dict[str, Any]:
    name = addresses.name_of(uri)
    return {
        "id": uuid4(),
        "name": name,
        "title": PurePath(name).stem,
        "kind": registry.kind_of(name, read_as) or OTHER_KIND,
    }


def _refused(uri: str, reason: str) -> Registered:
    return Registered(uri=uri, status=t.Status.FAILED, outcome="refused", reason=reason)
