"""Find the tables among a column's lines, whether or not they are ruled.

1. A table is a run of lines that have several phrases, with any wrapped labels and section labels between them.
2. Its fullest lines set the columns, and the other phrases fall into the columns that they overlap.
3. Lines make one row if a grid boxes them together, if the file draws them cell by cell, or if a label wraps.
   Two figures never share a cell.
4. The header is the rows above the first row of figures. A table of words has one if it looks like a sheet's header.
"""

import re
from bisect import insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

from connectors.documents.pdf.drawings import Drawings
from connectors.documents.pdf.geometry import Line, Phrase
from connectors.documents.pdf.words import LINE_END_HYPHEN
from connectors.tables import grid
from connectors.tables.headers import MAX_DEPTH, header_rows

Extent = tuple[float, float]

_MAX_GAP = 2.5
_MAX_LONE_LINES = 3
_MAX_LINES_IN_CELL = 30
_UNFINISHED = re.compile(rf"(?:[,&{LINE_END_HYPHEN}-]|\b(?:and|or|of|to|for|from|in|on|by|the))$")


class Entry(NamedTuple):
    """A phrase in the columns `first` to `last`, counted from 0."""

    first: int
    last: int
    phrase: Phrase


@dataclass(frozen=True, slots=True)
class Table:
    """It `is_sure` of its header if that is bold, or stands over figures. Otherwise it may be a table's later part.

    `label_above` is then the last label in the first column of the earlier parts.
    """

    columns: list[Extent]
    rows: list[list[grid.Cell]]
    depth: int
    is_sure: bool
    label_above: grid.Cell | None = None

    @property
    def last_label(self) -> grid.Cell | None:
        return next((row[0] for row in reversed(self.rows) if row[0].left == 1), None)

    def has_room_for(self, line: Line) -> bool:
        """Whether the line lies in one column, past the first."""
        return [number > 0 for number in _find_overlaps((line.left, line.right), self.columns)] == [True]

    def under_header_of(self, earlier: "Table") -> "Table | None":
        """This table as a later part of `earlier`, if their columns line up."""
        places = [_find_overlaps(extent, earlier.columns) for extent in self.columns]
        if any(len(place) != 1 for place in places) or len({place[0] for place in places}) < len(places):
            return None
        numbers = [place[0] + 1 for place in places]
        rows = [[c._replace(left=numbers[c.left - 1], right=numbers[c.right - 1]) for c in row] for row in self.rows]
        header = earlier.rows[: earlier.depth]
        if header and [cell.text for cell in rows[0]] == [cell.text for cell in header[0]]:
            rows = rows[len(header) :]
        return Table(earlier.columns, [*header, *rows], earlier.depth, earlier.is_sure)


def find_tables(lines: Sequence[Line], drawings: Drawings) -> Iterator[Line | Table]:
    """The tables, and the lines that are in none, in order."""
    start = 0
    while start < len(lines):
        stop = _find_end(lines, start, drawings) if len(lines[start].phrases) > 1 else start + 1
        if stop - start > 1 and (table := _read_table(lines[start:stop], drawings)):
            yield table
        else:
            yield from lines[start:stop]
        start = stop


def _find_end(lines: Sequence[Line], start: int, drawings: Drawings) -> int:
    last = start
    for index in range(start + 1, len(lines)):
        line, row = lines[index], lines[last]
        if lines[index - 1].gap_to(line) > _MAX_GAP and not _is_boxed(row, line, drawings):
            break
        if len(line.phrases) > 1:
            if last > start and _heads_another(line, row):
                break
            last = index
        elif (
            _runs_across(line, lines[start : last + 1]) and not _is_section(row, lines[index : index + 2])
        ) or index - last > (_MAX_LINES_IN_CELL if _is_in_cell(row, line, drawings) else _MAX_LONE_LINES):
            break
    stop = last + 1
    for above, line in pairwise(lines[last:]):
        if len(line.phrases) > 1 or _runs_across(line, lines[start : last + 1]):
            break
        is_wrapped = above.gap_to(line) < 0.4 and (line.text[0].islower() or line.left > lines[last].phrases[0].right)
        if not is_wrapped and not _is_boxed(lines[last], line, drawings):
            break
        stop += 1
    return stop


