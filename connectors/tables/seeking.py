"""Read some rows of a sheet again, without laying out all the rows above them.

What a row means can depend on any row above it. In a long table, though, most rows are plain: they need only the
table's title and header. Such a row's offset is the number of the table's first plain row. To read it again, the sheet
is laid out only as far as that, and the row itself is picked out of the file.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import takewhile

from connectors.base import Place
from connectors.locators import Span
from connectors.tables.grid import Row
from connectors.tables.layout import Entry, Layout
from connectors.tables.masking import masked_pairs

MIN_ROWS_SKIPPED = 200

Pick = Callable[[Set[int]], Iterable[Row]]
"""Gives at least the rows with these numbers, and does as little as it can with the others."""


def find_offset(entry: Entry) -> int | None:
    first = entry.table.first_plain_row
    return first if first and entry.is_plain and entry.row.number - first >= MIN_ROWS_SKIPPED else None


def find_entries(entries: Iterable[Entry], places: Sequence[Place], pick: Pick | None) -> Iterator[Entry]:
    """Those at `places`. No more of the sheet's `entries` are taken than that needs."""
    rows, ranges, offsets = set[int](), list[range](), dict[int, int]()
    for place in places:
        span = Span.parse(place.locator)
        if span.first < span.last:
            ranges.append(range(span.first, span.last + 1))
        elif pick and place.offset:
            offsets[span.first] = place.offset
        else:
            rows.add(span.first)
    last = max([0, *rows, *offsets.values(), *(numbers[-1] for numbers in ranges)])
    tables: dict[int | None, Layout] = {}
    for entry in takewhile(lambda entry: entry.row.number <= last, entries):
        number = entry.row.number
        tables[entry.table.first_plain_row] = entry.table
        if offsets.pop(number, None) or number in rows or any(number in numbers for numbers in ranges):
            yield entry
    for row in masked_pairs(pick(offsets.keys()) if pick and offsets else ()):
        if row.number in offsets and (table := tables.get(offsets[row.number])):
            yield Entry(row, table, is_data=True, is_plain=True)
