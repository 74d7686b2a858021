"""The stages are run here, on files for which no job is queued."""

import pytest

from brain.inference import Embedder
from brain.ingest import embed, pipeline
from brain.ingest.read.revisions import index
from brain.store import tables as t
from tests.harness import configured
from tests.ingest.states import HERON, sql


def count_steps(brain, path, space="/acme"):
    """How many steps follow the indexing of a file."""
    [artifact] = brain.register(path, space)
    index(artifact["id"])
    steps = 1
    while pipeline._run_step(t.Job(id=artifact["id"], stage=t.Stage.ENRICH)):
        steps += 1
    assert brain.owner.get(f"/artifacts/{artifact['id']}")["status"] == "ready"
    return steps


@pytest.fixture
def embedded(monkeypatch):
    texts, embed_passage = [], Embedder.embed_passage
    monkeypatch.setattr(Embedder, "embed_passage", lambda self, text: texts.append(text) or embed_passage(self, text))
    return texts


def test_a_text_is_embedded_once_in_a_scope_and_every_row_has_its_vector(brain, embedded, monkeypatch):
    monkeypatch.setattr(embed, "TABLE_SLICE", embed.SLICE)
    rows = embed.SLICE + 50
    table = "Invoice,Purpose,Amount\n" + "".join(f"INV{1000 + row},Line rental,{row}.50\n" for row in range(rows))
    assert count_steps(brain, brain.write("january.csv", table)) == 2
    count_steps(brain, brain.write("february.csv", table))
    assert embedded.count("Line rental") == 1
    count_steps(brain, brain.write("march.csv", table), "/other")
    assert embedded.count("Line rental") == 2
    assert sql("SELECT count(*) FROM vectors") == sql("SELECT count(*) FROM passages")


def test_memories_follow_vectors_at_once_unless_a_language_model_words_them(brain):
    assert count_steps(brain, brain.write("a.md", HERON)) == 1
    with configured(llm_url="http://127.0.0.1:1/v1", llm_model="small"):
        assert count_steps(brain, brain.write("b.md", HERON)) == 2
