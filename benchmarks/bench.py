"""A brain of a benchmark's own, which this process can also call directly."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

import psutil
from sqlalchemy import text

from brain.client import Client, Json
from brain.home import Home
from brain.runtime import databases, stack, worker
from brain.settings import settings
from brain.store.postgres import connection

INDEX_TABLES = ("passages", "postings", "vectors", "sketches")


@dataclass
class Bench:
    home: Home
    client: Client
    folder: Path

    def start(self, path: Path, space: str | None = None) -> str:
        self.client.post("/artifacts", uris=[str(path)], space=space)
        return str(self.client.post("/understand")["since"])

    def wait(self, since: str, until: str = "finished") -> None:
        while (state := self.client.post("/understand/progress", since=since))[until] < state["total"]:
            time.sleep(0.2)
        if failed := [artifact["reason"] for artifact in state["artifacts"] if artifact["status"] == "failed"]:
            raise SystemExit(failed[0])

    def wait_for_vectors(self) -> None:
        """For a corpus without tool output, in which every passage gets one."""
        passages = self.rows("passages")
        while self.rows("vectors") < passages:
            time.sleep(0.1)

    def load(self, path: Path, space: str | None = None) -> None:
        self.wait(self.start(path, space))

    def execute(self, statement: str) -> list[tuple]:
        with connection() as db:
            result = db.execute(text(statement))
            return [tuple(row) for row in result] if result.returns_rows else []

    def rows(self, table: str) -> int:
        return self.execute(f"SELECT count(*) FROM {table}")[0][0]

    def bytes_a_passage(self) -> float:
        tables = " + ".join(f"pg_total_relation_size('{name}')" for name in INDEX_TABLES)
        return self.execute(f"SELECT {tables}")[0][0] / self.rows("passages")

    def memory(self) -> int:
        """The whole stack's proportional set size, in which what processes share counts once."""
        leaders = [psutil.Process(process.pid) for process in stack.status(self.home).processes]
        family = [process for leader in leaders for process in (leader, *leader.children(recursive=True))]
        return sum(process.memory_full_info().pss for process in family)

    def warm_up(self) -> None:
        """Have every worker process load its models and start its parser, and leave the brain empty."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        for number in range(4 * (os.cpu_count() or 1)):
            (folder / f"{number}.md").write_text(f"We decided that refunds take {number} days.")
        self.load(folder, "/warming")
        self.execute("DELETE FROM artifacts; DELETE FROM memories")

    @contextmanager
    def peak_memory(self) -> Iterator[None]:
        """Of one worker process and its parsers."""
        peak = 0
        finished = Event()

        def sample() -> None:
            nonlocal peak
            while not finished.wait(0.2):
                with suppress(psutil.Error):
                    for child in worker.pool(self.home):
                        peak = max(peak, sum(process.memory_info().rss for process in (child, *child.children())))

        Thread(target=sample, daemon=True).start()
        try:
            yield
        finally:
            finished.set()
            print(f"peak memory: {peak / 1e6:.0f} MB")


@contextmanager
def running(home_path: Path | None = None, **configured: object) -> Iterator[Bench]:
    """With `home_path`, the brain is kept for another run."""
    for name in ("DATABASE_URL", "REDIS_URL", "SOURCES", "URL", "TOKEN"):
        os.environ.pop(f"BRAIN_{name}", None)
    os.environ |= {f"BRAIN_{name.upper()}": str(value) for name, value in configured.items()}
    with tempfile.TemporaryDirectory() as own, tempfile.TemporaryDirectory() as folder:
        home = Home((home_path or Path(own)).resolve())
        try:
            client = Client(str(stack.up(home).url), home.token_file.read_text().strip())
            servers = databases.start(home)
            os.environ |= {"BRAIN_DATABASE_URL": servers.database_url, "BRAIN_REDIS_URL": servers.redis_url}
            settings.cache_clear()
            yield Bench(home, client, Path(folder).resolve())
        finally:
            stack.down(home)


def call_tool(client: Client, name: str, **arguments: object) -> Json:
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    reply = client.request("POST", "/mcp", message)
    if "error" in reply or reply["result"].get("isError"):
        raise SystemExit(str(reply))
    return reply


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def timed(label: str, work: Callable[[], object]) -> float:
    seconds = seconds_of(work)
    print(f"{label}: {seconds:.2f} s", flush=True)
    return seconds
