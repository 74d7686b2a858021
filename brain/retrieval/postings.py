"""Load terms' postings from a corpus. `brain.index.postings` has their format."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import LargeBinary, func, select

from brain.index import postings
from brain.retrieval.corpus import Corpus, Keys, first_key_of
from brain.store import tables as t
from brain.store.postgres import among

_RUN = np.dtype([("start", ">i8"), ("bytes", ">i4")])


def load_postings(corpus: Corpus, terms: Collection[int]) -> list[tuple[int, Keys, NDArray[np.void]]]:
    """PostgreSQL joins each term's blocks, since a row apiece would cost far more than their bytes."""
    row = t.Posting
    run = func.int8send(first_key_of(row)).op("||")(func.int4send(func.length(row.entries)))
    all_runs, all_entries = (func.string_agg(column, b"", type_=LargeBinary) for column in (run, row.entries))
    statement = select(row.term, all_runs, all_entries).where(among(row.term, terms), row.block >= 0, corpus.holds(row))
    found = []
    for term, packed_runs, packed in corpus.view.db.execute(statement.group_by(row.term).order_by(row.term)):
        runs, entries = np.frombuffer(packed_runs, _RUN), np.frombuffer(packed, postings.ENTRY)
        keys = np.repeat(runs["start"].astype(np.int64), runs["bytes"] // postings.ENTRY.itemsize) + entries["slot"]
        order = np.argsort(keys, kind="stable")
        found.append((term, keys[order], entries[order]))
    return found
