"""Speed, each figure beside its yardstick: `python -m benchmarks.speed CASE FOLDER`.

`loading`, `serving` and `growth` take a labelled set of conversations, and `words` a folder of PDFs.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from tempfile import mkdtemp

import pypdfium2

from benchmarks.bench import Bench, call_tool, running, seconds_of, timed
from benchmarks.labelled import Question, questions_of, start_loading
from brain import inference
from connectors import registry
from connectors.base import Passage, Source

CLIENTS, CALLS = 16, 160


def loading(bench: Bench, folder: Path) -> None:
    bench.warm_up()
    bare = _bare_rate(folder)
    started = time.perf_counter()
    since = start_loading(bench, folder)
    bench.wait(since, "searchable")
    searchable = time.perf_counter()
    early = bench.rows("vectors")
    total = bench.rows("passages")
    bench.wait_for_vectors()
    embedded = time.perf_counter()
    bench.wait(since)
    first = time.perf_counter() - started
    print(f"the bare model: {bare:.0f} passages a second")
    for label, rate in {
        "embedding": (total - early) / (embedded - searchable),
        "words and vectors": total / (embedded - started),
        "with episodes and memories": total / first,
    }.items():
        print(f"{label}: {rate:.0f} passages a second, {rate / bare:.2f} of the bare model")
    again = timed("understanding, with nothing changed", lambda: bench.wait(bench.client.post("/understand")["since"]))
    print(f"  {again / first:.4f} of the first run")
    print(f"index: {bench.bytes_a_passage():.0f} bytes a passage")


def serving(bench: Bench, folder: Path) -> None:
    questions = list(islice(cycle(questions_of(folder)[::10]), CALLS))
    bench.wait(start_loading(bench, folder))
    _throughput(bench, questions, clients=CLIENTS)  # so that every round finds its quotes cached
    print(f"one MCP client, idle server: {_throughput(bench, questions, clients=1):.1f} searches a second")
    print(f"idle memory: {bench.memory() / 1e6:.0f} MB")
    command = _median_run(bench, "-m", "brain", "whoami")
    typer = _median_run(bench, "-c", "import typer")
    print(f"a CLI call: {command * 1000:.0f} ms, {command / typer:.1f} times importing Typer")

    since = bench.start(shutil.copytree(folder / "corpus", bench.folder / "again"), "/again")
    together = _throughput(bench, questions, clients=CLIENTS)
    if bench.client.post("/understand/progress", since=since)["built"]:
        raise SystemExit("the load ended before the clients did")
    print(f"{CLIENTS} MCP clients, during a load: {together:.1f} searches a second")


def growth(bench: Bench, folder: Path) -> None:
    """A tenth of the logs and then all of them, first as they are and then joined into one."""
    logs = [path.read_bytes() for path in sorted((folder / "corpus").rglob("*.jsonl"))]
    tenth = logs[::10]
    for shape, inputs in {"files": (tenth, logs), "one file": ([b"".join(tenth)], [b"".join(logs)])}.items():
        small, large = (_load_alone(bench, contents) for contents in inputs)
        larger = sum(map(len, logs)) / sum(map(len, tenth))
        print(f"{shape}: {larger:.1f} times the input takes {large / small:.1f} times as long")


def words(bench: Bench, folder: Path) -> None:
    def extract() -> None:
        for path in sorted(folder.glob("*.pdf")):
            for page in pypdfium2.PdfDocument(path):
                page.get_textpage().get_text_bounded()

    bare = timed("bare pypdfium2", extract)
    ours = timed("searchable by words", lambda: bench.wait(bench.start(folder.resolve()), "searchable"))
    print(f"  {ours / bare:.2f} times")


def _load_alone(bench: Bench, contents: list[bytes]) -> float:
    bench.warm_up()
    folder = Path(mkdtemp(dir=bench.folder))
    for number, content in enumerate(contents):
        (folder / f"{number}.jsonl").write_bytes(content)
    with bench.peak_memory():
        return timed(f"{len(contents)} files, {sum(map(len, contents)):,} bytes", lambda: bench.load(folder))


def _bare_rate(folder: Path) -> float:
    """Passages a second, for the model alone on every core, over every other passage of the corpus."""
    texts = []
    for path in sorted((folder / "corpus").rglob("*.jsonl")):
        with path.open("rb") as stream:
            passages = [item for item in registry.read(Source(path.name, stream)) if isinstance(item, Passage)]
        texts += [f"{passage.turn.speaker}: {passage.text}" for passage in passages if passage.turn]
    embed, sample = inference.embedder().embed_passage, texts[::2]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return len(sample) / seconds_of(lambda: list(pool.map(embed, sample)))


def _throughput(bench: Bench, questions: list[Question], *, clients: int) -> float:
    def call(question: Question) -> None:
        call_tool(bench.client, "brain_search", query=question.text, space=question.space)

    with ThreadPoolExecutor(clients) as pool:
        return len(questions) / seconds_of(lambda: list(pool.map(call, questions)))


def _median_run(bench: Bench, *arguments: str) -> float:
    def run() -> None:
        env = os.environ | {"BRAIN_HOME": str(bench.home.path)}
        subprocess.run([sys.executable, *arguments], env=env, check=True, capture_output=True)

    return statistics.median(seconds_of(run) for _ in range(11))


def main() -> None:
    cases = {case.__name__: case for case in (loading, serving, growth, words)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=cases)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    with running() as bench:
        cases[arguments.case](bench, arguments.folder)


if __name__ == "__main__":
    main()
