"""Tell a table of one column from a sheet of notes."""

import re
from collections.abc import Sequence

from connectors.tables.grid import Kind, Row

MIN_ROWS = 3
MAX_WORDS = 8

_NAME = re.compile(r"[^\W\d][^@/:.]{0,59}")


def is_list(rows: Sequence[Row]) -> bool:
    """Values are short and are no sentences, and no blank row stands under the first."""
    if len(rows) < MIN_ROWS or rows[1].after_gap or not all(row.is_lone and row.left == rows[0].left for row in rows):
        return False
    texts = [row.cells[0].text.split() for row in rows]
    sentences = sum(len(words) > MAX_WORDS or (len(words) > 2 and words[-1][-1] in ".:?!") for words in texts)
    return 4 * sentences < len(rows)


def is_list_header(row: Row) -> bool:
    """A figure, a code, an address or a link is the first value of a list that has no header."""
    cell = row.cells[0]
    is_code = " " not in cell.text and any(map(str.isdigit, cell.text))
    return cell.kind is Kind.WORDS and bool(_NAME.fullmatch(cell.text.rstrip(":."))) and not is_code
