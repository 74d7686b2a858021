"""Excel 97-2003 workbooks, through xlrd, which gives number formats and hidden rows."""

from collections.abc import Iterator
from functools import partial
from io import StringIO
from itertools import pairwise
from typing import Any

import xlrd  # type: ignore[import-untyped]

from connectors.base import Unreadable
from connectors.inline import Run, RunWriter, write_comment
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


def _grid(sheet: Any, writer: RunWriter) -> Grid:
    merges = [Merge(top + 1, left + 1, bottom, right) for top, bottom, left, right in sheet.merged_cells]
    hidden = {index + 1 for index, column in sheet.colinfo_map.items() if column.hidden}
    targets = {(link.frowx + 1, link.fcolx + 1): link.url_or_path for link in sheet.hyperlink_list}
    links = {address: target for address, target in targets.items() if isinstance(target, str)}
    comments = {
        (note.rowx + 1, note.colx + 1): [write_comment(note.author, note.text)] for note in sheet.cell_note_map.values()
    }
    return Grid(_lines(sheet, writer), merges, hidden, links, comments)


def _lines(sheet: Any, writer: RunWriter) -> Iterator[Line]:
    for index, stored in enumerate(sheet.get_rows()):
        cells = (_cell(sheet, index, column, writer) for column, found in enumerate(stored) if found.value != "")
        hidden = index in sheet.rowinfo_map and bool(sheet.rowinfo_map[index].hidden)
        yield Line(index + 1, list(filter(None, cells)), hidden)


def _cell(sheet: Any, row: int, column: int, writer: RunWriter) -> Cell | None:
    """xlrd counts rows and columns from 0."""
    book, stored = sheet.book, sheet.cell(row, column)
    value, style = stored.value, book.xf_list[stored.xf_index]
    if stored.ctype == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code[value]
    elif stored.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    code = getattr(book.format_map.get(style.format_key), "format_str", None) or "General"
    date1904 = bool(book.datemode)
    text = display(value, code, date1904=date1904)
    changes = [(0, style.font_index), *sheet.rich_text_runlist_map.get((row, column), ()), (len(text), 0)]
    runs = [_read_run(text[start:stop], book.font_list[font]) for (start, font), (stop, _) in pairwise(changes)]
    return cell(
        column + 1,
        writer.write_cell(runs if len(runs) > 1 else [runs[0]._replace(shift=0)]),
        indent=style.alignment.indent_level,
        bold=book.font_list[style.font_index].weight > 500,
        stored=None if runs[0].is_struck else exact(value, code, date1904=date1904),
    )


def _read_run(text: str, font: Any) -> Run:
    return Run(text, bool(font.struck_out), {1: 1, 2: -1}.get(font.escapement, 0))
