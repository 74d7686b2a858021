"""Mask the cells that a table says are secret: those under, or beside, a label such as `Password`.

`clean` has to guess from a value's looks, since prose and code use the same words. A table leaves no such doubt, so
here the whole cell goes, even a passphrase or a key of digits. A label with other meanings, such as `Token`, only
masks what looks generated.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from connectors.secrets import MASK
from connectors.secrets.cells import GENERATED, has_hint, is_secret_cell, may_be_label
from connectors.tables.grid import Cell, Kind, Row

_PLAIN_WORDS = re.compile(r"[^\W\d]+([ /-][^\W\d]+)*( \d| \(.*\))?[:?]?")
_COLUMN_NAME = re.compile(
    r"(user ?)?name|user|login|e-?mail|account|owner|service|site|system|host|url|env(ironment)?|role|status"
    r"|notes?|comments?|description|created|expires",
    re.IGNORECASE,
)


def masked_pairs(rows: Iterable[Row]) -> Iterator[Row]:
    """Mask what follows a label before it can be taken for a title or a header, which other rows would repeat."""
    list_label: Cell | None = None
    for row in rows:
        if not row.is_lone:
            list_label = None
            yield _mask_beside(row, may_be_header=True)
        elif list_label and not row.after_gap:
            yield row._replace(cells=[_mask(row.cells[0], [list_label.text])])
        else:
            list_label = row.cells[0] if may_be_label(row.cells[0].text) else None
            yield row


def masked_data(row: Row, labels: Mapping[int, Sequence[str]]) -> Row:
    row = _mask_beside(row, may_be_header=False)
    if not any(map(may_be_label, chain.from_iterable(labels.values()))):
        return row
    return row._replace(cells=[_mask(cell, labels.get(cell.left, ())) for cell in row.cells])


def _mask_beside(row: Row, *, may_be_header: bool) -> Row:
    if not has_hint(" ".join([cell.text for cell in row.cells[:-1]])):
        return row
    cells = row.cells[:1]
    for label, value in zip(row.cells, row.cells[1:], strict=False):
        cells.append(value if may_be_header and _could_be_header(value, label, row) else _mask(value, [label.text]))
    return row._replace(cells=cells)


def _could_be_header(cell: Cell, label: Cell, row: Row) -> bool:
    if label.text.endswith(":") or not _PLAIN_WORDS.fullmatch(cell.text):
        return False
    return len(row.cells) > 2 or row.is_bold or bool(_COLUMN_NAME.fullmatch(cell.text)) or may_be_label(cell.text)


def _mask(cell: Cell, labels: Sequence[str]) -> Cell:
    if cell.kind is Kind.MISSING and not GENERATED.match(cell.text):
        return cell
    return cell._replace(text=MASK) if any(is_secret_cell(label, cell.text) for label in labels) else cell
