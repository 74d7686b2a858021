"""Where the Cloud's version 2 of the API differs from the version 1 that a Data Center has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from connectors.base import Unreadable
from connectors.sources.atlassian import People
from connectors.sources.client import Client, Json, Params, Refused, Reply, escape, read_query
from connectors.sources.errors import Missing
from connectors.sources.permissions import EVERYONE, Readers

KINDS = ("page", "blogpost")
UNNAMED_GROUPS = "Confluence does not name the groups that may view the space"
RESTRICTIONS = "restrictions.read.restrictions.user,restrictions.read.restrictions.group"

_LICENSED_CLASSES = ("all-licensed-users", "authenticated-users", "anonymous-users")


@dataclass(frozen=True, slots=True)
class Page:
    """A page or a blog post. Its `restrictions` are those that came with a listing."""

    id: str
    kind: str
    title: str
    version: int
    link: str
    created: str | None
    modified: str | None
    author: Json
    parent: str | None = None
    ancestors: tuple[str, ...] | None = None
    storage: str | None = None
    restrictions: Json = None


class Edition(ABC):
    def __init__(self, client: Client) -> None:
        self.client = client

    @abstractmethod
    def list_spaces(self) -> Iterator[Json]:
        """Each has an `id`, a `key` and a `name`."""

    @abstractmethod
    def list_pages(self, space: Json, *, with_restrictions: bool = False) -> Iterator[Page]: ...

    @abstractmethod
    def read_page(self, kind: str, page_id: str, *, with_body: bool) -> Page: ...

    @abstractmethod
    def list_ancestors(self, page: Page, pages: dict[str, Page]) -> Sequence[str]:
        """The ids of all that is above it. `pages` are those of its space."""

    @abstractmethod
    def list_children(self, page_id: str, kind: str, expand: str) -> Iterator[Json]:
        """A page's comments, with the replies, or its attachments. Both editions give them as version 1 does."""

    @abstractmethod
    def download(self, page_id: str, attachment: Json) -> bytes: ...

    @abstractmethod
    def read_space_readers(self, space: Json, people: People) -> Readers: ...

    @abstractmethod
    def read_users(self, ids: Sequence[str]) -> Iterator[Json]: ...

    @abstractmethod
    def add_group(self, group: Json, people: People) -> str: ...

    def read_site_readers(self, people: People) -> Readers | None:
        """Who may use Confluence at all, where it tells."""
        return None

    def list_barred(self, emails: Sequence[str]) -> Iterator[str]:
        """Those of these people who may not use Confluence, where it tells that instead."""
        yield from ()

    def list_all(self, path: str, **params: object) -> Iterator[Json]:
        return self.client.list_all(path, {"limit": 200, **params}, "results", _find_next)

    def search(self, query: str, expand: str) -> Iterator[Json]:
        return self.list_all("rest/api/content/search", cql=query, expand=expand)

    def _list_members(self, path: str, **params: object) -> Iterator[Json]:
        """These lists may give no link to their next page, so they end with an empty one."""

        def find_next(reply: Reply) -> Params | None:
            return {"start": reply.json["start"] + len(reply.json["results"])} if reply.json["results"] else None

        return self.client.list_all(path, {"limit": 200, **params}, "results", find_next)


