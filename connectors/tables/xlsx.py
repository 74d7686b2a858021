"""Excel workbooks, through openpyxl.

Its read-only sheets do not tell of hidden rows, merged ranges or formulas without a result, and they trust the
`<dimension>` tag. So openpyxl reads the package and its styles, and the rows and their strings are streamed from the
XML. Merged ranges and links are stored after the rows, and are picked out of the bytes beforehand, at little cost.
"""

import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import closing, contextmanager
from functools import partial
from itertools import accumulate, chain, islice, pairwise
from string import digits
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple
from openpyxl.utils.datetime import CALENDAR_MAC_1904, from_ISO8601
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import fromstring

from connectors.base import Source, Unreadable
from connectors.inline import PLAIN, SHIFTS, Run, RunWriter
from connectors.office import DAMAGE, checked, xml_chunks
from connectors.tables.display import display, exact
from connectors.tables.grid import NOT_CALCULATED, Cell, Line, Merge, cell
from connectors.tables.sheets import Book, Grid, Sheet, SheetsConnector
from connectors.tables.xlsx_extras import Extras
from connectors.tables.xml_batches import cut_batches, find_opening, parse_batches

_LAST_COLUMN = 16_384
_TRUE = ("1", "true")
_NS = f"{{{SHEET_MAIN_NS}}}"
_COL_TAG, _ROW_TAG, _CELL_TAG = f"{_NS}col", f"{_NS}row", f"{_NS}c"
_VALUE_TAG, _FORMULA_TAG, _INLINE_TAG = f"{_NS}v", f"{_NS}f", f"{_NS}is"
_STRING_TAG, _RUN_TAG, _TEXT_TAG = f"{_NS}si", f"{_NS}r", f"{_NS}t"
_END_TAGS = {f"{_NS}sheetData", f"{_NS}worksheet", f"{_NS}chartsheet"}
_PARSERS: dict[str, Callable[[str], object]] = {
    "n": lambda text: int(text) if text.lstrip("-").isdecimal() else float(text),
    "b": _TRUE.__contains__,
    "d": from_ISO8601,
}
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d+):([A-Z]{1,3}\d+)["']""")
_ROW_OPENING, _STRING_OPENING = find_opening("row"), find_opening("si")
_ROW_NUMBER = re.compile(rb"""<[^<>]*\sr=["'](\d+)""")
_PLACEHOLDER_TITLE = re.compile(r"(untitled( spreadsheet)?|(work)?book|sheet|title)? ?\d*", re.IGNORECASE)

_RichRun = tuple[str, Run | None]
"""A stretch of a cell's text, with its font if it does not take the cell's."""


class WorkbookConnector(SheetsConnector):
    @contextmanager
    def open(self, source: Source) -> Iterator[Book]:
        try:
            reader = ExcelReader(checked(source.stream), read_only=True, data_only=True, keep_links=False)
            with closing(reader.archive):
                yield _Workbook(reader).book()
        except DAMAGE as error:
            raise Unreadable("the workbook is damaged") from error


class _Style(NamedTuple):
    number_format: str = "General"
    indent: int = 0
    bold: bool = False
    font: Run = PLAIN


