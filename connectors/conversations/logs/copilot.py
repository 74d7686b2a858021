"""Copilot CLI's events, as kept under `~/.copilot/session-state`."""

from connectors.base import Conversation, Role
from connectors.conversations.json_values import mapping, sequence, string
from connectors.conversations.logs import tools
from connectors.conversations.logs.content import delegated, read_content, read_prompt
from connectors.conversations.logs.dialect import Dialect, Message, UnknownRecord
from connectors.conversations.records import Record

_FAMILIES = ("session", "assistant", "tool", "system", "subagent", "hook", "skill", "permission", "abort")


class Copilot(Dialect):
    def __init__(self) -> None:
        super().__init__(Conversation("copilot-cli"))

    @staticmethod
    def recognises(record: Record) -> bool:
        match record:
            case {"type": "session.start", "data": {"sessionId": _}}:
                return True
            case {"type": "user.message" | "assistant.message", "data": {"content": _}}:
                return True
        return False

    def messages(self, record: Record) -> list[Message]:
        data = mapping(record.get("data"))
        is_subagent = bool(record.get("agentId") or data.get("parentToolCallId"))
        match kind := record.get("type"):
            case "user.message":  # `transformedContent` adds what the harness told the model
                source = string(data.get("source")) or "user"
                messages = [] if source.startswith("skill") else read_prompt(data.get("content"))
                return delegated(messages) if is_subagent or source != "user" else messages
            case "assistant.message":
                calls = map(mapping, sequence(data.get("toolRequests")))
                return [
                    *read_content(data.get("content"), Role.HARNESS if is_subagent else Role.ASSISTANT),
                    *(tools.call(call.get("toolCallId"), call.get("name"), call.get("arguments")) for call in calls),
                ]
            case "tool.user_requested":
                return [tools.call(data.get("toolCallId"), data.get("toolName"), data.get("arguments"))]
            case "tool.execution_complete":
                return [_read_result(data)]
            case "session.compaction_complete":
                return read_content(data.get("summaryContent"), Role.HARNESS)
            case str() if kind.partition(".")[0] in _FAMILIES:
                return []
        raise UnknownRecord(kind)

    def identity(self, record: Record) -> str | None:
        return string(record.get("id"))

    def observe(self, record: Record) -> None:
        kind, data = record.get("type"), mapping(record.get("data"))
        if kind == "session.start":
            self.conversation = Conversation(self.conversation.tool, string(data.get("sessionId")))
        if kind == "session.title_changed":
            self.title = string(data.get("title"))
        if kind in ("session.start", "session.resume", "session.context_changed"):
            context = mapping(data.get("context")) or data
            self.project = string(context.get("cwd")) or self.project
            self.branch = string(context.get("branch")) or self.branch


def _read_result(data: Record) -> Message:
    result = data.get("result")
    output = (
        string(result) or string(mapping(result).get("content")) or string(mapping(data.get("error")).get("message"))
    )
    return tools.result(data.get("toolCallId"), output or "", failed=data.get("success") is False or None)
