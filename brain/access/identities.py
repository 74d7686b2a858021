"""From the verified claims of a JWT to a user.

1. The provider's subject is tied to one user at its first sign-in. That user is one whom an admin has added, or a new
   one from a stated domain or tenant.
2. The groups claim is saved as memberships, so that `policy who` knows of them and a deny on a group also binds its
   members' other tokens.
3. A JWT that does not state the groups changes no membership, and is bound by the denies of the groups that its holder
   may be in.
4. What SCIM has said comes first: of who has a name, and of who is in its groups.
"""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from brain.access.caller import OWNER, Caller
from brain.access.provisioned import find_provisioned_user, list_provisioned_groups
from brain.access.rights import current_rights
from brain.access.storage import save_policy
from brain.access.transactions import Command
from brain.errors import Unauthenticated
from brain.settings import settings
from brain.store import tables as t
from brain.store.postgres import among, transaction
from policies import names
from policies.facts import Group, Membership, Rule, User
from policies.policy import Policy

GOOGLE = "https://accounts.google.com"
NEVER = datetime.fromtimestamp(0, UTC)

Claims = dict[str, Any]


def sign_in(claims: Claims) -> Caller:
    with transaction() as db:
        identity = db.get(t.Identity, (claims["iss"], _subject(claims)))
        if identity is None or _has_newer_groups(claims, identity):
            identity = _save_identity(db, claims)
        policy = current_rights(db).policy
        if not policy.is_active(identity.user):
            raise Unauthenticated("this user is disabled")
        denies = _presumed_denies(db, policy, identity.user, claims)
        return Caller(identity.user, denies=denies, expires_at=datetime.fromtimestamp(claims["exp"], UTC))


def _save_identity(db: Session, claims: Claims) -> t.Identity:
    db.execute(select(t.PolicyVersion.number).with_for_update())
    rights = current_rights(db)
    policy = rights.policy
    identity = _find_identity(db, claims)
    if identity is None:
        name = _admit_user(db, policy, claims)
        policy = policy.amend(add=[policy.users.get(name, User(name))])
        identity = t.Identity(issuer=claims["iss"], user=name, claimed_at=NEVER)
    if _has_newer_groups(claims, identity):
        policy = _replace_groups(db, policy, identity.user, _stated_groups(claims) or [])
        identity.claimed_at = datetime.fromtimestamp(claims["iat"], UTC)
    save_policy(Command(db, Caller(identity.user), rights, frozenset()), policy)
    identity.subject = _subject(claims)
    db.add(identity)
    return identity


def _find_identity(db: Session, claims: Claims) -> t.Identity | None:
    """One that is stored under an Okta login is found too, and is then saved under its subject."""
    for subject in filter(None, (_subject(claims), _okta_login(claims))):
        if identity := db.get(t.Identity, (claims["iss"], subject), populate_existing=True):
            return identity
    return None


def _is_from_okta(claims: Claims) -> bool:
    return claims.get("ver") == 1


def _subject(claims: Claims) -> str:
    """Okta's access token has the person's login in `sub`, and their ID token's `sub` in `uid`."""
    return str(claims.get("uid", claims["sub"]) if _is_from_okta(claims) else claims["sub"])


def _okta_login(claims: Claims) -> str:
    """Not one that has the form of Okta's user ids, which could pass for someone else's subject."""
    login = str(claims.get("sub" if "uid" in claims else "preferred_username", ""))
    return login if _is_from_okta(claims) and not login.startswith("00u") else ""


def _admit_user(db: Session, policy: Policy, claims: Claims) -> str:
    """The name of the user to whom a new subject is tied."""
    name = _claimed_name(claims)
    provisioned = find_provisioned_user(db, policy, name)
    namesakes = [provisioned] if provisioned else policy.namesakes(name)
    if db.scalar(select(t.Identity).where(among(t.Identity.user, namesakes))):
        raise Unauthenticated(f"the name {name} belongs to another identity")
    if namesakes:
        return name if name in namesakes else namesakes[0]
    if not _belongs_to_company(claims, name):
        raise Unauthenticated(
            f"{name} is not a user here; an admin can add them with `brain user add`, "
            "or admit everyone of a company with BRAIN_OIDC_DOMAINS or BRAIN_OIDC_TENANTS"
        )
    return names.fold_address(name)


def _claimed_name(claims: Claims) -> str:
    claim = settings().oidc_user_claim
    if claim == "email" and _is_unverified(claims):
        raise Unauthenticated("the identity provider has not verified this email address")
    default = _okta_login(claims) if claim == "email" else ""
    try:
        name = names.name(str(claims.get(claim) or default))
    except names.PolicyError:
        raise Unauthenticated(f"the token has no usable {claim!r} claim; set BRAIN_OIDC_USER_CLAIM") from None
    if name.lower() == OWNER:
        raise Unauthenticated("the owner signs in with a token, not through the identity provider")
    return name


def _is_unverified(claims: Claims) -> bool:
    return claims.get("email_verified") in (False, "false")


def _belongs_to_company(claims: Claims, name: str) -> bool:
    """Domains and tenants must both match where both are stated, since a tenant also holds its guests."""
    domains, tenants = settings().oidc_domains, settings().oidc_tenants
    if domains and _domain(claims, name).lower() not in map(str.lower, domains):
        return False
    if tenants and str(claims.get("tid")).lower() not in map(str.lower, tenants):
        return False
    return bool(domains or tenants)


def _domain(claims: Claims, name: str) -> str:
    if claims["iss"] == GOOGLE:
        # A personal Google account can have a company's address. Only one that the company manages has `hd`.
        return str(claims.get("hd", ""))
    address = name if "@" in name or _is_unverified(claims) else str(claims.get("email"))
    return address.rpartition("@")[2] if "@" in address else ""


def _has_overage(claims: Claims) -> bool:
    """Entra sends one of these markers in place of more groups than a token can hold."""
    return bool(claims.get("hasgroups")) or settings().oidc_groups_claim in claims.get("_claim_names", ())


def _stated_groups(claims: Claims) -> list[str] | None:
    """None if the token does not say, which is not the same as being in no group."""
    claimed = claims.get(settings().oidc_groups_claim)
    if _has_overage(claims) or not isinstance(claimed, str | list):
        return None
    groups = [claimed] if isinstance(claimed, str) else map(str, claimed)
    return [settings().oidc_groups.get(group, group) for group in groups]


def _has_newer_groups(claims: Claims, identity: t.Identity) -> bool:
    """An older token must not bring back groups that a newer one took away."""
    return _stated_groups(claims) is not None and identity.claimed_at.timestamp() < claims["iat"]


def _replace_groups(db: Session, policy: Policy, user: str, groups: list[str]) -> Policy:
    member, known = f"user:{user}", list_provisioned_groups(db, user)
    return policy.amend(
        remove=[fact for fact in policy.provided_memberships if fact.member == member and fact.group not in known],
        add=[Membership(member, group, provided=True) for group in set(groups) - known if Group(group) in policy.facts],
    )


def _presumed_denies(db: Session, policy: Policy, user: str, claims: Claims) -> frozenset[Rule]:
    if _stated_groups(claims) is not None:
        return frozenset()
    known = list_provisioned_groups(db, user)
    if _has_overage(claims):
        return policy.denies_on({group.name for group in policy.every(Group)} - known)
    provided = [membership for membership in policy.provided_memberships if membership.group not in known]
    if any(membership.member == f"user:{user}" for membership in provided):
        return frozenset()
    # Some providers never send groups, so those that only admins fill are left out.
    return policy.denies_on({*settings().oidc_groups.values(), *(membership.group for membership in provided)} - known)
