"""Who a JWT is, and what it may do. These verify real JWTs in this process, to spare an API for each setting."""

import time
from contextlib import contextmanager

import pytest

from brain.access import identities, oidc, tokens
from brain.access.admin import SpaceQuery, list_spaces, whoami
from brain.access.authentication import authenticate
from brain.errors import Forbidden, Invalid, Unauthenticated
from brain.store import tables as t
from brain.store.postgres import transaction
from tests.harness import MARCH, configured
from tests.identity_provider import AUDIENCE, identity_provider

ANA = "ana@example.com"
OVERAGE = [{"_claim_names": {"groups": "src1"}}, {"hasgroups": True}, {"hasgroups": True, "groups": []}]
OKTA_ACCESS = {"ver": 1, "sub": ANA, "uid": "00u1", "cid": "0oa1", "email": None}
OKTA_ID = {"ver": 1, "sub": "00u1", "preferred_username": ANA}


@contextmanager
def signing_in(**settings):
    with identity_provider() as provider, configured(oidc_issuer=provider.issuer, oidc_audience=AUDIENCE, **settings):
        oidc.discovery.cache_clear()
        oidc._keys.cache_clear()

        def sign_in(**claims):
            return authenticate(provider.mint(**claims))

        sign_in.issuer = provider.issuer
        yield sign_in


@pytest.fixture
def sign_in(brain):
    for group in ("temps", "outsiders", "staff"):
        brain.edit("add_group", name=group)
    brain.edit("add_member", group="outsiders", member="group:temps")
    brain.allow("group:everyone", "read", "/acme")
    brain.edit("deny", subject="group:outsiders", action="read", space="/acme/pay")
    with signing_in(oidc_domains="Example.com, example.org") as sign_in:
        yield sign_in


def readable(caller):
    return [space.path for space in list_spaces(caller, SpaceQuery(space="/acme")).spaces]


@pytest.mark.parametrize("silence", [{}, {"groups": None}, *OVERAGE])
def test_a_jwt_that_does_not_state_the_groups_lifts_no_deny(brain, sign_in, silence):
    now = int(time.time())
    sign_in(groups=["temps"], iat=now - 60)
    ana = sign_in(**silence)
    assert (whoami(ana).groups, readable(ana)) == (["everyone", "outsiders", "temps"], ["/acme"])
    assert readable(sign_in(groups=[], iat=now - 30)) == ["/acme", "/acme/pay"]


@pytest.mark.parametrize("overage", OVERAGE)
def test_a_first_sign_in_with_overage_is_bound_by_every_groups_denies(sign_in, overage):
    assert readable(sign_in(**overage)) == ["/acme"]
    person = identities.sign_in({"iss": sign_in.issuer, "sub": "17", "iat": 1, "exp": 2} | overage)
    with pytest.raises(Forbidden):
        tokens.create_token(person, tokens.NewToken())


def test_without_a_claim_only_groups_that_the_provider_fills_are_presumed(brain, sign_in):
    assert readable(sign_in()) == ["/acme", "/acme/pay"]
    sign_in(sub="18", email="ben@example.com", groups=["temps"])
    assert readable(sign_in()) == ["/acme"]
    sign_in(groups=["staff"])
    assert readable(sign_in()) == ["/acme", "/acme/pay"]
    brain.edit("remove_member", group="staff", member=f"user:{ANA}")
    assert whoami(sign_in()).groups == ["everyone"]


@pytest.mark.parametrize(
    ("settings", "admitted", "refused"),
    [
        ({}, [], [{}]),
        (
            {"oidc_domains": "example.com,"},
            [{"email": "Ana@EXAMPLE.com"}],
            [{"email": email} for email in ("a@example.net", "a@notexample.com", "a@example.com@x.net", "example.com")],
        ),
        ({"oidc_tenants": "T1"}, [{"tid": "t1"}], [{"tid": "t2"}, {}]),
        (
            {"oidc_tenants": "t1", "oidc_domains": "example.com"},
            [{"tid": "t1"}],
            [{"tid": "t1", "email": "a@x.net"}, {}],
        ),
        ({"oidc_domains": "example.com", "oidc_user_claim": "sub"}, [{}], [{"email_verified": False}]),
    ],
)
def test_only_a_stated_domain_tenant_or_user_is_admitted(brain, settings, admitted, refused):
    brain.edit("add_user", name="guest@example.net")
    with signing_in(**settings) as sign_in:
        for claims in refused:
            with pytest.raises(Unauthenticated, match="BRAIN_OIDC_DOMAINS"):
                sign_in(**claims)
        assert len(brain.owner.get("/policy")["users"]) == 2
        for claims in admitted:
            assert sign_in(**claims).user in (ANA, "17")
        assert sign_in(sub="guest@example.net", email="guest@example.net").user == "guest@example.net"


def test_a_personal_google_account_with_a_company_address_is_refused(sign_in):
    claims = {"iss": identities.GOOGLE, "sub": "1", "email": ANA, "iat": 1, "exp": 2}
    with pytest.raises(Unauthenticated):
        identities.sign_in(claims)
    assert identities.sign_in(claims | {"hd": "example.com"}).user == ANA


def test_letter_case_makes_no_second_user(brain, sign_in):
    brain.edit("add_user", name="Ana@Example.com")
    assert sign_in(email="ANA@example.com").user == "Ana@Example.com"
    with pytest.raises(Unauthenticated, match="another identity"):
        sign_in(sub="18")
    with pytest.raises(Invalid, match="same address"):
        brain.edit("add_user", name=ANA)


@pytest.mark.parametrize(
    ("claims", "actions", "clearance"),
    [
        ({}, ["read"], "internal"),
        ({"scope": "openid write admin brain:admin"}, ["read"], "internal"),
        ({"scope": "openid brain:write"}, ["read", "write"], "internal"),
        ({"scp": "brain:review brain:private"}, ["read", "review"], "confidential"),
        ({"scp": ["brain:write", "brain:review"]}, ["read", "write", "review"], "internal"),
    ],
)
def test_a_bearer_jwt_is_an_agent_that_only_scopes_widen(brain, sign_in, claims, actions, clearance):
    brain.edit("add_user", name=ANA, clearance="confidential")
    me = whoami(sign_in(azp="editor", **claims))
    assert (me.agent, me.actions, me.clearance) == ("editor", actions, clearance)


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("order", [(OKTA_ACCESS, OKTA_ID), (OKTA_ID, OKTA_ACCESS)])
def test_oktas_two_tokens_are_one_person(brain, sign_in, order, stored):
    if stored:
        brain.edit("add_user", name=ANA)
        with transaction() as db:
            db.add(t.Identity(issuer=sign_in.issuer, subject=ANA, user=ANA, claimed_at=MARCH))
    assert [sign_in(**claims).user for claims in order] == [ANA, ANA]
    with pytest.raises(Unauthenticated, match="another identity"):
        sign_in(**OKTA_ACCESS | {"uid": "00u2"})
    assert sign_in(ver=1, uid="00u3", sub="00u1", email="ben@example.com").user == "ben@example.com"
