"""Claude Code's session logs, as kept under `~/.claude/projects`."""

from dataclasses import replace

from connectors.base import Conversation, Role
from connectors.conversations.json_values import first_string, mapping, sequence, string
from connectors.conversations.logs.answers import read_answer
from connectors.conversations.logs.content import delegated, read_content, read_prompt, text_of
from connectors.conversations.logs.dialect import Dialect, Message, UnknownRecord
from connectors.conversations.records import Record

# From the least to the most deliberate.
_TITLE_KEYS = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
_BOOKKEEPING = (
    *_TITLE_KEYS,
    *("system", "progress", "result", "attachment", "queue-operation", "last-prompt", "mode", "permission-mode"),
    *("file-history-snapshot", "attribution-snapshot", "pr-link", "tag", "worktree-state", "content-replacement"),
    *("agent-name", "agent-color", "agent-setting"),
)


class ClaudeCode(Dialect):
    def __init__(self) -> None:
        super().__init__(Conversation("claude-code"))
        self._titles: dict[str, str] = {}
        self._has_spoken = False

    @staticmethod
    def recognises(record: Record) -> bool:
        if record.get("type") in ("user", "assistant"):
            return "content" in mapping(record.get("message"))
        return "type" in record and not record.keys().isdisjoint(("parentUuid", "leafUuid", "isSnapshotUpdate"))

    def messages(self, record: Record) -> list[Message]:
        message = mapping(record.get("message"))
        match record:
            case {"type": "user"}:
                return _from_user(record, message.get("content"))
            case {"type": "assistant"}:
                is_notice = record.get("isApiErrorMessage") or message.get("model") == "<synthetic>"
                return [] if is_notice else read_content(message.get("content"), Role.ASSISTANT)
            case {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt} as queued}:
                # What is typed while the agent works is logged here and nowhere else.
                return _from_user({**record, **queued}, prompt)
            case {"type": kind} if kind in _BOOKKEEPING:
                return []
        raise UnknownRecord(record.get("type"))

    def identity(self, record: Record) -> str | None:
        return string(record.get("uuid"))

    def observe(self, record: Record) -> None:
        self.project = string(record.get("cwd")) or self.project
        self.branch = string(record.get("gitBranch")) or self.branch
        if (key := _TITLE_KEYS.get(str(record.get("type")))) and (title := string(record.get(key))):
            self._titles[key] = title
            self.title = first_string(self._titles, *reversed(_TITLE_KEYS.values()))
        if record.get("type") in ("user", "assistant"):
            self._observe_session(record)
            self._has_spoken = True

    def _observe_session(self, record: Record) -> None:
        session, known = first_string(record, "sessionId", "session_id"), self.conversation
        if record.get("isSidechain") and not self._has_spoken:
            # A subagent's lines carry its parent's session id.
            self.conversation = Conversation(known.tool, string(record.get("agentId")), session, is_subagent=True)
        elif session and session != known.session_id and not known.is_subagent:
            # A resumed log opens with lines copied from the session that it resumes.
            parent = string(mapping(record.get("forkedFrom")).get("sessionId")) or known.session_id
            self.conversation = replace(known, session_id=session, parent_id=parent)


def _from_user(record: Record, content: object) -> list[Message]:
    if record.get("isCompactSummary"):
        return [Message(Role.HARNESS, text_of(content))]
    blocks = sequence(content)
    answers = [read_answer(mapping(block), record.get("toolUseResult")) for block in blocks]
    if any(answers):  # a subagent's questions go to the person too
        return [said for block, answer in zip(blocks, answers, strict=True) for said in answer or read_prompt([block])]
    messages = read_prompt(content)
    if record.get("isMeta"):
        return [message for message in messages if message.role is not Role.HUMAN]
    is_person = mapping(record.get("origin")).get("kind") in (None, "human") and not record.get("isSidechain")
    return messages if is_person else delegated(messages)
