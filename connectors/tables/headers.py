"""Tell header rows from data, given a row and the few below it.

A first row is a header unless it holds measurements. Years and dates are headers unless more of them follow below.
The header goes on downwards while a row is tied to the one above: by a merged cell, by filling in under group labels,
or by leaving the column of row labels empty.
"""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from connectors.secrets import MASK
from connectors.secrets.cells import is_secret_label
from connectors.tables.grid import Cell, Kind, Row

MAX_DEPTH = 6
MAX_FORM_ROWS = 20

# What both the fields of a form and the columns of a list are called.
_FIELD_NAME = re.compile(
    r"(?:.*[\s_])?(?:name|title|subject|id|no|number|ref|reference|code|version|type|category|status|stage|priority"
    r"|owner|author|manager|lead|sponsor|contact|by|client|customer|supplier|vendor|company|team|department|role"
    r"|project|product|service|date|start|end|due|deadline|created|updated|duration|term|period|budget|cost|price"
    r"|amount|total|currency|address|location|city|country|region|site|e-?mail|phone|url|link|summary|description"
    r"|value|detail|answer|response|result|note|comment|definition|meaning|default|example|quantity|count"
    r"|rate|fee|salary|limit|score|size|weight|age|level|hour|day|time)s?\W*",
    re.IGNORECASE,
)


def header_rows(rows: Sequence[Row]) -> Sequence[Row]:
    """The header that starts at the first row, or nothing if that row is no header."""
    if not _starts_header(rows):
        return []
    depth = 1
    while depth < min(len(rows), MAX_DEPTH) and _continues_header(rows[depth - 1], rows[depth:]):
        depth += 1
    return rows[:depth]


def labels_by_column(header: Sequence[Row]) -> dict[int, tuple[str, ...]]:
    """Every label above each column, from the top down."""
    labels: dict[int, list[str]] = {}
    edge = max((row.right for row in header), default=0)
    for row in header:
        for cell in row.cells if row is header[-1] else _stretched(row, header[-1], edge):
            for column in range(cell.left, cell.right + 1):
                if cell.text not in labels.setdefault(column, []):
                    labels[column].append(cell.text)
    return {column: tuple(labels[column]) for column in sorted(labels)}


def is_row_of_fields(cells: Sequence[Cell]) -> bool:
    """A form may set several names and values side by side: `Name: | Ana | Date: | 3 May`."""
    return len(cells) % 2 == 0 and all(cell.text.endswith(":") == (n % 2 == 0) for n, cell in enumerate(cells))


def starts_another_table(
    header: Sequence[Row], below: Sequence[Row], old_header: Sequence[Row], last_data: Row, *, titled: bool
) -> bool:
    """Any row of words could be a header. To interrupt a table, it must repeat the old one or be unlike the data."""
    new, old = header[-1], labels_by_column(old_header)
    if [cell.text for cell in new.cells] == [cell.text for cell in old_header[-1].cells]:
        return True
    values = {cell.kind for cell in new.cells[1:]}
    if not below or values <= {Kind.MISSING} or Kind.NUMBER in values:
        return False
    if values == {Kind.PERIOD} and last_data.cells[-1].kind is Kind.NUMBER:
        return True
    over_figures = _words_over_figures(new, below) > 0 or 2 * _words_over_figures(new, [last_data]) >= len(new.cells)
    double_spaced = last_data.after_gap and below[0].after_gap
    unlike_data = over_figures and Kind.MISSING not in values and not double_spaced
    other_shape = new.right > max(*old, last_data.right) or new.left < min(*old, last_data.left)
    restyled = header[0].after_gap and new.is_bold and not below[0].is_bold
    return titled or unlike_data or other_shape or restyled or any(is_secret_label(c.text) for c in new.cells[1:])


def _words_over_figures(row: Row, below: Sequence[Row]) -> int:
    """How many of the row's words stand over columns of numbers or dates."""
    figures = {Kind.NUMBER, Kind.PERIOD}
    kinds = _kinds_by_column(below)
    return sum(c.kind is Kind.WORDS and c.left in kinds and kinds[c.left] <= figures for c in row.cells)


def _starts_header(rows: Sequence[Row]) -> bool:
    row, below = rows[0], rows[1:]
    if row.is_lone:
        return _is_group_label(row.cells[0], below)
    if _is_property(row, below) or _opens_form(row, below):
        return False
    if below and (row.left > below[0].left or (row.is_bold and not below[0].is_bold)):
        return True
    return _reads_as_labels(row, below)


def _continues_header(above: Row, rows: Sequence[Row]) -> bool:
    row, below = rows[0], rows[1:]
    if row.after_gap:
        return False
    if above.is_lone and row.left <= above.left and not row.is_lone and _reads_as_labels(row, below):
        return True
    if row.cells[0].carried:
        return True
    no_row_label = row.left > min((other.left for other in below[:3]), default=above.left)
    if row.is_lone:
        return no_row_label and row.cells[0].kind is not Kind.NUMBER
    if not _reads_as_labels(row, below) or _recurs_below(row, below):
        return False
    stands_out = _words_over_figures(row, below) > 0 or row.is_bold or _all_periods(row.cells[1:])
    if no_row_label:
        return stands_out or _has_groups(above, row)
    return _has_groups(above, row) and (stands_out or any(cell.is_merged for cell in above.cells))