class _SharedStrings:
    """A batch of them is parsed when a cell first refers to one in it."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._head, *self._batches = cut_batches(chunks, _STRING_OPENING)
        self._strings = dict(enumerate(_parse_strings(self._head)))
        counts = (len(_STRING_OPENING.findall(batch)) for batch in self._batches)
        self._starts = list(accumulate(counts, initial=len(self._strings)))

    def __getitem__(self, number: int) -> str | list[_RichRun]:
        if number not in self._strings:
            batch = bisect_right(self._starts, number) - 1
            numbers = range(self._starts[batch], self._starts[batch + 1])
            self._strings.update(zip(numbers, _parse_strings(self._head, self._batches[batch]), strict=True))
        return self._strings[number]


class _Workbook:
    def __init__(self, reader: Any) -> None:
        self._reader = reader

    def book(self) -> Book:
        with warnings.catch_warnings(action="ignore"):  # they concern what saving would lose
            self._load()
            sheets = [
                Sheet(sheet.name, sheet.state != "visible", partial(self._grid, link.target))
                for sheet, link in self._reader.parser.find_sheets()
                if link.Type.endswith(("/worksheet", "/chartsheet"))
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
        part = reader.package.find(SHARED_STRINGS)
        self._strings = _SharedStrings(() if part is None else self._chunks(part.PartName[1:]))
        self._date1904 = reader.wb.epoch == CALENDAR_MAC_1904
        reader.read_properties()
        self._styles = dict(enumerate(_styles(reader.archive)))

    def _chunks(self, member: str) -> Iterator[bytes]:
        for chunk in xml_chunks(self._reader.archive, member):
            if b"<!ENTITY" in chunk:
                raise Unreadable("the workbook declares XML entities, which no spreadsheet program writes")
            yield chunk

    def _grid(self, member: str, writer: RunWriter) -> Grid:
        merges, extras = [], Extras(self._reader.archive, member, writer)
        for chunk in self._chunks(member):
            merges += _find_merges(chunk)
            extras.find_links(chunk)
        hidden_columns: set[int] = set()
        lines = self._lines(cut_batches(self._chunks(member), _ROW_OPENING), hidden_columns, writer)
        first = list(islice(lines, 1))  # columns are declared before the first row

        def pick(numbers: Set[int]) -> Iterator[Line]:
            batches = _pick_batches(cut_batches(self._chunks(member), _ROW_OPENING), numbers)
            return self._lines(batches, set(), writer, numbers)

        remarks, unread = extras.read_remarks(), extras.list_unread()
        return Grid(chain(first, lines), merges, hidden_columns, extras.links, remarks, unread, pick)

    def _lines(
        self, batches: Iterable[bytes], hidden_columns: set[int], writer: RunWriter, numbers: Set[int] | None = None
    ) -> Iterator[Line]:
        number = 0
        for element in parse_batches(batches):
            if (tag := element.tag) == _ROW_TAG:
                number = int(float(element.get("r") or number + 1))
                if numbers is None or number in numbers:
                    yield Line(number, sorted(self._cells(element, writer)), _is_hidden(element, size="ht"))
                element.clear()
            elif tag == _COL_TAG and _is_hidden(element, size="width"):
                first, last = int(element.attrib["min"]), int(element.attrib["max"])
                hidden_columns.update(range(first, min(last, _LAST_COLUMN) + 1))
            elif tag in _END_TAGS:
                return
        if numbers is None:
            raise Unreadable("the workbook is damaged")

    def _cells(self, row: Element, writer: RunWriter) -> Iterator[Cell]:
        column = 0
        for element in row.findall(_CELL_TAG):
            letters = element.get("r", "").rstrip(digits)
            column = column_index_from_string(letters) if letters else column + 1
            if found := self._cell(column, element, writer):
                yield found

    def _cell(self, column: int, element: Element, writer: RunWriter) -> Cell | None:
        if (value := self._value(element)) is None:
            return cell(column, NOT_CALCULATED) if _lacks_result(element) else None
        code, indent, bold, font = self._styles.get(int(element.get("s") or 0)) or _Style()
        if isinstance(value, list):
            runs = [(own or font)._replace(text=display(text)) for text, own in value]
            return cell(column, writer.write_cell(runs), indent=indent, bold=bold)
        text, stored = display(value, code, date1904=self._date1904), exact(value, code, date1904=self._date1904)
        if font.is_struck:
            text, stored = writer.write_cell([font._replace(text=text)]), None
        return cell(column, text, indent=indent, bold=bold, stored=stored)

    def _value(self, element: Element) -> Any:
        kind = element.get("t", "n")
        if kind == "inlineStr":
            inline = element.find(_INLINE_TAG)
            return None if inline is None else _string(inline)
        if not (stored := element.findtext(_VALUE_TAG)):
            return None
        return self._strings[int(stored)] if kind == "s" else _PARSERS.get(kind, str)(stored)


def _pick_batches(batches: Iterator[bytes], numbers: Set[int]) -> Iterator[bytes]:
    """Rows are stored in order. Some programs leave their numbers out, and then all have to be counted."""
    wanted = sorted(numbers)
    yield next(batches)
    for batch, following in pairwise(chain(batches, [b""])):
        first, stop = _ROW_NUMBER.match(batch), _ROW_NUMBER.match(following)
        if first and int(first[1]) > wanted[-1]:
            return
        if not (first and stop) or wanted[bisect_left(wanted, int(first[1]))] < int(stop[1]):
            yield batch


def _parse_strings(*batches: bytes) -> list[str | list[_RichRun]]:
    return [_string(element) for element in parse_batches(batches) if element.tag == _STRING_TAG]


def _styles(archive: ZipFile) -> Iterator[_Style]:
    """In the order in which cells number them."""
    if ARC_STYLE not in archive.namelist():
        return
    tree: Any = fromstring(archive.read(ARC_STYLE))
    sheet: Any = Stylesheet.from_tree(tree)
    formats = BUILTIN_FORMATS | sheet.custom_formats
    bold_fonts = {number for number, font in enumerate(sheet.fonts) if font.b}
    struck_fonts = {number for number, font in enumerate(sheet.fonts) if font.strike}
    for style in sheet.cellXfs.xf:
        font = Run("", is_struck=style.fontId in struck_fonts)
        indent = int(style.alignment.indent) if style.alignment else 0
        yield _Style(formats.get(style.numFmtId, "General"), indent, style.fontId in bold_fonts, font)


def _find_merges(chunk: bytes) -> list[Merge]:
    corners = _MERGE.findall(chunk)
    return [Merge(*coordinate_to_tuple(first.decode()), *coordinate_to_tuple(last.decode())) for first, last in corners]


def _is_hidden(element: Element, *, size: str) -> bool:
    return element.get("hidden") in _TRUE or float(element.get(size) or 1) == 0


def _lacks_result(element: Element) -> bool:
    """A formula whose result is empty text was calculated, and shows nothing."""
    is_empty_text = element.get("t") == "str" and element.find(_VALUE_TAG) is not None
    return element.find(_FORMULA_TAG) is not None and not is_empty_text


def _string(element: Element) -> str | list[_RichRun]:
    """Plain text, or runs of rich text. A guide to pronunciation is neither."""
    if len(element) == 1 and element[0].tag == _TEXT_TAG:
        return (element[0].text or "").replace("x005F_", "")
    holders = [element, *element.findall(_RUN_TAG)]
    runs = [(holder.findtext(_TEXT_TAG, "").replace("x005F_", ""), _read_font(holder)) for holder in holders]
    return runs if len(runs) > 1 else runs[0][0]


def _read_font(run: Element) -> Run | None:
    if (font := run.find(f"{_NS}rPr")) is None:
        return None
    settings = {setting.tag.removeprefix(_NS): setting.get("val", "1") for setting in font}
    return Run("", settings.get("strike") in _TRUE, SHIFTS.get(settings.get("vertAlign", ""), 0))
