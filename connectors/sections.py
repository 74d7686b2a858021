"""Turn the lines of a document and its headings into passages.

A passage is a run of whole lines under one heading. A run that is too long is cut in two, and so on. The cut goes to
the best kind of break that leaves no stub, and among equals to the line whose opening words hash lowest. Cuts so depend
on content and not on position, and editing one paragraph leaves the passages away from it as they were.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate

from connectors.base import Passage, Source
from connectors.chunking import PASSAGE_CHARS, pieces
from connectors.cleaning import clean, one_line
from connectors.dates import parse_time
from connectors.decoding import read_text
from connectors.logs.echoes import LEFT_OUT, is_saved_reply

MAX_HEADING_CHARS = 200

_STUB_CHARS = 300
_OPENING_LINES = 30
_STATED_DATE = re.compile(
    r"[\s>*_|:-]{0,8}(?:date|dated|last updated|updated|published)[*_ ]{0,4}[:|][\s*_]{0,8}([^|(*_]+)", re.IGNORECASE
)
_LIST_ITEM = re.compile(r"(?:[-*+]|\d+[.)]) ")
_WORD = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class Heading:
    """It takes up `lines[start:stop]`."""

    start: int
    stop: int
    level: int
    text: str


def read_lines(source: Source) -> list[str]:
    """Cleaned lines, numbered as `sed` numbers them. A file with no newline at all may end its lines with CR."""
    text = read_text(source.stream)
    if is_saved_reply(text):
        return [LEFT_OUT]
    return clean(text if "\n" in text else text.replace("\r", "\n")).split("\n")


def stated_date(lines: Sequence[str]) -> datetime | None:
    stated = filter(None, map(_STATED_DATE.match, lines[:_OPENING_LINES]))
    return next(filter(None, (parse_time(found[1]) for found in stated)), None)


def passages(
    lines: Sequence[str], headings: Sequence[Heading], *, start: int = 0, unit: str = "lines"
) -> Iterator[Passage]:
    cutter = _Cutter(lines, unit)
    yield from cutter.passages(start, headings[0].start if headings else len(lines), "")
    path: list[Heading] = []
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        path = [*(above for above in path if above.level < heading.level), heading]
        name = " > ".join(filter(None, (each.text for each in path)))
        body = list(cutter.passages(heading.stop, following.start if following else len(lines), name))
        has_subsection = following and following.level > heading.level
        # A heading with nothing under it would otherwise be in no passage.
        yield from body if body or has_subsection else cutter.passages(heading.start, heading.stop, name)


def heading(start: int, stop: int, level: int, text: str) -> Heading:
    return Heading(start, stop, level, one_line(text, limit=MAX_HEADING_CHARS))


class _Cutter:
    def __init__(self, lines: Sequence[str], unit: str) -> None:
        self._lines, self._unit = lines, unit
        self._offsets = [0, *accumulate(len(line) + 1 for line in lines)]
        self._breaks = [_break_before(line, above) for line, above in zip(lines, ["", *lines], strict=False)]

    def passages(self, start: int, stop: int, heading: str) -> Iterator[Passage]:
        for first, end in self._runs(start, stop):
            text = "\n".join(self._lines[first:end])
            if len(text) > PASSAGE_CHARS:
                yield from (Passage(locator, piece, heading) for locator, piece in pieces(text, self._unit, end))
            elif _WORD.search(text):
                yield Passage({self._unit: [first + 1, end]}, text, heading)

    def _runs(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        pending = [(start, stop)]
        while pending:
            start, stop = self._trimmed(*pending.pop())
            if stop - start > 1 and self._offsets[stop] - self._offsets[start] > PASSAGE_CHARS:
                cut = self._best_cut(start, stop)
                pending += [(cut, stop), (start, cut)]
            elif start < stop:
                yield start, stop

    def _trimmed(self, start: int, stop: int) -> tuple[int, int]:
        while start < stop and not self._lines[start].strip():
            start += 1
        while start < stop and not self._lines[stop - 1].strip():
            stop -= 1
        return start, stop

    def _best_cut(self, start: int, stop: int) -> int:
        def cost(cut: int) -> tuple[bool, tuple[int, int], int]:
            smaller = min(self._offsets[cut] - self._offsets[start], self._offsets[stop] - self._offsets[cut])
            return smaller < _STUB_CHARS, self._breaks[cut], -smaller

        return min(range(start + 1, stop), key=cost)


def _break_before(line: str, above: str) -> tuple[int, int]:
    """Lower is better: a new paragraph, an indented one, an item or sentence, any line, a blank one."""
    if not line.strip():
        return 4, 0
    if not above.strip():
        kind = 1 if line[0].isspace() or _LIST_ITEM.match(line) else 0
    else:
        kind = 2 if _LIST_ITEM.match(line) or above.rstrip().endswith((".", "!", "?")) else 3
    return kind, zlib.crc32(line[:24].encode())
