"""The packed form of the word index.

A part's passages fall into blocks by their ordinal. One row holds, for one term and one block, four bytes a passage:
its slot in the block, the term's count, and the passage's length. There are no word positions. The terms of a
document's title are in a block of their own.
"""

import struct
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

BLOCK = 256
TITLE_BLOCK = -1
ENTRY = np.dtype([("slot", "u1"), ("count", "u1"), ("length", "<u2")])

_pack = struct.Struct("<BBH").pack


def pack(first_slot: int, passages: Iterable[Counter[int]]) -> dict[int, bytes]:
    entries: defaultdict[int, bytes] = defaultdict(bytes)
    for slot, terms in enumerate(passages, first_slot):
        length = min(terms.total(), 0xFFFF)
        for term, count in terms.items():
            entries[term] += _pack(slot, min(count, 0xFF), length)
    return entries
