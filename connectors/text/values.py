"""What the text of a table's cell means: a number, an amount of money, a share, a date, or true or false.

Text that could mean two things stays text. That goes for `03/04/2024`, and for codes such as `007`.
"""

import math
import re
from datetime import date, datetime, time
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from connectors.text.dates import parse_time
from connectors.text.numbers import read_digits

Stored = int | float | datetime
"""A value as a workbook keeps it, before its format rounds it."""

MAX_DIGITS = 15

_CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|SGD|HKD"
_FIGURE = re.compile(
    rf"(?P<lead>[-+\u2212(]? ?(?P<before>{_CURRENCY})? ?[-+\u2212(]?) ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<exponent>[eE][-+]\d{1,3})?"
    rf"\)? ?(?:(?P<percent>%)|(?P<after>{_CURRENCY}))?\)?"
)
_PLAIN = re.compile(rf"-?(?:0|[1-9][0-9]{{0,{MAX_DIGITS - 1}}})(\.[0-9]*[1-9])?")
_YEAR = re.compile(r"(?<!\d)(?:19|2\d)\d\d(?!\d)")
_BOOLEANS = {"true": True, "false": False}


class ValueType(StrEnum):
    NUMBER = "number"
    MONEY = "money"
    PERCENT = "percent"
    DATE = "date"
    BOOLEAN = "boolean"
    TEXT = "text"


FIGURES = (ValueType.NUMBER, ValueType.MONEY, ValueType.PERCENT)


class Value(NamedTuple):
    """A percentage is a fraction of one, as in a spreadsheet. `currency` is the sign or code as it was written."""

    type: ValueType
    value: bool | int | float | datetime | date | str
    currency: str | None = None


def parse_value(text: str, stored: Stored | None = None, mark: str = ".") -> Value:
    """The value that `text` shows. What a workbook has `stored` is the more exact, and takes its place.

    `mark` is the decimal mark of a figure that could have either, as `1.234` and `1,234` could.
    """
    if isinstance(stored, datetime):
        return _date(stored)
    figure = _parse_figure(text, mark)
    if stored is not None:
        return figure._replace(value=stored) if figure else Value(ValueType.NUMBER, stored)
    if figure:
        return figure
    if text.lower() in _BOOLEANS:
        return Value(ValueType.BOOLEAN, _BOOLEANS[text.lower()])
    if len(text) < 40 and _YEAR.search(text) and (moment := parse_time(text)):
        return _date(moment)
    return Value(ValueType.TEXT, text)


def find_decimal_mark(text: str) -> str | None:
    """The only one that the figure could have."""
    found = _FIGURE.fullmatch(text)
    readings = read_digits(found["digits"]) if found else {}
    return next(iter(readings)) if len(readings) == 1 else None


def _date(moment: datetime) -> Value:
    return Value(ValueType.DATE, moment.date() if moment.time() == time.min else moment)


def _parse_figure(text: str, mark: str) -> Value | None:
    if mark == "." and (plain := _PLAIN.fullmatch(text)):  # most are, and a large sheet has a million
        return Value(ValueType.NUMBER, float(text) if plain[1] else int(text))
    found = _FIGURE.fullmatch(text)
    if not found or text.count("(") != text.count(")"):
        return None
    readings = read_digits(found["digits"])
    digits = readings.get(mark) or next(iter(readings.values()), None)
    if digits is None or digits.index(".") > MAX_DIGITS:
        return None
    if math.isinf(amount := Decimal(digits + (found["exponent"] or ""))):
        return None
    if any(sign in found["lead"] for sign in "-\u2212("):
        amount = -amount
    if found["percent"]:
        return Value(ValueType.PERCENT, float(amount / 100))
    number = int(amount) if amount == int(amount) and not found["exponent"] else float(amount)
    currency = found["before"] or found["after"]
    return Value(ValueType.MONEY if currency else ValueType.NUMBER, number, currency)
