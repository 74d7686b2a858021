"""Who there is, and what they may do. The policy tables mirror `policies.facts`, column for field."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import BigInteger, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from brain.store.tables.base import Base, Id, Now
from policies.facts import Action, Classification, Effect


class PolicyVersion(Base):
    """One row, which triggers on the policy tables advance. Unlike a number, a stamp is not reused after a rollback."""

    __tablename__ = "policy_version"

    number: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    stamp: Mapped[UUID]


class User(Base):
    __tablename__ = "users"

    name: Mapped[str] = mapped_column(primary_key=True)
    clearance: Mapped[Classification]
    disabled: Mapped[bool]


class Group(Base):
    __tablename__ = "groups"

    name: Mapped[str] = mapped_column(primary_key=True)


class Membership(Base):
    __tablename__ = "memberships"

    member: Mapped[str] = mapped_column(primary_key=True)
    group: Mapped[str] = mapped_column(primary_key=True)
    provided: Mapped[bool] = mapped_column(primary_key=True)


class Space(Base):
    __tablename__ = "spaces"

    path: Mapped[str] = mapped_column(primary_key=True)
    sealed: Mapped[bool]


class Rule(Base):
    __tablename__ = "rules"

    effect: Mapped[Effect] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(primary_key=True)
    action: Mapped[Action] = mapped_column(primary_key=True)
    space: Mapped[str] = mapped_column(ForeignKey("spaces.path"), primary_key=True)


class Root(Base):
    __tablename__ = "roots"

    uri: Mapped[str] = mapped_column(primary_key=True)
    space: Mapped[str] = mapped_column(ForeignKey("spaces.path"))


class Scope(Base):
    """One with a `holder` keeps that person's proposals from the space's other readers until they are reviewed."""

    __tablename__ = "scopes"
    __table_args__ = (
        UniqueConstraint("space", "classification", "holder", "audience_id", postgresql_nulls_not_distinct=True),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    space: Mapped[str] = mapped_column(ForeignKey("spaces.path"))
    classification: Mapped[Classification]
    holder: Mapped[str | None]
    audience_id: Mapped[int | None] = mapped_column(ForeignKey("audiences.id"), index=True)


class Token(Base):
    """`spaces` narrows the token when it is not empty."""

    __tablename__ = "tokens"

    id: Mapped[Id]
    digest: Mapped[bytes] = mapped_column(unique=True)
    user: Mapped[str] = mapped_column(ForeignKey("users.name"))
    issued_by: Mapped[str]
    label: Mapped[str]
    agent: Mapped[bool]
    actions: Mapped[list[str]]
    spaces: Mapped[list[str]]
    ceiling: Mapped[Classification]
    created_at: Mapped[Now]
    expires_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]


class Identity(Base):
    """A user as the identity provider knows them. `claimed_at` is when their newest JWT was issued."""

    __tablename__ = "identities"

    issuer: Mapped[str] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(primary_key=True)
    user: Mapped[str] = mapped_column(ForeignKey("users.name"), unique=True)
    claimed_at: Mapped[datetime]
