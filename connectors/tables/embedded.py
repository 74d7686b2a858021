"""A table inside a document, a slide or a page. It is read, and masked, as a sheet is."""

from collections import defaultdict

from connectors.blocks import Block
from connectors.locators import Locator
from connectors.tables.grid import Cell, Line, Merge, cell, visible_rows
from connectors.tables.passages import row_blocks

MAX_SPAN = 1000


class EmbeddedTable:
    """Rows and columns count from 1. Cells are added in reading order."""

    def __init__(self) -> None:
        self._rows: defaultdict[int, list[Cell]] = defaultdict(list)
        self._merges: list[Merge] = []

    def add(self, row: int, column: int, text: str, *, height: int = 1, width: int = 1, bold: bool = False) -> None:
        self._rows[row].extend(filter(None, [cell(column, text.strip(), bold=bold)]))
        if height > 1 or width > 1:
            self._merges.append(Merge(row, column, row + height - 1, column + min(width, MAX_SPAN) - 1))

    def blocks(self, locator: Locator | None = None) -> list[Block]:
        """Its rows, which the document has yet to clean."""
        lines = (Line(number, cells) for number, cells in self._rows.items())
        return [block for _, block in row_blocks(visible_rows(lines, self._merges), lambda row: locator or {})]
