"""What every product is given, and the one way in which all are measured."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.labelled import Question
from brain.demo.writers import write_log
from connectors.locators import Locator

BUDGET = 10

Place = tuple[str, Locator]


@dataclass(frozen=True)
class Turn:
    id: str
    speaker: str
    time: str
    text: str


@dataclass(frozen=True)
class Conversation:
    """A folder with a JSONL file for each session."""

    space: str
    folder: Path
    turns: list[Turn]


class Product:
    def load(self, conversations: Sequence[Conversation]) -> None:
        """Return once every turn can be found by its words and by its vector."""
        raise NotImplementedError

    def finish(self) -> None:
        """Wait for whatever else the load began."""

    def search(self, question: Question) -> list[Place]:
        raise NotImplementedError


@dataclass(frozen=True)
class Figures:
    loaded_a_second: float
    finished_a_second: float
    seconds: list[float]
    recalls: list[float]


def measure(product: Product, conversations: Sequence[Conversation], questions: Sequence[Question]) -> Figures:
    turns = count_turns(conversations)
    started = time.perf_counter()
    product.load(conversations)
    loaded = time.perf_counter() - started
    product.finish()
    finished = time.perf_counter() - started
    seconds, recalls = zip(*(_ask(product, question) for question in questions), strict=True)
    return Figures(turns / loaded, turns / finished, list(seconds), list(recalls))


def warm_up(product: Product, folder: Path) -> None:
    """Get every process to load its models, on words that are not asked for again."""
    for years in range(2, 10):
        turns = [("Ana", "How long do we keep invoices?"), ("Ben", f"We decided to keep invoices for {years} years.")]
        write_log(folder / f"{years}.jsonl", datetime(2020, years, 1, tzinfo=UTC), turns)
    product.load([conversation_in(folder, "/warm/up")])
    product.finish()
    if not product.search(Question("How long were invoices kept in May 2020?", "/warm/up", [])):
        raise SystemExit(f"{type(product).__name__} did not find what it had just loaded")


def conversation_in(folder: Path, space: str) -> Conversation:
    turns = [turn for path in folder.glob("*.jsonl") for turn in _turns(path)]
    return Conversation(space, folder.resolve(), sorted(turns, key=lambda turn: turn.time))


def count_turns(conversations: Sequence[Conversation]) -> int:
    return sum(len(conversation.turns) for conversation in conversations)


def place_of(turn_id: str) -> Place:
    file, _, line = turn_id.rpartition(":")
    return file, {"lines": [int(line), int(line)]}


def _turns(path: Path) -> list[Turn]:
    rows = map(json.loads, path.read_bytes().splitlines())
    return [
        Turn(f"{path.parent.name}/{path.name}:{line}", row["name"], row["timestamp"], row["content"])
        for line, row in enumerate(rows, 1)
    ]


def _ask(product: Product, question: Question) -> tuple[float, float]:
    started = time.perf_counter()
    places = product.search(question)
    return time.perf_counter() - started, question.recall(places, BUDGET, one_is_enough=False)
