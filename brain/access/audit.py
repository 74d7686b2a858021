"""Read the ledger. It spans every space, so it is for the admins of `/`.

The ledger holds the ids of sources. Their names are looked up as it is read, and only for those who may read them.
"""

from collections.abc import Collection
from datetime import datetime
from typing import Any
from urllib.parse import quote
from uuid import UUID

from pydantic import Field
from sqlalchemy import ColumnElement, select

from brain.access import ledger
from brain.access.caller import Caller
from brain.access.transactions import Command, command
from brain.messages import Label, Listing, Name, Page, Reply, Request
from brain.periods import Period
from brain.store import tables as t
from brain.store.pagination import page
from brain.store.postgres import among
from policies.facts import Action


class AuditFilter(Listing, Period):
    user: Name | None = None
    agent: Label | None = None
    token: UUID | None = None
    artifact: UUID | None = None
    event: Label | None = None
    file: Label | None = Field(None, description="Part of a path. For a file that you may not read, its whole name.")
    names: bool = Field(False, description="Also give `sources`.")


class Entry(Reply):
    position: int
    time: datetime
    user: str
    token_id: UUID | None
    agent: str | None
    event: str
    policy_version: int
    artifacts: list[UUID]
    detail: dict[str, Any]


class Source(Reply):
    id: UUID
    space: str
    name: str | None = Field(description="Null unless you may read it.")


class Entries(Page):
    entries: list[Entry]
    sources: list[Source] = Field(description="Those of the entries that are still registered.")


class Check(Request):
    head: Label | None = None


def list_entries(caller: Caller, request: AuditFilter) -> Entries:
    with command(caller) as change:
        change.require_root_admin()
        ledger.seal()
        query = select(t.LedgerEntry).where(t.LedgerEntry.position.is_not(None), *_conditions(change, request))
        rows, cursor = page(change.db, query, request, t.LedgerEntry.position, descending=True)
        sources = _describe_sources(change, {id for row in rows for id in row.artifacts}) if request.names else []
        return Entries(entries=[Entry.model_validate(row) for row in rows], sources=sources, cursor=cursor)


def verify_ledger(caller: Caller, request: Check) -> ledger.Verification:
    with command(caller) as change:
        change.require_root_admin()
        ledger.seal()
        return ledger.verify(change.db, request.head)


def _conditions(change: Command, request: AuditFilter) -> list[ColumnElement[bool]]:
    entry = t.LedgerEntry
    wanted = {
        entry.user: request.user,
        entry.agent: request.agent,
        entry.token_id: request.token,
        entry.event: request.event,
    }
    conditions = [column == value for column, value in wanted.items() if value]
    if request.artifact:
        conditions.append(entry.artifacts.contains([request.artifact]))
    if request.file:
        conditions.append(entry.artifacts.overlap(_find_files(change, request.file)))
    if request.since:
        conditions.append(entry.time >= request.since)
    if request.until:
        conditions.append(entry.time <= request.until)
    if request.space:
        scopes = among(t.Part.scope_id, change.rights.permitted(change.caller, Action.ADMIN, request.space))
        conditions.append(entry.artifacts.overlap(list(change.db.scalars(select(t.Part.artifact_id).where(scopes)))))
    return conditions


def _find_files(change: Command, text: str) -> list[UUID]:
    """A match on part of a name would let an admin spell out, letter by letter, one that they may not read."""
    administered = among(t.Part.scope_id, change.rights.permitted(change.caller, Action.ADMIN))
    is_named = (t.Artifact.name == text) | (t.Artifact.uri == text) | (t.Artifact.uri == f"file://{quote(text)}")
    is_like = t.Artifact.name.collate("default").icontains(text, autoescape=True)
    is_like |= t.Artifact.uri.icontains(quote(text), autoescape=True)
    matches = (change.permits(t.Part) & (is_like | is_named)) | (
        administered & is_named & t.Artifact.connection_id.is_(None)
    )
    return list(change.db.scalars(select(t.Artifact.id).join(t.Part).where(matches).distinct()))


def _describe_sources(change: Command, ids: Collection[UUID]) -> list[Source]:
    known = change.scopes | change.rights.permitted(change.caller, Action.ADMIN)
    parts = select(t.Artifact.id, t.Artifact.name, t.Part.scope_id).join(t.Part)
    parts = parts.where(among(t.Artifact.id, ids), among(t.Part.scope_id, known))
    readable_first = parts.order_by(t.Artifact.id, change.permits(t.Part).desc(), t.Part.name).distinct(t.Artifact.id)
    return [
        Source(id=id, space=change.rights.scopes[scope].space, name=name if scope in change.scopes else None)
        for id, name, scope in change.db.execute(readable_first)
    ]
