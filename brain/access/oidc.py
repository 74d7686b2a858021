"""Sign-in with the company identity provider's JWTs.

The provider's subject is tied to one user name at the first sign-in. The groups claim is saved as memberships, so
that `policy who` knows of them and a deny on a group also binds its members' other tokens.
"""

from datetime import UTC, datetime
from functools import cache
from typing import Any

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


@cache
def discovery() -> dict[str, str]:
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
