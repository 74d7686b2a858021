"""From an artifact's row to its file."""

from uuid import UUID

from sqlalchemy.orm import Session

from brain.evidence.addresses import store_for
from brain.evidence.parser import Origin
from brain.evidence.stores.base import Denied, Missing
from brain.store import tables as t
from connectors.base import Unreadable
from policies.policy import Policy


def origin_of(artifact: t.Artifact) -> Origin:
    return Origin(artifact.uri, artifact.read_as, artifact.include_hidden)


def signature_of(artifact: t.Artifact, policy: Policy) -> str:
    """The source's signature now. Every read of a source begins here. Raises `Unreadable`."""
    if artifact.bound and not any(map(artifact.uri.startswith, policy.roots)):
        raise Denied("it is no longer under a source root")
    return store_for(artifact.uri).signature(artifact.uri)


def availability_after(error: Unreadable) -> t.Availability:
    causes = {Missing: t.Availability.MISSING, Denied: t.Availability.FORBIDDEN}
    return causes.get(type(error), t.Availability.INVALID)


def availability_now(artifact: t.Artifact, policy: Policy) -> tuple[t.Availability, str | None]:
    """The source's state at this moment, and the reason for it, which the row may not know yet."""
    try:
        signature = signature_of(artifact, policy)
    except Unreadable as error:
        return availability_after(error), str(error)
    if signature == artifact.signature or artifact.status == t.Status.PENDING:
        return artifact.availability, artifact.reason
    return t.Availability.CHANGED, "it has changed since it was last read"


def locked(db: Session, id: UUID) -> t.Artifact | None:
    """Whatever writes an artifact's rows, or moves its parts, holds this lock."""
    return db.get(t.Artifact, id, with_for_update={"key_share": True}, populate_existing=True)
