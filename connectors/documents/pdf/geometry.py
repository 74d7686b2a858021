"""Words, phrases and lines, in coordinates that run the way the page is read: along its lines, and then down."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from numpy.typing import NDArray

SPACE = 0.4
"""A gap that is surely only a space. Like all gaps, it is measured in heights of the text."""

_SAME_LINE = 0.45

Edge = TypeVar("Edge", float, NDArray[Any])


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Frame(NamedTuple):
    """How a page's text lies. A page that is read from right to left is mirrored, so layout need not know of it."""

    quarter_turns: int = 0
    is_mirrored: bool = False

    def place(self, left: Edge, bottom: Edge, right: Edge, top: Edge) -> tuple[Edge, Edge, Edge, Edge]:
        """From the page's own coordinates to those of a `Box`."""
        if self.quarter_turns % 2:
            left, bottom, right, top = -top, left, -bottom, right
        if self.quarter_turns > 1:
            left, bottom, right, top = -right, -top, -left, -bottom
        return (-right, -top, -left, -bottom) if self.is_mirrored else (left, -top, right, -bottom)


@dataclass(slots=True)
class Word:
    """`start` is where pdfium has its first character, or -1 for a form's value. `base` is its baseline.

    A word in several styles comes in pieces, and each piece after the first `is_joined`.
    """

    text: str
    start: int
    left: float
    right: float
    base: float
    height: float
    is_joined: bool = False
    is_struck: bool = False
    link: str = ""

    def lies_in(self, box: Box) -> bool:
        return box.left <= (self.left + self.right) / 2 <= box.right and box.top <= self.middle <= box.bottom

    @property
    def middle(self) -> float:
        return self.base - 0.3 * self.height


@dataclass(slots=True)
class Phrase:
    """Words with no more than a space between them. `order` is its turn among those that the file draws."""

    text: str
    order: int
    left: float
    right: float
    base: float
    height: float
    is_bold: bool = False
    is_filled_in: bool = False

    def spanning(self, text: str, left: float, right: float) -> "Phrase":
        """As `dataclasses.replace` would give it, in a fifth of the time."""
        return Phrase(text, self.order, left, right, self.base, self.height, self.is_bold, self.is_filled_in)


@dataclass(slots=True)
class Line:
    """The phrases on one baseline, in order."""

    phrases: list[Phrase]
    base: float
    height: float

    @property
    def text(self) -> str:
        return " ".join([phrase.text for phrase in self.phrases])

    @property
    def left(self) -> float:
        return self.phrases[0].left

    @property
    def right(self) -> float:
        return self.phrases[-1].right

    @property
    def is_bold(self) -> bool:
        return all(phrase.is_bold for phrase in self.phrases)

    def gap_to(self, below: "Line") -> float:
        """The blank between the two, in heights of a line."""
        return (below.base - self.base - below.height) / min(self.height, below.height)


def group_lines(phrases: Iterable[Phrase]) -> list[Line]:
    lines: list[Line] = []
    for phrase in sorted(phrases, key=attrgetter("base")):
        if lines and phrase.base - lines[-1].base <= _SAME_LINE * min(phrase.height, lines[-1].height):
            lines[-1].phrases.append(phrase)
            lines[-1].height = max(lines[-1].height, phrase.height)
        else:
            lines.append(Line([phrase], phrase.base, phrase.height))
    for line in lines:
        line.phrases.sort(key=attrgetter("left"))
    return lines
