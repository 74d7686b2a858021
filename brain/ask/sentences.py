"""Cut a model's reply into sentences as it arrives, each with the numbers of the sources that it cites."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from connectors.cleaning import clean
from connectors.text.prose import find_sentence_spans, plain

_MARK = r" ?\[\d{1,3}(?:, ?\d{1,3})*\]"
_MARKS_AFTER_STOP = re.compile(rf"([.!?])((?:{_MARK})+)")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_LETTER = re.compile(r"[^\W\d_]")


class Drafted(NamedTuple):
    text: str
    numbers: list[int]


def split_sentences(pieces: Iterable[str]) -> Iterator[Drafted]:
    """A sentence is whole only once the next has a letter, since its marks may follow its full stop."""
    pending = ""
    for piece in pieces:
        *lines, pending = (pending + piece).split("\n")
        for line in lines:
            yield from _read_all(_split_line(line))
        if len(sentences := _split_line(pending)) > 1 and _LETTER.search(sentences[-1]):
            pending = sentences.pop()
            yield from _read_all(sentences)
    yield from _read_all(_split_line(pending))


def _split_line(line: str) -> list[str]:
    line = _MARKS_AFTER_STOP.sub(r"\2\1", _BULLET.sub("", line))
    starts = [start for start, _ in find_sentence_spans(line)]
    return [line[start:end] for start, end in zip(starts, [*starts[1:], len(line)], strict=False)]


def _read_all(sentences: Iterable[str]) -> Iterator[Drafted]:
    for sentence in sentences:
        numbers = [int(number) for mark in re.findall(_MARK, sentence) for number in re.findall(r"\d+", mark)]
        text = clean(plain(re.sub(_MARK, "", sentence))).strip()
        if re.search(r"\w", text):
            yield Drafted(text, list(dict.fromkeys(numbers)))
