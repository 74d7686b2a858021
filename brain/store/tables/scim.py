"""What an identity provider has sent by SCIM."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from brain.store.tables.base import Base, Id, Json, Now


class Provisioned(Base):
    """The provider's record of a person or a group, and the brain's `user` or `group` for it.

    `name` is its `userName` or `displayName`, in lower case. A deleted person's record has none, and stays so that
    their user is never given to someone else. `has_disabled` says that it was the provider who disabled the user.
    """

    __tablename__ = "provisioned"
    __table_args__ = (UniqueConstraint("kind", "name"),)

    id: Mapped[Id]
    kind: Mapped[str]
    name: Mapped[str | None]
    external_id: Mapped[str | None] = mapped_column(index=True)
    email: Mapped[str | None] = mapped_column(index=True)
    attributes: Mapped[Json] = mapped_column(default=dict)
    user: Mapped[str | None] = mapped_column(ForeignKey("users.name"), unique=True)
    group: Mapped[str | None] = mapped_column(ForeignKey("groups.name", ondelete="CASCADE"), unique=True)
    has_disabled: Mapped[bool]
    left_at: Mapped[datetime | None]
    created_at: Mapped[Now]
    modified_at: Mapped[Now]
