"""Every feature through every door: `python -m benchmarks.doors SET [--against BRAIN]`.

SET is a labelled set, and BRAIN is another release's command, which does the same work first. Only public commands and
routes are used. Each door is given other questions than the doors before it, so a quote is cached only as often as it
would be in use. The console calls the HTTP routes.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.bench import call_tool, seconds_of
from benchmarks.labelled import Question, questions_of
from brain.client import Client, Json

ASKED, ASKED_OF_SLOW = 40, 10
CLIENTS, CALLS = 16, 160


@dataclass
class Installation:
    command: Sequence[str]
    home: Path
    seconds: dict[str, float] = field(default_factory=dict)

    def run(self, *arguments: object, stdin: str = "") -> str:
        env = {name: value for name, value in os.environ.items() if name not in ("BRAIN_URL", "BRAIN_TOKEN")}
        env |= {"BRAIN_HOME": str(self.home), "BRAIN_RATE_LIMIT": "1000000"}
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, env=env, input=stdin, capture_output=True, text=True, check=True).stdout

    @cached_property
    def client(self) -> Client:
        return Client(json.loads(self.run("status", "--json"))["url"], self.run("token", "create").strip())

    def time(self, label: str, work: Callable[[], object]) -> None:
        self.seconds[label] = seconds_of(work)

    def time_median(self, label: str, ask: Callable[[Question], object], questions: Sequence[Question]) -> None:
        self.seconds[label] = median(seconds_of(ask, question) for question in questions)


def measure(brain: Installation, folder: Path, *, is_other_release: bool) -> None:
    brain.time("from an empty home to the demo's pack", partial(brain.run, "demo", "--json"))
    labelled = questions_of(folder)
    random.Random(0).shuffle(labelled)
    for space in {question.space for question in labelled}:
        brain.run("register", folder / "corpus" / space.removeprefix(f"/{folder.name}").lstrip("/"), "--space", space)
    brain.time("understand", partial(brain.run, "understand"))
    questions = cycle(labelled)
    for label, ask, count in [*_list_doors(brain), *(() if is_other_release else _list_newer_doors(brain))]:
        brain.time_median(label, ask, list(islice(questions, count)))
    with ThreadPoolExecutor(CLIENTS) as pool:
        asked = list(islice(cycle(labelled), CALLS))
        brain.time(f"{CALLS} searches by {CLIENTS} MCP clients", lambda: list(pool.map(_search_by_mcp(brain), asked)))
    brain.run("down")
    brain.time("from `brain down` to a pack", partial(brain.run, "context", labelled[0].text))


def _search_by_mcp(brain: Installation) -> Callable[[Question], Json]:
    return lambda asked: call_tool(brain.client, "brain_search", query=asked.text, space=asked.space)


def _list_doors(brain: Installation) -> Iterator[tuple[str, Callable[[Question], object], int]]:
    post, get = brain.client.post, brain.client.get

    def prompt(asked: Question) -> str:
        event = {"hook_event_name": "UserPromptSubmit", "prompt": asked.text}
        return brain.run("hook", "claude-code", stdin=json.dumps(event))

    yield "search, HTTP", lambda asked: post("/search", query=asked.text, space=asked.space), ASKED
    yield "pack, HTTP", lambda asked: post("/context", task=asked.text, space=asked.space), ASKED
    yield "search, MCP", _search_by_mcp(brain), ASKED
    yield "pack, MCP", lambda asked: call_tool(brain.client, "brain_context", task=asked.text, space=asked.space), ASKED
    yield "search, CLI", lambda asked: brain.run("search", asked.text, "--space", asked.space), ASKED_OF_SLOW
    yield "pack, CLI", lambda asked: brain.run("context", asked.text, "--space", asked.space), ASKED_OF_SLOW
    yield "pack, hook", prompt, ASKED_OF_SLOW
    yield "memories, HTTP", lambda asked: get("/memories", space=asked.space), ASKED_OF_SLOW
    yield "timeline, HTTP", lambda asked: get("/timeline", space=asked.space), ASKED_OF_SLOW


def _list_newer_doors(brain: Installation) -> Iterator[tuple[str, Callable[[Question], object], int]]:
    post, get = brain.client.post, brain.client.get

    def grep(asked: Question) -> Json:
        return post("/search", query=max(asked.text.split(), key=len), exact=True, space=asked.space)

    yield "ask, HTTP", lambda asked: post("/ask", question=asked.text, space=asked.space), ASKED_OF_SLOW
    yield "grep, HTTP", grep, ASKED_OF_SLOW
    yield "ls, HTTP", lambda asked: get("/browse", space=asked.space), ASKED_OF_SLOW
    yield "tables, HTTP", lambda asked: get("/tables", space=asked.space), ASKED_OF_SLOW


def time_release(command: Sequence[str], folder: Path, *, is_other_release: bool = False) -> dict[str, float]:
    with TemporaryDirectory() as home:
        brain = Installation(command, Path(home))
        try:
            measure(brain, folder.resolve(), is_other_release=is_other_release)
        finally:
            brain.run("down")
    return brain.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--against", metavar="BRAIN", help="The `brain` command of another release.")
    arguments = parser.parse_args()
    theirs = time_release([arguments.against], arguments.set, is_other_release=True) if arguments.against else {}
    for label, seconds in time_release([sys.executable, "-m", "brain"], arguments.set).items():
        beside = f"{theirs[label] * 1000:>10,.0f} ms{seconds / theirs[label]:>7.2f}" if label in theirs else ""
        print(f"{label:<40}{seconds * 1000:>10,.0f} ms{beside}")


if __name__ == "__main__":
    main()
