"""Recognise a file that was edited as well as moved, by its words.

Its inode would not do, since editors replace it and file systems reuse it. Nor would its name, or a hidden README that
was deleted would hide the next one that anyone wrote. Nor its passages, whose every cut an edit can shift.

A newcomer may be a file that has left if it was written after that was last read, is of a like size, and the terms
that they share are most of the smaller vocabulary and a fair part of the larger. That last bound keeps a file of a few
guessed words, or of a whole dictionary, from matching. If the newcomer has no words to read, the same name is enough.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from brain.evidence import parser, sandbox
from brain.evidence.addresses import name_of
from brain.evidence.stores.base import Stat
from brain.retrieval import postings
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Passage, Unreadable

SHARE_OF_SMALLER, SHARE_OF_LARGER = 2 / 3, 1 / 3
SIZE_RATIO = 10
CLOCK_ERROR = timedelta(days=1)


def forerunners(
    db: Session, newcomer: parser.Origin, stat: Stat, departed: Sequence[tuple[t.Artifact, t.Revision]]
) -> list[t.Artifact]:
    """The departed files, each given with its last revision, of which the newcomer may be an edit."""
    earlier = {file: last.size for file, last in departed if last.seen_at - CLOCK_ERROR <= stat.modified}
    namesakes = [file for file in earlier if file.name == name_of(newcomer.uri)]
    near = [file for file, size in earlier.items() if max(size, stat.size) <= SIZE_RATIO * min(size, stat.size)]
    if not (near or namesakes):
        return []
    words = _vocabulary(newcomer)
    return _worded_alike(db, words, [*near, *namesakes]) if words else namesakes


def _vocabulary(origin: parser.Origin) -> set[int]:
    with suppress(Unreadable):
        items = sandbox.run(parser.read, origin) if origin.is_supported else ()
        return {term for item in items if isinstance(item, Passage) for term in postings.Wording.of(item).terms}
    return set()


def _worded_alike(db: Session, words: set[int], files: Sequence[t.Artifact]) -> list[t.Artifact]:
    shared = dict(db.execute(_term_counts(files).where(among(t.Posting.term, words))).all())
    # Only these can pass, and counting all of a file's terms is the costly query.
    likely = [file for file in files if shared.get(file.id, 0) >= SHARE_OF_LARGER * len(words)]
    totals = dict(db.execute(_term_counts(likely)).all())
    return [file for file in likely if _is_enough(shared[file.id], *sorted((totals[file.id], len(words))))]


def _is_enough(shared: int, smaller: int, larger: int) -> bool:
    return shared >= SHARE_OF_SMALLER * smaller and shared >= SHARE_OF_LARGER * larger


def _term_counts(files: Sequence[t.Artifact]) -> Select[UUID, int]:
    return (
        select(t.Part.artifact_id, func.count(t.Posting.term.distinct()))
        .join(t.Posting, t.Posting.part_id == t.Part.id)
        .where(among(t.Part.artifact_id, (file.id for file in files)), t.Posting.block != postings.TITLE_BLOCK)
        .group_by(t.Part.artifact_id)
    )
