"""The company's identity provider: its JWTs, and the authorization code flow, with PKCE, by which the console gets one.

A bearer JWT is held by some program that the person has authorized, so it has an agent's rights over HTTP and MCP.
Only the console's own flow gives all of the person's.
"""

import base64
import hashlib
import secrets
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import quote_plus

import httpx2
import jwt

from brain.access.caller import Caller
from brain.access.identities import Claims, sign_in
from brain.errors import Unauthenticated, Unavailable
from brain.settings import settings
from connectors.cleaning import one_line
from policies.facts import Action, Classification

ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]

READ_SCOPE = "brain:read"
PRIVATE_SCOPE = "brain:private"
ACTION_SCOPES = {READ_SCOPE: Action.READ, "brain:write": Action.WRITE, "brain:review": Action.REVIEW}
SCOPES = [*ACTION_SCOPES, PRIVATE_SCOPE]
CLIENT_CLAIMS = ("client_id", "azp", "cid", "appid")


@dataclass(frozen=True, slots=True)
class Attempt:
    """What is remembered while a browser is away at the provider."""

    redirect_uri: str
    nonce: str = field(default_factory=secrets.token_urlsafe)
    verifier: str = field(default_factory=secrets.token_urlsafe)


@cache
def discovery() -> dict[str, Any]:
    try:
        reply = httpx2.get(f"{str(settings().oidc_issuer).rstrip('/')}/.well-known/openid-configuration", timeout=10)
        return dict(reply.raise_for_status().json())
    except (httpx2.HTTPError, ValueError) as error:
        raise Unavailable(f"the identity provider at BRAIN_OIDC_ISSUER did not answer: {error}") from error


@cache
def _keys() -> jwt.PyJWKClient:
    # An unknown key id fetches the keys again, to follow a rotation. The cooldown keeps junk from doing so too often.
    return jwt.PyJWKClient(discovery()["jwks_uri"], timeout=10, cooldown_duration=2)


def verify(token: str, audience: str | None) -> Claims:
    try:
        key = _keys().get_signing_key_from_jwt(token)
        options: jwt.types.Options = {"require": ["exp", "iat", "sub"]}
        return jwt.decode(token, key, ALGORITHMS, options, audience=audience, issuer=settings().oidc_issuer, leeway=30)
    except jwt.PyJWKClientConnectionError as error:
        raise Unavailable("the identity provider's keys could not be fetched") from error
    except jwt.PyJWTError as error:
        raise Unauthenticated(f"the identity provider's token is not valid: {error}") from None


def authenticate(token: str) -> Caller:
    claims = verify(token, settings().oidc_audience)
    scopes = {READ_SCOPE, *_scopes(claims)}
    actions = [action for scope, action in ACTION_SCOPES.items() if scope in scopes]
    ceiling = Classification.RESTRICTED if PRIVATE_SCOPE in scopes else Classification.INTERNAL
    client = next((str(claims[name]) for name in CLIENT_CLAIMS if name in claims), "")
    return sign_in(claims).as_agent(one_line(client, limit=100) or "oauth", actions, ceiling)


def _scopes(claims: Claims) -> list[str]:
    """RFC 9068 has a string in `scope`. Entra has one in `scp`, where Okta has a list."""
    granted = claims.get("scope") or claims.get("scp") or []
    return granted.split() if isinstance(granted, str) else granted


def authorization_url(attempt: Attempt, state: str) -> str:
    challenge = base64.urlsafe_b64encode(hashlib.sha256(attempt.verifier.encode()).digest()).rstrip(b"=")
    # Some providers give the groups claim only for this scope, and others refuse a scope that they do not know.
    groups = ["groups"] * ("groups" in discovery().get("scopes_supported", ()))
    query = {
        "response_type": "code",
        "client_id": settings().oidc_client_id,
        "redirect_uri": attempt.redirect_uri,
        "scope": " ".join(["openid", "email", "profile", *groups]),
        "state": state,
        "nonce": attempt.nonce,
        "code_challenge": challenge.decode(),
        "code_challenge_method": "S256",
    }
    return str(httpx2.URL(discovery()["authorization_endpoint"]).copy_merge_params(query))


def redeem(attempt: Attempt, code: str) -> Caller:
    claims = verify(_id_token(attempt, code), settings().oidc_client_id)
    if claims.get("nonce") != attempt.nonce:
        raise Unauthenticated("the identity provider's token belongs to another sign-in; try again")
    return sign_in(claims)


def _id_token(attempt: Attempt, code: str) -> str:
    client = str(settings().oidc_client_id)
    secret = settings().oidc_client_secret
    form = {"code": code, "code_verifier": attempt.verifier, "redirect_uri": attempt.redirect_uri, "client_id": client}
    auth = (quote_plus(client), quote_plus(secret.get_secret_value())) if secret else None
    try:
        grant = form | {"grant_type": "authorization_code"}
        reply = httpx2.post(discovery()["token_endpoint"], data=grant, auth=auth, timeout=10).json()
    except (httpx2.HTTPError, ValueError) as error:
        raise Unavailable(f"the identity provider at BRAIN_OIDC_ISSUER did not answer: {error}") from error
    if "id_token" not in reply:
        raise Unauthenticated(f"the identity provider refused the sign-in: {reply.get('error', 'no ID token')}")
    return str(reply["id_token"])
