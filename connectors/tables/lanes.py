"""Find where tables stand side by side.

An empty column parts two tables when each side is at least two columns wide and the right side has its own row labels
or its own length. Otherwise it is a spacer inside one table, as in most financial statements.
"""

from collections.abc import Iterable, Iterator, Set
from itertools import pairwise

from connectors.tables.grid import Kind, Row


def lane_starts(rows: Iterable[Row], hidden_columns: Set[int]) -> list[int]:
    """The first column of each table after the leftmost, in the first block of rows that looks like a table."""
    block = _first_block(rows)
    used = sorted({n for row in block for cell in row.cells for n in range(cell.left, cell.right + 1)})
    starts = [b for a, b in pairwise(used) if any(n not in hidden_columns for n in range(a + 1, b))]
    found: list[int] = []
    for start, end in pairwise([*starts, used[-1] + 1] if starts else []):
        left = list(within(block, found[-1] if found else 1, start))
        if _stand_apart(left, list(within(block, start, end))):
            found.append(start)
    return found


def within(rows: Iterable[Row], start: int, end: int) -> Iterator[Row]:
    """The rows, cut to the cells that begin from `start` and before `end`. A row with none there is a gap."""
    skipped = False
    for row in rows:
        if cells := [cell for cell in row.cells if start <= cell.left < end]:
            yield Row(row.number, cells, row.after_gap or skipped)
        skipped = not cells


def _first_block(rows: Iterable[Row]) -> list[Row]:
    block: list[Row] = []
    for row in rows:
        if row.after_gap and len(block) > 1:
            break
        if not row.is_lone:
            block.append(row)
    return block


def _stand_apart(left: list[Row], right: list[Row]) -> bool:
    left, right = ([row for row in side if not row.is_lone] for side in (left, right))
    if len(left) < 2 or len(right) < 2:
        return False
    labels = [row.cells[0] for row in right[1:]]
    has_labels = 2 * sum(cell.kind in (Kind.WORDS, Kind.PERIOD) for cell in labels) > len(labels)
    return has_labels or right[-1].number > left[-1].number or left[-1].number - right[-1].number > 1
