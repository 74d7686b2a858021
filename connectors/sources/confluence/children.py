"""What hangs on a page and has its readers: its comments, which are one conversation, and each of its attachments."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from connectors.sources import discussions
from connectors.sources.base import Content, Entry
from connectors.sources.client import Json, escape
from connectors.sources.confluence.editions import Edition, Page
from connectors.sources.confluence.storage import write_text
from connectors.sources.errors import Missing
from connectors.sources.service import contain_failure, defer, is_worth_reading, make_file_path, make_path, make_stamp
from connectors.text.dates import parse_time

COMMENTS = "comments"
"""The last step of the comments' address. That of an attachment's is its id."""

_DETAILS = "version,history"


def list_by_page(edition: Edition, space: Json, pages: Sequence[Page]) -> dict[str, list[Json]]:
    """Only a search gives them in bulk. Without it, they are asked for page by page."""
    with contain_failure(lambda _: None, "the search"):
        found = defaultdict(list)
        query = f'space = "{space["key"]}" and type in (comment, attachment)'
        for child in edition.search(query, f"container,{_DETAILS}"):
            found[child["container"]["id"]].append(child)
        return found
    found = defaultdict(list)
    for page in pages:
        with suppress(Missing):
            for kind in ("comment", "attachment"):
                found[page.id] += edition.list_children(page.id, kind, _DETAILS)
    return found


def describe(parent: Entry, children: Sequence[Json]) -> Iterator[Entry]:
    """`parent` is the entry of their page."""
    folders = parent.path.removesuffix(".html").split("/")
    comments = _put_in_order([child for child in children if child["type"] == "comment"])
    if comments:
        yield replace(
            parent,
            id=f"{parent.id}/{COMMENTS}",
            address=f"{parent.address}/{COMMENTS}",
            path=make_path(*folders, "Comments", suffix=discussions.SUFFIX),
            stamp=_make_stamp(parent.stamp, comments),
            title=f"Comments on {parent.title}",
            author=_name_author(comments[0]),
            created=_find_time(comments[0]),
            modified=_find_time(comments[-1]),
            kind=discussions.KIND,
        )
    for file in children:
        if file["type"] == "attachment" and is_worth_reading(file["title"], file["extensions"].get("mediaType")):
            yield Entry(
                id=file["id"],
                address=f"{parent.address}/{file['id']}",
                path=make_file_path(*folders, file["title"]),
                stamp=_make_stamp(file["id"], [file]),
                url=parent.url,
                author=_name_author(file),
                created=_find_time(file),
                modified=parse_time(file["version"].get("when")),
            )


def read_comments(edition: Edition, page_id: str, page_stamp: str) -> Content:
    comments = _put_in_order(list(edition.list_children(page_id, "comment", f"body.storage,{_DETAILS}")))
    if not comments:
        raise Missing("the page has no comments left")
    return discussions.write_discussion(map(_write_post, comments), _make_stamp(page_stamp, comments))


def read_attachment(edition: Edition, page_id: str, attachment_id: str) -> Content:
    """It is looked for on its page, since one that has moved to another has that page's readers."""
    for file in edition.list_children(page_id, "attachment", _DETAILS):
        if file["id"] == attachment_id:
            return Content(defer(edition.download, page_id, file), _make_stamp(attachment_id, [file]))
    raise Missing("the page no longer has this attachment")


def _write_post(comment: Json) -> discussions.Post:
    text = write_text(comment["body"]["storage"]["value"])
    anchor = f"?focusedCommentId={escape(comment['id'])}"
    return discussions.Post(text, _name_author(comment), _find_time(comment), anchor)


def _put_in_order(comments: Sequence[Json]) -> list[Json]:
    return sorted(comments, key=lambda comment: (str(_find_time(comment)), comment["id"]))


def _name_author(child: Json) -> str | None:
    user = child.get("history", {}).get("createdBy") or child["version"].get("by", {})
    return user.get("displayName") or None


def _find_time(child: Json) -> datetime | None:
    return parse_time(child.get("history", {}).get("createdDate") or child["version"].get("when"))


def _make_stamp(key: str, children: Sequence[Json]) -> str:
    return make_stamp(key, [(child["id"], child["version"]["number"]) for child in children])
