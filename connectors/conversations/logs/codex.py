"""Codex's rollout files, as kept under `~/.codex/sessions`.

Each message is logged twice: as a `response_item`, which the model sees, and as an `event_msg`, for the screen. Only
the first is read. The earliest versions wrote the items bare, without that envelope.

A rollback takes back the last few turns, each of which began with a prompt. Their lines stay in the file.
"""

from collections.abc import Iterable

from connectors.base import Conversation, Role
from connectors.conversations.json_values import embedded, first_string, mapping, sequence, string
from connectors.conversations.logs import tools
from connectors.conversations.logs.content import delegated, read_content, read_prompt, text_of
from connectors.conversations.logs.dialect import Dialect, Message, UnknownRecord
from connectors.conversations.records import JsonLines, Line, Record

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_SILENT = (
    *("session_meta", "event_msg", "turn_context", "reasoning", "ghost_snapshot", "compaction", "tool_search_output"),
    *("world_state", "token_usage_record", "retained_context", "security_risk_score", "realtime_item"),
    *("inter_agent_communication_metadata", "context_compaction", "compaction_summary"),
)
_ROLLBACK = "thread_rolled_back"


class Codex(Dialect):
    def __init__(self, first: Record) -> None:
        """Only the file's first record says whether its user is a person or a parent agent."""
        meta = mapping(first.get("payload")) if first.get("type") == "session_meta" else {}
        subagent = mapping(meta.get("source")).get("subagent")
        spawn = mapping(mapping(subagent).get("thread_spawn"))
        parent = string(spawn.get("parent_thread_id")) or string(meta.get("forked_from_id"))
        super().__init__(Conversation("codex", string(meta.get("id")), parent, is_subagent=subagent is not None))
        self._rolled_back: list[range] = []

    @staticmethod
    def recognises(record: Record) -> bool:
        is_enveloped = record.get("type") in _ENVELOPES and isinstance(record.get("payload"), dict)
        return is_enveloped or record == {"record_type": "state"}

    def messages(self, record: Record) -> list[Message]:
        item = mapping(record.get("payload")) if record.get("type") == "response_item" else record
        match item:
            case {"type": "message", "role": "user", "content": content}:
                messages = _read_user(item, content)
                return delegated(messages) if self.conversation.is_subagent else messages
            case {"type": "message", "role": "assistant", "content": content}:
                return read_content(content, Role.ASSISTANT)
            case {"type": "agent_message", "content": content}:
                return read_content(content, Role.HARNESS, string(item.get("author")))
            case {"type": "inter_agent_communication", "payload": dict(sent)}:
                return read_content(sent.get("content"), Role.HARNESS, string(sent.get("author")))
            case {"type": "compacted", "payload": {"message": str(summary)}}:
                return [Message(Role.HARNESS, summary)]
            case {"type": str(kind)} if kind.endswith("_call"):
                return [_call(item, kind)]
            case {"type": str(kind)} if kind.endswith("_call_output"):
                return [_result(item)]
            case {"type": kind} if kind in (*_SILENT, "message", "compacted"):
                return []
            case {"record_type": "state"} | {"id": _, "instructions": _}:
                return []
        raise UnknownRecord(item.get("type"))

    def observe(self, record: Record) -> None:
        payload = mapping(record.get("payload"))
        if record.get("type") in ("session_meta", "turn_context"):
            self.project = string(payload.get("cwd")) or self.project
            self.branch = string(mapping(payload.get("git")).get("branch")) or self.branch
        elif payload.get("type") == "thread_name_updated":
            self.title = string(payload.get("thread_name"))

    def may_undo(self, lines: Iterable[Line]) -> bool:
        return any(mapping(line.record.get("payload")).get("type") == _ROLLBACK for line in lines)

    def survey(self, lines: Iterable[Line]) -> None:
        if isinstance(lines, JsonLines) and not lines.mention(_ROLLBACK):
            return
        turns: list[int] = []
        for line in lines:
            match line.record:
                case {"payload": {"type": "thread_rolled_back", "num_turns": int(count)}} if count > 0 and turns:
                    self._rolled_back.append(range(turns[-count:][0], line.number))
                    self.undone += len(turns[-count:])
                    del turns[-count:]
                case record if _starts_turn(record):
                    turns.append(line.number)

    def stands(self, line: Line, message: Message) -> bool:
        return not any(line.number in lines for lines in self._rolled_back)


def _starts_turn(record: Record) -> bool:
    match record:
        case {"type": "response_item", "payload": {"type": "message", "role": "user", "content": content} as item}:
            has_picture = any(mapping(block).get("type") == "input_image" for block in sequence(content))
            return has_picture or any(message.role is Role.HUMAN for message in _read_user(item, content))
        case {"type": "response_item", "payload": {"type": "agent_message"}} | {"type": "inter_agent_communication"}:
            return True
    return False


def _read_user(item: Record, content: object) -> list[Message]:
    """Newer versions give the kind of each block, and so tell of injected text that has no tag."""
    kinds = sequence(mapping(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds"))
    if not isinstance(content, list) or len(kinds) != len(content):
        return read_prompt(content)
    typed: list[object] = []
    injected: list[object] = []
    for block, kind in zip(content, kinds, strict=True):
        (typed if str(kind).startswith(("user.", "unknown")) else injected).append(block)
    return [*delegated(read_prompt(injected)), *read_prompt(typed)]


def _call(item: Record, kind: str) -> Message:
    arguments = item.get("arguments") or item.get("input") or item.get("action")
    return tools.call(first_string(item, "call_id", "id"), item.get("name") or kind.removesuffix("_call"), arguments)


def _result(item: Record) -> Message:
    match embedded(item.get("output")):
        case {"output": str(output), "metadata": {"exit_code": int(code)}}:
            return tools.result(item.get("call_id"), output, failed=code != 0)
        case {"content": str(output), "success": bool(success)}:
            return tools.result(item.get("call_id"), output, failed=not success)
    return tools.result(item.get("call_id"), text_of(item.get("output")))
