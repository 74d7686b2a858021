from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import select

from brain.access.caller import OWNER, Caller
from brain.access.transactions import reading
from brain.index.postings import BLOCK
from brain.index.sketches import update_blocks
from brain.retrieval import corpus, sketches
from brain.retrieval import vectors as vector_search
from brain.retrieval.corpus import Corpus
from brain.retrieval.keys import key_of
from brain.settings import DEFAULT_EMBEDDER
from brain.store import tables as t
from brain.store.postgres import transaction
from tests.harness import MARCH

TURNS = BLOCK + 44


@pytest.fixture
def talk(brain, monkeypatch):
    """Two blocks of turns, in a corpus that counts as large."""
    monkeypatch.setattr(corpus, "LARGEST_SMALL", 0)
    monkeypatch.setattr(vector_search, "SHORTLIST", 80)
    brain.load(brain.log("talk.jsonl", *(("Ana", f"Item {number}") for number in range(TURNS))))


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def scatter(dimensions):
    """Replace the vectors with random ones that share a direction, as a model's do. Gives them by key, and a query."""
    query, *vectors = unit(np.random.default_rng(1).normal(2, 1, (TURNS + 1, dimensions)))
    with transaction() as db:
        rows = db.execute(select(t.Passage, t.Vector).join(t.Vector).order_by(t.Passage.ordinal)).all()
        for (_, row), vector in zip(rows, vectors, strict=True):
            row.embedding = vector.tolist()
        db.flush()
        update_blocks(db, rows[0].Passage.part_id, range(TURNS))
        return {key_of(row.Passage): vector for row, vector in zip(rows, vectors, strict=True)}, query


def found(scan, *arguments, user=OWNER, as_of=None):
    with reading(Caller(user), as_of=as_of) as view:
        keys, scores = scan(Corpus(view), *arguments)
    return dict(zip(keys.tolist(), scores.tolist(), strict=True))


@pytest.mark.usefixtures("talk")
def test_estimates_follow_the_true_similarities_in_any_number_of_dimensions():
    for dimensions in (384, 100):
        vectors, query = scatter(dimensions)
        estimated = found(sketches.estimates, DEFAULT_EMBEDDER, query)
        assert estimated.keys() == vectors.keys()
        truths, guesses = np.array([(vector @ query, estimated[key]) for key, vector in vectors.items()]).T
        assert np.corrcoef(truths, guesses)[0, 1] > 0.7  # signs keep 0.8, and the query's four levels 0.94 of that
        assert abs(np.mean(truths - guesses)) < truths.std() / 4


@pytest.mark.usefixtures("talk")
def test_a_shortlist_gives_what_an_exact_scan_does_also_as_of_an_earlier_time():
    query = vector_search.QueryVector(DEFAULT_EMBEDDER, scatter(384)[1])
    now, then = (found(vector_search.nearest, [query], 5, as_of=time) for time in (None, MARCH + timedelta(hours=1)))
    assert now == found(vector_search.exactly_nearest, query, 5)
    assert then == found(vector_search.exactly_nearest, query, 5, as_of=MARCH + timedelta(hours=1))
    assert len(then) == 5
    assert then != now


@pytest.mark.usefixtures("talk")
def test_hidden_vectors_change_no_estimate_and_sketches_follow_a_move(brain):
    _, query = scatter(384)
    brain.user("ana", read="/acme")
    before = found(sketches.estimates, DEFAULT_EMBEDDER, query, user="ana")
    id = brain.load(brain.write("pay.md", "Salaries rise in May."), "/hr")
    assert found(sketches.estimates, DEFAULT_EMBEDDER, query, user="ana") == before
    brain.owner.post(f"/artifacts/{id}/move", space="/acme")
    after = found(sketches.estimates, DEFAULT_EMBEDDER, query, user="ana")
    assert len(after) == TURNS + 1
    assert after.items() > before.items()


@pytest.mark.usefixtures("talk")
def test_an_error_halfway_through_a_scan_frees_the_connection(monkeypatch):
    monkeypatch.setattr(sketches, "BATCH", 1)
    with pytest.raises(ValueError, match="buffer size"):
        found(sketches.estimates, DEFAULT_EMBEDDER, unit(np.ones(100)))
