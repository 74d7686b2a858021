"""How likely each message is to hold something of lasting value.

One head judges meetings and another judges work with an assistant. Each is shifted so that `THRESHOLD` is its working
point. `benchmarks/sieve` trains and measures them.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from brain.episodes.messages import Embed, Message, Vector, is_meeting
from brain.inference.head import ENCODER, Example, Head, load_head
from brain.memory.extraction.features import HORIZON, features
from connectors.base import Passage

__all__ = ["ASSISTED_HEAD", "MEETING_HEAD", "THRESHOLD", "examples", "rationed", "scores", "sift"]

THRESHOLD = 0.5
LONG_MEETING = 100
MAX_SHARE = 1 / 8
MEETING_HEAD = Path(__file__).with_name("sieve-meeting.json")
ASSISTED_HEAD = Path(__file__).with_name("sieve-assisted.json")


def sift(said: Sequence[Message], passages: Sequence[Passage], embed: Embed) -> list[float]:
    head = load_head(MEETING_HEAD if is_meeting(said) else ASSISTED_HEAD, encoder=ENCODER)
    found = scores(head, examples(said, passages, embed))
    return rationed(found) if is_meeting(said) else found


def scores(head: Head, described: Sequence[Example]) -> list[float]:
    """A message with no sentence that could become a memory scores nothing."""
    return [head.probability(example) * example.features["writable"] for example in described]


def rationed(found: Sequence[float]) -> list[float]:
    """In a long meeting where too much would pass, every score's odds are lowered alike."""
    cut = min(float(np.quantile(found, 1 - MAX_SHARE)), 0.999)
    if len(found) < LONG_MEETING or cut <= THRESHOLD:
        return list(found)
    return [score * (1 - cut) / (score * (1 - cut) + (1 - score) * cut) for score in found]


def examples(said: Sequence[Message], passages: Sequence[Passage], embed: Embed) -> list[Example]:
    """Each message's own vector is followed by that of the talk around it."""
    own = np.array([message.vector(embed) for message in said])
    weights = np.array([math.log1p(len(message.prose) / 20) for message in said], np.float32)
    return [
        Example(np.concatenate([own[number], _surroundings(own, weights, number)]), values)
        for number, values in enumerate(features(said, passages))
    ]


def _surroundings(vectors: Vector, weights: Vector, at: int) -> Vector:
    near = np.arange(max(0, at - HORIZON), min(at + HORIZON + 1, len(vectors)))
    shares = (weights[near] + 0.01) * np.exp(-np.abs(near - at) / 3)
    return np.asarray(np.average(vectors[near], axis=0, weights=shares), np.float32)