def _is_section(row: Line, following: Sequence[Line]) -> bool:
    """A label across the table, after which its rows go on as before."""
    label, resumed = following[0], following[-1]
    if len(resumed.phrases) != len(row.phrases) or label.text.endswith(".") or row.gap_to(label) > 1:
        return False
    return all(a.left < b.right and b.left < a.right for a, b in zip(row.phrases, resumed.phrases, strict=True))


def _runs_across(line: Line, rows: Sequence[Line]) -> bool:
    """A paragraph runs from the first column into the next. A label stays in the first."""
    fullest = max(rows[-6:][::-1], key=lambda row: len(row.phrases))
    if len(fullest.phrases) < 2:
        return False
    first, second = fullest.phrases[:2]
    return line.left < first.right and line.right > second.left + second.height


def _is_in_cell(row: Line, line: Line, drawings: Drawings) -> bool:
    return line.left > row.phrases[0].right or _is_boxed(row, line, drawings)


def _is_boxed(row: Line, line: Line, drawings: Drawings) -> bool:
    """Whether the rule between the row's first two cells runs on down to the line."""
    return drawings.has_upright_rule(row.phrases[0].right, row.phrases[1].left, at=line.base)


def _heads_another(line: Line, above: Line) -> bool:
    """Labels start another table if they come straight after a row of figures, or turn to bold."""
    labels, values = ([grid.find_kind(phrase.text) for phrase in row.phrases[1:]] for row in (line, above))
    if len(labels) < 2 or any(kind not in (grid.Kind.WORDS, grid.Kind.PERIOD) for kind in labels):
        return False
    after_figures = values.count(grid.Kind.NUMBER) > 1 and grid.Kind.WORDS not in values
    return after_figures or (line.is_bold and not above.is_bold and above.gap_to(line) > 1)


def _read_table(lines: Sequence[Line], drawings: Drawings) -> Table | None:
    if all(len(line.phrases) == 1 for line in lines[1:]) and not _is_boxed(lines[0], lines[-1], drawings):
        return None
    top = len(list(takewhile(lambda line: not any(_is_figure(phrase.text) for phrase in line.phrases), lines)))
    top = top if top < len(lines) and top <= MAX_DEPTH else 1
    columns = _find_columns(lines, top, drawings)
    placed = [_place(_widen(line, drawings) if number < top else line, columns) for number, line in enumerate(lines)]
    body = [entry for entries in placed[top:] for entry in entries]
    if len(columns) < 2 or 3 * sum(entry.last > entry.first for entry in body) > len(body):
        return None
    rows = [_write_row(entries) for entries in _join_rows(lines, placed, drawings)]
    if any(phrase.is_filled_in for phrase in lines[0].phrases):
        return Table(columns, rows, 0, is_sure=False)
    return Table(columns, rows, *_find_header(rows, len(columns)))


def _find_columns(lines: Sequence[Line], top: int, drawings: Drawings) -> list[Extent]:
    """A label in the `top` lines may miss its values altogether, and then joins the unlabelled column beside it."""
    columns: list[Extent] = []
    for line in sorted(lines, key=lambda line: (len(line.phrases), line.base), reverse=True):
        for phrase in line.phrases:
            overlaps = _find_overlaps((phrase.left, phrase.right), columns)
            if not overlaps and len(line.phrases) > 1:
                insort(columns, (phrase.left, phrase.right))
            elif len(overlaps) == 1:
                left, right = columns[overlaps[0]]
                columns[overlaps[0]] = min(left, phrase.left), max(right, phrase.right)
    labelled, filled = (
        {number for line in part for p in line.phrases for number in _find_overlaps((p.left, p.right), columns)}
        for part in (lines[:top], lines[top:])
    )
    for number in sorted(labelled - filled, reverse=True):
        gaps = {
            other: (columns[min(number, other)][1], columns[max(number, other)][0])
            for other in (number - 1, number + 1)
            if other in filled - labelled and 0 < other < len(columns)
        }
        free = [other for other, gap in gaps.items() if not drawings.has_upright_rule(*gap, at=lines[top - 1].base)]
        if free:
            other = min(free, key=lambda found: gaps[found][1] - gaps[found][0])
            columns[number] = columns[other] = columns[min(number, other)][0], columns[max(number, other)][1]
            labelled.add(other)
    return list(dict.fromkeys(columns))


