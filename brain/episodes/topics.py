"""Where a meeting turns to a new topic.

A learned head scores each message on its wording, the pause before it, who holds the floor on either side, and how far
the talk after it has moved from the talk before. A topic begins at a score that is above the threshold and is the
highest within `SPACING` messages.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from brain.claims.patterns import phrases
from brain.episodes.messages import Embed, Message, Vector
from brain.inference.head import ENCODER, Example, load_head
from brain.text.words import stems

HEAD = Path(__file__).with_name("topics.json")
THRESHOLD = 0.5
SPACING = 15
WINDOWS = (5, 15, 40)

_WORDINGS = {
    "opens": phrases(r"^(?:okay|alright|all right|right|so|now)"),
    "punctuates": phrases(r"okay|alright|all right"),
    "moves_on": phrases(r"next|mov(?:e|ing) on|go on|agenda|start|presentations?|present|turn to|now|let's"),
    "closes": phrases(r"thanks?|that's (?:it|all)|any (?:other )?(?:questions|comments)|anything else|wrap"),
}


def find_topic_starts(said: Sequence[Message], embed: Embed) -> list[int]:
    if len(said) <= 2 * SPACING:
        return []
    head = load_head(HEAD, encoder=ENCODER)
    return find_peaks([head.probability(example) for example in build_examples(said, embed)])


def find_peaks(scores: Sequence[float], threshold: float = THRESHOLD) -> list[int]:
    def is_highest(at: int) -> bool:
        return at == max(range(at - SPACING, min(at + SPACING + 1, len(scores))), key=scores.__getitem__)

    return [at for at in range(SPACING, len(scores) - 3) if scores[at] >= threshold and is_highest(at)]


def build_examples(said: Sequence[Message], embed: Embed) -> Iterator[Example]:
    vectors = np.array([message.vector(embed) for message in said])
    words = [stems(message.prose) for message in said]
    weighted = vectors * np.array([[math.sqrt(len(each))] for each in words], np.float32)
    for at in range(len(said)):
        values = _measure_wording(said, at)
        for size in WINDOWS:
            before, after = slice(max(0, at - size), at), slice(at, at + size)
            values |= {
                f"meaning_{size}": _drift(weighted[before], weighted[after]),
                f"words_{size}": _overlap(words[before], words[after]),
                f"floor_{size}": _change_of_speakers(said[before], said[after]),
                f"length_before_{size}": _mean_length(said[before]),
                f"length_after_{size}": _mean_length(said[after]),
            }
        yield Example(vectors[at], values)


def _measure_wording(said: Sequence[Message], at: int) -> dict[str, float]:
    message, earlier, later = said[at], said[max(0, at - 3) : at], said[at + 1 : at + 4]
    values = {
        "length": _mean_length([message]),
        "opened_the_talk": message.voice == said[0].voice,
        "pause": _pause(earlier[-1], message) if earlier else 0,
        "pause_after": _pause(message, later[0]) if later else 0,
    }
    for name, pattern in _WORDINGS.items():
        for side, group in (("", [message]), ("_before", earlier), ("_after", later)):
            values[name + side] = math.log1p(sum(len(pattern.findall(each.prose)) for each in group))
    return values


def _pause(earlier: Message, later: Message) -> float:
    """The seconds that speaking the earlier message does not account for, on a log scale."""
    return math.log1p(min(max(later.seconds_since(earlier.turn) - len(earlier.text) / 15, 0), 60))


def _drift(before: Vector, after: Vector) -> float:
    one, other = before.sum(axis=0), after.sum(axis=0)
    norms = float(np.linalg.norm(one) * np.linalg.norm(other))
    return math.sqrt(max(0, 1 - float(one @ other) / norms)) if norms else 0


def _overlap(before: Sequence[set[str]], after: Sequence[set[str]]) -> float:
    one, other = set[str]().union(*before), set[str]().union(*after)
    return len(one & other) / (math.sqrt(len(one) * len(other)) + 3)


def _change_of_speakers(before: Sequence[Message], after: Sequence[Message]) -> float:
    one, other = _speaking_shares(before), _speaking_shares(after)
    return sum(abs(one.get(voice, 0) - other.get(voice, 0)) for voice in one | other) / 2


def _speaking_shares(said: Sequence[Message]) -> dict[object, float]:
    spoken: Counter[object] = Counter()
    for message in said:
        spoken[message.voice] += len(message.text)
    return {voice: length / spoken.total() for voice, length in spoken.items()}


def _mean_length(said: Sequence[Message]) -> float:
    return math.log1p(sum(len(message.text) for message in said) / max(len(said), 1) / 20)
