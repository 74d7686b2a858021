"""An assertion is one source saying one thing. A memory groups the assertions of one scope that say the same.

Reviews, ties and history all hang on assertions, and follow them. A source that moves or is forgotten therefore takes
its whole share along, and `brain.memory.groups` works out the memories again from what is left.
"""

from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    ColumnElement,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    UniqueConstraint,
    Uuid,
    func,
    literal_column,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column, relationship

from brain.store.tables.base import Base, Id, InScope, Json, Now, Scoped


class Lifecycle(StrEnum):
    CANDIDATE = "candidate"
    ACTIVE = "active"
    QUARANTINED = "quarantined"
    REJECTED = "rejected"
    STALE = "stale"
    SUPERSEDED = "superseded"
    RETRACTED = "retracted"


class Authority(StrEnum):
    """Highest first."""

    PERSON = "person"
    DOCUMENT = "document"
    TRANSCRIPT = "transcript"
    AGENT = "agent"
    TOOL = "tool"
    WEB = "web"

    @property
    def rank(self) -> int:
        return list(Authority).index(self)


class TieKind(StrEnum):
    SAME = "same"
    CONFLICT = "conflict"
    COEXISTS = "coexists"
    REVISES = "revises"
    REPLACES = "replaces"
    DERIVES = "derives"


class EventKind(StrEnum):
    ADDED = "added"
    REVISED = "revised"
    REVIEWED = "reviewed"
    RESOLVED = "resolved"
    SUPERSEDED = "superseded"
    RETRACTED = "retracted"
    EDITED_OUT = "edited_out"
    RESTORED = "restored"
    UNDONE = "undone"


class SpaceLabel(StrEnum):
    CANONICAL = "canonical"
    WORKING = "working"
    CORRESPONDENCE = "correspondence"


LIVE = (Lifecycle.ACTIVE, Lifecycle.CANDIDATE)
SUPERSEDING = (TieKind.REVISES, TieKind.REPLACES)


class Memory(InScope, Base):
    """It has no wording of its own. `until` is when it stopped holding. Staleness is found on reading, never stored."""

    __tablename__ = "memories"

    id: Mapped[Id]
    lifecycle: Mapped[Lifecycle]
    until: Mapped[datetime | None]
    created_at: Mapped[Now]

    assertions: Mapped[list["Assertion"]] = relationship(viewonly=True)


class Assertion(Scoped, Base):
    """`cites` is every passage that its wording came from. `passage_id` is the first, and empty once that is gone.

    It is in its part's scope, and `follows_id` repeats `part_id` so that the database keeps it there. The exception is
    a proposal that cites others' files, the parts in `cited_parts`, while it is kept from their readers.

    `key` is a digest of the statement's words. `closed_by` is the outcome that ended a task. `standing` is what
    admission or the last review made of it. `remark` is its source's own word that it no longer holds. Only a proposal
    has an `author`. `time` is when it began to hold.
    """

    __tablename__ = "assertions"
    __table_args__ = (
        ForeignKeyConstraint(
            ["follows_id", "scope_id"], ["parts.id", "parts.scope_id"], onupdate="CASCADE", ondelete="CASCADE"
        ),
        UniqueConstraint("id", "scope_id"),
        Index(None, "scope_id", "key"),
        Index(None, "cited_parts", postgresql_using="gin"),
        Index("assertions_proposed_index", "scope_id", postgresql_where="author IS NOT NULL"),
        Index(
            "assertions_words_index",
            text("to_tsvector('english'::regconfig, statement)"),
            postgresql_using="gin",
            postgresql_with={"fastupdate": "off"},
        ),
    )

    id: Mapped[Id]
    memory_id: Mapped[UUID] = mapped_column(ForeignKey("memories.id", ondelete="CASCADE"), index=True)
    part_id: Mapped[int] = mapped_column(ForeignKey("parts.id", ondelete="CASCADE"), index=True)
    follows_id: Mapped[int | None] = mapped_column(index=True)
    passage_id: Mapped[UUID | None] = mapped_column(ForeignKey("passages.id", ondelete="SET NULL"), index=True)
    cites: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid))
    cited_parts: Mapped[list[int]] = mapped_column(ARRAY(Integer), default=list)
    key: Mapped[bytes]
    type: Mapped[str]
    statement: Mapped[str]
    embedding: Mapped[list[float]] = mapped_column(HALFVEC(), deferred=True)
    because: Mapped[str | None]
    remark: Mapped[str | None]
    domain: Mapped[str]
    tags: Mapped[list[str]] = mapped_column(default=list)
    confidence: Mapped[float]
    authority: Mapped[Authority]
    speaker: Mapped[str | None]
    author: Mapped[str | None]
    agent: Mapped[str | None]
    session: Mapped[str | None]
    holder: Mapped[str | None]
    time: Mapped[datetime]
    learned_at: Mapped[Now]
    closed_by: Mapped[UUID | None]
    standing: Mapped[Lifecycle]
    reviewed_at: Mapped[datetime | None]
    reviewed_in: Mapped[int | None]

    memory: Mapped[Memory] = relationship(viewonly=True)


