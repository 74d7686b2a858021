"""The one HTTP client of the sources, with their rules for retrying, paging and keeping a token safe.

- The token goes to the host of the base URL and to no other. A redirect to another is refused, unless the service keeps
  its files there. Of a link to the next page, only the query is used.
- A rate limit is waited out, if that takes at most `MAX_PAUSE` seconds in all and the deadline allows. A failure to
  connect and a server's error are tried again a few times.
- A message repeats nothing of a reply or of a library's error, since either may hold the token.
"""

import base64
import ipaddress
import json
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from itertools import count
from typing import Any
from urllib.parse import quote

import httpx2

from connectors.base import Unreadable
from connectors.sources.base import Config
from connectors.sources.errors import BadCredentials, Denied, Limited, Misconfigured, Missing, Unreachable
from connectors.text.dates import parse_time

MAX_BYTES = 100 * 2**20
MAX_PAUSE = 120
MAX_PAGES = 100_000
MAX_REDIRECTS = 3
RETRIES, LIMITED_RETRIES = 2, 6
BACKOFF_SECONDS = 0.5
CONNECT_SECONDS, READ_SECONDS, CALL_SECONDS = 10, 60, 600
TOO_SLOW = "the service did not answer in time"
BAD_TOKEN = "the service refuses the token, which may have expired; connect again with a new one"

Json = Any
Params = Mapping[str, Any]


class Refused(Unreadable):
    """The service will not answer the call as it was put."""


class ServerFault(Unreachable):
    """The server failed on this call. That may be an outage, or something about the one item."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx2.Headers
    data: bytes
    next_link: str | None = None

    @cached_property
    def json(self) -> Json:
        try:
            return json.loads(self.data)
        except (ValueError, RecursionError):
            raise Misconfigured("the reply is not JSON; check that the URL is the base of the service's API") from None

    @property
    def time(self) -> datetime:
        """By the service's clock, where it tells that."""
        return parse_time(self.headers.get("Date")) or datetime.now(UTC)


NextPage = Callable[[Reply], Params | None]


class Client:
    """Calls one API. A subclass adds what is peculiar to a service, in `authorize`, `is_limited` and `check`."""

    headers: Mapping[str, str] = {"Accept": "application/json"}

    def __init__(self, url: str, config: Config, deadline: float | None) -> None:
        self.base = parse_base(url, config)
        self.config, self.deadline = config, deadline
        self._session = httpx2.Client(verify=_load_certificates(), headers={"User-Agent": "company-brain"})

    def close(self) -> None:
        self._session.close()

    def get(self, path: str, params: Params | None = None) -> Json:
        return self.send(path, params).json

    def send(self, path: str, params: Params | None = None, **body: Json) -> Reply:
        """`path` is below the base, with its steps escaped. With a body, as `json` or `data`, the call is a POST."""
        url = httpx2.URL(f"{str(self.base).rstrip('/')}/{path}" if path else self.base, params=params)
        for _ in range(MAX_REDIRECTS + 1):
            if url.userinfo or not (url.origin == self.base.origin or self.serves_files(url)):
                raise Misconfigured(
                    "the service redirects to another host, which is not followed; check the URL and token"
                )
            reply = self._send_patiently(url, body)
            if reply.status // 100 != 3 or "Location" not in reply.headers:
                self.check(reply)
                return reply
            url = url.join(reply.headers["Location"])
        raise Misconfigured("the service redirects without end; check the URL and token")

    def read_pages(self, path: str, params: Params, find_next: NextPage) -> Iterator[Reply]:
        """`find_next` gives what to add to `params` for the next page. A short or empty page is not the end."""
        seen: set[str] = set()
        position: Params | None = {}
        while position is not None:
            if repr(position) in seen or len(seen) > MAX_PAGES:
                raise Unreadable("the service's pages never end")
            seen.add(repr(position))
            reply = self.send(path, {**params, **position})
            yield reply
            position = find_next(reply) or None

    def list_all(self, path: str, params: Params, key: str, find_next: NextPage) -> Iterator[Json]:
        """What every page has under `key`."""
        for reply in self.read_pages(path, params, find_next):
            yield from reply.json[key]

    def authorize(self) -> str | None:
        return write_authorization(self.config)

    def serves_files(self, url: httpx2.URL) -> bool:
        """Whether a redirect to this other host is followed, which is done without the token."""
        return False

    def is_limited(self, reply: Reply) -> bool:
        return reply.status == 429 or (reply.status in (403, 503) and "Retry-After" in reply.headers)

    def check(self, reply: Reply) -> None:
        if reply.status == 401:
            raise BadCredentials(BAD_TOKEN)
        if reply.status == 403:
            raise Denied(
                "the service does not let the token read it; check the token's scopes and its account's rights"
            )
        if reply.status in (404, 410):
            raise Missing("the service has no such item, or hides it from the token")
        if reply.status // 100 != 2:
            raise Refused(f"the service refuses the call, with status {reply.status}")

    def _send_patiently(self, url: httpx2.URL, body: Mapping[str, Json]) -> Reply:
        patience = count_seconds_left(self.deadline, MAX_PAUSE)
        for attempt in count():
            pause, retries = BACKOFF_SECONDS * 2**attempt, RETRIES
            try:
                reply = self._send_once(url, body)
            except httpx2.TimeoutException:
                failure = Unreachable(TOO_SLOW)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                failure = Unreachable(
                    f"the service cannot be reached ({type(error).__name__}); check the URL and network"
                )
            else:
                if self.is_limited(reply):
                    pause, retries = _read_pause(reply) or pause, LIMITED_RETRIES
                    failure = Limited(f"the service limits calls; it will take more in {pause:.0f} seconds", pause)
                elif reply.status >= 500:
                    cause = ServerFault if reply.status == 500 else Unreachable
                    failure = cause(f"the service is failing, with status {reply.status}; it will be tried again")
                else:
                    return reply
            if attempt >= retries or pause > count_seconds_left(self.deadline, patience):
                break
            patience -= pause
            time.sleep(pause)
        raise failure

    def _send_once(self, url: httpx2.URL, body: Mapping[str, Json]) -> Reply:
        headers = dict(self.headers)
        if url.origin == self.base.origin and (authorization := self.authorize()):
            headers["Authorization"] = authorization
        seconds = count_seconds_left(self.deadline, CALL_SECONDS)
        if seconds <= 0:
            raise Unreachable(TOO_SLOW)
        end = time.monotonic() + seconds
        timeout = httpx2.Timeout(min(seconds, READ_SECONDS), connect=min(seconds, CONNECT_SECONDS))
        data = bytearray()
        with self._session.stream("POST" if body else "GET", url, headers=headers, timeout=timeout, **body) as response:
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_BYTES:
                    raise Unreadable(f"it is larger than {MAX_BYTES // 2**20} MB")
                if time.monotonic() > end:
                    raise Unreachable(TOO_SLOW)
        return Reply(response.status_code, response.headers, bytes(data), response.links.get("next", {}).get("url"))


