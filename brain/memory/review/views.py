"""A proposal, and the answer to it."""

from datetime import UTC, datetime
from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from brain.claims.relations import Relation
from brain.evidence.places import ValidLocator
from brain.memory.drafts import MemoryType
from brain.memory.review.writes import Write
from brain.memory.views import Memory
from brain.messages import Label, Request, SpacePath, Text, Time
from brain.store import tables as t
from connectors.cleaning import printable
from connectors.secrets import contains_secret
from policies.facts import Classification

LONGEST_STATEMENT = 1000


def _clean_statement(value: object) -> object:
    if not isinstance(value, str) or len(value) > 2 * LONGEST_STATEMENT:
        return value
    line = " ".join(printable(value).split())
    if contains_secret(printable(value)) or contains_secret(line):
        raise ValueError("it holds a credential, which is never stored; say where the credential is kept instead")
    return line


def _require_past(time: datetime) -> datetime:
    if time > datetime.now(UTC):
        raise ValueError("it is in the future; put a date that is still to come in the statement")
    return time


Statement = Annotated[
    str, StringConstraints(min_length=1, max_length=LONGEST_STATEMENT), BeforeValidator(_clean_statement)
]


class Evidence(Request):
    artifact_id: UUID
    locator: ValidLocator
    quote: Text = Field(description="Words that the source holds at that place.")


class Claim(Request):
    statement: Statement = Field(description="One sentence that stands on its own.")
    type: MemoryType | None = Field(None, description="By default a fact, or the type of the memory that it revises.")
    evidence: list[Evidence] = Field([], max_length=10, description="Without any, it is kept as your own statement.")
    revises: UUID | None = Field(None, description="The memory that this takes the place of.")
    derives_from: list[UUID] = Field([], max_length=20, description="Memories that it rests on.")
    tags: list[Label] = Field([], max_length=20)
    confidence: float = Field(1, ge=0, le=1)
    authority: t.Authority | None = Field(None, description="`tool` or `web`, if that is where you learned it.")
    valid_from: Annotated[Time, AfterValidator(_require_past)] | None = Field(None, description="By default, now.")


class Destination(Write):
    space: SpacePath | None = Field(None, description="By default that of its evidence, or else your private space.")
    classification: Classification | None = None
    session: Label | None = Field(None, description="The conversation that it came from.")


class Proposal(Destination, Claim):
    agent: Label | None = Field(None, description="The agent that is speaking, if it uses a person's token.")


class Proposed(Memory):
    relation: Relation
    related: list[UUID] = Field(description="The other memories that it restates, or those that it conflicts with.")
    admission: str = Field(description="What the admission table took it for.")
