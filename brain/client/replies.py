"""The fields of replies that programs can rely on. Ids and ISO 8601 times are strings, and a server may send more."""

from typing import Any, Literal, TypedDict

Locator = dict[str, Any]


class Cell(TypedDict):
    row: int
    column: int
    header: list[str]
    text: str
    type: Literal["number", "money", "percent", "date", "boolean", "text"]
    value: bool | int | float | str
    currency: str | None


class Citation(TypedDict):
    artifact_id: str
    uri: str
    title: str
    locator: Locator
    heading: str
    quote: str
    link: str | None
    author: str | None
    cells: list[Cell]
    score: float | None
    time: str | None
    dated_by: str | None
    status: str | None
    status_note: str | None
    speaker: str | None


class Memory(TypedDict):
    id: str
    type: str
    statement: str
    lifecycle: str
    authority: str
    space: str
    time: str
    evidence: list[Citation]


class Episode(TypedDict):
    id: str
    title: str
    uri: str
    locator: Locator
    outcome: str
    status: str


class Conflict(TypedDict):
    memories: list[Memory]


class Tokens(TypedDict):
    budget: int
    used: int


class Omitted(TypedDict):
    evidence: int
    memories: int
    episodes: int


class Pack(TypedDict):
    id: str
    task: str
    text: str
    abstained: bool
    coverage: Literal["answered", "related", "nothing"]
    missing_words: list[str]
    tokens: Tokens
    evidence: list[Citation]
    memories: list[Memory]
    episodes: list[Episode]
    conflicts: list[Conflict]
    tables: list[dict[str, Any]]
    warnings: list[str]
    omitted: Omitted


class Evidence(TypedDict):
    statement: str
    citation: Citation
    authority: str


class Verification(TypedDict):
    verdict: Literal["supported", "contradicted", "disputed", "unknown"]
    reason: str
    closest: list[Evidence]
    supporting: list[Evidence]
    contradicting: list[Evidence]
    superseded: list[Evidence]
    warnings: list[str]


class Proposed(Memory):
    relation: str  # new, same or conflict
