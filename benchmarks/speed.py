"""Speed, each figure beside its yardstick: `python -m benchmarks.speed serving SET` or `words FOLDER_OF_PDFS`."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pypdfium2

from benchmarks.bench import Bench, running, seconds_of, timed
from benchmarks.labelled import Question, questions_of, start_loading
from brain import inference
from brain.runtime import stack
from connectors import registry
from connectors.base import Passage, Source

CLIENTS, CALLS = 16, 64


def serving(bench: Bench, folder: Path) -> None:
    questions = questions_of(folder)[::5]
    first = timed("loading", lambda: bench.wait(start_loading(bench, folder)))
    vectors = bench.rows("vectors")
    print(f"  {vectors / first:.0f} passages a second, {vectors / first / _bare_rate(folder):.2f} of the bare model")
    again = timed("understanding, with nothing changed", lambda: bench.wait(bench.client.post("/understand")["since"]))
    print(f"  {again / first:.4f} of the first run")
    print(f"index: {bench.bytes_a_passage():.0f} bytes a passage")

    alone = _throughput(bench, questions, clients=1)
    print(f"one MCP client, idle server: {alone:.1f} searches a second")
    print(f"idle memory: {_memory(bench) / 1e6:.0f} MB")
    command, typer = (_median_run(bench, *each) for each in (("-m", "brain", "whoami"), ("-c", "import typer")))
    print(f"a CLI call: {command * 1000:.0f} ms, {command / typer:.1f} times importing Typer")

    bench.execute("DELETE FROM vectors WHERE part_id % 2 = 0")
    ids = [each["id"] for each in bench.client.items("/artifacts", "artifacts", limit=10_000)]
    since = bench.client.post("/understand", ids=ids)["since"]
    together = _throughput(bench, questions, clients=CLIENTS)
    loading = bench.client.post("/understand/progress", since=since)["built"] is None
    print(
        f"{CLIENTS} MCP clients, {'during a load' if loading else 'after the load'}: {together:.1f} searches a second"
    )


def words(bench: Bench, folder: Path) -> None:
    def extract() -> None:
        for path in sorted(folder.glob("*.pdf")):
            for page in pypdfium2.PdfDocument(path):
                page.get_textpage().get_text_bounded()

    bare = timed("bare pypdfium2", extract)
    ours = timed("searchable by words", lambda: bench.wait(bench.start(folder.resolve()), "searchable"))
    print(f"  {ours / bare:.2f} times")


def _bare_rate(folder: Path) -> float:
    """Passages a second, for the model alone on every core, over a sample of the corpus."""
    texts = []
    for path in sorted((folder / "corpus").rglob("*.jsonl"))[::5]:
        with path.open("rb") as stream:
            passages = [item for item in registry.read(Source(path.name, stream)) if isinstance(item, Passage)]
        texts += [f"{passage.turn.speaker}: {passage.text}" for passage in passages if passage.turn]
    embed = inference.embedder().embed_passage
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return len(texts) / seconds_of(lambda: list(pool.map(embed, texts)))


def _throughput(bench: Bench, questions: list[Question], *, clients: int) -> float:
    def call(question: Question) -> None:
        params = {"name": "brain_search", "arguments": {"query": question.text, "space": question.space}}
        reply = bench.client.request(
            "POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        )
        if reply["result"].get("isError"):
            raise SystemExit(reply["result"]["content"][0]["text"])

    with ThreadPoolExecutor(clients) as pool:
        return CALLS / seconds_of(lambda: list(pool.map(call, questions[:CALLS])))


def _memory(bench: Bench) -> int:
    """Proportional set size, so that what processes share counts once."""
    time.sleep(1)
    leaders = [psutil.Process(each.pid) for each in stack.status(bench.home).processes]
    return sum(each.memory_full_info().pss for leader in leaders for each in (leader, *leader.children(recursive=True)))


def _median_run(bench: Bench, *arguments: str) -> float:
    def run() -> None:
        env = os.environ | {"BRAIN_HOME": str(bench.home.path)}
        subprocess.run([sys.executable, *arguments], env=env, check=True, capture_output=True)

    return statistics.median(seconds_of(run) for _ in range(11))


def main() -> None:
    cases = {case.__name__: case for case in (serving, words)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=cases)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--home", type=Path, help="Keep the index here.")
    arguments = parser.parse_args()
    with running(arguments.home) as bench:
        cases[arguments.case](bench, arguments.folder)


if __name__ == "__main__":
    main()