def escape(step: object) -> str:
    """One step of a path, whatever a service or a user put in it."""
    return quote(str(step), safe="").replace("..", "%2E%2E")


def read_query(link: str | None) -> Params | None:
    """What a link to the next page adds. Its host and path are never used."""
    if not link:
        return None
    params = httpx2.QueryParams(link.partition("?")[2])
    if not params:
        raise Unreadable("the service's link to its next page is not understood")
    return {name: params.get_list(name) for name in params}


def follow_token(reply_key: str, parameter: str) -> NextPage:
    return lambda reply: {parameter: token} if (token := reply.json.get(reply_key)) else None


def count_seconds_left(deadline: float | None, most: float) -> float:
    return most if deadline is None else min(most, deadline - time.monotonic())


def write_authorization(config: Config) -> str | None:
    token = (config.token or "").strip()
    if not token:
        return None
    if not (token.isascii() and token.isprintable()):
        raise BadCredentials("the token holds a character that no token does; copy it again")
    if config.user:
        return f"Basic {base64.b64encode(f'{config.user}:{token}'.encode()).decode()}"
    return f"Bearer {token}"


def parse_base(url: str, config: Config) -> httpx2.URL:
    try:
        base = httpx2.URL(url)
    except httpx2.InvalidURL:
        raise Misconfigured("the URL is not valid") from None
    if base.scheme not in ("http", "https") or not base.host:
        raise Misconfigured("the URL must start with https:// and a host")
    if base.userinfo or base.query or base.fragment:
        raise Misconfigured("the URL may hold no user, password, query or fragment; give the token and --user apart")
    if base.scheme == "http" and config.token and not _is_nearby(base.host):
        raise Misconfigured("use https://, since a token is sent unencrypted only to this machine or a private address")
    return base


def _is_nearby(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".internal"))


def _read_pause(reply: Reply) -> float | None:
    """`Retry-After` is a number of seconds or a date. GitHub gives the time at which its allowance is renewed."""
    asked = reply.headers.get("Retry-After", "")
    with suppress(ValueError):
        return min(max(int(asked), 0), 86400)
    is_spent = reply.headers.get("X-RateLimit-Remaining") == "0"
    until = parse_time(asked or (reply.headers.get("X-RateLimit-Reset") if is_spent else None))
    return max((until - reply.time).total_seconds(), 0) + 1 if until else None


@cache
def _load_certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
