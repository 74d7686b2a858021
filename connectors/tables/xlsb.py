"""Excel binary workbooks. calamine reads the values; what is hidden or merged comes from the records of [MS-XLSB]."""

from collections.abc import Iterator
from functools import partial
from io import BufferedReader, BytesIO
from struct import unpack_from
from typing import IO, Any, cast
from zipfile import ZipFile

from openpyxl.packaging.relationship import get_dependents
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from connectors.base import Unreadable
from connectors.inline import RunWriter
from connectors.tables.display import display, exact
from connectors.tables.grid import Line, Merge, cell
from connectors.tables.sheets import Book, Grid, Sheet, check_size
from connectors.tables.xlsx_extras import find_related

_ROW, _COLUMNS, _SHEET, _MERGE = 0, 60, 156, 176
_VALUES = range(2, 12)
_LAST_COLUMN = 16_384
_UNREAD = {"comments": "comments", "hyperlink": "links", "drawing": "charts, pictures or text boxes"}


def open_xlsb(data: bytes, archive: ZipFile) -> Book:
    try:
        book = CalamineWorkbook.from_filelike(BytesIO(data))
    except CalamineError as error:
        raise Unreadable("the workbook is damaged") from error
    sheets = []
    for sheet, member in zip(book.sheets_metadata, _members(archive), strict=True):
        if sheet.typ == SheetTypeEnum.WorkSheet:
            load = partial(_grid, book, sheet.name, archive, member)
            sheets.append(Sheet(sheet.name, sheet.visible != SheetVisibleEnum.Visible, load))
    return Book(sheets)


def _members(archive: ZipFile) -> Iterator[str]:
    links = {link.Id: link.Target for link in cast(Any, get_dependents(archive, "xl/_rels/workbook.bin.rels"))}
    for kind, body in _records(archive, "xl/workbook.bin"):
        if kind == _SHEET:
            (length,) = unpack_from("<I", body, 8)
            yield links[body[12 : 12 + 2 * length].decode("utf-16-le")]


def _grid(book: CalamineWorkbook, name: str, archive: ZipFile, member: str, _: RunWriter) -> Grid:
    hidden_rows, hidden_columns, merges = set(), set[int](), []
    for kind, body in _records(archive, member):
        if kind == _ROW and body[11] & 0x10:
            hidden_rows.add(unpack_from("<I", body)[0] + 1)
        elif kind == _COLUMNS and body[16] & 0x01:
            first, last = unpack_from("<2I", body)
            hidden_columns.update(range(first + 1, min(last + 1, _LAST_COLUMN) + 1))
        elif kind == _MERGE:
            top, bottom, left, right = (index + 1 for index in unpack_from("<4I", body))
            merges.append(Merge(top, left, bottom, min(right, _LAST_COLUMN)))
    check_size(_area(archive, member))
    kinds = {link.Type.rpartition("/")[2] for link in find_related(archive, member)}
    unread = [noun for kind, noun in _UNREAD.items() if kind in kinds]
    return Grid(_lines(book, name, hidden_rows), merges, hidden_columns, unread=unread)


def _area(archive: ZipFile, member: str) -> int:
    """calamine holds every cell up to the last value, filled or not."""
    row = height = width = 0
    for kind, body in _records(archive, member):
        if kind == _ROW:
            row = unpack_from("<I", body)[0] + 1
        elif kind in _VALUES:
            height, width = max(height, row), max(width, unpack_from("<I", body)[0] + 1)
    return height * width


def _lines(book: CalamineWorkbook, name: str, hidden_rows: set[int]) -> Iterator[Line]:
    sheet: Any = book.get_sheet_by_name(name, load_merged_cells=False)
    top, left = sheet.start or (0, 0)
    for number, values in enumerate(sheet.to_python(preserve_errors=True), top + 1):
        plain = (getattr(value, "value", value) for value in values)  # an error holds its text
        cells = (cell(column, display(value), stored=exact(value)) for column, value in enumerate(plain, left + 1))
        yield Line(number, list(filter(None, cells)), number in hidden_rows)


def _records(archive: ZipFile, member: str) -> Iterator[tuple[int, bytes]]:
    with BufferedReader(cast(Any, archive.open(member))) as stream:
        while stream.peek(1):
            yield _number(stream), stream.read(_number(stream))


def _number(stream: IO[bytes]) -> int:
    """Seven bits a byte, lowest first. The eighth says that more follow."""
    number = 0
    for shift in range(0, 28, 7):
        [byte] = stream.read(1)
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return number
