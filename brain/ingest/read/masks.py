"""Take out of a source's derived rows what a new reading of it has masked.

A reader may know a secret only by its surroundings, such as a column's header, which a memory does not repeat. The
index tells instead: if the bytes are the same, a word that it held before and holds no longer has been masked.
"""

import re
from collections.abc import Collection
from uuid import UUID

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from brain.index.postings import TERM
from brain.index.successors import resting_on
from brain.memory.storage import mask_assertion
from brain.store import tables as t
from brain.store.postgres import among
from brain.text.terms import terms_of
from connectors.secrets import MASK

# From its first letter or digit to its last, so that the punctuation around it stays.
_WORD = re.compile(r"\w(?:[^\s=]*\w)?")


def repeated_terms(db: Session, artifact: t.Artifact) -> set[int]:
    """The terms of the source's index that its memories and episodes repeat."""
    statements = select(t.Assertion.statement, t.Assertion.because).where(resting_on(artifact.part_ids))
    texts = [text for row in db.execute(statements) for text in row if text]
    for episode in db.scalars(select(t.Episode).where(among(t.Episode.part_id, artifact.part_ids))):
        texts += [episode.title, episode.goal, episode.outcome, *episode.commands]
    return _filter_indexed(db, artifact.part_ids, terms_of("\n".join(texts)))


def mask_lost_words(db: Session, artifact: t.Artifact, repeated: set[int], masked_ids: Collection[UUID]) -> None:
    """`repeated` is from before the new reading, and `masked_ids` are its passages that have a mask."""
    if not (lost := repeated - _filter_indexed(db, artifact.part_ids, repeated)):
        return

    def mask_lost(text: str) -> str:
        return _WORD.sub(lambda word: word[0] if lost.isdisjoint(terms_of(word[0])) else MASK, text)

    citing = select(t.Assertion).where(resting_on(artifact.part_ids), t.Assertion.cites.overlap(list(masked_ids)))
    for assertion in db.scalars(citing).all():
        mask_assertion(assertion, mask_lost)
    for episode in db.scalars(select(t.Episode).where(among(t.Episode.part_id, artifact.part_ids))):
        episode.title, episode.goal, episode.outcome = map(mask_lost, (episode.title, episode.goal, episode.outcome))
        episode.commands = [mask_lost(command) for command in episode.commands]


def drop_titled_vectors(db: Session, artifact: t.Artifact) -> None:
    """Any passage but a turn is embedded with its source's title, so its vector holds whatever the title did."""
    titled = select(t.Passage.id).where(among(t.Passage.part_id, artifact.part_ids), t.Passage.role.is_(None))
    db.execute(delete(t.Vector).where(t.Vector.passage_id.in_(titled)))


def _filter_indexed(db: Session, part_ids: Collection[int], terms: Collection[int]) -> set[int]:
    query = select(TERM).select_from(t.Posting).where(among(t.Posting.part_id, part_ids), among(TERM, terms))
    return set(db.scalars(query.distinct()))
