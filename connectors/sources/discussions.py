"""An issue and its comments as a conversation, so that each has its own author, time and link."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from connectors.sources.base import Content

SUFFIX = ".jsonl"
KIND = "conversation"


class Post(NamedTuple):
    text: str
    author: str | None
    time: datetime | None
    anchor: str
    is_bot: bool = False


def write_opening(title: str, fields: Mapping[str, str | None], body: str | None) -> str:
    facts = " ".join(f"{name}: {value}." for name, value in fields.items() if value)
    return "\n\n".join(filter(None, [title, body and body.strip(), facts]))


def write_discussion(posts: Iterable[Post], stamp: str) -> Content:
    """A log of `role` and `content`. A role that chats do not have makes a bot's words searchable, and no person's."""
    lines, anchors = [], []
    for post in posts:
        role, time = "app" if post.is_bot else "user", post.time and post.time.isoformat()
        if post.text.strip():
            lines.append(json.dumps({"role": role, "name": post.author, "timestamp": time, "content": post.text}))
            anchors.append(post.anchor)
    return Content("".join(f"{line}\n" for line in lines).encode(), stamp, tuple(anchors))
