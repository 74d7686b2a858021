"""The labels that a row falls under: section rows, rows above that are indented less, and labels written once."""

import re
from dataclasses import dataclass

from connectors.tables.grid import Cell, Kind, Row, find_kind

_TOTAL = re.compile(r"(?:grand |sub-? ?)?totals?\b|sum\b|average\b", re.IGNORECASE)
_FLAG = re.compile(r"y|yes|no|true|false|done|ok|new|\[.\]", re.IGNORECASE)


@dataclass(slots=True)
class _Parent:
    text: str
    indent: int
    holds_peers: bool
    """A section row also holds rows with its own indent, unless its first row was indented."""

    @property
    def names_rows(self) -> bool:
        return find_kind(self.text) is not Kind.NUMBER


class RepeatedLabels:
    """A label that is written only in the first row of its group belongs to the rows below that leave it blank.

    Such a row names something of its own in the next column. A row of bare figures, or a total, is in no group.
    """

    def __init__(self, label_column: int, above: Cell | None = None) -> None:
        self._label_column = label_column
        self._above = [above] if above else []
        self._is_grouped = True

    def fill(self, row: Row) -> Row:
        """Take in a data row, and return it with the labels that it leaves out."""
        if row.left > self._label_column:
            self._is_grouped &= bool(self._above)  # a first column that starts blank is just an optional one
            labels = [cell for cell in self._above if cell.right < row.left]
            if self._is_grouped and _continues_group(row, labels):
                carried = [label._replace(carried=True, remarks=()) for label in labels]
                row = row._replace(cells=[*carried, *row.cells])
        self._above = row.cells
        return row


def _continues_group(row: Row, labels: list[Cell]) -> bool:
    if not labels or row.after_gap or _TOTAL.match(row.cells[0].text):
        return False
    if any(label.kind is Kind.MISSING or _FLAG.fullmatch(label.text) for label in labels):
        return False
    names_something = any(cell.kind in (Kind.WORDS, Kind.PERIOD) for cell in row.cells)
    return names_something and (not row.is_lone or len(labels) == 1)


class RowGroups:
    def __init__(self, label_column: int) -> None:
        self.has_sections = False
        self._label_column = label_column
        self._parents: list[_Parent] = []
        self._opening: list[Cell] = []
        self._unit: list[str] = []
        self.labels = RepeatedLabels(label_column)

    def open_section(self, label: Cell) -> None:
        """A label over the values, such as `percent`, runs alongside the sections and does not end them."""
        self.has_sections = True
        self.labels = RepeatedLabels(self._label_column)
        if label.left > self._label_column:
            self._unit = [label.text]
        else:
            self._opening.append(label)

    def place(self, row: Row) -> list[str]:
        """Take in a data row, and return the labels above it, outermost first."""
        label = row.cells[0]
        if self._opening:
            self._enter_sections(first_indent=label.indent)
        elif row.after_gap:
            self._parents = [parent for parent in self._parents if not parent.holds_peers]
        self._close(label.indent)
        above = [parent.text for parent in self._parents if parent.names_rows] + self._unit
        if label.left <= self._label_column:
            self._parents.append(_Parent(label.text, label.indent, holds_peers=False))
        return above

    def _enter_sections(self, first_indent: int) -> None:
        """A run of n section rows takes the place of the n innermost sections."""
        indent = self._opening[0].indent
        self._close(indent)
        for _ in self._opening:
            if self._parents and self._parents[-1].indent == indent:
                self._parents.pop()
        self._parents += [_Parent(c.text, c.indent, holds_peers=c.indent >= first_indent) for c in self._opening]
        self._opening = []

    def _close(self, indent: int) -> None:
        while self._parents and self._parents[-1].indent >= indent + self._parents[-1].holds_peers:
            self._parents.pop()
