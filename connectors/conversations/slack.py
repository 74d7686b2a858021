"""One day of one channel in a Slack export. Names come from the profiles in it, and from `users.json`.

A thread's replies follow the message that they answer. What a person forwards, or Slack shows of a link, is not theirs.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from connectors.base import Role, Source
from connectors.cleaning import one_line
from connectors.conversations.json_values import first_string, mapping, sequence, string
from connectors.conversations.messages import Said
from connectors.conversations.records import Record
from connectors.conversations.slack_blocks import write_blocks, write_card
from connectors.decoding import decode
from connectors.text.dates import parse_time

_NOTICE = re.compile(
    r"(?:channel|group)_\w+|bot_(?:add|remove)|(?:un)?pinned_item|tombstone|message_(?:deleted|changed)"
)
_MARKUP = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")
_STRUCK = re.compile(r"(?<![\w~/])~([^\s~](?:[^~\n]{0,500}[^\s~])?)~(?![\w~])")
_OPENING_CHARS = 80

Names = Mapping[str, str | None]


def read_people(data: bytes) -> dict[str, str]:
    """The names in an export's `users.json`, by their ids."""
    try:
        users = list(map(mapping, sequence(json.loads(decode(data)))))
    except (ValueError, RecursionError):
        return {}
    names = {str(user.get("id")): _pick_name(user.get("profile")) or _pick_name(user) for user in users}
    return {id: name for id, name in names.items() if name}


def messages(records: Iterable[Record], source: Source) -> Iterator[tuple[int, list[Said]]]:
    """What each record says, with its position in the file."""
    numbered = list(enumerate(records, start=1))
    names: dict[str, str | None] = dict(source.load_people())
    names |= {str(record["user"]): _name(record) for _, record in numbered if record.get("user") and _name(record)}
    threads = defaultdict(list)
    for number, record in numbered:
        threads[str(record.get("thread_ts") or number)].append((number, record))
    for stamp, thread in threads.items():
        opening = next((record for _, record in thread if str(record.get("ts")) == stamp), None)
        for number, record in thread:
            is_reply = record.get("thread_ts") and record is not opening
            yield number, _read(record, names, _describe_thread(stamp, opening, names) if is_reply else None)


def is_notice(record: Record) -> bool:
    """Whether it only tells that someone joined, pinned a message or the like."""
    return bool(_NOTICE.fullmatch(str(record.get("subtype"))))


def _read(record: Record, names: Names, caption: str | None) -> list[Said]:
    if is_notice(record):
        return []
    is_bot = record.get("subtype") == "bot_message" or bool(record.get("bot_id"))
    speaker = _name(record) or names.get(str(record.get("user"))) or first_string(record, "username", "user")
    cards = [mapping(card) for card in sequence(record.get("attachments"))]
    own = [_own_text(record), *(write_card(card) for card in cards if is_bot), *_list_files(record)]
    parts = [(Role.HARNESS if is_bot else Role.HUMAN, speaker, "\n".join(filter(None, own)))]
    parts += [(Role.HARNESS, *_describe_card(card)) for card in cards if not is_bot and write_card(card)]
    stamp = str(record.get("ts"))
    return [
        Said(stamp, _plain(text, names), role, who, parse_time(stamp), caption=caption) for role, who, text in parts
    ]


def _own_text(record: Record) -> str:
    """A person's blocks repeat their text. An app's blocks are what is shown, and its text is for notifications."""
    text, blocks = string(record.get("text")) or "", sequence(record.get("blocks"))
    if text and all(mapping(block).get("type") == "rich_text" for block in blocks):
        return text
    shown = write_blocks(blocks)
    return shown if " ".join(text.split()) in " ".join(shown.split()) else f"{text}\n{shown}"


def _describe_card(card: Record) -> tuple[str, str]:
    """Its speaker and its text."""
    if card.get("is_share") or card.get("is_msg_unfurl"):
        author = first_string(card, "author_name", "author_subname") or "someone"
        return f"{author} (forwarded)", f"Forwarded from {author}: {write_card(card)}"
    return "attachment", write_card(card)


def _list_files(record: Record) -> Iterator[str]:
    """An export holds no file, but it has the start of a snippet, a post or a mail."""
    for file in map(mapping, sequence(record.get("files"))):
        if name := first_string(file, "name", "title"):
            yield f"[file: {name}]"
        yield first_string(file, "plain_text", "preview") or ""


def _describe_thread(stamp: str, opening: Record | None, names: Names) -> str:
    if opening and (words := one_line(_plain(_own_text(opening), names), _OPENING_CHARS)):
        return f"Reply to: {words}"
    began = parse_time(stamp)
    return f"Reply in a thread of {began:%Y-%m-%d %H:%M} UTC" if began else "Reply in a thread"


def _name(record: Record) -> str | None:
    return _pick_name(record.get("user_profile") or record.get("bot_profile"))


def _pick_name(profile: object) -> str | None:
    return first_string(mapping(profile), "real_name", "display_name", "name")


def _plain(text: str, names: Names) -> str:
    def shown(found: re.Match[str]) -> str:
        sign, target, label = found.groups()
        if sign == "!" and target.startswith("date^"):
            return label or target
        if sign:
            return sign.replace("!", "@") + (label or names.get(target) or target).removeprefix("@")
        return f"{label} ({target})" if label and label not in target else target

    text = _MARKUP.sub(shown, _STRUCK.sub(r"~~\1~~", text))
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
