"""Check a figure against the cell that a claim names. Arithmetic decides, since a language model cannot count.

1. A claim names a cell if it mentions its row, and the row, headers and title account for its other words. Any figure
   that they account for, such as a year, is part of the name. The one figure left is what is claimed.
2. In each table, only the cells that it names most fully are judged.
3. If several tie, as when a claim gives no year, one that agrees is enough.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from brain.claims.parsing import parse_sentence
from brain.claims.statements import Cell, Stance, Statement
from brain.text.terms import terms_of
from connectors.text.figures import find_figures, strip_figures
from connectors.text.numbers import parse_number
from connectors.text.quantities import Kind

_NEEDS_NO_CELL = frozenset(terms_of("not no per each total amount number come stand percent dollars euros pounds"))
_FORMS = {"month": "monthly", "year": "yearly annual", "annual": "yearly", "week": "weekly", "spend": "spent"}
_SCALE = re.compile(r"\b(thousand|million|billion)s?\b", re.IGNORECASE)


class CellMatch(NamedTuple):
    """The greater names its cell more fully."""

    mentioned: int
    less_unmentioned: int
    agrees: bool


def judge_cells(claim: str, statements: Sequence[Statement]) -> dict[Statement, Stance]:
    tables = defaultdict[str, dict[Statement, CellMatch]](dict)
    for statement in statements:
        if statement.cell and (match := _match_cell(claim, statement, statement.cell)):
            tables[statement.topic][statement] = match
    stances: dict[Statement, Stance] = {}
    for matches in tables.values():
        best = max(matches.values())
        stance = Stance.SUPPORTS if best.agrees != parse_sentence(claim).negated else Stance.CONTRADICTS
        stances |= {statement: stance for statement, match in matches.items() if match == best}
    return stances


def _match_cell(claim: str, statement: Statement, cell: Cell) -> CellMatch | None:
    """Half of a row's name is enough to agree with it, but "marketing" is not denied by "marketing events"."""
    words = _find_required_words(claim)
    ours, label, header = set(terms_of(claim)).union(*words), set(terms_of(cell.label)), set(terms_of(cell.header))
    known = label | header | set(terms_of(f"{statement.topic} {statement.before}"))
    if not ours & label or not all(forms & known for forms in words):
        return None
    agrees, name = _compare_figures(claim, statement, cell), set(terms_of(strip_figures(cell.label))) or label
    if agrees is None or not (agrees or 2 * len(ours & name) > len(name)):
        return None
    return CellMatch(len(ours & header) + len(ours & label), -len((label | header) - ours), agrees)


def _find_required_words(claim: str) -> list[set[int]]:
    """Each word that a table must account for, in the forms that it may take there."""
    words = re.findall(r"\w+(?:['\u2019]\w+)?", strip_figures(claim).lower())
    return [set(terms_of(f"{w} {_FORMS.get(w, '')}")) for w in words if terms_of(w).keys() - _NEEDS_NO_CELL]


def _compare_figures(claim: str, statement: Statement, cell: Cell) -> bool | None:
    """None if the two cannot be compared."""
    name = f"{statement.topic} {cell.label} {cell.header}"
    held, naming = find_figures(cell.value), {figure.amount for figure in find_figures(name)}
    figures = find_figures(claim)
    claimed = [figure for figure in figures if figure.amount not in naming]
    claimed = claimed or [figure for figure in figures if not figure.is_year]
    values = parse_sentence(claim).values + parse_sentence(cell.value).values
    currencies = {value.unit for value in values if value.kind == Kind.MONEY}
    if len(claimed) != 1 or len(held) != 1 or len(currencies) > 1:
        return None
    amount = -held[0].amount if cell.value.startswith("(") else held[0].amount
    agrees = any(claimed[0].allows(amount * scale) for scale in [1, *map(parse_number, _SCALE.findall(name))])
    return None if claimed[0].is_year and not (agrees or held[0].is_year) else agrees
