"""Mask the cells that a table says are secret: those under, or beside, a label such as `Password`.

`clean` has to guess from a value's looks, since prose and code use the same words. A table leaves no such doubt, so
here the whole cell goes, even a passphrase or a key of digits. A label with other meanings, such as `Token`, only
masks what looks generated.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from connectors.secrets import MASK
from connectors.tables.grid import Cell, Kind, Row

_LEAD = r"(?!.*\b(re)?(set|forgot|change|has|needs?|requires?)\b)(\S+[ _.-]){0,2}\w*?"
_TAIL = r"s?( ?\(.*\)| for .*|[ _-]?(\d+|value|hash|prod|production|staging|test|dev|live))?:?"
_CERTAIN = (
    r"pass(word|wd|phrase|code)|(api|access|auth|encryption|licen[cs]e|private|secret|signing)[ _-]?key"
    r"|(api|access|auth|bearer|refresh)[ _-]?token|(api|app|client|webhook)[ _-]?secret"
)
_CERTAIN_LABEL = re.compile(rf"{_LEAD}({_CERTAIN}){_TAIL}", re.IGNORECASE)
_POSSIBLE_LABEL = re.compile(rf"{_LEAD}({_CERTAIN}|pwd|pw|secret|token|credential){_TAIL}", re.IGNORECASE)
_HINT = re.compile(r"pass|key|token|secret|pw|credential", re.IGNORECASE)
_GENERATED = re.compile(r"(?=.*\d)(?=.*[^\W\d])\S{6,}")
_ANSWER = re.compile(r"yes|no|true|false|required|optional", re.IGNORECASE)
_PLAIN_WORDS = re.compile(r"[^\W\d]+([ /-][^\W\d]+)*( \d| \(.*\))?[:?]?")
_COLUMN_NAME = re.compile(
    r"(user ?)?name|user|login|e-?mail|account|owner|service|site|system|host|url|env(ironment)?|role|status"
    r"|notes?|comments?|description|created|expires",
    re.IGNORECASE,
)


def is_secret_label(text: str) -> bool:
    return len(text) < 60 and bool(_HINT.search(text) and _CERTAIN_LABEL.fullmatch(text))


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
            list_label = row.cells[0] if _may_be_label(row.cells[0].text) else None
            yield row


def masked_data(row: Row, labels: Mapping[int, Sequence[str]]) -> Row:
    cells = _mask_beside(row, may_be_header=False).cells
    return row._replace(cells=[_mask(cell, labels.get(cell.left, ())) for cell in cells])


def _mask_beside(row: Row, *, may_be_header: bool) -> Row:
    if not _HINT.search(" ".join([cell.text for cell in row.cells[:-1]])):
        return row
    cells = row.cells[:1]
    for label, value in zip(row.cells, row.cells[1:], strict=False):
        cells.append(value if may_be_header and _could_be_header(value, label, row) else _mask(value, [label.text]))
    return row._replace(cells=cells)


def _could_be_header(cell: Cell, label: Cell, row: Row) -> bool:
    if label.text.endswith(":") or not _PLAIN_WORDS.fullmatch(cell.text):
        return False
    return len(row.cells) > 2 or row.is_bold or bool(_COLUMN_NAME.fullmatch(cell.text)) or _may_be_label(cell.text)


def _mask(cell: Cell, labels: Sequence[str]) -> Cell:
    for label in filter(_may_be_label, labels):
        says_nothing = _ANSWER.fullmatch(cell.text) or (cell.kind is Kind.MISSING and not _GENERATED.match(cell.text))
        if not says_nothing and (is_secret_label(label) or _GENERATED.fullmatch(cell.text)):
            return cell._replace(text=MASK)
    return cell


@lru_cache(maxsize=4096)
def _may_be_label(text: str) -> bool:
    return len(text) < 60 and bool(_HINT.search(text) and _POSSIBLE_LABEL.fullmatch(text))
