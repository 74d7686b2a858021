"""Make a candidate of each note in a registered memory file.

The server reads the notes itself, so they have the document's authority. They are stored as the caller's proposals,
which understanding leaves alone. A note is known by its words, so a repeat only brings its citation up to date.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal
from uuid import UUID, uuid4

from sqlalchemy import select
from sqlalchemy.orm import Session

from brain.access.caller import Caller
from brain.access.transactions import Command, command
from brain.claims.vectors import embed_statement
from brain.errors import Conflict, Invalid, NotFound
from brain.evidence.listing import find_artifact
from brain.evidence.origins import origin_of, signature_of
from brain.ingest.notes import files
from brain.ingest.notes.note import Note
from brain.memory.admission import decide_admission
from brain.memory.drafts import PLAIN_SCORE, MemoryType
from brain.memory.extraction.cues import cue_of, reason_in
from brain.memory.extraction.domains import domain_of
from brain.memory.groups import rebuild_memories, start_memories
from brain.memory.history import record_event as note_event
from brain.memory.neighbours import tie_to_neighbours
from brain.memory.storage import hash_statement
from brain.messages import Reply
from brain.parsers import sandbox
from brain.store import tables as t
from brain.store.locks import lock_artifact
from connectors.base import Unreadable
from policies.facts import Action

MOST_PASSAGES = 5
TYPES = {str(type): type for type in MemoryType} | {"user": MemoryType.PREFERENCE, "feedback": MemoryType.PREFERENCE}


class Outcome(Reply):
    lines: tuple[int, int]
    outcome: Literal["added", "known", "skipped"]
    statement: str | None = None
    reason: str | None = None


class Migrated(Reply):
    notes: list[Outcome]


def migrate(caller: Caller, id: UUID) -> Migrated:
    """Bring in the notes of a Markdown or JSON Lines file as candidates that cite it. It is safe to repeat."""
    with command(caller) as change:
        artifact = _lock_source(change, id)
        notes = _read_notes(change, artifact)
        part = artifact.parts[0]
        migrated = _load_migrated(change.db, part)
        outcomes, added = [], dict[bytes, t.Assertion]()
        extracted = select(t.Assertion.key).where(t.Assertion.part_id == part.id, t.Assertion.author.is_(None))
        known = {*migrated, *change.db.scalars(extracted.where(t.Assertion.passage_id.is_not(None)))}
        for note in notes:
            key = hash_statement(note.statement)
            cites = _passages_at(change.db, part, note)
            if reason := note.skipped or (None if cites else "it is not indexed"):
                outcomes.append(Outcome(lines=note.lines, outcome="skipped", reason=reason))
                continue
            is_new = key not in added and known.isdisjoint({key, hash_statement(note.text)})
            if is_new:
                added[key] = _build_assertion(caller, artifact, note, cites)
            outcomes.append(Outcome(lines=note.lines, outcome="added" if is_new else "known", statement=note.statement))
        _update_citations(change.db, part, migrated, notes)
        _save_candidates(change, artifact, list(added.values()))
        return Migrated(notes=outcomes)


def follow_edits(db: Session, artifact: t.Artifact) -> None:
    """After a file has been indexed again, cite each migrated note where it now is. One that is gone stays stale."""
    if migrated := _load_migrated(db, artifact.parts[0]):
        with suppress(Unreadable):
            _update_citations(db, artifact.parts[0], migrated, list(sandbox.run(files.read, origin_of(artifact))))


def _load_migrated(db: Session, part: t.Part) -> dict[bytes, t.Assertion]:
    """No other proposal that cites a file has a document's authority."""
    is_migrated = t.Assertion.author.is_not(None) & (t.Assertion.authority == t.Authority.DOCUMENT)
    query = select(t.Assertion).where(t.Assertion.part_id == part.id, is_migrated)
    return {assertion.key: assertion for assertion in db.scalars(query)}


def _update_citations(db: Session, part: t.Part, migrated: dict[bytes, t.Assertion], notes: Sequence[Note]) -> None:
    for note in reversed(notes):  # so that a note that is written twice cites the first
        if (assertion := migrated.get(hash_statement(note.statement))) and (cites := _passages_at(db, part, note)):
            assertion.passage_id, assertion.cites = cites[0], cites


def _lock_source(change: Command, id: UUID) -> t.Artifact:
    find_artifact(change, id)
    if (artifact := lock_artifact(change.db, id)) is None or artifact.parts[0].scope_id not in change.scopes:
        raise NotFound(f"there is no artifact {id}")
    change.require_scope(Action.WRITE, change.rights.scopes[artifact.parts[0].scope_id])
    if artifact.status == t.Status.FAILED:
        raise Invalid(f"{artifact.name}: {artifact.reason}")
    return artifact


def _read_notes(change: Command, artifact: t.Artifact) -> list[Note]:
    """Their lines are matched to passages, so the file must be as it was indexed."""
    try:
        signature_of(artifact, change.rights.policy)
        notes = list(sandbox.run(files.read, origin_of(artifact)))
        if signature_of(artifact, change.rights.policy) == artifact.signature and artifact.status == t.Status.READY:
            return notes
    except Unreadable as error:
        raise Invalid(f"{artifact.name}: {error}") from None
    raise Conflict(f"{artifact.name} is new or has changed; run `brain understand` first")


def _passages_at(db: Session, part: t.Part, note: Note) -> list[UUID]:
    first, last = note.lines
    touching = (t.Passage.part_id == part.id) & (t.Passage.first <= last) & (t.Passage.last >= first)
    return list(db.scalars(select(t.Passage.id).where(touching).order_by(t.Passage.ordinal).limit(MOST_PASSAGES)))


def _build_assertion(caller: Caller, artifact: t.Artifact, note: Note, cites: list[UUID]) -> t.Assertion:
    part = artifact.parts[0]
    statement, type = note.statement, _type_of(note)
    now = datetime.now(UTC)
    return t.Assertion(
        id=uuid4(),
        part_id=part.id,
        follows_id=part.id,
        cited_parts=[part.id],
        scope_id=part.scope_id,
        passage_id=cites[0],
        cites=cites,
        key=hash_statement(statement),
        type=type,
        statement=statement,
        embedding=embed_statement(statement).tolist(),
        because=reason_in(statement),
        domain=domain_of(statement, artifact.title),
        tags=list(note.labels.tags),
        confidence=PLAIN_SCORE,
        authority=t.Authority.DOCUMENT,
        standing=decide_admission(statement, type, t.Authority.DOCUMENT).lifecycle,
        author=caller.user,
        agent=caller.agent,
        time=min(note.labels.time or artifact.time or now, now),
    )


def _type_of(note: Note) -> MemoryType:
    cue = cue_of(note.text)
    return TYPES.get(note.labels.type or "") or (cue.type if cue and cue.is_plain else MemoryType.FACT)


def _save_candidates(change: Command, artifact: t.Artifact, added: Sequence[t.Assertion]) -> None:
    start_memories(change.db, added)
    tie_to_neighbours(change.db, added)
    for assertion in added:
        reason = decide_admission(assertion.statement, assertion.type, assertion.authority).reason
        standing, time = assertion.standing, assertion.time
        note_event(change.db, t.EventKind.ADDED, [assertion], standing, by=change.caller, reason=reason, valid_at=time)
    rebuild_memories(change.db, [assertion.id for assertion in added])
    change.record("migrate", artifacts=[artifact.id], memories=[assertion.id for assertion in added])
