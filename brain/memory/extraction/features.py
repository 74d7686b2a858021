"""What the sieve sees of a message besides its embedding.

Nothing here depends on the length of the log or on more than the next few messages, so appending to a log leaves the
features of its older messages as they were.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from brain.claims.patterns import phrases
from brain.episodes.messages import Message
from brain.episodes.speech import PROGRESS, REQUEST, without_openers
from brain.memory.drafts import MemoryType
from brain.memory.extraction.candidates import STRONG, candidates
from brain.memory.extraction.cues import CODE_NAME, REASON
from brain.text.words import keywords, stem_words, stems
from connectors.base import Passage

NEARBY = 3
HORIZON = 8
WORD = "word:"

_SPREADING = ("length", "future", "summing_up", "decision", "task", "we")
_DIRECTIONS = {MemoryType.DECISION, MemoryType.CONSTRAINT, MemoryType.PREFERENCE, MemoryType.CORRECTION}
_WORDINGS = {
    "we": phrases(r"we|our|let's"),
    "I": phrases(r"I|my|me"),
    "you": phrases(r"you|your"),
    "hedge": phrases(r"maybe|might|could|if|perhaps|likely|probably|plausible|try"),
    "amount": phrases(r"twelve|fifteen|(?:twen|thir|for|fif)ty|percent|euros?|dollars?"),
    "future": phrases(r"will|\w+'ll|gonna|going to"),
    "obligation": phrases(r"should|must|have to|has to|needs?|want"),
    "negation": phrases(r"no|not|\w+n't|never|without"),
    "summing_up": phrases(r"decided?|decisions?|agreed?|recap|minutes|(?:last|next|previous) meeting|go (?:with|for)"),
    "reason": REASON,
    "consequence": phrases(r"so|instead|rather than"),
    "finding": phrases(r"found|confirm(?:s|ed)|turns out"),
}


def features(said: Sequence[Message], passages: Sequence[Passage]) -> Iterator[dict[str, float]]:
    own = [_content(message) for message in said]
    spoken: Counter[object] = Counter()
    for number, (message, echoes) in enumerate(zip(said, _echoes(said), strict=True)):
        spoken[message.voice] += len(message.text)
        around = [*own[max(0, number - NEARBY) : number], *own[number + 1 : number + 1 + NEARBY]]
        yield {
            **own[number],
            **echoes,
            **_place(said, number, passages),
            **_words(message),
            **{f"nearby_{name}": sum(values[name] for values in around) / NEARBY for name in _SPREADING},
            "share_of_talk": spoken[message.voice] / (spoken.total() + 500),
            "opened_the_talk": message.voice == said[0].voice,
        }


def _words(message: Message) -> dict[str, float]:
    words = set(stem_words(re.findall(r"[a-z']+", message.prose.lower())))
    return dict.fromkeys((WORD + word for word in sorted(words)), (len(words) + 5) ** -0.25)


def _echoes(said: Sequence[Message]) -> Iterator[dict[str, float]]:
    """Whether a message brings up something new, and whether the talk takes it up."""
    subjects = [stems(message.prose) for message in said]
    seen: Counter[str] = Counter()
    for number, subject in enumerate(subjects):
        before = set[str]().union(*subjects[max(0, number - HORIZON) : number])
        after = set[str]().union(*subjects[number + 1 : number + HORIZON])
        yield {
            "new_words": math.log1p(sum(word not in seen for word in subject)),
            "familiar_words": math.log1p(sum(seen[word] >= 3 for word in subject)),
            "takes_up": math.log1p(len(subject & before)),
            "turns_to": math.log1p(len(subject - before)),
            "taken_up": math.log1p(len(subject & after)),
            "nods": sum(len(later.prose) < 15 for later in said[number + 1 : number + 1 + NEARBY]),
        }
        seen.update(subject)


def _content(message: Message) -> dict[str, float]:
    prose, texts = message.prose, [without_openers(sentence.text) for sentence in message.sentences]
    found = list(candidates(message.sentences))
    substance = " ".join(text for text in texts if not PROGRESS.search(text))
    return {
        "length": math.log1p(min(len(prose), 2000) / 20),
        "substance": math.log1p(min(len(set(keywords(substance))), 60)),
        "names": math.log1p(min(len(CODE_NAME.findall(substance)), 10)),
        "has_number": bool(re.search(r"\d", substance)),
        "chatter": 1 - len(substance) / max(len(" ".join(texts)), 1),
        "pasted": 1 - len(prose) / len(message.text),
        "asks": prose.endswith("?"),
        "requests": any(REQUEST.match(text) for text in texts),
        "writable": bool(found),
        "merit": max([0, *(candidate.merit for candidate in found)]),
        "strong": math.log1p(min(sum(candidate.merit >= STRONG for candidate in found), 3)),
        "directs": message.is_human and any(candidate.type in _DIRECTIONS for candidate in found),
        **{kind.value: any(candidate.type is kind for candidate in found) for kind in MemoryType},
        **{name: math.log1p(min(len(pattern.findall(substance)), 4)) for name, pattern in _WORDINGS.items()},
    }


def _place(said: Sequence[Message], number: int, passages: Sequence[Passage]) -> dict[str, float]:
    message, following = said[number], said[number + 1 : number + 2]
    until = following[0].first if following else len(passages)
    goes_on = any(passage.turn and passage.turn.tool for passage in passages[message.last + 1 : until])
    is_answer = not message.is_human and not goes_on and all(later.is_human for later in following)
    worked = number > 0 and message.first - said[number - 1].last > 1
    return {
        "is_human": message.is_human,
        "early": math.exp(-number / 25),
        "is_answer": is_answer,
        "reports_work": is_answer and worked,
        "replies": number > 0 and not message.is_human and said[number - 1].is_human,
        "holds_the_floor": number > 1 and said[number - 2].voice == message.voice and len(said[number - 1].prose) < 15,
    }
