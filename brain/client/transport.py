"""Requests and their errors. `http.client` follows no redirect and asks no proxy, so the token goes only to `url`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any, Self
from urllib.parse import quote, urlencode, urlsplit

from brain import errors

Json = dict[str, Any]

PAGE = 1000
_ERRORS = {kind.status: kind for kind in errors.BrainError.__subclasses__()} | {422: errors.Invalid}


@dataclass(frozen=True)
class Client:
    url: str
    token: str = field(repr=False)
    timeout: float = 900
    headers: Mapping[str, str] = field(default_factory=dict)

    def as_agent(self, name: str, *, write: bool = False, review: bool = False, private: bool = False) -> Self:
        """The same token with less: by default read-only, and blind to confidential and restricted sources."""
        actions = ",".join(["read", *["write"] * write, *["review"] * review])
        ceiling = "restricted" if private else "internal"
        return replace(self, headers={"Brain-Agent": quote(name), "Brain-Actions": actions, "Brain-Ceiling": ceiling})

    def get(self, path: str, /, **query: object) -> Json:
        return self.request("GET", f"/v1{path}?{urlencode(_given(query), doseq=True, errors='replace')}")

    def post(self, path: str, /, **body: object) -> Json:
        return self.request("POST", f"/v1{path}", _given(body))

    def delete(self, path: str, /, **query: object) -> Json:
        return self.request("DELETE", f"/v1{path}?{urlencode(_given(query), errors='replace')}")

    def items(self, path: str, key: str, /, *, limit: int, **query: object) -> Iterator[Json]:
        """Follow a list's pages, up to `limit` items."""
        cursor = None
        while limit > 0:
            page = self.get(path, limit=min(limit, PAGE), cursor=cursor, **query)
            yield from page[key]
            limit -= len(page[key])
            if not (cursor := page["cursor"]):
                return

    def gather(
        self, path: str, keys: Sequence[str], /, *, limit: int, also: Sequence[str] = (), **query: object
    ) -> Json:
        """Follow the pages of a reply that has several lists, and join them. The first page gives its other fields.

        The lists in `also` are joined too, but do not count towards the limit.
        """
        whole = self.get(path, limit=min(limit, PAGE), **query)
        while whole["cursor"] and (wanted := limit - max(len(whole[key]) for key in keys)) > 0:
            page = self.get(path, limit=min(wanted, PAGE), cursor=whole["cursor"], **query)
            whole |= {key: whole[key] + page[key] for key in (*keys, *also)} | {"cursor": page["cursor"]}
        return whole

    def stream(self, path: str, /, **body: object) -> Iterator[Json]:
        """The events of a reply that comes a line of JSON at a time."""
        with self._send("POST", f"/v1{path}", _given(body)) as response:
            for line in response if response.status < 300 else [response.read()]:
                event = self._decode(response.status, line)
                if "error" in event:
                    raise errors.BrainError(event["error"])
                yield event

    def request(self, method: str, path: str, body: object = None) -> Json:
        with self._send(method, path, body) as response:
            return self._decode(response.status, response.read())

    @contextmanager
    def _send(self, method: str, path: str, body: object) -> Iterator[HTTPResponse]:
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            **self.headers,
        }
        data = None if body is None else json.dumps(body, default=str).encode()
        if len(data or b"") > errors.LARGEST_REQUEST:
            raise errors.TooLarge(f"a request may be at most {errors.LARGEST_REQUEST >> 20} MiB")
        try:
            with closing(self._connect()) as connection:
                target = urlsplit(self.url).path.rstrip("/") + quote(path, safe="/?&=%+")
                connection.request(method, target, data, headers)
                yield connection.getresponse()
        except (OSError, HTTPException) as error:
            raise errors.Unavailable(f"no brain answers at {self.url}: {error}") from None
        except ValueError:
            raise errors.Invalid("the server's URL or the token holds a character that it cannot") from None

    def _connect(self) -> HTTPConnection:
        address = urlsplit(self.url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise errors.Invalid(f"{self.url!r} is not a server's URL, such as https://brain.example.com")
        kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
        return kind(address.hostname, address.port, timeout=self.timeout)

    def _decode(self, status: int, content: bytes) -> Json:
        try:
            reply: Json = json.loads(content)
            if status < 300:
                return reply
            message = str(reply["error"])
        except (ValueError, KeyError, TypeError):
            raise errors.Unavailable(f"{self.url} answered HTTP {status}, and not as a brain does") from None
        raise _ERRORS.get(status, errors.BrainError)(message)


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}