def words_of(statement: object) -> ColumnElement[Any]:
    """As the index on statements has them."""
    return func.to_tsvector(literal_column("'english'::regconfig"), statement)


def _follows_assertion() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(
        ["assertion_id", "scope_id"], ["assertions.id", "assertions.scope_id"], onupdate="CASCADE", ondelete="CASCADE"
    )


class Tie(Scoped, Base):
    """How one assertion stands to another. It counts only for those who can read both. A supersession has a `since`.

    `judge_version` is that of the rules which found the two the same, or in conflict.
    """

    __tablename__ = "ties"
    __table_args__ = (
        _follows_assertion(),
        UniqueConstraint("assertion_id", "other_id", "kind"),
        Index(None, "kind", "judge_version"),
    )

    id: Mapped[Id]
    assertion_id: Mapped[UUID]
    other_id: Mapped[UUID] = mapped_column(ForeignKey("assertions.id", ondelete="CASCADE"), index=True)
    kind: Mapped[TieKind]
    since: Mapped[datetime | None]
    judge_version: Mapped[int] = mapped_column(server_default="1")


class MemoryEvent(Scoped, Base):
    """One act, such as a review, has a row for each assertion that it touched.

    `cause_id` is another assertion that brought it about, and the event shows only to those who can read that too.
    """

    __tablename__ = "memory_events"
    __table_args__ = (_follows_assertion(), Index(None, "scope_id", "learned_at"))

    id: Mapped[Id]
    act: Mapped[UUID]
    assertion_id: Mapped[UUID] = mapped_column(index=True)
    cause_id: Mapped[UUID | None] = mapped_column(ForeignKey("assertions.id", ondelete="CASCADE"), index=True)
    kind: Mapped[EventKind]
    lifecycle: Mapped[Lifecycle]
    user: Mapped[str | None]
    agent: Mapped[str | None]
    reason: Mapped[str | None]
    valid_at: Mapped[datetime]
    learned_at: Mapped[datetime] = mapped_column(server_default=func.clock_timestamp())


class Receipt(Base):
    """What a write with an idempotency key came to, in ids."""

    __tablename__ = "receipts"

    user: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[bytes] = mapped_column(primary_key=True)
    request: Mapped[bytes]
    result: Mapped[Json]
    created_at: Mapped[Now]


class Profile(InScope, Base):
    __tablename__ = "profiles"

    scope_id: Mapped[int] = mapped_column(ForeignKey("scopes.id"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    measured: Mapped[SpaceLabel]
    pinned: Mapped[SpaceLabel | None]
    figures: Mapped[Json]
    created_at: Mapped[Now]


class Pin(Base):
    __tablename__ = "pins"

    space: Mapped[str] = mapped_column(ForeignKey("spaces.path", ondelete="CASCADE"), primary_key=True)
    label: Mapped[SpaceLabel]
