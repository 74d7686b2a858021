"""Turn a sentence into a statement that can be read alone. Only its frame is touched: never a negation or a number."""

import re

from brain.episodes.speech import ACTIONS_DONE, capitalized, without_openers
from brain.memory.cues import REASON
from brain.memory.drafts import STATEMENT_CHARS

_PREAMBLE = re.compile(
    r"^(?:I(?:'ve| have)? (?:found|confirmed|verified|noticed|got)|(?:this|that) (?:confirms|means|shows)|confirmed"
    r"|on \(\d\)|high|medium|low|p[0-3]|verified|summary|(?:the )?(?:key|main) (?:finding|point))\b[^:]{0,70}(?::| \u2014) (?=(?:\S+ ){4})"
    r"|^(?:I(?:'ve| have)? (?:found|confirmed|verified)|(?:this|that) (?:confirms|means|shows)|note|it turns out) that ",
    re.IGNORECASE,
)
_FRAMES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"^\[ \] ", "To do: "),
        (r"^let's not ", "Decided not to "),
        (r"^let's |^(?=(?:go|stick) with |(?:use|switch to) .{2,60} instead)", "Decided to "),
        (r"\bgonna\b", "going to"),
        (r"\bwanna\b", "want to"),
        (r"'cause\b", "because"),
    )
]
_FIRST_PERSON = {
    r"I(?:'ll| will)": "will",
    r"I(?:'m| am)": "is",
    r"I(?:'ve| have)": "has",
    r"I(?:'d| would)": "would",
    r"I prefer": "prefers",
    r"I want": "wants",
    r"I need": "needs",
    r"I still need": "still needs",
    r"I(?= \w+ed\b| chose\b)": "",
}
_ASIDE = re.compile(r" \((?![^()]*\b(?:not|no|except|unless|only)\b)[^()]*\)")
_TRAILING_OFF = re.compile(
    r"(?:,? \b(?:and|but|so|or|because|the|a|yeah|okay|I guess|or whatever|or something))*[\s,;:.!]*$"
)


def trimmed(sentence: str) -> str:
    """The sentence without the words that only lead up to it."""
    return without_openers(_PREAMBLE.sub("", without_openers(sentence)))


def statement(sentence: str, *, speaker: str | None = None) -> str | None:
    """None if it cannot be made short enough without changing what it says."""
    for pattern, replacement in _FRAMES:
        sentence = pattern.sub(replacement, sentence)
    text = _fitted(_TRAILING_OFF.sub("", _attributed(sentence, speaker)))
    return capitalized(text) + ("" if text.endswith(("?", '."')) else ".") if text else None


def _attributed(sentence: str, speaker: str | None) -> str:
    if speaker is None:
        return re.sub(rf"^I(?:'ve| have)? (?:also |just )?(?=(?:{ACTIONS_DONE})\b)", "", sentence)
    for pattern, verb in _FIRST_PERSON.items():
        if found := re.match(rf"{pattern}(?= )", sentence):
            return f"{speaker} {verb}".rstrip() + sentence[found.end() :]
    return sentence


def _fitted(text: str) -> str | None:
    """Asides go first, then trailing clauses, unless they qualify the claim."""
    if len(text) < STATEMENT_CHARS:
        return text
    text = _ASIDE.sub("", text)
    if len(text) < STATEMENT_CHARS:
        return text
    cuts = [found.start() for found in re.finditer(r"; | \u2014 |, (?:so|and|which|then) ", text[:STATEMENT_CHARS])]
    if not cuts or re.search(r"\b(?:unless|except|only if)\b", text[cuts[-1] :]):
        return None
    return text[: cuts[-1]]


def with_reason(sentence: str, following: str) -> str:
    """Join a reason that was given as a sentence of its own."""
    found = re.match(
        r"(?:(?:that's|that is|this is) )?because |(?:the )?reason(?: is(?: that)?|:) ", following, re.IGNORECASE
    )
    if not found or REASON.search(sentence):
        return sentence
    return f"{sentence.rstrip('.')} because {following[found.end() :]}"
