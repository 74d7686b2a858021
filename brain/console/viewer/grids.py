"""A stretch of a sheet, cell by cell.

A passage holds a row's text but not which column each value is in, so the sheet is read again for that. A cell then
shows only text that its row's checked passage holds, which has been through every mask.
"""

from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass

from openpyxl.utils import get_column_letter

from brain.evidence.parser import Origin
from connectors import delimited
from connectors.base import Passage, Source
from connectors.catalogue import format_for
from connectors.cleaning import clean
from connectors.locators import Span
from connectors.secrets import MASK
from connectors.tables.grid import Cell, Row, visible_rows
from connectors.tables.layout import entries
from connectors.tables.masking import masked_data, masked_pairs
from connectors.tables.sheets import SheetsConnector


@dataclass(frozen=True, slots=True)
class GridCell:
    """Covers the columns `left` to `right`, counted from 1."""

    row: int
    left: int
    right: int
    text: str
    kind: str
    cited: bool


def read_rows(origin: Origin, sheet: str, first: int, last: int) -> Iterator[Row]:
    """Runs in a parser process. The visible rows from `first` to `last`, with their headers in bold."""
    headers: set[tuple[int, int]] = set()
    with origin.open() as source, _visible(source, origin.read_as, sheet) as (rows, hidden_columns):
        for row, table, is_data, _ in entries(masked_pairs(rows), hidden_columns):
            if row.number > last:
                return
            if row.number < first:
                continue
            for header in (each for each in table.header if (each.number, each.left) not in headers):
                headers.add((header.number, header.left))
                yield header._replace(cells=[cell._replace(bold=True) for cell in header.cells])
            if (row.number, row.left) not in headers:
                yield masked_data(row, table.labels) if is_data else row


def vouched(rows: Sequence[Row], checked: Sequence[tuple[Passage, bool]]) -> Iterator[GridCell]:
    """The cells that a checked passage covers. Each passage comes with whether it is cited."""
    spans = [(Span.parse(passage.locator), passage.text, cited) for passage, cited in checked]
    for row in rows:
        in_row = [each for each in spans if each[0].first == row.number]
        for cell in (cell for cell in row.cells if not cell.carried):
            if covering := [(text, cited) for span, text, cited in in_row if _covers(span, cell)]:
                texts, marks = zip(*covering, strict=True)
                kind = "header" if cell.bold else cell.kind.name.lower()
                yield GridCell(row.number, cell.left, cell.right, _held(cell, texts), kind, any(marks))


def _covers(span: Span, cell: Cell) -> bool:
    letters = get_column_letter(cell.left) if span.columns else ""
    return span.columns is None or span.columns[0] <= (len(letters), letters) <= span.columns[1]


def _held(cell: Cell, texts: Sequence[str]) -> str:
    """Spaces do not count, since a long row is cut into passages at them."""
    text = clean(cell.text)
    return text if "".join(text.split()) in "".join("".join(texts).split()) else MASK


@contextmanager
def _visible(source: Source, read_as: str | None, name: str) -> Iterator[tuple[Iterator[Row], Set[int]]]:
    """A sheet's rows, and its hidden columns. A format that is neither a workbook nor CSV has no rows to give."""
    match (chosen := format_for(source.name, read_as)) and chosen.connector():
        case SheetsConnector() as workbook:
            with workbook.open(source) as book:
                grid = next(sheet for sheet in book.sheets if clean(sheet.name) == name).load()
                hidden = frozenset() if source.include_hidden else grid.hidden_columns
                lines = (line._replace(hidden=False) for line in grid.lines) if source.include_hidden else grid.lines
                yield visible_rows(lines, grid.merges, hidden), hidden
        case delimited.DelimitedConnector():
            yield delimited.rows_of(source), frozenset()
        case _:
            yield iter(()), frozenset()
