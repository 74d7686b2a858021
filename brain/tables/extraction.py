"""Gather a file's rows into typed tables. This runs in a parser process."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import count

from duckdb import DuckDBPyConnection

from brain.parsers.tasks import Origin
from brain.tables import engine
from brain.tables.columns import TypedColumn, type_columns
from brain.tables.totals import Row, find_totals
from connectors import registry
from connectors.blocks import Block, Kind, Records, Table, Written
from connectors.locators import Locator, Span, covering, describe
from connectors.text.values import FIGURES, ValueType

SECTION = "_section"

_EXAMPLES = 3
_NO_DIGITS = str.maketrans("", "", "0123456789")


@dataclass(frozen=True, slots=True)
class Extract:
    """One table. `notes` say what was left out of it, and `column_notes` what is amiss in a column.

    An `unsound` column cannot be added up or grouped as it is: it mixes units or spellings, or a figure is lost.
    """

    part: str
    title: str
    locator: Locator
    header: str
    columns: dict[str, ValueType]
    rows: int
    notes: list[str]
    column_notes: dict[str, str]
    unsound: list[str]
    may_hold_totals: bool
    cells: engine.Packed


@dataclass(slots=True)
class _Draft:
    """A table's cells by column, so that its blocks need not be kept."""

    part: str
    table: Table
    header: list[Block] = field(default_factory=list)
    first: Block | None = None
    locators: list[Locator] = field(default_factory=list)
    parents: list[tuple[str, ...]] = field(default_factory=list)
    cells: dict[int, list[Written | None]] = field(default_factory=dict)
    strays: list[Block] = field(default_factory=list)

    def runs_on_to(self, table: Table, row: Block) -> bool:
        """Whether the row is on the next page, under the same heading and the same headers."""
        if not (self.first and "pages" in row.locator and table.columns):
            return False
        last, span = Span.parse(self.locators[-1]), Span.parse(row.locator)
        is_next_page = (span.unit, span.file, span.first) == (last.unit, last.file, last.last + 1)
        return is_next_page and (table.columns, row.path) == (self.table.columns, self.first.path)

    def add(self, row: Block) -> None:
        if len(row.cells) > 1 and all(cell.header[-1:] == (cell.text,) for cell in row.cells):
            return  # the header again, as at the top of a printed page
        self.first = self.first or row
        self.extend(Records([row.locator], {cell.left: [(cell.text, cell.stored)] for cell in row.cells}), row.parents)

    def extend(self, records: Records, parents: tuple[str, ...] = ()) -> None:
        for number, cells in records.columns.items():
            self.cells[number] = self.fill_column(number)
            self.cells[number] += cells
        self.locators += records.locators
        self.parents += [parents] * len(records.locators)

    def fill_column(self, number: int) -> list[Written | None]:
        """The column, with a place for each row so far."""
        cells = self.cells.get(number, [])
        cells += [None] * (len(self.locators) - len(cells))
        return cells


def read_tables(origin: Origin) -> Iterator[Extract]:
    with origin.open() as source:
        drafts = _gather(registry.read_in_bulk(source, origin.read_as))
    with engine.connect() as database:
        tables = [_finish(draft, draft.first, database) for draft in drafts if draft.first]
    yield from tables


def _gather(blocks: Iterable[tuple[str, Block | Records]]) -> list[_Draft]:
    """Tables may stand side by side, so several can be open at once."""
    drafts: list[_Draft] = []
    captions: list[Block] = []
    draft: _Draft | None = None
    for part, block in blocks:
        if isinstance(block, Records):
            assert draft
            draft.extend(block)
            continue
        if block.kind is Kind.CAPTION:
            captions.append(block)
        if block.table is None or block.kind not in (Kind.HEADER_ROW, Kind.DATA_ROW):
            continue
        draft = next((draft for draft in reversed(drafts) if (draft.part, draft.table) == (part, block.table)), None)
        if drafts and drafts[-1].runs_on_to(block.table, block):
            draft = drafts[-1]
            draft.table = block.table
        elif draft is None or (block.kind is Kind.HEADER_ROW and draft.first):
            drafts.append(draft := _Draft(part, block.table))
        if block.kind is Kind.HEADER_ROW:
            draft.header += [] if draft.first else [block]
        else:
            if captions and draft.first and not block.parents:
                draft.strays += captions
            draft.add(block)
        captions = []
    return drafts


