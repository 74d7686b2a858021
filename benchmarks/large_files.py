"""What large files cost: `python -m benchmarks.large_files append|log|workbook [SIZE]`.

Each run generates its file, and starts a brain of its own with one worker process. Memory is the peak resident size of
that process and its parsers together.
"""

import argparse
import json
import random
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path

from openpyxl import Workbook

from benchmarks.bench import Bench, running, timed
from brain.errors import Unavailable
from brain.runtime import worker

VOCABULARY = ["".join(random.Random(n).choices("aeioubcdfgklmnprst", k=3 + n % 7)) for n in range(20_000)]
FREQUENCIES = [1 / rank for rank in range(1, len(VOCABULARY) + 1)]
TOOL_RESULTS_PER_REQUEST = 38
REQUESTS_PER_SITTING = 5
VECTORS_AWAITED = 3000


def log_lines() -> Iterator[str]:
    """An agent at work: a request, many tool results of about 7 kB, and a reply. Sittings are an hour apart."""
    chance = random.Random(1)
    start = datetime(2026, 1, 5, tzinfo=UTC)
    words = chance.choices(VOCABULARY, FREQUENCIES, k=500_000)
    roles = ["user", *["tool"] * TOOL_RESULTS_PER_REQUEST, "assistant"]
    for number in count():
        role = roles[number % len(roles)]
        first = chance.randrange(len(words) - 1200)
        text = " ".join(words[first : first + (1200 if role == "tool" else 25)])
        said = start + timedelta(seconds=20 * number, hours=number // (len(roles) * REQUESTS_PER_SITTING))
        yield json.dumps({"timestamp": said.isoformat(), "role": role, "content": f"{text}."}) + "\n"


def write_log(path: Path, lines: Iterator[str], megabytes: int) -> Path:
    with path.open("w") as file:
        written = 0
        while written < megabytes * 1e6:
            written += file.write(next(lines))
    return path


def append(bench: Bench, size: int = 100) -> None:
    bench.wait(bench.start(write_log(bench.folder / "warm-up.jsonl", islice(log_lines(), 200), 1)))
    lines = log_lines()
    path = write_log(bench.folder / "agent.jsonl", lines, size)
    with bench.peak_memory():
        first = timed(f"understanding {size} MB", lambda: bench.wait(bench.start(path)))
    for _ in range(4):
        with path.open("a") as file:
            file.writelines(islice(lines, 10))
        later = timed("understanding 10 more lines", lambda: bench.wait(bench.client.post("/understand")["since"]))
        print(f"  {later / first:.2%} of the first reading")


def log(bench: Bench, size: int = 500) -> None:
    path = write_log(bench.folder / "agent.jsonl", log_lines(), size)
    with bench.peak_memory():
        timed(f"understanding {size} MB", lambda: bench.wait(bench.start(path)))
    print(f"passages: {bench.rows('passages')}")


def list_orders(size: int) -> Iterator[list[object]]:
    chance = random.Random(1)
    yield ["Order", "Customer", "Item", "Units", "Price"]
    for number in range(size):
        yield [f"A-{number}", *chance.choices(VOCABULARY, k=2), chance.randint(1, 40), chance.randint(5, 900)]


def write_workbook(path: Path, size: int) -> Path:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Orders")
    for row in list_orders(size):
        sheet.append(row)
    book.save(path)
    return path


def workbook(bench: Bench, size: int = 500_000) -> None:
    """It stops after the first vectors, since the rest take the same memory and a long time."""
    path = write_workbook(bench.folder / "orders.xlsx", size)
    with bench.peak_memory():
        since = bench.start(path)
        timed(f"indexing {size} rows", lambda: bench.wait(since, "searchable"))
        while bench.rows("vectors") < min(size, VECTORS_AWAITED):
            time.sleep(1)
    worker.daemon(bench.home).stop()
    [artifact] = bench.client.get("/artifacts")["artifacts"]
    last_row = {"sheet": "Orders", "range": f"A{size + 1}:E{size + 1}"}

    def quote() -> None:
        while True:
            with suppress(Unavailable):
                bench.client.post("/inspect", artifact_id=artifact["id"], locator=last_row)
                return
            time.sleep(1)

    timed("quoting the last row", quote)
    timed("quoting it again", quote)


def main() -> None:
    cases = {case.__name__: case for case in (append, log, workbook)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=cases)
    parser.add_argument("size", type=int, nargs="?", help="Megabytes of log, or rows of workbook.")
    arguments = parser.parse_args()
    with running(workers=1) as bench:
        cases[arguments.case](bench, *filter(None, [arguments.size]))


if __name__ == "__main__":
    main()
