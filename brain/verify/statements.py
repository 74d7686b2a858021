"""What a passage states, one sentence or one cell at a time. A question, a guess or a supposition states nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from brain.episodes.prose import plain, sentences
from brain.episodes.speech import INJECTION
from connectors.base import Passage

LONGEST_STATEMENT = 600
LONGEST_FRAGMENT = 12

_MARKUP = re.compile(r"^[ \t]*>+ ?|\[(?=[^][]*]\(\{%)|]\(\{%[^()]*\)", re.MULTILINE)
_TABLE = re.compile(r"^ *\|(.+)\n *\|[ :|-]+\n((?: *\|.+\n?)+)", re.MULTILINE)
_FIGURE = re.compile(r"\W*[\d.,\s-]+\w?\W*")
_UNASSERTED = re.compile(
    r"\?\W*$|^(?:maybe|perhaps|possibly|suppose|supposing|imagine|assuming|what if|in theory|hypothetically|had we)\b"
    r"|\bI(?:'d| would)? (?:think|guess|suspect|wonder|suppose|assume|bet|believe|hope|doubt|suggest|propose)\b"
    r"|\b(?:my (?:guess|hypothesis|theory)|not sure|unclear|rumou?r|probably|presumably|allegedly|hopefully)\b"
    r"|\b(?:might|could) (?:be|have)\b|\bmay have (?:been|\w+ed)\b|^(?:we|I) (?:could|might)\b"
    r"|^if\b.*\b(?:would|\w+'d|could|might)\b|\b(?:would|\w+'d)\b.* if\b|\b(?:check|ask\w*|see|know) (?:if|whether)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Cell:
    label: str
    header: str
    value: str


@dataclass(frozen=True, slots=True)
class Statement:
    """`topic` is its title and headings, and `before` the sentence or row that it may lean on."""

    text: str
    topic: str = ""
    before: str = ""
    cell: Cell | None = None

    @property
    def as_written(self) -> str:
        """A cell is made a sentence only for the models."""
        return f"{self.cell.label} | {self.cell.header}: {self.cell.value}" if self.cell else self.text


def statements_in(passage: Passage, title: str) -> list[Statement]:
    topic = _topic(passage, title)
    if passage.locator.keys() & {"range", "rows"}:
        pairs = (cell.rpartition(": ") for cell in passage.text.split(" | "))
        return list(_cells([(header, value) for header, _, value in pairs], topic))
    found = [*_sentences(passage, topic), *([] if passage.turn else _tables(passage.text, topic))]
    return [each for each in found if len(each.text) <= LONGEST_STATEMENT and is_asserted(each.text)]


def is_asserted(sentence: str) -> bool:
    return not (_UNASSERTED.search(sentence) or INJECTION.search(sentence))


def _topic(passage: Passage, title: str) -> str:
    if passage.turn:
        return passage.turn.speaker or ""
    headings = plain(passage.heading.partition("\n")[0]).split(" > ")
    return ", ".join(filter(None, dict.fromkeys([title, *headings])))


def _sentences(passage: Passage, topic: str) -> Iterator[Statement]:
    """A short item completes the sentence that opens its list. In a log, a quotation is someone else's words."""
    before = opening = ""
    for sentence in sentences({0: passage.text if passage.turn else _MARKUP.sub("", passage.text)}):
        is_fragment = sentence.is_item and len(sentence.text.split()) <= LONGEST_FRAGMENT
        text = f"{opening} {sentence.text}".lstrip() if is_fragment else sentence.text
        yield Statement(text, topic, before)
        before = sentence.text
        if sentence.text.endswith(":") and not sentence.is_item:
            opening = sentence.text


def _tables(text: str, topic: str) -> Iterator[Statement]:
    def cells(line: str) -> list[str]:
        return [plain(cell) for cell in line.strip(" |").split("|")]

    for headers, body in _TABLE.findall(text):
        for line in body.splitlines():
            yield from _cells(list(zip(cells(headers), cells(line), strict=False)), topic)


def _cells(row: list[tuple[str, str]], topic: str) -> Iterator[Statement]:
    """A row that opens with a number or a date is named by its next cell too."""
    (kind, label), *rest = row
    if len(rest) > 1 and _FIGURE.fullmatch(label) and not _FIGURE.fullmatch(rest[0][1]):
        kind, label, rest = f"{kind} {rest[0][0]}", f"{label} {rest[0][1]}", rest[1:]
    words = ", ".join([kind, *(value for _, value in rest if not _FIGURE.fullmatch(value))])
    for header, value in rest:
        if value:
            yield Statement(f"The {header or 'value'} of {label} is {value}.", topic, words, Cell(label, header, value))
