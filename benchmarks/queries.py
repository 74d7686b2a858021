"""What SQL over a large table costs: `python -m benchmarks.queries [ROWS]`.

A cold query is compared with a bare read of the file: `csv.reader`, or openpyxl's read-only pass. A warm one is
compared with a pack over the demo's files. All are processor time, of this process and its parsers.

To spare the time that indexing takes, the brain reads only the first rows, and is then told the whole file's digest.
"""

import csv
import hashlib
import random
import statistics
import sys
from collections import deque
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import psutil
from openpyxl import Workbook, load_workbook

from benchmarks.bench import Bench, running
from brain.access.caller import OWNER, Caller
from brain.demo.company import QUESTION, write_company
from brain.packs.context import context
from brain.packs.views import ContextRequest
from brain.tables.query import Query, query

SQL = "SELECT Country, sum(Amount) FROM t GROUP BY Country"
COUNTRIES = ["Norway", "Kenya", "Chile", "Japan"]


def write_orders(path: Path, count: int) -> None:
    chance = random.Random(1)
    rows: list[list[object]] = [["Order", "Date", "Country", "Product", "Units", "Amount"]]
    for number in range(count):
        day, product = date(2024, 1, 1) + timedelta(chance.randrange(700)), f"Item {chance.randrange(300)}"
        figures = [chance.randrange(50), chance.randrange(999_999) / 100]
        rows.append([f"A{number}", day, chance.choice(COUNTRIES), product, *figures])
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        book = Workbook(write_only=True)
        deque(map(book.create_sheet("Orders").append, rows), 0)
        book.save(path)


def read_bare(path: Path) -> None:
    if path.suffix == ".csv":
        with path.open(newline="") as file:
            list(csv.reader(file))
    else:
        with closing(load_workbook(path, read_only=True)) as book:
            deque(book["Orders"].values, 0)


def count_seconds(work: Callable[[], object]) -> float:
    def spent() -> float:
        parsers = [child for child in psutil.Process().children() if "brain.parsers.tasks" in child.cmdline()]
        return sum(sum(process.cpu_times()[:2]) for process in [psutil.Process(), *parsers])

    before = spent()
    work()
    return spent() - before


def measure(bench: Bench, path: Path, rows: int, pack: float) -> None:
    def run_query() -> None:
        query(Caller(OWNER), Query(tables={"t": path.name}, sql=SQL))

    write_orders(path, 10)
    bench.load(path, "/orders")
    run_query()  # a parser process starts, and loads its libraries
    write_orders(path, rows)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    bench.execute(f"UPDATE artifacts SET revision = decode('{digest}', 'hex') WHERE name = '{path.name}'")
    bare, cold = count_seconds(lambda: read_bare(path)), count_seconds(run_query)
    warm = statistics.median(count_seconds(run_query) for _ in range(5))
    print(f"{path.name}: bare read {bare:.2f} s, cold query {cold:.2f} s ({cold / bare:.1f} times)")
    print(f"{path.name}: warm query {warm:.2f} s, a pack {pack:.2f} s ({warm / pack:.1f} times)")


def main(rows: int = 100_000) -> None:
    with running() as bench:
        write_company(bench.folder / "acme")
        bench.load(bench.folder / "acme", "/acme")
        tasks = [ContextRequest(task=f"{QUESTION} {'please ' * run}") for run in range(5)]
        pack = statistics.median(count_seconds(lambda task=task: context(Caller(OWNER), task)) for task in tasks)
        for name in ("orders.csv", "orders.xlsx"):
            measure(bench, bench.folder / name, rows, pack)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
