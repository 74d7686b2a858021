"""Sign-in with the company identity provider's JWTs.

The provider's subject is tied to one user name at the first sign-in. The groups claim is saved as memberships, so
that `policy who` knows of them and a deny on a group also binds its members' other tokens. An API client brings its
own token. The console gets one by the authorization code flow, with PKCE.
"""

import base64
import hashlib
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from typing import Any
from urllib.parse import quote_plus

import httpx2
import jwt
from sqlalchemy import select

from brain.access.caller import OWNER, Caller
from brain.access.rights import current_rights
from brain.access.storage import save_policy
from brain.access.transactions import Command
from brain.errors import Unauthenticated, Unavailable
from brain.settings import settings
from brain.store import tables as t
from brain.store.postgres import transaction
from policies import names
from policies.facts import Membership, User
from policies.policy import Policy

ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]

Claims = dict[str, Any]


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
    return sign_in(verify(token, settings().oidc_audience))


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
    client, secret = str(settings().oidc_client_id), settings().oidc_client_secret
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


def sign_in(claims: Claims) -> Caller:
    key, issued = (claims["iss"], claims["sub"]), datetime.fromtimestamp(claims["iat"], UTC)
    with transaction() as db:
        identity = db.get(t.Identity, key)
        # An older token must not bring back groups that a newer one took away.
        if identity is None or identity.claimed_at < issued:
            db.execute(select(t.PolicyVersion.number).with_for_update())
            identity = db.get(t.Identity, key, populate_existing=True)
            name = identity.user if identity else _new_name(claims)
            if identity is None and db.scalar(select(t.Identity).where(t.Identity.user == name)):
                raise Unauthenticated(f"the name {name} belongs to another identity")
            change = Command(db, Caller(name), current_rights(db), frozenset())
            save_policy(change, _with_claims(change.rights.policy, name, claims))
            identity = db.merge(t.Identity(issuer=key[0], subject=key[1], user=name, claimed_at=issued))
        if not current_rights(db).policy.is_active(identity.user):
            raise Unauthenticated("this user is disabled")
        return Caller(identity.user, expires_at=datetime.fromtimestamp(claims["exp"], UTC))


def _new_name(claims: Claims) -> str:
    claim = settings().oidc_user_claim
    if claim == "email" and claims.get("email_verified") in (False, "false"):
        raise Unauthenticated("the identity provider has not verified this email address")
    try:
        name = names.name(str(claims[claim]))
    except (KeyError, names.PolicyError):
        raise Unauthenticated(f"the token has no usable {claim!r} claim; set BRAIN_OIDC_USER_CLAIM") from None
    if name == OWNER:
        raise Unauthenticated("the owner signs in with a token, not through the identity provider")
    return name


def _with_claims(policy: Policy, name: str, claims: Claims) -> Policy:
    member, claimed = f"user:{name}", claims.get(settings().oidc_groups_claim) or []
    groups = [
        settings().oidc_groups.get(group, group) for group in ([claimed] if isinstance(claimed, str) else claimed)
    ]
    known = [group for group in groups if f"group:{group}" in policy.subjects - {names.EVERYONE}]
    return policy.amend(
        remove=[each for each in policy.every(Membership) if each.provided and each.member == member],
        add=[policy.users.get(name, User(name)), *(Membership(member, group, provided=True) for group in known)],
    )
