"""Logs of `role` and `content`, as chat APIs take them: one message on a line, or a list of `messages`."""

from datetime import datetime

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


class Plain(Dialect):
    def __init__(self) -> None:
        super().__init__(Conversation("chat"))

    @staticmethod
    def recognises(record: Record) -> bool:
        return any(_role(entry) for entry in _entries(record))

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
