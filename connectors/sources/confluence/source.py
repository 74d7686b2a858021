"""Pages and blog posts, as HTML, with their children. A search tells which spaces have changed, to be listed whole."""

import json
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from connectors.sources.atlassian import AtlassianClient, People
from connectors.sources.base import Content, Entry, Listing
from connectors.sources.client import Json
from connectors.sources.confluence import children
from connectors.sources.confluence.editions import KINDS, Cloud, DataCenter, Edition, Page
from connectors.sources.confluence.restrictions import SpaceRestrictions
from connectors.sources.confluence.storage import write_page
from connectors.sources.errors import BadCredentials, Misconfigured, Missing
from connectors.sources.permissions import Permissions, Readers
from connectors.sources.service import (
    GONE,
    Service,
    contain_failure,
    expect_shapes,
    fail_as_whole,
    group_addresses,
    keep_on_failure,
    make_path,
    make_stamp,
    try_readers,
)
from connectors.text.dates import parse_time

OVERLAP_MINUTES = 5
"""How far the search's index may lag."""

_EDITIONS: dict[str, type[Edition]] = {"v2": Cloud, "v1": DataCenter}


class Address(NamedTuple):
    """It has the API's version so that a read needs no call to find that."""

    space_id: str
    version: str
    kind: str
    page_id: str
    child: str | None = None


class ConfluenceSource(Service):
    narrowed_by = "spaces"
    api_paths = ("/rest/api", "/api/v2")
    client_class = AtlassianClient

    @fail_as_whole()
    def check(self) -> None:
        self.require_narrowing(self._list_spaces(), _name_space)

    @fail_as_whole()
    def list_entries(self, cursor: str | None = None, *, thorough: bool = False) -> Listing:
        """The cursor has the time of the last listing, and whether each space was up to date with it."""
        since, before = json.loads(cursor) if cursor else (None, {})
        started, spaces = time.time(), self.narrow(self._list_spaces(), _name_space, before)
        changed = self._find_changed(started - since) if since and not thorough else None
        listing, after = Listing(is_complete=True), {}
        for space in spaces:
            prefix, after[space["key"]] = f"{space['id']}/", False
            with keep_on_failure(listing, prefix, f"the space {space['key']}"):
                if changed is not None and before.get(space["key"]) and space["key"] not in changed:
                    listing.partial += (prefix,)
                else:
                    self._list_space(listing, space)
                after[space["key"]] = True
        listing.cursor = json.dumps([started, after])
        return listing

    @expect_shapes()
    def read(self, address: str) -> Content:
        place = Address(*address.split("/"))
        edition = _EDITIONS[place.version](self.client)
        page = edition.read_page(place.kind, place.page_id, with_body=not place.child)
        if place.child == children.COMMENTS:
            return children.read_comments(edition, page.id, _make_stamp(page))
        if place.child:
            return children.read_attachment(edition, page.id, place.child)
        if page.storage is None:
            raise Missing("Confluence gives no text for it")
        return Content(write_page(page.title, page.storage), _make_stamp(page))

    @expect_shapes()
    def read_stamp(self, address: str) -> str:
        place = Address(*address.split("/"))
        if place.child:
            return self.read(address).stamp
        return _make_stamp(_EDITIONS[place.version](self.client).read_page(place.kind, place.page_id, with_body=False))

    @fail_as_whole()
    def read_permissions(self, addresses: Collection[str]) -> Permissions:
        people, readers = People(), dict.fromkeys(addresses, GONE)
        spaces = {str(space["id"]): space for space in self._list_spaces()}
        site = self._edition.read_site_readers(people)
        for space_id, items in group_addresses(addresses).items():
            if space := spaces.get(space_id):
                found = self._read_space_permissions(space, items, people)
                readers |= {address: site & viewers if site else viewers for address, viewers in found.items()}
        with contain_failure(people.problems.append, "the users' emails"):
            for user in self._edition.read_users([known.id for known in people.accounts.values() if not known.email]):
                people.add_user(user)
        with contain_failure(people.problems.append, "who has lost their licence"):
            emails = [known.email for known in people.accounts.values() if known.email]
            people.bar(set(self._edition.list_barred(emails)))
        return people.gather(readers)

    def _read_space_permissions(self, space: Json, addresses: Sequence[str], people: People) -> dict[str, Readers]:
        problems: list[str] = []
        with contain_failure(problems.append, f"the permissions of the space {space['key']}"):
            restrictions, readers = SpaceRestrictions(self._edition, space, people), {}
            for address in addresses:
                if page := restrictions.pages.get(Address(*address.split("/")).page_id):
                    readers[address] = try_readers(restrictions.read_readers, "a page's restrictions", page)
            return readers
        return dict.fromkeys(addresses, Readers.unknown(problems[0]))

    def _list_spaces(self) -> list[Json]:
        spaces = list(self._edition.list_spaces())
        if not spaces:
            raise BadCredentials("the token sees no space; check that it is current, and its account's rights")
        return spaces

    def _find_changed(self, seconds: float) -> set[str] | None:
        """The keys of the spaces. The time is a relative one, since a date would be read in the account's time zone."""
        minutes = int(seconds // 60) + OVERLAP_MINUTES
        kinds = " or ".join(f"type = {kind}" for kind in (*KINDS, "comment", "attachment"))
        query = f'({kinds}) and lastmodified >= now("-{minutes}m")'
        with contain_failure(lambda _: None, "the search"):  # without it, every space is listed
            results = self._edition.list_all("rest/api/search", cql=query, expand="content.space", excerpt="none")
            return {result["content"]["space"]["key"] for result in results}
        return None

    def _list_space(self, listing: Listing, space: Json) -> None:
        pages = list(self._edition.list_pages(space))
        unnamed = {page.author.get("accountId") for page in pages if "displayName" not in page.author} - {None}
        names = {}
        with contain_failure(listing.problems.append, "the authors' names"):
            names = {user["accountId"]: user["displayName"] for user in self._edition.read_users(sorted(unnamed))}
        for page in pages:
            entry = Entry(
                id=page.id,
                address=f"{space['id']}/{self._version}/{page.kind}/{page.id}",
                path=make_path(space["key"], page.title, suffix=".html"),
                stamp=_make_stamp(page),
                url=f"{self.url}/{page.link.lstrip('/')}",
                title=page.title,
                author=page.author.get("displayName") or names.get(page.author.get("accountId")),
                created=parse_time(page.created),
                modified=parse_time(page.modified),
            )
            listing.add(entry)
        found = children.list_by_page(self._edition, space, pages)
        for parent in (listing.entries[page.id] for page in pages if found.get(page.id)):
            with keep_on_failure(listing, f"{parent.address}/", f"a comment or attachment in {space['key']}"):
                for entry in children.describe(parent, found[parent.id]):
                    listing.add(entry)

    @cached_property
    def _version(self) -> str:
        """A Data Center answers a path that it does not have with 404, or with a web page."""
        with suppress(Missing, Misconfigured):
            self.client.get("api/v2/spaces", {"limit": 1})
            return "v2"
        return "v1"

    @cached_property
    def _edition(self) -> Edition:
        return _EDITIONS[self._version](self.client)


def _make_stamp(page: Page) -> str:
    return make_stamp(page.version, page.modified, page.title)


def _name_space(space: Json) -> list[str]:
    return [space["key"], space["name"]]
