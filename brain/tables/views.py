"""Tables and the results of queries, as a caller sees them."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import Field, JsonValue

from brain.evidence.views import Citation
from brain.messages import Page, Reply
from connectors.locators import Locator
from connectors.text.values import ValueType


class Column(Reply):
    name: str
    type: ValueType


class Table(Reply):
    id: str
    artifact_id: UUID
    uri: str
    name: str
    locator: Locator
    columns: list[Column]
    rows: int = Field(description="How many rows of data it has. Totals and subtotals are not counted.")


class Tables(Page):
    tables: list[Table]
    warnings: list[str] = Field(description="The files whose tables could not be read.")


class Result(Reply):
    columns: list[str]
    truncated: bool = Field(description="Whether the statement gave more rows than these.")
    warnings: list[str] = Field(description="What was left out, such as totals and values that would not convert.")
    rows: list[list[JsonValue]]
    citations: list[Citation] = Field(
        description="The range of each table that was read, with its header as the quote."
    )


class Computed(Reply):
    """What was worked out for a question. Unless it `is_figure`, it is the rows that have the values named."""

    sql: str
    is_figure: bool
    columns: list[str]
    rows: list[list[JsonValue]]
    count: int = Field(description="How many rows the statement gave. `rows` may be only the first of them.")
    warnings: list[str]


class Insight(Table):
    """A table in which a search found rows, and what the whole of it says about the question."""

    citation: Citation
    computed: Computed | None


def write_row(columns: Sequence[str], row: Sequence[JsonValue]) -> str:
    cells = [(name, value) for name, value in zip(columns, row, strict=True) if value is not None]
    return " | ".join(f"{name}: {write_value(value)}" for name, value in cells)


def write_value(value: JsonValue) -> str:
    """To as many digits as a spreadsheet keeps."""
    return f"{value:.15g}" if isinstance(value, float) else "" if value is None else str(value)
