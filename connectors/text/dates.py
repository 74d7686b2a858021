"""Dates in running text, the period that a text names, and the time in a field.

What could be two days, such as 03/04/2024, is not read at all.
"""

import calendar
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache

from connectors.text.numbers import ORDINALS, any_of, parse_ordinal

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_SHORT_MONTHS = [month[:3] for month in _MONTHS]
_MONTH_NAME = any_of([*_MONTHS, *_SHORT_MONTHS, "sept"])
CAPITALIZED_MONTH = rf"(?=(?-i:[A-Z][a-z]))(?:{_MONTH_NAME})\b"

# "May" and "march" are also verbs, so with no number beside them they need their capital.
_FULL_MONTH = rf"{any_of(set(_MONTHS) - {'may', 'march'})}|(?-i:March|May)"
_MONTH = rf"(?P<month>{_FULL_MONTH}|(?:{_MONTH_NAME})\.?)"
_DAY = rf"(?P<day>[0-3]?\d(?:st|nd|rd|th)?|{any_of(ORDINALS)})"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"

_DAY_PATTERNS = [
    r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?=\b|T\d)",
    rf"\b{_MONTH} (?:the )?{_DAY}\b(?!:|,\d|%)(?:,? {_YEAR})?",
    rf"\b{_DAY} (?:of )?{_MONTH}(?!\w)(?:,? {_YEAR})?",
]
DATE_PATTERNS = [*_DAY_PATTERNS, rf"(?!^May )\b(?P<month>{_FULL_MONTH})\b(?:,? {_YEAR})?"]
"""The most exact first. They ignore case, and `parse_date` reads a match."""
_PERIOD_PATTERNS = [
    *_DAY_PATTERNS,
    r"\b(?P<year>\d{4})-(?P<month>\d\d)\b(?!-\d\d\b)",
    rf"\b{_MONTH},?(?: {_DAY})?,? ?(?:of )?{_YEAR}",
    rf"\b{_YEAR}",
]

_NAME_DAY_PATTERNS = [
    r"(?<![\d.])(?P<year>(?:19|20)\d\d)[-./ 年년] ?(?P<month>\d\d?)[-./ 月월] ?(?P<day>\d\d?)(?!\d)",
    r"(?<![^\W_])(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:T\d{4,6}Z?)?(?![^\W_])",
    r"(?<![\d.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>(?:19|20)\d\d)(?!\d)",
    rf"(?<![\d.])(?P<day>1[3-9]|[23]\d)[-/ ](?P<month>\d\d?)[-/ ]{_YEAR}",
    rf"(?<![\d.])(?P<month>\d\d?)[-/ ](?P<day>1[3-9]|[23]\d)[-/ ]{_YEAR}",
    rf"\b{_MONTH}[- ]?{_DAY},?[- ]{_YEAR}",
    rf"\b{_DAY}[- ]?(?:of )?{_MONTH},?[- ]?{_YEAR}",
    rf"\b{_YEAR}[-/ ]{_MONTH}[-/ ]{_DAY}\b",
]
_NAME_MONTH_PATTERNS = [
    rf"\b{_MONTH},?[- ]?{_YEAR}",
    rf"\b{_YEAR}[-/ ]{_MONTH}(?!\w)",
    # 2011-12 may be a financial year.
    r"(?<![\d.])(?P<year>20(?:1[2-9]|[2-9]\d))(?:-|/(?=\d\d/))(?P<month>\d\d)(?!\.?\d)",
]

_RECENT = re.compile(r"\b(?:today|yesterday|(?<!the )(?:this|last) (?P<unit>week|month|year))\b", re.IGNORECASE)
_OF_A_DAY = re.compile(
    rf"^\W*(?:\d|{CAPITALIZED_MONTH}|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b)"
    r"|\b(?:meeting|minutes|notes|sync|call|stand-?up|update)\b",
    re.IGNORECASE,
)
_EPOCH = re.compile(r"(\d{10})(?:\d{3}){0,3}(?:\.\d+)?")
_YEAR_FIRST = re.compile(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_DECORATION = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(?:st|nd|rd|th)\b|\bof\b|[,.-]", re.IGNORECASE
)


