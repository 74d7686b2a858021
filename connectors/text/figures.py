"""The figures in a text, each as the range that it allows: "1.2M" is rounded, and "over 30" is a bound."""

import re
from dataclasses import dataclass
from math import inf
from typing import Self

from connectors.text.numbers import NUMBER, parse_number

_ABOVE, _BELOW = "more than|greater than|over|above|exceeds|exceeded", "less than|fewer than|under|below"
QUALIFIERS = "more|greater|less|fewer|than|over|above|under|below|least|most|about|around|roughly|approximately|up"
_FIGURE = re.compile(
    rf"(?:\b(?:(?P<above>{_ABOVE})|(?P<below>{_BELOW})|(?P<least>at least)|(?P<most>at most|no more than)"
    rf"|(?P<about>about|around|roughly|approximately|nearly|almost)) )?[$€£¥]?(?P<amount>{NUMBER}(?:(?<=\d)m\b)?)",
    re.IGNORECASE,
)
ROUGHLY = 0.05
EPSILON = 1e-9


@dataclass(frozen=True, slots=True)
class Figure:
    amount: float
    low: float
    high: float
    is_qualified: bool = True
    is_year: bool = False

    @classmethod
    def from_match(cls, found: re.Match[str]) -> Self:
        amount = parse_number(found["amount"])
        if found["above"] or found["least"]:
            return cls(amount, amount + EPSILON * bool(found["above"]) * abs(amount or 1), inf)
        if found["below"] or found["most"]:
            return cls(amount, -inf, amount - EPSILON * bool(found["below"]) * abs(amount or 1))
        slack = max(_last_place(found["amount"]) / 2, ROUGHLY * abs(amount) * bool(found["about"]))
        is_year = bool(re.fullmatch(r"(?:19|20)\d\d", found[0]))
        return cls(amount, amount - slack, amount + slack, bool(found["about"]), is_year)

    def allows(self, amount: float) -> bool:
        return self.low <= amount <= self.high


def find_figures(text: str) -> list[Figure]:
    return [Figure.from_match(found) for found in _FIGURE.finditer(text)]


def strip_figures(text: str) -> str:
    return _FIGURE.sub(" ", text)


def _last_place(written: str) -> float:
    """What its last digit counts: 100,000 in "1.2M". A number in words is exact."""
    return (
        abs(parse_number(re.sub(r"\d(?=\D*$)", "1", re.sub(r"\d", "0", written)))) if re.search(r"\d", written) else 0
    )
