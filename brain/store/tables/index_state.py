"""What the index was made with."""

from sqlalchemy import true
from sqlalchemy.orm import Mapped, mapped_column

from brain.store.tables.base import Base


class Indexing(Base):
    """One row, from the first vector on. `stemmers` is every stemmer that the index may hold terms of."""

    __tablename__ = "indexing"

    only: Mapped[bool] = mapped_column(primary_key=True, server_default=true())
    embedder: Mapped[str]
    building: Mapped[str | None]
    stemmers: Mapped[list[str]]


class Masking(Base):
    """A version of masking that all stored text has been through."""

    __tablename__ = "maskings"

    version: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
