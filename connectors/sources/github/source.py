"""Issues and pull requests, with their comments and reviews, as conversations.

Neither service reports a deletion. Gitea tells how many issues a repository has, so a thorough listing reads them all
only if that is not the number that it had, plus those that are new.
"""

import json
from collections.abc import Collection, Iterator
from datetime import timedelta
from typing import NamedTuple

from connectors.sources import discussions
from connectors.sources.base import Content, Entry, Listing
from connectors.sources.client import Json, escape
from connectors.sources.discussions import Post
from connectors.sources.errors import BadCredentials, Missing
from connectors.sources.github.client import GitHubClient, is_gitea, locate_repository
from connectors.sources.github.collaborators import Collaborators
from connectors.sources.permissions import Permissions
from connectors.sources.service import (
    GONE,
    Service,
    expect_shapes,
    fail_as_whole,
    keep_on_failure,
    make_path,
    make_stamp,
    try_readers,
)
from connectors.text.dates import parse_time

OVERLAP = timedelta(seconds=5)

_VERDICTS = {
    "APPROVED": "Approved.",
    "CHANGES_REQUESTED": "Requested changes.",
    "REQUEST_CHANGES": "Requested changes.",
}


class Address(NamedTuple):
    """It has the ids as well as the names, since a name may pass to another repository, with other readers."""

    repository_id: str
    owner: str
    name: str
    unit: str
    number: str
    issue_id: str


class Mark(NamedTuple):
    """When a repository was last listed, how many issues it had, and the highest number among them."""

    since: str
    total: int
    highest: int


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
        before = {prefix: Mark(*mark) for prefix, mark in json.loads(cursor or "{}").items()}
        now = self.client.send("user/repos", {"per_page": 1, "limit": 1}).time
        listing, after, since = Listing(is_complete=True), {}, f"{now - OVERLAP:%Y-%m-%dT%H:%M:%SZ}"
        for repository in self.narrow(self._list_repositories(), _name_repository):
            if not (repository.get("has_issues", True) or repository.get("has_pull_requests", True)):
                continue
            prefix = f"{repository['id']}/{repository['full_name']}/"
            if prefix in before:
                after[prefix] = before[prefix]
            with keep_on_failure(listing, prefix, repository["full_name"]):
                counts = self._list_repository(listing, repository, prefix, before.get(prefix), thorough=thorough)
                after[prefix] = Mark(since, *counts)
        listing.cursor = json.dumps(after)
        return listing

    @expect_shapes()
    def read(self, address: str) -> Content:
        place = Address(*address.split("/"))
        issue, path = self._read_issue(place), locate_repository(f"{place.owner}/{place.name}")
        comments = (
            self.client.list_values(f"{path}/issues/{escape(place.number)}/comments") if issue["comments"] else []
        )
        posts = [_write_post(comment["body"], comment) for comment in comments]
        if place.unit == "pulls":
            posts += self._list_reviews(f"{path}/pulls/{escape(place.number)}", by_review=is_gitea(issue))
        posts.sort(key=lambda post: str(post.time))
        return discussions.write_discussion([_write_issue(issue), *posts], _make_stamp(issue))

    @expect_shapes()
    def read_stamp(self, address: str) -> str:
        return _make_stamp(self._read_issue(Address(*address.split("/"))))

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
        repositories = list(self.client.list_values("user/repos"))
        if not repositories:
            raise BadCredentials("the token sees no repository; its account must own one, or be a member of one")
        return repositories

    def _list_repository(
        self, listing: Listing, repository: Json, prefix: str, mark: Mark | None, *, thorough: bool
    ) -> tuple[int, int]:
        """Returns how many issues it has, and their highest number."""
        if mark and (is_gitea(repository) or not thorough):
            numbers = self._list_issues(listing, repository, prefix, since=mark.since)
            total = mark.total + sum(number > mark.highest for number in numbers)
            if not thorough or self._count_issues(repository) == total:
                listing.partial += (prefix,)
                return total, max([mark.highest, *numbers])
        numbers = self._list_issues(listing, repository, prefix)
        return len(numbers), max(numbers, default=0)

    def _count_issues(self, repository: Json) -> int:
        reply = self.client.send(f"{locate_repository(repository['full_name'])}/issues", {"state": "all", "limit": 1})
        return int(reply.headers.get("X-Total-Count", -1))

    def _list_issues(self, listing: Listing, repository: Json, prefix: str, **params: str) -> set[int]:
        numbers, name = set(), repository["full_name"]
        for issue in self.client.list_values(f"{locate_repository(name)}/issues", state="all", **params):
            numbers.add(issue["number"])
            address = f"{prefix}{'pulls' if issue.get('pull_request') else 'issues'}/{issue['number']}/{issue['id']}"
            with keep_on_failure(listing, address, f"{name}#{issue['number']}"):
                listing.add(_describe(issue, repository, address))
        return numbers

    def _read_issue(self, place: Address) -> Json:
        """A transferred issue redirects to its new repository."""
        issue = self.client.get(f"{locate_repository(f'{place.owner}/{place.name}')}/issues/{escape(place.number)}")
        if (str(issue["id"]), str(issue["number"])) != (place.issue_id, place.number):
            raise Missing("it has moved to another repository")
        return issue

    def _list_reviews(self, path: str, *, by_review: bool) -> Iterator[Post]:
        """Gitea lists the comments on code by review. A pending review is a draft, which only its writer sees."""
        reviews = list(self.client.list_values(f"{path}/reviews"))
        drafts = {review["id"] for review in reviews if review["state"] == "PENDING"}
        paths = [f"{path}/comments"]
        if by_review:
            paths = [
                f"{path}/reviews/{escape(review['id'])}/comments" for review in reviews if review["comments_count"]
            ]
        for review in reviews:
            if review["id"] not in drafts:
                yield _write_post(f"{_VERDICTS.get(review['state'], '')} {review['body'] or ''}".strip(), review)
        for comments in paths:
            for comment in self.client.list_values(comments):
                if comment.get("pull_request_review_id") not in drafts:
                    yield _write_post(f"On {comment['path']}: {comment['body']}", comment)


