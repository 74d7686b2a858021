"""What the tables share."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any
from uuid import UUID, uuid4

from sqlalchemy import DateTime, Enum, ForeignKey, ForeignKeyConstraint, MetaData, Text, func
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

Id = Annotated[UUID, mapped_column(primary_key=True, default=uuid4)]
Now = Annotated[datetime, mapped_column(server_default=func.now())]
Json = dict[str, Any]


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "%(table_name)s_pk",
            "fk": "%(table_name)s_%(column_0_N_name)s_fk",
            "uq": "%(table_name)s_%(column_0_N_name)s_unique",
            "ix": "%(table_name)s_%(column_0_N_name)s_index",
        }
    )
    type_annotation_map = {
        # Byte order, so that lists come out alike on every server and prefixes can use an index.
        str: Text(collation="C"),
        list[str]: ARRAY(Text),
        datetime: DateTime(timezone=True),
        Json: JSONB,
        StrEnum: Enum(StrEnum, native_enum=False, length=32, values_callable=lambda kind: [str(v) for v in kind]),
    }


class Scoped:
    """A row that only the readers of its scope may see. Row-level security covers every such table."""

    scope_id: Mapped[int]


class InScope(Scoped):
    scope_id: Mapped[int] = mapped_column(ForeignKey("scopes.id"), index=True)


class InPart(Scoped):
    """A row derived from one part. Pair it with `follows_part()`."""

    part_id: Mapped[int]


def follows_part() -> ForeignKeyConstraint:
    """Moving or deleting a part takes every derived row along, in the same statement."""
    return ForeignKeyConstraint(
        ["part_id", "scope_id"], ["parts.id", "parts.scope_id"], onupdate="CASCADE", ondelete="CASCADE"
    )