class Cloud(Edition):
    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._above: dict[str, list[str]] = {}

    def list_spaces(self) -> Iterator[Json]:
        return self.list_all("api/v2/spaces", status="current")

    def list_pages(self, space: Json, *, with_restrictions: bool = False) -> Iterator[Page]:
        restrictions = {}
        if with_restrictions:  # only a search gives them in bulk, and what it misses is asked for page by page
            query = f'space = "{space["key"]}" and type in (page, blogpost)'
            with suppress(Missing, Refused):
                found = self.search(query, RESTRICTIONS)
                restrictions = {content["id"]: content.get("restrictions") for content in found}
        for kind in KINDS:
            for page in self.list_all(f"api/v2/spaces/{escape(space['id'])}/{kind}s", status="current", sort="id"):
                yield self._describe(kind, page, restrictions.get(page["id"]))

    def read_page(self, kind: str, page_id: str, *, with_body: bool) -> Page:
        page = self.client.get(f"api/v2/{kind}s/{escape(page_id)}", {"body-format": "storage"} if with_body else {})
        return self._describe(kind, _require_current(page))

    def list_ancestors(self, page: Page, pages: dict[str, Page]) -> Sequence[str]:
        """Folders and the like may stand between pages, and are in no listing of those."""
        above: list[str] = []
        while page.parent in pages and len(above) < len(pages):
            page = pages[page.parent]
            above.append(page.id)
        if page.parent is None:
            return above
        if page.parent not in self._above:
            self._above[page.parent] = self._read_ancestors(page)
        return [*above, *self._above[page.parent]]

    def list_children(self, page_id: str, kind: str, expand: str) -> Iterator[Json]:
        """Version 2 would take a call for the replies to each comment."""
        found = self.search(f'type = {kind} and container = "{page_id}"', f"container,{expand}")
        return (child for child in found if child["container"]["id"] == page_id)  # the index may not know of a move

    def download(self, page_id: str, attachment: Json) -> bytes:
        path = f"rest/api/content/{escape(page_id)}/child/attachment/{escape(attachment['id'])}/download"
        return self.client.send(path).data

    def read_space_readers(self, space: Json, people: People) -> Readers:
        principals, problem = [], None
        for grant in self.list_all(f"api/v2/spaces/{escape(space['id'])}/permissions"):
            if (grant["operation"]["key"], grant["operation"]["targetType"]) != ("read", "space"):
                continue
            match grant["principal"]:
                case {"type": "user", "id": str(user_id)}:
                    principals.append(people.add_user({"accountId": user_id}))
                case {"type": "group"} as group:
                    principals.append(self.add_group(group, people))
                case {"id": str(name)} if name.lower().replace("_", "-") in _LICENSED_CLASSES:
                    principals.append(people.add_group("all licensed users", self._list_licensed))
                case _:
                    problem = f"the space {space['key']} is shared with a role or class of users, which grants nothing"
        return Readers.any_of(principals, problem)

    def read_users(self, ids: Sequence[str]) -> Iterator[Json]:
        for start in range(0, len(ids), 250):
            yield from self.client.send("api/v2/users-bulk", json={"accountIds": ids[start : start + 250]}).json[
                "results"
            ]

    def add_group(self, group: Json, people: People) -> str:
        path = f"rest/api/group/{escape(group['id'])}/membersByGroupId"
        return people.add_group(group["id"], lambda: self._list_members(path))

    def list_barred(self, emails: Sequence[str]) -> Iterator[str]:
        with suppress(Missing):
            for start in range(0, len(emails), 100):
                asked = {"emails": emails[start : start + 100]}
                reply = self.client.send("api/v2/user/access/check-access-by-email", json=asked).json
                yield from map(str.lower, reply.get("emailsWithoutAccess", []))

    def _list_licensed(self) -> Iterator[Json]:
        """The filter leaves out guests."""
        results = self._list_members("rest/api/search/user", cql="type = user", sitePermissionTypeFilter="none")
        return (result["user"] for result in results)

    def _read_ancestors(self, page: Page) -> list[str]:
        """A reply has only the nearest, from the top down. The rest are the ancestors of its first."""
        above: list[str] = []
        top = {"type": "page", "id": page.id}
        while found := self.client.get(f"api/v2/{escape(top['type'])}s/{escape(top['id'])}/ancestors")["results"]:
            top = found[0]
            if top["id"] in above:
                raise Unreadable("its ancestors never end")
            above += [ancestor["id"] for ancestor in found]
        if page.parent not in above:
            raise Unreadable("Confluence hides what is above it from the token")
        return above

    def _describe(self, kind: str, page: Json, restrictions: Json = None) -> Page:
        return Page(
            id=page["id"],
            kind=kind,
            title=page["title"],
            version=page["version"]["number"],
            link=page["_links"]["webui"],
            created=page.get("createdAt"),
            modified=page["version"].get("createdAt"),
            author={"accountId": page.get("authorId")},
            parent=page.get("parentId"),
            storage=(page.get("body") or {}).get("storage", {}).get("value"),
            restrictions=restrictions,
        )


