"""Hand over the plain rows of a long table by the batch, for a reader that wants their cells and no passages.

A batch is masked as one text, in which each row is written as its passage would be. If that changes anything, or the
batch has anything else that is unusual, its rows go one by one as ever. So no cell is seen that a quote would hide.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice

from connectors.blocks import Cell, Records, Written
from connectors.cleaning import clean
from connectors.locators import Locator
from connectors.secrets import MASK
from connectors.secrets.cells import has_hint
from connectors.tables.grid import Row
from connectors.tables.layout import Entry, Layout
from connectors.tables.masking import masked_data

BATCH = 250


def batch_entries(entries: Iterable[Entry], locate: Callable[[Row], Locator]) -> Iterator[tuple[Entry, Records | None]]:
    """Each entry that needs a block, with the rows after it that do not."""
    for table, alike in groupby(entries, key=lambda entry: entry.table if entry.is_plain else None):
        while batch := list(islice(alike, BATCH)):
            rows = [entry.row for entry in batch]
            if table and table.labels and _is_ordinary(rows, table):
                yield batch[0], _gather_records(rows[1:], locate)
            else:
                yield from ((entry, None) for entry in batch)


def _is_ordinary(rows: Sequence[Row], table: Layout) -> bool:
    headers = {(column, labels[-1]) for column, labels in table.labels.items()}
    if any((row.left, row.cells[0].text) in headers for row in rows):
        return False
    if any(cell.remarks for row in rows for cell in row.cells):
        return False
    leads = defaultdict(str, {column: Cell(0, 0, "", labels).labelled for column, labels in table.labels.items()})
    text = "\n".join([" | ".join([leads[cell.left] + cell.text for cell in row.cells]) for row in rows])
    if MASK in text or clean(text) != text:
        return False
    return not has_hint(text) or all(masked_data(row, table.labels) == row for row in rows)


def _gather_records(rows: Sequence[Row], locate: Callable[[Row], Locator]) -> Records:
    columns = defaultdict[int, list[Written | None]](lambda: [None] * len(rows))
    for index, row in enumerate(rows):
        for cell in row.cells:
            columns[cell.left][index] = (cell.text, cell.stored)
    return Records(list(map(locate, rows)), dict(columns))
