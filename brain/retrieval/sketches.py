"""Estimate the similarity of a million passages from a sixteenth of their vectors' bytes.

One row sketches one block of one part. It holds the mean of the block's vectors, its centre c, and for each vector x:

    slot      its place in the block
    distance  |x - c|
    signs     one bit for each dimension of x - c

Vectors have unit length, so for a query q, 2 q·x = 2 - |q - c|² - |x - c|² + 2 (q - c)·(x - c). Only the last product
has to be estimated. q - c is written as a weighted sum of a few vectors of signs, and the product of two such vectors
is a count of differing bits. This is the idea of RaBitQ (Gao and Long, 2024), without its rotation.

A sketch depends on its own block alone, so nothing that a caller cannot read has any say in an estimate.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from math import ceil, gcd, pi, sqrt

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Integer, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Session

from brain.inference import Vector
from brain.retrieval.field import Field, Keys, Scores, first_key_of
from brain.retrieval.postings import BLOCK
from brain.store import tables as t
from brain.store.postgres import stream_rows

QUERY_PLANES = 3
BATCH = 256
CENTRE_HEADER = 4


def draw(db: Session, part_id: int, ordinals: Iterable[int]) -> None:
    """Bring the blocks that hold these places up to date with their vectors."""
    blocks = sorted({ordinal // BLOCK for ordinal in ordinals})
    db.execute(select(func.draw_sketches(part_id, literal(blocks, ARRAY(Integer)))))


def estimates(field: Field, query: Vector) -> tuple[Keys, Scores]:
    """The estimated similarity of each of the field's passages that has a vector."""
    row = t.Sketch
    scan = select(first_key_of(row), func.halfvec_send(row.centre), row.entries)
    rows = stream_rows(field.view.db, scan.where(row.model == field.model, field.holds(row)))
    keys, similarities = [np.empty(0, np.int64)], [np.empty(0)]
    while batch := list(islice(rows, BATCH)):
        some_keys, some_similarities = _estimate(query, *zip(*batch, strict=True))
        keys.append(some_keys)
        similarities.append(some_similarities)
    return np.concatenate(keys), np.concatenate(similarities)


def _estimate(
    query: Vector, first_keys: Sequence[int], centres: Sequence[bytes], blocks: Sequence[bytes]
) -> tuple[Keys, Scores]:
    dimensions, layout = len(query), _layout(len(query))
    entries, sizes = np.frombuffer(b"".join(blocks), layout), np.array([*map(len, blocks)]) // layout.itemsize
    offsets = query - np.frombuffer(b"".join(centres), ">f2").reshape(len(blocks), -1)[:, CENTRE_HEADER // 2 :]
    distances = entries["distance"].astype(np.float32)
    # The signs of a typical vector make a cosine of √(2/π) with it.
    products = _products(offsets, entries["signs"].T.copy(), sizes) * distances / sqrt(dimensions * 2 / pi)
    similarities = 1 - (np.square(offsets).sum(axis=1).repeat(sizes) + np.square(distances)) / 2 + products
    return np.repeat(first_keys, sizes) + entries["slot"], similarities


def _products(offsets: Vector, signs: NDArray[np.unsignedinteger], sizes: NDArray[np.int64]) -> Vector:
    """Each block's offset times each of its vectors of signs, which are the columns of `signs`."""
    products, rest = np.zeros(signs.shape[1], np.float32), offsets
    for _ in range(QUERY_PLANES):
        weights = np.abs(rest).mean(axis=1, keepdims=True)
        plane = np.packbits(~np.signbit(rest), axis=1).view(signs.dtype).T
        differing = np.bitwise_count(signs ^ plane.repeat(sizes, axis=1)).sum(axis=0, dtype=np.int16)
        products += weights.repeat(sizes) * (offsets.shape[1] - 2 * differing)
        rest = rest - np.copysign(weights, rest)
    return products


def _layout(dimensions: int) -> np.dtype[np.void]:
    """The signs are read in the widest words that fit."""
    size = ceil(dimensions / 8)
    word = gcd(size, 8)
    return np.dtype([("slot", ">i2"), ("distance", ">f4"), ("signs", f"u{word}", (size // word,))])
