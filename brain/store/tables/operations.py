"""What is being done, and the record of what was done."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from sqlalchemy import BigInteger, ForeignKey, Index, Uuid
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from brain.store.tables.base import Base, Id, Json, Now


class Stage(StrEnum):
    INDEX = "index"
    ENRICH = "enrich"


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Job(Base):
    """The work on one artifact, whose id it shares. `again` means that it was asked for once more while running."""

    __tablename__ = "jobs"

    id: Mapped[UUID] = mapped_column(ForeignKey("artifacts.id", ondelete="CASCADE"), primary_key=True)
    stage: Mapped[Stage]
    state: Mapped[JobState] = mapped_column(index=True)
    again: Mapped[bool] = mapped_column(default=False)
    attempts: Mapped[int] = mapped_column(default=0)
    lease: Mapped[UUID | None]
    updated_at: Mapped[Now]
    error: Mapped[str | None]


class LedgerEntry(Base):
    """`position` and `link` are empty until the entry is sealed into the chain."""

    __tablename__ = "ledger"
    __table_args__ = (Index(None, "artifacts", postgresql_using="gin"), {"implicit_returning": False})

    id: Mapped[Id]
    position: Mapped[int | None] = mapped_column(BigInteger, unique=True)
    link: Mapped[bytes | None]
    time: Mapped[datetime]
    user: Mapped[str]
    token_id: Mapped[UUID | None]
    agent: Mapped[str | None]
    event: Mapped[str]
    policy_version: Mapped[int] = mapped_column(BigInteger)
    artifacts: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid))
    detail: Mapped[Json]


class Pack(Base):
    """What a pack was asked for and what it cited, without its quotes."""

    __tablename__ = "packs"
    __table_args__ = (Index(None, "contents", postgresql_using="gin", postgresql_ops={"contents": "jsonb_path_ops"}),)

    id: Mapped[Id]
    user: Mapped[str]
    token_id: Mapped[UUID | None]
    agent: Mapped[str | None]
    request: Mapped[Json]
    contents: Mapped[Json]
    created_at: Mapped[Now]
