"""Stream the records of a JSON Lines file, numbered as `sed` numbers lines, holding one line at a time."""

import codecs
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, BinaryIO

from connectors.base import CannotResume, Note, Place, Unreadable
from connectors.decoding import decode, read_text
from connectors.locators import Span

MAX_LINE_BYTES = 32 * 2**20
_LOOK_BACK_BYTES = 2**17

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    offset: int | None
    record: Record


@dataclass(slots=True)
class _Tally:
    count: int = 0
    first: int = 0

    def add(self, number: int) -> None:
        self.count += 1
        self.first = self.first or number

    def notes(self, what: str) -> Iterator[Note]:
        if self.count == 1:
            yield Note(f"skipped 1 line {what}: line {self.first}")
        elif self.count:
            yield Note(f"skipped {self.count} lines {what}, the first at line {self.first}")


class JsonLines:
    def __init__(self, stream: BinaryIO) -> None:
        stream.seek(0)
        is_utf16 = stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        self._stream = io.BytesIO(read_text(stream).encode()) if is_utf16 else stream
        self._malformed, self._too_long = _Tally(), _Tally()

    def __iter__(self) -> Iterator[Line]:
        return self.starting(1, 0)

    def starting(self, first: int, start: int) -> Iterator[Line]:
        """The lines from line `first`, which is at byte `start`, to the end."""
        self._malformed, self._too_long = _Tally(), _Tally()
        self._stream.seek(start)
        for number, offset, data in self._raw_lines(first):
            if len(data) > MAX_LINE_BYTES:
                self._too_long.add(number)
            elif (record := _parse(data)) is not None:
                yield Line(number, offset, record)
            elif data.strip() and data.endswith(b"\n"):  # without its newline it is still being written
                self._malformed.add(number)

    def mention(self, word: str) -> bool:
        """Whether any line holds the word, which is far quicker to tell than what the lines say."""
        self._stream.seek(0)
        return any(word.encode() in data for _, _, data in self._raw_lines(1))

    def position(self, place: Place) -> tuple[int, int]:
        """The number and offset of the line at `place`."""
        number = Span.parse(place.locator).first
        if self._seek(number, place.offset) != number:
            raise CannotResume("no line starts there")
        return number, self._stream.tell()

    def before(self, number: int, offset: int) -> list[Line]:
        """The whole lines among the last bytes before line `number`, which is at byte `offset`."""
        start = self._stream.seek(max(offset - _LOOK_BACK_BYTES, 0))
        if start:
            start += len(self._stream.readline(offset - start))
        first = number - self._stream.read(offset - start).count(b"\n")
        return list(takewhile(lambda line: line.number < number, self.starting(first, start)))

    def notes(self) -> Iterator[Note]:
        """What the last pass skipped."""
        yield from self._malformed.notes("of malformed JSON")
        yield from self._too_long.notes(f"of more than {MAX_LINE_BYTES // 2**20} MB")

    def at(self, places: Sequence[Place]) -> Iterator[Line]:
        """The lines at `places`, once each and in order, by seeking where the offset is known."""
        done = 0
        spans = [(Span.parse(place.locator), place.offset) for place in places]
        for span, start in sorted(spans, key=lambda pair: pair[0].first):
            if span.last <= done:
                continue
            for number, offset, data in self._raw_lines(self._seek(span.first, start)):
                if number >= span.first and number > done and (record := _parse(data)) is not None:
                    yield Line(number, offset, record)
                if number >= span.last:
                    break
            done = span.last

    def _seek(self, number: int, offset: int | None) -> int:
        """Go to line `number` if a line still starts at `offset`, or else to the top. Returns the line reached."""
        if offset:
            self._stream.seek(offset - 1)
            if self._stream.read(1) == b"\n":
                return number
        self._stream.seek(0)
        return 1

    def _raw_lines(self, number: int) -> Iterator[tuple[int, int, bytes]]:
        offset = self._stream.tell()
        while data := self._stream.readline(MAX_LINE_BYTES + 1):
            rest, size = data, len(data)
            while not rest.endswith(b"\n") and (rest := self._stream.readline(2**20)):
                size += len(rest)
            yield number, offset, data
            number, offset = number + 1, offset + size


def _parse(data: bytes) -> Record | None:
    try:
        # Decimals stay as written: 1.10 is not 1.1 to someone who searches for it.
        value = json.loads(_text(data).rstrip(", \r\n"), strict=False, parse_float=str)
    except (ValueError, RecursionError, Unreadable):
        return None
    if isinstance(value, list):
        return {"": value}
    return value if isinstance(value, dict) else None


def _text(data: bytes) -> str:
    """JSON is UTF-8 by definition, so only a line that is not pays for being examined."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return decode(data)
