"""Give each row of a sheet its place: title, header, section, data or note.

Rows stream through a short window, so memory does not grow with the sheet. Tables that stand side by side are read in
separate lanes. In a lane:

1. A row of several cells opens a table if none is open. Later it opens another only if something breaks the flow (a
   gap, a lone cell, a turn to bold) and it reads as a header, unlike the data before it.
2. A lone cell is a section if more of the table follows, a title if a new table follows, and otherwise a note.
3. Every other row is data.

A sheet that opens with a single column of short values is a list, in which lone cells are data.
"""

import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from connectors.secrets.cells import is_secret_label
from connectors.tables.grid import Kind, Row
from connectors.tables.headers import header_rows, labels_by_column, starts_another_table
from connectors.tables.lanes import lane_starts, within
from connectors.tables.lists import is_list, is_list_header
from connectors.tables.row_groups import RowGroups

LOOK_AHEAD = 24
MAX_TITLES = 4
MAX_SECTION_RUN = 3

_FOOTNOTE = re.compile(r"(notes?|sources?)\b ?[:.\d]|[*†]", re.IGNORECASE)


@dataclass(eq=False)
class Layout:
    """What has been found of one table. Its `first_row` is of its header, or else of its data."""

    titles: Sequence[str] = ()
    header: Sequence[Row] = ()
    labels: dict[int, tuple[str, ...]] = field(default_factory=dict)
    first_row: Row | None = None
    first_plain_row: int | None = None


class Entry(NamedTuple):
    """A row in its place. Titles, headers, sections and notes are not data: no column's label applies to them."""

    row: Row
    table: Layout
    is_data: bool = False
    parents: Sequence[str] = ()
    is_plain: bool = False
    """Whether it is data that takes nothing from the rest of the sheet but its table's title and header."""


def entries(rows: Iterable[Row], hidden_columns: Set[int] = frozenset(), *, is_sheet: bool = False) -> Iterator[Entry]:
    """Every row, in reading order. In a document, one column is more often a box around text than a list."""
    lanes = {1: _Lane(may_be_list=is_sheet)}
    starts: list[int] = []
    widest = 0
    for window in _windows(rows):
        row = window[0]
        if row.after_gap or row.right > widest:
            kept = [] if row.after_gap else starts
            starts, widest = sorted({*kept, *lane_starts(window, hidden_columns)}), row.right
        for start, end in pairwise([1, *starts, sys.maxsize]):
            if start not in lanes:
                lanes[start] = _Lane()
            if entry := lanes[start].read(window, start, end):
                yield entry


def _windows(rows: Iterable[Row]) -> Iterator[deque[Row]]:
    rows = iter(rows)
    window = deque(islice(rows, LOOK_AHEAD))
    while window:
        yield window
        window.popleft()
        window.extend(islice(rows, 1))


