"""Paging and rate limits on GitHub and on Gitea."""

from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property

from connectors.sources.client import Client, Json, Params, Reply, escape, read_query
from connectors.sources.errors import BadCredentials, Denied, Missing

PAGE = {"per_page": 100, "limit": 100}
"""GitHub's name for the size of a page, and Gitea's."""


class GitHubClient(Client):
    def is_limited(self, reply: Reply) -> bool:
        is_spent = reply.headers.get("X-RateLimit-Remaining") == "0" or b"secondary rate limit" in reply.data[:500]
        return super().is_limited(reply) or (reply.status == 403 and is_spent)

    def check(self, reply: Reply) -> None:
        """When a token's single sign-on lapses, GitHub leaves the organisation's repositories out of its lists."""
        if "X-GitHub-SSO" in reply.headers:
            raise BadCredentials("an organisation requires single sign-on; authorise the token for it on GitHub")
        super().check(reply)

    @cached_property
    def is_gitea_admin(self) -> bool:
        with suppress(Denied, Missing):  # not every token is a user's
            return self.get("user").get("is_admin") is True
        return False

    def query(self, query: str, **variables: object) -> Json:
        """GitHub's GraphQL API is beside its other one."""
        url = str(self.base).rstrip("/").removesuffix("/v3")
        with closing(GitHubClient(url, self.config, self.deadline)) as client:
            reply = client.send("graphql", json={"query": query, "variables": variables}).json
        if reply.get("errors"):
            raise Denied("the token may not read them")
        return reply["data"]

    def list_values(self, path: str, key: str | None = None, /, **params: object) -> Iterator[Json]:
        """Some of Gitea's lists give their length, and no link to the next page."""
        values: list[Json] = []
        received = pages = 0

        def find_next(reply: Reply) -> Params | None:
            has_more = bool(values) and received < int(reply.headers.get("X-Total-Count", 0))
            return read_query(reply.next_link) or ({"page": pages + 1} if has_more else None)

        for reply in self.read_pages(path, PAGE | params, find_next):
            values = reply.json[key] if key else reply.json
            received, pages = received + len(values), pages + 1
            yield from values


def locate_repository(full_name: str) -> str:
    owner, name = full_name.split("/")
    return f"repos/{escape(owner)}/{escape(name)}"


def is_gitea(record: Json) -> bool:
    """Whether a repository or an issue is Gitea's, by a field that GitHub's lack."""
    return "open_pr_counter" in record or "is_locked" in record
