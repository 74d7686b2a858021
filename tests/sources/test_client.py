import gzip
import time
import traceback
from contextlib import closing
from threading import Event

import pytest

from connectors.base import Unreadable
from connectors.sources import client as module
from connectors.sources.base import Config
from connectors.sources.client import Client, Refused, escape, read_query
from connectors.sources.errors import BadCredentials, Denied, Limited, Misconfigured, Missing, Unreachable
from tests.sources.servers import Reply, run_fake

TOKEN = "s3cr3t"
NOW = {"Date": "Sun, 01 Mar 2026 09:00:00 GMT"}


@pytest.fixture
def client(fake):
    with closing(Client(f"{fake.url}/api", Config(token=TOKEN), None)) as opened:
        yield opened


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(module.time, "sleep", taken.append)
    return taken


def in_turn(*replies):
    pending = list(replies)
    return lambda _: pending.pop(0)


@pytest.mark.parametrize(("user", "sent"), [(None, "Bearer s3cr3t"), ("ann", "Basic YW5uOnMzY3IzdA==")])
def test_a_token_is_a_bearer_unless_there_is_a_user(fake, user, sent):
    fake.routes["/a"] = {}
    with closing(Client(fake.url, Config(token=f"{TOKEN}\n", user=user), None)) as client:
        client.get("a")
    assert fake.calls[0].headers["Authorization"] == sent


@pytest.mark.parametrize(
    ("limit", "seconds"),
    [
        (Reply({}, 429, {"Retry-After": "7"}), 7),
        (Reply({}, 403, {"Retry-After": "3"}), 3),
        (Reply({}, 503, {"Retry-After": "Sun, 01 Mar 2026 09:00:09 GMT", **NOW}), 10),
        (Reply({}, 429, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1772355630", **NOW}), 31),
    ],
)
def test_a_rate_limit_is_waited_out(fake, client, pauses, limit, seconds):
    fake.routes["/api/a"] = in_turn(limit, {"n": 1})
    assert client.get("a") == {"n": 1}
    assert pauses == [seconds]


@pytest.mark.parametrize(("seconds", "asked"), [(None, 3000), (20, 30)])
def test_a_limit_that_outlasts_the_patience_is_raised_at_once(fake, client, pauses, seconds, asked):
    fake.routes["/api/a"] = Reply({}, 429, {"Retry-After": str(asked)})
    client.deadline = seconds and time.monotonic() + seconds
    with pytest.raises(Limited) as raised:
        client.get("a")
    assert (raised.value.seconds, pauses, len(fake.calls)) == (asked, [], 1)


def test_a_limit_that_never_lifts_is_given_up(fake, client, pauses):
    fake.routes["/api/a"] = Reply({}, 429, {"Retry-After": "50"})
    with pytest.raises(Limited):
        client.get("a")
    assert pauses == [50, 50]


def test_a_passing_failure_is_tried_again(fake, client):
    fake.routes["/api/a"] = in_turn(Reply({}, 502), Reply({}, 500), {"n": 1})
    assert client.get("a") == {"n": 1}


def test_a_silent_service_is_given_up_at_the_deadline(fake, client):
    released = Event()
    fake.routes["/api/a"] = lambda _: released.wait()
    client.deadline = time.monotonic() + 0.05
    with pytest.raises(Unreachable, match="in time"):
        client.get("a")
    released.set()


@pytest.mark.parametrize(
    ("status", "failure"),
    [
        (401, BadCredentials),
        (403, Denied),
        (404, Missing),
        (410, Missing),
        (422, Refused),
        (503, Unreachable),
        (200, Misconfigured),
        (429, Limited),
    ],
)
def test_a_failure_is_typed_and_repeats_nothing_of_the_reply(fake, client, status, failure):
    fake.routes["/api/a"] = Reply(f"<p>{TOKEN} is wrong".encode(), status)
    with pytest.raises(Unreadable) as raised:
        client.get("a")
    assert raised.type is failure
    assert TOKEN not in "".join(traceback.format_exception(raised.value))


def test_no_call_goes_to_another_host(fake, client):
    with run_fake() as other:
        fake.routes["/api/moved"] = Reply({}, 301, {"Location": "/api/a?page=2"})
        fake.routes["/api/away"] = Reply({}, 302, {"Location": f"{other.url}/api/a"})
        fake.routes["/api/a"] = lambda call: Reply(
            {"all": [call.query.get("page")]},
            headers={} if call.query else {"Link": f'<{other.url}/b?page=2>; rel="next"'},
        )
        assert client.get("moved") == {"all": ["2"]}
        assert list(client.list_all("a", {}, "all", lambda reply: read_query(reply.next_link))) == [None, "2"]
        with pytest.raises(Misconfigured, match="another host"):
            client.get("away")
    assert other.calls == []


def test_pages_that_repeat_are_refused(fake, client):
    fake.routes["/api/a"] = {"all": []}
    with pytest.raises(Unreadable, match="never end"):
        list(client.list_all("a", {}, "all", lambda _: {"page": 2}))


def test_a_reply_is_bounded_by_its_size_once_unpacked(fake, client, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 1000)
    fake.routes["/api/a"] = Reply(gzip.compress(b" " * 2000), headers={"Content-Encoding": "gzip"})
    with pytest.raises(Unreadable, match="larger than"):
        client.send("a")


@pytest.mark.parametrize("name", ["..", "../b", "b?c=d#e"])
def test_a_name_stays_one_step_of_the_path(fake, client, name):
    fake.routes[f"/api/a/{name}"] = {"n": 1}
    assert client.get(f"a/{escape(name)}") == {"n": 1}


@pytest.mark.parametrize(
    "url",
    ["ftp://oak.test", "oak.test", f"https://a:{TOKEN}@oak.test", f"https://oak.test?t={TOKEN}", "http://oak.test"],
)
def test_a_url_that_would_expose_the_token_is_refused(url):
    with pytest.raises(Misconfigured) as raised:
        Client(url, Config(token=TOKEN), None)
    assert TOKEN not in str(raised.value)
