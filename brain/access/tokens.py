"""Bearer tokens: issued, listed and revoked. Only a digest is stored, so a token is shown once."""

import hashlib
import secrets
from datetime import UTC, datetime, timedelta
from typing import Literal
from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from brain.access.caller import Caller
from brain.access.transactions import Command, command
from brain.errors import Forbidden, Invalid, NotFound
from brain.messages import Label, Name, Reply, Request, SpacePath
from brain.store import tables as t
from policies.facts import Action, Classification

PREFIX = "brain_"


class NewToken(Request):
    user: Name | None = Field(None, description="Whom the token acts for. Only an admin may name someone else.")
    label: Label | None = None
    agent: bool = False
    allow: list[Literal["write", "review"]] = Field([], description="What an agent may do besides read.")
    spaces: list[SpacePath] = Field([], description="Narrow the token to these spaces.")
    ceiling: Classification = Classification.RESTRICTED
    days: float = Field(90, gt=0, le=3650)


class Token(Reply):
    id: UUID
    user: str
    issued_by: str
    label: str
    agent: bool
    actions: list[str]
    spaces: list[str]
    ceiling: Classification
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


class IssuedToken(Token):
    token: str


class TokenFilter(Request):
    user: Name | None = None
    everyone: bool = False


class Tokens(Reply):
    tokens: list[Token]


def digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


def create_token(caller: Caller, request: NewToken) -> IssuedToken:
    if request.allow and not request.agent:
        raise Invalid("`allow` is for an agent's token; a personal token already has all of the person's rights")
    if caller.is_narrowed:
        raise Forbidden("an agent's token, or a narrowed one, may not issue tokens")
    user = request.user or caller.user
    with command(caller) as change:
        _require_self_or_admin(change, user)
        if not change.rights.policy.is_active(user):
            raise NotFound(f"there is no active user {user}; add one with `brain user add`")
        return issue(change, user, request, expires_at=datetime.now(UTC) + timedelta(days=request.days))


def issue(change: Command, user: str, request: NewToken, *, expires_at: datetime | None) -> IssuedToken:
    secret = PREFIX + secrets.token_urlsafe(32)
    row = t.Token(
        digest=digest(secret),
        user=user,
        issued_by=change.caller.user,
        label=request.label or ("agent" if request.agent else "personal"),
        agent=request.agent,
        actions=sorted({"read", *request.allow} if request.agent else map(str, Action)),
        spaces=request.spaces,
        ceiling=request.ceiling,
        expires_at=expires_at,
    )
    change.db.add(row)
    change.db.flush()
    change.record("token.create", token=row.id, holder=user)
    return IssuedToken(token=secret, **Token.model_validate(row).model_dump())


def list_tokens(caller: Caller, request: TokenFilter) -> Tokens:
    user = None if request.everyone else request.user or caller.user
    with command(caller) as change:
        _require_self_or_admin(change, user)
        query = select(t.Token).order_by(t.Token.created_at)
        rows = change.db.scalars(query.where(t.Token.user == user) if user else query)
        return Tokens(tokens=[Token.model_validate(row) for row in rows])


def revoke_token(caller: Caller, id: UUID) -> Token:
    with command(caller) as change:
        row = change.db.get(t.Token, id)
        if row is None or not (row.user == caller.user or change.is_root_admin):
            raise NotFound(f"there is no token {id}")
        if caller.agent and id != caller.token_id:
            raise Forbidden("an agent may revoke only its own token")
        revoke(change, row)
        return Token.model_validate(row)


def revoke(change: Command, row: t.Token) -> None:
    row.revoked_at = row.revoked_at or datetime.now(UTC)
    change.record("token.revoke", token=row.id, holder=row.user)


def _require_self_or_admin(change: Command, user: str | None) -> None:
    if user != change.caller.user:
        change.require_root_admin()
