"""Bring what an older version stored up to this one, with no command from anyone.

1. The tables are migrated.
2. If masking has changed, the stored text is masked afresh. Nothing is served until this is done.
3. Every source that another reader indexed is queued. Until its turn, what it now reads differently is not quoted.
4. One that was offline keeps all its rows, and the schedule queues it once it is back.
"""

from collections.abc import Sequence

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from brain.access.rights import current_rights
from brain.evidence.origins import availability_now
from brain.index.managed import detect_stored_languages
from brain.ingest.read.revisions import is_outdated
from brain.ingest.understand import ACTIVE
from brain.jobs.queue import enqueue
from brain.operations.masks import mask_caches, mask_rows
from brain.store import tables as t
from brain.store import upgrade as schema
from brain.store.postgres import transaction
from connectors.catalogue import SHARED_VERSION, current_readers

READABLE = (t.Availability.AVAILABLE, t.Availability.CHANGED, t.Availability.MOVED)


def upgrade() -> None:
    schema.upgrade()
    with transaction() as db:
        db.execute(select(func.pg_advisory_xact_lock(func.hashtext("upgrade"))))
        upgrade_contents(db)
    mask_caches()


def upgrade_contents(db: Session) -> None:
    if db.get(t.Masking, SHARED_VERSION) is None:
        mask_rows(db)
    detect_stored_languages(db)
    enqueue(db, [artifact.id for artifact in _outdated(db, or_unsupported=True)])


def resume_upgrade() -> None:
    """Do what had to wait for Redis or for a source. One round at a time, since a store may be slow to answer."""
    mask_caches()
    with transaction() as db:
        if not db.scalar(select(func.pg_try_advisory_xact_lock(func.hashtext("resume upgrade")))):
            return
        policy = current_rights(db).policy
        returned = []
        unreachable_roots = set()
        for artifact in _outdated(db):
            if artifact.root in unreachable_roots and not artifact.snapshot:
                continue
            availability, _ = availability_now(artifact, policy)
            if availability in READABLE:
                returned.append(artifact.id)
            elif availability == t.Availability.UNREACHABLE and not artifact.root.startswith("file:"):
                unreachable_roots.add(artifact.root)  # or each of its objects would wait for the same timeout
        enqueue(db, returned)


def _outdated(db: Session, *, or_unsupported: bool = False) -> Sequence[t.Artifact]:
    """Those that no job is working on. A pending source has not been asked for yet.

    A file that nothing could read has a current reader of its name, so only the name tells if a connector is new.
    """
    is_stale = t.Artifact.reader.not_in(current_readers())
    is_busy = exists().where(t.Job.id == t.Artifact.id, t.Job.state.in_(ACTIVE))
    query = select(t.Artifact).where(
        is_stale | (t.Artifact.status == t.Status.UNSUPPORTED) if or_unsupported else is_stale,
        t.Artifact.root != t.MANAGED,
        t.Artifact.status != t.Status.PENDING,
        ~is_busy,
    )
    return [artifact for artifact in db.scalars(query) if is_outdated(artifact)]
