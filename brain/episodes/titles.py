"""An episode's title and goal.

A request, a decision or a reported change is quoted, since it is the goal.
Other talk gives only its keywords, so no ordinary sentence is copied.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

from brain.claims.injection import has_injection
from brain.claims.patterns import phrases
from brain.episodes.messages import Message
from brain.episodes.speech import ACTIONS, REQUEST, capitalized, without_openers
from brain.text.words import keywords

TITLE_CHARS = 80
SENTENCE_CHARS = 200

_TROUBLE = phrases(
    r"errors?|fail(?:s|ed|ing|ures?)?|broken|crash(?:es|ed|ing)?|bug|times? out|(?:does not|doesn't) work"
)
_QUESTION = re.compile(r"(?:what|why|how|where|which|when|who|is|are|do|does|did|should|would)\b.*\?$", re.IGNORECASE)
_DECISION = re.compile(r"(?:we(?:'ve| have)? (?:decided|agreed) to|decision:) (.{8,}[^?])$", re.IGNORECASE)
_REPORT = re.compile(r"(?:I(?:'ve| have)? )?(\w+ed) ((?:the|an?) .+?)(?: in \S+/.*)?$")
_NOUN = re.compile(r"\b(?:the|an?|our|your|my|of|about) (?=([\w-]+(?: [\w-]+)?))", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(r"[,;:] | [\u2014(-]| (?=(?:and|but|so|because|since|which|that|if|when|with|via|for|to)\b)")
_LOOSE_END = re.compile(r"(?:\s+(?:a|an|the|and|or|of|to|in|on|at|for|with|by|from|is|are|please)|[\s.,;:!?])+$")
_REWORDINGS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"^(?:take|have) a look at", "look at"),
        (r"^(?:give|show|tell) me", "show"),
        (r"^help me (?:to )?", ""),
        (r"^what (?:is|are)(?= the)", "explain"),
        (r"^(?=(?:is|are) there )(is|are) there (.+?)\??$", r"check for \2"),
        (r" ?https?://\S+", ""),
        (r"(?<=\s)@(?=[.\w])", ""),
    )
]


def write_title_and_goal(
    messages: Sequence[Message], rarity: dict[str, float], *, commit_subject: str | None, is_meeting: bool
) -> tuple[str, str]:
    """The title and the goal. A commit's subject makes the best title, and a request the best goal."""
    opening = next((message for message in messages if message.is_human), None)
    request = None if is_meeting or not opening else _find_request(opening)
    is_trouble = not is_meeting and opening and _TROUBLE.search(opening.text)
    subjects = f"{'Investigate trouble with' if is_trouble else 'Discuss'} {_name_subjects(messages, rarity)}"
    goal = capitalized(request or commit_subject or _find_decision(messages) or _find_change(messages) or subjects)
    return shorten(commit_subject or goal, TITLE_CHARS), shorten(goal, SENTENCE_CHARS)


def shorten(text: str, limit: int) -> str:
    """Cut at the last clause that fits, or else at a word."""
    if len(text) > limit:
        breaks = [found.start() for found in _CLAUSE_BREAK.finditer(text, limit // 3, limit)]
        text = text[: breaks[-1]] if breaks else text[:limit].rsplit(" ", 1)[0]
        text = text[: text.index("(")] if text.count("(") > text.count(")") else text
    return _LOOSE_END.sub("", text)


def measure_rarity(episodes: Sequence[Sequence[Message]]) -> dict[str, float]:
    """How well each word tells one of a conversation's episodes from the others."""
    spread = Counter(word for messages in episodes for word in {word.lower() for word in _keywords(messages)})
    return {word: math.log(1 + len(episodes) / count) for word, count in spread.items()}


def _find_request(message: Message) -> str | None:
    opening = [sentence.text for sentence in message.sentences[:6]]
    texts = [without_openers(text) for text in opening if not has_injection(text)]
    requests = [match["action"] for match in map(REQUEST.match, texts) if match]
    request = next((text for text in [*requests, *filter(_QUESTION.match, texts)] if keywords(text)), None)
    for pattern, replacement in _REWORDINGS:
        request = request and pattern.sub(replacement, request)
    return request


def _find_decision(messages: Sequence[Message]) -> str | None:
    written = [message for message in messages if not message.is_speech]
    texts = (without_openers(sentence.text) for message in written for sentence in message.sentences)
    found = next(filter(None, map(_DECISION.match, texts)), None)
    return found[1] if found else None


def _find_change(messages: Sequence[Message]) -> str | None:
    """The first change that the assistant reported, as an order: "I fixed the parser" gives "fix the parser"."""
    texts = (sentence.text for message in messages if not message.is_human for sentence in message.sentences[:2])
    for found in filter(None, map(_REPORT.match, texts)):
        if verb := next((verb for verb in ACTIONS.split("|") if found[1].lower() in {f"{verb}d", f"{verb}ed"}), None):
            return f"{verb} {shorten(found[2], TITLE_CHARS)}"
    return None


def _name_subjects(messages: Sequence[Message], rarity: dict[str, float]) -> str:
    """Up to three words that are frequent here and rare elsewhere. One soon after "the" is likely a noun."""
    words = [word for word in _keywords(messages) if len(word) <= 24]
    counts = Counter(word.lower() for word in words)
    nouns = Counter(word.lower() for message in messages for word in " ".join(_NOUN.findall(message.prose)).split())
    spelling = {word.lower(): word for word in sorted(words)}  # lower case sorts last, and so wins where it occurs
    chosen: dict[str, str] = {}
    for word in sorted(counts, key=lambda word: -(counts[word] + 4 * nouns[word]) * rarity[word]):
        chosen.setdefault(word[:5], spelling[word])
    *others, last = list(chosen.values())[:3] or ["nothing in particular"]
    return f"{', '.join(others)} and {last}" if others else last


def _keywords(messages: Sequence[Message]) -> list[str]:
    return [word for message in messages for word in keywords(re.sub(r"\S*/\S*", "", message.prose))]
