"""The two ways in to the store. A read is one snapshot behind the permission filter; a command is one transaction."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import TypeVar
from uuid import UUID

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, Text, bindparam, func, select, true
from sqlalchemy.orm import Session

from brain.access import ledger
from brain.access.caller import Caller
from brain.access.ceiling import allow_sending
from brain.access.rights import Rights, Scope, current_rights
from brain.errors import Forbidden, Unauthenticated
from brain.store import tables as t
from brain.store.postgres import among, transaction
from policies import names
from policies.facts import Action

READER_ROLE = "brain_reader"
FEW_SCOPES = 100

S = TypeVar("S", bound=t.Scoped)

_BECOME_READER = select(
    *(
        func.set_config(f"brain.{name}", bindparam(name, type_=Text), True)
        for name in ("scopes", "scopes_above", "reader")
    ),
    func.set_config("role", READER_ROLE, True),
)


@dataclass
class View:
    """What one caller may read. With `as_of`, only what had been said or written by then, as it then stood."""

    db: Session
    caller: Caller
    rights: Rights
    scopes: frozenset[int]
    as_of: datetime | None = None
    scopes_above: frozenset[int] = frozenset()
    """Those above the space that was asked for. Only their glossaries can be read."""

    @property
    def bounds(self) -> Hashable:
        """For `built_once`."""
        return None if self.as_of else (self.scopes, self.scopes_above)

    @property
    def is_root_admin(self) -> bool:
        return self.rights.allows(self.caller, Action.ADMIN, names.ROOT)

    def permits(self, table: type[t.Scoped]) -> ColumnElement[bool]:
        """The permission filter. Every query on a scoped table has it."""
        return _build_filter(table, self.scopes)  # type: ignore[arg-type]  # a class is hashable

    def select(self, table: type[S]) -> Select[S]:
        return select(table).where(self.permits(table))

    def had_happened(self, time: SQLColumnExpression[datetime | None]) -> ColumnElement[bool]:
        """The filter for `as_of`."""
        return time <= self.as_of if self.as_of else true()

    def record(self, event: str, *, artifacts: Iterable[UUID] = (), **detail: object) -> None:
        ledger.append(self.db, self.caller, self.rights.version, event, artifacts, detail)


class Command(View):
    """A change. It finds what it acts on as a view does, and can write what the caller cannot read."""

    def require(self, action: Action, space: str) -> None:
        self.caller.require(action)
        if not self.rights.allows(self.caller, action, space):
            grant = f"brain policy allow user:{self.caller.user} {action} {space}"
            raise Forbidden(f"you may not {action} in {space}; an admin can allow it with `{grant}`")

    def require_root_admin(self) -> None:
        self.require(Action.ADMIN, names.ROOT)

    def require_scope(self, action: Action, scope: Scope) -> None:
        self.require(action, scope.space)
        if scope.classification.level > self.rights.clearance(self.caller).level:
            raise Forbidden(f"you are not cleared for {scope.classification}")

    def lock_policy(self) -> None:
        """Wait for other changes to the policy, and hold off any more until this one commits."""
        self.db.execute(select(t.PolicyVersion.number).with_for_update())
        self.reload_rights()

    def reload_rights(self) -> None:
        self.rights = current_rights(self.db)
        self.scopes = self.rights.permitted(self.caller, Action.READ)

    def see_proposals(self) -> None:
        """Also find what waits for the caller's review, until the rights are next reloaded."""
        self.scopes |= self.rights.reviewable(self.caller)


@contextmanager
def reading(
    caller: Caller, space: str | None = None, *, as_of: datetime | None = None, reviewing: bool = False
) -> Iterator[View]:
    """`reviewing` adds the proposals that wait for the caller's review."""
    with transaction(snapshot=True) as db:
        rights = _rights_of(db, caller)
        scopes = rights.permitted(caller, Action.READ, space or names.ROOT)
        if reviewing:
            scopes |= rights.reviewable(caller, space or names.ROOT)
        above = rights.readable_above(caller, space or names.ROOT)
        # Row-level security: from here on PostgreSQL hides other scopes' rows, even if a query forgets the filter.
        bits = {"scopes": _as_bits(scopes).hex(), "scopes_above": _as_bits(above).hex()}
        db.execute(_BECOME_READER, bits | {"reader": caller.user})
        allow_sending(db, rights)
        yield View(db, caller, rights, scopes, as_of, above)


@contextmanager
def command(caller: Caller) -> Iterator[Command]:
    with transaction() as db:
        rights = _rights_of(db, caller)
        yield Command(db, caller, rights, rights.permitted(caller, Action.READ))


@lru_cache(maxsize=1024)
def _build_filter(table: type[t.Scoped], scopes: frozenset[int]) -> ColumnElement[bool]:
    """A list lets PostgreSQL use its indexes. A long one costs more to send and to plan than that saves."""
    if len(scopes) <= FEW_SCOPES:
        return among(table.scope_id, scopes)
    bits = _as_bits(scopes)
    return func.get_bit(bits, func.least(table.scope_id, 8 * len(bits) - 1)) != 0


@lru_cache(maxsize=256)
def _as_bits(scopes: frozenset[int]) -> bytes:
    """One bit for each id. The last is clear, and stands for every id beyond it."""
    return sum(1 << id for id in scopes).to_bytes(max(scopes, default=0) // 8 + 2, "little")


def _rights_of(db: Session, caller: Caller) -> Rights:
    rights = current_rights(db)
    if not rights.policy.is_active(caller.user):
        raise Unauthenticated("this user is disabled")
    return rights
