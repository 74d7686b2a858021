"""Excel workbooks, through openpyxl.

Its read-only sheets do not tell of hidden rows, merged ranges or formulas without a result, and they trust the
`<dimension>` tag. So openpyxl reads the package and its styles, and the rows and their strings are streamed from the
XML. Merged ranges are stored after the rows, and are picked out of the bytes beforehand, at a small share of the cost.
"""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from itertools import chain, islice
from string import digits
from typing import Any
from xml.etree.ElementTree import Element, XMLPullParser, iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple
from openpyxl.utils.datetime import CALENDAR_MAC_1904, from_ISO8601
from openpyxl.worksheet._reader import CELL_TAG, COL_TAG, DATA_TAG, FORMULA_TAG, INLINE_STRING, ROW_TAG, VALUE_TAG
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from connectors.base import Source, Unreadable
from connectors.tables.display import display
from connectors.tables.grid import NOT_CALCULATED, Cell, Line, Merge, cell
from connectors.tables.package import DAMAGE, checked, xml_chunks
from connectors.tables.sheets import Book, Grid, Sheet, SheetsConnector

_LAST_COLUMN = 16_384
_TRUE = ("1", "true")
_STRING_TAG, _RUN_TAG, _TEXT_TAG = (f"{{{SHEET_MAIN_NS}}}{name}" for name in ("si", "r", "t"))
_PARSERS: dict[str, Callable[[str], object]] = {
    "n": lambda text: int(text) if text.lstrip("-").isdecimal() else float(text),
    "b": _TRUE.__contains__,
    "d": from_ISO8601,
}
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d+):([A-Z]{1,3}\d+)["']""")
_PLACEHOLDER_TITLE = re.compile(r"(untitled( spreadsheet)?|(work)?book|sheet|title)? ?\d*", re.IGNORECASE)


class WorkbookConnector(SheetsConnector):
    suffixes = (".xlsx", ".xlsm", ".xltx", ".xltm")

    @contextmanager
    def open(self, source: Source) -> Iterator[Book]:
        try:
            reader = ExcelReader(checked(source.stream), read_only=True, data_only=True, keep_links=False)
            with closing(reader.archive):
                yield _Workbook(reader).book()
        except DAMAGE as error:
            raise Unreadable("the workbook is damaged") from error


class _Workbook:
    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self._style = cache(self._look_up_style)

    def book(self) -> Book:
        with warnings.catch_warnings(action="ignore"):  # they concern what saving would lose
            self._load()
            sheets = [
                Sheet(sheet.name, sheet.state != "visible", partial(self._grid, link.target))
                for sheet, link in self._reader.parser.find_sheets()
                if link.Type.endswith("/worksheet")
            ]
        title = (self._reader.wb.properties.title or "").strip()
        return Book(sheets, None if _PLACEHOLDER_TITLE.fullmatch(title) else title)

    def _load(self) -> None:
        reader = self._reader
        try:
            reader.read_manifest()
            reader.read_workbook()
        except (KeyError, OSError) as error:
            raise Unreadable("it is a zip file, but not an Excel workbook") from error
        self._strings = list(self._shared_strings())
        self._date1904 = reader.wb.epoch == CALENDAR_MAC_1904
        reader.read_properties()
        apply_stylesheet(reader.archive, reader.wb)

    def _shared_strings(self) -> Iterator[str]:
        if (part := self._reader.package.find(SHARED_STRINGS)) is None:
            return
        parser: Any = XMLPullParser()
        for chunk in self._chunks(part.PartName[1:]):
            parser.feed(chunk)
            for _, element in parser.read_events():
                if element.tag == _STRING_TAG:
                    yield _string(element).replace("x005F_", "")
                    element.clear()
        parser.close()

    def _chunks(self, member: str) -> Iterator[bytes]:
        for chunk in xml_chunks(self._reader.archive, member):
            if b"<!ENTITY" in chunk:
                raise Unreadable("the workbook declares XML entities, which no spreadsheet program writes")
            yield chunk

    def _grid(self, member: str) -> Grid:
        merges = list(self._merges(member))
        hidden_columns: set[int] = set()
        lines = self._lines(member, hidden_columns)
        first = list(islice(lines, 1))  # columns are declared before the first row
        return Grid(chain(first, lines), merges, hidden_columns)

    def _merges(self, member: str) -> Iterator[Merge]:
        for chunk in self._chunks(member):
            for first, last in _MERGE.findall(chunk):
                yield Merge(*coordinate_to_tuple(first.decode()), *coordinate_to_tuple(last.decode()))

    def _lines(self, member: str, hidden_columns: set[int]) -> Iterator[Line]:
        with self._reader.archive.open(member) as stream:
            number = 0
            for _, element in iterparse(stream):
                if element.tag == ROW_TAG:
                    number = int(float(element.get("r") or number + 1))
                    yield Line(number, sorted(self._cells(element)), _is_hidden(element, size="ht"))
                    element.clear()
                elif element.tag == COL_TAG and _is_hidden(element, size="width"):
                    first, last = int(element.attrib["min"]), int(element.attrib["max"])
                    hidden_columns.update(range(first, min(last, _LAST_COLUMN) + 1))
                elif element.tag == DATA_TAG:
                    return

    def _cells(self, row: Element) -> Iterator[Cell]:
        column = 0
        for element in row.findall(CELL_TAG):
            letters = element.get("r", "").rstrip(digits)
            column = column_index_from_string(letters) if letters else column + 1
            if found := self._cell(column, element):
                yield found

    def _cell(self, column: int, element: Element) -> Cell | None:
        if (value := self._value(element)) is None:
            return cell(column, NOT_CALCULATED) if _lacks_result(element) else None
        code, indent, bold = self._style(int(element.get("s") or 0))
        return cell(column, display(value, code, date1904=self._date1904), indent=indent, bold=bold)

    def _value(self, element: Element) -> Any:
        kind = element.get("t", "n")
        if kind == "inlineStr":
            inline = element.find(INLINE_STRING)
            return None if inline is None else _string(inline)
        if not (stored := element.findtext(VALUE_TAG)):
            return None
        return self._strings[int(stored)] if kind == "s" else _PARSERS.get(kind, str)(stored)

    def _look_up_style(self, style_id: int) -> tuple[str, int, bool]:
        book = self._reader.wb
        if style_id >= len(book._cell_styles):
            return "General", 0, False
        style = book._cell_styles[style_id]
        custom = style.numFmtId - BUILTIN_FORMATS_MAX_SIZE
        code = book._number_formats[custom] if custom >= 0 else BUILTIN_FORMATS.get(style.numFmtId, "General")
        return code, int(book._alignments[style.alignmentId].indent), bool(book._fonts[style.fontId].b)


def _is_hidden(element: Element, *, size: str) -> bool:
    return element.get("hidden") in _TRUE or float(element.get(size) or 1) == 0


def _lacks_result(element: Element) -> bool:
    """A formula whose result is empty text was calculated, and shows nothing."""
    is_empty_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
    return element.find(FORMULA_TAG) is not None and not is_empty_text


def _string(element: Element) -> str:
    """Plain text, or runs of rich text. A guide to pronunciation is neither."""
    return "".join(holder.findtext(_TEXT_TAG, "") for holder in (element, *element.findall(_RUN_TAG)))
