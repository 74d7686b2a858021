"""Write a stream of passages as rows and postings, in bounded memory.

A passage's id comes from its artifact, part and digest. One that is unchanged in a new revision therefore keeps its
row, and with it its vectors and memories, and only its place is rewritten.
"""

import hashlib
from collections import Counter
from dataclasses import asdict, dataclass, field
from operator import itemgetter
from typing import Any, cast
from uuid import UUID

from sqlalchemy import ColumnElement, delete, exists, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from brain.index import postings, sketches
from brain.index.abbreviations import Abbreviation, defined_in
from brain.index.editions import renew_editions
from brain.index.languages import count_language
from brain.index.successors import DISPLACED, Match, repoint_references
from brain.settings import ENGLISH
from brain.store import tables as t
from brain.store.postgres import among, copy_rows
from brain.text.terms import terms_of
from connectors.base import Passage, Role
from connectors.locators import Span

PLACE_COLUMNS = ("ordinal", "locator", "first", "last", "offset", "answers", "length")
PASSAGE_COLUMNS = {
    "id": "uuid",
    "locator": "jsonb",
    "digest": "bytea",
    "time": "timestamptz",
    **dict.fromkeys(["part_id", "scope_id", "ordinal", "first", "last", "length", "answers"], "int4"),
    **dict.fromkeys(["offset", "wording"], "int8"),
    **dict.fromkeys(["role", "speaker"], "text"),
}
POSTING_COLUMNS = {
    **dict.fromkeys(["part_id", "scope_id", "block", "page"], "int4"),
    "terms": "int4[]",
    "entries": "bytea[]",
}


def hash_text(passage: Passage) -> int:
    return int.from_bytes(hashlib.sha256(passage.text.encode()).digest()[:8], signed=True)


@dataclass
class _QuestionTracker:
    """Finds the question that a turn answers: for an assistant, the last request; for a person, one just asked.

    Its fields are stored as the artifact's bookmark, so that indexing can resume when a log grows.
    """

    request: int | None = None
    question: int | None = None
    voice: str | None = None
    event: str | None = None
    answering: int | None = None

    def follow(self, passage: Passage, ordinal: int) -> int | None:
        turn = passage.turn
        if turn is None or turn.role not in (Role.HUMAN, Role.ASSISTANT):
            return None
        if turn.event != self.event:
            voice = f"{turn.role} {turn.speaker}"
            if turn.role == Role.ASSISTANT:
                self.answering = self.request
            else:
                self.answering = None if voice == self.voice else self.question
                self.request = ordinal
            self.question, self.voice, self.event = None, voice, turn.event
        if "?" in passage.text:
            self.question = ordinal
        return self.answering


@dataclass
class _PartBuffer:
    part: t.Part
    rows: list[dict[str, Any]] = field(default_factory=list)
    terms: list[postings.PassageTerms] = field(default_factory=list)
    abbreviations: list[Abbreviation] = field(default_factory=list)
    seen: Counter[bytes] = field(default_factory=Counter)
    questions: _QuestionTracker = field(default_factory=_QuestionTracker)


