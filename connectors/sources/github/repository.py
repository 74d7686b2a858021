"""The issues and pull requests of one repository, and what has changed among them.

Neither service reports a deletion. Gitea also leaves an issue's time alone when a comment is edited or deleted, so
there the stamp covers the comments. But both tell how many a repository has, so a thorough listing reads them
all only if those are not the numbers that it had, plus what is new.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from connectors.sources import discussions
from connectors.sources.base import Entry, Listing
from connectors.sources.client import Json, escape
from connectors.sources.github.client import GitHubClient, is_gitea, locate_repository
from connectors.sources.github.posts import name_author
from connectors.sources.service import contain_failure, keep_on_failure, make_path, make_stamp
from connectors.text.dates import parse_time

_COUNTS = """
query($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { issues { totalCount } pullRequests { totalCount } }
}
"""


class Tally(NamedTuple):
    total: int = 0
    highest_id: int = 0

    def add(self, records: Sequence[Json]) -> "Tally":
        new = {record["id"] for record in records if record["id"] > self.highest_id}
        return Tally(self.total + len(new), max(new, default=self.highest_id))


class Repository:
    def __init__(self, client: GitHubClient, record: Json) -> None:
        self._client, self._record = client, record
        self._path = locate_repository(record["full_name"])
        self.prefix = f"{record['id']}/{record['full_name']}/"

    def list_changes(self, listing: Listing, mark: Json, *, thorough: bool) -> tuple[Tally, Tally]:
        """`mark` has the time of the last listing, and the tallies of issues and of comments that it returned."""
        if mark:
            since, issue_tally, comment_tally = mark
            issues, comments = self._list_records(since=since)
            tallies = Tally(*issue_tally).add(issues), Tally(*comment_tally).add(comments)
            if not thorough or [tally.total for tally in tallies] == self._count_records():
                commented = set(map(_find_number, comments)) - {issue["number"] for issue in issues}
                issues += [self._client.get(f"{self._path}/issues/{number}") for number in sorted(commented)]
                self._add_issues(listing, issues, None)
                listing.partial += (self.prefix,)
                return tallies
        issues, comments = self._list_records()
        self._add_issues(listing, issues, comments)
        return Tally().add(issues), Tally().add(comments)

    def _list_records(self, **params: str) -> tuple[list[Json], list[Json]]:
        issues = list(self._client.list_values(f"{self._path}/issues", state="all", **params))
        comments = self._client.list_values(f"{self._path}/issues/comments", **params)
        return issues, list(comments) if is_gitea(self._record) else []

    def _count_records(self) -> list[int] | None:
        """The issues and the comments that a whole listing would give, or None if the service does not tell."""
        if not is_gitea(self._record):
            owner, name = self._record["full_name"].split("/")
            with contain_failure(lambda _: None, "the count"):
                counts = self._client.query(_COUNTS, owner=owner, name=name)["repository"]
                return [counts["issues"]["totalCount"] + counts["pullRequests"]["totalCount"], 0]
            return None
        paths = (f"{self._path}/issues", f"{self._path}/issues/comments")
        replies = (self._client.send(path, {"state": "all", "limit": 1, "page": 1}) for path in paths)
        return [int(reply.headers.get("X-Total-Count", -1)) for reply in replies]

    def _add_issues(self, listing: Listing, issues: Sequence[Json], all_comments: Sequence[Json] | None) -> None:
        by_number = defaultdict(list)
        for comment in all_comments or ():
            by_number[_find_number(comment)].append(comment)
        for issue in issues:
            unit = "pulls" if issue.get("pull_request") else "issues"
            address = f"{self.prefix}{unit}/{issue['number']}/{issue['id']}"
            with keep_on_failure(listing, address, f"{self._record['full_name']}#{issue['number']}"):
                comments = by_number[issue["number"]]
                if all_comments is None and is_gitea(issue):
                    comments = list_comments(self._client, self._path, issue)
                listing.add(self._describe(issue, address, stamp_issue(issue, comments)))

    def _describe(self, issue: Json, address: str, stamp: str) -> Entry:
        owner, name = self._record["full_name"].split("/")
        return Entry(
            id=f"{self._record['id']}/{issue['number']}",
            address=address,
            path=make_path(owner, name, f"{issue['number']} {issue['title']}", suffix=discussions.SUFFIX),
            stamp=stamp,
            url=issue["html_url"],
            title=f"{name}#{issue['number']} {issue['title']}",
            author=name_author(issue),
            created=parse_time(issue["created_at"]),
            modified=parse_time(issue["updated_at"]),
            kind=discussions.KIND,
        )


def list_comments(client: GitHubClient, path: str, issue: Json) -> list[Json]:
    return list(client.list_values(f"{path}/issues/{escape(issue['number'])}/comments")) if issue["comments"] else []


def stamp_issue(issue: Json, comments: Sequence[Json]) -> str:
    """Times are in whole seconds, so by themselves they would miss a change in the second of a read."""
    said = sorted((comment["id"], comment["body"]) for comment in comments) if is_gitea(issue) else []
    return make_stamp(*(issue[field] for field in ("updated_at", "title", "body", "state", "comments")), said)


def _find_number(comment: Json) -> int:
    return int((comment["issue_url"] or comment["pull_request_url"]).rpartition("/")[2])
