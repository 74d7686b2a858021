"""Choose the sentences of a message that are worth keeping, and word them.

A sentence needs a cue. Its merit is the cue's weight, raised by what makes it specific (names, numbers, a reason) and
lowered by what makes it lean on its surroundings ("it", "this", "you"). Every plain statement is kept. A message that
passed the sieve also gives its best sentence, and one that passed by a wide margin gives other strong ones,
different types first.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from brain.claims.patterns import phrases
from brain.memory.drafts import MemoryType
from brain.memory.extraction.cues import CODE_NAME, REASON, Cue, cue_of
from brain.memory.extraction.statements import statement, trimmed, with_items, with_reason
from brain.text.words import keywords, stems
from connectors.text.prose import Sentence

STRONG = 2.5

DANGLING = phrases(
    r"^(?:it|its|this|that|these|those|they|he|she|same|which|or|everything else|the one|both|each (?:is|of))"
)
_LEANING = phrases(r"it|these|those|them|you|your|the (?:same|other|rest|first|second|two)")
_UNNAMED = phrases(
    r"this|that one|here|above|below|either|reviewers?(?:'s)?|findings?|suggestions?",
    r"(?:the|that) (?:fix(?! is| worked)|change|user|patch|concern)",
)
_TELLING_SECTION = phrases(r"cause|fix|happening|findings?|summary|decision|changed|shipped|result")
_ROUTINE = phrases(
    r"(?:tests?|suites?|build|vet|lint)\b.{0,30}\b(?:pass(?:es|ed)?|green|clean)|^verifi\w+|^committed|^(?:run"
    r"|see|try)",
    r"(?:add|updat)\w+ .{0,30}(?:tests?|comments?|coverage|Test\w+)|option [A-D1-4]|alternative|agents?"
    r"|worth \w+ing|PR (?:description|#\d+ updated)",
)
_FRAGMENT = re.compile(
    r"[(;/]|(?:\S+ ){0,2}\S+: |\w+ed (?:into|to|from|as|off) |(?:Adds"
    r"|Keeps|Makes|Uses|Removes) "
)
_CODE = re.compile(r"(?<![:\w])//|\) \{| \{ ")
_ANNOUNCES = phrases(r"^(?:what|two|three|a few|several)|findings|options|commits")
_VERB = phrases(
    r"is|are|was|were|has|have|had|will|would|can|could|should|must|do|did|\w+'\w+|(?<![-/.])\w{2,}(?:ed|[^s]s)|we|I"
)


@dataclass(frozen=True, slots=True)
class Candidate:
    type: MemoryType
    statement: str
    index: int
    merit: float
    is_plain: bool
    before: Sentence | None
    """The sentence before it in its message."""


def candidates(sentences: Sequence[Sentence], *, speaker: str | None = None) -> Iterator[Candidate]:
    thoughts = list(whole_thoughts(sentences))
    for number, sentence in enumerate(thoughts):
        text = trimmed(sentence.text)
        cue = cue_of(text)
        if not cue or _CODE.search(text) or not says_enough(text, cue):
            continue
        if worded := statement(text, speaker=speaker):
            merit = cue.weight + _specificity(text) - _dependence(text, sentence) + _prominence(number, sentence)
            yield Candidate(
                cue.type, worded, sentence.index, merit, cue.is_plain, thoughts[number - 1] if number else None
            )


def whole_thoughts(sentences: Sequence[Sentence]) -> Iterator[Sentence]:
    """A sentence takes in the reason that follows it, and one that ends in a colon takes in its list or is dropped."""
    for number, sentence in enumerate(sentences):
        following = [later for later in sentences[number + 1 : number + 9] if later.index == sentence.index]
        if not sentence.text.endswith(":"):
            yield replace(sentence, text=with_reason(sentence.text, following[0].text)) if following else sentence
        elif (
            sentence.text.count(" ") >= 3
            and not _ANNOUNCES.search(sentence.text)
            and (items := list(takewhile(lambda later: later.is_item, following)))
        ):
            yield replace(sentence, text=with_items(sentence.text, [item.text for item in items]))


def best(found: Sequence[Candidate], *, limit: int) -> list[Candidate]:
    ranked = sorted(found, key=lambda candidate: -candidate.merit)
    strong = ranked[:1]
    for candidate in ranked[1 : 4 * limit]:
        words = stems(candidate.statement)
        is_new = all(len(words & stems(other.statement)) < 0.6 * len(words) for other in strong)
        if candidate.merit >= STRONG and is_new:
            strong.append(candidate)
    types = [candidate.type for candidate in strong]
    return sorted(strong, key=lambda candidate: types.index(candidate.type) != strong.index(candidate))[:limit]


def says_enough(text: str, cue: Cue) -> bool:
    """A cue needs a subject, which "let's go with that" lacks."""
    if cue.is_plain or cue.type is MemoryType.OUTCOME:
        rest = cue.pattern.sub("", text, count=1)
        return bool(keywords(rest) or re.search(r" (?!I\b)[A-Z0-9]", rest))
    return len(keywords(text)) >= (1 if cue.weight >= 1.2 else 2) and text.count(" ") >= 3


def _specificity(text: str) -> float:
    names = min(len(CODE_NAME.findall(text)), 2)
    has_number = bool(re.search(r"(?<![\w:])\d", text))
    has_reason = bool(REASON.search(text) or ", so " in text)
    return 0.15 * min(len(set(keywords(text))), 10) - 0.9 + 0.25 * names + 0.3 * has_number + 0.6 * has_reason


def _dependence(text: str, sentence: Sentence) -> float:
    return (
        2.0 * bool(DANGLING.match(text))
        + 0.5 * len(_LEANING.findall(text))
        + 2.0 * bool(_FRAGMENT.match(text) or not _VERB.search(re.split(r" [\u2014→] ", text)[0]))
        + 1.0 * len(_UNNAMED.findall(text))
        + 0.4 * sentence.is_item
        + 0.5 * (not text.endswith((".", "!", "?")))
        + 1.2 * bool(_ROUTINE.search(text))
        + 0.15 * len(re.findall(r"[→←(){}=|+<]", text))
    )


def _prominence(number: int, sentence: Sentence) -> float:
    return 0.8 / (1 + number / 4) + 0.4 * bool(_TELLING_SECTION.search(sentence.section))
