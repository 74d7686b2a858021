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


def find_topic_starts(messages: Sequence[Message], embed: Embed) -> list[int]:
    if len(messages) <= 2 * SPACING:
        return []
    head = load_head(HEAD, encoder=ENCODER)
    return find_peaks([head.probability(example) for example in build_examples(messages, embed)])


def find_peaks(scores: Sequence[float], threshold: float = THRESHOLD) -> list[int]:
    def is_highest(position: int) -> bool:
        nearby = range(position - SPACING, min(position + SPACING + 1, len(scores)))
        return position == max(nearby, key=scores.__getitem__)

    high = [position for position in range(SPACING, len(scores) - 3) if scores[position] >= threshold]
    return list(filter(is_highest, high))


def build_examples(messages: Sequence[Message], embed: Embed) -> Iterator[Example]:
    vectors = np.array([message.vector(embed) for message in messages])
    words = [stems(message.prose) for message in messages]
    weighted = vectors * np.array([[math.sqrt(len(terms))] for terms in words], np.float32)
    for position in range(len(messages)):
        values = _measure_wording(messages, position)
        for size in WINDOWS:
            before, after = slice(max(0, position - size), position), slice(position, position + size)
            values |= {
                f"meaning_{size}": _drift(weighted[before], weighted[after]),
                f"words_{size}": _overlap(words[before], words[after]),
                f"floor_{size}": _change_of_speakers(messages[before], messages[after]),
                f"length_before_{size}": _mean_length(messages[before]),
                f"length_after_{size}": _mean_length(messages[after]),
            }
        yield Example(vectors[position], values)


def _measure_wording(messages: Sequence[Message], position: int) -> dict[str, float]:
    message = messages[position]
    earlier = messages[max(0, position - 3) : position]
    later = messages[position + 1 : position + 4]
    values = {
        "length": _mean_length([message]),
        "opened_the_talk": message.voice == messages[0].voice,
        "pause": _pause(earlier[-1], message) if earlier else 0,
        "pause_after": _pause(message, later[0]) if later else 0,
    }
    for name, pattern in _WORDINGS.items():
        for side, group in (("", [message]), ("_before", earlier), ("_after", later)):
            values[name + side] = math.log1p(sum(len(pattern.findall(other.prose)) for other in group))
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


def _speaking_shares(messages: Sequence[Message]) -> dict[object, float]:
    spoken: Counter[object] = Counter()
    for message in messages:
        spoken[message.voice] += len(message.text)
    return {voice: length / spoken.total() for voice, length in spoken.items()}


def _mean_length(messages: Sequence[Message]) -> float:
    return math.log1p(sum(len(message.text) for message in messages) / max(len(messages), 1) / 20)
