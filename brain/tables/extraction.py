"""Gather a file's rows into typed tables. This runs in a parser process."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from duckdb import DuckDBPyConnection

from brain.parsers.tasks import Origin
from brain.tables import engine
from brain.tables.columns import TypedColumn, Written, type_columns
from brain.tables.totals import Row, find_totals
from connectors import registry
from connectors.blocks import Block, Kind, Table
from connectors.locators import Locator, Span, covering, describe
from connectors.text.values import FIGURES, ValueType

SECTION = "_section"

_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class Extract:
    """One table. `notes` say what was left out of it, and `column_notes` what is amiss in a column."""

    part: str
    title: str
    locator: Locator
    header: str
    columns: dict[str, ValueType]
    rows: int
    notes: list[str]
    column_notes: dict[str, str]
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
    cells: dict[int, dict[int, Written]] = field(default_factory=dict)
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
        for cell in row.cells:
            self.cells.setdefault(cell.left, {})[len(self.locators)] = (cell.text, cell.stored)
        self.first = self.first or row
        self.locators.append(row.locator)
        self.parents.append(row.parents)


def read_tables(origin: Origin) -> Iterator[Extract]:
    with origin.open() as source:
        drafts = _gather(registry.read_blocks_by_part(source, origin.read_as))
    with engine.connect() as database:
        for draft in drafts:
            if draft.first:
                yield _finish(draft, draft.first, database)


def _gather(blocks: Iterable[tuple[str, Block]]) -> list[_Draft]:
    """Tables may stand side by side, so several can be open at once."""
    drafts: list[_Draft] = []
    captions: list[Block] = []
    for part, block in blocks:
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
    if totals.certain:  # a total's label, in a column of years, must not make text of them or be reported
        left_out = set(totals.certain)
        typed = type_columns([[None if at in left_out else cell for at, cell in enumerate(cells)] for cells in written])
    column_notes = {}
    for name, cells, column in zip(names, written, typed, strict=True):
        if note := _describe_column(draft, cells, column, set(totals.certain)):
            column_notes[name] = note
    notes = [
        _describe_rows("left out as totals", [draft.locators[index] for index in totals.certain]),
        _describe_rows("kept, but may be totals of others", [draft.locators[index] for index in totals.doubtful]),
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
            columns.append(list(map(draft.cells.get(number, {}).get, range(len(draft.locators)))))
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
    return covering(locators if "range" in locators[0] else [locators[0], locators[-1]])


def _describe_column(draft: _Draft, cells: Sequence[Written | None], column: TypedColumn, totals: set[int]) -> str:
    failed = [(at, cell[0]) for at, cell in enumerate(cells) if cell and column.values[at] is None and at not in totals]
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
