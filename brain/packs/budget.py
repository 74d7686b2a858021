"""Count tokens, and keep a text within a budget of them. Packs and briefings share this."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, inf
from typing import Generic, TypeVar

from brain import inference

BYTES_PER_TOKEN = 4

Envelope = Callable[[str], str]
"""Gives a text as it will be sent, for a budget that has to cover more than the text."""

T = TypeVar("T")


def count_tokens(text: str) -> int:
    """WordPiece skips white space and makes one token of any long string, which a language model does not."""
    return max(inference.embedder().count_tokens(text), ceil(len(text.encode()) / BYTES_PER_TOKEN))


def is_within(text: str, tokens: float) -> bool:
    """No token is shorter than a byte, so the length alone often tells."""
    size = len(text.encode())
    return size <= tokens or (size <= tokens * BYTES_PER_TOKEN and count_tokens(text) <= tokens)


@dataclass
class Fitter(Generic[T]):
    """Keeps the last thing offered whose rendered text is within the budget."""

    chosen: T
    render: Callable[[T], str]
    budget: int

    @property
    def used(self) -> int:
        return count_tokens(self.render(self.chosen))

    def offer(self, candidate: T, limit: float = inf) -> bool:
        if fits := is_within(self.render(candidate), min(limit, self.budget)):
            self.chosen = candidate
        return fits

    def offer_largest(self, sizes: Sequence[int], version: Callable[[int], T]) -> bool:
        """`sizes` ascend, and a larger one's version is never shorter."""
        return bisect_left(sizes, True, key=lambda size: not self.offer(version(size))) > 0
