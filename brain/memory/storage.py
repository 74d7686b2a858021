"""Save what sources assert, and keep the memories right as sources change, move and are forgotten."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from uuid import UUID, uuid5

from sqlalchemy import ColumnElement, delete, exists, select, true, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session, aliased

from brain.access.rights import NOBODY
from brain.claims.vectors import embed_statement
from brain.index.successors import resting_on
from brain.memory.admission import decide_admission
from brain.memory.drafts import MemoryDraft
from brain.memory.groups import find_connected, rebuild_memories, start_memories
from brain.memory.history import record_additions, record_event
from brain.memory.neighbours import lock_spaces, tie_to_neighbours
from brain.memory.profiles.figures import reset_profiles
from brain.memory.replacements import match_replacements
from brain.memory.withdrawal import find_withdrawals
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Passage


def hash_statement(statement: str) -> bytes:
    words = re.findall(r"\w+(?:[.,]\d+)*|[^\w\s.,;:!\"'`*]", statement.casefold())
    return hashlib.sha256(" ".join(words).encode()).digest()[:16]


def build_assertions(
    part: t.Part, drafts: Sequence[MemoryDraft], passages: Sequence[Passage], ids: Sequence[UUID], artifact: t.Artifact
) -> list[t.Assertion]:
    assertions = []
    for draft, remark in zip(drafts, find_withdrawals(drafts, passages), strict=True):
        turn = passages[draft.cites[0]].turn
        key = hash_statement(draft.statement)
        passage_id = ids[draft.cites[0]]
        authority = t.Authority.TRANSCRIPT if turn else t.Authority.DOCUMENT
        assertion = t.Assertion(
            id=uuid5(passage_id, key.hex()),
            part_id=part.id,
            follows_id=part.id,
            scope_id=part.scope_id,
            passage_id=passage_id,
            cites=[ids[position] for position in draft.cites],
            key=key,
            type=draft.type,
            statement=draft.statement,
            because=draft.because,
            remark=remark,
            domain=draft.domain,
            confidence=draft.score,
            authority=authority,
            standing=decide_admission(draft.statement, draft.type, authority).lifecycle,
            speaker=turn and turn.speaker,
            time=(turn and turn.time) or draft.time or artifact.time or datetime.now(UTC),
            closed_by=None,
        )
        assertions.append(assertion)
        if draft.closes is not None:
            assertions[draft.closes].closed_by = assertion.id
    return assertions


def save_extracted(db: Session, parts: Sequence[t.Part], found: Sequence[t.Assertion]) -> None:
    """Make `found` the parts' assertions. One whose passage was edited away stays, so its memory shows as stale.

    That of a connected service's item does not, since the item may gain readers once the words have been taken out.
    """
    own = among(t.Assertion.part_id, (part.id for part in parts))
    extracted = select(t.Assertion).where(own, t.Assertion.author.is_(None))
    old = {assertion.id: assertion for assertion in db.scalars(extracted.order_by(t.Assertion.time))}
    new = {assertion.id: assertion for assertion in found if assertion.author is None}
    times = {id: assertion.time for id, assertion in new.items()}
    added = [assertion for id, assertion in new.items() if id not in old]
    for assertion in added:
        assertion.embedding = embed_statement(assertion.statement).tolist()
    replacements = match_replacements([assertion for id, assertion in old.items() if id not in new], added)
    replacing = set(replacements.values())
    novel = [assertion for assertion in added if assertion not in replacing]
    if old or new:
        start_memories(db, added)
        tie_to_neighbours(db, novel, also_lock={part.scope_id for part in parts})
        record_additions(db, novel)
    if not old:  # as at a first reading, which so takes a fraction of the queries
        rebuild_memories(db, new)
        return
    connected = find_connected(db, old.keys() | new.keys())
    touched, memory_ids = {said.id for said in connected}, {said.memory_id for said in connected}
    existing = [said for said in connected if said.id in old]
    _update_existing(db, existing, new, replacements, keep_stale=not parts[0].artifact.is_remote)
    if parts[0].artifact.written_at:
        _backdate_assertions(db.scalars(extracted.where(among(t.Assertion.id, new))), times)
    first_cited = select(t.Passage.id).where(t.Passage.id == t.Assertion.cites[1]).scalar_subquery()
    db.execute(update(t.Assertion).where(own, t.Assertion.passage_id.is_(None)).values(passage_id=first_cited))
    record_edits(db, parts)
    rebuild_memories(db, touched)
    _drop_empty_memories(db, among(t.Memory.id, memory_ids))


def record_edits(db: Session, parts: Sequence[t.Part], *, is_deleted: bool = False) -> None:
    """Record which assertions have lost their passage or their whole file, and which have it again."""
    own = among(t.Assertion.part_id, (part.id for part in parts)) & t.Assertion.author.is_(None)
    edits = t.MemoryEvent.kind.in_([t.EventKind.EDITED_OUT, t.EventKind.RESTORED])
    events = select(t.MemoryEvent.kind).where(t.MemoryEvent.assertion_id == t.Assertion.id, edits)
    latest = events.order_by(t.MemoryEvent.learned_at.desc()).limit(1).scalar_subquery()
    was_out = latest.is_not_distinct_from(t.EventKind.EDITED_OUT)
    is_out = true() if is_deleted else t.Assertion.passage_id.is_(None)
    for assertion, had_gone in db.execute(select(t.Assertion, was_out).where(own, was_out != is_out)).all():
        if had_gone:
            record_event(db, t.EventKind.RESTORED, [assertion], assertion.standing)
        else:
            record_event(db, t.EventKind.EDITED_OUT, [assertion], t.Lifecycle.STALE)


def regroup_moved_parts(db: Session, part_ids: Collection[int]) -> None:
    """After parts have moved to another scope, move their assertions and rebuild the memories on both sides."""
    query = select(t.Assertion).where(resting_on(part_ids)).execution_options(populate_existing=True)
    if not (moved := db.scalars(query).all()):
        return
    memory_ids = {assertion.memory_id for assertion in moved}
    former_scopes = set(db.scalars(select(t.Memory.scope_id).where(among(t.Memory.id, memory_ids))))
    for assertion in moved:
        place_proposal(db, assertion)
    tie_to_neighbours(db, moved, also_lock=former_scopes)
    rebuild_memories(db, [assertion.id for assertion in moved])
    reset_profiles(db, former_scopes)


@contextmanager
def deleting_parts(db: Session, part_ids: Collection[int]) -> Iterator[None]:
    """Delete parts inside this, and the memories that stay are as if those parts had never been."""
    leaving = dict(db.execute(select(t.Assertion.id, t.Assertion.scope_id).where(resting_on(part_ids))).all())
    scopes = set(leaving.values())
    lock_spaces(db, scopes)
    touched = [assertion.id for assertion in find_connected(db, leaving)]
    yield
    db.flush()
    rebuild_memories(db, touched)
    _drop_empty_memories(db, among(t.Memory.scope_id, scopes))
    reset_profiles(db, scopes)


def place_proposal(db: Session, assertion: t.Assertion) -> None:
    """Put a proposal where its evidence is. While that is spread over several scopes, nobody may read the wording."""
    if assertion.cited_parts:
        scope_ids = list(db.scalars(select(t.Part.scope_id).where(among(t.Part.id, assertion.cited_parts)).distinct()))
        holder = assertion.holder if len(scope_ids) == 1 else NOBODY
        scope_id = min(scope_ids) if holder is None else ensure_held_scope(db, min(scope_ids), holder)
        assertion.scope_id = scope_id
        assertion.follows_id = assertion.part_id if holder is None else None
        db.flush()


def ensure_held_scope(db: Session, scope_id: int, holder: str) -> int:
    shared = db.get_one(t.Scope, scope_id)
    held = {"space": shared.space, "classification": shared.classification, "audience_id": shared.audience_id}
    held["holder"] = holder
    find = select(t.Scope.id).filter_by(**held)
    if db.scalar(find) is None:
        db.execute(insert(t.Scope).values(held).on_conflict_do_nothing())
    return db.scalars(find).one()


def _update_existing(
    db: Session,
    old: Sequence[t.Assertion],
    new: dict[UUID, t.Assertion],
    replacements: dict[UUID, t.Assertion],
    *,
    keep_stale: bool,
) -> None:
    for assertion in old:
        if found_again := new.get(assertion.id):
            for name in ("passage_id", "cites", "closed_by", "remark"):
                setattr(assertion, name, getattr(found_again, name))
        elif replacement := replacements.get(assertion.id):
            _replace_assertion(db, assertion, replacement)
        elif not keep_stale or (assertion.passage_id and not assertion.reviewed_at and not _is_built_on(db, assertion)):
            db.delete(assertion)


def _backdate_assertions(assertions: Iterable[t.Assertion], times: dict[UUID, datetime]) -> None:
    """One that was stored while its document was undated has only the time at which the file was saved."""
    for assertion in assertions:
        assertion.time = min(assertion.time, times[assertion.id])


def _is_built_on(db: Session, assertion: t.Assertion) -> bool:
    """Whether someone has revised it, derived from it or linked to it."""
    made_by_people = t.Tie.kind.not_in([t.TieKind.SAME, t.TieKind.CONFLICT])
    ties = exists().where(t.Tie.other_id == assertion.id, made_by_people)
    node = str(assertion.memory_id)
    links = exists().where((t.Link.source == node) | (t.Link.target == node))
    return bool(db.scalar(select(ties | links)))


def _replace_assertion(db: Session, old: t.Assertion, replacement: t.Assertion) -> None:
    for name in ("memory_id", "time", "learned_at", "standing", "reviewed_at", "reviewed_in"):
        setattr(replacement, name, getattr(old, name))
    existing = aliased(t.Tie)
    for own_end, other_end in (("assertion_id", "other_id"), ("other_id", "assertion_id")):
        same_tie = (getattr(existing, other_end) == getattr(t.Tie, other_end)) & (existing.kind == t.Tie.kind)
        duplicate = select(existing.id).where(getattr(existing, own_end) == replacement.id, same_tie)
        old_ties = update(t.Tie).where(getattr(t.Tie, own_end) == old.id, ~duplicate.exists())
        db.execute(old_ties.values({own_end: replacement.id}))
    for column in (t.MemoryEvent.assertion_id, t.MemoryEvent.cause_id):
        db.execute(update(t.MemoryEvent).where(column == old.id).values({column: replacement.id}))
    db.delete(old)


def _drop_empty_memories(db: Session, among_these: ColumnElement[bool]) -> None:
    db.execute(delete(t.Memory).where(among_these, ~t.Memory.assertions.any()))


def mask_assertion(assertion: t.Assertion, mask: Callable[[str], str]) -> None:
    """Mask the assertion's words, and all that is worked out from them. It keeps its id, reviews and ties."""
    assertion.because = assertion.because and mask(assertion.because)
    if (statement := mask(assertion.statement)) != assertion.statement:
        assertion.statement, assertion.key = statement, hash_statement(statement)
        assertion.embedding = embed_statement(statement).tolist()
