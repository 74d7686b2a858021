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
        for each in conversations:
            client.post("/artifacts", uris=[str(each.folder)], space=each.space)
        self.since = client.post("/understand")["since"]
        self.bench.wait(self.since, "searchable")
        self.bench.wait_for_vectors()

    def finish(self) -> None:
        self.bench.wait(self.since)

    def search(self, question: Question) -> list[Place]:
        reply = self.bench.client.post("/search", query=question.text, space=question.space, limit=BUDGET)
        return [(each["uri"], each["locator"]) for each in reply["results"]]


@contextmanager
def started() -> Iterator[Product]:
    with running() as bench:
        yield CompanyBrain(bench)
