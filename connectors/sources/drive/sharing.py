"""Who may read a file in Drive: the union of its grants. An account's id is its email, and so is a group's.

A grant to those who have the link counts for nothing, since the brain cannot tell who has it. A file that anyone on the
web can find is given only to the known accounts, and to its owner's domain.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from connectors.sources.client import Client, Json, escape
from connectors.sources.drive.client import NEXT_PAGE
from connectors.sources.errors import BadCredentials, Denied, Missing
from connectors.sources.permissions import EVERYONE, Account, Permissions, Readers, account, domain, group
from connectors.sources.service import contain_failure
from connectors.text.dates import parse_time

_READING_ROLES = {"owner", "organizer", "fileOrganizer", "writer", "commenter", "reader"}


class Sharing:
    """One look at the permissions, which gathers the people and groups that they name."""

    def __init__(self, drive: Client, directory: Client) -> None:
        self._drive, self._directory = drive, directory
        self._emails: set[str] = set()
        self._groups: dict[str, frozenset[str]] = {}
        self._problems: list[str] = []
        self._inherited: dict[tuple[str, ...], Sequence[Json]] = {}

    def read_readers(self, file: Json) -> Readers:
        grants = [grant for grant in self._list_grants(file) if _lets_read(grant)]
        principals = [principal for grant in grants for principal in self._name_principals(grant, grants)]
        return Readers.any_of(principals)

    def gather(self, readers: dict[str, Readers]) -> Permissions:
        accounts = [Account(email, email, email) for email in sorted(self._emails)]
        return Permissions(readers, accounts, self._groups, self._problems)

    def _list_grants(self, file: Json) -> Sequence[Json]:
        """A listing has none for files in shared drives, but those that add none to their folder's have the same."""
        if "permissions" in file:
            return list(file["permissions"])
        key = tuple(file.get("parents", ())) if file.get("hasAugmentedPermissions") is False else ()
        if key in self._inherited:
            return self._inherited[key]
        params = {"supportsAllDrives": True, "pageSize": 100, "fields": "nextPageToken,permissions(*)"}
        grants = list(self._drive.list_all(f"files/{escape(file['id'])}/permissions", params, "permissions", NEXT_PAGE))
        if key:
            self._inherited[key] = grants
        return grants

    def _name_principals(self, grant: Json, grants: Sequence[Json]) -> Iterator[str]:
        match grant:
            case {"type": "user", "emailAddress": str(email)}:
                self._emails.add(email.lower())
                yield account(email.lower())
            case {"type": "group", "emailAddress": str(email)}:
                self._load_group(email.lower())
                yield group(email.lower())
            case {"type": "domain", "domain": str(name), "allowFileDiscovery": True}:
                yield domain(name)
            case {"type": "anyone", "allowFileDiscovery": True}:
                yield EVERYONE
                owners = (other.get("emailAddress", "") for other in grants if other["role"] == "owner")
                yield from (domain(email.rpartition("@")[2]) for email in owners if email)

    def _load_group(self, name: str) -> None:
        if name in self._groups:
            return
        self._groups[name] = frozenset()
        params = {"includeDerivedMembership": True, "maxResults": 200}
        with contain_failure(self._problems.append, f"the members of {name}"):
            try:
                pages = list(self._directory.read_pages(f"groups/{escape(name)}/members", params, NEXT_PAGE))
            except (BadCredentials, Denied, Missing):
                raise Denied("the Directory API does not list them; see the set-up for Drive's groups") from None
            members = [member for page in pages for member in page.json.get("members", [])]
            active = [
                member for member in members if member["type"] == "USER" and member.get("status") in ("ACTIVE", None)
            ]
            self._groups[name] = frozenset(member["email"].lower() for member in active)
            self._emails |= self._groups[name]


def _lets_read(grant: Json) -> bool:
    """A grant with a `view` shows only the file's name, or its published copy."""
    if grant.get("role") not in _READING_ROLES or grant.get("view") or grant.get("deleted"):
        return False
    if "expirationTime" not in grant:
        return True
    expires = parse_time(grant["expirationTime"])
    return expires is not None and expires > datetime.now(UTC)
