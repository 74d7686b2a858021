"""Conversations, and the stretches of them that have one goal."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from brain.store.tables.base import Base, Id, InPart, Json, follows_part
from brain.store.tables.evidence import Part


class Session(InPart, Base):
    """`own_id` and `parent_id` are the tool's own names for sessions."""

    __tablename__ = "sessions"
    __table_args__ = (follows_part(), UniqueConstraint("part_id"))

    id: Mapped[Id]
    tool: Mapped[str]
    own_id: Mapped[str | None]
    parent_id: Mapped[str | None]
    is_subagent: Mapped[bool]
    project: Mapped[str | None]
    branch: Mapped[str | None]
    participants: Mapped[list[str]]
    started_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]

    part: Mapped[Part] = relationship(viewonly=True)


class Episode(InPart, Base):
    """It spans the ordinals `first` to `last` of its part, and is served only while `opening_id` can be quoted.

    `opening` is that passage's digest, which a forked log repeats. `proof_id` is its last test run, if that passed.
    """

    __tablename__ = "episodes"
    __table_args__ = (follows_part(), Index(None, "part_id", "first"), Index(None, "entities", postgresql_using="gin"))

    id: Mapped[Id]
    session_id: Mapped[UUID] = mapped_column(ForeignKey("sessions.id", ondelete="CASCADE"), index=True)
    opening_id: Mapped[UUID] = mapped_column(ForeignKey("passages.id", ondelete="CASCADE"), index=True)
    opening: Mapped[bytes | None] = mapped_column(index=True)
    proof_id: Mapped[UUID | None] = mapped_column(ForeignKey("passages.id", ondelete="SET NULL"), index=True)
    first: Mapped[int]
    last: Mapped[int]
    locator: Mapped[Json]
    boundary: Mapped[str]
    title: Mapped[str]
    goal: Mapped[str]
    outcome: Mapped[str]
    status: Mapped[str]
    phases: Mapped[list[str]]
    files: Mapped[list[str]]
    commands: Mapped[list[str]]
    commits: Mapped[list[str]]
    tickets: Mapped[list[str]]
    entities: Mapped[list[str]]
    started_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]

    part: Mapped[Part] = relationship(viewonly=True)
