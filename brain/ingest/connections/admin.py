"""Connect a service, see how it is doing, and disconnect it.

All are for the admins of `/`, since a connection has the server call an address of the admin's choice.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated
from urllib.parse import urlsplit
from uuid import UUID

from pydantic import AfterValidator, Field, SecretStr
from sqlalchemy import delete, func, select, update

from brain.access.caller import Caller
from brain.access.credentials import encrypt
from brain.access.rights import Rights, Scope
from brain.access.storage import scope_id
from brain.access.transactions import Command, command
from brain.errors import Conflict, Invalid, NotFound, Unavailable
from brain.evidence.fetches import calling_source, find_kind
from brain.ingest.connections.syncs import RETRY
from brain.ingest.removal import withdraw
from brain.messages import Label, Listing, Page, Reply, Request, SpacePath
from brain.settings import settings
from brain.store import tables as t
from brain.store.pagination import page
from brain.store.postgres import among
from connectors.base import Unreadable
from connectors.sources.base import Config, LiveSource
from connectors.sources.errors import BadCredentials, Misconfigured, Unreachable
from policies import names
from policies.facts import Classification

CHECK_SECONDS = 30
UNMIRRORED = "This source lists no readers, so everyone who may read {space} can read all of it."


def _validate_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.password or parts.query or parts.fragment or (parts.username and parts.scheme != "ssh"):
        raise ValueError("an address is stored and shown, so it may hold no credentials or query; give a token apart")
    if not url.isprintable():
        raise ValueError("it holds a control character")
    return url.rstrip("/")


class NewConnection(Request):
    kind: Label = Field(description="git, github, slack, drive, confluence, jira, or one that a package has added.")
    url: Annotated[str, Field(max_length=2000), AfterValidator(_validate_url)] | None = Field(
        None, description="The base of the service's API. By default the vendor's, where there is only one."
    )
    space: SpacePath
    classification: Classification | None = Field(None, description="By default, internal.")
    token: SecretStr | None = Field(None, max_length=20_000)
    user: Label | None = Field(None, description="With it, the token is sent as a password. Without, as a bearer.")
    only: list[Label] = Field([], max_length=1000, description="Only these channels, folders, projects and so on.")


class Items(Reply):
    total: int = 0
    waiting: int = Field(0, description="New or changed, and not yet understood.")
    failed: int = 0


class Connection(Reply):
    id: UUID
    kind: str
    url: str
    user: str | None
    only: list[str]
    space: str
    classification: Classification
    root: str = Field(description="What the addresses of its items begin with.")
    mirrored: bool = Field(description="Whether the service's own permissions apply, as well as the policy.")
    notice: str | None = Field(description="Says so if they do not.")
    items: Items
    accounts: int
    unmatched_accounts: int = Field(description="Those that are no user's, and so grant nothing.")
    synced_at: datetime | None
    lag_seconds: int | None = Field(description="How long ago its last good sync began.")
    confirmed_at: datetime | None = Field(description="When its permissions were last read.")
    withheld: bool = Field(description="No one can read its items, since their permissions are not confirmed.")
    trouble: str | None = Field(description="What is wrong.")
    remedy: str | None = Field(description="The command that mends it.")
    problems: list[str] = Field(description="What the last syncs had to pass over.")


class Connections(Page):
    connections: list[Connection]


class Disconnected(Reply):
    id: UUID
    items: int


def connect(caller: Caller, request: NewConnection) -> Connection:
    """Check the address and the token, and save them. Connecting the same source again gives it the new token."""
    with command(caller) as change:
        change.require_root_admin()
    token = (request.token.get_secret_value().strip() if request.token else "") or None
    source = _check_source(request, token)
    key = {"kind": request.kind, "url": source.url, "only": sorted(set(request.only)), "space": request.space}
    with command(caller) as change:
        change.db.execute(select(func.pg_advisory_xact_lock(func.hashtext("connect"))))
        row = change.db.scalar(select(t.Connection).filter_by(**key).with_for_update(key_share=True))
        if row is None:
            row = _add_connection(change, t.Connection(**key, mirrored=source.lists_readers), request)
        elif request.classification not in (None, row.classification):
            raise Conflict(
                f"it is connected as {row.classification}; to change that, `brain disconnect {row.id}` first"
            )
        row.login, row.credential = request.user, encrypt(token) if token else None
        row.cursor = row.thorough_at = None  # another token may see other items
        states = update(t.SyncState).filter_by(connection_id=row.id)
        change.db.execute(states.values(tried_at=None, trouble=None, remedy=None))
        change.record("connect", connection=row.id, kind=row.kind, space=row.space)
        change.reload_rights()
        return _describe(change, row)


def list_connections(caller: Caller, request: Listing) -> Connections:
    """Each connection, with its progress, its lag, and what to do about a failure."""
    with command(caller) as change:
        change.require_root_admin()
        spaces = [path for path in change.rights.policy.spaces if names.within(path, request.space or names.ROOT)]
        query = select(t.Connection).where(among(t.Connection.space, spaces))
        rows, cursor = page(change.db, query, request, t.Connection.created_at, t.Connection.id)
        return Connections(connections=[_describe(change, row) for row in rows], cursor=cursor)


def disconnect(caller: Caller, id: UUID) -> Disconnected:
    """Remove the connection, its token and all that came from it. Nothing at the service is touched."""
    with command(caller) as change:
        db, row = change.db, find_connection(change, id, lock=True)
        own = db.scalars(select(t.Artifact.id).where(t.Artifact.connection_id == id)).all()
        scopes = db.scalars(select(t.Scope.id).join(t.Audience).where(t.Audience.connection_id == id)).all()
        # People's revisions of its memories are kept with their readers, who are about to be unknown.
        revisions = db.scalars(select(t.Part.artifact_id).where(among(t.Part.scope_id, scopes)))
        withdraw(change, list({*own, *revisions}))
        for table in (t.Memory, t.Profile):
            db.execute(delete(table).where(among(table.scope_id, scopes)))
        db.execute(delete(t.Scope).where(among(t.Scope.id, scopes)))
        db.execute(delete(t.Tombstone).where(func.starts_with(t.Tombstone.uri, row.root)))
        db.delete(row)
        change.record("disconnect", connection=id)
        return Disconnected(id=id, items=len(own))


def find_connection(change: Command, id: UUID, *, lock: bool = False) -> t.Connection:
    change.require_root_admin()
    if row := change.db.get(t.Connection, id, with_for_update=lock or None):
        return row
    raise NotFound(f"there is no connection {id}")


def _check_source(request: NewConnection, token: str | None) -> LiveSource:
    try:
        kind = find_kind(request.kind)
        if kind.needs_token and not token:
            raise BadCredentials("it needs a token; set BRAIN_SOURCE_TOKEN, or run the command in a terminal")
        config = Config(request.url, token, request.user, tuple(request.only))
        with calling_source(), kind(config, seconds=CHECK_SECONDS) as source:
            source.check()
    except Unreadable as error:
        is_outage = isinstance(error, Unreachable) and not isinstance(error, BadCredentials | Misconfigured)
        raise (Unavailable if is_outage else Invalid)(f"{request.kind} was not connected: {error}") from None
    return source


def _add_connection(change: Command, row: t.Connection, request: NewConnection) -> t.Connection:
    row.classification, row.created_by = request.classification or Classification.INTERNAL, change.caller.user
    scope_id(change, Scope(row.space, row.classification))
    change.db.add(row)
    change.db.flush()
    kinds = list(t.SyncKind) if row.mirrored else [t.SyncKind.CONTENT]
    change.db.add_all(t.SyncState(connection_id=row.id, kind=kind) for kind in kinds)
    return row


def _describe(change: Command, row: t.Connection) -> Connection:
    db = change.db
    states = {state.kind: state for state in db.scalars(select(t.SyncState).filter_by(connection_id=row.id))}
    content, permissions = states[t.SyncKind.CONTENT], states.get(t.SyncKind.PERMISSIONS)
    counts = _count_items(change, row)
    withheld = bool(counts.total) and row.id in change.rights.mirror.lapsed
    trouble, remedy = _find_trouble(list(states.values()), withheld=withheld)
    accounts = db.scalars(select(t.Account).where(t.Account.connection_id == row.id, t.Account.active)).all()
    holders = match_users(change.rights, accounts)
    synced_at = content.succeeded_at
    return Connection(
        **{name: getattr(row, name) for name in ("id", "kind", "url", "only", "space", "classification", "root")},
        user=row.login,
        mirrored=row.mirrored,
        notice=None if row.mirrored else UNMIRRORED.format(space=row.space),
        items=counts,
        accounts=len(accounts),
        unmatched_accounts=holders.count(None),
        synced_at=synced_at,
        lag_seconds=max(int((datetime.now(UTC) - synced_at).total_seconds()), 0) if synced_at else None,
        confirmed_at=permissions.succeeded_at if permissions else None,
        withheld=withheld,
        trouble=trouble,
        remedy=remedy,
        problems=[problem for kind in sorted(states) for problem in states[kind].problems],
    )


def _count_items(change: Command, row: t.Connection) -> Items:
    item = t.Artifact
    has_failed = item.status == t.Status.FAILED
    is_waiting = item.status.in_([t.Status.PENDING, t.Status.INDEXED]) | item.signature.is_distinct_from(item.stamp)
    counts = select(func.count(), func.count().filter(is_waiting & ~has_failed), func.count().filter(has_failed))
    total, waiting, failed = change.db.execute(counts.where(item.connection_id == row.id)).one()
    return Items(total=total, waiting=waiting, failed=failed)


def _find_trouble(states: list[t.SyncState], *, withheld: bool) -> tuple[str | None, str | None]:
    """What is wrong, and its remedy."""
    failed = next((state for state in states if state.trouble), None)
    if withheld:
        period = f"{settings().withhold_seconds:g} seconds"
        lapse = f"its items are withheld, since their permissions have not been confirmed in the last {period}"
        return (f"{failed.trouble}; {lapse}", failed.remedy) if failed else (lapse, RETRY)
    return (failed.trouble, failed.remedy) if failed else (None, None)


def match_users(rights: Rights, accounts: Sequence[t.Account]) -> list[str | None]:
    """The user who holds each account."""
    by_email = {rights.mirror.find_address(name): name for name in rights.policy.users}
    return [account.user or by_email.get(account.email or "") for account in accounts]
