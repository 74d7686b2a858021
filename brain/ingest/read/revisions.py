"""The first stage of understanding: make a source searchable by its words. A new revision is swapped in whole."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePath
from urllib.parse import unquote
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from brain.access.caller import Caller
from brain.access.mirror import awaits_permissions
from brain.access.rights import current_rights
from brain.access.transactions import Command
from brain.evidence.fetches import fetch_patiently
from brain.evidence.origins import classify_error, digest_of, inode_of, last_revision, origin_of, signature_of
from brain.index.successors import Match
from brain.index.writer import IndexWriter
from brain.ingest.placement.strictness import guard_sheets
from brain.ingest.reachability import folder_above, probe_folder
from brain.ingest.read import appends, masks
from brain.ingest.read.descriptions import Describer, Listed, prefer_listed_title
from brain.jobs.pacing import give_way
from brain.memory.storage import record_edits
from brain.parsers import sandbox, tasks
from brain.store import tables as t
from brain.store.locks import lock_artifact
from brain.store.postgres import transaction
from connectors.base import About, CannotResume, Note, Passage, Unreadable
from connectors.catalogue import format_for, reader_for
from connectors.secrets import MASK
from connectors.sources.errors import Denied, Missing, Unreachable

WORKER = Caller("(worker)")
NO_READER = "no connector reads this kind of file, so only its name is searchable; see `--artifact-type`"


def index(id: UUID) -> bool:
    """Index the source as it is now. Returns whether its passages may still lack vectors and memories."""
    with transaction() as db:
        if (artifact := lock_artifact(db, id)) is None or artifact.is_managed:
            return False
        change = Command(db, WORKER, current_rights(db), frozenset())
        signature = None
        try:
            signature = signature_of(artifact, change.rights.policy)
            if artifact.is_remote:
                if not _fetch_item(db, artifact):
                    return False
                signature = str(artifact.stamp)
            with db.begin_nested():
                _update_revision(change, artifact, signature)
        except Unreadable as error:
            _record_failure(artifact, _find_cause(db, artifact, error), signature)
            if artifact.availability == t.Availability.MISSING:
                record_edits(db, artifact.parts, is_deleted=True)
            return False
        artifact.signature, artifact.inode = signature, inode_of(artifact)
        return artifact.status != t.Status.READY


def _fetch_item(db: Session, item: t.Artifact) -> bool:
    """Returns whether it may be indexed now. If not, the next sync of permissions queues it again."""
    awaits = select(awaits_permissions()).select_from(t.Artifact).where(t.Artifact.id == item.id)
    if db.scalar(awaits):
        return False
    listed = Listed.model_validate(item.listed)
    for name, value in listed.pending.items():
        setattr(item, name, value)
    item.listed = listed.model_dump(mode="json", exclude={"pending"})
    content = fetch_patiently(item, anew=True)
    if content.stamp != item.stamp:
        item.stamp, item.edit_seen_at = content.stamp, db.scalar(select(func.clock_timestamp()))
        if db.scalar(awaits):
            return False
    item.anchors = list(content.anchors)
    return True


def is_outdated(artifact: t.Artifact) -> bool:
    """Whether another reader, or another version of it, would read the file now."""
    if format_for(artifact.name, artifact.read_as) is None and artifact.status != t.Status.UNSUPPORTED:
        return False  # its plug-in is not installed, and reading only its name would lose its passages
    return artifact.reader != reader_for(artifact.name, artifact.read_as)


def _find_cause(db: Session, artifact: t.Artifact, error: Unreadable) -> Unreadable:
    """A file only seems to be gone while its folder cannot be reached."""
    try:
        if isinstance(error, Missing | Denied) and (folder := folder_above(db, artifact.uri)):
            probe_folder(db, folder)
    except Unreachable as outage:
        return outage
    return error


def _record_failure(artifact: t.Artifact, error: Unreadable, signature: str | None) -> None:
    """The rows stay in any case, so a file that comes back, or turns up elsewhere, has its vectors and memories."""
    if not isinstance(error, Unreachable):
        artifact.status, artifact.revision, artifact.signature = t.Status.FAILED, None, signature
    elif artifact.availability == t.Availability.MISSING:
        return
    artifact.availability, artifact.reason = classify_error(error), str(error)
    if not any(part.size for part in artifact.parts):  # with no passages, an upgrade has nothing to read again
        artifact.reader = reader_for(artifact.name, artifact.read_as)


def _update_revision(change: Command, artifact: t.Artifact, signature: str) -> None:
    origin = origin_of(artifact)
    before = last_revision(change.db, artifact)
    [(digest, size, head)] = sandbox.run(tasks.measure, origin, before.size if before else 0)
    if digest != artifact.revision or is_outdated(artifact):
        origin = replace(origin, size=size)
        appended = size - before.size if before and head == before.digest else None
        _index_content(change, artifact, origin, appended=appended)
        if before is None or digest != before.digest:
            change.db.merge(t.Revision(artifact_id=artifact.id, digest=digest, size=size, seen_at=datetime.now(UTC)))
        change.record("revision", artifacts=[artifact.id], digest=digest)
        artifact.status = t.Status.INDEXED if origin.is_supported else t.Status.UNSUPPORTED
        artifact.reader = reader_for(artifact.name, artifact.read_as)
        # If the file was rewritten while it was read, the index may be of either content, so it is read again later.
        steady = signature_of(artifact, change.rights.policy) == signature
        artifact.revision = digest if steady or digest_of(origin) == digest else None
    artifact.availability = t.Availability.AVAILABLE
    artifact.reason = None if origin.is_supported else NO_READER


def _index_content(change: Command, artifact: t.Artifact, origin: tasks.Origin, *, appended: int | None) -> None:
    """`appended` counts the bytes after those that were last read. It is None if those have changed."""
    if appended and appended <= appends.LARGEST_APPEND and artifact.revision and not is_outdated(artifact):
        with suppress(CannotResume):
            appends.append(change.db, artifact, origin)
            return
    artifact.appended_from = None
    matching = None
    if is_outdated(artifact):  # only a new reader gives passages successors; an author's edit does not
        matching = Match.BY_PLACE if _keeps_its_places(artifact, appended) else Match.BY_TEXT
    with guard_sheets(change, artifact, edited=matching != Match.BY_PLACE):
        _rebuild(change.db, artifact, origin, matching)


def _keeps_its_places(artifact: t.Artifact, appended: int | None) -> bool:
    """Only a log may have grown. What is appended to a PDF, say, can rewrite any page."""
    return appended == 0 or (appended is not None and artifact.kind == "conversation")


def _rebuild(db: Session, artifact: t.Artifact, origin: tasks.Origin, matching: Match | None) -> None:
    repeated = masks.repeated_terms(db, artifact) if matching == Match.BY_PLACE else set()
    writer = IndexWriter(db, artifact)
    about, notes, masked = About(), [], set()
    describer = Describer(artifact)
    for item in sandbox.run(tasks.read, origin):
        give_way()
        match item:
            case Passage():
                passage_id = writer.add(item)
                describer.add(item, passage_id)
                if MASK in item.text:
                    masked.add(passage_id)
            case Note(text, part=None):
                notes.append(text)
            case Note(text, part=str(name)):
                writer.part(name).notes = [*writer.part(name).notes, text]
            case About():
                about = item
    artifact.notes = notes
    if matching and MASK in (about.title or artifact.name):
        masks.drop_titled_vectors(db, artifact)
    path = unquote(artifact.path).removesuffix(PurePath(artifact.name).suffix)
    about = prefer_listed_title(artifact, about)
    writer.finish(f"{about.title or ''} {path}", matching)
    describer.save(db, about)
    if repeated and masked:
        masks.mask_lost_words(db, artifact, repeated, masked)
