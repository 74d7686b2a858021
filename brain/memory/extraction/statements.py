"""Turn a sentence into a statement that can be read alone. Only its frame is touched: never a negation or a number."""

import re
from collections.abc import Sequence
from itertools import accumulate

from brain.episodes.speech import capitalized, without_openers
from brain.memory.drafts import STATEMENT_CHARS
from brain.memory.extraction.cues import REASON

_LIST_CHARS = 275

_PREAMBLE = re.compile(
    r"^(?:I(?:'ve| have)? (?:found|confirmed|verified|noticed|got)|(?:this|that) (?:confirms|means|shows)|confirmed"
    r"|high|medium|low|p[0-3]|verified|summary|(?:the )?(?:key|main) (?:finding|point))\b[^:]{0,70}(?::"
    r"| \u2014) (?=(?:\S+ ){4})"
    r"|^(?:at that point|after that|in practice|as a result|in other words),? |^(?:I(?:'ve| have)? (?:found"
    r"|confirmed|verified)|(?:this|that) (?:confirms|means|shows)|note|it turns out) that ",
    re.IGNORECASE,
)
_FRAMES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"^\[ \] ", "To do: "),
        (r"^(let's .*)\?$", r"\1"),
        (r"^let's not ", "Decided not to "),
        (r"^let's ", "Decided to "),
        (
            r"^(?:go with|stick with|(?:use|switch to)(?= .{2,60} instead))",
            lambda found: f"Decided to {found[0].lower()}",
        ),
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
    r"I(?= (?:also |just )?(?:\w+ed|chose|sent|wrote|kept|left|did|didn't|found)\b)": "",
}
_CLAUSE_START = r"(?:^|(?<=[,;:] )|(?<= so )|(?<= and )|(?<= but )|(?<= that ))"
_ASIDE = re.compile(r" \((?![^()]*\b(?:not|no|except|unless|only)\b)[^()]*\)")
_ERROR_CHAIN = re.compile(r"(.{0,120}?\berror:) .*?[:\]] ([^\]]{20,100})", re.IGNORECASE)  # the cause comes last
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
    text = fitted(_TRAILING_OFF.sub("", _attributed(sentence, speaker)))
    return capitalized(text) + ("" if text.endswith(("?", '."', ".\u201d", ".)", "…")) else ".") if text else None


def _attributed(sentence: str, speaker: str | None) -> str:
    if speaker is None:
        return sentence
    for pattern, verb in _FIRST_PERSON.items():
        sentence = re.sub(
            rf"{_CLAUSE_START}{pattern}(?= )", f"{speaker} {verb}".rstrip().replace("\\", r"\\"), sentence
        )
    return sentence


def fitted(text: str, limit: int = STATEMENT_CHARS) -> str | None:
    """Asides go first, then trailing clauses, unless they qualify the claim."""
    if len(text) < limit:
        return text
    if chain := _ERROR_CHAIN.fullmatch(text):
        return f"{chain[1]} … {chain[2]}".replace('"', "")
    text = _ASIDE.sub("", text)
    if len(text) < limit:
        return text
    cuts = [found.start() for found in re.finditer(r"; | \u2014 |, (?:so|and|which|then) ", text[:limit])]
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


def with_items(lead: str, items: Sequence[str]) -> str:
    """A list, run into the sentence that introduces it. An ellipsis shows that there was more."""
    texts = [item.rstrip(".:;,") for item in items]
    count = max(
        1, sum(length < _LIST_CHARS for length in accumulate((len(text) + 2 for text in texts), initial=len(lead))) - 1
    )
    return f"{lead} {'; '.join(texts[:count])}{'; …' * (count < len(texts))}"
