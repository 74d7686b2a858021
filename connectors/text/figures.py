"""The figures in a text, each as the range that it allows: "1.2M" is rounded, and "over 30" is a bound."""

import re
from dataclasses import dataclass
from math import inf
from typing import Self

from connectors.text.numbers import NUMBER, parse_number

_ABOVE, _BELOW = "more than|greater than|over|above|exceeds|exceeded", "less than|fewer than|under|below"
_QUALIFIER = (
    rf"\b(?:(?P<above>{_ABOVE})|(?P<below>{_BELOW})|(?P<least>at least)|(?P<most>at most|no more than)"
    r"|(?P<about>about|around|roughly|approximately|nearly|almost)) "
)
_FIGURE = re.compile(rf"(?:{_QUALIFIER})?[$€£¥]?(?P<amount>{NUMBER}(?:(?<=\d)m\b)?)", re.IGNORECASE)
_LAST_QUALIFIER = re.compile(rf"{_QUALIFIER}$", re.IGNORECASE)
ROUGHLY = 0.05
EPSILON = 1e-9


@dataclass(frozen=True, slots=True)
class Figure:
    amount: float
    low: float
    high: float
    is_rough: bool = False

    @classmethod
    def from_match(cls, found: re.Match[str]) -> Self:
        amount = parse_number(found["amount"])
        if found["above"] or found["least"]:
            return cls(amount, amount + EPSILON * bool(found["above"]) * abs(amount or 1), inf)
        if found["below"] or found["most"]:
            return cls(amount, -inf, amount - EPSILON * bool(found["below"]) * abs(amount or 1))
        slack = max(_last_place(found["amount"]) / 2, ROUGHLY * abs(amount) * bool(found["about"]))
        return cls(amount, amount - slack, amount + slack, bool(found["about"]))

    def allows(self, amount: float) -> bool:
        return self.low <= amount <= self.high


def find_figures(text: str) -> list[Figure]:
    return [Figure.from_match(found) for found in _FIGURE.finditer(text)]


def find_qualifier(before: str) -> str:
    """The words, such as "more than", with which the text before an amount ends."""
    found = _LAST_QUALIFIER.search(before[-20:])
    return found[0].strip().lower() if found else ""


def _last_place(written: str) -> float:
    """What its last digit counts: 100,000 in "1.2M". A number in words is exact."""
    return (
        abs(parse_number(re.sub(r"\d(?=\D*$)", "1", re.sub(r"\d", "0", written)))) if re.search(r"\d", written) else 0
    )
