"""Amounts, times and labels in running text, in a form in which "two weeks" equals "14 days".

The first pattern that matches a stretch of text takes it.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from math import isclose

from connectors.text.dates import DATE_PATTERNS, parse_date
from connectors.text.numbers import NUMBER, ORDINALS, any_of, parse_number, parse_ordinal


class Kind(StrEnum):
    NUMBER = "number"
    MONEY = "money"
    PERCENT = "percent"
    DURATION = "duration"
    SIZE = "size"
    DATE = "date"
    WEEKDAY = "weekday"
    CLOCK = "clock"
    PERIOD = "period"
    VERSION = "version"
    LABEL = "label"


@dataclass(frozen=True, slots=True)
class Quantity:
    """`parts` is one amount in the kind's base unit, or a date's year, month and day with None for what is not said."""

    kind: Kind
    parts: tuple[float | None, ...]
    unit: str = ""

    def equals(self, other: "Quantity") -> bool:
        return self.fits(other) and [part is None for part in self.parts] == [part is None for part in other.parts]

    def fits(self, other: "Quantity") -> bool:
        """Whether both can be true of one thing, as "February" and "10 February" can."""
        if (self.kind, self.unit, len(self.parts)) != (other.kind, other.unit, len(other.parts)):
            return False
        return all(a is None or b is None or isclose(a, b) for a, b in zip(self.parts, other.parts, strict=True))


Reader = Callable[[re.Match[str]], Quantity]

_DAY = 86_400
# A month is 30 days and a year 12 months, so that "six months" is "half a year" and "90 days" is "a quarter".
_SECONDS = {"millisecond": 0.001, "ms": 0.001, "second": 1, "sec": 1, "s": 1, "minute": 60, "min": 60, "hour": 3600}
_SECONDS |= {"hr": 3600, "h": 3600, "day": _DAY, "week": 7 * _DAY, "fortnight": 14 * _DAY, "month": 30 * _DAY}
_SECONDS |= {"quarter": 90 * _DAY, "year": 360 * _DAY, "decade": 3600 * _DAY}
_EVERY = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "fortnightly": "fortnight"}
_EVERY |= {"biweekly": "fortnight", "monthly": "month", "quarterly": "quarter", "yearly": "year", "annual": "year"}
_EVERY |= {"annually": "year", "night": "day"}
_BYTES = {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12, "kib": 2**10, "mib": 2**20, "gib": 2**30, "tib": 2**40}
_BYTES |= {"kilobyte": 1e3, "megabyte": 1e6, "gigabyte": 1e9, "terabyte": 1e12, "byte": 1}
_CURRENCIES = {"$": "USD", "usd": "USD", "dollar": "USD", "€": "EUR", "eur": "EUR", "euro": "EUR", "£": "GBP"}
_CURRENCIES |= {"gbp": "GBP", "pound": "GBP", "¥": "JPY", "jpy": "JPY", "yen": "JPY", "chf": "CHF", "cad": "CAD"}
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_TIMES = {"once": 1, "twice": 2}
_SPAN = any_of(unit for unit in _SECONDS if len(unit) > 3)
_UNIT = any_of(_SECONDS)
_AMOUNT = rf"(?P<amount>{NUMBER})"
# Only a unit and the next smaller one add up, as in "2 hours and 10 minutes". "8 hours, 5 days a week" does not.
_STEPS = ["year", "month", "week", "day", "hour|hr|h", "minute|min", "second|sec|s"]
_COMPOUND_DURATIONS = [
    "(?:,? and |,? )".join(rf"{NUMBER} ?(?:{unit})s?\b" for unit in _STEPS[first : first + length])
    for length in (3, 2)
    for first in range(len(_STEPS) - length + 1)
]


def _clock(found: re.Match[str]) -> Quantity:
    hour, half = int(found["hour"]), (found.groupdict().get("half") or "").lower()
    return Quantity(Kind.CLOCK, ((hour % 12 + 12 * (half == "p") if half else hour) * 60 + int(found["minute"] or 0),))


def _money(found: re.Match[str]) -> Quantity:
    amount = parse_number(found["amount"]) * (1e6 if found.groupdict().get("millions") else 1)
    return Quantity(Kind.MONEY, (amount,), _CURRENCIES[found["unit"].lower()])


def _duration(amount: float, unit: str, calendar: str = "") -> Quantity:
    seconds = amount * _SECONDS[_EVERY.get(unit.lower(), unit.lower())]
    return Quantity(Kind.DURATION, (360 * _DAY if seconds == 365 * _DAY else seconds,), calendar)


def _counted_duration(found: re.Match[str]) -> Quantity:
    return _duration(parse_number(found["amount"]), found["unit"], "working" if found["working"] else "")


def _compound_duration(found: re.Match[str]) -> Quantity:
    pieces = re.findall(rf"({NUMBER}) ?({_UNIT})", found[0], re.IGNORECASE)
    return _duration(sum(parse_number(amount) * _SECONDS[unit.lower()] for amount, unit in pieces), "second")


def _scalar(kind: Kind, amount: float, unit: str = "") -> Quantity:
    return Quantity(kind, (amount,), unit)


_READERS: dict[str, Reader] = {
    **dict.fromkeys(DATE_PATTERNS, lambda m: Quantity(Kind.DATE, parse_date(m))),
    r"\b(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b": _clock,
    r"\b(?P<hour>\d\d?):(?P<minute>\d\d)\b": _clock,
    r"\b(?:noon|midday|(midnight))\b": lambda m: _scalar(Kind.CLOCK, 0 if m[1] else 720),
    rf"\b({any_of(_WEEKDAYS)})s?\b": lambda m: _scalar(Kind.WEEKDAY, _WEEKDAYS.index(m[1].lower())),
    r"\b(?-i:([QH]))([1-4])\b": lambda m: _scalar(Kind.PERIOD, int(m[2]), m[1]),
    rf"\b({any_of(ORDINALS[:4])})[ -](q)uarter\b": lambda m: _scalar(Kind.PERIOD, parse_ordinal(m[1]), "Q"),
    r"\b(?:FY ?|(?<=in )|(?<=for )|(?<=the )|(?<=of )|(?<=fiscal ))(20\d\d)\b": lambda m: _scalar(
        Kind.PERIOD, int(m[1])
    ),
    r"\b(tier|level|phase|stage|step|sev|severity|priority|type|grade|room|zone)[ -]?(\d+)\b": lambda m: _scalar(
        Kind.LABEL, int(m[2]), m[1].lower()[:3]
    ),
    r"\bv(\d+(?:\.\d+)*)\b|\b(\d+(?:\.\d+){2,})\b": lambda m: _scalar(Kind.VERSION, 0, m[1] or m[2]),
    rf"(?P<unit>[$€£¥]|\b(?:usd|eur|gbp|jpy|chf|cad)) ?{_AMOUNT}(?P<millions>m\b)?": _money,
    rf"{_AMOUNT}[ -]?(?P<unit>{any_of(_CURRENCIES)})s?(?!\w)": _money,
    rf"{_AMOUNT} cents?\b": lambda m: _scalar(Kind.MONEY, parse_number(m["amount"]) / 100, "USD"),
    rf"{_AMOUNT} ?(?:%|per ?cent\b)": lambda m: _scalar(Kind.PERCENT, parse_number(m["amount"])),
    rf"{_AMOUNT} ?(?P<unit>{any_of(_BYTES)})s?\b": lambda m: _scalar(
        Kind.SIZE, parse_number(m["amount"]) * _BYTES[m["unit"].lower()]
    ),
    **dict.fromkeys(_COMPOUND_DURATIONS, _compound_duration),
    rf"{_AMOUNT}[ -]?(?:(?P<working>business|working)[ -]|(?:calendar|paid|vacation|sick|full) )?"
    rf"(?P<unit>{_UNIT})s?\b": _counted_duration,
    rf"\bhalf (?:an? )?({_SPAN})\b": lambda m: _duration(0.5, m[1]),
    rf"\bevery (?:other|second) ({_SPAN})\b": lambda m: _duration(2, m[1]),
    rf"\btwice (?:a|per|each) ({_SPAN})\b": lambda m: _duration(0.5, m[1]),
    rf"(?:\b(?:once )?(?:an?|per|each|every) |/)(?!second \w)({_SPAN}|night)\b": lambda m: _duration(1, m[1]),
    rf"\b({any_of(set(_EVERY) - {'night'})})\b": lambda m: _duration(1, m[1]),
    rf"\b({any_of(_TIMES)})\b(?! (?:the|a|an|it|they|we)\b)": lambda m: _scalar(Kind.NUMBER, _TIMES[m[1].lower()]),
    r"\b(\d\d?)(?:st|nd|rd|th)\b": lambda m: Quantity(Kind.DATE, (None, None, int(m[1]))),
    rf"(?<![a-z]-)(?<!no ){_AMOUNT}(?![\w-])": lambda m: _scalar(Kind.NUMBER, parse_number(m["amount"])),
}
_PATTERNS = [(re.compile(pattern, re.IGNORECASE), reader) for pattern, reader in _READERS.items()]


def find_quantities(text: str) -> dict[tuple[int, int], Quantity]:
    """By their start and end, in the order of the text."""
    found: dict[tuple[int, int], Quantity] = {}
    for pattern, reader in _PATTERNS:
        for match in pattern.finditer(text):
            found[match.span()] = reader(match)
            text = blank_out(text, [match.span()])
    return {span: found[span] for span in sorted(found)}


def blank_out(text: str, spans: Iterable[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + "~" * (end - start) + text[end:]
    return text
