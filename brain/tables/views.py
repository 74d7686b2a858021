"""Tables and the results of queries, as a caller sees them."""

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
