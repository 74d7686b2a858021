import os
import subprocess

import pytest

from brain.access.caller import OWNER, Caller
from brain.errors import Forbidden, Invalid
from brain.ingest.embed import embed_next_slice
from brain.ingest.read.revisions import index
from brain.memory.review.proposals import propose
from brain.memory.review.views import Proposal
from brain.operations.health import HealthQuery, check_health
from brain.operations.reindex import Reindexing, advance, reindex
from brain.packs.context import context
from brain.packs.views import ContextRequest
from brain.settings import settings
from brain.text import terms
from tests.harness import BRAIN, configured, eventually, quotes
from tests.ingest.states import HERON, RULE, sql

FIRST, SECOND = "intfloat/e5-small-v2", "sentence-transformers/all-MiniLM-L6-v2"
BY_MEANING = "Which bird waited near water?"
AS_OWNER = Caller(OWNER)


@pytest.fixture(scope="module", autouse=True)
def _second_model():
    """In a process of its own, which may reach the network."""
    subprocess.run([*BRAIN, "prepare", "--no-databases"], env=os.environ | {"BRAIN_EMBEDDER": SECOND}, check=True)


def vectors():
    return dict(sql("SELECT model, count(*) FROM vectors GROUP BY model"))


def test_another_embedder_changes_nothing_until_reindex_has_built_it(brain):
    brain.write("docs/rule.md", RULE)
    gone = brain.write("docs/gone.md", "This file will be deleted.")
    brain.load(brain.write("docs/heron.md", HERON).parent)
    brain.load(brain.write("mount/far.md", "This one is on a mount.").parent)
    before, memories = brain.search(BY_MEANING), brain.owner.get("/memories")["memories"]
    assert quotes(before)[0] == HERON

    with configured(embedder=SECOND):
        pack = context(AS_OWNER, ContextRequest(task="Where did the heron stand?"))
        assert pack.evidence[0].quote == HERON
        assert [each.endswith("run `brain reindex`.") and SECOND in each for each in pack.warnings] == [True]
        assert [each.remedy for each in check_health(AS_OWNER, HealthQuery()).problems] == ["brain reindex"]
        propose(AS_OWNER, Proposal(statement="Deploys are on Tuesday.", space="/acme"))
        assert vectors() == {FIRST: 5}
        gone.unlink()
        (brain.folder / "mount").rename(brain.folder / "away")
        assert reindex(AS_OWNER, Reindexing()).building == SECOND

    eventually(lambda: not brain.owner.get("/index")["backlog"]["jobs"])
    advance()
    state = brain.owner.get("/index")
    assert (state["embedder"], state["backlog"]["unreachable"]) == (FIRST, 1)
    assert brain.search(BY_MEANING)[0] == before[0] | {"score": pytest.approx(before[0]["score"], abs=0.5)}
    brain.owner.post("/memories", statement="Lunch is at noon.", space="/acme")
    assert vectors() == {FIRST: 6, SECOND: 4}

    (brain.folder / "away").rename(brain.folder / "mount")
    brain.understand()
    assert brain.cli("reindex").stdout == f"Search uses {SECOND}.\n"
    assert vectors() == {SECOND: 5}
    assert quotes(brain.search(BY_MEANING))[0] == HERON
    assert memories[0] in brain.owner.get("/memories")["memories"]
    assert not any("reindex" in each for each in brain.pack("refunds")["warnings"])
    gone.write_text("This file will be deleted.")
    brain.understand()
    assert vectors() == {SECOND: 6}


def test_a_change_can_be_given_up_and_a_bad_one_is_refused(brain):
    brain.load(brain.write("heron.md", HERON))
    with pytest.raises(Forbidden):
        brain.user("ana", read="/", write="/").post("/reindex", model=SECOND)
    for model, cause in [(str(brain.folder), "lacks config.json"), (settings().reranker, "not an embedding model")]:
        with pytest.raises(Invalid, match=cause):
            brain.owner.post("/reindex", model=model)
    sql("UPDATE artifacts SET availability = 'unreachable'")  # which holds up the switch
    assert brain.owner.post("/reindex", model=SECOND)["building"] == SECOND
    brain.owner.post("/memories", statement="Lunch is at noon.", space="/acme")
    assert brain.owner.post("/reindex", model=FIRST)["building"] is None
    assert vectors() == {FIRST: 2}


def test_a_changed_stemmer_is_reported_and_reindex_applies_it(brain):
    [artifact] = brain.register(brain.write("note.md", "Running"))
    with configured(stemmer="finnish"):
        terms._terms_of_spaced_word.cache_clear()
        index(artifact["id"])
        embed_next_slice(artifact["id"])
        propose(AS_OWNER, Proposal(statement="Running", space="/acme"))
    terms._terms_of_spaced_word.cache_clear()
    holding = f"SELECT count(*) FROM postings WHERE {min(terms.terms_of('runs'))} = ANY (terms)"
    assert sql(holding) == [(0,)]
    assert "indexed as finnish; run `brain reindex`" in brain.pack("runs")["warnings"][-1]

    assert brain.owner.post("/reindex")["warnings"] == []
    eventually(lambda: sql(holding) == [(2,)])
