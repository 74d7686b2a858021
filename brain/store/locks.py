"""The locks that writers take. Each is held until the transaction ends."""

from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from brain.store import tables as t


def lock_artifact(db: Session, id: UUID) -> t.Artifact | None:
    """Whatever writes an artifact's rows, or moves its parts, holds this lock."""
    return db.get(t.Artifact, id, with_for_update={"key_share": True}, populate_existing=True)


def lock_addresses(db: Session) -> None:
    """Whatever adds, changes or removes an address holds this lock."""
    db.execute(select(func.pg_advisory_xact_lock(func.hashtext("register"))))
