"""Excel workbooks, through openpyxl.

Its read-only sheets do not tell of hidden rows, merged ranges or formulas without a result, and they trust the
`<dimension>` tag. So rows are streamed through the parser underneath them, which sees all of that. Merged ranges are
stored after the rows, and are picked out of the bytes beforehand, at a small share of the cost of parsing.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import Element, iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.worksheet._reader import COL_TAG, DATA_TAG, FORMULA_TAG, ROW_TAG, VALUE_TAG, WorkSheetParser

from connectors.base import Source, Unreadable
from connectors.tables.display import display
from connectors.tables.grid import NOT_CALCULATED, Cell, Line, Merge, cell
from connectors.tables.package import DAMAGE, checked, xml_chunks
from connectors.tables.sheets import Book, Grid, Sheet, SheetsConnector

_LAST_COLUMN = 16_384
_TRUE = ("1", "true")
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
        reader.read_strings()
        reader.read_properties()
        apply_stylesheet(reader.archive, reader.wb)

    def _grid(self, member: str) -> Grid:
        merges = list(self._merges(member))
        hidden_columns: set[int] = set()
        lines = self._lines(member, hidden_columns)
        first = list(islice(lines, 1))  # columns are declared before the first row
        return Grid(chain(first, lines), merges, hidden_columns)

    def _merges(self, member: str) -> Iterator[Merge]:
        for chunk in xml_chunks(self._reader.archive, member):
            if b"<!ENTITY" in chunk:
                raise Unreadable("the workbook declares XML entities, which no spreadsheet program writes")
            for first, last in _MERGE.findall(chunk):
                yield Merge(*coordinate_to_tuple(first.decode()), *coordinate_to_tuple(last.decode()))

    def _lines(self, member: str, hidden_columns: set[int]) -> Iterator[Line]:
        with self._reader.archive.open(member) as stream:
            parser = WorkSheetParser(stream, self._reader.shared_strings, data_only=True)
            for _, element in iterparse(stream):
                if element.tag == ROW_TAG:
                    yield self._line(parser, element)
                    element.clear()
                elif element.tag == COL_TAG and _is_hidden(element, size="width"):
                    first, last = int(element.attrib["min"]), int(element.attrib["max"])
                    hidden_columns.update(range(first, min(last, _LAST_COLUMN) + 1))
                elif element.tag == DATA_TAG:
                    return

    def _line(self, parser: Any, row: Element) -> Line:
        number, stored = parser.parse_row(row)
        parser.row_dimensions.clear()
        cells = sorted(filter(None, map(self._cell, stored, row)))
        return Line(number, cells, _is_hidden(row, size="ht"))

    def _cell(self, stored: dict[str, Any], element: Element) -> Cell | None:
        if stored["value"] is None:
            return cell(stored["column"], NOT_CALCULATED) if _lacks_result(element) else None
        code, indent, bold = self._style(stored["style_id"] or 0)
        text = display(stored["value"], code, date1904=self._reader.wb.epoch == CALENDAR_MAC_1904)
        return cell(stored["column"], text, indent=indent, bold=bold)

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