def parse_date(found: re.Match[str]) -> tuple[int | None, int | None, int | None]:
    """The year, month and day, with None for what is not said."""
    year, month, day = (found.groupdict().get(name) for name in ("year", "month", "day"))
    if month and not month.isdigit():
        month = str(_SHORT_MONTHS.index(month[:3].casefold()) + 1)
    return int(year) if year else None, int(month) if month else None, parse_ordinal(day) if day else None


def find_period(text: str) -> tuple[datetime, datetime] | None:
    """The day, month or year that the text names. One with no year would make the answer depend on today's date."""
    for pattern in _PERIOD_PATTERNS:
        for found in re.finditer(pattern, text, re.IGNORECASE):
            with suppress(ValueError, OverflowError):
                return _to_period(*parse_date(found))
    return None


def find_recent_period(text: str, now: datetime) -> tuple[datetime, datetime] | None:
    """The calendar's day, week, month or year that words such as "yesterday" or "last month" name."""
    found = _RECENT.search(text)
    if found is None:
        return None
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    back = int(found[0].lower().startswith(("last", "yesterday")))
    match (found["unit"] or "").lower():
        case "year":
            return _to_period(now.year - back, None, None)
        case "month":
            year, month = divmod(12 * now.year + now.month - 1 - back, 12)
            return _to_period(year, month + 1, None)
        case "week":
            monday = today - timedelta(days=today.weekday(), weeks=back)
            return monday, monday + timedelta(weeks=1)
    return today - timedelta(days=back), today + timedelta(days=1 - back)


def find_date_in_name(name: str, *, months: bool = True) -> datetime | None:
    """The day in a title or a path, such as `20250205_minutes.md`, or else the start of the month in it."""
    for pattern in _NAME_DAY_PATTERNS + _NAME_MONTH_PATTERNS * months:
        for found in reversed(list(re.finditer(pattern, name.replace("_", " "), re.IGNORECASE))):
            with suppress(ValueError):
                return _to_period(*parse_date(found))[0]
    return None


@lru_cache(maxsize=4096)
def find_heading_date(headings: tuple[str, ...]) -> datetime | None:
    """The day of the last heading that is a date, opens with one or names a meeting, unlike "Due by 5 May"."""
    for heading in reversed(headings):
        if _OF_A_DAY.search(heading) and (day := find_date_in_name(heading, months=False)):
            return day
    return None


def _to_period(year: int | None, month: int | None, day: int | None) -> tuple[datetime, datetime]:
    if year is None:
        raise ValueError("a period needs a year")
    if month is None:
        return datetime(year, 1, 1, tzinfo=UTC), datetime(year + 1, 1, 1, tzinfo=UTC)
    start = datetime(year, month, 1 if day is None else day, tzinfo=UTC)
    days = 1 if day else calendar.monthrange(year, month)[1]
    return start, start + timedelta(days=days)


def parse_time(value: object) -> datetime | None:
    """ISO 8601, Unix time, an email date or a spelled-out day, in UTC. A time without a zone is already that."""
    if not isinstance(value, str | int):
        return None
    text = str(value).strip()[:64]
    for parse in (_unix, _iso, _spelled, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            time = parse(text)
            # Years such as 1 and 9999 stand for "unknown", and overflow when they change zone.
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC) if 1900 < time.year < 3000 else None
    return None


def _unix(text: str) -> datetime:
    """Seconds have ten digits. Any further digits are fractions, whether or not a point comes first."""
    if not _EPOCH.fullmatch(text):
        raise ValueError(text)
    return datetime.fromtimestamp(float(f"{text[:10]}.{text[10:].replace('.', '')}0"), UTC)


def _iso(text: str) -> datetime:
    padded = _YEAR_FIRST.sub(lambda day: f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}", text.upper())
    return datetime.fromisoformat(re.sub(r" ?(?:UTC|GMT)$", "Z", padded))


def _spelled(text: str) -> datetime:
    month_and_day, _, year = " ".join(_DECORATION.sub(" ", text).split()).rpartition(" ")
    for pattern in _DAY_PATTERNS:
        if found := re.fullmatch(pattern, month_and_day, re.IGNORECASE):
            _, month, day = parse_date(found)
            if month and day and len(year) == 4:
                return datetime(int(year), month, day, tzinfo=UTC)
    raise ValueError(text)
