"""The three ways to a session: a one-time link, a token, and the company's identity provider."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from pydantic import StringConstraints

from brain import messages
from brain.access import oidc
from brain.access.authentication import authenticate
from brain.access.caller import Caller
from brain.console import sessions
from brain.console.cookies import Cookie, require_own_page
from brain.console.expiring_store import ExpiringStore
from brain.errors import Invalid, Unauthenticated
from brain.settings import settings
from brain.web.bearer import bearer_of
from brain.web.hosts import base_url

_LINKS = ExpiringStore("link", Caller, timedelta(minutes=5))
_ATTEMPTS = ExpiringStore("attempt", oidc.Attempt, timedelta(minutes=10))
_STATE = Cookie("state")

# Ordinary text has its secrets masked as it arrives, which would destroy these.
Credential = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=messages.LONGEST_TEXT)]

router = APIRouter(prefix="/console", dependencies=[Depends(require_own_page)], include_in_schema=False)


class Secret(messages.Request):
    secret: Credential


class Callback(messages.Request):
    code: Credential
    state: Credential


@router.get("/ways")
def ways() -> dict[str, bool]:
    return {"provider": _has_provider()}


@router.post("/links")
def create_link(caller: Annotated[Caller, Depends(bearer_of)]) -> dict[str, str | int]:
    """This takes a token, or a session could prolong itself. The secret is in the fragment, which no log records."""
    return {"path": f"/#/enter?link={_LINKS.put(caller)}", "seconds": int(_LINKS.lifetime.total_seconds())}


@router.post("/session/link")
def by_link(request: Request, response: Response, link: Secret) -> dict[str, str]:
    if not (caller := _LINKS.pop(link.secret)):
        raise Unauthenticated("this link has expired or has been used; run `brain open` for a new one")
    return {"key": sessions.begin(request, response, caller)}


@router.post("/session/token")
def by_token(request: Request, response: Response, token: Secret) -> dict[str, str]:
    return {"key": sessions.begin(request, response, authenticate(token.secret))}


@router.post("/attempts")
def leave_for_provider(request: Request, response: Response) -> dict[str, str]:
    if not _has_provider():
        raise Invalid("set BRAIN_OIDC_ISSUER and BRAIN_OIDC_CLIENT_ID to sign in through an identity provider")
    attempt = oidc.Attempt(redirect_uri=f"{base_url(request)}/")
    state = _ATTEMPTS.put(attempt)
    _STATE.write(request, response, state, _ATTEMPTS.lifetime)
    return {"url": oidc.authorization_url(attempt, state)}


@router.post("/session/provider")
def by_provider(request: Request, response: Response, callback: Callback) -> dict[str, str]:
    """The cookie shows that this is the browser which left, so no one can be signed in to another's account."""
    if callback.state != _STATE.read(request) or not (attempt := _ATTEMPTS.pop(callback.state)):
        raise Unauthenticated("this sign-in has expired, or began in another browser; try again")
    _STATE.clear(request, response)
    return {"key": sessions.begin(request, response, oidc.redeem(attempt, callback.code))}


@router.delete("/session")
def sign_out(request: Request, response: Response) -> dict[str, str]:
    sessions.end(request, response)
    return {}


def _has_provider() -> bool:
    return bool(settings().oidc_issuer and settings().oidc_client_id)
