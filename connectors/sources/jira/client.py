"""Jira's ways of paging."""

from collections.abc import Iterator, Sequence

from connectors.sources.atlassian import AtlassianClient
from connectors.sources.client import Json, Params, Reply, escape, follow_token
from connectors.sources.errors import BadCredentials, Denied, Missing
from connectors.sources.service import contain_failure

API = "rest/api/3"


class JiraClient(AtlassianClient):
    def list_values(self, path: str, key: str = "values", **params: object) -> Iterator[Json]:
        def find_next(reply: Reply) -> Params | None:
            reached = reply.json["startAt"] + len(reply.json[key])
            is_last = reply.json["isLast"] if "isLast" in reply.json else reached >= reply.json["total"]
            return None if is_last else {"startAt": reached}

        return self.list_all(f"{API}/{path}", {"maxResults": 100, **params}, key, find_next)

    def list_users(self) -> Iterator[Json]:
        """These pages say nothing of themselves, so they end with an empty one."""
        users: list[Json] = []

        def find_next(reply: Reply) -> Params | None:
            return {"startAt": len(users)} if reply.json else None

        for page in self.read_pages(f"{API}/users/search", {"maxResults": 1000}, find_next):
            users += page.json
        return (user for user in users if user.get("accountType") == "atlassian")

    def list_applications(self) -> list[Json]:
        """Jira's products, with the groups that have a licence for each."""
        try:
            return list(self.get(f"{API}/applicationrole"))
        except Missing:
            return []
        except Denied:
            raise BadCredentials("only an admin of Jira may read its permissions; use the token of one") from None

    def list_comments(self, issue_id: str) -> list[Json]:
        return list(self.list_values(f"issue/{escape(issue_id)}/comment", "comments", orderBy="created"))

    def download(self, attachment_id: str) -> bytes:
        return self.send(f"{API}/attachment/content/{escape(attachment_id)}", {"redirect": "false"}).data

    def count_issues(self, project: Json) -> int | None:
        """By the index that a search uses, or None if Jira does not tell."""
        with contain_failure(lambda _: None, "the count"):
            query = {"jql": f'project = "{project["key"]}"'}
            return int(self.send(f"{API}/search/approximate-count", json=query).json["count"])
        return None

    def search(self, project: Json, fields: Sequence[str], condition: str | None = None) -> Iterator[Json]:
        """Jira gives 5,000 issues to a page if only their ids are asked for, and otherwise about 100."""
        query = " AND ".join(filter(None, [f'project = "{project["key"]}"', condition]))
        params = {"jql": f"{query} ORDER BY created", "fields": ",".join(fields) or "id", "maxResults": 5000}
        return self.list_all(f"{API}/search/jql", params, "issues", follow_token("nextPageToken", "nextPageToken"))
