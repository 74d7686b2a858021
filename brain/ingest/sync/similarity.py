"""Recognise a file that was edited as well as moved.

An inode with its generation is proof, and `predecessors` looks those up. But editors replace inodes, and some file
systems reuse the number and give no generation. So a newcomer of a similar size, written after a departed file was last
read, is also taken for that file if it begins with all of the file's bytes, or in these cases:

- The file is an artifact, and their shared terms are two thirds of the smaller vocabulary and a third of the larger.
  The second bound keeps a few guessed words, or a whole dictionary, from matching. It is waived if the inode numbers
  are equal. If the newcomer has no words to read, the same name is enough.
- The file is a tombstone, and the newcomer has two thirds of its passages, or its inode number and one passage.
  Tombstones keep no terms. If they did, forgetting one filled-in form would keep out every later one.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from uuid import UUID

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from brain.addresses import name_of
from brain.index import postings
from brain.index.writer import hash_text
from brain.parsers import sandbox, tasks
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Passage, Unreadable
from connectors.sources.base import Entry
from connectors.sources.files.ranges import first_bytes

SHARE_OF_SMALLER, SHARE_OF_LARGER = 2 / 3, 1 / 3
SIZE_RATIO = 10
LINE_BYTES = 256
CLOCK_ERROR = timedelta(days=1)


@dataclass
class Newcomer:
    origin: tasks.Origin
    entry: Entry
    inode: str | None

    @cached_property
    def hashes(self) -> tuple[set[int], set[int]]:
        """The hashes of its terms, and those of its passages."""
        terms: set[int] = set()
        wordings = set()
        for passage in self._read_passages():
            terms.update(postings.PassageTerms.of(passage).terms)
            wordings.add(hash_text(passage))
        return terms, wordings

    def is_written_after(self, time: datetime | None) -> bool:
        return time is None or self.entry.modified is None or time - CLOCK_ERROR <= self.entry.modified

    def is_candidate(self, size: int, inode: str | None) -> bool:
        """Whether it is worth comparing with a file: it has a similar size, or the same inode number."""
        smaller, larger = sorted((size, self.entry.size))
        return larger <= max(SIZE_RATIO * smaller, smaller + LINE_BYTES) or self.may_have_inode(inode)

    def may_have_inode(self, inode: str | None) -> bool:
        """Whether the numbers are the same, and no generation can say if the number was reused."""
        if not (inode and self.inode):
            return False
        shorter, longer = sorted((inode, self.inode), key=len)
        return shorter.endswith(":") and longer.startswith(shorter)

    def begins_with(self, size: int, digest: bytes | None) -> bool:
        if not 0 < size <= self.entry.size:
            return False
        with suppress(Unreadable, OSError), self.origin.open() as source, first_bytes(source.stream, size) as head:
            is_blank = not head.read(LINE_BYTES).strip()
            head.seek(0)
            return not is_blank and hashlib.file_digest(head, "sha256").digest() == digest  # type: ignore[call-overload]
        return False

    def _read_passages(self) -> Iterator[Passage]:
        with suppress(Unreadable):
            items = sandbox.run(tasks.read, self.origin) if self.origin.is_supported else ()
            yield from (item for item in items if isinstance(item, Passage))


def match_edited(
    db: Session, newcomer: Newcomer, departed: Sequence[tuple[t.Artifact, t.Revision]]
) -> list[t.Artifact]:
    """The departed files, each given with its last revision, of which the newcomer may be an edit."""
    earlier = {file: last for file, last in departed if newcomer.is_written_after(last.seen_at)}
    namesakes = [file for file in earlier if file.name == name_of(newcomer.origin.uri)]
    near = [file for file, last in earlier.items() if newcomer.is_candidate(last.size, file.inode)]
    if not (near or namesakes):
        return []
    extended = [file for file in near if newcomer.begins_with(earlier[file].size, earlier[file].digest)]
    terms, _ = newcomer.hashes
    return extended + (_match_by_terms(db, newcomer, [*near, *namesakes]) if terms else namesakes)


def matches_tombstone(newcomer: Newcomer, tombstone: t.Tombstone) -> bool:
    if tombstone.size is None or not newcomer.is_written_after(tombstone.seen_at):
        return False
    if not newcomer.is_candidate(tombstone.size, tombstone.inode):
        return False
    if newcomer.begins_with(tombstone.size, tombstone.digest):
        return True
    if not tombstone.wordings:
        return False
    _, wordings = newcomer.hashes
    needed = 1 if newcomer.may_have_inode(tombstone.inode) else SHARE_OF_SMALLER * len(tombstone.wordings)
    return len(wordings.intersection(tombstone.wordings)) >= needed


def _match_by_terms(db: Session, newcomer: Newcomer, files: Sequence[t.Artifact]) -> list[t.Artifact]:
    words, _ = newcomer.hashes
    shared = dict(db.execute(_count_terms(files).where(among(postings.TERM, words))).all())

    def is_fair_part(file: t.Artifact, total: int) -> bool:
        return shared[file.id] >= SHARE_OF_LARGER * total or newcomer.may_have_inode(file.inode)

    # Only these can pass, and counting all of a file's terms is the costly query.
    likely = [file for file in files if file.id in shared and is_fair_part(file, len(words))]
    totals = dict(db.execute(_count_terms(likely)).all())
    alike = [file for file in likely if shared[file.id] >= SHARE_OF_SMALLER * min(totals[file.id], len(words))]
    return [file for file in alike if is_fair_part(file, totals[file.id])]


def _count_terms(files: Sequence[t.Artifact]) -> Select[UUID, int]:
    return (
        select(t.Part.artifact_id, func.count(postings.TERM.distinct()))
        .join(t.Posting, t.Posting.part_id == t.Part.id)
        .where(among(t.Part.artifact_id, (file.id for file in files)), t.Posting.block != postings.TITLE_BLOCK)
        .group_by(t.Part.artifact_id)
    )
