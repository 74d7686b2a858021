"""Tell what a person typed from what an agent's harness sent in their name.

In order: a compaction summary or a subagent's report is kept as the harness's; a slash command keeps only a sentence
typed after it; injected text is dropped, be it the whole block or an element inside it; the rest is the person's.

Agents add new tags with every release, so in their logs a tag need not be known: see `split_wrapped`.
"""

import html
import re

from connectors.base import Role
from connectors.conversations.json_values import embedded, render
from connectors.conversations.logs.dialect import Message
from connectors.text.markup import cut, inside, separate

_INJECTED_TAGS = (
    "system[-_]reminder|local-command-(?:stdout|stderr|caveat)|command-(?:name|message|args|contents)"
    "|bash-(?:input|stdout|stderr)|ide_(?:opened_file|selection|diagnostics)|[a-z-]{1,30}-hook|task-notification"
    "|teammate-message|system_instruction|environment_context|user_instructions|permissions instructions"
    "|collaboration_mode|skills?_instructions|skill|turn_aborted|user_shell_command|user_action|subagent_notification"
    "|codex_internal_context|goal_context|hook_prompt"
)
_ANY_TAG = r"[A-Za-z][\w:.-]{0,60}"
_COMPOUND_TAG = r"[A-Za-z]{1,30}[_-][\w-]{1,60}"
_INJECTED_OPENINGS = (
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "Stop hook feedback:",
    "# AGENTS.md instructions",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec",
    "Warning: Your account was flagged for potentially high-risk",
)
_SUMMARY_OPENINGS = (
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
)
_EDITOR_CONTEXT = re.compile(
    r"\A# (?:Context from my IDE setup|Files mentioned by the user):.*?## My request for Codex:", re.DOTALL
)
_IMAGE_TAG = re.compile(r"</?image(?: name=[^<>]{0,40})?>")


def from_user(text: str, speaker: str | None = None) -> list[Message]:
    """What is worth keeping of one block of text in the user's role, and who really wrote it."""
    text = text.strip()
    if report := _report(text):
        return [Message(Role.HARNESS, report)]
    typed = _typed(text)
    return [Message(Role.HUMAN, typed, speaker)] if typed else []


def split_wrapped(message: Message) -> list[Message]:
    """In an agent's log, take from the person what stands in tags of any name. It stays searchable as the harness's.

    That is a block of nothing but elements. Beside typed words it is only an element with a name such as
    `session_note`, at the start of a line, since people paste HTML and talk about tags.
    """
    if message.role is not Role.HUMAN:
        return [message]
    if not cut(message.text, _ANY_TAG).strip():
        return [Message(Role.HARNESS, message.text)]
    wrapped, typed = separate(message.text, _COMPOUND_TAG)
    parts = [Message(Role.HARNESS, wrapped), Message(Role.HUMAN, typed, message.speaker)]
    return [part for part in parts if part.text]


def _report(text: str) -> str:
    if text.startswith(_SUMMARY_OPENINGS):
        return text
    if text.startswith("<task-notification>"):
        return html.unescape(inside(text, "result"))
    if text.startswith("<subagent_notification>"):
        return render(embedded(inside(text, "subagent_notification")))
    if text.startswith("<teammate-message"):
        return text.partition(">")[2].removesuffix("</teammate-message>").strip()
    return ""


def _typed(text: str) -> str:
    if text.startswith("<command-"):
        arguments = inside(text, "command-args")
        return f"{inside(text, 'command-name')} {arguments}" if len(arguments.split()) > 2 else ""
    if text.startswith("<task-notification>") or _IMAGE_TAG.fullmatch(text):
        return ""
    rest = cut(_EDITOR_CONTEXT.sub("", text), _INJECTED_TAGS).strip()
    return "" if rest.startswith(_INJECTED_OPENINGS) else rest
