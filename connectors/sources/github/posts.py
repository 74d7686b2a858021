"""What is said in an issue or a pull request."""

from collections.abc import Iterator

from connectors.sources.client import Json, escape
from connectors.sources.discussions import Post, write_opening
from connectors.sources.github.client import GitHubClient, is_gitea
from connectors.text.dates import parse_time

_VERDICTS = {"APPROVED": "Approved."} | dict.fromkeys(("CHANGES_REQUESTED", "REQUEST_CHANGES"), "Requested changes.")


def write_issue(issue: Json) -> Post:
    pull = issue.get("pull_request") or {}
    state = "merged" if pull.get("merged_at") else issue["state"]
    facts = {
        "Pull request" if pull else "Issue": f"#{issue['number']}, {state}",
        "Labels": ", ".join(label["name"] for label in issue.get("labels") or []),
        "Assignees": ", ".join(user["login"] for user in issue.get("assignees") or []),
    }
    return write_post(write_opening(issue["title"], facts, issue["body"]), issue)


def list_reviews(client: GitHubClient, repository_path: str, issue: Json) -> Iterator[Post]:
    """A pending review is a draft, which only its writer sees."""
    path = f"{repository_path}/pulls/{escape(issue['number'])}"
    reviews = list(client.list_values(f"{path}/reviews"))
    drafts = {review["id"] for review in reviews if review["state"] == "PENDING"}
    for review in reviews:
        if review["id"] not in drafts:
            yield write_post(f"{_VERDICTS.get(review['state'], '')} {review['body'] or ''}".strip(), review)
    parents = [path]
    if is_gitea(issue):
        parents = [f"{path}/reviews/{escape(review['id'])}" for review in reviews if review["comments_count"]]
    for parent in parents:
        for comment in client.list_values(f"{parent}/comments"):
            if comment.get("pull_request_review_id") not in drafts:
                yield write_post(f"On {comment['path']}: {comment['body']}", comment)


def write_post(text: str | None, record: Json) -> Post:
    _, mark, fragment = (record.get("html_url") or "").partition("#")
    time = parse_time(record.get("created_at") or record.get("submitted_at"))
    is_bot = (record.get("user") or {}).get("type") == "Bot"
    return Post(text or "", name_author(record), time, mark + fragment, is_bot)


def name_author(record: Json) -> str | None:
    return record.get("original_author") or (record.get("user") or {}).get("login")
