import time

import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from brain.client import Client
from brain.errors import Forbidden, Unauthenticated
from tests.harness import eventually, quotes
from tests.identity_provider import AUDIENCE, identity_provider

RULE = "We decided that refunds take 30 days."


def test_signing_in_through_the_companys_provider(brain):
    brain.load(brain.write("a.md", RULE))
    brain.edit("add_group", name="staff")
    brain.edit("add_user", name="ana@example.com")
    brain.allow("group:staff", "read", "/acme")
    now, mapping = int(time.time()), '{"5f3c": "staff"}'
    with (
        identity_provider() as provider,
        brain.second_api(oidc_issuer=provider.issuer, oidc_audience=AUDIENCE, oidc_groups=mapping) as url,
    ):
        metadata = httpx2.get(f"{url}/.well-known/oauth-protected-resource/mcp").json()
        assert metadata["authorization_servers"] == [provider.issuer]
        assert metadata["scopes_supported"] == ["brain:read", "brain:write", "brain:review", "brain:private"]
        assert 'scope="brain:read"' in httpx2.post(f"{url}/mcp").headers["WWW-Authenticate"]

        ana = Client(url, provider.mint(groups=["5f3c", "unknown"], iat=now - 60))
        assert ana.get("/me")["groups"] == ["everyone", "staff"]
        assert quotes(brain.call_tool("brain_search", ana, query="refunds").structured_content["results"]) == [RULE]
        assert Client(url, brain.owner.token).get("/me")["user"] == "owner"

        brain.allow("group:staff", "write", "/acme")
        assert "may not write" in brain.call_tool("brain_propose", ana, statement=RULE).content[0].text
        with pytest.raises(Forbidden):
            ana.post("/tokens")
        writer = Client(url, provider.mint(scope="brain:write"))
        assert not brain.call_tool("brain_propose", writer, statement=RULE, dry_run=True).is_error

        for token in (
            provider.mint(aud="another-app"),
            provider.mint(iss="https://example.com"),
            provider.mint(exp=now - 120),
            provider.mint(key=ec.generate_private_key(ec.SECP256R1())),
            provider.mint(sub="18"),
            provider.mint(sub="19", email="owner"),
            provider.mint(sub="20", email="ben@example.com", email_verified=False),
            jwt.encode(jwt.decode(ana.token, options={"verify_signature": False}), None, "none"),
            "not-a-jwt",
        ):
            with pytest.raises(Unauthenticated):
                Client(url, token).get("/me")

        assert Client(url, provider.mint(groups=[])).get("/me")["groups"] == ["everyone"]
        assert brain.search("refunds", ana) == []

        provider.rotate()
        rotated = {"Authorization": f"Bearer {provider.mint()}"}
        assert eventually(lambda: httpx2.get(f"{url}/v1/me", headers=rotated).is_success)
        brain.edit("set_user", name="ana@example.com", disabled=True)
        assert httpx2.get(f"{url}/v1/me", headers=rotated).status_code == 401
