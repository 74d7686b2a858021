"""Write each row so that it can be read on its own: `Section > Item: Rent | 2025 Plan: 12 | 2025 Actual: 14`."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import lru_cache

from connectors.base import Passage
from connectors.chunking import split
from connectors.cleaning import clean, one_line
from connectors.locators import Locator, Span
from connectors.tables.grid import Cell, Kind, Row
from connectors.tables.layout import Entry, Table, entries
from connectors.tables.masking import masked_data, masked_pairs

MAX_TITLE = 400
MAX_HEADERS = 300


def passages(
    rows: Iterable[Row],
    locate: Callable[[Row], Locator],
    *,
    part: str = "",
    name: str = "",
    hidden_columns: Set[int] = frozenset(),
    wanted: Sequence[Span] | None = None,
) -> Iterator[Passage]:
    """One passage a row, or several for a long row. `name` leads every heading. `wanted` picks the rows."""
    last = None if wanted is None else max((span.last for span in wanted), default=0)
    for entry in entries(masked_pairs(rows), hidden_columns):
        if last is not None and entry.row.number > last:
            return
        if wanted is None or any(span.first <= entry.row.number <= span.last for span in wanted):
            heading = _heading(entry.table, name, with_headers=entry.is_data)
            yield from _pieces(clean(_text(entry)), locate(entry.row), heading, part)


def row_texts(rows: Iterable[Row]) -> Iterator[str]:
    """For a table in a document, which cleans and cuts its own text."""
    return map(_text, entries(masked_pairs(rows), frozenset()))


def _pieces(text: str, locator: Locator, heading: str, part: str) -> Iterator[Passage]:
    spans = split(text)
    for start, end in spans:
        yield Passage(locator | {"chars": [start, end]} if len(spans) > 1 else locator, text[start:end], heading, part)


def _text(entry: Entry) -> str:
    if not entry.is_data:
        return " | ".join(cell.text for cell in entry.row.cells if not cell.carried)
    cells = masked_data(entry.row, entry.table.labels).cells
    if not entry.table.labels and len(cells) == 2 and cells[0].kind is not Kind.NUMBER:
        values = f"{cells[0].text.removesuffix(':')}: {cells[1].text}"
    else:
        values = " | ".join(_labelled(cell, entry.table) for cell in cells)
    return " > ".join([*entry.parents, values])


def _labelled(cell: Cell, table: Table) -> str:
    labels = table.labels.get(cell.left)
    return f"{' '.join(labels).removesuffix(':')}: {cell.text}" if labels else cell.text


@lru_cache(maxsize=16)
def _heading(table: Table, name: str, *, with_headers: bool) -> str:
    titles = " · ".join(dict.fromkeys(filter(None, [name, *table.titles])))
    headers = " | ".join(dict.fromkeys(label for labels in table.labels.values() for label in labels))
    parts = [(titles, MAX_TITLE), (headers if with_headers else "", MAX_HEADERS)]
    return " · ".join(one_line(text, width) for text, width in parts if text)
