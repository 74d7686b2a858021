"""Find the rows of a table that only add up other rows, so that a sum does not count them twice.

A word is not enough, since a supplier may be called Total. Nor is arithmetic, since 1 and 2 may be followed by 3. A row
is a total if one of these holds:

1. Its label is only a word for a total, and it does not look like one more record in the middle of the table.
2. Its label has such a word, as in `North total`, or it has no label. It also adds up rows above or below it.
3. It adds up the rows that are indented under it.
4. It is the first or last row, whatever its language, and adds up all the others in more than chance would.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, takewhile

_WORDS = (
    r"(?:grand|sub)?[- ]?totals?|sum|totaa?l[et]?|totales|totaux|sous-total|(?:zwischen|gesamt)?summe|(?:ins)?gesamt"
    r"|summa|suma|celkem|razem|yhteensä|i alt|toplam|итого|всего|合計|合计|小計|小计|総計|总计|합계|소계"
)
_HAS_WORD = re.compile(rf"^(?:all|overall)\b|\b(?:{_WORDS})\b", re.IGNORECASE)
_ONLY_WORD = re.compile(rf"^\W*(?:{_WORDS})(?: ?\(.*\))?\W*$", re.IGNORECASE)
_LONGEST_LABEL = 80


@dataclass(frozen=True, slots=True)
class Row:
    """`labels` are its cells that hold no figure, and `figures` has a place for each column of figures."""

    labels: Sequence[str]
    figures: Sequence[float | None]
    parents: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Totals:
    """Indexes of rows. One that is `doubtful` reads as a total or heads a group, but does not add up, so it is kept."""

    certain: list[int]
    doubtful: list[int]


def find_totals(rows: Sequence[Row]) -> Totals:
    if len(rows) < 2 or not rows[0].figures:
        return Totals([], [])
    usual = sorted(len(row.labels) for row in rows)[len(rows) // 2]
    named = {index for index, row in enumerate(rows) if _is_named(row, usual)}
    bare = {index for index, row in enumerate(rows) if usual and not row.labels}
    heads = {index for index in range(len(rows) - 1) if _is_under(rows[index + 1], rows[index])}
    certain = {index for index in heads if _adds_up_children(rows, index)}
    certain |= {index for index in named if _is_plainly_total(rows, index, usual)}

    candidates = certain | named | bare
    sums = _RunningSums(rows, without=candidates)
    edges = [-1, *sorted(candidates), len(rows)]
    adding_up = set()
    for before, index, after in zip(edges, edges[1:], edges[2:], strict=False):
        stretches = [(before + 1, index), (0, index), (index + 1, after), (index + 1, len(rows))]
        is_sparse = index in named and len(rows[index].labels) < usual
        if any(sums.count_matches(rows[index], *stretch, least=1 if is_sparse else 2) for stretch in stretches):
            adding_up.add(index)
    # Among many records that merely lack a name, a few add up by chance.
    certain |= adding_up if 2 * len(bare & adding_up) >= len(bare) else adding_up - bare

    for index, others in (0, (1, len(rows))), (len(rows) - 1, (0, len(rows) - 1)):
        if sums.count_matches(rows[index], *others, least=3) + (len(rows[index].labels) < usual) > 1:
            certain.add(index)
    return Totals(sorted(certain), sorted((heads | named) - certain))


def _is_named(row: Row, usual: int) -> bool:
    """In a full record, the word is more likely part of a name or a description."""
    is_record = len(row.labels) >= max(usual, 2)
    return any(_is_match(_ONLY_WORD if is_record else _HAS_WORD, label) for label in row.labels)


@lru_cache(maxsize=4096)
def _is_match(pattern: re.Pattern[str], label: str) -> bool:
    return len(label) <= _LONGEST_LABEL and bool(pattern.search(label))


def _is_plainly_total(rows: Sequence[Row], index: int, usual: int) -> bool:
    """Such a row need not add up: some of its rows may be hidden, or its figures rounded or out of date."""
    labels = rows[index].labels
    words = [label for label in labels if _is_match(_ONLY_WORD, label)]
    is_at_end = index == len(rows) - 1
    if 2 * len(labels) <= usual:
        return bool(words) or (is_at_end and len(labels) == 1)
    return bool(words) and ((is_at_end and len(labels) == 1) or words[0].casefold().startswith(("sub", "grand")))


def _is_under(row: Row, head: Row) -> bool:
    path = (*head.parents, *head.labels[:1])
    return bool(head.labels) and row.parents[: len(path)] == path


def _adds_up_children(rows: Sequence[Row], index: int) -> bool:
    head = rows[index]
    below = takewhile(lambda row: _is_under(row, head), (rows[at] for at in range(index + 1, len(rows))))
    children = [row for row in below if len(row.parents) == len(head.parents) + 1]
    return bool(_RunningSums(children).count_matches(head, 0, len(children), least=1))


class _RunningSums:
    def __init__(self, rows: Sequence[Row], without: Iterable[int] = ()) -> None:
        left_out = set(without)
        blank = [None] * len(rows[0].figures) if rows else []
        figures = [blank if index in left_out else row.figures for index, row in enumerate(rows)]
        self._counts = [0, *accumulate(index not in left_out for index in range(len(rows)))]
        self._sums = [[0, *accumulate(figure or 0 for figure in column)] for column in zip(*figures, strict=True)]

    def count_matches(self, row: Row, start: int, stop: int, *, least: int) -> int:
        """In how many columns the row is the sum of `rows[start:stop]`. Half must be, since rates do not add up."""
        if self._counts[stop] - self._counts[start] < least:
            return 0
        pairs = [(own, sums[stop] - sums[start]) for own, sums in zip(row.figures, self._sums, strict=True) if own]
        matches = sum(abs(own - added) <= abs(own) / 1000 for own, added in pairs)
        return matches if 2 * matches >= len(pairs) else 0
