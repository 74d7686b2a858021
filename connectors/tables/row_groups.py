"""The labels that a row falls under: section rows, and rows above it that are indented less."""

from dataclasses import dataclass

from connectors.tables.grid import Cell, Kind, Row


@dataclass(slots=True)
class _Parent:
    text: str
    indent: int
    holds_peers: bool
    """A section row also holds rows with its own indent, unless its first row was indented."""


class RowGroups:
    def __init__(self, label_column: int) -> None:
        self.has_sections = False
        self._label_column = label_column
        self._parents: list[_Parent] = []
        self._opening: list[Cell] = []
        self._unit: list[str] = []

    def open_section(self, label: Cell) -> None:
        """A label over the values, such as `percent`, runs alongside the sections and does not end them."""
        self.has_sections = True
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
        above = [parent.text for parent in self._parents] + self._unit
        if label.left <= self._label_column and label.kind is not Kind.NUMBER:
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
