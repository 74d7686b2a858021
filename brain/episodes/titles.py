"""An episode's title and goal.

A request is quoted, since it is the goal. Other talk gives only its keywords, so no ordinary sentence is copied.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

from brain.episodes.messages import Message
from brain.episodes.speech import INJECTION, REQUEST, capitalized, phrases, without_openers
from brain.episodes.words import keywords

TITLE_CHARS = 80
SENTENCE_CHARS = 200

_TROUBLE = phrases(
    r"errors?|fail(?:s|ed|ing|ures?)?|broken|crash(?:es|ed|ing)?|bug|times? out|(?:does not|doesn't) work"
)
_QUESTION = re.compile(r"(?:what|why|how|where|which|when|who|is|are|do|does|did|should|would)\b.*\?$", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(r"[,;:] | [\u2014(-]| (?=(?:and|but|so|because|since|which|that|if|when|with|for|to)\b)")
_LOOSE_END = re.compile(r"(?:\s+(?:a|an|the|and|or|of|to|in|on|at|for|with|by|from|is|are|please)|[\s.,;:!?])+$")
_REWORDINGS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"^(?:take|have) a look at", "look at"),
        (r"^(?:give|show|tell) me", "show"),
        (r"^help me (?:to )?", ""),
        (r"^what (?:is|are)(?= the)", "explain"),
        (r"(?<=\s)@(?=[.\w])", ""),
    )
]


def goal_of(said: Sequence[Message], rarity: dict[str, float], *, is_meeting: bool) -> str:
    """What was asked for, or failing that, what was talked about."""
    people = [message for message in said if message.is_human]
    if not is_meeting and people:
        if request := _request(people[0]):
            return shortened(capitalized(request), SENTENCE_CHARS)
        if _TROUBLE.search(people[0].prose):
            return f"Investigate trouble with {_subjects(said, rarity)}"
    return f"Discuss {_subjects(said, rarity)}"


def title_of(goal: str, commit_subject: str | None) -> str:
    return shortened(capitalized(commit_subject or goal), TITLE_CHARS)


def shortened(text: str, limit: int) -> str:
    """Cut at the last clause that fits, or else at a word."""
    if len(text) > limit:
        breaks = [found.start() for found in _CLAUSE_BREAK.finditer(text, limit // 3, limit)]
        text = text[: breaks[-1]] if breaks else text[:limit].rsplit(" ", 1)[0]
    return _LOOSE_END.sub("", text)


def rarities(episodes: Sequence[Sequence[Message]]) -> dict[str, float]:
    """How well each word tells one of a conversation's episodes from the others."""
    spread = Counter(word for said in episodes for word in {word.lower() for word in _keywords(said)})
    return {word: math.log(1 + len(episodes) / count) for word, count in spread.items()}


def _request(message: Message) -> str | None:
    texts = [without_openers(each.text) for each in message.sentences[:6] if not INJECTION.search(each.text)]
    requests = [found["action"] for text in texts if (found := REQUEST.match(text))]
    request = next((text for text in [*requests, *filter(_QUESTION.match, texts)] if keywords(text)), None)
    for pattern, replacement in _REWORDINGS:
        request = request and pattern.sub(replacement, request)
    return request


def _subjects(said: Sequence[Message], rarity: dict[str, float]) -> str:
    words = [word for word in _keywords(said) if len(word) <= 24]
    counts = Counter(word.lower() for word in words)
    spelling = {word.lower(): word for word in sorted(words)}  # lower case sorts last, and so wins where it occurs
    ranked = sorted(counts, key=lambda word: -counts[word] * rarity[word])
    distinct = {word.removesuffix("s"): spelling[word] for word in reversed(ranked[:6])}
    *others, last = list(distinct.values())[::-1][:3] or ["nothing in particular"]
    return f"{', '.join(others)} and {last}" if others else last


def _keywords(said: Sequence[Message]) -> list[str]:
    return [word for message in said for word in keywords(message.prose)]
