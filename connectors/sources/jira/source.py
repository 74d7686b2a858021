"""Issues with their comments, as conversations. A restricted comment has other readers, so it is an item of its own.

So is each attachment. One that was added in a restricted comment has that comment's readers, and Jira does not tell
which those are. An issue that has a restricted comment therefore gives no attachments.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from connectors.sources import discussions
from connectors.sources.base import Content, Entry, Listing
from connectors.sources.client import Json, escape
from connectors.sources.discussions import Post
from connectors.sources.errors import BadCredentials, Misconfigured, Missing
from connectors.sources.jira.client import API, JiraClient
from connectors.sources.jira.documents import write_document
from connectors.sources.jira.schemes import ProjectSchemes, Site
from connectors.sources.permissions import Permissions, Readers
from connectors.sources.service import (
    GONE,
    Service,
    contain_failure,
    defer,
    expect_shapes,
    fail_as_whole,
    group_addresses,
    is_worth_reading,
    keep_on_failure,
    make_file_path,
    make_path,
    make_stamp,
    try_readers,
)
from connectors.text.dates import parse_time

OVERLAP_SECONDS = 300
"""How far the search's index may lag."""

_LISTED = ("summary", "created", "updated", "reporter", "comment", "attachment")
_FACTS = {"issuetype": "Type", "status": "Status", "resolution": "Resolution", "priority": "Priority"}


class JiraSource(Service):
    """An address is `PROJECT_ID/ISSUE_ID`, with `/COMMENT_ID` for a restricted comment, or `/file/ID`."""

    narrowed_by = "projects"
    api_paths = ("/rest/api/3", "/rest/api/2", "/rest/api/latest", "/rest/api")
    client_class = JiraClient
    client: JiraClient

    @fail_as_whole()
    def check(self) -> None:
        if self.client.get("rest/api/2/serverInfo").get("deploymentType") != "Cloud":
            raise Misconfigured("only Jira Cloud can be connected, and this is a Server or Data Center")
        self.require_narrowing(self._list_projects(), _name_project)

    @fail_as_whole()
    def list_entries(self, cursor: str | None = None, *, thorough: bool = False) -> Listing:
        """The cursor has the time at which each project was last listed, in milliseconds, which have no time zone.

        Under the start of its addresses, it also has the tally of its last whole listing, until an issue changes.
        """
        before, after = json.loads(cursor or "{}"), {}
        info = self.client.send("rest/api/2/serverInfo")
        listing = Listing(is_complete=True)
        for project in self.narrow(self._list_projects(), _name_project, before):
            prefix, since = f"{project['id']}/", before.get(project["id"])
            after[project["id"]] = since
            with keep_on_failure(listing, prefix, f"the project {project['key']}"):
                add_issues = partial(self._add_issues, listing, project, info.json["baseUrl"])
                tally = before.get(prefix)
                if since and add_issues(f"updated >= {since}"):
                    tally = None
                # Only a deletion needs a whole listing. There was none if nothing has changed and as many are left.
                if since and (not thorough or (tally and tally == [project["key"], self.client.count_issues(project)])):
                    listing.partial += (prefix,)
                else:
                    tally = [project["key"], add_issues(None)]
                after[prefix] = None if any(address.startswith(prefix) for address in listing.failures) else tally
                after[project["id"]] = int(info.time.timestamp() - OVERLAP_SECONDS) * 1000
        listing.cursor = json.dumps(after)
        return listing

    @expect_shapes()
    def read(self, address: str) -> Content:
        issue_id, comment_id, file_id = _split(address)
        issue = self._read_issue(issue_id, [*_LISTED, *_FACTS, "description", "assignee", "labels", "duedate"])
        comments = self._list_comments(issue)
        if file_id:
            if file_id not in (file["id"] for file in _list_files(issue, comments)):
                raise Missing("the attachment is gone, or may now be restricted")
            return Content(defer(self.client.download, file_id), file_id)
        if comment_id:
            posts = [_write_comment(one) for one in comments if one["id"] == comment_id and one.get("visibility")]
        else:
            posts = [_write_issue(issue), *(_write_comment(one) for one in comments if not one.get("visibility"))]
        if not posts:
            raise Missing("the comment is gone, or is no longer restricted")
        return discussions.write_discussion(posts, _make_stamp(issue))

    @expect_shapes()
    def read_stamp(self, address: str) -> str:
        issue_id, _, file_id = _split(address)
        return self.read(address).stamp if file_id else _make_stamp(self._read_issue(issue_id, ["updated"]))

    @fail_as_whole()
    def read_permissions(self, addresses: Collection[str]) -> Permissions:
        projects = {project["id"]: project for project in self._list_projects()}
        site, readers = Site(self.client), dict.fromkeys(addresses, GONE)
        for project_id, items in group_addresses(addresses).items():
            if project := projects.get(project_id):
                readers |= _read_project_permissions(site, project, items)
        return site.people.gather(readers)

    def _list_projects(self) -> list[Json]:
        """To an expired token, Jira shows what it shows the public. So it is first asked who is calling."""
        with suppress(Missing):
            self.client.get(f"{API}/myself")
        projects = list(self.client.list_values("project/search", expand="lead"))
        if not projects:
            raise BadCredentials("the token sees no project; check that it is current, and its account's rights")
        return projects

    def _add_issues(self, listing: Listing, project: Json, site: str, condition: str | None) -> int:
        """Returns how many there were."""
        count = 0
        for issue in self.client.search(project, _LISTED, condition):
            count += 1
            with keep_on_failure(listing, f"{project['id']}/{issue['id']}", f"an issue of {project['key']}"):
                for entry in self._describe(issue, project, site):
                    listing.add(entry)
                # Those that were not just listed may have become restricted, which must not wait for a whole listing.
                listing.deleted |= {f"file/{file['id']}" for file in issue["fields"].get("attachment") or []}
        return count

    def _read_issue(self, issue_id: str, fields: Sequence[str]) -> Json:
        try:
            return self.client.get(f"{API}/issue/{escape(issue_id)}", {"fields": ",".join(fields)})
        except Missing:
            self._list_projects()  # raises if it is the token that has gone
            raise

    def _list_comments(self, issue: Json) -> list[Json]:
        given = issue["fields"].get("comment") or {"comments": [], "total": 0}
        return self.client.list_comments(issue["id"]) if given["total"] > len(given["comments"]) else given["comments"]

    def _describe(self, issue: Json, project: Json, site: str) -> Iterator[Entry]:
        fields, title = issue["fields"], _write_title(issue)
        entry = Entry(
            id=issue["id"],
            address=f"{project['id']}/{issue['id']}",
            path=make_path(project["key"], title, suffix=discussions.SUFFIX),
            stamp=_make_stamp(issue),
            url=f"{site}/browse/{escape(issue['key'])}",
            title=title,
            author=_name_user(fields.get("reporter")),
            created=parse_time(fields["created"]),
            modified=parse_time(fields["updated"]),
            kind=discussions.KIND,
        )
        yield entry
        comments = self._list_comments(issue)
        for file in _list_files(issue, comments):
            yield Entry(
                id=f"file/{file['id']}",
                address=f"{entry.address}/file/{file['id']}",
                path=make_file_path(project["key"], issue["key"], file["filename"]),
                stamp=file["id"],  # an attachment cannot be edited
                url=entry.url,
                author=_name_user(file.get("author")),
                created=parse_time(file.get("created")),
            )
        for comment in comments:
            if comment.get("visibility"):
                yield replace(
                    entry,
                    id=f"{entry.id}/{comment['id']}",
                    address=f"{entry.address}/{comment['id']}",
                    path=make_path(
                        project["key"], f"{issue['key']} comment {comment['id']}", suffix=discussions.SUFFIX
                    ),
                    author=_name_user(comment.get("author")),
                    created=parse_time(comment["created"]),
                )


