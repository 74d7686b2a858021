"""What a person says inside a tool's result in Claude Code: an answer to a question, or a reason for refusing a tool.

Any file or page could hold the same words, so they count only at the very start of a result that the record does not
show to be another tool's.
"""

import re

from connectors.base import Role
from connectors.conversations.json_values import mapping, string
from connectors.conversations.logs import tools
from connectors.conversations.logs.content import text_of
from connectors.conversations.logs.dialect import Message
from connectors.conversations.records import Record
from connectors.text.markup import cut

_ANSWERED = ("User has answered your questions:", "Your questions have been answered:")
_ANSWER = re.compile(r'"="(.*?)"(?=, "|\. You can now| selected preview:| (?:user )?notes:|\.?\s*\Z)', re.DOTALL)
_REFUSED = ("The user doesn't want to proceed with this tool use.", "Permission for this tool use was denied.")
_REASON = re.compile(r"(?:the user said|The user provided the following reason for the rejection):(.*)", re.DOTALL)
_ADVICE = "\n\nNote: The user's next message"


def read_answer(block: Record, details: object) -> list[Message]:
    """The result, and then what the person said, or nothing if they said nothing. `details` is `toolUseResult`."""
    if block.get("type") != "tool_result":
        return []
    text = cut(text_of(block.get("content")), "system-reminder").strip()
    if block.get("is_error") and text.startswith(_REFUSED) and (reason := _REASON.search(text)):
        outcome, said = "(refused)", [reason[1].partition(_ADVICE)[0]]
    elif text.startswith(_ANSWERED) and (details is None or "answers" in mapping(details)):
        outcome, said = "(answered)", _list_answers(mapping(details)) or _ANSWER.findall(text)
    else:
        return []
    words = "\n\n".join(filter(None, map(str.strip, said)))
    result = tools.result(block.get("tool_use_id"), outcome, failed=bool(block.get("is_error")))
    return [result, Message(Role.HUMAN, words)] if words else []


def _list_answers(details: Record) -> list[str]:
    notes = (mapping(annotation).get("notes") for annotation in mapping(details.get("annotations")).values())
    answers = (
        ", ".join(map(str, got)) if isinstance(got, list) else got for got in mapping(details.get("answers")).values()
    )
    return list(filter(None, map(string, [*answers, *notes])))
