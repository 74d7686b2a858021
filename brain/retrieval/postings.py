"""Load terms' postings from a corpus. `brain.index.postings` has their format.

A common word of a large corpus has a row in most of its parts, so such words are kept in memory.
"""

from collections.abc import Collection, Iterable, Sequence
from threading import Lock
from typing import NamedTuple, Self

import numpy as np
from cachetools import TTLCache
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, LargeBinary, Select, bindparam, column, func, literal, select, table
from sqlalchemy.dialects.postgresql import array
from sqlalchemy.orm import aliased

from brain.access.transactions import FEW_SCOPES
from brain.index import postings
from brain.retrieval.corpus import Corpus
from brain.retrieval.keys import Keys
from brain.retrieval.segments import KEPT_SECONDS, Segment, Segments, Share
from brain.store import tables as t
from brain.store.postgres import Integers, among_given
from brain.store.statements import built_once

COMMON = 500
KEPT_BYTES = 64 << 20

_RUN = np.dtype([("part", ">i4"), ("block", ">i4"), ("bytes", ">i4")])
# Row-level security would keep PostgreSQL from the index. This view hides the same rows, and does not.
_VIEW = table("searched_postings", *(column(own.name, own.type) for own in t.Posting.__table__.c))
_PAGE = aliased(t.Posting, _VIEW, adapt_on_names=True)


class Postings(NamedTuple):
    """One term's passages, by ascending key, and the parts that have it in their titles."""

    keys: Keys = np.empty(0, np.int64)
    entries: NDArray[np.void] = np.empty(0, postings.ENTRY)
    titled: Keys = np.empty(0, np.int64)

    @property
    def size(self) -> int:
        return len(self.keys) + len(self.titled)

    @classmethod
    def unpack(cls, packed_runs: bytes, packed_entries: bytes) -> Self:
        runs, entries = np.frombuffer(packed_runs, _RUN), np.frombuffer(packed_entries, postings.ENTRY)
        parts, sizes = runs["part"].astype(np.int64), runs["bytes"] // postings.ENTRY.itemsize
        is_title = runs["block"] == postings.TITLE_BLOCK
        keys = np.repeat((parts << 32) + runs["block"] * postings.BLOCK, sizes) + entries["slot"]
        in_body = ~is_title.repeat(sizes)
        return cls._sort(keys[in_body], entries.compress(in_body), parts[is_title])

    @classmethod
    def join(cls, shares: Sequence[Share[Self]]) -> Self:
        pieces = []
        for share in shares:
            keys, entries, titled = share.contents
            picked = share.pick(keys)
            pieces.append((keys[picked], entries[picked], titled[share.pick(titled << 32)]))
        return cls(*pieces[0]) if len(pieces) == 1 else cls._sort(*map(np.concatenate, zip(*pieces, strict=True)))

    @classmethod
    def _sort(cls, keys: Keys, entries: NDArray[np.void], titled: Keys) -> Self:
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], entries.take(order), np.sort(titled))


def _count_bytes(segments: Segments[Postings]) -> int:
    return sum(values.nbytes for segment in segments.kept for values in (*segment.editions, *segment.contents))


_common: TTLCache[int, Segments[Postings]] = TTLCache(KEPT_BYTES, KEPT_SECONDS, getsizeof=_count_bytes)
_lock = Lock()


def load_postings(corpus: Corpus, terms: Collection[int]) -> dict[int, Postings]:
    """Those of the terms that any passage or title has, in ascending order. A corpus loads each term once."""
    if new := set(terms) - corpus.postings.keys():
        load = _load_keeping_common if corpus.is_large else _read
        corpus.postings |= dict.fromkeys(new, Postings()) | load(corpus, new)
    return {term: corpus.postings[term] for term in sorted(terms) if corpus.postings[term].size}


def _load_keeping_common(corpus: Corpus, terms: set[int]) -> dict[int, Postings]:
    with _lock:
        kept = {term: segments for term in terms if (segments := _common.get(term))}
    found = _read(corpus, terms - kept.keys())
    for term, loaded in found.items():
        segments = Segments([Segment(corpus.editions, loaded)])
        if loaded.size >= COMMON and _count_bytes(segments) <= KEPT_BYTES:
            with _lock:
                _common[term] = segments
    return found | {term: _bring_up_to_date(corpus, term, segments) for term, segments in kept.items()}


def _bring_up_to_date(corpus: Corpus, term: int, segments: Segments[Postings]) -> Postings:
    return Postings.join(segments.cover(corpus, lambda parts: _read(corpus, [term], parts).get(term, Postings())))


def _read(corpus: Corpus, terms: Iterable[int], parts: Keys | None = None) -> dict[int, Postings]:
    if not (terms := sorted(terms)):
        return {}
    parameters = {"terms": terms} if parts is None else {"terms": terms, "parts": parts.tolist()}
    rows = corpus.view.db.execute(_select_postings(corpus, parts is not None), parameters)
    return {term: Postings.unpack(runs, entries) for term, runs, entries in rows}


@built_once
def _select_postings(corpus: Corpus, is_of_given_parts: bool) -> Select[int, bytes, bytes]:
    """PostgreSQL joins each term's blocks, since a row apiece would cost far more than their bytes."""
    term = func.unnest(bindparam("terms", type_=Integers())).column_valued("term", joins_implicitly=True)
    blocks = _select_blocks(corpus, term)
    if is_of_given_parts:
        blocks = blocks.where(among_given(_PAGE.part_id, "parts"))
    block = blocks.offset(0).lateral().c  # the offset has each term's entries picked out of their page only once
    part, number, size = map(func.int4send, (block.part_id, block.block, func.length(block.entries)))
    runs = func.string_agg(part.op("||")(number).op("||")(size), b"", type_=LargeBinary).label("runs")
    entries = func.string_agg(block.entries, b"", type_=LargeBinary).label("entries")
    joined = select(runs, entries).having(func.count() > 0).lateral()
    return select(term, joined.c.runs, joined.c.entries)


def _select_blocks(corpus: Corpus, term: ColumnElement[int]) -> Select[int, int, bytes]:
    entries = _PAGE.entries[func.array_position(_PAGE.terms, term)].label("entries")
    blocks = select(_PAGE.part_id, _PAGE.block, entries).where(_PAGE.terms.contains(array([term])), corpus.holds(_PAGE))
    if len(corpus.view.scopes) <= FEW_SCOPES:  # as `holds` does, but in the form that the index has
        blocks = blocks.where(array([_PAGE.scope_id]).overlap(literal(sorted(corpus.view.scopes), Integers())))
    return blocks.correlate_except(_PAGE)
