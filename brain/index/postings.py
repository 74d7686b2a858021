"""The packed form of the word index.

A part's passages fall into blocks by their ordinal. For one term and one block, each passage has four bytes:

    slot    its place in the block
    count   how often it has the term
    length  how many terms it has
    field   0 for a term of the body, the heading's length for one of the heading, LABEL + the label's for a row's label

There are no word positions. The terms of a document's title are in a block of their own.

A row is a page of one block's terms, in ascending order, since most terms have far fewer bytes than a row's overhead.
"""

import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Self

import numpy as np
from sqlalchemy import Integer, func

from brain.index.model_input import is_row, label_of
from brain.store import tables as t
from brain.text.terms import terms_of
from connectors.base import Passage

BLOCK = 256
TITLE_BLOCK = -1
PAGE_BYTES, BYTES_OF_A_TERM = 640, 8
LABEL = 128
HEADING_LEVELS = 2
ENTRY = np.dtype([("slot", "u1"), ("count", "u1"), ("length", "u1"), ("field", "u1")])
TERM = func.unnest(t.Posting.terms, type_=Integer).column_valued("term", joins_implicitly=True)
"""Each term of a page, as a row of its own."""

_pack = struct.Struct("BBBB").pack


@dataclass(frozen=True, slots=True)
class PassageTerms:
    """All of a passage's terms, and those of them that are in its heading or its row's label."""

    terms: Counter[int]
    heading: frozenset[int] = frozenset()
    label: frozenset[int] = frozenset()

    @classmethod
    def of(cls, passage: Passage) -> Self:
        speaker = passage.turn.speaker if passage.turn else None
        above, body = terms_of(passage.heading).keys(), terms_of(f"{speaker or ''} {passage.text}")
        if is_row(passage):
            # A row repeats its headers beside each value, which says nothing more about it.
            label = frozenset(terms_of(label_of(passage)))
            return cls(Counter(body.keys() - above | label) + Counter(above), frozenset(above) - label, label)
        nearest = " ".join(passage.path[-HEADING_LEVELS:])
        return cls(body + Counter(above), frozenset(terms_of(nearest)))


def pack(first_slot: int, passages: Iterable[PassageTerms]) -> dict[int, bytes]:
    entries: defaultdict[int, bytes] = defaultdict(bytes)
    for slot, passage in enumerate(passages, first_slot):
        length = min(passage.terms.total(), 255)
        fields = dict.fromkeys(passage.heading, min(len(passage.heading), LABEL - 1))
        fields |= dict.fromkeys(passage.label, LABEL + min(len(passage.label), LABEL - 1))
        for term, count in passage.terms.items():
            entries[term] += _pack(slot, min(count, 255), length, fields.get(term, 0))
    return entries


def paginate(entries: Mapping[int, bytes]) -> Iterator[tuple[int, list[int], list[bytes]]]:
    """Each page's number, terms and entries. None is so large that PostgreSQL would compress it."""
    terms = sorted(entries)
    ends = dict(zip(terms, accumulate(len(entries[term]) + BYTES_OF_A_TERM for term in terms), strict=True))
    for page, on_page in groupby(terms, key=lambda term: ends[term] // PAGE_BYTES):
        own = list(on_page)
        yield page, own, [entries[term] for term in own]
