"""Pick, with the reranker, the statements that bear on a claim or answer a question."""

import re
from collections.abc import Sequence

from brain.claims.cells import judge_cells
from brain.claims.matches import Match
from brain.claims.parsing import parse_sentence
from brain.claims.stances import judge_matches
from brain.claims.statements import Stance, Statement
from brain.retrieval.ranking import relevances
from connectors.text.figures import find_figures
from connectors.text.quantities import Kind

MOST_SCORED, MOST_JUDGED = 14, 6
MOST_SCORED_ANSWERS, MOST_ANSWERS = 24, 3
LEAST_RELEVANCE, LEAST_ANSWER_RELEVANCE, ANSWER_MARGIN = -1.5, -2.0, 2.5  # the reranker's logits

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


def find_stances(claim: str, statements: Sequence[Statement]) -> dict[Statement, Stance]:
    """The statements that take a side, closest first. A figure in a cell is checked by arithmetic, not by a model."""
    matches = [Match(claim, statement) for statement in dict.fromkeys(statements) if not _is_figure(statement)]
    near = _sort_by_coverage([match for match in matches if match.own_coverage])[:MOST_SCORED]
    closest = [(match, score) for match, score in _rerank(claim, near) if score >= LEAST_RELEVANCE]
    return judge_cells(claim, statements) | dict(judge_matches(closest[:MOST_JUDGED]))


def find_answers(question: str, statements: Sequence[Statement]) -> list[Statement]:
    """Best first. The statements come in the order of their passages' rank."""
    fitting = [statement for statement in dict.fromkeys(statements) if _has_wanted_kind(question, statement)]
    matches = [Match(question, statement) for statement in fitting]
    near = dict.fromkeys([*matches[: MOST_SCORED_ANSWERS // 3], *_sort_by_coverage(matches)])
    scored = _rerank(question, list(near)[:MOST_SCORED_ANSWERS])[:MOST_ANSWERS]
    floor = max([LEAST_ANSWER_RELEVANCE, *(score - ANSWER_MARGIN for _, score in scored)])
    return [match.statement for match, score in scored if score >= floor]


def _sort_by_coverage(matches: list[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: -match.coverage - match.own_coverage)


def _rerank(query: str, matches: list[Match]) -> list[tuple[Match, float]]:
    scores = relevances(query, [match.premise for match in matches])
    return sorted(zip(matches, scores, strict=True), key=lambda scored: -scored[1])


def _is_figure(statement: Statement) -> bool:
    return bool(statement.cell and find_figures(statement.cell.value))


def _has_wanted_kind(question: str, statement: Statement) -> bool:
    """A cell's unit is in its header."""
    kinds = next((kinds for asking, kinds in _WANTED.items() if re.search(asking, question, re.IGNORECASE)), None)
    if kinds is None or (statement.cell and re.search(r"\d", statement.cell.value)):
        return True
    is_relative = Kind.DATE in kinds and _RELATIVE.search(statement.text)
    return bool(is_relative) or any(value.kind in kinds for value in parse_sentence(statement.text).values)
