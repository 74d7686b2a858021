"""A sheet as a person sees it: the cells that show something, row by row, whatever the file's format."""

import re
from collections.abc import Iterable, Iterator, Set
from enum import Enum, auto
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from connectors.inline import STRUCK_OUT
from connectors.text.values import Stored

NOT_CALCULATED = "(not calculated)"

_IS_CARRIED = attrgetter("carried")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_PERIOD = re.compile(
    rf"(19|20)\d\d([-/–](\d\d){{1,2}})?|\d{{1,4}}([-/.])\d\d?\4\d{{1,4}}([ t][\d:.]+ ?([ap]m|z)?)?"  # noqa: RUF001
    rf"|(\d\d?[- ])?{_MONTH}[- ](\d\d?,? )?\d{{2,4}}",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\W{0,4}([A-Z]{3} ?)?\d[\d.,:' ]*([eE][-+]?\d+)?\W{0,4}( ?[A-Z]{3}| ?[AP]M| ?[a-zA-Z])?\W{0,2}")
_FOOTNOTE_MARK = re.compile(r" ?\[?\^\S+$|(?<=[\d)%]) ?\(\w\)$")
_MISSING = re.compile(
    rf"\W*|[xf]|n/?a|nan|null|none|#\S+|{re.escape(NOT_CALCULATED)}|{re.escape(STRUCK_OUT)}", re.IGNORECASE
)


class Kind(Enum):
    WORDS = auto()
    NUMBER = auto()
    PERIOD = auto()
    MISSING = auto()


class Cell(NamedTuple):
    """Covers the columns `left` to `right`. It is `carried` in the lower rows of a merged range or a group.

    Its `remarks` are the targets of its links and the comments on it. They are quoted, but are no part of its value.
    """

    left: int
    right: int
    text: str
    indent: int = 0
    bold: bool = False
    carried: bool = False
    stored: Stored | None = None
    remarks: tuple[str, ...] = ()

    @property
    def kind(self) -> Kind:
        return find_kind(self.text)

    @property
    def is_merged(self) -> bool:
        return self.right > self.left


class Row(NamedTuple):
    """Holds at least one cell, in column order. `after_gap` says that a blank row, or none, stands above it."""

    number: int
    cells: list[Cell]
    after_gap: bool = False

    @property
    def left(self) -> int:
        return self.cells[0].left

    @property
    def right(self) -> int:
        return self.cells[-1].right

    @property
    def is_lone(self) -> bool:
        return len(self.cells) == 1

    @property
    def is_bold(self) -> bool:
        return self.cells[0].bold and all(cell.bold for cell in self.cells)

    @property
    def has_carried_cells(self) -> bool:
        return any(map(_IS_CARRIED, self.cells))

    def at(self, column: int) -> Cell | None:
        return next((cell for cell in self.cells if cell.left <= column <= cell.right), None)


class Merge(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


class Line(NamedTuple):
    """A row as its file stores it. Blank ones may be skipped."""

    number: int
    cells: list[Cell]
    hidden: bool = False


def cell(column: int, text: str, *, indent: int = 0, bold: bool = False, stored: Stored | None = None) -> Cell | None:
    """A cell on one line, or None if it shows nothing. Two leading spaces count as one step of indent."""
    if shown := " ".join(text.split()):
        indent += 0 if text[0] == shown[0] else (len(text) - len(text.lstrip())) // 2
        return Cell(column, column, shown, indent, bold, False, stored)
    return None


def visible_rows(
    lines: Iterable[Line], merges: Iterable[Merge] = (), hidden_columns: Set[int] = frozenset()
) -> Iterator[Row]:
    """Spread merged cells over their ranges and drop what is hidden. A hidden or struck-out row is not a gap."""
    merged = _MergedCells(merges)
    expected, after_gap = 1, True
    for line in lines:
        after_gap |= line.number > expected and not merged.reach(line.number - 1)
        expected = line.number + 1
        cells = merged.spread(line)
        if line.hidden or _is_struck_out(line.cells):
            continue
        if hidden_columns:
            cells = [c for c in cells if any(n not in hidden_columns for n in range(c.left, c.right + 1))]
        if not all(map(_IS_CARRIED, cells)):
            yield Row(line.number, cells, after_gap)
            after_gap = False
        elif not cells:
            after_gap = True


def _is_struck_out(cells: list[Cell]) -> bool:
    return bool(cells) and cells[0].text == STRUCK_OUT and all(cell.text == STRUCK_OUT for cell in cells)


class _MergedCells:
    def __init__(self, merges: Iterable[Merge]) -> None:
        self._by_corner = {(merge.top, merge.left): merge for merge in merges}
        self._open: list[tuple[int, Cell]] = []

    def reach(self, number: int) -> bool:
        return any(bottom >= number for bottom, _ in self._open)

    def spread(self, line: Line) -> list[Cell]:
        """The line's cells, widened, with those that reach down from above. A covered cell shows nothing."""
        if not self._by_corner:
            return line.cells
        self._open = [(bottom, above) for bottom, above in self._open if bottom >= line.number]
        cells: list[Cell] = []
        for found in sorted([above for _, above in self._open] + line.cells, key=lambda c: (c.left, not c.carried)):
            if not cells or found.left > cells[-1].right:
                cells.append(self._widen(found, line.number))
        return cells

    def _widen(self, corner: Cell, number: int) -> Cell:
        if merge := self._by_corner.get((number, corner.left)):
            corner = corner._replace(right=merge.right)
            self._open.append((merge.bottom, corner._replace(carried=True)))
        return corner


def find_kind(text: str) -> Kind:
    return _match_kind(text) if len(text) < 40 else Kind.WORDS


@lru_cache(maxsize=4096)
def _match_kind(text: str) -> Kind:
    if _PERIOD.fullmatch(text):
        return Kind.PERIOD
    if _NUMBER.fullmatch(_FOOTNOTE_MARK.sub("", text)):
        return Kind.NUMBER
    return Kind.MISSING if _MISSING.fullmatch(text) else Kind.WORDS
