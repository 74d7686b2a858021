"""A claim to check, and the report on it."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, Field

from brain.claims.statements import Stance
from brain.evidence.views import Citation
from brain.graph.views import Link, Walked
from brain.messages import Reply, Request, SpaceFilter, Text, Time
from brain.store import tables as t

LONGEST_CLAIM = 1000


class Verdict(StrEnum):
    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    DISPUTED = "disputed"
    UNKNOWN = "unknown"


def _check_length(claim: str) -> str:
    if len(claim) > LONGEST_CLAIM:
        raise ValueError(f"it is over {LONGEST_CLAIM:,} characters; check one statement at a time")
    return claim


class Verification(Request):
    claim: Annotated[Text, AfterValidator(_check_length)] = Field(description="One statement, or a question.")
    space: SpaceFilter = None
    when: Time | None = Field(None, description="Judge by what held then. By default, now.")
    depth: int = Field(2, ge=0, le=6, description="The most causes to follow back.")


class Evidence(Reply):
    stance: Stance | None = Field(description="None for the closest evidence, where it takes no side.")
    statement: str = Field(description="The sentence, cell or reviewed memory that was judged, without its markup.")
    citation: Citation
    authority: t.Authority
    memory_id: UUID | None = None
    until: datetime | None = Field(None, description="When something else took its place.")
    replaced_by: list[str] = []
    caution: str | None = Field(None, description="Why it does not count, or should be read with care.")


class Unread(Reply):
    artifact_id: UUID
    uri: str
    reason: str


class Missing(Reply):
    parts: list[str] = Field(description="If it is unknown, the words that the closest statement lacks.")
    sources: list[Unread] = Field(description="Sources that may bear on it and cannot be read as they were indexed.")


class Pivot(Reply):
    artifact_id: UUID
    uri: str
    name: str
    verdict: Verdict = Field(description="The verdict without this source.")


class Stability(Reply):
    stable: bool = Field(description="The verdict survives the removal of any one source.")
    pivots: list[Pivot]


class Report(Walked):
    claim: str
    is_question: bool = Field(description="If so, `supported` means that `supporting` answers it.")
    when: datetime | None
    verdict: Verdict
    reason: str = Field(description="Why this is the verdict, in a sentence.")
    closest: list[Evidence] = Field(description="What comes closest to the claim, whatever the verdict.")
    supporting: list[Evidence]
    contradicting: list[Evidence]
    superseded: list[Evidence] = Field(description="What no longer held by then. It does not count.")
    discounted: list[Evidence] = Field(description="Turned down, not adopted or hearsay. It does not count.")
    later: list[Evidence] = Field(description="With `when`: what has been said since. It does not count.")
    paths: list[list[Link]] = Field(description="Chains of causes, each leading back from the claim.")
    inferred: list[Link] = Field(description="The steps of those chains that no source states.")
    missing: Missing
    stability: Stability
    warnings: list[str]
