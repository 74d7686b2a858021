"""Read the ledger. It spans every space, so it is for the admins of `/`."""

from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, select

from brain.access import ledger
from brain.access.caller import Caller
from brain.access.transactions import Command, command
from brain.messages import Label, Listing, Name, Page, Reply, Request, Time
from brain.store import tables as t
from brain.store.pagination import page
from brain.store.postgres import among
from policies.facts import Action


class AuditFilter(Listing):
    user: Name | None = None
    agent: Label | None = None
    token: UUID | None = None
    artifact: UUID | None = None
    event: Label | None = None
    since: Time | None = None
    until: Time | None = None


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


class Entries(Page):
    entries: list[Entry]


class Check(Request):
    head: Label | None = None


def list_entries(caller: Caller, request: AuditFilter) -> Entries:
    with command(caller) as change:
        change.require_root_admin()
        ledger.seal()
        query = select(t.LedgerEntry).where(t.LedgerEntry.position.is_not(None), *_conditions(change, request))
        rows, cursor = page(change.db, query, request, t.LedgerEntry.position, descending=True)
        return Entries(entries=[Entry.model_validate(row) for row in rows], cursor=cursor)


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
    if request.since:
        conditions.append(entry.time >= request.since)
    if request.until:
        conditions.append(entry.time <= request.until)
    if request.space:
        scopes = among(t.Part.scope_id, change.rights.permitted(change.caller, Action.ADMIN, request.space))
        conditions.append(entry.artifacts.overlap(list(change.db.scalars(select(t.Part.artifact_id).where(scopes)))))
    return conditions
