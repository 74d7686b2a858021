"""Find the passages that took the place of others when a source was read again, and point all references at them.

A passage's id comes from its digest, so a reader that masks or cuts differently gives the same text new ids. The bytes
are where they were, so a passage's successors are the new ones whose locators overlap its own. In a file that was
also edited, a locator proves nothing, and only a passage with the very same text is a successor.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import Enum, auto
from itertools import chain
from uuid import UUID

from sqlalchemy import ColumnElement, Text, cast, func, or_, select, union
from sqlalchemy.orm import Session

from brain.store import tables as t
from brain.store.postgres import among
from connectors.locators import Span

DISPLACED = -1
"""The ordinal of a passage that the latest reading has not given again."""

Successors = dict[UUID, list[UUID]]
"""For a displaced passage, those that hold its text now. The one with the largest share comes first."""


class Match(Enum):
    BY_PLACE = auto()
    BY_TEXT = auto()


def repoint_references(db: Session, part_id: int, match: Match) -> None:
    """Call this once the new passages are written, and before the displaced ones are deleted."""
    displaced = (t.Passage.part_id == part_id) & (t.Passage.ordinal == DISPLACED)
    is_cited = t.Passage.id.in_(select(func.unnest(t.Assertion.cites)).where(resting_on([part_id])))
    is_referred_to = is_cited | _is_linked() | _marks_an_episode() | select(t.Pack).where(_in_pack()).exists()
    if not (old := db.scalars(select(t.Passage).where(displaced, is_referred_to)).all()):
        return
    successors = _match_by_text(db, part_id, old)
    if match == Match.BY_PLACE:
        successors |= _match_by_place(db, part_id, old)
    _repoint_assertions(db, part_id, successors)
    _repoint_packs(db, successors)
    _repoint_links(db, successors)
    _repoint_episodes(db, part_id, successors)
    db.flush()


def resting_on(part_ids: Collection[int]) -> ColumnElement[bool]:
    return or_(among(t.Assertion.part_id, part_ids), t.Assertion.cited_parts.overlap(list(part_ids)))


def _in_pack() -> ColumnElement[bool]:
    entry = func.jsonb_build_array(t.Passage.id)
    return t.Pack.contents.bool_op("@>")(func.jsonb_build_object("passages", func.jsonb_build_array(entry)))


def _is_linked() -> ColumnElement[bool]:
    ends = union(select(t.Link.source), select(t.Link.target))
    return t.Passage.id.in_(select(t.Link.evidence_id)) | cast(t.Passage.id, Text).in_(ends)


def _marks_an_episode() -> ColumnElement[bool]:
    marks = (t.Episode.opening_id == t.Passage.id) | (t.Episode.proof_id == t.Passage.id)
    return select(t.Episode).where(marks).exists()


def _match_by_text(db: Session, part_id: int, old: Sequence[t.Passage]) -> Successors:
    query = select(t.Passage.wording, t.Passage.id).where(
        t.Passage.part_id == part_id,
        t.Passage.ordinal != DISPLACED,
        among(t.Passage.wording, (row.wording for row in old)),
    )
    earliest = dict(db.execute(query.order_by(t.Passage.ordinal.desc())).all())
    return {row.id: [earliest[row.wording]] for row in old if row.wording in earliest}


def _match_by_place(db: Session, part_id: int, old: Sequence[t.Passage]) -> Successors:
    """The new passages are streamed, since a table may have millions."""
    spans = {row.id: Span.parse(row.locator) for row in old}
    by_unit = defaultdict(list)
    for row in old:
        for unit in range(row.first, row.last + 1):
            by_unit[unit].append(row.id)
    shares: defaultdict[UUID, dict[UUID, tuple[int, int]]] = defaultdict(dict)
    query = select(t.Passage.id, t.Passage.locator).where(t.Passage.part_id == part_id, t.Passage.ordinal != DISPLACED)
    for new_id, locator in db.execute(query.order_by(t.Passage.ordinal).execution_options(yield_per=1000)):
        span = Span.parse(locator)
        for old_id in chain.from_iterable(by_unit.get(unit, ()) for unit in range(span.first, span.last + 1)):
            if span.overlaps(spans[old_id]):
                shares[old_id][new_id] = _shared_length(span, spans[old_id])
    return {old_id: sorted(share, key=share.__getitem__, reverse=True) for old_id, share in shares.items()}


def _shared_length(one: Span, other: Span) -> tuple[int, int]:
    """In units, and then in characters."""
    start, end = max(one.start, other.start), min(one.end, other.end)
    return end[0] - start[0], end[1] - start[1]


def _repoint_assertions(db: Session, part_id: int, successors: Successors) -> None:
    """A proposal, like a pack, may also cite a file that another worker is reading, so it is locked."""
    query = select(t.Assertion).where(resting_on([part_id]), t.Assertion.cites.overlap(list(successors)))
    query = query.order_by(t.Assertion.id).with_for_update(key_share=True)
    for assertion in db.scalars(query.execution_options(populate_existing=True)):
        cites = chain.from_iterable(successors.get(id, [id]) for id in assertion.cites)
        assertion.cites = list(dict.fromkeys(cites))
        if assertion.passage_id in successors:
            assertion.passage_id = assertion.cites[0]


def _repoint_packs(db: Session, successors: Successors) -> None:
    citing = select(t.Pack.id).join(t.Passage, _in_pack()).where(among(t.Passage.id, successors))
    for pack in db.scalars(select(t.Pack).where(t.Pack.id.in_(citing)).order_by(t.Pack.id).with_for_update()):
        scores: dict[str, float] = {}
        for id, score in pack.contents["passages"]:
            for successor in successors.get(UUID(id), [id]):
                scores.setdefault(str(successor), score)
        pack.contents = pack.contents | {"passages": list(scores.items())}


def _repoint_links(db: Session, successors: Successors) -> None:
    ends = {str(old_id): str(new_ids[0]) for old_id, new_ids in successors.items()}
    touched = among(t.Link.evidence_id, successors) | among(t.Link.source, ends) | among(t.Link.target, ends)
    for link in db.scalars(select(t.Link).where(touched)):
        link.source = ends.get(link.source, link.source)
        link.target = ends.get(link.target, link.target)
        if link.evidence_id in successors:
            link.evidence_id = successors[link.evidence_id][0]


def _repoint_episodes(db: Session, part_id: int, successors: Successors) -> None:
    for episode in db.scalars(select(t.Episode).where(t.Episode.part_id == part_id)):
        if episode.opening_id in successors:
            episode.opening_id = successors[episode.opening_id][0]
        if episode.proof_id in successors:
            episode.proof_id = successors[episode.proof_id][0]
