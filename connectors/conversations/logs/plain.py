"""Logs of `role` and `content`, as chat APIs take them: one message on a line, or a list of `messages`."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from connectors.base import Conversation, Role
from connectors.conversations.json_values import first_string, mapping, sequence, string
from connectors.conversations.logs import tools
from connectors.conversations.logs.content import read_content, text_of
from connectors.conversations.logs.dialect import Dialect, Message, UnknownRecord
from connectors.conversations.records import Record
from connectors.text.dates import parse_time

_ROLES = {
    **dict.fromkeys(("user", "human", "customer", "participant"), Role.HUMAN),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "agent"), Role.ASSISTANT),
    **dict.fromkeys(("tool", "function"), Role.TOOL),
    **dict.fromkeys(("system", "developer"), Role.HARNESS),
}
_CONTENT_KEYS = ("content", "text", "parts", "message", "tool_calls")
_TIME_KEYS = ("timestamp", "created_at", "createdAt", "time", "ts", "date")
_CHAT_KEYS = {
    *_CONTENT_KEYS,
    *_TIME_KEYS,
    "role",
    "name",
    "speaker",
    "author",
    "type",
    "model",
    "project",
    "cwd",
    "branch",
}


class Plain(Dialect):
    def __init__(self) -> None:
        super().__init__(Conversation("chat"))

    @staticmethod
    def recognises(records: Sequence[Record]) -> bool:
        """A list of people has roles too, and reading it as a chat would lose its other fields.

        So half of the records must have a role that speaks in chats. If they have other text, they must also behave as
        a chat does: their roles are known, and they have times or an assistant answers.
        """
        found = [_entries(record) for record in records]
        if not found or 2 * sum(any(map(_speaks, entries)) for entries in found) < len(found):
            return False
        entries = [entry for listed in found for entry in listed]
        if not any(map(_has_other_text, entries)):
            return True
        roles = [_role(entry) for entry in entries]
        is_timed = any(not record.keys().isdisjoint(_TIME_KEYS) for record in records)
        return 4 * roles.count(None) < len(roles) and (is_timed or (Role.HUMAN, Role.ASSISTANT) in pairwise(roles))

    def messages(self, record: Record) -> list[Message]:
        if not (entries := _entries(record)):
            raise UnknownRecord(record.get("type"))
        return [message for entry in entries for message in _read(entry)]

    def time(self, record: Record) -> datetime | None:
        return next(filter(None, (parse_time(record.get(key)) for key in _TIME_KEYS)), None)

    def observe(self, record: Record) -> None:
        self.project = first_string(record, "project", "cwd") or self.project
        self.branch = string(record.get("branch")) or self.branch
        if self.conversation.session_id is None:
            self.conversation = Conversation("chat", first_string(record, "session_id", "sessionId", "conversation_id"))


def _entries(record: Record) -> list[Record]:
    listed = map(mapping, sequence(record.get("messages") or record.get("")))
    candidates = [record, mapping(record.get("message")), *listed]
    return [entry for entry in candidates if string(entry.get("role")) and not entry.keys().isdisjoint(_CONTENT_KEYS)]


def _role(entry: Record) -> Role | None:
    return _ROLES.get(entry["role"].strip().lower())


def _speaks(entry: Record) -> bool:
    return _role(entry) is not None and entry["role"].strip().lower() != "developer"


def _has_other_text(entry: Record) -> bool:
    return any(string(value) and key not in _CHAT_KEYS and key[-2:].lower() != "id" for key, value in entry.items())


def _read(entry: Record) -> list[Message]:
    content = next((entry[key] for key in _CONTENT_KEYS[:-1] if entry.get(key) is not None), None)
    content = mapping(content).get("content", content)
    speaker = first_string(entry, "name", "speaker", "author")
    match _role(entry):
        case Role.HARNESS:
            return []
        case Role.TOOL:
            return [
                tools.result(entry.get("tool_call_id"), text_of(content), failed=entry.get("is_error") is True or None)
            ]
        case None:  # searchable, but nothing says that a person wrote it
            return read_content(content, Role.HARNESS, speaker or entry["role"])
        case role:
            return [*read_content(content, role, speaker), *map(_call, sequence(entry.get("tool_calls")))]


def _call(value: object) -> Message:
    call = mapping(value)
    function = mapping(call.get("function")) or call
    return tools.call(call.get("id"), function.get("name"), function.get("arguments"))
