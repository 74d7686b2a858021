"""What all workbook formats share: sheets as parts, cell ranges as locators, and notes on what is hidden."""

import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from heapq import merge
from itertools import groupby
from operator import attrgetter

from openpyxl.utils import get_column_letter

from connectors.base import About, Connector, Item, Note, Place, Section, Source, Unreadable
from connectors.inline import RunWriter, note_unread, tell_target
from connectors.locators import Locator
from connectors.tables.grid import Cell, Line, Merge, Row, visible_rows
from connectors.tables.rows import row_sections

MAX_CELLS = 50_000_000

Address = tuple[int, int]

_UNNAMED = re.compile(r"(sheet|tabelle|feuil|feuille|hoja|foglio|planilha|blad|лист) ?\d*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Grid:
    """`links` and `remarks` are by row and column. `unread` names what else is on the sheet.

    A format that can pass over lines has `pick`, which gives at least those with the numbers asked for.
    """

    lines: Iterable[Line]
    merges: Sequence[Merge] = ()
    hidden_columns: Set[int] = frozenset()
    links: Mapping[Address, str] = field(default_factory=dict)
    remarks: Mapping[Address, Sequence[str]] = field(default_factory=dict)
    unread: Sequence[str] = ()
    pick: Callable[[Set[int]], Iterable[Line]] | None = None


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    hidden: bool
    load: Callable[[RunWriter], Grid]


@dataclass(frozen=True, slots=True)
class Book:
    sheets: Sequence[Sheet]
    title: str | None = None


class SheetsConnector(Connector):
    """A format made of sheets has only to open them."""

    @abstractmethod
    def open(self, source: Source) -> AbstractContextManager[Book]:
        """Raise `Unreadable` on bad input, also when it only shows while a sheet is being read."""

    def read(self, source: Source) -> Iterator[Item]:
        has_rows, remark = False, ""
        with self.open(source) as book:
            yield About(title=book.title)
            for sheet in book.sheets:
                for item in _read_sheet(sheet, source):
                    has_rows |= isinstance(item, Section)
                    remark = item.text if isinstance(item, Note) else remark
                    yield item
        if not has_rows and remark.startswith("left out"):
            raise Unreadable("all its cells are hidden or empty")
        if not has_rows:
            raise Unreadable(f"its cells are empty ({remark})" if remark else "the workbook is empty")

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Item]:
        by_sheet = defaultdict(list)
        for place in places:
            by_sheet[place.locator.get("sheet")].append(place)
        with self.open(source) as book:
            for sheet in book.sheets:
                if sheet.name in by_sheet:
                    yield from _read_sheet(sheet, source, places=by_sheet[sheet.name])


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise Unreadable(f"a sheet has more than {MAX_CELLS:,} cells")


def _read_sheet(sheet: Sheet, source: Source, places: Sequence[Place] | None = None) -> Iterator[Item]:
    include_hidden = source.include_hidden
    if sheet.hidden and not include_hidden:
        yield Note("left out: the sheet is hidden", part=sheet.name)
        return

    def locate(row: Row) -> Locator:
        left, right = get_column_letter(row.left), get_column_letter(row.right)
        return {"sheet": sheet.name, "range": f"{left}{row.number}:{right}{row.number}"}

    writer = RunWriter(keep_struck=include_hidden)
    grid = sheet.load(writer)
    hidden = _Hidden(frozenset() if include_hidden else grid.hidden_columns)

    def read_rows(numbers: Set[int] | None = None) -> Iterator[Row]:
        lines = grid.pick(numbers) if numbers and grid.pick else grid.lines
        if grid.links or grid.remarks:
            lines = _annotate(lines, grid)
        if include_hidden:
            lines = (line._replace(hidden=False) for line in lines)
        return visible_rows(hidden.count(_limited(lines)), grid.merges, hidden.columns)

    yield from row_sections(
        read_rows(),
        locate,
        part=sheet.name,
        name="" if _UNNAMED.fullmatch(sheet.name) else sheet.name,
        hidden_columns=hidden.columns,
        places=places,
        pick=read_rows if grid.pick else None,
        in_bulk=source.in_bulk,
    )
    yield from hidden.notes(sheet.name)
    yield from writer.notes(sheet.name)
    yield from note_unread(grid.unread, sheet.name)


def _annotate(lines: Iterable[Line], grid: Grid) -> Iterator[Line]:
    """The lines with their links and remarks. A remark on an empty cell is that cell's text."""
    pending: defaultdict[int, dict[int, Sequence[str]]] = defaultdict(dict)
    for (number, column), remarks in grid.remarks.items():
        pending[number][column] = remarks
    unstored = (Line(number, []) for number in sorted(pending))
    for number, alike in groupby(merge(lines, unstored, key=attrgetter("number")), key=attrgetter("number")):
        line, by_column = next(alike), pending.pop(number, {})
        cells = []
        for cell in line.cells:
            target = tell_target(cell.text, grid.links.get((number, cell.left), ""))
            cells.append(cell._replace(remarks=tuple(filter(None, [target, *by_column.pop(cell.left, ())]))))
        cells += [Cell(column, column, " ".join(remarks)) for column, remarks in by_column.items()]
        yield line._replace(cells=sorted(cells, key=attrgetter("left")))


def _limited(lines: Iterable[Line]) -> Iterator[Line]:
    cells = 0
    for line in lines:
        cells += len(line.cells)
        check_size(cells)
        yield line


class _Hidden:
    """Counts the hidden rows and columns that hold something."""

    def __init__(self, columns: Set[int]) -> None:
        self.columns = columns
        self._rows = 0
        self._filled: set[int] = set()

    def count(self, lines: Iterable[Line]) -> Iterator[Line]:
        for line in lines:
            self._rows += line.hidden and bool(line.cells)
            if self.columns:
                self._filled.update(cell.left for cell in line.cells if cell.left in self.columns)
            yield line

    def notes(self, part: str) -> Iterator[Note]:
        for count, noun in (self._rows, "row"), (len(self._filled), "column"):
            if count:
                yield Note(f"left out: {count:,} hidden {noun}{'s' if count > 1 else ''}", part=part)
