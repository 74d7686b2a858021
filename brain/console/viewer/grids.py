"""A stretch of a sheet, cell by cell. It is made of checked passages, and so shows nothing that they do not."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from connectors.base import Passage
from connectors.blocks import Kind
from connectors.locators import Span
from connectors.text.values import FIGURES


@dataclass(frozen=True, slots=True)
class GridCell:
    """Covers the columns `left` to `right`, counted from 1. `kind` is `header`, `number` or `words`."""

    row: int
    left: int
    right: int
    text: str
    kind: str
    cited: bool


def lay_out_grid(checked: Iterable[tuple[Passage, bool]]) -> list[GridCell]:
    """Each passage comes with whether it is cited. A cell that was cut between two of them is put together again."""
    grid: dict[tuple[int, int], GridCell] = {}
    for passage, cited in checked:
        [block], row = passage.blocks, Span.parse(passage.locator).first
        for cell in block.cells:
            if start := grid.get((row, cell.left)):
                grid[row, cell.left] = replace(start, text=f"{start.text} {cell.text}", cited=start.cited or cited)
            else:
                kind = "number" if cell.value.type in FIGURES else "words"
                kind = "header" if block.kind is Kind.HEADER_ROW else kind
                grid[row, cell.left] = GridCell(row, cell.left, cell.right, cell.text, kind, cited)
    return list(grid.values())
