"""One day of one channel in a Slack export. Only that file is open, so names come from the profiles in it."""

import re
from collections.abc import Iterable, Iterator, Mapping

from connectors.base import Role
from connectors.conversations.json_values import first_string, mapping, sequence, string
from connectors.conversations.messages import Said
from connectors.conversations.records import Record
from connectors.text.dates import parse_time

_NOTICE = re.compile(
    r"(?:channel|group)_\w+|bot_(?:add|remove)|(?:un)?pinned_item|tombstone|message_(?:deleted|changed)"
)
_MARKUP = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")


def messages(records: Iterable[Record]) -> Iterator[Said]:
    """One for each record, so that numbers are positions in the file. A notice has no text."""
    records = list(records)
    names = {str(record["user"]): _name(record) for record in records if record.get("user") and _name(record)}
    for record in records:
        is_bot = record.get("subtype") == "bot_message" or bool(record.get("bot_id"))
        speaker = _name(record) or names.get(str(record.get("user"))) or first_string(record, "username", "user")
        text = "" if _NOTICE.fullmatch(str(record.get("subtype"))) else _plain(_text(record), names)
        stamp = str(record.get("ts"))
        yield Said(stamp, text, Role.HARNESS if is_bot else Role.HUMAN, speaker, parse_time(stamp))


def _name(record: Record) -> str | None:
    profile = mapping(record.get("user_profile") or record.get("bot_profile"))
    return first_string(profile, "real_name", "display_name", "name")


def _text(record: Record) -> str:
    """Beside a message's own text, an attachment is a preview of something that its sender did not write."""
    cards = (first_string(mapping(card), "text", "fallback", "title") for card in sequence(record.get("attachments")))
    files = filter(None, (first_string(mapping(file), "name", "title") for file in sequence(record.get("files"))))
    own = string(record.get("text")) or "\n".join(filter(None, cards))
    return "\n".join([own, *(f"[file: {name}]" for name in files)])


def _plain(text: str, names: Mapping[str, str | None]) -> str:
    def shown(found: re.Match[str]) -> str:
        sign, target, label = found.groups()
        if sign:
            return sign.replace("!", "@") + (label or names.get(target) or target).removeprefix("@")
        return f"{label} ({target})" if label and label not in target else target

    return _MARKUP.sub(shown, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