def _reads_as_labels(row: Row, below: Sequence[Row]) -> bool:
    kinds = _kinds_by_column(below)
    numbers = [cell for cell in row.cells if cell.kind is Kind.NUMBER]
    periods = [cell for cell in row.cells if cell.kind is Kind.PERIOD]
    if numbers and not _count_up(numbers):
        return _words_over_figures(row, below) > len(numbers)
    if periods and all(kinds.get(cell.left) == {Kind.PERIOD} for cell in periods):
        return _words_over_figures(row, below) > 0
    return any(cell.kind is not Kind.MISSING for cell in row.cells[1:]) or not any(map(_is_blank_mark, row.cells))


def _recurs_below(row: Row, below: Sequence[Row]) -> bool:
    """Values such as `Yes` and `No` are words, as labels are, but the next rows have them too."""
    values = {cell.text for other in below[:3] for cell in other.cells}
    return 2 * sum(cell.text in values for cell in row.cells) > len(row.cells)


def _is_blank_mark(cell: Cell) -> bool:
    return cell.kind is Kind.MISSING and not (len(cell.text) == 1 and cell.text.isalpha()) and cell.text not in "%#$"


def _is_property(row: Row, below: Sequence[Row]) -> bool:
    """A name and its value, as in a form or in the lines above an export's real header."""
    if len(row.cells) != 2:
        return is_row_of_fields(row.cells)
    name, value = row.cells
    if value.text == MASK or name.text.endswith(":") or (name.bold and not value.bold):
        return not value.text.endswith(":")
    if value.left > name.left + 1:
        return False
    wider = next((other for other in below[:MAX_DEPTH] if len(other.cells) > 2), None)
    if wider is None or value.is_merged or wider.left != row.left or wider.after_gap:
        return False
    heads_figures = _words_over_figures(wider, [other for other in below if other.number > wider.number]) > 0
    return all(cell.kind is Kind.WORDS for cell in wider.cells) and (heads_figures or wider.right > row.right + 1)


def _opens_form(row: Row, below: Sequence[Row]) -> bool:
    """Two unstyled columns. A list has values of one kind, and a form has several kinds, or fields for its labels."""
    if len(row.cells) != 2 or row.is_bold or _FIELD_NAME.fullmatch(row.cells[1].text):
        return False
    rest = list(takewhile(lambda other: other.left == row.left and other.right <= row.right, below))
    if any(len(other.cells) > 2 for other in rest):
        return False
    names = [other.cells[0] for other in (row, *rest)]
    if any(name.kind is not Kind.WORDS for name in names) or len({name.text for name in names}) < len(names):
        return False
    kinds = [other.cells[1].kind for other in rest if not other.is_lone and other.cells[1].kind is not Kind.MISSING]
    if not kinds or is_secret_label(row.cells[1].text):
        return False
    if set(kinds) == {Kind.NUMBER}:
        return row.cells[1].kind is Kind.WORDS and all(_FIELD_NAME.fullmatch(name.text) for name in names)
    is_mixed = len(set(kinds)) > 1 and 2 * kinds.count(Kind.WORDS) >= len(kinds) and len(names) <= MAX_FORM_ROWS
    return is_mixed or 2 * sum(bool(_FIELD_NAME.fullmatch(name.text)) for name in names[1:]) >= len(rest)


def _is_group_label(cell: Cell, rows: Sequence[Row]) -> bool:
    """A single cell is a header, and not a title, when it stands over only some of the next row."""
    below = next((row for row in rows[:3] if not row.is_lone), None)
    if below is None or rows[0].after_gap or cell.kind is Kind.NUMBER:
        return False
    return below.left < cell.left <= below.right or (cell.is_merged and cell.kind is Kind.PERIOD)


def _has_groups(above: Row, row: Row) -> bool:
    starts = {cell.left for cell in above.cells}
    return any(cell.left > above.left and cell.left not in starts for cell in row.cells)


def _stretched(row: Row, last: Row, edge: int) -> list[Cell]:
    """Where nothing is merged, as in CSV, a group's label holds for the columns up to the next label."""
    if any(cell.is_merged or cell.carried for cell in row.cells):
        return row.cells
    ends = [cell.left - 1 for cell in row.cells[1:]] + [edge]
    return [c._replace(right=end) if last.at(c.left) else c for c, end in zip(row.cells, ends, strict=True)]


def _kinds_by_column(rows: Sequence[Row]) -> dict[int, set[Kind]]:
    kinds: dict[int, set[Kind]] = {}
    for row in [row for row in rows if not row.is_lone][:3]:
        if kinds and row.after_gap:
            break
        for cell in row.cells:
            if cell.kind is not Kind.MISSING:
                kinds.setdefault(cell.left, set()).add(cell.kind)
    return kinds


def _all_periods(cells: Sequence[Cell]) -> bool:
    return all(cell.kind is Kind.PERIOD for cell in cells)


def _count_up(numbers: Sequence[Cell]) -> bool:
    """1, 2, 3: columns that are numbered."""
    if len(numbers) < 3 or not all(cell.text.isdecimal() for cell in numbers) or int(numbers[0].text) > 1:
        return False
    return all(int(b.text) == int(a.text) + 1 for a, b in pairwise(numbers))
