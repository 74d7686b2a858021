"""What a registration says of the files that it covers, and the rows that it makes for them."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self
from uuid import UUID, uuid4

from pydantic import AfterValidator, Field
from sqlalchemy import insert

from brain.access.rights import Scope
from brain.access.storage import scope_id
from brain.access.transactions import Command
from brain.addresses import find_source, name_of
from brain.messages import Reply, Request, SpacePath
from brain.store import tables as t
from connectors import registry
from policies.facts import Classification

OTHER_KIND = "other"


def _validate_kind(kind: str) -> str:
    if kind not in registry.kinds():
        raise ValueError(f"use one of {', '.join(registry.kinds())}")
    return kind


def _validate_encoding(name: str) -> str:
    try:
        "a".encode(name)  # which refuses a codec that is not for text, such as base64
    except (LookupError, ValueError):
        raise ValueError("use the name of an encoding, such as utf-8, cp1250 or shift_jis") from None
    return codecs.lookup(name).name


class Placement(Request):
    space: SpacePath | None = Field(None, description="By default, your private space, or the source root's.")
    classification: Classification | None = None
    artifact_type: Annotated[str, AfterValidator(_validate_kind)] | None = None
    include_hidden: bool = Field(False, description="Take in hidden sheets, rows and columns.")
    encoding: Annotated[str, AfterValidator(_validate_encoding)] | None = Field(
        None, description="The encoding of text files, such as cp1250. By default, it is detected."
    )


class Registered(Reply):
    """`id` is null for an address that could not be registered."""

    id: UUID | None = None
    uri: str
    status: t.Status
    outcome: Literal["added", "moved", "unchanged", "updated", "forgotten", "skipped", "withdrawn", "refused"]
    space: str | None = None
    reason: str | None = None

    @classmethod
    def refused(cls, uri: str, reason: str) -> Self:
        return cls(uri=uri, status=t.Status.FAILED, outcome="refused", reason=reason)

    @classmethod
    def skipped(cls, uri: str, reason: str) -> Self:
        return cls(uri=uri, status=t.Status.FAILED, outcome="skipped", reason=reason)

    @classmethod
    def withdrawn(cls, uri: str, reason: str) -> Self:
        return cls(uri=uri, status=t.Status.FAILED, outcome="withdrawn", reason=f"withdrawn, since {reason}")

    @classmethod
    def elsewhere(cls, uri: str) -> Self:
        return cls(uri=uri, status=t.Status.READY, outcome="unchanged", reason="it is registered elsewhere")

    @classmethod
    def forgotten(cls, uri: str) -> Self:
        reason = "it was forgotten; register it by its own name to bring it back"
        return cls(uri=uri, status=t.Status.FAILED, outcome="forgotten", reason=reason)


@dataclass(frozen=True, slots=True)
class SourceOptions:
    """What a new file takes from its registration. `bound` means that `root` is a source root."""

    root: str
    bound: bool
    scope_id: int
    read_as: str | None
    include_hidden: bool
    registered_by: str
    encoding: str | None = None

    @classmethod
    def of(cls, folder: t.Folder) -> Self:
        place = (folder.root, folder.bound, folder.scope_id)
        return cls(*place, folder.read_as, folder.include_hidden, folder.registered_by, folder.encoding)

    @classmethod
    def from_request(cls, change: Command, request: Placement, scope: Scope, root: str, *, bound: bool) -> Self:
        place = (root, bound, scope_id(change, scope))
        return cls(*place, request.artifact_type, request.include_hidden, change.caller.user, request.encoding)

    def columns(self, uri: str) -> dict[str, Any]:
        shared = ("root", "bound", "read_as", "include_hidden", "encoding", "registered_by")
        return {name: getattr(self, name) for name in shared} | {"path": uri.removeprefix(self.root)}


def exclude_members(archive: t.Artifact, patterns: Sequence[str]) -> None:
    """If they have changed, it is read again."""
    if list(patterns) != archive.exclude:
        archive.exclude = list(patterns)
        archive.status, archive.signature, archive.revision = t.Status.PENDING, None, None


def kind_of(name: str, read_as: str | None) -> str:
    return registry.kind_of(name, read_as) or OTHER_KIND


def add_artifacts(change: Command, described: Sequence[dict[str, Any]], scope_id: int) -> list[Registered]:
    """Each is given as its columns, among which are its `root`, `path`, `name` and `read_as`."""
    if not described:
        return []
    rows: list[dict[str, Any]] = []
    for columns in described:
        name = columns["name"]
        rows.append({"id": uuid4(), "title": PurePath(name).stem, "kind": kind_of(name, columns["read_as"])} | columns)
    change.db.execute(insert(t.Artifact), rows)
    change.db.execute(insert(t.Part), [{"artifact_id": row["id"], "name": "", "scope_id": scope_id} for row in rows])
    space = change.rights.scopes[scope_id].space
    return [
        Registered(id=row["id"], uri=row["root"] + row["path"], status=t.Status.PENDING, outcome="added", space=space)
        for row in rows
    ]


def add_files(change: Command, uris: Sequence[str], options: SourceOptions) -> list[Registered]:
    described = []
    for uri in uris:
        inode = None if uri.startswith(t.UPLOADED) else find_source(uri).read_inode(uri)
        described.append(options.columns(uri) | {"name": name_of(uri), "inode": inode})
    return add_artifacts(change, described, options.scope_id)
