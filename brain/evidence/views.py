"""Artifacts and citations, as a caller sees them."""

from datetime import datetime
from typing import Self
from uuid import UUID

from pydantic import Field

from brain.access.rights import Rights
from brain.messages import Reply
from brain.store import tables as t
from connectors.base import Role
from connectors.locators import Locator
from connectors.text.values import ValueType
from policies.facts import Classification


class Cell(Reply):
    """A value in a quoted row of a table."""

    row: int = Field(description="Which of the quote's rows it is in, counted from 1.")
    column: int
    header: list[str] = Field(description="Every header above it, from the top down.")
    text: str
    type: ValueType
    value: bool | int | float | str = Field(description="What `text` means. A date is in ISO 8601, and 5% is 0.05.")
    currency: str | None = None


class Citation(Reply):
    artifact_id: UUID
    uri: str
    title: str
    locator: Locator
    heading: str
    quote: str
    link: str | None = Field(None, description="The place in a connected service's own web pages.")
    author: str | None = Field(None, description="Of the whole document. `speaker` is who said this part.")
    cells: list[Cell] = []
    score: float | None = None
    label: str | None = Field(None, description="The page number as printed, where it differs.")
    time: datetime | None = None
    dated_by: t.DateSource | None = Field(None, description="Where `time` came from. With `modified`, it is undated.")
    status: t.RecordStatus | None = Field(None, description="Whether the document holds, where that is known.")
    replaced_by: UUID | None = Field(None, description="The artifact that supersedes it, or is its newest version.")
    older_versions: int = 0
    status_note: str | None = Field(None, description="The last three in words, to show beside the quote.")
    speaker: str | None = None
    role: Role | None = None
    caution: str | None = Field(None, description="Set if a reviewer has turned down a memory that rests on this.")
    anchor: str | None = Field(None, description="With it, `/excerpt` finds the quote after an edit has moved it.")
    handle: str = Field("", exclude=True, description="Stands for `artifact_id` and `locator` in a pack's text.")


class Unquoted(Reply):
    """A passage that was wanted, and could not be fetched from its service."""

    artifact_id: UUID
    uri: str
    title: str
    locator: Locator
    link: str | None
    reason: str


class Sheet(Reply):
    name: str
    space: str
    classification: Classification


class Artifact(Reply):
    id: UUID
    uri: str
    name: str
    title: str
    kind: str
    time: datetime | None
    dated_by: t.DateSource | None = Field(description="Where `time` came from. With `modified`, it is undated.")
    author: str | None
    link: str | None = Field(description="Its page in a connected service.")
    space: str
    classification: Classification
    status: t.Status
    availability: t.Availability
    reason: str | None
    snapshot: bool = Field(description="Whether it is read from a copy in the brain.")
    notes: list[str]
    passages: int
    sheets: list[Sheet]

    @classmethod
    def of(cls, row: t.Artifact, rights: Rights, scopes: frozenset[int]) -> Self:
        """Only the parts in `scopes` show, and at least one must be."""
        parts = [part for part in row.parts if part.scope_id in scopes]
        sheets = []
        for part in parts:
            scope = rights.scopes[part.scope_id]
            sheets.append(Sheet(name=part.name, space=scope.space, classification=scope.classification))
        return cls(
            id=row.id,
            uri=row.uri,
            name=row.name,
            title=row.title,
            kind=row.kind,
            time=row.time,
            dated_by=row.dated_by,
            author=row.author,
            link=row.link,
            space=sheets[0].space,
            classification=sheets[0].classification,
            status=row.status,
            availability=row.availability,
            reason=row.reason,
            snapshot=row.snapshot is not None,
            notes=row.notes + [note for part in parts for note in part.notes],
            passages=sum(part.size for part in parts),
            sheets=[sheet for sheet in sheets if sheet.name],
        )
