"""What one read may send to the servers that embed and rerank. A session that is not a read may send nothing."""

from collections.abc import Collection

from sqlalchemy.orm import Session

from brain.access.rights import Rights
from brain.settings import settings

_KEY = "sendable scopes"


def allow_sending(db: Session, rights: Rights) -> None:
    """Let the session send its queries, and the text of the scopes that are within BRAIN_LLM_CEILING."""
    if settings().has_model_server:
        db.info[_KEY] = rights.sendable


def sendable_scopes(db: Session | None) -> frozenset[int]:
    return frozenset(db.info.get(_KEY, ()) if db else ())


def guard_quoted_queries(db: Session, readable: Collection[int]) -> None:
    """Call this before searching with words from sources. If any may be above the ceiling, nothing more is sent."""
    if not sendable_scopes(db).issuperset(readable):
        db.info.pop(_KEY, None)
