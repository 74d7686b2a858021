"""Connected services, and who they say may read their items. The items themselves are artifacts."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from brain.store.tables.base import Base, Id, Now
from policies.facts import Classification


class Connection(Base):
    """`credential` is the token, encrypted. `cursor` is the source's own, from its last listing."""

    __tablename__ = "connections"

    id: Mapped[Id]
    kind: Mapped[str]
    url: Mapped[str]
    login: Mapped[str | None]
    only: Mapped[list[str]]
    credential: Mapped[bytes | None]
    space: Mapped[str] = mapped_column(ForeignKey("spaces.path"))
    classification: Mapped[Classification]
    mirrored: Mapped[bool]
    created_by: Mapped[str]
    created_at: Mapped[Now]
    cursor: Mapped[str | None]
    thorough_at: Mapped[datetime | None]

    @property
    def root(self) -> str:
        """What the addresses of its items begin with."""
        return f"{self.kind}://{self.id.hex[:8]}/"


class SyncKind(StrEnum):
    CONTENT = "content"
    PERMISSIONS = "permissions"


class SyncState(Base):
    """How one kind of sync last went. `trouble` is why it failed, and `problems` are what it had to pass over.

    `succeeded_at` is when the last good one began, since what it was told may have changed from then on.
    """

    __tablename__ = "sync_states"

    connection_id: Mapped[UUID] = mapped_column(ForeignKey("connections.id", ondelete="CASCADE"), primary_key=True)
    kind: Mapped[SyncKind] = mapped_column(primary_key=True)
    tried_at: Mapped[datetime | None]
    succeeded_at: Mapped[datetime | None]
    trouble: Mapped[str | None]
    remedy: Mapped[str | None]
    problems: Mapped[list[str]] = mapped_column(default=list)


class Account(Base):
    """An account at a service. `user` is whom an admin has linked it to, for which it is kept when it is not active."""

    __tablename__ = "accounts"

    connection_id: Mapped[UUID] = mapped_column(ForeignKey("connections.id", ondelete="CASCADE"), primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    email: Mapped[str | None]
    groups: Mapped[list[str]]
    active: Mapped[bool]
    user: Mapped[str | None] = mapped_column(ForeignKey("users.name", ondelete="SET NULL"))


class Audience(Base):
    """One distinct set of readers, as an intersection of `unions` of the service's principals. It never changes."""

    __tablename__ = "audiences"
    __table_args__ = (UniqueConstraint("connection_id", "digest"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    connection_id: Mapped[UUID] = mapped_column(ForeignKey("connections.id", ondelete="CASCADE"))
    digest: Mapped[bytes]
    unions: Mapped[list[list[str]]] = mapped_column(JSONB)
