"""Company Brain, with its defaults, over HTTP."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from benchmarks.bench import Bench, running
from benchmarks.labelled import Question
from benchmarks.peers.trial import BUDGET, Conversation, Place, Product


@dataclass
class CompanyBrain(Product):
    bench: Bench
    since: str = ""

    def load(self, conversations: Sequence[Conversation]) -> None:
        client = self.bench.client
        for conversation in conversations:
            client.post("/artifacts", uris=[str(conversation.folder)], space=conversation.space)
        self.since = client.post("/understand")["since"]
        self.bench.wait(self.since, "searchable")
        self.bench.wait_for_vectors()

    def finish(self) -> None:
        self.bench.wait(self.since)

    def search(self, question: Question) -> list[Place]:
        reply = self.bench.client.post("/search", query=question.text, space=question.space, limit=BUDGET)
        return [(result["uri"], result["locator"]) for result in reply["results"]]


@contextmanager
def started() -> Iterator[Product]:
    with running() as bench:
        yield CompanyBrain(bench)
