"""Compare a claim's numbers, sums, durations and dates with those of the evidence, since a model cannot count.

Arithmetic tells whether two values agree, and the model only what they are the values of. So where the evidence agrees
with the claim in other words, it is restated in the claim's: "1 hour and 48 minutes" becomes "108 minutes".
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from connectors.text.figures import Figure, find_figures, find_qualifier
from connectors.text.numbers import parse_number
from connectors.text.quantities import Kind, Quantity, find_quantities

ROUNDED = (Kind.NUMBER, Kind.MONEY, Kind.PERCENT, Kind.SIZE)
AMOUNTS = (*ROUNDED, Kind.DURATION)
CLEARLY_APART = 0.2  # "about two hours" neither bears out nor denies 108 minutes

_SCALE = re.compile(r"\b(thousand|million|billion)s?\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Value:
    """A quantity as it is written, after any qualifier such as "more than"."""

    quantity: Quantity
    written: str
    qualifier: str
    start: int

    @property
    def amount(self) -> float:
        return self.quantity.parts[0] or 0

    @property
    def is_bare(self) -> bool:
        """It may be a year, or take its unit from elsewhere, as in "four to six weeks" or under a header."""
        return self.quantity.kind in (Kind.NUMBER, Kind.PERIOD) and not self.quantity.unit

    @property
    def is_day(self) -> bool:
        return self.quantity.kind == Kind.DATE and None not in self.quantity.parts[1:]

    @property
    def is_definite(self) -> bool:
        """The likes of "one" and "a year" are often only a manner of speaking, which is left to the model."""
        is_counted = bool(find_figures(self.written)) and self.written.lower() != "one"
        return is_counted or self.quantity.kind not in AMOUNTS

    @property
    def allowed(self) -> Figure:
        """The amounts that it may stand for, in the base unit of its kind."""
        is_rounded = self.quantity.kind in ROUNDED and len(find_figures(self.written)) == 1
        number = re.sub(r"^[A-Z]{3} ?", "", self.written) if is_rounded else "one"
        figure = find_figures(f"{self.qualifier} {number}")[0]
        unit = abs(self.amount / figure.amount) if self.amount and figure.amount else 1
        return replace(figure, amount=self.amount, low=figure.low * unit, high=figure.high * unit)

    def is_met_by(self, stated: "Value") -> bool:
        """By the same value, a more exact one, or one inside its bound."""
        if self.quantity.fits(stated.quantity):
            parts = zip(self.quantity.parts, stated.quantity.parts, strict=True)
            return all(claimed is None or given is not None for claimed, given in parts)
        if self.quantity.kind not in AMOUNTS or not self._is_comparable(stated):
            return False
        return not stated.qualifier and self.allowed.allows(stated.amount)

    def is_denied_by(self, stated: "Value") -> bool:
        """Whether one thing cannot have both values."""
        if not self._is_comparable(stated) or self.quantity.fits(stated.quantity):
            return False
        if self.quantity.kind not in AMOUNTS:
            return True
        ours, theirs = self.allowed, stated.allowed
        if ours.is_rough or theirs.is_rough:
            larger = max(abs(self.amount), abs(stated.amount))
            if abs(self.amount - stated.amount) <= CLEARLY_APART * larger:
                return False
        return ours.high < theirs.low or theirs.high < ours.low or bool(self.qualifier == stated.qualifier != "")

    def _is_comparable(self, stated: "Value") -> bool:
        """Another currency, or working days for days, may come to the same."""
        ours, theirs = self.quantity, stated.quantity
        if ours.kind == theirs.kind:
            return ours.unit == theirs.unit or ours.kind == Kind.VERSION
        return {ours.kind, theirs.kind} == {Kind.NUMBER, Kind.MONEY}


@lru_cache(maxsize=1024)
def read_values(text: str) -> tuple[Value, ...]:
    spans = find_quantities(text).items()
    return tuple(Value(found, text[start:end], find_qualifier(text[:start]), start) for (start, end), found in spans)


def find_unstated(claim: str, evidence: str) -> list[Value]:
    """The claim's values that the evidence does not give."""
    figures = _list_figures(evidence)
    unstated = []
    for value in read_values(claim):
        is_met = any(_is_met(value, stated, figures) for stated in read_values(evidence))
        if not (is_met or (value.is_bare and value.amount in figures)):
            unstated.append(value)
    return unstated


def restate_values(claim: str, evidence: str) -> str:
    """The evidence, with the claim's wording for each amount or day that bears out one of the claim's."""
    wanted = [value for value in read_values(claim) if value.quantity.kind in (*AMOUNTS, Kind.CLOCK) or value.is_day]
    figures = _list_figures(evidence)
    for stated in reversed(read_values(evidence)):
        if claimed := next((value for value in wanted if _is_met(value, stated, figures)), None):
            evidence = _substitute(evidence, stated, claimed)
    return evidence


def swap_values(claim: str, claimed: Value, evidence: str) -> Iterator[str]:
    """The evidence with `claimed` in the place of each value in turn that is at odds with it."""
    for stated in read_values(evidence):
        if claimed.is_denied_by(stated) and not any(value.is_met_by(stated) for value in read_values(claim)):
            yield _substitute(evidence, stated, claimed)


def spell_out(cell: str, labels: str) -> str:
    """A cell's figure as a sentence would give it: "(1,234)" under "in thousands" is -1,234,000."""
    found = re.fullmatch(r"(?P<bracket>\()?(?P<currency>[$€£¥]?)(?P<digits>-?\d[\d,]*(?:\.\d+)?)\)?", cell)
    scale = _SCALE.search(labels)
    if not found or not (scale or found["bracket"]):
        return cell
    amount = parse_number(f"{found['digits']} {scale[1] if scale else ''}")
    return f"{found['currency']}{-amount if found['bracket'] else amount:,.15g}"


def _list_figures(text: str) -> set[float]:
    return {abs(figure.amount) for figure in find_figures(text)}


def _is_met(claimed: Value, stated: Value, figures: set[float]) -> bool:
    """A document gives its year once, among its `figures`, and then only days."""
    if stated.quantity.kind == Kind.DATE and not stated.amount and claimed.amount in figures:
        stated = replace(stated, quantity=Quantity(Kind.DATE, (claimed.amount, *stated.quantity.parts[1:])))
    return claimed.is_met_by(stated)


def _substitute(text: str, stated: Value, claimed: Value) -> str:
    qualifier = f"{claimed.qualifier} " if claimed.qualifier and not stated.qualifier else ""
    return text[: stated.start] + qualifier + claimed.written + text[stated.start + len(stated.written) :]
