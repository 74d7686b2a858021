"""Estimate the similarity of a million passages from a sixteenth of their vectors' bytes.

One row sketches one block of one part. It holds the mean of the block's vectors, its centre c, in 16-bit floats, and
for each vector x:

    slot      its place in the block
    distance  |x - c|
    signs     one bit for each dimension of x - c

Vectors have unit length, so for a query q, 2 q·x = 2 q·c + 1 - |c|² - |x - c|² + 2 (q - c)·(x - c). Only the last
product has to be estimated, and the signs stand in for x - c. Their product with c is worked out when they are loaded.
q is written as a weighted sum of vectors of signs, and the product of two such vectors is a count of differing bits.
This is the idea of RaBitQ (Gao and Long, 2024), without its rotation.

A sketch depends on its own block alone. Products are of whole numbers, which no order of adding rounds differently.
So nothing that a caller cannot read has any say in an estimate.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import ceil, gcd, pi, sqrt
from threading import Lock
from typing import Self

import numpy as np
from cachetools import TTLCache, cached
from numpy.typing import NDArray
from sqlalchemy import select

from brain.index.postings import BLOCK
from brain.inference import Vector
from brain.retrieval.corpus import Corpus
from brain.retrieval.keys import Keys, Scores
from brain.retrieval.segments import KEPT_SECONDS, Segments
from brain.store import tables as t
from brain.store.postgres import among, streaming

PLANES = 4
BATCH = 512
MOST_MODELS = 8

Signs = NDArray[np.unsignedinteger]


@dataclass(frozen=True, slots=True)
class Rounded:
    """Vectors as whole numbers of steps."""

    counts: NDArray[np.int8]
    steps: Vector

    @classmethod
    def of(cls, vectors: Vector) -> Self:
        steps = np.abs(vectors).max(axis=-1).clip(1e-9) / 127
        return cls(np.rint(vectors / steps[..., np.newaxis]).astype(np.int8), steps)


@dataclass(frozen=True, slots=True)
class Batch:
    """Some blocks, ready for any query. An estimate is q·c, and the `offset`, and the `weight` times q·signs."""

    centres: Rounded
    sizes: NDArray[np.int64]
    keys: Keys
    signs: Signs
    """A column for each passage."""
    weights: Vector
    offsets: Vector

    @classmethod
    def unpack(cls, dimensions: int, rows: Sequence[tuple[int, int, bytes, bytes]]) -> Self:
        parts, blocks, packed_centres, packed = zip(*rows, strict=True)
        layout = _layout(dimensions)
        entries, sizes = np.frombuffer(b"".join(packed), layout), np.array([*map(len, packed)]) // layout.itemsize
        centres = np.frombuffer(b"".join(packed_centres), ">f2").astype(np.float32).reshape(len(rows), dimensions)
        rounded, distances, signs = Rounded.of(centres), entries["distance"].astype(np.float32), entries["signs"].copy()
        bits = np.unpackbits(signs.view(np.uint8), axis=1, count=dimensions).view(np.int8)
        along = (rounded.counts.repeat(sizes, axis=0) * (2 * bits - 1)).sum(axis=1, dtype=np.int32)
        weights = distances / sqrt(dimensions * 2 / pi)  # the signs of a typical vector make a cosine of √(2/π) with it
        offsets = (1 - np.square(centres).sum(axis=1).repeat(sizes) - np.square(distances)) / 2
        offsets -= weights * along * rounded.steps.repeat(sizes)
        keys = np.repeat((np.array(parts) << 32) + np.array(blocks) * BLOCK, sizes) + entries["slot"]
        return cls(rounded, sizes, keys, signs.T.copy(), weights, offsets)

    def estimate(self, query: Rounded, planes: Sequence[tuple[np.float32, Signs]]) -> Vector:
        with_centres = np.matmul(self.centres.counts, query.counts, dtype=np.float32) * self.centres.steps * query.steps
        with_signs = np.zeros(len(self.keys), np.float32)
        for weight, plane in planes:
            differing = np.bitwise_count(self.signs ^ plane).sum(axis=0, dtype=np.int16)
            with_signs += weight * (len(query.counts) - 2 * differing)
        return np.asarray(with_centres.repeat(self.sizes) + self.offsets + self.weights * with_signs)


def estimates(corpus: Corpus, model: str, query: Vector) -> tuple[Keys, Scores]:
    """The estimated similarity of each of the corpus's passages that has a vector from the model."""
    rounded, planes = Rounded.of(query), list(_as_signs(query))
    keys, similarities = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
    for share in _kept(model).cover(corpus, lambda parts: _load(corpus, model, len(query), parts)):
        for batch in share.contents:
            picked = share.pick(batch.keys)
            keys.append(batch.keys[picked])
            similarities.append(batch.estimate(rounded, planes)[picked])
    return np.concatenate(keys), np.concatenate(similarities, dtype=float)


@cached(TTLCache(MOST_MODELS, KEPT_SECONDS), lock=Lock())
def _kept(_model: str) -> Segments[list[Batch]]:
    return Segments()


def _load(corpus: Corpus, model: str, dimensions: int, parts: Keys) -> list[Batch]:
    row = t.Sketch
    is_wanted = (row.model == model) & among(row.part_id, parts.tolist()) & corpus.holds(row)
    batches = []
    with streaming(corpus.view.db, select(row.part_id, row.block, row.centre, row.entries).where(is_wanted)) as rows:
        while some := list(islice(rows, BATCH)):
            batches.append(Batch.unpack(dimensions, some))
    return batches


def _as_signs(query: Vector) -> Iterator[tuple[np.float32, Signs]]:
    """Weighted vectors of signs, of which each stands for what those before it leave of the query."""
    rest, word = query, _layout(len(query))["signs"].base
    for _ in range(PLANES):
        weight, is_positive = np.abs(rest).mean(), rest > 0
        yield weight, np.packbits(is_positive).view(word)[:, np.newaxis]
        rest = rest - np.where(is_positive, weight, -weight)


def _layout(dimensions: int) -> np.dtype[np.void]:
    """The signs are read in the widest words that fit."""
    size = ceil(dimensions / 8)
    word = gcd(size, 8)
    return np.dtype([("slot", ">i2"), ("distance", ">f4"), ("signs", f"u{word}", (size // word,))])