def _finish(draft: _Draft, first: Block, database: DuckDBPyConnection) -> Extract:
    names, written = _lay_out(draft)
    typed = type_columns(written)
    totals = find_totals(_as_rows(draft, written, typed))
    if len(totals.certain) > len(draft.locators) / 100:  # their labels, in a column of years, may have made it text
        records = [[None if at in totals.certain else cell for at, cell in enumerate(cells)] for cells in written]
        typed = type_columns(records)
    column_notes, unsound = {}, []
    for name, cells, column in zip(names, written, typed, strict=True):
        failed = _list_failures(cells, column, totals.certain)
        if note := _describe_column(draft, failed, column):
            column_notes[name] = note
        if column.doubt or any(re.search(r"\d", text) for _, text in failed):
            unsound.append(name)
    notes = [
        _describe_rows("left out as totals", [draft.locators[index] for index in sorted(totals.certain)]),
        _describe_rows(
            "kept, but may be totals of others", [draft.locators[index] for index in sorted(totals.doubtful)]
        ),
        _describe_rows("left out as notes between the rows", [block.locator for block in draft.strays]),
    ]
    texts = [[cell and cell[0] for cell in cells] for cells in written]
    return Extract(
        part=draft.part,
        title=" > ".join(first.path),
        locator=_find_range(draft),
        header="\n".join(block.text.rstrip() for block in draft.header or [first]),
        columns={name: column.type for name, column in zip(names, typed, strict=True)},
        rows=len(draft.locators) - len(totals.certain),
        notes=list(filter(None, notes)),
        column_notes=column_notes,
        unsound=unsound,
        may_hold_totals=bool(totals.doubtful),
        cells=engine.pack(database, dict(zip(names, typed, strict=True)), texts, totals.certain),
    )


def _lay_out(draft: _Draft) -> tuple[list[str], list[list[Written | None]]]:
    """Names and cells by column. An empty column under the rest of a merged header is not one of its own."""
    headers = dict(draft.table.columns)
    names: list[str] = []
    columns: list[list[Written | None]] = []
    for number in sorted(headers.keys() | draft.cells.keys()):
        if number in draft.cells or headers[number] != headers.get(number - 1):
            names.append(_unique_name(" ".join(headers.get(number, ())) or f"column{len(names) + 1}", names))
            columns.append(draft.fill_column(number))
    if any(draft.parents):
        names.append(_unique_name(SECTION, names))
        columns.append([(" > ".join(parents), None) if parents else None for parents in draft.parents])
    return names, columns


def _unique_name(name: str, taken: Sequence[str]) -> str:
    """SQL does not tell names apart by their case."""
    folded = {other.lower() for other in taken}
    candidates = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(candidate for candidate in candidates if candidate.lower() not in folded)


def _as_rows(draft: _Draft, written: Sequence[Sequence[Written | None]], typed: Sequence[TypedColumn]) -> list[Row]:
    figures = [column.values for column in typed if column.type in FIGURES]
    labels = []
    for cells, column in list(zip(written, typed, strict=True))[: -1 if any(draft.parents) else None]:
        if column.type not in FIGURES:
            labels.append([cell and cell[0] for cell in cells])
        elif not labels:  # `Total` may stand in a first column of years
            pairs = zip(cells, column.values, strict=True)
            labels.append([cell[0] if cell and value is None else None for cell, value in pairs])
    rows = zip(zip(*labels, strict=True), zip(*figures, strict=True), draft.parents, strict=False)
    return [Row(list(filter(None, texts)), numbers, parents) for texts, numbers, parents in rows]


def _find_range(draft: _Draft) -> Locator:
    locators = [block.locator for block in draft.header] + draft.locators
    by_columns = {str(locator.get("range", "")).translate(_NO_DIGITS): locator for locator in locators}
    return covering([locators[0], *by_columns.values()])


def _list_failures(cells: Sequence[Written | None], column: TypedColumn, totals: Set[int]) -> list[tuple[int, str]]:
    """The index and the text of each cell that would not convert."""
    return [(at, cell[0]) for at, cell in enumerate(cells) if cell and column.values[at] is None and at not in totals]


def _describe_column(draft: _Draft, failed: Sequence[tuple[int, str]], column: TypedColumn) -> str:
    if not failed:
        return column.doubt or ""
    examples = [f"{text[:40]!r} at {describe(draft.locators[at])}" for at, text in failed[:_EXAMPLES]]
    values = "1 value that is" if len(failed) == 1 else f"{len(failed):,} values that are"
    note = f"has {values} NULL for not being of the type {column.type} ({_list_some(examples, len(failed))})"
    return f"{note}, and {column.doubt}" if column.doubt else note


def _describe_rows(fate: str, locators: Sequence[Locator]) -> str | None:
    if not locators:
        return None
    return f"rows {fate}: {_list_some(list(map(describe, locators[:_EXAMPLES])), len(locators))}"


def _list_some(examples: Sequence[str], number: int) -> str:
    return ", ".join(examples) + (f" and {number - len(examples):,} more" if number > len(examples) else "")
