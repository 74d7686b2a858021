"""From an artifact's row to its file."""

from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from brain.evidence.addresses import store_for
from brain.evidence.parser import Origin
from brain.evidence.stores.base import Denied, Missing
from brain.store import tables as t
from brain.store.tables.evidence import Chunk
from connectors.base import Passage, Unreadable
from policies.policy import Policy


def origin_of(artifact: t.Artifact) -> Origin:
    return Origin(artifact.uri, artifact.read_as, artifact.include_hidden)


def signature_of(artifact: t.Artifact, policy: Policy) -> str:
    """The source's signature now. Every read of a source begins here. Raises `Unreadable`."""
    if artifact.bound and not any(map(artifact.uri.startswith, policy.roots)):
        raise Denied("it is no longer under a source root")
    if artifact.snapshot:
        return artifact.snapshot.hex()
    return store_for(artifact.uri).signature(artifact.uri)


def managed_passage(db: Session, artifact: t.Artifact) -> Passage:
    """Text born in the brain needs no parser, and is read in the transaction that may have just stored it."""
    text = db.scalars(select(Chunk.data).where(Chunk.artifact_id == artifact.id)).one().decode()
    return Passage({"lines": [1, text.count("\n") + 1]}, text)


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
