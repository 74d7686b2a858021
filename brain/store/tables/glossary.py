"""Other words for a query's words: those that people list, and the abbreviations that documents define."""

from sqlalchemy import Index, Integer, PrimaryKeyConstraint, UniqueConstraint
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from brain.store.tables.base import Base, Id, InPart, InScope, follows_part


class GlossaryEntry(InScope, Base):
    """`phrases` stand for each other. `keys` are the same in the form that is matched, and `name` is the first key."""

    __tablename__ = "glossary"
    __table_args__ = (UniqueConstraint("scope_id", "name"), Index(None, "keys", postgresql_using="gin"))

    id: Mapped[Id]
    name: Mapped[str]
    phrases: Mapped[list[str]]
    keys: Mapped[list[str]]
    related: Mapped[list[str]]


class Abbreviation(InPart, Base):
    """Both forms are index terms. Those of the long form are sorted, so that no wording can be rebuilt from them."""

    __tablename__ = "abbreviations"
    __table_args__ = (
        follows_part(),
        PrimaryKeyConstraint("short", "part_id"),
        Index(None, "part_id"),
        Index(None, "long", postgresql_using="gin"),
    )

    short: Mapped[int]
    long: Mapped[list[int]] = mapped_column(ARRAY(Integer))
