"""The document model. Every format is read into blocks, and a row of any table into cells."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import islice
from typing import NamedTuple, Self

from connectors.cleaning import clean
from connectors.locators import Locator, Span
from connectors.secrets import MASK
from connectors.text.values import Stored, Value, parse_value

Written = tuple[str, Stored | None]
"""A cell's text, and what a workbook has stored behind it."""


class Kind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    LIST_ITEM = "list_item"
    CODE = "code"
    MESSAGE = "message"
    COMMENT = "comment"
    """A reviewer's remark on the document, which is not the document's own word."""
    HEADER_ROW = "header_row"
    DATA_ROW = "data_row"
    CAPTION = "caption"
    """A row of a table that is its title, a note, or the label of a group of rows."""


class Cell(NamedTuple):
    """Covers the columns `left` to `right`, counted from 1. `header` is every label above it, from the top down."""

    left: int
    right: int
    text: str
    header: tuple[str, ...] = ()
    stored: Stored | None = None

    @property
    def value(self) -> Value:
        return parse_value(self.text, self.stored)

    @property
    def label(self) -> str:
        return " ".join(self.header).removesuffix(":")

    @property
    def labelled(self) -> str:
        return f"{self.label}: {self.text}" if self.header else self.text

    def as_shown(self) -> "Cell":
        return Cell(self.left, self.right, self.text, self.header)


class Table(NamedTuple):
    """What the rows of one table share. `locator` is where its header is, or else its first row.

    `columns` are the headers by column number. A table `is_verbatim` if its rows are quoted as they are written in
    the file, as in Markdown, so that their text does not repeat the headers.
    """

    locator: Locator
    columns: tuple[tuple[int, tuple[str, ...]], ...] = ()
    is_verbatim: bool = False


class Records(NamedTuple):
    """Rows of data as bare cells. Each column, by its number, has a place for each of the `locators`."""

    locators: list[Locator]
    columns: dict[int, list[Written | None]]


class Block(NamedTuple):
    """A heading, paragraph, list item, message or row.

    `path` names the headings that it falls under, outermost first. A heading's own name comes last in its path.
    `parents` are the labels of the groups of rows that a row falls under.
    """

    kind: Kind
    locator: Locator
    text: str
    path: tuple[str, ...] = ()
    level: int = 0
    cells: tuple[Cell, ...] = ()
    parents: tuple[str, ...] = ()
    table: Table | None = None

    def locate(self, start: int, end: int) -> Locator:
        """The exact place of `text[start:end]`, such as one sentence. In a picture it is the block's own region."""
        if (start, end) == (0, len(self.text)) or "region" in self.locator:
            return self.locator
        span = Span.parse(self.locator)
        first, begin = self._position(start, span)
        last, stop = self._position(end, span)
        within = {"file": span.file} if span.file else {}
        locator = self.locator if span.first == span.last else within | {span.unit: [first, last]}
        rest = self.text[end:] if span.first == span.last else self.text[end:].partition("\n")[0]
        is_whole = begin == 0 and not rest.strip() and "chars" not in self.locator
        return locator if is_whole else locator | {"chars": [begin, stop]}

    def _position(self, index: int, span: Span) -> tuple[int, int]:
        """The unit that holds `text[index]`, and its character there. Only a block of lines has several units."""
        newlines = self.text.count("\n", 0, index) if span.first != span.last else 0
        if newlines:
            return span.first + newlines, index - self.text.rindex("\n", 0, index) - 1
        return span.first, span.start[1] + index

    def excerpt(self, start: int, end: int) -> Self:
        """The block cut down to `text[start:end]`, with as much of each cell as lies there."""
        if (start, end) == (0, len(self.text)):
            return self
        text = self.text[start:end]
        if self.text[:start].strip() or self.text[end:].strip():
            cells, parents = self._cells_between(start, end), tuple(label for label in self.parents if label in text)
        else:
            cells, parents = self.cells, self.parents
        return self._replace(locator=self.locate(start, end), text=text, cells=cells, parents=parents)

    def _cells_between(self, start: int, end: int) -> tuple[Cell, ...]:
        cells, position = [], 0
        for cell in self.cells:
            written = cell.text if self.table and self.table.is_verbatim else cell.labelled
            if (found := self.text.find(written, position)) < 0:
                continue
            position = found + len(written)
            if text := self.text[max(position - len(cell.text), start) : min(position, end)]:
                header = cell.header if found >= start else ()
                cells.append(cell if text == cell.text and header else Cell(cell.left, cell.right, text, header))
        return tuple(cells)

    def masked_as(self, text: str) -> Self:
        """The block with `text`, which is its own after masking. Its cells then hold nothing that `text` does not."""
        if text == self.text:
            return self
        cells = tuple(_masked_cell(cell, text) for cell in self.cells)
        return self._replace(text=text, cells=cells, parents=masked_labels(self.parents, text))


def row_text(cells: Iterable[Cell], parents: Sequence[str] = ()) -> str:
    """A row written to be read on its own: `Fixed costs > Item: Rent | 2025 Plan: 12 | 2025 Actual: 14`."""
    return " > ".join([*parents, " | ".join([cell.labelled for cell in cells])])


def clean_blocks(blocks: Sequence[Block]) -> list[Block]:
    """Cleaned as one text, because a private key takes up many paragraphs."""
    lines = iter(clean("\n".join(block.text for block in blocks)).split("\n"))
    return [block.masked_as("\n".join(islice(lines, block.text.count("\n") + 1))) for block in blocks]


def masked_labels(labels: Iterable[str], shown: str) -> tuple[str, ...]:
    return tuple(label if label.removesuffix(":") in shown else MASK for label in map(clean, labels))


def _masked_cell(cell: Cell, shown: str) -> Cell:
    """A value is looked for after its header, or a password would be given away by its equal in another column."""
    masked = Cell(cell.left, cell.right, clean(cell.text), masked_labels(cell.header, shown))
    if masked.labelled not in shown:
        return masked._replace(text=MASK)
    return masked._replace(stored=cell.stored) if masked.text == cell.text else masked
