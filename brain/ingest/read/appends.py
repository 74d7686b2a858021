"""Index only what was appended to a log.

The caller has checked that the file still begins with the bytes that were indexed. Reading starts again at the last
indexed line, which must give the passages that it gave before. Where the result could differ from that of reading the
whole file, this declines before it has written anything.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from brain.index.writer import IndexWriter
from brain.parsers import sandbox, tasks
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import About, CannotResume, Item, Note, Passage, Place

LARGEST_APPEND = 32 << 20
MOST_NOTES = 10


def append(db: Session, artifact: t.Artifact, origin: tasks.Origin) -> None:
    """Raises `CannotResume`."""
    part = artifact.parts[0]
    last_line = _load_last_line(db, artifact)
    items = list(sandbox.run(tasks.read_from, origin, Place(last_line[0].locator, last_line[0].offset)))
    passages = [item for item in items if isinstance(item, Passage)]
    again = [passage.digest for passage in passages if passage.offset == last_line[0].offset]
    if again != [row.digest for row in last_line]:
        raise CannotResume("the last line reads differently now")
    title = _find_title(items)
    if title not in (None, artifact.title) and title != _title_before(origin, last_line[0]):
        raise CannotResume("the new lines give the log a title")
    new = passages[len(again) :]
    seen = _count_earlier_copies(db, part, new)
    if artifact.status == t.Status.READY:
        artifact.appended_from = part.size
    writer = IndexWriter(db, artifact, after=seen)
    for passage in new:
        writer.add(passage)
    writer.finish(title=None)
    notes = [item.text for item in items if isinstance(item, Note)]
    artifact.notes = list(dict.fromkeys([*artifact.notes, *notes]))[:MOST_NOTES]


def _load_last_line(db: Session, artifact: t.Artifact) -> Sequence[t.Passage]:
    part = artifact.parts[0]
    rows = select(t.Passage).where(t.Passage.part_id == part.id)
    last = db.scalar(rows.where(t.Passage.ordinal == part.size - 1))
    if last is None or last.offset is None or len(artifact.parts) > 1:
        raise CannotResume("this format is read whole")
    return db.scalars(rows.where(t.Passage.offset == last.offset).order_by(t.Passage.ordinal)).all()


def _count_earlier_copies(db: Session, part: t.Part, new: Sequence[Passage]) -> Counter[bytes]:
    digests = {passage.digest for passage in new}
    copies = select(t.Passage.digest).where(t.Passage.part_id == part.id, among(t.Passage.digest, digests))
    seen = Counter(db.scalars(copies))
    if any(seen[passage.digest] for passage in new if passage.turn and passage.turn.time):
        raise CannotResume("the log may be repeating an earlier message, which only a whole reading can tell")
    return seen


def _title_before(origin: tasks.Origin, row: t.Passage) -> str | None:
    if not row.offset:
        return None
    items = sandbox.run(tasks.read_from, replace(origin, size=row.offset), Place(row.locator, row.offset))
    return _find_title(list(items))


def _find_title(items: Sequence[Item]) -> str | None:
    return next((item.title for item in items if isinstance(item, About)), None)