def _find_overlaps(extent: Extent, columns: Sequence[Extent]) -> list[int]:
    return [number for number, (left, right) in enumerate(columns) if left < extent[1] and extent[0] < right]


def _widen(line: Line, drawings: Drawings) -> Line:
    """A header over several columns is as wide as its box, or as the rule under it."""
    phrases, extents = [], [(phrase.left, phrase.right) for phrase in line.phrases]
    for phrase in line.phrases:
        rule = drawings.find_sides(phrase.left, phrase.right, at=line.base)
        if not rule or len(_find_overlaps(rule, extents)) > 1:
            rule = drawings.find_underline(line.base, line.base + line.height, at=(phrase.left + phrase.right) / 2)
        if rule and len(_find_overlaps(rule, extents)) == 1:
            is_centred = abs(sum(rule) - phrase.left - phrase.right) < (rule[1] - rule[0]) / 3
            phrase = phrase.spanning(phrase.text, rule[0] + 1, rule[1] - 1) if is_centred else phrase
        phrases.append(phrase)
    return Line(phrases, line.base, line.height)


def _place(line: Line, columns: Sequence[Extent]) -> list[Entry]:
    if len(line.phrases) == len(columns):
        return [Entry(number, number, phrase) for number, phrase in enumerate(line.phrases)]
    entries = []
    for phrase in line.phrases:
        if not (overlaps := _find_overlaps((phrase.left, phrase.right), columns)):
            distances = [max(left - phrase.right, phrase.left - right) for left, right in columns]
            overlaps = [distances.index(min(distances))]
        entries.append(Entry(overlaps[0], overlaps[-1], phrase))
    return entries


def _join_rows(lines: Sequence[Line], placed: Sequence[list[Entry]], drawings: Drawings) -> list[list[Entry]]:
    orders = [[phrase.order for phrase in line.phrases] for line in lines]
    is_drawn_by_column = len(lines) > 3 and min(orders[-1]) < max(orders[0])
    ruled = [drawings.has_level_rule(a.base, b.base - b.height / 2, at=b.left + 1) for a, b in pairwise(lines)]
    is_grid = sum(ruled) > 1 and _is_boxed(lines[0], lines[-1], drawings)
    rows = [list(placed[0])]
    for number, entries in enumerate(placed[1:], start=1):
        row, is_close = rows[-1], lines[number - 1].gap_to(lines[number]) < 0.5
        is_interleaved = not is_drawn_by_column and min(orders[number]) < max(entry.phrase.order for entry in row)
        if is_interleaved and not is_grid and entries[0].first == 0 == row[0].first:
            # A block of labels may be drawn before its block of values.
            is_interleaved = entries[0].phrase.text[0].islower() or lines[number].is_bold or len(entries) == 1
        is_in_box = is_grid and not ruled[number - 1] and len(entries) < len({entry.first for entry in row})
        goes_on = is_in_box or (is_close and not ruled[number - 1] and _wraps(row, entries))
        if (is_interleaved or goes_on) and not _collide(row, entries):
            row += entries
        else:
            rows.append(list(entries))
    return rows


def _wraps(row: Sequence[Entry], entries: Sequence[Entry]) -> bool:
    texts = [entry.phrase.text for entry in entries]
    if all(entry.last == 0 for entry in row):
        return entries[0].first == 0 and (texts[0][0].islower() or bool(_UNFINISHED.search(row[-1].phrase.text)))
    if any(map(_is_figure, texts)) or len(entries) >= len({entry.first for entry in row}):
        return False
    is_next_in_cell = len(entries) == 1 and entries[0].first == row[-1].first > 0
    return is_next_in_cell or all(text[0].islower() for text in texts)


