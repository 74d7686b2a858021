"""What people and assistants said, put back together from passages."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from connectors.base import Passage, Role, Turn
from connectors.text.fluency import is_speech
from connectors.text.prose import Sentence, sentences

Vector = NDArray[np.float32]
Embed = Callable[[Passage], Vector]
"""Gives `ENCODER`'s passage vector of "speaker: text", or of the text alone where there is no speaker."""


@dataclass(frozen=True)
class Message:
    turn: Turn
    passages: dict[int, Passage]
    """By their position in the conversation."""
    is_speech: bool = False

    @property
    def first(self) -> int:
        return min(self.passages)

    @property
    def last(self) -> int:
        return max(self.passages)

    @property
    def is_human(self) -> bool:
        return self.turn.role is Role.HUMAN

    @property
    def voice(self) -> tuple[Role, str | None]:
        return self.turn.role, self.turn.speaker

    @cached_property
    def text(self) -> str:
        return "\n".join(passage.text for passage in self.passages.values())

    @cached_property
    def sentences(self) -> list[Sentence]:
        texts = {index: passage.text for index, passage in self.passages.items()}
        return list(sentences(texts, is_speech=self.is_speech))

    @cached_property
    def prose(self) -> str:
        """The text without code, quotations, markup or stumbles."""
        return " ".join(sentence.text for sentence in self.sentences)

    def vector(self, embed: Embed) -> Vector:
        total = np.sum([embed(passage) for passage in self.passages.values()], axis=0, dtype=np.float32)
        return np.asarray(total / np.linalg.norm(total), np.float32)

    def seconds_since(self, earlier: Turn) -> float:
        if self.turn.time is None or earlier.time is None:
            return 0
        return max(0, self.turn.time.timestamp() - earlier.time.timestamp())


def assemble_messages(passages: Sequence[Passage]) -> list[Message]:
    """Human and assistant messages in order. One that the log repeats counts where it first appears."""
    found: dict[tuple[str, str], Message] = {}
    for _, run in groupby(_spoken_turns(passages), key=lambda pair: (pair[1].event, pair[1].role)):
        turns = dict(run)
        message = Message(next(iter(turns.values())), _without_repeats({index: passages[index] for index in turns}))
        found.setdefault((message.turn.event, message.text), message)
    spoken_aloud = is_speech([message.text for message in found.values() if message.is_human])
    return [replace(message, is_speech=spoken_aloud and message.is_human) for message in found.values()]


def is_meeting(messages: Sequence[Message]) -> bool:
    """Whether people are talking among themselves, with no assistant."""
    return all(message.is_human for message in messages) and len({message.voice for message in messages}) > 1


def _spoken_turns(passages: Sequence[Passage]) -> Iterator[tuple[int, Turn]]:
    for index, passage in enumerate(passages):
        if passage.turn and passage.turn.role in {Role.HUMAN, Role.ASSISTANT} and not passage.turn.tool:
            yield index, passage.turn


def _without_repeats(passages: dict[int, Passage]) -> dict[int, Passage]:
    first_seen = {passage.text: index for index, passage in reversed(passages.items())}
    return {index: passages[index] for index in sorted(first_seen.values())}
