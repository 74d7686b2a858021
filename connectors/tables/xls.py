"""Excel 97-2003 workbooks, through xlrd, which gives number formats and hidden rows."""

from collections.abc import Iterator
from functools import partial
from io import StringIO
from typing import Any

import xlrd  # type: ignore[import-untyped]

from connectors.base import Unreadable
from connectors.tables.display import display, exact
from connectors.tables.grid import Cell, Line, Merge, cell
from connectors.tables.sheets import Book, Grid, Sheet


def open_xls(data: bytes) -> Book:
    try:
        # xlrd prints its remarks unless it is given somewhere else to put them.
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError) as error:
        locked = "encrypted" in str(error)
        raise Unreadable("the workbook needs a password" if locked else "the workbook is damaged") from error
    return Book([Sheet(sheet.name, bool(sheet.visibility), partial(_grid, sheet)) for sheet in book.sheets()])


def _grid(sheet: Any) -> Grid:
    merges = [Merge(top + 1, left + 1, bottom, right) for top, bottom, left, right in sheet.merged_cells]
    return Grid(_lines(sheet), merges, {index + 1 for index, column in sheet.colinfo_map.items() if column.hidden})


def _lines(sheet: Any) -> Iterator[Line]:
    for index, stored in enumerate(sheet.get_rows()):
        cells = (_cell(sheet.book, column, found) for column, found in enumerate(stored, 1) if found.value != "")
        hidden = index in sheet.rowinfo_map and bool(sheet.rowinfo_map[index].hidden)
        yield Line(index + 1, list(filter(None, cells)), hidden)


def _cell(book: Any, column: int, stored: Any) -> Cell | None:
    value, style = stored.value, book.xf_list[stored.xf_index]
    if stored.ctype == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code[value]
    elif stored.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    code = getattr(book.format_map.get(style.format_key), "format_str", None) or "General"
    date1904 = bool(book.datemode)
    return cell(
        column,
        display(value, code, date1904=date1904),
        indent=style.alignment.indent_level,
        bold=book.font_list[style.font_index].weight > 500,
        stored=exact(value, code, date1904=date1904),
    )
