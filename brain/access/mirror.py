"""Whom connected services let read their items, as they last said.

Items with the same readers share an audience, and so a scope. A user is in an audience if what they hold at the service
satisfies it. They hold an account if their name is its verified email, or if an admin has linked it to them. A link
outranks the email, and an address that SCIM has changed outranks the name. No one is in the audiences of a connection
whose permissions have lapsed, which happens when they have not been confirmed for BRAIN_WITHHOLD_SECONDS. That is found
on reading, so it needs no worker.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple, Self
from uuid import UUID

from sqlalchemy import ColumnElement, Select, exists, func, select
from sqlalchemy.orm import Session

from brain.access.provisioned import list_changed_addresses
from brain.store import tables as t
from connectors.sources.permissions import EVERYONE, Account, Permissions, Readers


class Audience(NamedTuple):
    connection_id: UUID
    readers: Readers


class Verdict(NamedTuple):
    allowed: bool
    reason: str


@dataclass(frozen=True, slots=True)
class Directory:
    """One service's active accounts and groups, and the accounts that are linked to each user."""

    permissions: Permissions
    links: Mapping[str, list[str]]

    @classmethod
    def of(cls, rows: Iterable[t.Account]) -> Self:
        accounts, members, links = [], defaultdict(set), defaultdict(list)
        for row in rows:
            accounts.append(Account(row.id, row.name, None if row.user else row.email))
            for group in row.groups:
                members[group].add(row.id)
            if row.user:
                links[row.user].append(row.id)
        groups = {name: frozenset(ids) for name, ids in members.items()}
        return cls(Permissions({}, accounts, groups), dict(links))

    def find_principals(self, user: str, address: str | None) -> set[str]:
        return self.permissions.find_principals(address, self.links.get(user, ()))


@dataclass(frozen=True)
class Mirror:
    audiences: Mapping[int, Audience] = field(default_factory=dict)
    directories: Mapping[UUID, Directory] = field(default_factory=dict)
    lapsed: frozenset[UUID] = frozenset()
    addresses: Mapping[str, str | None] = field(default_factory=dict)
    _found: dict[str, frozenset[int]] = field(default_factory=dict)

    def find_address(self, user: str) -> str | None:
        address = self.addresses.get(user, user)
        return address.lower() if address and "@" in address else None

    def find_audiences(self, user: str) -> frozenset[int]:
        if user not in self._found:
            held = {
                id: directory.find_principals(user, self.find_address(user))
                for id, directory in self.directories.items()
            }
            self._found[user] = frozenset(
                id
                for id, (connection_id, readers) in self.audiences.items()
                if connection_id not in self.lapsed and readers.admit(held[connection_id])
            )
        return self._found[user]

    def decide(self, user: str, audience_id: int) -> Verdict:
        connection_id, readers = self.audiences[audience_id]
        principals = self.directories[connection_id].find_principals(user, self.find_address(user))
        if connection_id in self.lapsed:
            return Verdict(False, "its permissions have not been confirmed lately; see `brain connections`")
        if readers.admit(principals):
            return Verdict(True, "they are among its readers")
        if not all(readers.unions):
            return Verdict(False, "it lists no readers that could be read and understood; see `brain connections`")
        if EVERYONE not in principals:
            return Verdict(False, "no account there is theirs; `brain account link` gives them one")
        return Verdict(False, "their account is not among its readers")


def select_lapsed(withhold_seconds: float) -> Select[UUID]:
    state = t.SyncState
    is_recent = state.succeeded_at > func.now() - timedelta(seconds=withhold_seconds)
    return select(state.connection_id).where(state.kind == t.SyncKind.PERMISSIONS, is_recent.is_not(True))


def awaits_permissions() -> ColumnElement[bool]:
    """True of an item that has changed since its readers were confirmed. Its new text may not be for them."""
    state = t.SyncState
    is_own = (state.connection_id == t.Artifact.connection_id) & (state.kind == t.SyncKind.PERMISSIONS)
    return exists().where(is_own, state.succeeded_at < t.Artifact.edit_seen_at)


def load_mirror(db: Session, lapsed: frozenset[UUID]) -> Mirror:
    audiences = {}
    for id, connection_id, unions in db.execute(select(t.Audience.id, t.Audience.connection_id, t.Audience.unions)):
        audiences[id] = Audience(connection_id, Readers(tuple(map(tuple, unions))))
    accounts = defaultdict(list)
    for row in db.scalars(select(t.Account).where(t.Account.active).execution_options(populate_existing=True)):
        accounts[row.connection_id].append(row)
    connection_ids = {audience.connection_id for audience in audiences.values()}
    directories = {id: Directory.of(accounts[id]) for id in connection_ids}
    return Mirror(audiences, directories, lapsed, list_changed_addresses(db))
