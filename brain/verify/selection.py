"""Pick, with the reranker, the statements that bear on a claim or answer a question.

A statement that bears on a claim is read with its neighbours, and with the sentences of its source that give most of
the claim's words that it lacks. A cell is read with its row.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from brain.claims.arithmetic import find_unstated, read_values
from brain.claims.parsing import measure_coverage, parse_sentence
from brain.claims.statements import Cell, Premise, Role, Statement
from brain.retrieval.ranking import relevances
from brain.text.terms import terms_of
from connectors.text.quantities import Kind

MOST_SCORED, MOST_ADDED, MOST_WORDS = 16, 4, 110
LEAST_RELEVANCE, MARGIN = -4.0, 4.0  # the reranker's logits
MOST_SCORED_ANSWERS, MOST_ANSWERS = 24, 3
LEAST_ANSWER_RELEVANCE, ANSWER_MARGIN = -2.0, 2.5

_TIMES = {Kind.DATE, Kind.WEEKDAY, Kind.CLOCK, Kind.PERIOD, Kind.DURATION}
_SUMS = {Kind.MONEY, Kind.NUMBER}
_RELATIVE = re.compile(r"\b(?:yesterday|today|tomorrow|ago|last|next)\b", re.IGNORECASE)
_WANTED = {
    r"\bwhat (?:percent\w*|share|proportion)\b": {Kind.PERCENT},
    r"\bhow much\b.*\b(?:cost|pay|spend|charge)|\bwhat\b.*\b(?:cost\W*$|(?:price|fee|dollar)\b)": _SUMS,
    r"\bhow (?:long|soon|often|quickly|many (?:minutes|hours|days|weeks|months|years))\b": _TIMES,
    r"\bhow (?:many|much)\b": set(Kind) - _TIMES | {Kind.DURATION},
    r"^when (?:did|was|were)\b|\b(?:what|which) (?:day|date|time|year|month)\b": _TIMES,
}


def find_premises(claim: str, statements: Sequence[Statement]) -> Iterator[Premise]:
    """Closest first. The statements come in the order of their passages' rank, and then in reading order."""
    statements = list(dict.fromkeys(statements))
    near = _sort_by_coverage(claim, _drop_unnamed_cells(claim, statements))[:MOST_SCORED]
    rows = {focus: _read_row(claim, focus, focus.cell) for focus in near if focus.cell}
    texts = [Premise(focus, rows.get(focus, (focus,))).text for focus in near]
    scored = sorted(zip(near, relevances(claim, texts), strict=True), key=lambda scored: -scored[1])
    relevant = [focus for focus, score in scored if score >= max(LEAST_RELEVANCE, scored[0][1] - MARGIN)]
    # The reranker marks a statement down for having another value, so one with all of the claim's words comes first.
    verbatim = [focus for focus, _ in scored if read_values(claim) and measure_coverage(claim, focus.text) == 1]
    read: set[Statement] = set()
    for focus in dict.fromkeys([*verbatim, *relevant]):
        if focus not in read:
            premise = Premise(focus, rows[focus], rows[focus][1:]) if focus.cell else _gather(claim, focus, statements)
            read.update(premise.statements)
            yield premise


def find_closest(query: str, statements: Sequence[Statement]) -> list[Statement]:
    """However far they are."""
    return [statement for statement, _ in _rerank(query, _sort_by_coverage(query, statements)[:MOST_ANSWERS])]


