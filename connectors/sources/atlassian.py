"""What Confluence and Jira share: their way of refusing a token, and their accounts."""

from collections.abc import Callable, Collection, Iterable

import httpx2

from connectors.sources.client import BAD_TOKEN, Client, Json, Reply
from connectors.sources.errors import BadCredentials
from connectors.sources.permissions import Account, Permissions, Readers, account, group
from connectors.sources.service import contain_failure

MEDIA_HOSTS = ("api.media.atlassian.com", "media-cdn.atlassian.com")


class AtlassianClient(Client):
    def serves_files(self, url: httpx2.URL) -> bool:
        """The Cloud redirects a download to a signed address."""
        return url.scheme == "https" and url.host in MEDIA_HOSTS

    def check(self, reply: Reply) -> None:
        """A call with a bad token may be answered as if it had none, with status 200 and nothing, or with 404."""
        reason = reply.headers.get("X-Seraph-LoginReason", "")
        if "FAILED" in reason or "DENIED" in reason or reply.headers.get("X-AUSERNAME") == "anonymous":
            raise BadCredentials(BAD_TOKEN)
        super().check(reply)


class People:
    """The accounts and groups that one look at the permissions meets."""

    def __init__(self) -> None:
        self.accounts: dict[str, Account] = {}
        self.problems: list[str] = []
        self._inactive: set[str] = set()
        self._groups: dict[str, frozenset[str]] = {}

    def add_user(self, user: Json) -> str:
        """Returns their principal. The Cloud knows a user by `accountId`, and a Data Center by `userKey`."""
        user_id = str(user.get("accountId") or user["userKey"])
        email = user.get("emailAddress") or user.get("email")
        known = self.accounts.get(user_id, Account(user_id, user_id))
        name = user.get("username") or user.get("displayName") or known.name
        self.accounts[user_id] = Account(user_id, name, email.lower() if email else known.email)
        status = user.get("accountStatus") or user.get("status") or "active"
        if user.get("active") is False or status not in ("active", "current"):
            self._inactive.add(user_id)
        return account(user_id)

    def bar(self, emails: Collection[str]) -> None:
        """These people have an account, and may not use the site."""
        self._inactive |= {known.id for known in self.accounts.values() if known.email in emails}

    def add_group(self, key: str, list_members: Callable[[], Iterable[Json]]) -> str:
        """Returns its principal. If its members cannot all be listed, it has none."""
        if key not in self._groups:
            self._groups[key] = frozenset()
            with contain_failure(self.problems.append, f"the members of the group {key}"):
                self.add_union(key, map(self.add_user, list_members()))
        return group(key)

    def add_union(self, key: str, principals: Iterable[str]) -> str:
        """One group for these accounts and groups, so that an item's readers stay the same as people come and go."""
        members: set[str] = set()
        for principal in principals:
            kind, _, name = principal.partition(":")
            members |= self._groups[name] if kind == "group" else {name}
        self._groups[key] = frozenset(members)
        return group(key)

    def gather(self, readers: dict[str, Readers]) -> Permissions:
        accounts = [known for known in self.accounts.values() if known.id not in self._inactive]
        return Permissions(readers, accounts, self._groups, self.problems)
