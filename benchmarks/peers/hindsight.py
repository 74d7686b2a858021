"""Hindsight over HTTP, with its reranker and no language model: a bank for a conversation, a document for a turn."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2

from benchmarks.labelled import Question
from benchmarks.peers.sandbox import EMBEDDER, open_sandbox
from benchmarks.peers.trial import Conversation, Place, Product, place_of
from benchmarks.servers import HOST, free_port, listens, serving
from brain.client.transport import Json
from brain.runtime.daemon import Daemon

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
SETTINGS = {
    "HINDSIGHT_API_HOST": HOST,
    "HINDSIGHT_API_LLM_PROVIDER": "none",
    "HINDSIGHT_API_EMBEDDINGS_LOCAL_MODEL": EMBEDDER,
    "HINDSIGHT_API_RERANKER_LOCAL_MODEL": RERANKER,
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}


@dataclass
class Hindsight(Product):
    http: httpx2.Client

    def load(self, conversations: Sequence[Conversation]) -> None:
        with ThreadPoolExecutor() as pool:
            list(pool.map(self._retain, conversations))

    def search(self, question: Question) -> list[Place]:
        reply = self._post(question.space, "memories/recall", query=question.text)
        return [place_of(result["document_id"]) for result in reply["results"]]

    def _retain(self, conversation: Conversation) -> None:
        items = [
            {"content": f"{turn.speaker}: {turn.text}", "timestamp": turn.time, "document_id": turn.id}
            for turn in conversation.turns
        ]
        self._post(conversation.space, "memories", items=items)

    def _post(self, space: str, path: str, **body: object) -> Json:
        bank = space.rpartition("/")[2]
        return dict(self.http.post(f"/v1/default/banks/{bank}/{path}", json=body).raise_for_status().json())


@contextmanager
def started(venv: Path) -> Iterator[Product]:
    with open_sandbox(venv, EMBEDDER, RERANKER) as own:
        port = free_port()
        env = own.env | SETTINGS | {"HINDSIGHT_API_PORT": str(port), "HINDSIGHT_API_DATABASE_URL": own.database_url}
        with (
            serving(Daemon(own.home, "hindsight"), [venv / "bin/hindsight-api"], env) as server,
            httpx2.Client(base_url=f"http://{HOST}:{port}", timeout=None, trust_env=False) as http,
        ):
            server.wait_until(lambda: listens(port))
            yield Hindsight(http)
