"""See whose each account at a service is, and link those that no verified email matches."""

from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from brain.access.caller import Caller
from brain.access.transactions import Command, command
from brain.errors import Conflict, NotFound
from brain.ingest.connections.admin import find_connection, match_users
from brain.messages import Label, Listing, Name, Page, Reply, Request
from brain.store import tables as t
from brain.store.pagination import page


class Account(Reply):
    id: str
    name: str
    email: str | None = Field(description="Only if the service vouches for it.")
    user: str | None = Field(description="Whose it is. With none, it grants nothing.")
    linked: bool = Field(description="Whether an admin said so.")
    active: bool


class Accounts(Page):
    accounts: list[Account]


class AccountLink(Request):
    account: Label = Field(description="Its id, or its name if no other has the same.")
    user: Name | None = Field(None, description="Without one, the link is taken away.")


def list_accounts(caller: Caller, id: UUID, request: Listing) -> Accounts:
    with command(caller) as change:
        find_connection(change, id)
        own = select(t.Account).where(t.Account.connection_id == id)
        rows, cursor = page(change.db, own, request, t.Account.name, t.Account.id)
        return Accounts(accounts=_describe(change, rows), cursor=cursor)


def link_account(caller: Caller, id: UUID, request: AccountLink) -> Account:
    """The user then reads what the account may, within the policy. The link stays with the id if the name changes."""
    with command(caller) as change:
        find_connection(change, id, lock=True)
        if request.user and request.user not in change.rights.policy.users:
            raise NotFound(f"there is no user {request.user}; add them with `brain user add`")
        row = _find_account(change, id, request.account)
        row.user = request.user
        change.record("account.link", connection=id, account=row.id, holder=request.user)
        return _describe(change, [row])[0]


def _find_account(change: Command, connection_id: UUID, wanted: str) -> t.Account:
    if row := change.db.get(t.Account, (connection_id, wanted)):
        return row
    named = change.db.scalars(select(t.Account).filter_by(connection_id=connection_id, name=wanted)).all()
    if not named:
        raise NotFound(
            f"there is no account {wanted}; after `brain sync`, `brain account list {connection_id}` has all"
        )
    if len(named) > 1:
        raise Conflict(f"several accounts are named {wanted}; give the id that `brain account list` shows")
    return named[0]


def _describe(change: Command, rows: list[t.Account]) -> list[Account]:
    return [
        Account(id=row.id, name=row.name, email=row.email, user=user, linked=bool(row.user), active=row.active)
        for row, user in zip(rows, match_users(change.rights, rows), strict=True)
    ]
