import json

import numpy as np
import pytest

from brain import inference
from brain.access.caller import OWNER, Caller
from brain.errors import Invalid, Unavailable
from brain.graph.queries import WhyRequest, why
from brain.inference import endpoints, scales
from brain.inference.endpoints import EndpointEmbedder, EndpointReranker
from brain.ingest.embed import embed_next_slice
from brain.ingest.read.revisions import index
from brain.memory.review.proposals import propose
from brain.memory.review.views import Proposal
from brain.operations import reindex
from brain.packs.context import context
from brain.packs.views import ContextRequest
from brain.settings import DEFAULT_EMBEDDER, DEFAULT_RERANKER, settings
from tests.harness import OTHER_EMBEDDER, configured
from tests.inference.servers import model_server
from tests.ingest.states import sql

PARKING = "Visitors leave their cars in the garage behind the main building."
SECRET = "The merger with Initech will be announced in October."
CAUSE = "The merger was delayed because Initech lost its licence."
SERVED = "endpoint:big"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(endpoints, "_failures", {})
    monkeypatch.setattr(scales, "SAMPLES", dict(list(scales.SAMPLES.items())[:4]))
    monkeypatch.setattr(scales, "_similarities", {})
    with model_server() as server:
        yield server


def served_by(server):
    return configured(embedding_url=server.url, embedding_model="big", embedding_api_key="k", reranking_url=server.url)


def test_passages_are_embedded_in_batches_and_come_back_in_order(server):
    texts = [f"room {number}" for number in range(endpoints.BATCH + 1)]
    with served_by(server):
        vectors = EndpointEmbedder(SERVED).embed_passages(texts)
    expected = inference.embedder(OTHER_EMBEDDER).embed_passage(texts[1])[:256]
    assert vectors[1] == pytest.approx(expected / np.linalg.norm(expected), abs=1e-6)
    sent = [(request["path"], request["model"], request["key"], len(request["input"])) for request in server.received]
    assert sent == [("/v1/embeddings", "big", "Bearer k", count) for count in (endpoints.BATCH, 1)]


@pytest.mark.parametrize("model", [None, "big"])
def test_either_kind_of_server_scores_on_the_local_rerankers_scale(server, model):
    question, texts = "Where can guests park?", [PARKING, SECRET]
    scores = scales.scale_reranker(EndpointReranker(server.url, model), DEFAULT_RERANKER).score_texts(question, texts)
    assert scores == pytest.approx([inference.reranker().score(question, text) for text in texts], abs=0.01)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((503, PARKING), "answered HTTP 503"),
        ((307, {}), "answered HTTP 307"),
        ((200, {"error": PARKING}), "gave a reply of another form"),
        ((200, {"data": []}), "did not answer once for each text"),
        ((200, {"data": [{"index": 0, "embedding": [0, 0]}]}), "gave a vector of zeros"),
    ],
)
def test_a_failure_names_its_cause_and_the_server_is_then_left_alone(server, reply, cause):
    server.forced = reply
    for _ in range(2):
        with served_by(server), pytest.raises(Unavailable, match=f"^The server at BRAIN_EMBEDDING_URL {cause}.$"):
            EndpointEmbedder(SERVED).embed_query(PARKING)
    assert len(server.received) == 1


def test_a_server_needs_a_model():
    with configured(embedding_url="http://127.0.0.1:1"), pytest.raises(Invalid, match="BRAIN_EMBEDDING_MODEL"):
        settings()


def test_text_above_the_ceiling_is_never_sent_and_all_is_found_even_in_an_outage(brain, server, monkeypatch):
    def understand(name, text, **scope):
        [artifact] = brain.register(brain.write(name, text), **scope)
        index(artifact["id"])
        while embed_next_slice(artifact["id"]):
            pass
        return artifact["id"]

    def ask(task):
        return context(Caller(OWNER), ContextRequest(task=task))

    def vectors():
        return dict(sql("SELECT model, count(*) FROM vectors GROUP BY model"))

    queued = []
    monkeypatch.setattr(reindex, "enqueue", lambda db, ids, stage: queued.extend(map(str, ids)))
    brain.owner.post("/glossary", entries=["takeover = Initech deal"], space="/acme", classification="confidential")
    with served_by(server):
        understand("site.md", PARKING)
        understand("plans.md", f"{SECRET} {CAUSE}", classification="confidential")
        propose(Caller(OWNER), Proposal(statement="Initech costs $4M.", space="/acme", classification="restricted"))
        assert vectors() == {SERVED: 1, DEFAULT_EMBEDDER: 2}
        assert ask("Where can visitors leave their cars?").evidence[0].quote == PARKING
        assert SECRET in ask("When will the merger, or takeover, be announced?").text
        ask("Who works at Initeck, and what does plans.md say?")
        [path] = why(Caller(OWNER), WhyRequest(node="The merger was delayed")).paths
        assert "Initech" in path[0].target.label  # which the walk went on to search for
        for field in ("input", "texts"):
            assert any(PARKING in text for request in server.received for text in request.get(field, []))
        assert "Initech" not in json.dumps(server.received)

        server.forced = 503, {}
        late = understand("lunch.md", "Lunch is served at noon.")
        pack = ask("When is lunch served?")
        assert pack.evidence[0].quote == "Lunch is served at noon."
        assert sum("answered HTTP 503" in warning for warning in pack.warnings) == 2
        reindex.resume_embedding()
        assert queued == []

        server.forced = None
        endpoints._failures.clear()
        reindex.resume_embedding()
        assert queued == [late]
        assert embed_next_slice(late)
        assert vectors() == {SERVED: 2, DEFAULT_EMBEDDER: 2}

    assert reindex.reindex(Caller(OWNER), reindex.Reindexing()).building == DEFAULT_EMBEDDER
    for id in queued:
        embed_next_slice(id)
    reindex.advance()
    assert vectors() == {DEFAULT_EMBEDDER: 4}
