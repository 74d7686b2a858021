"""Check a figure against the cell that a claim names. Arithmetic decides, since a language model cannot count.

1. A claim names a cell if it mentions its row, and the row, headers and title account for its other words. Any figure
   that they account for, such as a year, is part of the name. The one figure left is what is claimed.
2. In each table, only the cells that it names most fully are heard.
3. If several tie, as when a claim gives no year, one that agrees is enough.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from brain.memory.values import Kind, read
from brain.memory.values.numbers import number
from brain.retrieval.terms import terms_of
from brain.verify.figures import figures_in, without_figures
from brain.verify.statements import Cell, Statement
from brain.verify.views import Stance

_NEEDS_NO_CELL = frozenset(terms_of("not no per each total amount number come stand percent dollars euros pounds"))
_ADJECTIVES = {"month": "monthly", "year": "yearly annual", "annual": "yearly", "week": "weekly", "spend": "spent"}
_SCALE = re.compile(r"\b(thousand|million|billion)s?\b", re.IGNORECASE)


def judge_cells(claim: str, statements: Sequence[Statement]) -> dict[Statement, Stance]:
    tables = defaultdict[str, dict[Statement, tuple[float, bool]]](dict)
    for each in statements:
        if (
            each.cell
            and (fit := _fit(claim, each, each.cell))
            and (agrees := _agrees(claim, each, each.cell)) is not None
        ):
            tables[each.topic][each] = fit, agrees
    stances = {}
    for named in tables.values():
        best = max(named.values())
        stance = Stance.SUPPORTS if best[1] != read(claim).negated else Stance.CONTRADICTS
        stances |= {each: stance for each, result in named.items() if result == best}
    return stances


def _fit(claim: str, statement: Statement, cell: Cell) -> float:
    """Zero if the claim is about something else."""
    words = [
        word for word in re.findall(r"\w+", without_figures(claim).lower()) if terms_of(word).keys() - _NEEDS_NO_CELL
    ]
    forms = [set(terms_of(f"{word} {_ADJECTIVES.get(word, '')}")) for word in words]
    ours, label, header = set(terms_of(claim)).union(*forms), set(terms_of(cell.label)), set(terms_of(cell.header))
    known = label | header | set(terms_of(f"{statement.topic} {statement.before}"))
    if not ours & label or not all(each & known for each in forms):
        return 0
    return len(ours & header) + len(ours & label) + 1 / (2 + len(label - ours) + len(header - ours))


def _agrees(claim: str, statement: Statement, cell: Cell) -> bool | None:
    """None if the two cannot be compared."""
    name = f"{statement.topic} {cell.label} {cell.header}"
    held, naming = figures_in(cell.value), {each.amount for each in figures_in(name)}
    figures = figures_in(claim)
    claimed = [each for each in figures if each.amount not in naming] or [each for each in figures if not each.is_year]
    currencies = {each.unit for text in (claim, cell.value) for each in read(text).values if each.kind == Kind.MONEY}
    if len(claimed) != 1 or len(held) != 1 or len(currencies) > 1:
        return None
    amount = -held[0].amount if cell.value.startswith("(") else held[0].amount
    agrees = any(claimed[0].allows(amount * scale) for scale in [1, *map(number, _SCALE.findall(name))])
    return None if claimed[0].is_year and not (agrees or held[0].is_year) else agrees
