"""mem0 on pgvector, with no language model: a user for a conversation, a memory for a turn.

Given a batch, mem0 still embeds and saves one turn at a time. So that it uses every core, as our workers do, the turns
are dealt out to a process for each core.
"""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from benchmarks.labelled import Question
from benchmarks.peers.sandbox import EMBEDDER, Sandbox, open_sandbox
from benchmarks.peers.trial import BUDGET, Conversation, Place, Product, Turn, place_of
from benchmarks.servers import HOST, free_port

RELAY = Path(__file__).with_name("mem0_relay.py")

Relay = subprocess.Popen[str]


@dataclass
class Mem0(Product):
    relays: list[Relay]
    places: dict[str, Place] = field(default_factory=dict)

    def load(self, conversations: Sequence[Conversation]) -> None:
        def add_share(number: int) -> None:
            for conversation in conversations:
                self._add(self.relays[number], conversation.space, conversation.turns[number :: len(self.relays)])

        with ThreadPoolExecutor(len(self.relays)) as pool:
            list(pool.map(add_share, range(len(self.relays))))

    def search(self, question: Question) -> list[Place]:
        ids = _call(self.relays[0], "search", query=question.text, filters={"user_id": question.space}, top_k=BUDGET)
        return [self.places[id] for id in ids]

    def _add(self, relay: Relay, user: str, turns: Sequence[Turn]) -> None:
        ids = _call(relay, "add", messages=[_message(turn) for turn in turns], user_id=user, infer=False)
        self.places |= {id: place_of(turn.id) for id, turn in zip(ids, turns, strict=True)}


@contextmanager
def started(venv: Path) -> Iterator[Product]:
    with open_sandbox(venv, EMBEDDER) as own, ExitStack() as stack:
        relays = [stack.enter_context(_relay(venv, own, number)) for number in range(os.cpu_count() or 1)]
        for relay in relays:  # one by one, since the first call creates the table
            _call(relay, "search", query="ready", filters={"user_id": "nobody"})
        yield Mem0(relays)


def _relay(venv: Path, own: Sandbox, number: int) -> Relay:
    store = {"connection_string": own.database_url, "embedding_model_dims": 384}
    configuration = {
        "vector_store": {"provider": "pgvector", "config": store},
        "embedder": {"provider": "huggingface", "config": {"model": EMBEDDER}},
        "llm": {"provider": "openai", "config": {"api_key": "none", "openai_base_url": f"http://{HOST}:{free_port()}"}},
    }
    env = own.env | {"MEM0_TELEMETRY": "False", "MEM0_DIR": f"{own.home.path}/mem0-{number}", "OMP_NUM_THREADS": "1"}
    command = [str(venv / "bin/python"), "-I", str(RELAY), json.dumps(configuration)]
    return subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _call(relay: Relay, method: str, **arguments: object) -> list[str]:
    print(json.dumps([method, arguments]), file=relay.stdin, flush=True)
    if not (reply := relay.stdout and relay.stdout.readline()):
        raise SystemExit("mem0 stopped")
    return list(json.loads(reply))


def _message(turn: Turn) -> dict[str, str]:
    """mem0 ranks by the text alone, so the speaker and the date go into it."""
    day = datetime.fromisoformat(turn.time)
    return {"role": "user", "name": turn.speaker, "content": f"{turn.speaker}, {day.day} {day:%B %Y}: {turn.text}"}
