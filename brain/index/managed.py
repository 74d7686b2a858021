"""Text written in the brain. It is kept as an artifact of one passage, so it is quoted and checked like any source."""

import hashlib
from datetime import UTC, datetime
from uuid import UUID, uuid4

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from brain.access.transactions import Command
from brain.errors import Invalid, Unavailable
from brain.evidence.origins import managed_passage
from brain.evidence.quotes import with_artifacts
from brain.index import sketches
from brain.index.embedders import load_embedder, may_be_absent
from brain.index.languages import count_language
from brain.index.model_input import model_input
from brain.index.successors import Match
from brain.index.writer import IndexWriter
from brain.settings import ENGLISH
from brain.store import embedding_models
from brain.store import tables as t
from brain.store.locks import lock_artifact
from connectors.cleaning import clean, one_line

KIND = "managed"


def keep_text(change: Command, scope_id: int, text: str, *, title: str) -> t.Passage:
    """Store, index and embed the text within the caller's transaction. The caller has checked who may."""
    if not (data := clean(text).strip().encode()):
        raise Invalid("there is no text to keep")
    db = change.db
    artifact = _new_artifact(change.caller.user, one_line(title, limit=255))
    artifact.parts.append(t.Part(name="", scope_id=scope_id))
    db.add(artifact)
    db.flush()
    _store(db, artifact, data)
    change.record("keep", artifacts=[artifact.id], digest=artifact.revision)
    return _index(db, artifact)


def replace_text(db: Session, artifact: t.Artifact, text: str) -> None:
    """Whatever cited the old text cites the new."""
    was_searchable = bool(artifact.parts[0].size)
    for table in (t.Chunk, t.Snapshot, t.Revision):
        db.execute(delete(table).where(table.artifact_id == artifact.id))
    _store(db, artifact, text.encode())
    _index(db, artifact)
    set_searchable(db, artifact.id, was_searchable)


def set_searchable(db: Session, artifact_id: UUID, searchable: bool) -> None:
    """Text that is not searchable has no effect on any ranking or list, and can still be quoted by its passage."""
    if (artifact := lock_artifact(db, artifact_id)) is None or not artifact.is_managed:
        return
    [part] = artifact.parts
    if searchable == bool(part.size):
        return
    if searchable:
        _index(db, artifact)
    else:
        for table in (t.Posting, t.Vector, t.Sketch, t.Abbreviation):
            db.execute(delete(table).where(table.part_id == part.id))
        part.size, part.length = 0, 0
        db.flush()


def _new_artifact(user: str, title: str) -> t.Artifact:
    id = uuid4()
    return t.Artifact(
        id=id,
        root=t.MANAGED,
        path=str(id),
        bound=False,
        include_hidden=False,
        registered_by=user,
        name=title,
        title=title,
        kind=KIND,
        status=t.Status.READY,
        time=datetime.now(UTC),
    )


def _store(db: Session, artifact: t.Artifact, data: bytes) -> None:
    digest = hashlib.sha256(data).digest()
    artifact.signature, artifact.snapshot, artifact.revision = digest.hex(), digest, digest
    db.add(t.Chunk(artifact_id=artifact.id, digest=digest, data=data))
    db.add(t.Snapshot(artifact_id=artifact.id, chunks=[digest], size=len(data), modified=artifact.time))
    db.add(t.Revision(artifact_id=artifact.id, digest=digest, size=len(data)))


def _index(db: Session, artifact: t.Artifact) -> t.Passage:
    passage = managed_passage(db, artifact)
    writer = IndexWriter(db, artifact)
    writer.add(passage)
    writer.finish("", Match.BY_PLACE)
    row = db.scalars(with_artifacts(select(t.Passage)).where(t.Passage.part_id == artifact.parts[0].id)).one()
    for name in embedding_models.models_by_part(db, artifact.id)[row.part_id]:
        _embed(db, row, name, model_input(passage, artifact))
    db.flush()
    sketches.update_blocks(db, row.part_id, [row.ordinal])
    return row


def _embed(db: Session, row: t.Passage, model: str, text: str) -> None:
    try:
        vector = load_embedder(model, patience=0).embed_passage(text)
    except Unavailable:
        if not may_be_absent(model):
            raise
        row.part.awaits_vectors = True
    else:
        db.add(t.Vector(passage_id=row.id, part_id=row.part_id, scope_id=row.scope_id, model=model, embedding=vector))


def detect_stored_languages(db: Session) -> None:
    """For text that was kept before languages were. A file needs no such step, since an upgrade reads it again."""
    undetected = select(t.Part).join(t.Artifact).where(t.Artifact.root == t.MANAGED, t.Part.languages == {})
    for part in db.scalars(undetected.where(t.Part.size > 0)).all():
        count_language(part, managed_passage(db, part.artifact), ordinal=0)
        part.awaits_vectors = part.language != ENGLISH
