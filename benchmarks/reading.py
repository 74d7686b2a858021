"""What the readers cost, in processor time and with no brain: `python -m benchmarks.reading rows|pages FOLDER`.

`rows` writes a workbook and a CSV file of 500,000 rows into the folder, unless they are there. `pages` reads its PDFs.
"""

import argparse
import csv
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

import pypdfium2

from benchmarks.large_files import list_orders, write_workbook
from connectors import registry
from connectors.base import Passage, Place, Source

ROWS = 500_000
ROWS_READ = 50_000
PAGES_QUOTED = 4

T = TypeVar("T")


def rows(folder: Path) -> None:
    book, sheet = folder / "orders.xlsx", folder / "orders.csv"
    if not book.exists():
        write_workbook(book, ROWS)
    with sheet.open("w", newline="") as file:
        csv.writer(file).writerows(list_orders(ROWS))
    last = ROWS + 1
    for path, locator in {
        book: {"sheet": "Orders", "range": f"A{last}:E{last}"},
        sheet: {"rows": [last, last]},
    }.items():
        seconds, reached = _time(partial(next, islice(_read(path), ROWS_READ, None)))
        print(f"{path.name}: {ROWS_READ / seconds:,.0f} rows read a second")
        # The index would hold the same offset for every later row of this table.
        seconds, [quote] = _time(partial(_quote, path, Place(locator, reached.offset)))
        print(f"  the last row quoted in {seconds:.2f} s: {quote.text}")


def pages(folder: Path) -> None:
    bare, ours, quotes = 0.0, 0.0, []
    for path in sorted(folder.glob("*.pdf")):
        bare += _time(partial(_extract, path))[0]
        seconds, passages = _time(partial(list, _read(path)))
        ours += seconds
        places = [Place(passage.locator, passage.offset) for passage in passages[:: len(passages) // PAGES_QUOTED + 1]]
        quotes += [_time(partial(_quote, path, place))[0] for place in places]
    print(f"reading: {ours:.1f} s, {ours / bare:.2f} times bare pypdfium2")
    print(f"quoting a page: {statistics.median(quotes):.3f} s at the median, and {max(quotes):.3f} s at most")


def _read(path: Path) -> Iterator[Passage]:
    with path.open("rb") as stream:
        yield from (item for item in registry.read(Source(path.name, stream)) if isinstance(item, Passage))


def _quote(path: Path, place: Place) -> list[Passage]:
    with path.open("rb") as stream:
        return list(registry.reread(Source(path.name, stream), [place]))


def _extract(path: Path) -> None:
    for page in pypdfium2.PdfDocument(path):
        page.get_textpage().get_text_bounded()


def _time(work: Callable[[], T]) -> tuple[float, T]:
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def main() -> None:
    cases = {case.__name__: case for case in (rows, pages)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=cases)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    cases[arguments.case](arguments.folder)


if __name__ == "__main__":
    main()
