"""OpenDocument spreadsheets. They store each cell's text as it was shown, so nothing needs formatting."""

from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring  # type: ignore[import-untyped]

from connectors.base import Unreadable
from connectors.tables.grid import NOT_CALCULATED, Cell, Line, Merge, cell
from connectors.tables.sheets import Book, Grid, Sheet, check_size
from connectors.text.dates import parse_time
from connectors.text.values import Stored

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_SPACES = {f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"}
_VALUES = [f"{_OFFICE}{kind}value" for kind in ("", "date-", "time-", "boolean-", "string-")]
_LAST_ROW, _LAST_COLUMN = 1_048_576, 16_384


def open_ods(archive: ZipFile) -> Book:
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise Unreadable("the workbook needs a password")
    root = fromstring(archive.read("content.xml"))
    hidden = {
        style.get(f"{_STYLE}name")
        for style in root.iter(f"{_STYLE}style")
        if style.find(f"{_STYLE}table-properties[@{_TABLE}display='false']") is not None
    }
    sheets = []
    for table in root.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table"):
        is_hidden = table.get(f"{_TABLE}style-name", "") in hidden
        sheets.append(Sheet(table.attrib[f"{_TABLE}name"], is_hidden, partial(_grid, table)))
    return Book(sheets)


def _grid(table: Element) -> Grid:
    check_size(sum(len(numbers) * len(list(_cells(row))) for numbers, row in _rows(table)))
    columns = _numbered(table.iter(f"{_TABLE}table-column"), "columns", _LAST_COLUMN)
    hidden = {number for numbers, column in columns if _is_hidden(column) for number in numbers}
    return Grid(_lines(table), list(_merges(table)), hidden)


def _lines(table: Element) -> Iterator[Line]:
    for numbers, row in _rows(table):
        cells = list(_cells(row))
        if cells or _is_hidden(row):
            yield from (Line(number, cells, _is_hidden(row)) for number in numbers)


def _cells(row: Element) -> Iterator[Cell]:
    for columns, stored in _numbered(iter(row), "columns", _LAST_COLUMN):
        if stored.tag == f"{_TABLE}table-cell" and (text := _shown(stored)):
            yield from filter(None, (cell(column, text, stored=_exact(stored)) for column in columns))


def _merges(table: Element) -> Iterator[Merge]:
    for numbers, row in _rows(table):
        for columns, stored in _numbered(iter(row), "columns", _LAST_COLUMN):
            height, width = (int(stored.get(f"{_TABLE}number-{what}-spanned", 1)) for what in ("rows", "columns"))
            if height > 1 or width > 1:
                right = min(columns.start + width - 1, _LAST_COLUMN)
                yield Merge(numbers.start, columns.start, numbers.start + height - 1, right)


def _rows(table: Element) -> Iterator[tuple[range, Element]]:
    return _numbered(table.iter(f"{_TABLE}table-row"), "rows", _LAST_ROW)


def _numbered(elements: Iterator[Element], what: str, last: int) -> Iterator[tuple[range, Element]]:
    """One element may stand for a run of equal rows or columns."""
    start = 1
    for element in elements:
        stop = start + int(element.get(f"{_TABLE}number-{what}-repeated", 1))
        yield range(start, min(stop, last + 1)), element
        start = stop


def _shown(stored: Element) -> str:
    if paragraphs := stored.findall(f"{_TEXT}p"):
        return " ".join(map(_words, paragraphs))
    uncalculated = NOT_CALCULATED if f"{_TABLE}formula" in stored.attrib else ""
    return next((stored.attrib[name] for name in _VALUES if name in stored.attrib), uncalculated)


def _exact(stored: Element) -> Stored | None:
    if number := stored.get(f"{_OFFICE}value"):
        return float(number)
    return parse_time(stored.get(f"{_OFFICE}date-value"))


def _words(element: Element) -> str:
    own = " " if element.tag in _SPACES else element.text or ""
    return own + "".join(_words(child) + (child.tail or "") for child in element)


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"
