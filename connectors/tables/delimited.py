"""CSV and TSV. Rows are numbered as a spreadsheet would show them, and every field stays the text that it is."""

import csv
import re
from collections.abc import Iterator, Sequence, Set
from itertools import chain, count

from clevercsv import Sniffer

from connectors.base import Connector, Item, Place, Section, Source, Unreadable
from connectors.decoding import decode
from connectors.tables.grid import Line, Row, cell, visible_rows
from connectors.tables.rows import row_sections

MAX_BYTES = 256 * 2**20

_SAMPLE = 8192
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?(?:\r\n?|\n)', re.IGNORECASE)
_END = "\ud800"  # no decoded text holds it


class DelimitedConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        found = _sections(source)
        if (first := next(found, None)) is None:
            raise Unreadable("the file is empty")
        yield from chain([first], found)

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Section]:
        return _sections(source, places)


def _sections(source: Source, places: Sequence[Place] | None = None) -> Iterator[Section]:
    text, delimiter = _text_and_delimiter(source)

    def read_rows(numbers: Set[int] | None = None) -> Iterator[Row]:
        return visible_rows(_lines(text, delimiter, numbers))

    return row_sections(
        read_rows(),
        lambda row: {"rows": [row.number, row.number]},
        places=places,
        pick=read_rows,
        in_bulk=source.in_bulk,
    )


def _text_and_delimiter(source: Source) -> tuple[str, str]:
    data = source.stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Unreadable(f"the file is larger than {MAX_BYTES >> 20} MB")
    text = decode(data).replace("\0", "")
    if declared := _DECLARED_DELIMITER.match(text):
        return text[declared.end() :], declared[1]
    sample = text[:_SAMPLE]
    if source.name.lower().endswith(".tsv") and "\t" in sample:
        return text, "\t"
    dialect = Sniffer().sniff(sample, delimiters=",;\t|") if sample.strip() else None
    return text, (dialect and dialect.delimiter) or ","


def _lines(text: str, delimiter: str, numbers: Set[int] | None) -> Iterator[Line]:
    """A quote that is never closed would take the rest of the file for one field. It then takes `_END` too."""
    csv.field_size_limit(MAX_BYTES)
    lines = chain(map(re.Match.group, _LINE.finditer(text)), [_END])
    last = None if numbers is None else max(numbers)
    for number, fields in enumerate(csv.reader(lines, delimiter=delimiter), 1):
        if fields == [_END]:
            return
        if fields and fields[-1].endswith(_END):
            raise Unreadable(f"a quote that opens in row {number} is never closed")
        if numbers is None or number in numbers:
            yield Line(number, list(filter(None, map(cell, count(1), fields))))
        if number == last:
            return
