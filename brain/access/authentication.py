"""From a bearer token to a caller. Nothing else makes one out of a request."""

from datetime import UTC, datetime

from sqlalchemy import bindparam, select

from brain.access import oidc, tokens
from brain.access.caller import Caller
from brain.errors import Unauthenticated
from brain.settings import settings
from brain.store import tables as t
from brain.store.postgres import connection
from policies import names
from policies.facts import Action

_TOKEN = select(t.Token.__table__).join(t.User).where(t.Token.digest == bindparam("digest"), ~t.User.disabled)


def authenticate(token: str) -> Caller:
    if settings().oidc_issuer and not token.startswith(tokens.PREFIX):
        return oidc.authenticate(token)
    return authenticate_own(token)


def authenticate_own(token: str) -> Caller:
    """A token that the brain itself issued."""
    with connection() as db:
        row = db.execute(_TOKEN, {"digest": tokens.digest(token)}).first()
    if row is None or row.revoked_at:
        raise Unauthenticated("the token is unknown or revoked; get a new one with `brain token create`")
    if row.expires_at and row.expires_at <= datetime.now(UTC):
        raise Unauthenticated("the token has expired; get a new one with `brain token create`")
    return Caller(
        user=row.user,
        token_id=row.id,
        agent=row.label if row.agent else None,
        actions=frozenset(map(Action, row.actions)),
        spaces=tuple(row.spaces) or (names.ROOT,),
        ceiling=row.ceiling,
        expires_at=row.expires_at,
    )
