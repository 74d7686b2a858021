"""How an episode ended. What happened outranks what was claimed, so the first of these that applies is the answer:

1. The person called it off: abandoned.
2. The last word is that the work cannot go on: blocked.
3. The assistant still owed an answer: active in the log's last episode, and abandoned in any other.
4. The last test run failed, or the last word is that work remains: partial.
5. Otherwise: completed.
"""

from collections.abc import Sequence
from re import Pattern

from brain.claims.patterns import phrases
from brain.episodes.activity import Activity
from brain.episodes.drafts import WITHDRAWN, Status
from brain.episodes.messages import Message
from brain.episodes.speech import (
    BLOCKED,
    DONE,
    PLANNED,
    PROGRESS,
    REQUEST,
    THANKS,
    UNFINISHED,
    capitalized,
    without_openers,
)
from brain.episodes.titles import SENTENCE_CHARS, shorten
from brain.text.words import keywords

_CALLED_OFF = phrases(r"never ?mind|forget (?:it|about (?:it|that|this))|(?:scrap|abandon) (?:it|that|this)|give up")


def judge_outcome(
    messages: Sequence[Message], activity: Activity, *, last_tool: int, is_latest: bool, is_meeting: bool
) -> tuple[Status, str]:
    """The status and a sentence on the outcome. `last_tool` is the position of the last tool passage, or -1."""
    last = next((message for message in reversed(messages) if not THANKS.match(message.prose)), messages[-1])
    closing = [without_openers(message.prose) for message in messages[-2:] if message.is_human]
    if not is_meeting and any(map(_CALLED_OFF.match, closing)):
        return Status.ABANDONED, WITHDRAWN
    if blocker := _find_sentence(BLOCKED, last):
        return Status.BLOCKED, blocker
    failure = "The last test run failed." if activity.tests_pass is False else ""
    if not is_meeting and (_awaits_answer(last, messages) or last_tool > messages[-1].last or _is_under_way(last)):
        return Status.ACTIVE if is_latest else Status.ABANDONED, failure
    if shortfall := failure or _find_sentence(UNFINISHED, last):
        return Status.PARTIAL, shortfall
    return Status.COMPLETED, "" if is_meeting else _find_report(messages) or _summarize_activity(activity)


def _awaits_answer(last: Message, messages: Sequence[Message]) -> bool:
    """A person who only notes where the assistant's work stands is not left waiting."""
    if not last.is_human:
        return False
    texts = [without_openers(sentence.text) for sentence in last.sentences]
    is_asking = any(text.endswith("?") or REQUEST.match(text) for text in texts)
    is_remark = UNFINISHED.search(last.prose) or DONE.search(last.prose)
    return is_asking or not is_remark or all(message.is_human for message in messages)


def _find_report(messages: Sequence[Message]) -> str:
    """The latest word from the assistant on what was done. "Fixed and pushed" serves only if nothing is fuller."""
    sayings = (_find_sentence(DONE, message) for message in reversed(messages) if not message.is_human)
    reports = [text for text in sayings if text and not PLANNED.search(text)]
    return max(reports[:3], key=lambda text: len(keywords(text)) >= 4, default="")


def _is_under_way(message: Message) -> bool:
    return 0 < len(message.sentences) <= 2 and all(PROGRESS.search(sentence.text) for sentence in message.sentences)


def _find_sentence(pattern: Pattern[str], message: Message) -> str:
    texts = (without_openers(sentence.text) for sentence in message.sentences if not sentence.text.endswith((":", "?")))
    found = next((text for text in texts if pattern.search(text) and keywords(pattern.sub("", text))), None)
    return f"{shorten(capitalized(found), SENTENCE_CHARS - 1)}." if found else ""


def _summarize_activity(activity: Activity) -> str:
    count = len(activity.edited)
    changes = f"Changed {count} file{'s' * (count > 1)}" if count else "Answered"
    return f"{changes}; the last test run passed." if activity.tests_pass else f"{changes}."
