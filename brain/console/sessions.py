"""A browser's session: the caller that some credential gave, for as long as that credential holds.

Its secret comes in two halves. One is a cookie, which no script can read. The other is a key that the page stores and
sends as a header, which no other site can do. So neither a forged request nor a program on another port of this host,
to which the browser also sends the cookie, has a session.
"""

from datetime import UTC, datetime, timedelta

from fastapi import Request, Response

from brain.access.caller import Caller
from brain.access.transactions import command
from brain.console.cookies import Cookie, require_own_page
from brain.console.expiring_store import ExpiringStore
from brain.errors import Unauthenticated
from brain.store import tables as t
from brain.store.postgres import transaction

KEY_HEADER = "Brain-Session-Key"

_COOKIE = Cookie("session")
_SESSIONS = ExpiringStore("session", Caller, timedelta(hours=12))


def begin(request: Request, response: Response, caller: Caller) -> str:
    """Sets the cookie, and gives the key."""
    if not _is_still_valid(caller):
        raise Unauthenticated("the token behind this sign-in is no longer valid")
    with command(caller) as change:
        change.record("console.sign_in")
    secret = _SESSIONS.put(caller)
    half = len(secret) // 2
    _COOKIE.write(request, response, secret[:half], _SESSIONS.lifetime)
    return secret[half:]


def resume(request: Request) -> Caller:
    require_own_page(request)
    caller = _SESSIONS.get(_secret(request))
    if caller and _is_still_valid(caller):
        return caller
    _SESSIONS.pop(_secret(request))
    raise Unauthenticated("your session has ended; sign in again")


def end(request: Request, response: Response) -> None:
    _SESSIONS.pop(_secret(request))
    _COOKIE.clear(request, response)


def _secret(request: Request) -> str:
    return _COOKIE.read(request) + request.headers.get(KEY_HEADER, "")


def _is_still_valid(caller: Caller) -> bool:
    if caller.expires_at and caller.expires_at <= datetime.now(UTC):
        return False
    with transaction() as db:
        user = db.get(t.User, caller.user)
        if user is None or user.disabled:
            return False
        if caller.token_id is None:
            return True
        token = db.get(t.Token, caller.token_id)
        return token is not None and not token.revoked_at
