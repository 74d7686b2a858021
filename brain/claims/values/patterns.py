"""How each kind of value is written. The first pattern that matches a stretch of text takes it."""

import re
from collections.abc import Callable, Iterable

from brain.claims.values.numbers import NUMBER, number
from brain.claims.values.value import Kind, Value

Reader = Callable[[re.Match[str]], Value]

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
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_TIMES = {"once": 1, "twice": 2}


def _any(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_FULL_MONTH = rf"(?:{_any(set(_MONTHS) - {'may', 'march'})}|(?-i:March|May))"
_MONTH = rf"(?P<month>{_FULL_MONTH}|(?:{_any(month[:3] for month in _MONTHS)}|sept|march)\.?)"
_DAY_OF_MONTH = rf"(?P<day>[0-3]?\d(?:st|nd|rd|th)?|{_any(_ORDINALS)})"
_YEAR = r"(?:,? (?P<year>(?:19|20)\d\d)\b)?"
_SPAN = _any(unit for unit in _SECONDS if len(unit) > 3)
_AMOUNT = rf"(?P<amount>{NUMBER})"


def _ordinal(text: str) -> int:
    return _ORDINALS.index(text.lower()) + 1 if text.isalpha() else int(re.sub(r"\D", "", text))


def _date(found: re.Match[str]) -> Value:
    year, month, day = (found.groupdict().get(name) for name in ("year", "month", "day"))
    if month and not month.isdigit():
        month = str([name[:3] for name in _MONTHS].index(month[:3].lower()) + 1)
    return Value(Kind.DATE, tuple(_ordinal(part) if part else None for part in (year, month, day)))


def _clock(found: re.Match[str]) -> Value:
    hour, half = int(found["hour"]), (found.groupdict().get("half") or "").lower()
    return Value(Kind.CLOCK, ((hour % 12 + 12 * (half == "p") if half else hour) * 60 + int(found["minute"] or 0),))


def _money(found: re.Match[str]) -> Value:
    amount = number(found["amount"]) * (1e6 if found.groupdict().get("millions") else 1)
    return Value(Kind.MONEY, (amount,), _CURRENCIES[found["unit"].lower()])


def _duration(amount: float, unit: str, calendar: str = "") -> Value:
    seconds = amount * _SECONDS[_EVERY.get(unit.lower(), unit.lower())]
    return Value(Kind.DURATION, (360 * _DAY if seconds == 365 * _DAY else seconds,), calendar)


def _counted_duration(found: re.Match[str]) -> Value:
    return _duration(number(found["amount"]), found["unit"], "working" if found["working"] else "")


def _one(kind: Kind, amount: float, unit: str = "") -> Value:
    return Value(kind, (amount,), unit)


_READERS: dict[str, Reader] = {
    r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)\b": _date,
    rf"\b{_MONTH} (?:the )?{_DAY_OF_MONTH}\b(?!:|,\d|%){_YEAR}": _date,
    rf"\b{_DAY_OF_MONTH} (?:of )?{_MONTH}(?!\w){_YEAR}": _date,
    rf"(?!^May )\b(?P<month>{_FULL_MONTH})\b{_YEAR}": _date,
    r"\b(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b": _clock,
    r"\b(?P<hour>\d\d?):(?P<minute>\d\d)\b": _clock,
    r"\b(?:noon|midday|(midnight))\b": lambda m: _one(Kind.CLOCK, 0 if m[1] else 720),
    rf"\b({_any(_WEEKDAYS)})s?\b": lambda m: _one(Kind.WEEKDAY, _WEEKDAYS.index(m[1].lower())),
    r"\b(?-i:([QH]))([1-4])\b": lambda m: _one(Kind.PERIOD, int(m[2]), m[1]),
    rf"\b({_any(_ORDINALS[:4])})[ -](q)uarter\b": lambda m: _one(Kind.PERIOD, _ordinal(m[1]), "Q"),
    r"\b(?:FY ?|(?<=in )|(?<=for )|(?<=the )|(?<=of )|(?<=fiscal ))(20\d\d)\b": lambda m: _one(Kind.PERIOD, int(m[1])),
    r"\b(tier|level|phase|stage|step|sev|severity|priority|type|grade|room|zone)[ -]?(\d+)\b": lambda m: _one(
        Kind.LABEL, int(m[2]), m[1].lower()[:3]
    ),
    r"\bv(\d+(?:\.\d+)*)\b|\b(\d+(?:\.\d+){2,})\b": lambda m: _one(Kind.VERSION, 0, m[1] or m[2]),
    rf"(?P<unit>[$€£¥]|\b(?:usd|eur|gbp|jpy|chf|cad)) ?{_AMOUNT}(?P<millions>m\b)?": _money,
    rf"{_AMOUNT}[ -]?(?P<unit>{_any(_CURRENCIES)})s?(?!\w)": _money,
    rf"{_AMOUNT} cents?\b": lambda m: _one(Kind.MONEY, number(m["amount"]) / 100, "USD"),
    rf"{_AMOUNT} ?(?:%|per ?cent\b)": lambda m: _one(Kind.PERCENT, number(m["amount"])),
    rf"{_AMOUNT} ?(?P<unit>{_any(_BYTES)})s?\b": lambda m: _one(
        Kind.SIZE, number(m["amount"]) * _BYTES[m["unit"].lower()]
    ),
    rf"{_AMOUNT}[ -]?(?:(?P<working>business|working)[ -]|(?:calendar|paid|vacation|sick|full) )?"
    rf"(?P<unit>{_any(_SECONDS)})s?\b": _counted_duration,
    rf"\bhalf (?:an? )?({_SPAN})\b": lambda m: _duration(0.5, m[1]),
    rf"\bevery (?:other|second) ({_SPAN})\b": lambda m: _duration(2, m[1]),
    rf"\btwice (?:a|per|each) ({_SPAN})\b": lambda m: _duration(0.5, m[1]),
    rf"(?:\b(?:once )?(?:an?|per|each|every) |/)(?!second \w)({_SPAN}|night)\b": lambda m: _duration(1, m[1]),
    rf"\b({_any(set(_EVERY) - {'night'})})\b": lambda m: _duration(1, m[1]),
    rf"\b({_any(_TIMES)})\b(?! (?:the|a|an|it|they|we)\b)": lambda m: _one(Kind.NUMBER, _TIMES[m[1].lower()]),
    r"\b(\d\d?)(?:st|nd|rd|th)\b": lambda m: Value(Kind.DATE, (None, None, int(m[1]))),
    rf"(?<![a-z]-)(?<!no ){_AMOUNT}(?![\w-])": lambda m: _one(Kind.NUMBER, number(m["amount"])),
}
PATTERNS = [(re.compile(pattern, re.IGNORECASE), reader) for pattern, reader in _READERS.items()]
