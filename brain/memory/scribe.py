"""Choose the sentences of a message that are worth keeping, and word them.

A sentence needs a cue. Its merit is the cue's weight, raised by what makes it specific (names, numbers, a reason) and
lowered by what makes it lean on its surroundings ("it", "this", "you"). Every plain statement is kept. A message that
passed the sieve also gives its best sentence, and a long one gives the best of up to three types.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from brain.episodes.prose import Sentence
from brain.episodes.speech import phrases
from brain.episodes.words import keywords
from brain.memory.cues import CODE_NAME, REASON, Cue, cue_of
from brain.memory.drafts import MemoryType
from brain.memory.wording import statement, trimmed, with_reason

STRONG = 3.0
MAX_TYPES = 3

_DANGLING = phrases(
    r"^(?:it|its|this|that|these|those|they|both|he|she|same|either|neither|each|which|or|everything else)"
)
_LEANING = phrases(
    r"it|this|that one|these|those|them|here|above|below|you|your|the (?:same|other|rest|first|second|two)"
)
_TELLING_SECTION = phrases(r"cause|fix|happening|findings?|summary|decision|changed|shipped|result")
_ROUTINE = phrases(r"(?:tests?|suites?|build|vet|lint)\b.{0,30}\b(?:pass(?:es|ed)?|green|clean)|^verifi\w+")


@dataclass(frozen=True, slots=True)
class Candidate:
    type: MemoryType
    statement: str
    index: int
    merit: float
    is_plain: bool
    leans: bool
    """Whether it opens with a word that points at another sentence."""


def candidates(sentences: Sequence[Sentence], *, speaker: str | None = None) -> Iterator[Candidate]:
    for number, sentence in enumerate(sentences):
        following = sentences[number + 1 : number + 2]
        text = trimmed(sentence.text)
        text = with_reason(text, following[0].text) if following and following[0].index == sentence.index else text
        cue = cue_of(text)
        if (
            cue
            and _says_enough(text, cue)
            and (worded := statement(text, speaker=speaker))
        ):
            merit = cue.weight + _specificity(text) - _dependence(text, sentence) + _prominence(number, sentence)
            yield Candidate(cue.type, worded, sentence.index, merit, cue.is_plain, bool(_DANGLING.match(text)))


def best(found: Sequence[Candidate]) -> list[Candidate]:
    """The best sentence, and the best of other types where they are strong too."""
    chosen: dict[MemoryType, Candidate] = {}
    for candidate in sorted(found, key=lambda each: -each.merit):
        if not chosen or (candidate.merit >= STRONG and len(chosen) < MAX_TYPES):
            chosen.setdefault(candidate.type, candidate)
    return list(chosen.values())


def _says_enough(text: str, cue: Cue) -> bool:
    """A cue needs a subject, which "let's go with that" lacks."""
    if cue.is_plain or cue.type is MemoryType.OUTCOME:
        return bool(keywords(cue.pattern.sub(" ", text, count=1)))
    return len(keywords(text)) >= 2 and text.count(" ") >= 3


def _specificity(text: str) -> float:
    names = min(len(CODE_NAME.findall(text)), 2)
    has_number = bool(re.search(r"(?<![\w:])\d", text))
    has_reason = bool(REASON.search(text) or ", so " in text)
    return 0.15 * min(len(set(keywords(text))), 10) - 0.9 + 0.25 * names + 0.3 * has_number + 0.6 * has_reason


def _dependence(text: str, sentence: Sentence) -> float:
    is_fragment = sentence.text.endswith(":") or (
        sentence.is_item and bool(re.match(r"[a-z]+ |.{0,45} [\u2014→] ", text))
    )
    symbols = len(re.findall(r"[→(){}=|]", text))
    return (
        2.0 * bool(_DANGLING.match(text))
        + 0.5 * len(_LEANING.findall(text))
        + 1.5 * is_fragment
        + 1.5 * bool(_ROUTINE.search(text))
        + 0.15 * symbols
    )


def _prominence(number: int, sentence: Sentence) -> float:
    return 0.6 / (1 + number / 4) + 0.4 * bool(_TELLING_SECTION.search(sentence.section))
