"""A part's edition tells a process whether what it keeps of the part's index is still current."""

from collections.abc import Iterable

from sqlalchemy import text, update
from sqlalchemy.orm import Session

from brain.store import tables as t
from brain.store.postgres import among_given

_RENEW = update(t.Part).where(among_given(t.Part.id, "parts")).values(edition=text("DEFAULT"))


def renew_editions(db: Session, part_ids: Iterable[int]) -> None:
    """Call this in the transaction that changes their postings or sketches."""
    db.connection().execute(_RENEW, {"parts": list(part_ids)})
