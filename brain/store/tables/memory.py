"""An assertion is one source saying one thing. A memory groups the assertions of one scope that say the same."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from brain.store.tables.base import Base, Id, InPart, InScope, Now, follows_part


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


class Memory(InScope, Base):
    """It has no wording of its own, so nothing of a source is left behind when that source moves away."""

    __tablename__ = "memories"

    id: Mapped[Id]
    lifecycle: Mapped[Lifecycle]
    created_at: Mapped[Now]

    assertions: Mapped[list["Assertion"]] = relationship(back_populates="memory", passive_deletes="all")


class Assertion(InPart, Base):
    """`passage_id` is emptied when its passage is edited away. `context_id` is the proposal that a "yes" agreed to.

    `key` is a digest of the statement's words. `closed_by` is the outcome that ended a task.
    """

    __tablename__ = "assertions"
    __table_args__ = (follows_part(), Index(None, "part_id"), Index(None, "scope_id", "key"))

    id: Mapped[Id]
    memory_id: Mapped[UUID] = mapped_column(ForeignKey("memories.id", ondelete="CASCADE"), index=True)
    passage_id: Mapped[UUID | None] = mapped_column(ForeignKey("passages.id", ondelete="SET NULL"), index=True)
    context_id: Mapped[UUID | None] = mapped_column(ForeignKey("passages.id", ondelete="CASCADE"), index=True)
    key: Mapped[bytes]
    type: Mapped[str]
    statement: Mapped[str]
    because: Mapped[str | None]
    domain: Mapped[str]
    confidence: Mapped[float]
    authority: Mapped[Authority]
    speaker: Mapped[str | None]
    time: Mapped[datetime]
    closed_by: Mapped[UUID | None]

    memory: Mapped[Memory] = relationship(back_populates="assertions")