class DataCenter(Edition):
    def list_spaces(self) -> Iterator[Json]:
        return self.list_all("rest/api/space", status="current")

    def list_pages(self, space: Json, *, with_restrictions: bool = False) -> Iterator[Page]:
        expand = "version,history" + f",ancestors,{RESTRICTIONS}" * with_restrictions
        for kind in KINDS:
            yield from map(
                self._describe, self.list_all("rest/api/content", spaceKey=space["key"], type=kind, expand=expand)
            )

    def read_page(self, kind: str, page_id: str, *, with_body: bool) -> Page:
        page = self.client.get(
            f"rest/api/content/{escape(page_id)}", {"expand": "version" + ",body.storage" * with_body}
        )
        return self._describe(_require_current(page))

    def list_ancestors(self, page: Page, pages: dict[str, Page]) -> Sequence[str]:
        if page.ancestors is None and page.kind == "page":
            raise Unreadable("Confluence does not tell what is above it")
        return page.ancestors or ()

    def list_children(self, page_id: str, kind: str, expand: str) -> Iterator[Json]:
        return self.list_all(f"rest/api/content/{escape(page_id)}/child/{kind}", expand=expand, depth="all")

    def download(self, page_id: str, attachment: Json) -> bytes:
        return self.client.send(f"download/attachments/{escape(page_id)}/{escape(attachment['title'])}").data

    def read_site_readers(self, people: People) -> Readers | None:
        with suppress(Missing):
            return self._read_grants(self.client.get("rest/api/permissions"), "use", people)
        return None

    def read_space_readers(self, space: Json, people: People) -> Readers:
        """The first call came with Confluence 9.1. The second gives the same in an older form."""
        path = f"rest/api/space/{escape(space['key'])}"
        with suppress(Missing):
            return self._read_grants(self.client.get(f"{path}/permissions"), "read", people)
        grants = self.client.get(path, {"expand": "permissions"}).get("permissions")
        if grants is None:
            raise Unreadable("Confluence lists them only from version 9.1")
        principals, problem = [], None
        for grant in grants:
            if (grant["operation"]["operation"], grant["operation"]["targetType"]) != ("read", "space"):
                continue
            subjects = grant.get("subjects", {})
            principals += [people.add_user(user) for user in subjects.get("user", {}).get("results", [])]
            principals += [self.add_group(group, people) for group in subjects.get("group", {}).get("results", [])]
            if grant.get("anonymousAccess"):
                principals.append(EVERYONE)
            elif not subjects:
                problem = UNNAMED_GROUPS
        return Readers.any_of(principals, problem)

    def read_users(self, ids: Sequence[str]) -> Iterator[Json]:
        if ids:
            yield from self._list_members("rest/api/user/list", expand="status")

    def add_group(self, group: Json, people: People) -> str:
        path = f"rest/api/group/{escape(group['name'])}/member"
        return people.add_group(group["name"], lambda: self._list_members(path, expand="status"))

    def _read_grants(self, grants: Sequence[Json], operation: str, people: People) -> Readers:
        principals = []
        for grant in grants:
            if grant["operation"]["operationKey"] != operation:
                continue
            match grant["subject"]:
                case {"type": "user"} as user:
                    principals.append(people.add_user(user))
                case {"type": "group"} as group:
                    principals.append(self.add_group(group, people))
                case {"type": "anonymous"}:
                    principals.append(EVERYONE)
        return Readers.any_of(principals)

    def _describe(self, page: Json) -> Page:
        history = page.get("history", {})
        return Page(
            id=page["id"],
            kind=page["type"],
            title=page["title"],
            version=page["version"]["number"],
            link=page["_links"]["webui"],
            created=history.get("createdDate"),
            modified=page["version"].get("when"),
            author=history.get("createdBy", {}),
            ancestors=tuple(ancestor["id"] for ancestor in page["ancestors"]) if "ancestors" in page else None,
            storage=page.get("body", {}).get("storage", {}).get("value"),
            restrictions=page.get("restrictions"),
        )


def _require_current(page: Json) -> Json:
    if page["status"] != "current":
        raise Missing("it is archived, or in the bin")
    return page


def _find_next(reply: Reply) -> Params | None:
    return read_query(reply.json.get("_links", {}).get("next"))
