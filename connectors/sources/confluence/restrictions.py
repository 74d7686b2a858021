"""Who may read a page: those who may use the site, and view its space, and pass its restriction and each ancestor's."""

from connectors.sources.atlassian import People
from connectors.sources.client import Json, Params, Reply, escape
from connectors.sources.confluence.editions import UNNAMED_GROUPS, Edition, Page
from connectors.sources.permissions import Readers, account
from connectors.sources.service import remember

PAGE_SIZE = 200

_SUBJECTS = ("user", "group")


class SpaceRestrictions:
    """One look at the permissions of one space."""

    def __init__(self, edition: Edition, space: Json, people: People) -> None:
        self._edition, self._people = edition, people
        self._viewers = edition.read_space_readers(space, people)
        self._find_restriction = remember(self._read_restriction)
        self.pages = {page.id: page for page in edition.list_pages(space, with_restrictions=True)}

    def read_readers(self, page: Page) -> Readers:
        readers, own = self._viewers, self._find_restriction(page.id)
        if own and readers.problem == UNNAMED_GROUPS:
            # The page's own list is then all that Confluence says of its readers, so the people on it are its viewers.
            named = [principal for principal in own.unions[0] if principal.startswith(account(""))]
            readers = Readers.any_of([*readers.unions[0], *named])
        for content_id in (page.id, *self._edition.list_ancestors(page, self.pages)):
            if restriction := self._find_restriction(content_id):
                readers &= restriction
        return readers

    def _read_restriction(self, content_id: str) -> Readers | None:
        """None if viewing it is not restricted."""
        listed: Json = self.pages[content_id].restrictions if content_id in self.pages else None
        lists = [listed["read"]["restrictions"]] if _is_whole(listed) else self._read_lists(content_id)
        users, groups = ([one for part in lists for one in part[kind]["results"]] for kind in _SUBJECTS)
        principals = [self._people.add_user(user) for user in users if user.get("type") != "anonymous"]
        principals += [self._edition.add_group(group, self._people) for group in groups]
        return Readers.any_of(principals) if users or groups else None

    def _read_lists(self, content_id: str) -> list[Json]:
        path = f"rest/api/content/{escape(content_id)}/restriction/byOperation"
        params = {"expand": "read.restrictions.user,read.restrictions.group"}
        first = self._edition.client.get(path, params)
        if _is_whole(first):
            return [first["read"]["restrictions"]]
        params = {"expand": "restrictions.user,restrictions.group", "limit": str(PAGE_SIZE)}
        return [
            page.json["restrictions"] for page in self._edition.client.read_pages(f"{path}/read", params, _find_next)
        ]


def _is_whole(restrictions: Json) -> bool:
    """Whether both lists are there, and neither may have been cut at its limit."""
    lists = [(restrictions or {}).get("read", {}).get("restrictions", {}).get(kind) for kind in _SUBJECTS]
    return all(part and "results" in part and not _is_full(part) for part in lists)


def _is_full(part: Json) -> bool:
    return len(part["results"]) >= (part.get("limit") or PAGE_SIZE)


def _find_next(reply: Reply) -> Params | None:
    full = [part for part in map(reply.json["restrictions"].get, _SUBJECTS) if _is_full(part)]
    return {"start": full[0]["start"] + len(full[0]["results"])} if full else None
