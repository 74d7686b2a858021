"""Find the rows of a table that only add up other rows, so that a sum does not count them twice.

A word is not enough, since a supplier may be called Total. Nor is arithmetic, since 1 and 2 may be followed by 3. A row
is a total if one of these holds:

1. Its label is only a word for a total, and it does not look like one more record in the middle of the table.
2. Its label has such a word, as in `North total`, and it adds up rows above or below it.
3. It has fewer labels than a record, or `All` for one. It adds up rows above or below it, as most such rows do.
4. It adds up the rows that are indented under it.
5. It is the first or last row, whatever its language, and adds up all the others in more than chance would.
6. It is in a section with such a word for its title, which adds up the other sections.
7. It looks like any record, but it and others like it add up nearly the whole table, group by group.

Where the signs fall short of that, the row is kept, and is reported as doubtful.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import NamedTuple

_WORDS = (
    r"(?:grand|sub)?[- ]?totals?|sum|totaa?l[et]?|totales|totaux|sous-total|(?:zwischen|gesamt)?summe|(?:ins)?gesamt"
    r"|summa|suma|celkem|razem|yhteensä|i alt|toplam|итого|всего|合計|合计|小計|小计|総計|总计|합계|소계"
)
_EVERYTHING = re.compile(r"(?:all|overall|both)\b", re.IGNORECASE)
_HAS_WORD = re.compile(rf"^{_EVERYTHING.pattern}|\b(?:{_WORDS})\b", re.IGNORECASE)
_ONLY_WORD = re.compile(rf"^\W*(?:{_WORDS})(?: ?\(.*\))?\W*$", re.IGNORECASE)
_LONGEST_LABEL = 80
_MOST_GROUPS_NESTED = 50
_MOST_ROWS_UNMARKED = 10_000


class Row(NamedTuple):
    """`labels` are its cells that hold no figure, and `figures` has a place for each column of figures."""

    labels: Sequence[str]
    figures: Sequence[float | None]
    parents: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Totals:
    """Indexes of rows."""

    certain: Set[int] = frozenset()
    doubtful: Set[int] = frozenset()

    def __or__(self, other: "Totals") -> "Totals":
        certain = self.certain | other.certain
        return Totals(certain, (self.doubtful | other.doubtful) - certain)


def find_totals(rows: Sequence[Row]) -> Totals:
    if len(rows) < 2 or not rows[0].figures:
        return Totals()
    sizes = [len(row.labels) for row in rows]
    usual = sorted(sizes)[len(rows) // 2]
    labels = {label for row in rows for label in row.labels if len(label) <= _LONGEST_LABEL}
    with_word = set(filter(_HAS_WORD.search, labels))
    named = _find_named(rows, with_word, usual)
    heads = {
        index - 1 for index in range(1, len(rows)) if rows[index].parents and _is_under(rows[index], rows[index - 1])
    }
    certain = {index for index in heads if _adds_up_children(rows, index)}
    certain |= {index for index in named if _is_plainly_total(rows, index, usual)}
    levels = _list_levels(rows, set(filter(_EVERYTHING.match, with_word)), usual, named)

    totals = Totals(certain, (heads | named) - certain) | _judge_sections(rows, certain | named)
    marked = certain | named | levels[0]
    for size in sorted(levels, reverse=True):
        totals |= _judge_level(rows, levels[size], marked | totals.certain)
    sums = _RunningSums(rows, without=marked | totals.certain)
    adding_up = {index for index in named if sums.count_best_matches(index, least=1 if sizes[index] < usual else 2)}
    for index, others in (0, (1, len(rows))), (len(rows) - 1, (0, len(rows) - 1)):
        if sums.count_matches(rows[index], *others, least=3) + (sizes[index] < usual) > 1:
            adding_up.add(index)
    totals |= Totals(adding_up)
    return totals | _find_unmarked(rows, [index for index in range(len(rows)) if index not in totals.certain])


def _find_named(rows: Sequence[Row], with_word: Set[str], usual: int) -> set[int]:
    """In a full record, the word is more likely part of a name or a description."""
    only_word = set(filter(_ONLY_WORD.search, with_word))
    full = max(usual, 2)
    return {
        index
        for index, row in enumerate(rows if with_word else [])
        if not (only_word if len(row.labels) >= full else with_word).isdisjoint(row.labels)
    }


def _judge_sections(rows: Sequence[Row], marked: Set[int]) -> Totals:
    """A section such as `Total, all regions` repeats the others, with a row for each year or product."""
    titles = set(filter(_HAS_WORD.match, {title for row in rows for title in row.parents[-1:]}))
    titles -= {label for index in marked for label in rows[index].labels}  # such a row is itself the total
    inside = {index for index, row in enumerate(rows if titles else []) if titles.intersection(row.parents[-1:])}
    if not 0 < len(inside) <= len(rows) / 2:
        return Totals()
    columns = zip(*(rows[index].figures for index in inside - marked), strict=True)
    whole = Row([], [sum(filter(None, column)) for column in columns])
    if inside - marked and _RunningSums(rows, without=inside | marked).count_matches(whole, 0, len(rows), least=2):
        return Totals(inside)
    return Totals(doubtful=inside)


def _list_levels(rows: Sequence[Row], sweeping: Set[str], usual: int, named: Set[int]) -> defaultdict[int, set[int]]:
    """The other rows that say less than a record does, by how many labels they have. One such as `All` is none."""
    levels = defaultdict[int, set[int]](set)
    for index, row in enumerate(rows):
        size = len(row.labels) - (len(sweeping & set(row.labels)) if sweeping else 0)
        if size < usual and index not in named and any(row.figures):
            levels[size].add(index)
    return levels


def _judge_level(rows: Sequence[Row], level: Set[int], marked: Set[int]) -> Totals:
    """Rows that lack as many labels as each other. Among many records that merely lack one, a few add up by chance."""
    if not level:
        return Totals()
    sums = _RunningSums(rows, without=marked | level)
    is_bare = not rows[min(level)].labels
    sample = sorted(level)[:: len(level) // 100 + 1]
    matches = [sums.count_best_matches(index, least=2) for index in sample]
    adding_up = sum(bool(sums.count_best_matches(index, least=1)) for index in sample)
    if 10 * sum(map(bool, matches)) < len(sample) or 2 * adding_up < len(sample):
        return Totals(doubtful=level & {len(rows) - 1} if is_bare and len(level) == 1 else frozenset())
    certain = {index for index in level if sums.count_best_matches(index, least=1)}
    if is_bare or (adding_up >= 0.9 * len(sample) and adding_up + sum(matches) > 2):
        return Totals(certain, level - certain)
    return Totals(doubtful=certain)


def _find_unmarked(rows: Sequence[Row], records: Sequence[int]) -> Totals:
    """Totals that stand below their groups, or above them, with nothing but arithmetic to show it."""
    if len(records) > _MOST_ROWS_UNMARKED:
        return Totals()
    for order in (records, records[::-1]):
        groups = list(_list_groups([rows[index] for index in order]))
        covered = {position for group in groups for position in range(group.first, group.total + 1)}
        totals = {order[group.total] for group in groups}
        signs = sum(group.matches for group in groups)
        if len(groups) > 1 and signs >= 2 * len(groups) and len(covered) >= 0.9 * len(records):
            return Totals(totals)
        if signs > 2 and len(covered) >= 0.7 * len(records):
            return Totals(doubtful=totals)
    return Totals()


class _Group(NamedTuple):
    first: int
    total: int
    matches: int


def _list_groups(rows: Sequence[Row]) -> Iterator[_Group]:
    """Each row that is exactly the sum of a stretch just before it. The sum so far tells where that would start."""
    columns = list(zip(*(row.figures for row in rows), strict=True))
    leading = max(range(len(columns)), key=lambda number: len(set(columns[number])), default=0)
    positions: list[int] = []
    sums: list[Sequence[float]] = [[0] * len(columns)]
    starts = {0.0: 0}
    for position, row in enumerate(rows):
        own = row.figures[leading]
        start = starts.get(round(sums[-1][leading] - own, 6)) if own else None
        if start is not None and len(positions) - start > 1:
            added = [last - first for first, last in zip(sums[start], sums[-1], strict=True)]
            if matches := _count_matches(row, added):
                yield _Group(positions[start], position, matches)
                continue
        positions.append(position)
        sums.append([so_far + (figure or 0) for so_far, figure in zip(sums[-1], row.figures, strict=True)])
        starts[round(sums[-1][leading], 6)] = len(positions)


def _is_plainly_total(rows: Sequence[Row], index: int, usual: int) -> bool:
    """Such a row need not add up: some of its rows may be hidden, or its figures rounded or out of date."""
    labels = rows[index].labels
    words = [label for label in labels if _ONLY_WORD.search(label)]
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


def _count_matches(row: Row, sums: Iterable[float]) -> int:
    """In how many columns the row has the sum. Half must, since rates do not add up."""
    pairs = [(own, added) for own, added in zip(row.figures, sums, strict=True) if own]
    matches = sum(abs(own - added) <= abs(own) / 1000 for own, added in pairs)
    return matches if 2 * matches >= len(pairs) else 0


class _RunningSums:
    """The rows that it is `without` are those that may be totals, and so part the others into groups."""

    def __init__(self, rows: Sequence[Row], without: Set[int] = frozenset()) -> None:
        blank = [None] * len(rows[0].figures) if rows else []
        figures = [blank if index in without else row.figures for index, row in enumerate(rows)]
        self._rows = rows
        self._edges = [-1, *sorted(without), len(rows)]
        self._counts = [0, *accumulate(map(any, figures))]
        self._sums = [[0, *accumulate(figure or 0 for figure in column)] for column in zip(*figures, strict=True)]

    def count_matches(self, row: Row, start: int, stop: int, *, least: int) -> int:
        """Against the sum of `rows[start:stop]`, if at least so many of those have a figure."""
        if self._counts[stop] - self._counts[start] < least:
            return 0
        return _count_matches(row, (sums[stop] - sums[start] for sums in self._sums))

    def count_best_matches(self, index: int, *, least: int) -> int:
        """Against the group on either side, or all that is there. Next to a total, it may cover several groups."""
        place = bisect_left(self._edges, index)
        before = self._edges[max(place - _MOST_GROUPS_NESTED, 0) : place]
        after = self._edges[place + 1 : place + 1 + _MOST_GROUPS_NESTED]
        starts = [-1, *(before if before[-1] == index - 1 else before[-1:])]
        stops = [len(self._rows), *(after if after[0] == index + 1 else after[:1])]
        stretches = [(start + 1, index) for start in starts] + [(index + 1, stop) for stop in stops]
        return max(self.count_matches(self._rows[index], *stretch, least=least) for stretch in stretches)
