"""ChatGPT's `conversations.json`.

A conversation is a tree, which forks where a prompt was edited or a reply regenerated. What its user last saw is the
path from the root to `current_node`.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import count

from connectors.base import Role
from connectors.conversations.json_values import mapping, sequence, string
from connectors.conversations.messages import Said
from connectors.conversations.records import Record
from connectors.text.dates import parse_time

_ROLES = {"user": Role.HUMAN, "assistant": Role.ASSISTANT}
_CITATION_MARK = re.compile(r" ?\ue200\w*cite\ue202[^\ue200\ue201]*\ue201")


def messages(conversations: Iterable[Record]) -> Iterator[tuple[int, list[Said]]]:
    numbers = count(1)
    for conversation in conversations:
        title = string(conversation.get("title")) or "Untitled"
        for message in _active_branch(conversation):
            role = _ROLES.get(str(mapping(message.get("author")).get("role")))
            if role and _is_shown(message) and (text := _text(message)):
                time = parse_time(str(message.get("create_time") or conversation.get("create_time")))
                yield next(numbers), [Said(str(message.get("id")), text, role, time=time, topic=title)]


def _active_branch(conversation: Record) -> list[Record]:
    nodes = dict(mapping(conversation.get("mapping")))
    current = string(conversation.get("current_node"))
    key = current if current in nodes else next(reversed(nodes), None)
    branch = []
    while node := mapping(nodes.pop(str(key), None)):
        branch.append(mapping(node.get("message")))
        key = node.get("parent")
    return branch[::-1]


def _is_shown(message: Record) -> bool:
    is_hidden = mapping(message.get("metadata")).get("is_visually_hidden_from_conversation")
    return not is_hidden and message.get("recipient") in (None, "all")


def _text(message: Record) -> str:
    """Reasoning and custom instructions have no `parts`. A part may be a picture, or speech with its transcript."""
    parts = sequence(mapping(message.get("content")).get("parts"))
    texts = (string(part) or string(mapping(part).get("text")) for part in parts)
    return _CITATION_MARK.sub("", "\n\n".join(filter(None, texts)))
