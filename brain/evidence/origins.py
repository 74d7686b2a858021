"""From an artifact's row to its file."""

from contextlib import suppress
from urllib.parse import quote

from sqlalchemy import select
from sqlalchemy.orm import Session

from brain.addresses import find_source, read_stamp
from brain.evidence.fetches import fetch_patiently, find_failure
from brain.parsers import sandbox, tasks
from brain.parsers.copies import Copy
from brain.parsers.tasks import Origin
from brain.settings import settings
from brain.store import tables as t
from connectors.base import Passage, Unreadable
from connectors.sources.base import Content
from connectors.sources.errors import Denied, Missing, Unreachable
from policies.policy import Policy


def origin_of(artifact: t.Artifact, content: Content | None = None) -> Origin:
    """An item of a connected service is fetched here, unless its `content` is given. That may raise `Unreadable`."""
    uri = artifact.uri
    if artifact.is_remote:
        uri, content = artifact.root + quote(artifact.name), content or fetch_patiently(artifact)
    elif artifact.snapshot:
        content = Content(Copy(artifact.id, str(settings().database_url)).open, artifact.snapshot.hex())
    exclude = tuple(artifact.exclude or ())
    return Origin(uri, artifact.read_as, artifact.include_hidden, content, encoding=artifact.encoding, exclude=exclude)


def digest_of(origin: Origin) -> bytes:
    [(digest, _, _)] = sandbox.run(tasks.measure, origin)
    return digest


def signature_of(artifact: t.Artifact, policy: Policy) -> str:
    """The source's signature now. Every read of a source begins here. Raises `Unreadable`.

    A connected service is not asked, so its item has the stamp of the last sync.
    """
    if artifact.is_remote:
        return str(artifact.stamp)
    require_root(artifact, policy)
    if artifact.snapshot:
        return artifact.snapshot.hex()
    if not artifact.has_original:
        raise Missing("its upload was not finished")
    return read_stamp(artifact.uri)


def inode_of(artifact: t.Artifact) -> str | None:
    """The file's inode now, or the last that is known if it cannot be opened."""
    return (find_source(artifact.uri).read_inode(artifact.uri) if artifact.has_original else None) or artifact.inode


def require_root(artifact: t.Artifact, policy: Policy) -> None:
    if artifact.bound and not any(map(artifact.uri.startswith, policy.roots)):
        raise Denied("it is no longer under a source root")


def is_snapshot_stale(artifact: t.Artifact) -> bool:
    """Whether the original file is there, and has changed since its snapshot."""
    with suppress(Unreadable):
        return artifact.has_original and read_stamp(artifact.uri) != artifact.copied_at
    return False


def managed_passage(db: Session, artifact: t.Artifact) -> Passage:
    """Text written in the brain needs no parser, and is read in the transaction that may have just stored it."""
    text = db.scalars(select(t.Chunk.data).where(t.Chunk.artifact_id == artifact.id)).one().decode()
    return Passage({"lines": [1, text.count("\n") + 1]}, text)


def classify_error(error: Unreadable) -> t.Availability:
    causes = {
        Missing: t.Availability.MISSING,
        Denied: t.Availability.FORBIDDEN,
        Unreachable: t.Availability.UNREACHABLE,
    }
    return next((cause for kind, cause in causes.items() if isinstance(error, kind)), t.Availability.INVALID)


def availability_now(artifact: t.Artifact, policy: Policy) -> tuple[t.Availability, str | None]:
    """The source's state at this moment, and the reason for it, which the row may not know yet."""
    if failure := find_failure(artifact):
        return classify_error(failure), str(failure)
    try:
        signature = signature_of(artifact, policy)
    except Unreadable as error:
        if artifact.availability == t.Availability.UNREACHABLE:
            return artifact.availability, artifact.reason
        return classify_error(error), str(error)
    if artifact.availability == t.Availability.MOVED:
        return artifact.availability, artifact.reason
    if artifact.is_remote and artifact.availability == t.Availability.UNREACHABLE:
        return artifact.availability, artifact.reason
    if signature == artifact.signature and artifact.availability == t.Availability.UNREACHABLE:
        return t.Availability.AVAILABLE, None
    if signature == artifact.signature or artifact.status == t.Status.PENDING:
        return artifact.availability, artifact.reason
    return t.Availability.CHANGED, "it has changed since it was last read"


def availability_at_a_glance(artifact: t.Artifact, policy: Policy) -> tuple[t.Availability, str | None]:
    """Files are looked at now. A bucket would take a request for each object, so its last sync is believed."""
    if artifact.snapshot or artifact.uri.startswith("file:"):
        return availability_now(artifact, policy)
    return artifact.availability, artifact.reason


def last_revision(db: Session, artifact: t.Artifact) -> t.Revision | None:
    """The revision that its passages came from. `artifact.revision` is cleared while its file is missing."""
    revisions = select(t.Revision).where(t.Revision.artifact_id == artifact.id)
    return db.scalar(revisions.order_by(t.Revision.seen_at.desc()).limit(1))
