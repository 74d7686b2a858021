"""What one read may send to the servers that embed and rerank. A session that is not a read may send nothing."""

from collections.abc import Collection, Mapping

from sqlalchemy.orm import Session

from brain.access.rights import Scope
from brain.settings import settings

_KEY = "sendable scopes"


def allow_sending(db: Session, scopes: Mapping[int, Scope]) -> None:
    """Let the session send its queries, and the text of the scopes that are within BRAIN_LLM_CEILING."""
    if settings().has_model_server:
        levels = settings().sendable
        db.info[_KEY] = frozenset(id for id, scope in scopes.items() if scope.classification in levels)


def sendable_scopes(db: Session | None) -> frozenset[int]:
    return frozenset(db.info.get(_KEY, ()) if db else ())


def guard_quoted_queries(db: Session, readable: Collection[int]) -> None:
    """Call this before searching with words from sources. If any may be above the ceiling, nothing more is sent."""
    if not sendable_scopes(db).issuperset(readable):
        db.info.pop(_KEY, None)
