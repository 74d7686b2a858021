"""The links that people and agents add. Those that sources state are worked out when they are read."""

from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from brain.store.tables.base import Base, Id, InScope, Now


class Link(InScope, Base):
    """`source` and `target` are node ids. It shows only to those who may read its scope, both ends and its evidence."""

    __tablename__ = "links"

    id: Mapped[Id]
    source: Mapped[str] = mapped_column(index=True)
    kind: Mapped[str]
    target: Mapped[str] = mapped_column(index=True)
    reason: Mapped[str | None]
    evidence_id: Mapped[UUID | None] = mapped_column(ForeignKey("passages.id", ondelete="CASCADE"), index=True)
    author: Mapped[str]
    agent: Mapped[str | None]
    created_at: Mapped[Now]