def _collide(row: Sequence[Entry], entries: Sequence[Entry]) -> bool:
    for new in entries:
        for old in row:
            if old.first <= new.last and new.first <= old.last:
                is_other_cell = old[:2] != new[:2] and old.first > 0
                is_other_cell |= old.first == 0 and old.phrase.text.endswith(":") and new.phrase.text.endswith(":")
                if is_other_cell or (_is_figure(old.phrase.text) and _is_figure(new.phrase.text)):
                    return True
    return False


def _write_row(entries: Sequence[Entry]) -> list[grid.Cell]:
    cells: list[grid.Cell] = []
    for first, last, phrase in sorted(entries, key=lambda entry: entry.first):
        if cells and cells[-1].left <= first < cells[-1].right <= last:
            cells[-1] = cells[-1]._replace(right=first)  # two headers reach into one column
        if cells and first < cells[-1].right:
            text = f"{cells[-1].text}{'' if cells[-1].text.endswith(LINE_END_HYPHEN) else ' '}{phrase.text}"
            cells[-1] = cells[-1]._replace(text=text, right=max(cells[-1].right, last + 1))
        else:
            cells.append(grid.Cell(first + 1, last + 1, phrase.text, bold=phrase.is_bold))
    return cells


def _find_header(rows: Sequence[list[grid.Cell]], width: int) -> tuple[int, bool]:
    """How many rows it has, and whether that is sure. A wrong header is worse than none."""
    first = [grid.Row(number, row) for number, row in enumerate(rows[: 4 * MAX_DEPTH], start=1)]
    if len(rows) < 2 or not _reads_as_header(first[0]):
        return 0, False
    depth = 1
    while depth < min(len(rows) - 1, MAX_DEPTH) and _continues_header(first[depth - 1], first[depth]):
        depth += 1
    below = next((row for row in first[depth:] if not row.is_lone), first[depth])
    kinds = {grid.find_kind(cell.text) for cell in below.cells[1:]} - {grid.Kind.MISSING}
    if kinds == {grid.Kind.NUMBER} and (width > 2 or header_rows(first)):
        return depth, True
    covered = {column for row in rows[:depth] for cell in row for column in range(cell.left, cell.right + 1)}
    if len(covered | {1}) < 0.8 * width:
        return 0, False
    if all(cell.bold for cell in rows[0]) and not below.is_bold:
        return depth, True
    is_regular = 2 * sum(2 * len(row) > width for row in rows) > len(rows) > depth + 1
    return depth if (is_regular or grid.Kind.NUMBER in kinds) and header_rows(first) else 0, False


def _reads_as_header(row: grid.Row) -> bool:
    is_labelled = any(cell.text.endswith(":") for cell in row.cells[:1]) and len(row.cells) == 2
    return not is_labelled and not any(": " in cell.text or _is_figure(cell.text) for cell in row.cells)


def _continues_header(above: grid.Row, row: grid.Row) -> bool:
    """The corner of a header is filled once, so two rows with labels there are a header and its first data."""
    if row.right == 1 or not _reads_as_header(row):
        return False
    if above.left > 1:
        return row.left > 1 or row.is_bold or len(row.cells) > len(above.cells) + 1 or _has_periods(row)
    has_groups = _has_periods(row) or (above.cells[-1].is_merged and not above.cells[0].is_merged)
    if has_groups and len(row.cells) > len(above.cells):
        return True
    return (row.is_bold and above.is_bold) or (row.left > 1 and not row.is_lone)


def _has_periods(row: grid.Row) -> bool:
    return all(cell.kind is grid.Kind.PERIOD for cell in row.cells[1:])


def _is_figure(text: str) -> bool:
    return grid.find_kind(text) is grid.Kind.NUMBER
