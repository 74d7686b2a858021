"""CSV and TSV. Rows are numbered as a spreadsheet would show them, and every field stays the text that it is."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain

from clevercsv import Sniffer

from connectors.base import Connector, Item, Place, Section, Source, Unreadable
from connectors.decoding import decode
from connectors.locators import Span
from connectors.tables.grid import Line, cell, visible_rows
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
        return _sections(source, [Span.parse(place.locator) for place in places])


def _sections(source: Source, wanted: Sequence[Span] | None = None) -> Iterator[Section]:
    rows = visible_rows(_lines(*_text_and_delimiter(source)))
    return row_sections(rows, lambda row: {"rows": [row.number, row.number]}, wanted=wanted)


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


def _lines(text: str, delimiter: str) -> Iterator[Line]:
    """A quote that is never closed would take the rest of the file for one field. It then takes `_END` too."""
    csv.field_size_limit(MAX_BYTES)
    lines = chain((line[0] for line in _LINE.finditer(text)), [_END])
    for number, fields in enumerate(csv.reader(lines, delimiter=delimiter), 1):
        if fields == [_END]:
            return
        if fields and fields[-1].endswith(_END):
            raise Unreadable(f"a quote that opens in row {number} is never closed")
        yield Line(number, [found for column, field in enumerate(fields, 1) if (found := cell(column, field))])
