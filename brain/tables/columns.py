"""Give each column of a table one type, as its cells together mean it.

A cell alone may be ambiguous, and its column settles the matter. `1.234` is a thousand and more if its neighbours have
decimal commas, and `03/04/2024` is in April if another day in the column is `25/04/2024`. A column has a type if at
least half of the values that it has are of that type. The rest do not convert, and are reported.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import chain
from typing import Any

from connectors.blocks import Written
from connectors.tables import grid
from connectors.text.values import FIGURES, Value, ValueType, find_decimal_mark, parse_value

_MOST_CATEGORIES = 1000
_CODE = re.compile(r"0\d+|\d{16,}")
_SHORT_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?:,? (\d\d?:\d\d.*))?")
_TIME_FORMATS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
_SHORT_YEAR_FORMATS = ("%d-%b-%y", "%d %b %y")


@dataclass(frozen=True, slots=True)
class TypedColumn:
    """`values` has None for a cell that is empty or would not convert. `doubt` is what a reader should be told."""

    type: ValueType
    values: list[Any]
    doubt: str | None = None


def type_columns(columns: Sequence[Sequence[Written | None]]) -> list[TypedColumn]:
    """A column that does not show its own decimal mark has that of the rest of the table."""
    counts = [Counter(filter(None, column)) for column in columns]
    leads = _count_leads_of_commas(counts)
    return [
        _type_column(column, count, "," if (lead or sum(leads)) > 0 else ".")
        for column, count, lead in zip(columns, counts, leads, strict=True)
    ]


def _count_leads_of_commas(columns: Sequence[Iterable[Written]]) -> list[int]:
    """For each column, how many more figures can only have a decimal comma than can only have a decimal point."""
    texts = [[text for text, stored in column if stored is None] for column in columns]
    unusual = (text for text in chain.from_iterable(texts) if "," in text or text.count(".") > 1)
    if "," not in map(find_decimal_mark, unusual):
        return [0] * len(columns)
    marks = [Counter(map(find_decimal_mark, column)) for column in texts]
    return [count[","] - count["."] for count in marks]


def _type_column(column: Sequence[Written | None], count: Counter[Written], mark: str) -> TypedColumn:
    values = {written: parse_value(*written, mark) for written in count}
    texts = [text for (text, _), value in values.items() if value.type is ValueType.TEXT]
    dates = _read_dates(texts)
    values |= {(text, None): Value(ValueType.DATE, moment) for text, moment in (dates or {}).items()}
    is_text = (len(texts) == len(values) and not dates) or any(map(_CODE.fullmatch, texts))
    kind = ValueType.TEXT if is_text else _choose_type(count, values)
    if kind is ValueType.TEXT:
        doubt = "is text, because its dates could be day first or month first" if dates is None else None
        return TypedColumn(kind, [written and written[0] for written in column], doubt or _find_spellings(texts))
    family = _find_family(kind)
    converted: dict[Written | None, Any] = {
        written: found.value for written, found in values.items() if found.type in family
    }
    doubt = _find_mixture(values.values()) if kind in FIGURES else None
    return TypedColumn(kind, list(map(converted.get, column)), doubt)


def _choose_type(count: Counter[Written], values: Mapping[Written, Value]) -> ValueType:
    """Marks for a missing value, such as `n/a`, have no say."""
    kinds = Counter[ValueType]()
    for written, value in values.items():
        if value.type is not ValueType.TEXT or grid.Cell(0, 0, written[0]).kind is not grid.Kind.MISSING:
            kinds[value.type] += count[written]
    for kind, _ in kinds.most_common():
        alike = sum(number for other, number in kinds.items() if other in _find_family(kind))
        if kind is not ValueType.TEXT and 2 * alike >= kinds.total():
            return kind
    return ValueType.TEXT


def _find_family(kind: ValueType) -> tuple[ValueType, ...]:
    return FIGURES if kind in FIGURES else (kind,)


def _find_mixture(values: Iterable[Value]) -> str | None:
    units = {(value.type is ValueType.PERCENT, value.currency) for value in values if value.type in FIGURES}
    currencies = sorted(filter(None, {currency for _, currency in units}))
    if len(currencies) > 1:
        return f"mixes the currencies {', '.join(currencies)}"
    return "mixes percentages with other figures" if len({is_share for is_share, _ in units}) > 1 else None


def _find_spellings(texts: Sequence[str]) -> str | None:
    """A spreadsheet groups `Mobile` with `MOBILE`, and SQL does not."""
    first: dict[str, str] = {}
    for text in texts if len(texts) <= _MOST_CATEGORIES else []:
        if first.setdefault(text.lower(), text) != text:
            return f"has values that differ only in case, such as {first[text.lower()][:40]!r} and {text[:40]!r}"
    return None


def _read_dates(texts: Sequence[str]) -> dict[str, date] | None:
    """The dates among texts that are none on their own. It is None if nothing shows whether the day comes first."""
    short = [found for found in map(_SHORT_DATE.fullmatch, texts) if found]
    day_first, month_first = _read_short_dates(short, day=1, month=3), _read_short_dates(short, day=3, month=1)
    if len(day_first) == len(month_first) and day_first != month_first and any(found[2] != "." for found in short):
        return None
    dates = max(day_first, month_first, key=len)
    for text in texts:
        if len(text) in (8, 9) and text[0].isdecimal() and (moment := _parse_any(text, _SHORT_YEAR_FORMATS)):
            dates[text] = moment.date()
    return dates


def _read_short_dates(short: Iterable[re.Match[str]], *, day: int, month: int) -> dict[str, date]:
    dates: dict[str, date] = {}
    for found in short:
        if len(found[4]) == 2 and len(found[1] + found[3]) < 4 and found[2] == ".":
            continue  # a version, such as 1.2.10
        moment = _parse_any(f"{found[day]} {found[month]} {found[4]}", ("%d %m %Y", "%d %m %y"))
        clock = _parse_any(found[5], _TIME_FORMATS) if found[5] else moment
        if moment and clock:
            dates[found[0]] = moment.date() if clock.time() == time.min else datetime.combine(moment, clock.time())
    return dates


def _parse_any(text: str, formats: Iterable[str]) -> datetime | None:
    for form in formats:
        with suppress(ValueError):
            return datetime.strptime(text, form)  # noqa: DTZ007 - a cell has no zone
    return None