def _describe(issue: Json, repository: Json, address: str) -> Entry:
    return Entry(
        id=f"{repository['id']}/{issue['number']}",
        address=address,
        path=make_path(
            *repository["full_name"].split("/"), f"{issue['number']} {issue['title']}", suffix=discussions.SUFFIX
        ),
        stamp=_make_stamp(issue),
        url=issue["html_url"],
        title=f"{repository['name']}#{issue['number']} {issue['title']}",
        author=_name_author(issue),
        created=parse_time(issue["created_at"]),
        modified=parse_time(issue["updated_at"]),
        kind=discussions.KIND,
    )


def _write_issue(issue: Json) -> Post:
    pull = issue.get("pull_request") or {}
    facts = {
        "Pull request"
        if pull
        else "Issue": f"#{issue['number']}, {'merged' if pull.get('merged_at') else issue['state']}",
        "Labels": ", ".join(label["name"] for label in issue.get("labels") or []),
        "Assignees": ", ".join(user["login"] for user in issue.get("assignees") or []),
    }
    return _write_post(discussions.write_opening(issue["title"], facts, issue["body"]), issue)


def _write_post(text: str | None, record: Json) -> Post:
    _, mark, fragment = (record.get("html_url") or "").partition("#")
    time = parse_time(record.get("created_at") or record.get("submitted_at"))
    is_bot = (record.get("user") or {}).get("type") == "Bot"
    return Post(text or "", _name_author(record), time, mark + fragment, is_bot)


def _name_author(record: Json) -> str | None:
    return record.get("original_author") or (record.get("user") or {}).get("login")


def _make_stamp(issue: Json) -> str:
    """Times are in whole seconds, so they miss a change in the second of a read."""
    return make_stamp(*(issue[field] for field in ("updated_at", "title", "body", "state", "comments")))


def _name_repository(repository: Json) -> list[str]:
    return [repository["full_name"], *repository["full_name"].split("/")]
