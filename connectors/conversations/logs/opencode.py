"""A session of OpenCode, as `opencode export` prints it: its `info`, and messages that each have `info` and `parts`."""

from collections.abc import Iterable
from datetime import datetime

from connectors.base import Conversation, Role
from connectors.conversations.json_values import first_string, mapping, sequence, string
from connectors.conversations.logs import tools
from connectors.conversations.logs.content import delegated, read_content, read_prompt, text_of
from connectors.conversations.logs.dialect import Dialect, Message, UnknownRecord
from connectors.conversations.records import Line, Record
from connectors.text.dates import parse_time


class OpenCode(Dialect):
    def __init__(self, export: Record) -> None:
        session = mapping(export.get("info"))
        parent = string(session.get("parentID"))
        super().__init__(Conversation("opencode", string(session.get("id")), parent, is_subagent=parent is not None))
        self.title = string(session.get("title"))
        self.project = string(session.get("directory")) or string(mapping(session.get("location")).get("directory"))
        self._reverted_to = string(mapping(session.get("revert")).get("messageID"))
        self._end: int | None = None

    def messages(self, record: Record) -> list[Message]:
        info = _info(record)
        parts = [mapping(part) for part in sequence(record.get("parts") or record.get("content"))]
        match kind := info.get("role") or info.get("type"):
            case "user":  # a synthetic part is a file or a reminder that OpenCode added
                typed = [part for part in parts if not (part.get("synthetic") or part.get("ignored"))]
                messages = read_prompt(typed or record.get("text"))
                return delegated(messages) if self.conversation.is_subagent else messages
            case "assistant":
                role = Role.HARNESS if info.get("summary") is True else Role.ASSISTANT
                return [message for part in parts for message in _read_part(part, role)]
        raise UnknownRecord(kind)

    def observe(self, record: Record) -> None:
        """The export's own `info` has told all."""

    def identity(self, record: Record) -> str | None:
        return string(_info(record).get("id"))

    def time(self, record: Record) -> datetime | None:
        return parse_time(mapping(_info(record).get("time")).get("created"))

    def survey(self, lines: Iterable[Line]) -> None:
        for line in lines if self._reverted_to else ():
            if self.identity(line.record) == self._reverted_to:
                self._end = line.number
            self.undone += self._end is not None

    def stands(self, line: Line, message: Message) -> bool:
        return self._end is None or line.number < self._end


def _info(record: Record) -> Record:
    """Version 2 has no envelope."""
    return mapping(record.get("info")) or record


def _read_part(part: Record, role: Role) -> list[Message]:
    if part.get("type") != "tool":
        return read_content(part, role)
    state, call_id = mapping(part.get("state")), first_string(part, "callID", "id")
    messages = [tools.call(call_id, first_string(part, "tool", "name"), state.get("input"))]
    if state.get("status") in ("completed", "error"):
        failed = state["status"] == "error" or bool(mapping(state.get("metadata")).get("exit"))
        output = first_string(state, "output", "error") or string(mapping(state.get("error")).get("message"))
        messages.append(tools.result(call_id, output or text_of(state.get("content")), failed=failed))
    return messages
