"""Nodes and links, as a caller sees them."""

from datetime import datetime
from enum import StrEnum
from typing import Self
from uuid import UUID

from pydantic import Field

from brain.evidence.views import Citation
from brain.messages import Reply
from connectors.locators import Locator


class LinkKind(StrEnum):
    CONTINUES = "continues"
    MENTIONS = "mentions"
    DERIVED_FROM = "derived_from"
    BECAUSE_OF = "because_of"
    DEPENDS_ON = "depends_on"
    VERIFIED_BY = "verified_by"
    SAME_AS = "same_as"


class Limit(StrEnum):
    """What can stop a walk before it has seen all that the caller may read."""

    DEPTH = "depth"
    NODES = "nodes"
    NEIGHBOURS = "neighbours"


class Walked(Reply):
    stopped_at: list[Limit] = Field([], description="The limits that cut the walk short. There may be more past them.")


class Node(Reply):
    id: str = Field(description="A UUID, or `KIND:NAME` for an entity or an event.")
    kind: str
    label: str
    time: datetime | None = None
    artifact_id: UUID | None = Field(None, exclude_if=lambda id: not id, description="For a session or a passage.")
    locator: Locator | None = Field(None, exclude_if=lambda locator: not locator, description="For a passage.")

    @classmethod
    def named(cls, id: str) -> Self:
        kind, _, name = id.partition(":")
        return cls(id=id, kind=kind, label=name)

    @classmethod
    def event(cls, phrase: str) -> Self:
        return cls.named(f"event:{phrase}")


class Link(Reply):
    """Read as `source KIND target`. It is `observed` if a source states it, and otherwise inferred."""

    source: Node
    kind: LinkKind
    target: Node
    observed: bool = True
    reason: str | None = None
    citation: Citation | None = None
    id: UUID | None = Field(None, description="Set, with `author`, on a link that someone added.")
    author: str | None = None

    @classmethod
    def inferred(cls, source: Node, kind: LinkKind, target: Node, reason: str) -> Self:
        return cls(source=source, kind=kind, target=target, observed=False, reason=reason)

    def other_end(self, node: Node) -> Node:
        return self.target if self.source.id == node.id else self.source
