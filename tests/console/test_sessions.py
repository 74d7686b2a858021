from datetime import UTC, datetime
from unittest.mock import patch

import httpx2
import pytest
from fastapi import Request, Response

from brain.access.caller import Caller
from brain.console import sessions
from brain.errors import Unauthenticated
from brain.store.volatile import redis
from tests.harness import configured

KEY = sessions.KEY_HEADER


def headers_of(reply):
    """What a browser would send from then on."""
    return {"Cookie": reply.headers["Set-Cookie"].partition(";")[0], KEY: reply.json()["key"]}


def sign_in(brain, way, secret, **headers):
    return httpx2.post(f"{brain.url}/console/session/{way}", json={"secret": secret}, headers=headers)


def me(brain, headers):
    return httpx2.get(f"{brain.url}/v1/me", headers=headers)


def test_a_link_works_once_and_a_session_needs_its_cookie_its_key_and_our_page(brain):
    url, _, link = brain.cli("open", "--no-browser").stdout.strip().partition("/#/enter?link=")
    assert url == brain.url
    assert sign_in(brain, "link", link, Origin="http://127.0.0.1:1").status_code == 403
    reply = sign_in(brain, "link", link, Origin=brain.url)
    assert {"HttpOnly", "SameSite=strict"} <= set(reply.headers["Set-Cookie"].split("; "))
    assert "brain open" in sign_in(brain, "link", link).json()["error"]

    own = headers_of(reply)
    assert me(brain, own).json()["user"] == "owner"
    stored = [key + redis().get(key) for key in redis().scan_iter("console:*")]
    assert stored
    assert not any(own[KEY].encode() in entry for entry in stored)
    partial = [{"Cookie": own["Cookie"]}, {KEY: own[KEY]}, own | {KEY: ""}]
    assert [me(brain, headers).status_code for headers in partial] == [401, 401, 401]
    assert me(brain, own | {"Origin": "https://example.com"}).status_code == 403
    assert "BRAIN_ALLOWED_HOSTS" in me(brain, own | {"Host": "example.com"}).json()["error"]
    assert httpx2.get(brain.url, headers={"Host": "example.com"}).status_code == 421
    assert httpx2.post(f"{brain.url}/console/links", headers=own).status_code == 401

    httpx2.delete(f"{brain.url}/console/session", headers=own).raise_for_status()
    assert me(brain, own).status_code == 401
    policy = httpx2.get(brain.url).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_a_session_has_the_rights_of_its_credential_and_ends_with_it(brain):
    link = brain.owner.as_agent("helper").request("POST", "/console/links")["path"].partition("=")[2]
    narrowed = me(brain, headers_of(sign_in(brain, "link", link))).json()
    assert (narrowed["actions"], narrowed["clearance"]) == (["read"], "internal")

    ana = brain.user("ana")
    session = headers_of(sign_in(brain, "token", ana.token))
    unused = ana.request("POST", "/console/links")["path"].partition("=")[2]
    assert me(brain, session).json()["user"] == "ana"
    brain.edit("set_user", name="ana", disabled=True)
    brain.edit("set_user", name="ana", disabled=False)
    assert me(brain, session).status_code == sign_in(brain, "link", unused).status_code == 401
    assert sign_in(brain, "token", "brain_wrong").status_code == 401


def test_behind_https_the_cookie_is_secure_and_a_session_expires_with_its_token(brain):
    def request(headers):
        pairs = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        return Request({"type": "http", "headers": [(b"host", b"brain.example.com"), *pairs]})

    caller, response = Caller("owner", expires_at=datetime(2100, 1, 1, tzinfo=UTC)), Response()
    with configured(public_url="https://brain.example.com"):
        key = sessions.begin(request({}), response, caller)
        cookie, *attributes = response.headers["Set-Cookie"].split("; ")
        assert cookie.startswith("__Host-")
        assert "Secure" in attributes
        assert sessions.resume(request({"Cookie": cookie, KEY: key})) == caller
        with patch.object(sessions, "datetime") as clock:
            clock.now.return_value = caller.expires_at
            with pytest.raises(Unauthenticated):
                sessions.resume(request({"Cookie": cookie, KEY: key}))
