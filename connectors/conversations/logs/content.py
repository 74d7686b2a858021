"""Read a message's content: a string, or the typed blocks that model APIs share."""

import json
from collections.abc import Iterator

from connectors.base import Role
from connectors.conversations.json_values import first_string
from connectors.conversations.logs import harness, tools
from connectors.conversations.logs.dialect import Message
from connectors.conversations.records import Record
from connectors.text.markup import cut

_TEXT_TYPES = (None, "text", "input_text", "output_text")


def read_content(content: object, role: Role, speaker: str | None = None) -> list[Message]:
    """The messages in content that was sent as `role`. Reasoning and images are not among them."""
    return _joined([message for block in _blocks(content) for message in _read_block(block, role, speaker)])


def read_prompt(content: object) -> list[Message]:
    """The messages in what an agent's harness sent in the user's role."""
    messages = [message for block in _blocks(content) for message in _read_block(block, Role.HUMAN, None)]
    return _joined([part for message in messages for part in harness.split_wrapped(message)])


def text_of(content: object) -> str:
    if isinstance(content, dict) and "text" not in content:
        return json.dumps(content, ensure_ascii=False)
    return "\n".join(filter(None, map(_text, _blocks(content))))


def _blocks(content: object) -> Iterator[Record]:
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict):
            yield block
        elif isinstance(block, str | int):
            yield {"text": str(block)}


def _text(block: Record) -> str:
    is_text = block.get("type") in _TEXT_TYPES and not block.get("thought")
    return (first_string(block, "text") or "") if is_text else ""


def _read_block(block: Record, role: Role, speaker: str | None) -> list[Message]:
    match block.get("type"):
        case "tool_use" | "server_tool_use" | "mcp_tool_use":
            return [tools.call(block.get("id"), block.get("name"), block.get("input"))]
        case "tool_result" | "mcp_tool_result":
            failed = bool(block["is_error"]) if "is_error" in block else None
            return [tools.result(block.get("tool_use_id"), text_of(block.get("content")), failed=failed)]
    if role is Role.HUMAN:
        return harness.from_user(_text(block), speaker)
    text = cut(_text(block), "think|thinking|system-reminder|oai-mem-citation").strip()
    return [Message(role, text, speaker)] if text else []


def _joined(messages: list[Message]) -> list[Message]:
    """Neighbouring blocks of text by one author are one message."""
    joined: list[Message] = []
    for message in messages:
        if joined and message.tool is None and joined[-1].role is message.role:
            joined[-1] = Message(message.role, f"{joined[-1].text}\n\n{message.text}", message.speaker)
        else:
            joined.append(message)
    return joined


def delegated(messages: list[Message]) -> list[Message]:
    """In a subagent's log the user is the parent agent."""
    return [Message(Role.HARNESS, said.text) if said.role is Role.HUMAN else said for said in messages]
