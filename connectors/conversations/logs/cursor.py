"""Cursor's transcripts, as kept under `~/.cursor/projects/*/agent-transcripts`. They hold no results of tools."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from connectors.base import Conversation, Role
from connectors.conversations.json_values import mapping
from connectors.conversations.logs.content import read_content, read_prompt, text_of
from connectors.conversations.logs.dialect import Dialect, Message, UnknownRecord
from connectors.conversations.records import Record
from connectors.text.markup import inside

_STAMP = re.compile(r"\w+, (.+ [AP]M) \(UTC(?:([+-])(\d{1,2})(?::(\d\d))?)?\)")
_REDACTED = "[REDACTED]"


class Cursor(Dialect):
    def __init__(self) -> None:
        super().__init__(Conversation("cursor"))

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("role") == "user" and "<user_query>" in text_of(_content(record))

    def messages(self, record: Record) -> list[Message]:
        match record:
            case {"role": "user"}:  # around the query stand the open files, the rules and the time
                return read_prompt(inside(text_of(_content(record)), "user_query") or _content(record))
            case {"role": "assistant"}:
                messages = read_content(_content(record), Role.ASSISTANT)
                return [said if said.tool else _without_redactions(said) for said in messages]
            case {"type": "turn_ended"}:
                return []
        raise UnknownRecord(record.get("type"))

    def observe(self, record: Record) -> None:
        """No record tells about the session."""

    def time(self, record: Record) -> datetime | None:
        """A prompt may state it, as in `Monday, Mar 2, 2026, 9:05 AM (UTC+5:30)`."""
        if record.get("role") == "user" and (stamp := _STAMP.fullmatch(inside(text_of(_content(record)), "timestamp"))):
            local, sign, hours, minutes = stamp.groups("")
            with suppress(ValueError, OverflowError):
                zoned = f"{local} {sign or '+'}{hours:0>2}{minutes:0>2}"
                return datetime.strptime(zoned, "%b %d, %Y, %I:%M %p %z").astimezone(UTC)
        return super().time(record)


def _content(record: Record) -> object:
    return mapping(record.get("message")).get("content")


def _without_redactions(message: Message) -> Message:
    """The mark stands where the model's reasoning was."""
    return Message(message.role, message.text.replace(_REDACTED, "").strip())
