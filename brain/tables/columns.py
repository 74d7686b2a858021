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
from typing import Any

from connectors.tables import grid
from connectors.text.values import FIGURES, Stored, Value, ValueType, parse_value

Written = tuple[str, Stored | None]
"""A cell's text, and what a workbook has stored behind it."""

_DECIMAL_COMMA = re.compile(r"\d,(\d{1,2}|\d{4,})(?![\d.,])|\d\.\d{3}[.,]\d|(?<![\d.,])0,\d")
_DECIMAL_POINT = re.compile(r"\d\.(\d{1,2}|\d{4,})(?![\d.,])|\d,\d{3}[.,]\d|(?<![\d.,])0\.\d")
_SWAP_MARKS = str.maketrans(".,", ",.")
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
    parsed = [{written: parse_value(*written) for written in count} for count in counts]
    leads = [_lead_of_commas(values) for values in parsed]
    typed = []
    for column, count, values, lead in zip(columns, counts, parsed, leads, strict=True):
        if (lead or sum(leads)) > 0:
            values |= _read_with_decimal_commas(values)
        typed.append(_type_column(column, count, values))
    return typed


def _type_column(
    column: Sequence[Written | None], count: Counter[Written], values: dict[Written, Value]
) -> TypedColumn:
    texts = [text for (text, _), value in values.items() if value.type is ValueType.TEXT]
    dates = _read_dates(texts)
    values |= {(text, None): Value(ValueType.DATE, moment) for text, moment in (dates or {}).items()}
    kind = ValueType.TEXT if any(map(_CODE.fullmatch, texts)) else _choose_type(count, values)
    if kind is ValueType.TEXT:
        doubt = "is text, because its dates could be day first or month first" if dates is None else None
        return TypedColumn(kind, [written and written[0] for written in column], doubt)
    fitting = {written: value for written, value in values.items() if _family(value.type) is _family(kind)}
    converted = {written: value.value for written, value in fitting.items()}
    return TypedColumn(
        kind, [written and converted.get(written) for written in column], _find_mixture(fitting.values())
    )


def _choose_type(count: Counter[Written], values: Mapping[Written, Value]) -> ValueType:
    """Marks for a missing value, such as `n/a`, have no say."""
    kinds = Counter[ValueType]()
    for written, value in values.items():
        if value.type is not ValueType.TEXT or grid.Cell(0, 0, written[0]).kind is not grid.Kind.MISSING:
            kinds[value.type] += count[written]
    for kind, _ in kinds.most_common():
        alike = sum(number for other, number in kinds.items() if _family(other) is _family(kind))
        if kind is not ValueType.TEXT and 2 * alike >= kinds.total():
            return kind
    return ValueType.TEXT


def _family(kind: ValueType) -> ValueType:
    return ValueType.NUMBER if kind in FIGURES else kind


def _find_mixture(values: Iterable[Value]) -> str | None:
    units = {(value.type is ValueType.PERCENT, value.currency) for value in values}
    currencies = sorted(filter(None, {currency for _, currency in units}))
    if len(currencies) > 1:
        return f"mixes the currencies {', '.join(currencies)}"
    return "mixes percentages with other figures" if len({is_share for is_share, _ in units}) > 1 else None


def _lead_of_commas(values: Mapping[Written, Value]) -> int:
    """How many more figures can only have a decimal comma than can only have a decimal point."""
    figures = [text for (text, stored), value in values.items() if stored is None and value.type in FIGURES]
    return sum(bool(_DECIMAL_COMMA.search(text)) - bool(_DECIMAL_POINT.search(text)) for text in figures)


def _read_with_decimal_commas(values: Mapping[Written, Value]) -> dict[Written, Value]:
    figures = [text for (text, stored), value in values.items() if stored is None and value.type in FIGURES]
    return {
        (text, None): parse_value(text.translate(_SWAP_MARKS)) for text in figures if not _DECIMAL_POINT.search(text)
    }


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
