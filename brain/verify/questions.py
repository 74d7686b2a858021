"""The statements that answer a question: close to it, and of the kind that it asks for."""

import re
from collections.abc import Sequence

from brain.claims.parsing import read
from brain.retrieval.ranking import relevances
from brain.verify.matches import Match
from brain.verify.statements import Statement
from connectors.text.quantities import Kind

MOST_SCORED = 24
MOST_ANSWERS = 3
CLOSE, MARGIN = -2.0, 2.5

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


def answers_to(question: str, statements: Sequence[Statement]) -> list[Statement]:
    """Best first. The statements come in the order of their passages' rank."""
    fitting = [Match(question, each) for each in dict.fromkeys(statements) if _is_of_kind(question, each)]
    by_words = sorted(fitting, key=lambda each: -each.coverage - each.own_coverage)
    near = list(dict.fromkeys([*fitting[: MOST_SCORED // 3], *by_words]))[:MOST_SCORED]
    scored = sorted(zip(near, relevances(question, [each.premise for each in near]), strict=True), key=lambda p: -p[1])
    return [match.statement for match, score in scored[:MOST_ANSWERS] if score >= max(CLOSE, scored[0][1] - MARGIN)]


def _is_of_kind(question: str, statement: Statement) -> bool:
    """A cell's unit is in its header."""
    kinds = next((kinds for asking, kinds in _WANTED.items() if re.search(asking, question, re.IGNORECASE)), None)
    if kinds is None or (statement.cell and re.search(r"\d", statement.cell.value)):
        return True
    is_relative = Kind.DATE in kinds and _RELATIVE.search(statement.text)
    return bool(is_relative) or any(value.kind in kinds for value in read(statement.text).values)
