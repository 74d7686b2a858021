"""Who may read a repository's issues and pull requests: anyone if it is public, and otherwise its collaborators.

GitHub counts among those the members of its teams, and of its organisation if they have access by default. Gitea counts
neither, and lets a team have issues and pull requests apart.
"""

from collections.abc import Iterator
from contextlib import closing
from functools import cached_property

from connectors.sources.base import Config
from connectors.sources.client import Json, Params, escape
from connectors.sources.errors import BadCredentials, Denied, Missing
from connectors.sources.github.client import GitHubClient, is_gitea, locate_repository
from connectors.sources.permissions import PUBLIC, Account, Permissions, Readers, account, group
from connectors.sources.service import contain_failure, remember

_EMAILS = """
query($organization: String!, $after: String) {
  organization(login: $organization) {
    membersWithRole(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { databaseId email organizationVerifiedDomainEmails(login: $organization) }
    }
  }
}
"""


class Collaborators:
    """One look at the permissions, which gathers the accounts and teams that they name."""

    def __init__(self, client: GitHubClient) -> None:
        self._client = client
        self._users: dict[str, Json] = {}
        self._groups: dict[str, frozenset[str]] = {}
        self._organizations: set[str] = set()
        self._list = remember(lambda path: list(client.list_values(path)))

    def read_readers(self, repository: Json, unit: str) -> Readers:
        """`unit` is `issues` or `pulls`."""
        path, owner = locate_repository(repository["full_name"]), repository["owner"]
        if self._is_public(repository):
            return Readers.any_of([PUBLIC])
        principals = [self._add_group(f"collaborators {repository['id']}", f"{path}/collaborators")]
        if is_gitea(repository):
            principals += self._list_gitea_readers(path, owner, unit)
        elif owner["type"] == "Organization":
            self._organizations.add(owner["login"])
        return Readers.any_of(principals)

    def gather(self, readers: dict[str, Readers]) -> Permissions:
        problems: list[str] = []
        emails = {user_id: user.get("email") for user_id, user in self._users.items()}
        for organization in sorted(self._organizations):
            with contain_failure(problems.append, f"the emails of the members of {organization}"):
                emails |= self._read_emails(organization)
        accounts = [
            Account(user_id, user["login"], (emails[user_id] or "").lower() or None)
            for user_id, user in self._users.items()
            if self._may_sign_in(user)
        ]
        return Permissions(readers, accounts, self._groups, problems)

    def _is_public(self, repository: Json) -> bool:
        """A company's own server may show what it calls public only to those who sign in."""
        if repository["private"] is not False or repository.get("visibility", "public") != "public":
            return False
        path = locate_repository(repository["full_name"])
        if not is_gitea(repository) and "X-GitHub-Enterprise-Version" not in self._headers:
            return True
        with closing(GitHubClient(str(self._client.base), Config(), self._client.deadline)) as stranger:
            try:
                return bool(stranger.get(path)["id"] == repository["id"])
            except (BadCredentials, Denied, Missing):
                return False

    def _list_gitea_readers(self, path: str, owner: Json, unit: str) -> Iterator[str]:
        try:
            self._client.get(f"orgs/{escape(owner['login'])}")
        except Missing:
            yield account(self._add_user(self._client.get(f"users/{escape(owner['login'])}")))
            return
        for team in self._list(f"{path}/teams"):
            if team["units_map"].get(f"repo.{unit}", "none") != "none":
                yield self._add_group(f"team {team['id']}", f"teams/{escape(team['id'])}/members")

    def _add_group(self, name: str, path: str) -> str:
        self._groups[name] = frozenset(map(self._add_user, self._list(path)))
        return group(name)

    def _add_user(self, user: Json) -> str:
        self._users[str(user["id"])] = user
        return str(user["id"])

    def _may_sign_in(self, user: Json) -> bool:
        """To all but an admin, Gitea says that nobody is active."""
        return not (user.get("prohibit_login") or (user.get("active") is False and self._client.is_gitea_admin))

    def _read_emails(self, organization: str) -> dict[str, str | None]:
        """Only GraphQL gives those at the organisation's verified domains. GitHub verifies a profile's email too."""
        emails, variables = {}, {"organization": organization}
        while True:
            members = self._client.query(_EMAILS, **variables)["organization"]["membersWithRole"]
            for member in members["nodes"]:
                verified = member["organizationVerifiedDomainEmails"]
                emails[str(member["databaseId"])] = verified[0] if verified else member["email"]
            after = members["pageInfo"]["endCursor"]
            if not members["pageInfo"]["hasNextPage"] or after == variables.get("after"):
                return emails
            variables["after"] = after

    @cached_property
    def _headers(self) -> Params:
        return self._client.send("user/repos", {"per_page": 1}).headers