class _Lane:
    def __init__(self, *, may_be_list: bool = False) -> None:
        self._may_be_list = may_be_list
        self._is_list = False
        self._table: Layout | None = None
        self._groups = RowGroups(1)
        self._left = 1
        self._last_data: Row | None = None
        self._captions: list[Row] = []
        self._skipped = False
        self._interrupted = False

    def read(self, window: deque[Row], start: int, end: int) -> Entry | None:
        cells = [cell for cell in window[0].cells if start <= cell.left < end]
        row = Row(window[0].number, cells, window[0].after_gap or self._skipped)
        self._skipped = not cells
        if not cells:
            return None
        if self._table and self._table.header and row.number <= self._table.header[-1].number:
            return Entry(row, self._table)
        if self._table and self._flows_on(row):
            return self._data(row, self._table, is_whole=len(cells) == len(window[0].cells))
        if self._table and self._is_list and _continues_list(row, window):
            return self._data(row, self._table)
        return self._decide([row, *within(islice(window, 1, None), start, end)])

    def _flows_on(self, row: Row) -> bool:
        if self._interrupted or row.after_gap or row.is_lone or self._last_data is None:
            return False
        if self._table and not self._table.header and len(row.cells) > len(self._last_data.cells):
            return False
        return self._last_data.is_bold or not row.is_bold

    def _decide(self, rows: list[Row]) -> Entry:
        row = rows[0]
        self._is_list = self._may_be_list and is_list(rows)
        self._may_be_list = False
        if self._is_list:
            return Entry(row, self._open(rows, [row])) if is_list_header(row) else self._data(row, self._open(rows, []))
        if header := self._new_header(rows, after_caption=bool(self._captions)):
            return Entry(row, self._open(rows, header))
        if not row.is_lone:
            return self._data(row, self._table or self._open(rows, []))
        if self._table and self._is_secret(rows, self._table):
            return self._data(row, self._table)
        if self._table and self._is_section(rows, self._table):
            self._groups.open_section(row.cells[0])
            return Entry(row, Layout())  # under the table's title it would outrank the rows that hold the answers
        if self._table and self._is_sparse_data(rows, self._table):
            return self._data(row, self._table)
        return self._caption(rows)

    def _new_header(self, rows: Sequence[Row], *, after_caption: bool) -> Sequence[Row]:
        header = header_rows(rows)
        if not header or self._table is None or not self._table.header:
            return header
        titled = after_caption and not self._groups.has_sections
        if self._last_data is None:
            is_new = rows[0].after_gap and (after_caption or header[-1].right > max(self._table.labels))
        else:
            is_new = starts_another_table(
                header, rows[len(header) :], self._table.header, self._last_data, titled=titled
            )
        return header if is_new else []

    def _open(self, rows: Sequence[Row], header: Sequence[Row]) -> Layout:
        titles = [caption.cells[0].text for caption in self._captions if not _is_footnote(caption)]
        if not titles and self._table and (self._last_data is None or not self._table.header):
            titles = list(self._table.titles)
        self._table = Layout(titles, header, labels_by_column(header), rows[0])
        self._left = min(row.left for row in rows[: len(header) + 1])
        self._groups = RowGroups(self._left)
        self._last_data, self._captions, self._interrupted = None, [], False
        return self._table

    def _data(self, row: Row, table: Layout, *, is_whole: bool = False) -> Entry:
        self._last_data, self._captions, self._interrupted = row, [], False
        if table.header:
            row = self._groups.labels.fill(row)
        parents = self._groups.place(row)
        is_plain = is_whole and not parents and not row.has_carried_cells
        if is_plain and table.first_plain_row is None:
            table.first_plain_row = row.number
        return Entry(row, table, True, parents, is_plain)

    def _caption(self, rows: Sequence[Row]) -> Entry:
        row = rows[0]
        if row.after_gap and (self._table or len(self._captions) >= MAX_TITLES):
            self._captions = []
        about = Layout([caption.cells[0].text for caption in self._captions[:1]])
        if self._table and (_is_footnote(row) or not self._table_follows(rows)):
            about = Layout(self._table.titles) if self._table.titles else about
        closes_table = self._table and not self._captions and not row.after_gap and rows[1:] and rows[1].after_gap
        if len(self._captions) < MAX_TITLES and row.cells[0].kind is not Kind.NUMBER and not closes_table:
            self._captions.append(row)
        self._interrupted = True
        return Entry(row, about)

    def _table_follows(self, rows: Sequence[Row]) -> bool:
        run = _lone_run(rows)
        titled = any(row.after_gap for row in run)
        return len(run) < len(rows) and bool(self._new_header(rows[len(run) :], after_caption=titled))

    def _is_secret(self, rows: Sequence[Row], table: Layout) -> bool:
        """Only data is masked by its header, so a stray cell under `Password` must not pass for a note."""
        return any(map(is_secret_label, table.labels.get(rows[0].left, ()))) and not self._table_follows(rows)

    def _is_section(self, rows: Sequence[Row], table: Layout) -> bool:
        """A lone label may also be a record with its other fields empty, so it needs a sign of being more."""
        run, label = _lone_run(rows), rows[0].cells[0]
        if len(run) > MAX_SECTION_RUN or len(run) == len(rows) or label.kind in (Kind.NUMBER, Kind.MISSING):
            return False
        if _is_footnote(rows[0]) or self._table_follows(rows) or not table.header:
            return False
        if label.left > self._left:
            return label.is_merged
        first = rows[len(run)]
        set_apart = label.bold or label.is_merged or rows[0].after_gap or first.cells[0].indent > label.indent
        in_report = bool(table.titles) or len(table.header) > 1
        figures = 2 * sum(cell.kind is not Kind.WORDS for cell in first.cells) >= len(first.cells)
        return set_apart or label.text.endswith(":") or self._groups.has_sections or (in_report and figures)

    def _is_sparse_data(self, rows: Sequence[Row], table: Layout) -> bool:
        row, only = rows[0], rows[0].cells[0]
        if only.left not in table.labels or only.is_merged or _is_footnote(row) or self._interrupted:
            return False
        if only.kind is not Kind.WORDS and not self._table_follows(rows):
            return True
        return not row.after_gap and not self._table_follows(rows) and (only.left > self._left or len(only.text) < 30)


def _continues_list(row: Row, window: deque[Row]) -> bool:
    """A gap is an empty value, unless it sets off a note or the title of a table."""
    return row.is_lone and not (row.after_gap and (_is_footnote(row) or not all(later.is_lone for later in window)))


def _lone_run(rows: Sequence[Row]) -> list[Row]:
    return list(takewhile(lambda row: row.is_lone, rows))


def _is_footnote(row: Row) -> bool:
    return bool(_FOOTNOTE.match(row.cells[0].text))