def find_answers(question: str, statements: Sequence[Statement]) -> list[Statement]:
    """Best first. The statements come in the order of their passages' rank."""
    fitting = [statement for statement in dict.fromkeys(statements) if _has_wanted_kind(question, statement)]
    near = dict.fromkeys([*fitting[: MOST_SCORED_ANSWERS // 3], *_sort_by_coverage(question, fitting)])
    scored = _rerank(question, list(near)[:MOST_SCORED_ANSWERS])[:MOST_ANSWERS]
    floor = max([LEAST_ANSWER_RELEVANCE, *(score - ANSWER_MARGIN for _, score in scored)])
    return [statement for statement, score in scored if score >= floor]


def _gather(claim: str, focus: Statement, statements: list[Statement]) -> Premise:
    """A word that few of the source's sentences have counts for more, and of two that give as much, the shorter."""
    prose = [statement for statement in statements if statement.source == focus.source and not statement.cell]
    lacking = terms_of(claim).keys() - terms_of(focus.in_context).keys()
    offers = {other: lacking & terms_of(other.text).keys() for other in prose}
    spread = Counter(term for terms in offers.values() for term in terms)

    def gain(other: Statement) -> tuple[float, int]:
        return sum(math.log(1 + len(prose) / spread[term]) for term in offers[other] & lacking), -len(other.text)

    chosen = [focus]
    for _ in range(MOST_ADDED):
        if useful := [other for other in prose if offers[other] & lacking and _fits(other, chosen)]:
            chosen.append(max(useful, key=gain))
            lacking -= offers[chosen[-1]]
    additions, at = chosen[1:], prose.index(focus)
    for neighbour in prose[max(at - 1, 0) : at + 2]:
        if neighbour.passage == focus.passage and _fits(neighbour, chosen):
            chosen.append(neighbour)
    chosen.sort(key=lambda statement: (statement.passage == focus.passage, prose.index(statement)))
    return Premise(focus, tuple(chosen), tuple(additions), _is_overtaken(claim, [focus, *additions], prose))


def _is_overtaken(claim: str, needed: list[Statement], prose: list[Statement]) -> bool:
    """Whether the claim rests on a record's context, and the record goes on to decide on the same matter."""
    closest = max(needed, key=lambda statement: measure_coverage(claim, statement.text))
    decisions = [other for other in prose if other.role is Role.DECISION]
    return closest.role is Role.CONTEXT and any(measure_coverage(claim, other.text) >= 0.5 for other in decisions)


def _fits(statement: Statement, chosen: list[Statement]) -> bool:
    return statement not in chosen and sum(len(other.text.split()) for other in [statement, *chosen]) <= MOST_WORDS


def _read_row(claim: str, focus: Statement, cell: Cell) -> tuple[Statement, ...]:
    """The cell with as much of its row as fits, first what the claim mentions.

    The row's other figures would be taken for the cell's own. So they are read only if the cell is not the figure in
    question, as when it is the invoice number that the claim names.
    """
    unstated = find_unstated(claim, focus.in_context)
    is_key = len(find_unstated(claim, cell.value)) < len(read_values(claim)) or not read_values(cell.value)
    texts = [*cell.words, *(cell.figures if unstated and is_key else ())]
    chosen = [focus]
    for text in sorted(texts, key=lambda text: -len(terms_of(claim).keys() & terms_of(text).keys())):
        if _fits(other := replace(focus, text=text, cell=None), chosen):
            chosen.append(other)
    return tuple(chosen)


def _drop_unnamed_cells(claim: str, statements: Sequence[Statement]) -> list[Statement]:
    """Keep the cells of each table whose row and headers the claim names most fully.

    If several tie, as when a claim gives no year, those that have the claim's values are enough.
    """
    wanted = terms_of(claim).keys()
    fits: dict[Statement, tuple[int, int, int]] = {}
    best: dict[object, tuple[int, int, int]] = {}
    for statement in statements:
        if cell := statement.cell:
            named = wanted & terms_of(f"{cell.label} {cell.header}").keys()
            in_row = named | wanted & terms_of(" ".join([cell.value, *cell.words, *cell.figures])).keys()
            fit = len(in_row), len(named), -len(find_unstated(claim, cell.value))
            table = statement.source, statement.heading
            fits[statement], best[table] = fit, max(best.get(table, fit), fit)
    kept = [one for one in statements if not one.cell or fits[one] == best[one.source, one.heading]]
    return [one for one in kept if not one.cell or _is_named(claim, one.cell)]


def _is_named(claim: str, cell: Cell) -> bool:
    """The model takes any figure in a table for any other, so the claim must name a figure's row and its column."""
    if not read_values(cell.value):
        return True
    wanted = terms_of(claim).keys()
    names_row = measure_coverage(cell.label, claim) > 0.5
    names_other_cell = wanted & (terms_of(" ".join(cell.words)).keys() - terms_of(cell.label).keys())
    names_column = not cell.figures or measure_coverage(cell.header, claim) > 0
    return bool(names_row or names_other_cell) and names_column


def _sort_by_coverage(query: str, statements: Sequence[Statement]) -> list[Statement]:
    def coverage(statement: Statement) -> float:
        return measure_coverage(query, statement.in_context) + measure_coverage(query, statement.text)

    return sorted(statements, key=coverage, reverse=True)


def _rerank(query: str, statements: Sequence[Statement]) -> list[tuple[Statement, float]]:
    scores = relevances(query, [statement.in_context for statement in statements])
    return sorted(zip(statements, scores, strict=True), key=lambda scored: -scored[1])


def _has_wanted_kind(question: str, statement: Statement) -> bool:
    """A cell's unit is in its header."""
    kinds = next((kinds for asking, kinds in _WANTED.items() if re.search(asking, question, re.IGNORECASE)), None)
    if kinds is None or (statement.cell and re.search(r"\d", statement.cell.value)):
        return True
    is_relative = Kind.DATE in kinds and _RELATIVE.search(statement.text)
    return bool(is_relative) or any(value.kind in kinds for value in parse_sentence(statement.text).values)