class IndexWriter:
    def __init__(self, db: Session, artifact: t.Artifact, *, after: Counter[bytes] | None = None) -> None:
        """To append, pass `after`: how many times each digest that is to come is already in the part."""
        self._db, self._artifact = db, artifact
        self._buffers = {part.name: _PartBuffer(part) for part in artifact.parts}
        self._replaces = after is None and self._displace()
        if after is not None:
            self._buffers[""].seen = after
            self._buffers[""].questions = _QuestionTracker(**artifact.bookmark or {})
            return
        for part in artifact.parts:
            part.size, part.length, part.notes, part.has_tables = 0, 0, [], False
            part.language, part.languages = ENGLISH, {}

    def part(self, name: str) -> t.Part:
        if name not in self._buffers:
            part = t.Part(name=name, scope_id=self._buffers[""].part.scope_id, size=0, length=0, notes=[])
            self._artifact.parts.append(part)
            self._db.flush()
            self._buffers[name] = _PartBuffer(part)
        return self._buffers[name].part

    def add(self, passage: Passage) -> UUID:
        part = self.part(passage.part)
        buffer = self._buffers[passage.part]
        terms = postings.PassageTerms.of(passage)
        row = self._build_row(buffer, passage, terms.terms.total())
        buffer.rows.append(row)
        buffer.terms.append(terms)
        buffer.abbreviations += defined_in(passage.text)
        part.has_tables = part.has_tables or bool(passage.rows)
        count_language(part, passage, ordinal=part.size)
        part.size += 1
        part.length += terms.terms.total()
        if part.size % postings.BLOCK == 0:
            self._flush(buffer)
        return cast(UUID, row["id"])

    def finish(self, title: str | None, match: Match | None = None) -> None:
        """After appending there is no `title`, since the one that is indexed stays.

        With `match`, whatever refers to a passage that is gone is pointed at its successors.
        """
        for buffer in self._buffers.values():
            self._flush(buffer)
        if title is not None:
            entries = postings.pack(0, [postings.PassageTerms(terms_of(title))])
            for part in self._artifact.parts:
                if part.size:
                    self._write_postings(part, postings.TITLE_BLOCK, entries)
        if self._replaces and match:
            for part in self._artifact.parts:
                repoint_references(self._db, part.id, match)
        if self._replaces:
            self._db.execute(delete(t.Passage).where(self._in_artifact(t.Passage), t.Passage.ordinal == DISPLACED))
            for part in self._artifact.parts:  # the vectors that were kept have new places
                sketches.update_blocks(self._db, part.id, range(0, part.size, postings.BLOCK))
        renew_editions(self._db, self._artifact.part_ids)
        self._artifact.bookmark = asdict(self._buffers[""].questions)

    def _displace(self) -> bool:
        """Drop the last revision's postings and mark its passages as displaced. Returns whether there was one."""
        if not self._db.scalar(select(exists().where(self._in_artifact(t.Passage)))):
            return False
        for table in (t.Posting, t.Sketch, t.Abbreviation):
            self._db.connection().execute(delete(table).where(self._in_artifact(table)))
        self._db.connection().execute(update(t.Passage).where(self._in_artifact(t.Passage)).values(ordinal=DISPLACED))
        return True

    def _in_artifact(self, table: type[t.Passage | t.Posting | t.Sketch | t.Abbreviation]) -> ColumnElement[bool]:
        return among(table.part_id, self._artifact.part_ids)

    def _build_row(self, buffer: _PartBuffer, passage: Passage, length: int) -> dict[str, Any]:
        part, span = buffer.part, Span.parse(passage.locator)
        digest, turn = passage.digest, passage.turn
        buffer.seen[digest] += 1
        identity = f"{self._artifact.id}\n{part.name}\n{digest.hex()}\n{buffer.seen[digest]}"
        return {
            "id": UUID(bytes=hashlib.sha256(identity.encode()).digest()[:16]),
            "part_id": part.id,
            "scope_id": part.scope_id,
            "ordinal": part.size,
            "locator": passage.locator,
            "first": span.first,
            "last": span.last,
            "offset": passage.offset,
            "digest": digest,
            "wording": hash_text(passage),
            "length": length,
            "role": turn and turn.role,
            "speaker": turn and turn.speaker,
            "time": turn and turn.time,
            "answers": buffer.questions.follow(passage, part.size),
        }

    def _flush(self, buffer: _PartBuffer) -> None:
        if not buffer.rows:
            return
        self._write_passages(buffer.rows)
        block, slot = divmod(buffer.rows[0]["ordinal"], postings.BLOCK)
        write = self._extend_postings if slot else self._write_postings
        write(buffer.part, block, postings.pack(slot, buffer.terms))
        self._write_abbreviations(buffer.part, buffer.abbreviations)
        buffer.rows, buffer.terms, buffer.abbreviations = [], [], []

    def _write_abbreviations(self, part: t.Part, defined: list[Abbreviation]) -> None:
        """A part's first definition stands."""
        place = {"scope_id": part.scope_id, "part_id": part.id}
        if rows := [place | {"short": found.short, "long": sorted(found.long)} for found in defined]:
            self._db.connection().execute(insert(t.Abbreviation).on_conflict_do_nothing(), rows)

    def _write_passages(self, rows: list[dict[str, Any]]) -> None:
        if self._replaces:
            statement = insert(t.Passage.__table__)  # type: ignore[arg-type]
            moved = {name: statement.excluded[name] for name in PLACE_COLUMNS}
            self._db.execute(statement.on_conflict_do_update(index_elements=["id"], set_=moved), rows)
        else:
            copy_rows(self._db, t.Passage, PASSAGE_COLUMNS, map(itemgetter(*PASSAGE_COLUMNS), rows))

    def _write_postings(self, part: t.Part, block: int, entries: dict[int, bytes]) -> None:
        rows = ((part.id, part.scope_id, block, *page) for page in postings.paginate(entries))
        copy_rows(self._db, t.Posting, POSTING_COLUMNS, rows)

    def _extend_postings(self, part: t.Part, block: int, added: dict[int, bytes]) -> None:
        pages = delete(t.Posting).where(t.Posting.part_id == part.id, t.Posting.block == block)
        entries: dict[int, bytes] = {}
        for page in self._db.connection().execute(pages.returning(t.Posting.terms, t.Posting.entries)):
            entries |= zip(page.terms, page.entries, strict=True)
        entries |= {term: entries.get(term, b"") + packed for term, packed in added.items()}
        self._write_postings(part, block, entries)
