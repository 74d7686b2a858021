"""How likely each message is to hold something of lasting value."""

from collections.abc import Sequence

from brain.episodes.messages import ENCODER, Embed, Message
from connectors.base import Passage

__all__ = ["ENCODER", "THRESHOLD", "sift"]

THRESHOLD = 0.5


def sift(said: Sequence[Message], passages: Sequence[Passage], embed: Embed) -> list[float]:
    return [len(message.prose) / (len(message.prose) + 280) for message in said]
