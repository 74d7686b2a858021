"""OpenDocument spreadsheets. They store each cell's text as it was shown, so nothing needs formatting."""

from collections.abc import Iterator
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring  # type: ignore[import-untyped]

from connectors.base import Unreadable
from connectors.inline import PLAIN, Run, RunWriter, tell_target, write_comment
from connectors.tables.grid import NOT_CALCULATED, Cell, Line, Merge, cell
from connectors.tables.sheets import Address, Book, Grid, Sheet, check_size
from connectors.text.dates import parse_time
from connectors.text.values import Stored

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_SPACES = {f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"}
_VALUES = [f"{_OFFICE}{kind}value" for kind in ("", "date-", "time-", "boolean-", "string-")]
_TARGET = "{http://www.w3.org/1999/xlink}href"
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
    named = [fromstring(archive.read("styles.xml"))] if "styles.xml" in archive.namelist() else []
    fonts = _read_fonts([*named, root])
    sheets = []
    for table in root.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table"):
        is_hidden = table.get(f"{_TABLE}style-name", "") in hidden
        sheets.append(Sheet(table.attrib[f"{_TABLE}name"], is_hidden, partial(_grid, table, fonts)))
    return Book(sheets)


def _read_fonts(roots: list[Element]) -> dict[str, dict[str, Any]]:
    """What each style says of striking and raising, as fields of a `Run`."""
    fonts: dict[str, dict[str, Any]] = {}
    for style in (style for root in roots for style in root.iter(f"{_STYLE}style")):
        font = fonts[style.get(f"{_STYLE}name", "")] = dict(fonts.get(style.get(f"{_STYLE}parent-style-name", ""), {}))
        for settings in style.findall(f"{_STYLE}text-properties"):
            stroke = {settings.get(f"{_STYLE}text-line-through-{name}") for name in ("style", "type")}
            if any(stroke):
                font["is_struck"] = "none" not in stroke
            if position := settings.get(f"{_STYLE}text-position"):
                font["shift"] = -1 if position.startswith(("sub", "-")) else int(not position.startswith("0"))
    return fonts


def _grid(table: Element, fonts: dict[str, dict[str, Any]], writer: RunWriter) -> Grid:
    check_size(sum(len(numbers) * sum(len(columns) for columns, _ in _filled(row)) for numbers, row in _rows(table)))
    columns = _numbered(table.iter(f"{_TABLE}table-column"), "columns", _LAST_COLUMN)
    hidden = {number for numbers, column in columns if _is_hidden(column) for number in numbers}
    unread = ["charts, pictures or text boxes"] if table.find(".//{*}frame") is not None else []
    lines = _lines(table, fonts, writer)
    return Grid(lines, list(_merges(table)), hidden, remarks=dict(_remarks(table)), unread=unread)


def _lines(table: Element, fonts: dict[str, dict[str, Any]], writer: RunWriter) -> Iterator[Line]:
    columns = _numbered(table.iter(f"{_TABLE}table-column"), "columns", _LAST_COLUMN)
    defaults = {n: column.get(f"{_TABLE}default-cell-style-name", "") for numbers, column in columns for n in numbers}
    for numbers, row in _rows(table):
        cells: list[Cell] = []
        for repeated, stored in _filled(row):
            style = stored.get(f"{_TABLE}style-name") or defaults.get(repeated.start, "")
            font = Run("", is_struck=fonts.get(style, {}).get("is_struck", False))
            text, value = writer.write_cell(_shown(stored, font, fonts)), None if font.is_struck else _exact(stored)
            cells += filter(None, (cell(column, text, stored=value) for column in repeated))
        if cells or _is_hidden(row):
            yield from (Line(number, cells, _is_hidden(row)) for number in numbers)


def _filled(row: Element) -> Iterator[tuple[range, Element]]:
    for columns, stored in _numbered(iter(row), "columns", _LAST_COLUMN):
        if stored.tag == f"{_TABLE}table-cell" and (len(stored) or _fallback(stored)):
            yield columns, stored


def _remarks(table: Element) -> Iterator[tuple[Address, list[str]]]:
    for numbers, row in _rows(table):
        for columns, stored in _filled(row):
            links = stored.iterfind(f"{_TEXT}p//{_TEXT}a")
            remarks = [tell_target("".join(link.itertext()), link.get(_TARGET, "")) for link in links]
            for comment in stored.findall(f"{_OFFICE}annotation"):
                text = RunWriter().write(_shown(comment, PLAIN, {}))
                remarks.append(write_comment(comment.findtext("{*}creator"), text))
            if any(remarks):
                yield (numbers.start, columns.start), remarks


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


def _shown(stored: Element, font: Run, fonts: dict[str, dict[str, Any]]) -> list[Run]:
    runs = [run for paragraph in stored.findall(f"{_TEXT}p") for run in (Run(" "), *_runs(paragraph, font, fonts))]
    return runs[1:] or [font._replace(text=_fallback(stored))]


def _fallback(stored: Element) -> str:
    uncalculated = NOT_CALCULATED if f"{_TABLE}formula" in stored.attrib else ""
    return next((stored.attrib[name] for name in _VALUES if name in stored.attrib), uncalculated)


def _exact(stored: Element) -> Stored | None:
    if number := stored.get(f"{_OFFICE}value"):
        return float(number)
    return parse_time(stored.get(f"{_OFFICE}date-value"))


def _runs(element: Element, outer: Run, fonts: dict[str, dict[str, Any]]) -> Iterator[Run]:
    font = outer._replace(**fonts.get(element.get(f"{_TEXT}style-name", ""), {}))
    yield font._replace(text=" " if element.tag in _SPACES else element.text or "")
    for child in element:
        yield from (*_runs(child, font, fonts), font._replace(text=child.tail or ""))


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"
