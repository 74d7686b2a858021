"""Turn the rows of any table into blocks with typed cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import lru_cache
from itertools import repeat

from connectors.base import Place, Section
from connectors.blocks import Block, Cell, Kind, Table, masked_labels, row_text
from connectors.cleaning import clean, clean_repeated, one_line
from connectors.inline import split_links
from connectors.locators import Locator, covering
from connectors.secrets import MASK
from connectors.tables import grid
from connectors.tables.bulk import batch_entries
from connectors.tables.headers import is_row_of_fields, labels_by_column
from connectors.tables.layout import Entry, Layout, entries
from connectors.tables.masking import masked_data, masked_pairs
from connectors.tables.row_groups import RepeatedLabels
from connectors.tables.seeking import Pick, find_entries, find_offset

MAX_TITLE = 400
MAX_HEADERS = 300
MAX_SPAN = 1000
MAX_SHAPES = 5

# Accounts put their unit or period in the corner, where it is no name for the labels below: `(In millions)`.
_TABLE_REMARK = re.compile(r"(?:^| )\((?:\w+ )?in |^\(|,$", re.IGNORECASE)

Locate = Callable[[grid.Row], Locator]


class EmbeddedTable:
    """A table inside a document. Rows and columns count from 1, and cells are added in reading order."""

    def __init__(self) -> None:
        self._rows: defaultdict[int, list[grid.Cell]] = defaultdict(list)
        self._merges: list[grid.Merge] = []

    def add(self, row: int, column: int, text: str, *, height: int = 1, width: int = 1, bold: bool = False) -> None:
        text, targets = split_links(text)
        cells = self._rows[row]
        if found := grid.cell(column, text.strip(), bold=bold):
            cells.append(found._replace(remarks=tuple(targets)))
        if height > 1 or width > 1:
            self._merges.append(grid.Merge(row, column, row + height - 1, column + min(width, MAX_SPAN) - 1))

    def blocks(self, locator: Locator | None = None) -> list[Block]:
        """Its rows, which the document has yet to clean."""
        if self._lays_out_a_page():
            return self.plain_blocks(0, locator)
        writer = _RowWriter(lambda row: locator or {})
        return [writer.write(entry) for entry in entries(masked_pairs(self._visible()))]

    def plain_blocks(
        self, header_depth: int, locator: Locator | None = None, above: grid.Cell | None = None
    ) -> list[Block]:
        """The same for one table whose header is known, and whose rows have no titles or sections to be found.

        `above` is the label of the group that is open where this part of a longer table starts.
        """
        rows = list(masked_pairs(self._visible()))
        header = [row for row in rows if row.number <= header_depth]
        layout, labels, place = Layout((), header, labels_by_column(header)), RepeatedLabels(1, above), locator or {}
        if _TABLE_REMARK.search(" ".join(layout.labels.get(1, ()))):
            del layout.labels[1]
        table = _table(layout, lambda row: place, rows[0]) if rows else Table(place)
        blocks = [_other_row(Kind.HEADER_ROW, row, place, table) for row in header]
        for row in rows[len(header) :]:
            if row.is_lone and row.left == 1 and masked_data(row, layout.labels) == row:
                blocks.append(_other_row(Kind.CAPTION, row, place, table))
            else:
                blocks.append(_data_row(Entry(labels.fill(row) if header else row, layout), place, table))
        return blocks

    def _lays_out_a_page(self) -> bool:
        """The rows of a printed form each merge cells in their own way, so nothing in it heads a column."""
        spans: dict[int, list[tuple[int, int]]] = {number: [] for number in self._rows}
        for merge in self._merges:
            if merge.right > merge.left:
                spans[merge.top].append((merge.left, merge.right))
        shapes = Counter(tuple(found) for found in spans.values())
        return len(shapes) > MAX_SHAPES and 2 * max(shapes.values()) < len(spans)

    def _visible(self) -> Iterator[grid.Row]:
        return grid.visible_rows((grid.Line(number, cells) for number, cells in self._rows.items()), self._merges)


def row_sections(
    rows: Iterable[grid.Row],
    locate: Locate,
    *,
    part: str = "",
    name: str = "",
    hidden_columns: Set[int] = frozenset(),
    places: Sequence[Place] | None = None,
    pick: Pick | None = None,
    in_bulk: bool = False,
) -> Iterator[Section]:
    """A section for each row of a sheet, or for those at `places`. `name` leads every caption."""
    writer, found = _RowWriter(locate), entries(masked_pairs(rows), hidden_columns, is_sheet=True)
    wanted = found if places is None else find_entries(found, places, pick)
    for entry, records in batch_entries(wanted, locate) if in_bulk else zip(wanted, repeat(None)):
        path, caption = _caption(entry.table, name, with_headers=entry.is_data)
        block = writer.write(entry)
        block = block.masked_as(clean_repeated(block.text))
        block = block._replace(path=path) if path else block
        yield Section([block], caption=caption, part=part, offset=find_offset(entry) if pick else None, records=records)


class _RowWriter:
    """Only what the table says is secret is masked in its blocks."""

    def __init__(self, locate: Locate) -> None:
        self._locate = locate
        self._describe = lru_cache(maxsize=64)(lambda layout: _table(layout, locate, layout.first_row))

    def write(self, entry: Entry) -> Block:
        row, layout = entry.row, entry.table
        if entry.is_data:
            return _data_row(entry, self._locate(row), self._describe(layout))
        if layout.first_row:
            return _other_row(Kind.HEADER_ROW, row, self._locate(row), self._describe(layout))
        return _other_row(Kind.CAPTION, row, self._locate(row), None)


def _table(layout: Layout, locate: Locate, first: grid.Row) -> Table:
    locators = [locate(row) for row in layout.header or [first]]
    shown = "\n".join(clean(_other_row(Kind.HEADER_ROW, row, {}, None).text) for row in layout.header)
    columns = tuple((column, masked_labels(labels, shown)) for column, labels in layout.labels.items())
    return Table(covering(locators) if locators[0] else {}, columns)


def _data_row(entry: Entry, locator: Locator, table: Table) -> Block:
    labels = entry.table.labels
    found = masked_data(entry.row, labels).cells
    cells = tuple(
        Cell(cell.left, cell.right, cell.text, labels.get(cell.left, ()), None if cell.text == MASK else cell.stored)
        for cell in found
    )
    written = _with_remarks(cells, found)
    if not labels and (_is_pair(found) or is_row_of_fields(found)):
        pairs = zip(written[::2], written[1::2], strict=True)
        written = tuple(value._replace(header=(name.text,)) for name, value in pairs)
    parents = tuple(entry.parents)
    return Block(Kind.DATA_ROW, locator, row_text(written, parents), cells=cells, parents=parents, table=table)


def _is_pair(cells: Sequence[grid.Cell]) -> bool:
    return len(cells) == 2 and cells[0].kind is not grid.Kind.NUMBER and not cells[0].text.startswith("[")


def _other_row(kind: Kind, row: grid.Row, locator: Locator, table: Table | None) -> Block:
    found = [cell for cell in row.cells if not cell.carried]
    cells = tuple(Cell(cell.left, cell.right, cell.text) for cell in found)
    return Block(kind, locator, row_text(_with_remarks(cells, found)), cells=cells, table=table)


def _with_remarks(cells: tuple[Cell, ...], found: Sequence[grid.Cell]) -> tuple[Cell, ...]:
    """The cells as they are quoted. A remark on a secret may well repeat it, and so goes with it."""
    if not any(source.remarks for source in found):
        return cells
    return tuple(
        cell if cell.text == MASK else cell._replace(text=cell.text + "".join(f" ({text})" for text in source.remarks))
        for cell, source in zip(cells, found, strict=True)
    )


@lru_cache(maxsize=16)
def _caption(layout: Layout, name: str, *, with_headers: bool) -> tuple[tuple[str, ...], str]:
    """The table's titles, and the line that shows them with its headers."""
    titles = list(dict.fromkeys(filter(None, [name, *layout.titles])))
    headers = dict.fromkeys(label for labels in layout.labels.values() for label in labels) if with_headers else {}
    title = one_line(" · ".join(titles), MAX_TITLE)
    caption = " · ".join(filter(None, [title, one_line(" | ".join(headers), MAX_HEADERS)]))
    return tuple(titles) if all(part in title for part in titles) else (title,), caption