def _read_project_permissions(site: Site, project: Json, addresses: Sequence[str]) -> dict[str, Readers]:
    problems: list[str] = []
    subject = f"the permissions of the project {project['key']}"
    with contain_failure(problems.append, subject):
        schemes = ProjectSchemes(site, project)
        return {address: try_readers(schemes.read_readers, subject, *_split(address)[:2]) for address in addresses}
    return dict.fromkeys(addresses, Readers.unknown(problems[0]))


def _list_files(issue: Json, comments: Sequence[Json]) -> list[Json]:
    if any(comment.get("visibility") for comment in comments):
        return []
    files = issue["fields"].get("attachment") or []
    return [file for file in files if is_worth_reading(file["filename"], file.get("mimeType"))]


def _write_issue(issue: Json) -> Post:
    fields = issue["fields"]
    facts = {label: (fields.get(name) or {}).get("name") for name, label in _FACTS.items()}
    facts |= {"Assignee": _name_user(fields.get("assignee")), "Due": fields.get("duedate")}
    facts["Labels"] = ", ".join(fields.get("labels") or [])
    text = discussions.write_opening(_write_title(issue), facts, write_document(fields.get("description")))
    return _write_post(text, fields.get("reporter"), fields["created"], "")


def _write_comment(comment: Json) -> Post:
    anchor = f"?focusedCommentId={escape(comment['id'])}"
    return _write_post(write_document(comment.get("body")), comment.get("author"), comment["created"], anchor)


def _write_post(text: str, user: Json, time: str, anchor: str) -> Post:
    return Post(text, _name_user(user), parse_time(time), anchor, is_bot=(user or {}).get("accountType") == "app")


def _write_title(issue: Json) -> str:
    return f"{issue['key']} {issue['fields']['summary']}"


def _name_user(user: Json) -> str | None:
    return user.get("displayName") if user else None


def _make_stamp(issue: Json) -> str:
    return make_stamp(issue["key"], str(parse_time(issue["fields"]["updated"])))


def _split(address: str) -> tuple[str, str | None, str | None]:
    """The ids of the issue, and of the comment or the attachment."""
    match address.split("/"):
        case [_, issue_id, "file", file_id]:
            return issue_id, None, file_id
        case [_, issue_id, comment_id]:
            return issue_id, comment_id, None
        case steps:
            return steps[1], None, None


def _name_project(project: Json) -> list[str]:
    return [project["id"], project["key"], project["name"]]
