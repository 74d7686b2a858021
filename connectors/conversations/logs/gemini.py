"""Gemini CLI's sessions, as kept under `~/.gemini/tmp/*/chats`.

A message is logged again whenever it changes, and its last record counts. `$rewindTo` takes back a message and all
after it. `$set` may list the whole history afresh, and only a message that is new there is read from it.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from connectors.base import Conversation, Role
from connectors.conversations.json_values import first_string, mapping, sequence, string
from connectors.conversations.logs import tools
from connectors.conversations.logs.content import delegated, read_content, read_prompt, text_of
from connectors.conversations.logs.dialect import Dialect, Message, UnknownRecord
from connectors.conversations.records import Line, Record

_NOTICES = ("info", "warning", "error")
_NOT_TYPED = re.compile(r"/[\w:-]+\s*\Z|<(?:session|hook)_context>")
_REFERENCED_FILES = "--- Content from referenced files ---"


class Gemini(Dialect):
    def __init__(self, first: Record) -> None:
        is_subagent = first.get("kind") == "subagent"
        super().__init__(Conversation("gemini-cli", string(first.get("sessionId")), is_subagent=is_subagent))
        self._last_lines: dict[str, int] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        keys = record.keys()
        is_header = {"sessionId", "projectHash"} <= keys or keys == {"sessionId", "startTime"}
        return is_header or (record.get("type") == "gemini" and "content" in keys)

    def messages(self, record: Record) -> list[Message]:
        if "type" in record:
            return self._read(record)
        if record.keys().isdisjoint(("sessionId", "$set", "$patch", "$rewindTo")):
            raise UnknownRecord(None)
        return [message for entry in _listed(record) for message in self._read(entry)]

    def observe(self, record: Record) -> None:
        self.title = first_string(mapping(record.get("$set")) or record, "summary") or self.title

    def may_undo(self, lines: Iterable[Line]) -> bool:
        return True

    def survey(self, lines: Iterable[Line]) -> None:
        for line in lines:
            record, ids = line.record, self._last_lines
            if "type" in record:
                ids[str(record.get("id"))] = line.number
            elif (target := record.get("$rewindTo")) is not None:
                while ids and ids.popitem()[0] != target:
                    self.undone += 1
                self.undone += 1
            for entry in _listed(record):
                ids.setdefault(str(entry.get("id")), line.number)

    def stands(self, line: Line, message: Message) -> bool:
        return message.id is None or self._last_lines.get(message.id) == line.number

    def _read(self, entry: Record) -> list[Message]:
        match entry.get("type"):
            case "user":
                typed = text_of(entry.get("displayContent") or entry.get("content")).partition(_REFERENCED_FILES)[0]
                messages = [] if _NOT_TYPED.match(typed.strip()) else read_prompt(typed)
                messages = delegated(messages) if self.conversation.is_subagent else messages
            case "gemini":
                uses = (message for call in sequence(entry.get("toolCalls")) for message in _read_call(mapping(call)))
                messages = [*read_content(entry.get("content"), Role.ASSISTANT), *uses]
            case kind if kind in _NOTICES:
                messages = []
            case kind:
                raise UnknownRecord(kind)
        return [replace(message, id=string(entry.get("id")), time=self.time(entry)) for message in messages]


def _listed(record: Record) -> list[Record]:
    return [mapping(entry) for entry in sequence((mapping(record.get("$set")) or record).get("messages"))]


def _read_call(call: Record) -> list[Message]:
    messages = [tools.call(call.get("id"), call.get("name"), call.get("args"))]
    parts = sequence(call.get("result")) or [call.get("result")]
    responses = (mapping(mapping(mapping(part).get("functionResponse")).get("response")) for part in parts)
    output = "\n".join(filter(None, (first_string(response, "output", "error") for response in responses)))
    if output or call.get("result"):
        failed = call.get("status") in ("error", "cancelled") or None
        messages.append(tools.result(call.get("id"), output or text_of(call["result"]), failed=failed))
    return messages
