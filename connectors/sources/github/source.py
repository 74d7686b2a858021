"""Issues and pull requests, with their comments and reviews, as conversations."""

import json
from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

from connectors.sources.base import Content, Listing
from connectors.sources.client import Json, escape
from connectors.sources.discussions import write_discussion
from connectors.sources.errors import BadCredentials, Missing
from connectors.sources.github.client import GitHubClient, is_gitea, locate_repository
from connectors.sources.github.collaborators import Collaborators
from connectors.sources.github.posts import list_reviews, write_issue, write_post
from connectors.sources.github.repository import Repository, list_comments, stamp_issue
from connectors.sources.permissions import Permissions
from connectors.sources.service import GONE, Service, expect_shapes, fail_as_whole, keep_on_failure, try_readers

OVERLAP = timedelta(seconds=5)


class Address(NamedTuple):
    """It has the ids as well as the names, since a name may pass to another repository, with other readers."""

    repository_id: str
    owner: str
    name: str
    unit: str
    number: str
    issue_id: str

    @property
    def path(self) -> str:
        return locate_repository(f"{self.owner}/{self.name}")


class GitHubSource(Service):
    default_url = "https://api.github.com"
    narrowed_by = "repositories or owners"
    client_class = GitHubClient
    client: GitHubClient

    @fail_as_whole()
    def check(self) -> None:
        self.require_narrowing(self._list_repositories(), _name_repository)

    @fail_as_whole()
    def list_entries(self, cursor: str | None = None, *, thorough: bool = False) -> Listing:
        """The cursor has a mark for each repository, under the start of its addresses."""
        before, after = json.loads(cursor or "{}"), {}
        now = self.client.send("user/repos", {"per_page": 1, "limit": 1}).time
        listing, since = Listing(is_complete=True), f"{now - OVERLAP:%Y-%m-%dT%H:%M:%SZ}"
        followed = [prefix.partition("/")[0] for prefix in before]
        for record in self.narrow(self._list_repositories(), _name_repository, followed):
            if record.get("has_issues", True) or record.get("has_pull_requests", True):
                repository = Repository(self.client, record)
                after[repository.prefix] = mark = before.get(repository.prefix)
                with keep_on_failure(listing, repository.prefix, record["full_name"]):
                    after[repository.prefix] = [since, *repository.list_changes(listing, mark, thorough=thorough)]
        listing.cursor = json.dumps(after)
        return listing

    @expect_shapes()
    def read(self, address: str) -> Content:
        place = Address(*address.split("/"))
        issue = self._read_issue(place)
        comments = list_comments(self.client, place.path, issue)
        posts = [write_post(comment["body"], comment) for comment in comments]
        if place.unit == "pulls":
            posts += list_reviews(self.client, place.path, issue)
        posts.sort(key=lambda post: str(post.time))
        return write_discussion([write_issue(issue), *posts], stamp_issue(issue, comments))

    @expect_shapes()
    def read_stamp(self, address: str) -> str:
        place = Address(*address.split("/"))
        issue = self._read_issue(place)
        return stamp_issue(issue, list_comments(self.client, place.path, issue) if is_gitea(issue) else [])

    @fail_as_whole()
    def read_permissions(self, addresses: Collection[str]) -> Permissions:
        repositories = {str(repository["id"]): repository for repository in self._list_repositories()}
        collaborators, readers, found = Collaborators(self.client), dict.fromkeys(addresses, GONE), {}
        for address in addresses:
            place = Address(*address.split("/"))
            if repository := repositories.get(place.repository_id):
                if (key := (place.repository_id, place.unit)) not in found:
                    subject = f"the collaborators of {repository['full_name']}"
                    found[key] = try_readers(collaborators.read_readers, subject, repository, place.unit)
                readers[address] = found[key]
        return collaborators.gather(readers)

    def _list_repositories(self) -> list[Json]:
        """Gitea's admin reads every repository, and need be a member of none."""
        if self.client.is_gitea_admin:
            repositories = list(self.client.list_values("repos/search", "data"))
        else:
            repositories = list(self.client.list_values("user/repos"))
        if not repositories:
            raise BadCredentials("the token sees no repository; its account must own one, or be a member of one")
        return repositories

    def _read_issue(self, place: Address) -> Json:
        """A transferred issue redirects to its new repository."""
        issue = self.client.get(f"{place.path}/issues/{escape(place.number)}")
        if (str(issue["id"]), str(issue["number"])) != (place.issue_id, place.number):
            raise Missing("it has moved to another repository")
        return issue


def _name_repository(repository: Json) -> list[str]:
    return [str(repository["id"]), repository["full_name"], *repository["full_name"].split("/")]
