"""Estimate the similarity of a million passages from a sixteenth of their vectors' bytes.

One row sketches one block of one part. It holds the mean of the block's vectors, its centre c, in 16-bit floats, and
for each vector x:

    slot      its place in the block
    distance  |x - c|
    signs     one bit for each dimension of x - c

Vectors have unit length, so for a query q, 2 q·x = 2 - |q - c|² - |x - c|² + 2 (q - c)·(x - c). Only the last product
has to be estimated. q - c is written as a weighted sum of two vectors of signs, and the product of two such vectors
is a count of differing bits. This is the idea of RaBitQ (Gao and Long, 2024), without its rotation.

A sketch depends on its own block alone, so nothing that a caller cannot read has any say in an estimate.
"""

from collections.abc import Sequence
from itertools import islice
from math import ceil, gcd, pi, sqrt

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from brain.inference import Vector
from brain.retrieval.corpus import Corpus, Keys, Scores, first_key_of
from brain.store import tables as t
from brain.store.postgres import streaming

COARSE, FINE = 1.23, 0.66  # the levels that lose least of normally distributed values, over their mean size
BATCH = 256

# Every big-endian half, by its bits. Looking one up is quicker than NumPy's conversion.
_HALVES = np.arange(2**16, dtype=np.uint16).view(">f2").astype(np.float32)


def estimates(corpus: Corpus, model: str, query: Vector) -> tuple[Keys, Scores]:
    """The estimated similarity of each of the corpus's passages that has a vector from the model."""
    row = t.Sketch
    scan = select(first_key_of(row), row.centre, row.entries)
    keys, similarities = [np.empty(0, np.int64)], [np.empty(0)]
    with streaming(corpus.view.db, scan.where(row.model == model, corpus.holds(row))) as rows:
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
    offsets = query - _HALVES.take(np.frombuffer(b"".join(centres), np.uint16)).reshape(len(blocks), -1)
    distances = entries["distance"].astype(np.float32)
    # The signs of a typical vector make a cosine of √(2/π) with it.
    products = _products(offsets, entries["signs"].T.copy(), sizes) * distances / sqrt(dimensions * 2 / pi)
    similarities = 1 - (np.square(offsets).sum(axis=1).repeat(sizes) + np.square(distances)) / 2 + products
    return np.repeat(first_keys, sizes) + entries["slot"], similarities


def _products(offsets: Vector, signs: NDArray[np.unsignedinteger], sizes: NDArray[np.int64]) -> Vector:
    """Each block's offset times each of its vectors of signs, which are the columns of `signs`."""
    products = np.zeros(signs.shape[1], np.float32)
    for weights, positive in _as_signs(offsets):
        plane = np.packbits(positive, axis=1).view(signs.dtype).T
        differing = np.bitwise_count(signs ^ plane.repeat(sizes, axis=1)).sum(axis=0, dtype=np.int16)
        products += weights.repeat(sizes) * (offsets.shape[1] - 2 * differing)
    return products


def _as_signs(offsets: Vector) -> list[tuple[Vector, NDArray[np.bool_]]]:
    """Two weighted vectors of signs whose sum takes each value to the nearest of four levels."""
    positive, lengths = offsets > 0, np.abs(offsets)
    mean = lengths.mean(axis=1)
    return [(COARSE * mean, positive), (FINE * mean, positive == (lengths > COARSE * mean[:, np.newaxis]))]


def _layout(dimensions: int) -> np.dtype[np.void]:
    """The signs are read in the widest words that fit."""
    size = ceil(dimensions / 8)
    word = gcd(size, 8)
    return np.dtype([("slot", ">i2"), ("distance", ">f4"), ("signs", f"u{word}", (size // word,))])
